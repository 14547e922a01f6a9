"""A seeded run of faults against the real service and a real Mosquitto. tools/faults.sh runs it.

Each round has one scripted fall amid one to four faults. Then all is mended, and the round checks
that the alarm arrived, that it held until it was acknowledged, and that no state is stale.
"""

import collections
import contextlib
import json
import random
import re
import resource
import tempfile
import time
from pathlib import Path

import click

from radarhar.tracker.falls import SAME_FALL_S
from support import wait_for
from support.mosquitto import Mosquitto
from support.network import Cable, as_flags, guard
from support.scripted import Room

FAULTS = ("kill_service", "kill_broker", "cut_link", "unplug_radar", "fill_disk", "move_clock")
SPEED = 5
SETTLED = {"availability": "online", "problem": "OFF", "presence": "ON", "activity": "walk"}
UNLIMITED = resource.RLIM_INFINITY


class Trial:
    def __init__(self, parts, folder, *, tls, seed):
        self.rng, self.counts, self.alarms = random.Random(seed), collections.Counter(), []
        settings, keys = guard(folder, tls=tls)
        self.broker = parts.enter_context(Mosquitto(folder, settings))
        self.cable = parts.enter_context(Cable(self.broker.guarded_port))
        self.room = parts.enter_context(Room(folder, SPEED))
        self.heard = self.broker.subscribe()
        self._url = f"{'mqtts' if tls else 'mqtt'}://127.0.0.1:{self.cable.port}"
        self._flags = [*as_flags(keys), "--confirm-delay-s", 2]
        self._file_limit, self._faults = UNLIMITED, []
        self.room.start(self._url, *self._flags)
        self.heard.wait("activity", "empty")

    def round(self, faults):
        self._faults, first = faults, len(self.heard.messages)
        latest = faults.index("unplug_radar") if "unplug_radar" in faults else len(faults)
        steps = list(faults)
        steps.insert(self.rng.randint(0, latest), "fall")  # a radar must see it to report it
        for step in steps:
            getattr(self, step)()
            time.sleep(self.rng.uniform(0, 3 / SPEED))
        self.counts.update(faults)
        self.mend()
        try:
            self.check(first)
        except AssertionError as error:
            raise AssertionError(f"after {steps}: {error}\n{self.room.service.output}") from error

    def fall(self):
        service = self.room.service
        before = len(service.output)

        def suspected():
            self.room.show("fall")
            return re.search(r"Fall suspected: (\S+)", service.output[before:])

        self.alarms.append(wait_for(suspected, "a suspected fall")[1])
        self.room.show("still")

    def kill_service(self):
        self.room.service.kill()
        assert "Traceback" not in self.room.service.output, self.room.service.output
        self.room.start(self._url, *self._flags)
        self._limit_files(self._file_limit)

    def kill_broker(self):
        self.broker.kill()
        wait_for(lambda: not self.heard.ready.is_set(), "the subscriber to notice")

    def cut_link(self):
        self.cable.cut = True

    def unplug_radar(self):
        self.room.board.unplug()

    def fill_disk(self):
        """No file may grow. In rounds that the process lives through, no write succeeds at all."""
        sizes = [file.stat().st_size for file in (self.room.folder / "state").iterdir()]
        self._limit_files(max(sizes) if "kill_service" in self._faults else 0)

    def move_clock(self):
        self.room.move_clock(self.rng.randint(-400, 400) * 86_400)

    def mend(self):
        self._limit_files(UNLIMITED)
        if "unplug_radar" in self._faults:
            self.room.board.plug_in()
        if "kill_broker" in self._faults:
            self.cable.cut = True  # this broker keeps no session, so let the subscriber in first
            self.broker.start()
            wait_for(self.heard.ready.is_set, "the subscriber")
        self.cable.mend()

    def check(self, first):
        alarm_id, heard = self.alarms[-1], self.heard
        wait_for(lambda: alarm_id in heard.last("alarm"), "the alarm")
        self.room.show("walk")
        self._settles(SETTLED | {"fall": "ON"})
        time.sleep(SAME_FALL_S / SPEED)  # or the next fall would count as a part of this one
        assert json.loads(heard.last("alarm"))["id"] == alarm_id
        news = [(topic, payload) for topic, payload, _ in heard.messages[first:]]
        assert ("fall", "OFF") not in news[news.index(("fall", "ON")) :], "the alarm dropped"
        for topic, payload in news:
            assert topic != "alarm" or payload == "{}" or alarm_id in payload, "a stale alarm"

        def acknowledged():  # a command is lost if it meets a connection that is being reset
            heard.send("acknowledge", alarm_id)
            time.sleep(0.2)
            return f"{alarm_id}.acknowledged" in self._event_ids()

        wait_for(acknowledged, "the acknowledgement")
        self._settles(SETTLED | {"fall": "OFF", "alarm": "{}"})
        stages = [key.partition(".")[2] for key in self._event_ids() if f"{alarm_id}." in key]
        assert stages == ["suspected", "confirmed", "acknowledged"], stages
        self.room.show("still")
        heard.wait("activity", "still")

    def _event_ids(self):
        return list(dict.fromkeys(event["id"] for event in self.heard.events()))

    def _settles(self, topics):
        def retained():
            heard = all(self.heard.last(topic) == topics[topic] for topic in topics)
            return heard and topics.items() <= self.broker.retained().items()

        wait_for(retained, lambda: f"{topics}; the broker has {self.broker.retained()}")

    def _limit_files(self, size):
        self._file_limit = size
        resource.prlimit(self.room.service.popen.pid, resource.RLIMIT_FSIZE, (size, UNLIMITED))


def run(folder, *, faults, tls, seed, progress=lambda count: None):
    with contextlib.ExitStack() as parts:
        trial = Trial(parts, folder, tls=tls, seed=seed)
        deck = []
        while left := faults - trial.counts.total():
            deck = deck or trial.rng.sample(FAULTS, len(FAULTS))  # each kind as often as any other
            count = min(left, trial.rng.randint(1, 4), len(deck))
            trial.round([deck.pop() for _ in range(count)])
            progress(count)
    return trial


@click.command()
@click.option("--faults", default=200, show_default=True)
@click.option("--seed", default=1, show_default=True)
@click.option("--tls", is_flag=True, help="Use TLS, with a client certificate.")
def main(faults, seed, tls):
    """Check that no fault loses an alarm or leaves stale state. The falls are simulated."""
    with tempfile.TemporaryDirectory() as folder, click.progressbar(length=faults) as bar:
        trial = run(Path(folder), faults=faults, tls=tls, seed=seed, progress=bar.update)
    click.echo(f"{faults} faults, seed {seed}, TLS {'on' if tls else 'off'}: {dict(trial.counts)}")
    click.echo(f"All {len(trial.alarms)} simulated alarms arrived and held; no state was stale.")


if __name__ == "__main__":
    main(prog_name="tools/faults.sh")
