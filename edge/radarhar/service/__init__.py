"""The service: a live radar in; alarms, state and events out.

`config` says what to run and `loop` runs it. `sensor`, `alarms` and `blindness` decide, and do no
I/O. `store` and `outbox` keep what must outlast a power cut.
"""
