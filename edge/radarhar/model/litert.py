"""The one place that touches the TFLite runtime."""

import contextlib
import importlib
import os
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

# 32-bit Raspberry Pi OS has only LiteRT's forerunner, which tools/flash.sh installs there.
RUNTIMES = ("ai_edge_litert", "tflite_runtime")


def interpreter_for(graph: bytes) -> Any:
    package = next(filter(find_spec, RUNTIMES), RUNTIMES[0])
    runtime = importlib.import_module(f"{package}.interpreter")
    if package != RUNTIMES[0]:
        from radarhar.model.old_runtime import with_float_dense_layers

        graph = with_float_dense_layers(graph)
    with silenced():
        interpreter = runtime.Interpreter(model_content=graph, num_threads=1)
        interpreter.allocate_tensors()
    return interpreter


@contextlib.contextmanager
def silenced() -> Iterator[None]:
    """LiteRT and its converter chatter on standard error, from C++, and have no switch for it."""
    stderr, silence = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 2)
    try:
        yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
        os.close(silence)
