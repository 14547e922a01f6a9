"""`radarhar watch`: every sensor on a broker. docs/watch.md describes it.

`board` knows their state and does no I/O. `watcher` feeds it; `terminal`, `page` and `log` show it.
"""
