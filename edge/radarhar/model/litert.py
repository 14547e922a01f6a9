"""The one place that touches the TFLite runtime."""

import os
from typing import Any


def interpreter_for(graph: bytes) -> Any:
    from ai_edge_litert.interpreter import Interpreter

    # LiteRT announces its CPU delegate on standard error, from C++, and has no switch for that.
    stderr, silence = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 2)
    try:
        interpreter = Interpreter(model_content=graph, num_threads=1)
        interpreter.allocate_tensors()
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
        os.close(silence)
    return interpreter
