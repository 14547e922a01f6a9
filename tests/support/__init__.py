"""Real parts for the tests and the tools: a broker, a subscriber, the product's own commands."""

import socket
import time

TIMEOUT_S = 60  # generous: a passing test never waits this long


def wait_for(condition, what="", timeout_s=TIMEOUT_S):
    """The condition's first true value. `what` describes it, and may be a function."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"timed out waiting for {what() if callable(what) else what}")
        time.sleep(0.02)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
