"""What a sensor with a page remembers, in `STATE_DIR/NAME.history`.

`recent` holds the last minutes of signal, in memory only. `timeline` holds the day's activities,
and `clips` the signal around falls and corrections. `keeper` joins them, and `erase` ends them.
"""
