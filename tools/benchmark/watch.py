"""`radarhar watch` among simulated sensors on one Mosquitto: time to show an alarm, and memory.

The sensors share one connection. Each changes its activity every 5 s, and reports every 10 s.
"""

import contextlib
import itertools
import json
import statistics
import tempfile
import threading
import time
from pathlib import Path

import click
from paho.mqtt.client import Client

from tools.benchmark.measure import memory_mb, row, support

WELL = {"alarm": "{}", "fall": "OFF", "problem": "OFF", "pause": "OFF", "availability": "online"}


def _chatter(client: Client, sensors: int, stop: threading.Event) -> None:
    start_s = time.monotonic()
    for step in itertools.count():
        if stop.wait(start_s + step * 5 / sensors - time.monotonic()):
            return
        turn, number = divmod(step, sensors)
        root, activity = f"radarhar/s{number}/", ("walk", "still")[turn % 2]
        event = {"id": str(step), "time": "", "event_type": "activity", "name": f"s{number}"}
        client.publish(root + "activity", activity, 1, retain=True)
        client.publish(root + "event", json.dumps(event | {"simulated": True}), 1)
        if (turn + number) % 2:
            health = {"simulated": True, "uptime_s": turn, "since_movement_s": 0}
            client.publish(root + "health", json.dumps(health), 1, retain=True)


@click.command(help=__doc__)
@click.option("--sensors", type=click.IntRange(20, 10_000), default=1000, show_default=True)
def command(sensors: int) -> None:
    web, delays_s = support("web"), []
    with contextlib.ExitStack() as parts:
        folder = Path(parts.enter_context(tempfile.TemporaryDirectory()))
        broker = parts.enter_context(support("mosquitto").Mosquitto(folder))
        client = broker.subscribe().client
        client.unsubscribe("#")
        for number, (topic, text) in itertools.product(range(sensors), WELL.items()):
            sent = client.publish(f"radarhar/s{number}/{topic}", text, 1, retain=True)
        sent.wait_for_publish()
        stop = threading.Event()
        parts.callback(stop.set)
        threading.Thread(target=_chatter, args=[client, sensors, stop]).start()
        flags = "--broker", broker.url, "--state-dir", folder, "--http", 0
        watch = parts.enter_context(support("processes").Process("watch", *flags))
        stream, shown = web.news(web.url_of(watch)), dict[str, str]()

        def follow() -> None:
            shown.update({r["key"]: r["status"] for r in next(stream)["rows"]})

        while list(shown.values()).count("ok") < sensors:
            follow()
        for number in range(20):
            start_s, alarm = time.monotonic(), {"id": str(number), "time": "", "simulated": True}
            client.publish(f"radarhar/s{number}/alarm", json.dumps(alarm), 1, retain=True)
            while shown[f"s{number}"] != "alarm":
                follow()
            delays_s.append(time.monotonic() - start_s)
            follow()
        row(f"{sensors:,} simulated sensors, 20 alarms", "median", "worst", "peak memory")
        cells = f"{statistics.median(delays_s):.2f} s", f"{max(delays_s):.2f} s"
        row("Publish to a viewer of the page", *cells, f"{memory_mb(watch.popen.pid):.0f} MB")
