"""The physical simulator, for the demo, the tests and training.

A body (`body`, `mocap`) performs episodes (`episodes`, `falls`, `gait`) on a `stage`, which a
script (`scenes`) strings into a labelled `Motion`. `echo`, `room` and `receiver` render it as I/Q.
"""
