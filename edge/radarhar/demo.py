"""The whole chain in one process: a simulated person, an emulated board, the real service, a broker
on loopback, and a subscriber. All that is shown has come over MQTT.
"""

import asyncio
import contextlib
import socket
import tempfile
import threading
import time
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from pathlib import Path

import msgspec
import numpy as np
from amqtt.broker import Broker

from radarhar.emulator import Playback, emulate
from radarhar.outputs.mqtt_link import Link
from radarhar.recordings import open_recording
from radarhar.recordings.iq import write_wav
from radarhar.service.config import Config
from radarhar.service.loop import Service
from radarhar.service.messages import EventType, Notice
from radarhar.simulator.doppler import Site
from radarhar.simulator.scenes import visit

NAME = "demo"
ROOT = f"radarhar/{NAME}/"
SHOWN = ("activity", "presence", "fall", "problem", "event")
HELP_COMES_S = 2.0
SEED = 0


def play(speed: float, *, http: str = "0", stay: bool = False) -> Generator[str, None, None]:
    """Lines to show, each as it happens."""
    yield "All of this is simulated: the person, the room and the radar."
    yield "Someone walks in, sits down, stands up, walks on, trips and stays down."
    with contextlib.ExitStack() as parts:
        folder = Path(parts.enter_context(tempfile.TemporaryDirectory(prefix="radarhar-demo-")))
        rng = np.random.default_rng(SEED)
        write_wav(folder / "visit.wav", Site().render(visit(rng), rng), simulated=True)
        playback = Playback(link=folder / "radar", speed=speed, loop=stay)
        config = Config(
            name=NAME,
            port=str(playback.link),
            broker=parts.enter_context(embedded_broker()),
            state_dir=folder,
            simulated=True,
            http=http,
        )
        subscriber = parts.enter_context(contextlib.closing(Link(config)))
        subscriber.connect().subscribe([(ROOT + topic, 1) for topic in SHOWN])
        yield f"Emulated board -> service -> broker on {config.broker} -> this subscriber"

        service = parts.enter_context(Service(config))
        yield f"See it live at {service.page_url}{'' if stay else ' (--stay keeps it open)'}\n"
        threads = parts.enter_context(ThreadPoolExecutor())
        parts.callback(playback.stop.set)
        board = threads.submit(emulate, "sampler", open_recording(folder / "visit.wav"), playback)
        while not playback.link.exists() and not board.done():
            time.sleep(0.01)
        jobs = [board, threads.submit(service.run, playback.stop)]
        yield from _follow(subscriber, jobs, speed, stay=stay)


def _follow(
    subscriber: Link, jobs: list[Future[None]], speed: float, *, stay: bool
) -> Iterator[str]:
    started_s, help_at_s = time.monotonic(), None
    while not any(job.done() for job in jobs):
        scene_s = (time.monotonic() - started_s) * speed
        for message in subscriber.poll(0.05):
            text = message.payload.decode()
            if message.topic == ROOT + "event":
                text = msgspec.json.decode(text, type=Notice).event_type
            if text not in (EventType.ACTIVITY, "None"):
                yield f"[simulated] {scene_s:5.1f} s  {message.topic:<23} {text}"
            if stay:
                continue
            if text == EventType.FALL_CONFIRMED:
                help_at_s = scene_s + HELP_COMES_S
            elif text == EventType.FALL_ACKNOWLEDGED:
                yield "\nThe simulated fall raised an alarm, which held until it was acknowledged."
                return
        if help_at_s is not None and scene_s >= help_at_s and subscriber.client:
            yield f"\nHelp has come: sending PRESS to {ROOT}acknowledge\n"
            subscriber.client.publish(ROOT + "acknowledge", "PRESS", qos=1)
            help_at_s = None
    for job in jobs:
        if job.done():
            job.result()
    yield "\nThe simulated scene is over."


@contextlib.contextmanager
def embedded_broker() -> Iterator[str]:
    """Its URL. It is fit for a demo only."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    settings = {
        "listeners": {"default": {"type": "tcp", "bind": address}},
        "plugins": {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}},
    }
    started, stop = Future[None](), threading.Event()

    async def serve() -> None:
        broker = Broker(settings)
        await broker.start()
        started.set_result(None)
        await asyncio.to_thread(stop.wait)
        await broker.shutdown()

    with ThreadPoolExecutor() as threads:
        try:
            serving = threads.submit(asyncio.run, serve())
            next(as_completed([started, serving])).result()
            yield f"mqtt://{address}"
        finally:
            stop.set()
