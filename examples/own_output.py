"""The service, with an output of your own: python own_output.py radarhar.toml"""

import logging
import sys
import threading
from pathlib import Path

from radarhar.service.config import load
from radarhar.service.loop import Service


class Printer:
    def update(self, state, notices):
        for notice in notices:
            print(notice.event_type, "(simulated)" * notice.simulated, state.activity, flush=True)

    def close(self):
        pass


logging.basicConfig(level=logging.INFO)
with Service(load(Path(sys.argv[1]))) as service:
    service.attach(Printer())
    service.run(threading.Event())  # until that event is set
