"""The processing loop. One thread reads, decides, saves and publishes, so if it ever hangs, the
broker's keep-alive and systemd's watchdog both run out.
"""

import contextlib
import logging
import os
import queue
import threading
import time
from typing import TYPE_CHECKING, Self

from radarhar.drivers import KINDS, open_driver
from radarhar.errors import SettingsError
from radarhar.history.erase import request_file
from radarhar.model import Model
from radarhar.outputs.guarded import Guarded
from radarhar.outputs.journal import Journal
from radarhar.outputs.mqtt import MqttOutput
from radarhar.service.areas import Areas
from radarhar.service.blindness import Blindness
from radarhar.service.config import PINS, Config
from radarhar.service.health import Health
from radarhar.service.live import LivePipeline
from radarhar.service.messages import Command, Output, State
from radarhar.service.pace import Pace
from radarhar.service.sensor import Sensor
from radarhar.service.store import Store
from radarhar.service.systemd import Systemd
from radarhar.tracker.activity import NO_MOVEMENT

if TYPE_CHECKING:
    from radarhar.history.keeper import Keeper

ERASE_CHECK_S = 1.0
FIRST_DATA_S = 1.5  # a board may take this long to start before that is a problem

log = logging.getLogger(__name__)


class Service:
    """A context manager. `attach` adds an output; any thread may put into `commands`."""

    def __init__(self, config: Config, *, model: Model | None = None) -> None:
        if not config.port:
            raise SettingsError("port is missing: give the radar's, such as --port /dev/ttyUSB0")
        self.commands = queue.SimpleQueue[Command | Areas]()
        self.page_url: str | None = None
        self._keeper: Keeper | None = None
        self._erase_request, self._erase_check_s = request_file(config.state_dir, config.name), 0.0
        self._pipeline = LivePipeline(
            KINDS[config.radar],
            model=model or (Model(config.model) if config.model else None),
            radar=config.radar_settings,
            tracker=config.tracker_settings,
        )
        self._outputs: list[Output] = []
        self._systemd, self._pace = Systemd(), Pace(config.radar)
        self._resources = contextlib.ExitStack()
        try:
            self._open(config, config.port)
        except BaseException:
            self._resources.close()
            raise
        self._started_s = time.monotonic()

    def _open(self, config: Config, port: str) -> None:
        self._store = Store(config.state_dir, config.name)
        self._resources.callback(self._store.close)
        self._driver = open_driver(config.radar, port, config.radar_settings)
        self._resources.callback(self._driver.close)
        self._blindness = Blindness(self._driver.counters)
        self._sensor = Sensor(config, self._pipeline.tracker, self._store.memory)
        self._pipeline.ignore(self._sensor.areas.ignore)
        info = self._pipeline.model.info
        unlabelled = NO_MOVEMENT if info.sensor == "doppler" else ("other", "lie", "empty")
        activities = list(dict.fromkeys([*info.labels, *unlabelled]))
        health = Health(
            self._driver.counters,
            self._store,
            simulated=config.simulated,
            since_movement_s=self._sensor.since_movement_s,
        )
        if any(getattr(config, key) is not None for key in PINS):
            from radarhar.outputs.gpio import GpioOutput

            self.attach(GpioOutput(config, self.commands.put))
        self.attach(Journal())
        if config.http is not None:
            self._open_page(config, activities, health)
        # Last, so that a refused start leaves nothing on the broker. It has no guard: if it breaks,
        # the service must end, so that the broker says `offline` and systemd starts it again.
        self._mqtt = MqttOutput(
            config,
            activities=activities,
            outbox=self._store.outbox,
            health=health,
            obey=self.commands.put,
            restore=self._sensor.alarms.restore if self._store.unreadable else None,
        )
        self._outputs.insert(0, self._mqtt)
        self._resources.callback(self._mqtt.close)
        simulated = " (simulated)" if config.simulated else ""
        log.info("Sensor %s: %s radar on %s%s", config.name, config.radar, port, simulated)

    def _open_page(self, config: Config, activities: list[str], health: Health) -> None:
        from radarhar.history.keeper import Keeper
        from radarhar.page import Page, Status

        def status(state: State) -> Status:
            report, areas = health.report(state.problem), self._sensor.areas
            return Status(health=report, broker_problem=self._mqtt.problem, areas=areas)

        sensor = KINDS[config.radar]
        self._keeper = keeper = Keeper(config, sensor)
        keeper.recent.radar, self._pipeline.on_bins = self._pipeline.radar, keeper.recent.see
        self.attach(keeper)
        page = Page(
            config,
            keeper,
            sensor=sensor,
            activities=activities,
            status=status,
            obey=self.commands.put,
        )
        self.attach(page)
        self.page_url = page.url

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._systemd.stopping()
        self._resources.close()

    def attach(self, output: Output) -> None:
        self._outputs.append(Guarded(output))
        self._resources.callback(output.close)

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            self.turn()
            alarms = self._sensor.alarms.open
            self._pace.rest(self._pipeline.time_s, urgent=bool(alarms.suspected or alarms.raised))

    def turn(self) -> None:
        """Wait briefly for the radar, and deal with all that has come in."""
        chunks = self._driver.read()
        read_s = time.monotonic()
        events = []
        for chunk in chunks:
            self._blindness.hear(chunk)
            if self._keeper:
                self._keeper.recent.hear(chunk)
            events += self._pipeline.feed(chunk)
        busy_s = time.monotonic() - read_s
        self._sensor.advance(self._pipeline.time_s)
        for event in events:
            if self._sensor.notices.waiting:  # after a stall, each state still gets its turn
                self._publish()
            self._sensor.take(event)
        self._check_sight(busy_s=busy_s)
        while not self.commands.empty():
            self._obey(self.commands.get())
        self._publish()
        self._erase_if_asked()

    def _obey(self, command: Command | Areas) -> None:
        if isinstance(command, Command):
            self._sensor.obey(command)
            return
        self._sensor.draw(command)
        self._pipeline.ignore(command.ignore)
        if self._keeper:
            self._keeper.recent.radar = self._pipeline.radar

    def _erase_if_asked(self) -> None:
        """Taking the request away says that it is done."""
        if time.monotonic() < self._erase_check_s:
            return
        self._erase_check_s, request = time.monotonic() + ERASE_CHECK_S, self._erase_request
        if os.path.exists(request):  # noqa: PTH110 (this one never raises)
            self._store.forget()
            if self._keeper:
                self._keeper.forget().add_done_callback(lambda _: request.unlink(missing_ok=True))
            else:
                with contextlib.suppress(OSError):
                    request.unlink()

    def _check_sight(self, *, busy_s: float) -> None:
        now_s, stream_s = time.monotonic(), self._pipeline.time_s
        self._blindness.update(
            now_s=now_s, stream_s=stream_s, busy_s=busy_s, silence=self._driver.problem
        )
        if stream_s or now_s - self._started_s > FIRST_DATA_S:
            self._sensor.see(blindness=self._blindness.reason, doubt=self._pipeline.problem)

    def _publish(self) -> None:
        """An alarm is on the disk before anyone hears of it, so no restart can take it back."""
        state, notices = self._sensor.state, self._sensor.notices.take()
        self._store.keep(self._sensor.memory, notices, time.monotonic())
        for output in self._outputs:
            output.update(state, notices)
        alarm = f"{'test' if state.alarm.test else 'FALL'} alarm" if state.alarm else None
        news = [alarm, state.problem, self._mqtt.problem, self._store.problem]
        self._systemd.alive(
            "; ".join(filter(None, news)) or ("starting" if state.starting else "watching")
        )
