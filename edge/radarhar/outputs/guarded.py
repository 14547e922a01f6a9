"""Keeps a fault in one output from stopping detection, or the other outputs."""

import logging
from collections.abc import Sequence

from radarhar.service.messages import Notice, Output, State

log = logging.getLogger(__name__)


class Guarded:
    def __init__(self, output: Output) -> None:
        self._output = output
        self._logged: set[type[Exception]] = set()

    def update(self, state: State, notices: Sequence[Notice]) -> None:
        try:
            self._output.update(state, notices)
        except Exception as error:
            if type(error) not in self._logged:  # it may fail many times a second
                self._logged.add(type(error))
                log.exception("%s failed. Detection goes on", type(self._output).__name__)

    def close(self) -> None:
        self._output.close()
