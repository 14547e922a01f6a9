"""The product's commands, each in a process of its own."""

import os
import subprocess
import sys
import threading

from support import TIMEOUT_S, wait_for

RADARHAR = [sys.executable, "-c", "from radarhar.cli import main; main(prog_name='radarhar')"]


class Process:
    """`output` gathers standard output and standard error."""

    def __init__(self, *arguments, env=None, program=RADARHAR, stdin=None):
        self.output = ""
        self.popen = subprocess.Popen(
            [*program, *map(str, arguments)],
            env=os.environ | {key: str(value) for key, value in (env or {}).items()},
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def says(self, text):
        wait_for(lambda: text in self.output, lambda: f"{text!r} in:\n{self.output}")

    def wait(self, timeout_s=TIMEOUT_S):
        code = self.popen.wait(timeout_s)
        self._reader.join()
        return code

    def stop(self):
        self.popen.terminate()
        return self.wait()

    def kill(self):
        self.popen.kill()
        return self.wait()

    def _read(self):
        with self.popen.stdout as lines:
            for line in lines:
                self.output += line
