"""The topics under `radarhar/NAME/`. docs/mqtt.md describes them."""

import contextlib
import dataclasses
import logging
from collections.abc import Callable, Sequence

import msgspec
from paho.mqtt.client import Client, MQTTMessage, MQTTMessageInfo

from radarhar.outputs import home_assistant
from radarhar.outputs.mqtt_link import BrokerError, Link
from radarhar.service.config import Config
from radarhar.service.health import Health
from radarhar.service.messages import Action, Alarm, Command, Notice, State
from radarhar.service.outbox import Outbox

EVENTS_IN_FLIGHT = 50
MAX_COMMAND_BYTES = 100
GOODBYE_S = 2.0
_SWITCH = {True: "ON", False: "OFF", None: "None"}

log = logging.getLogger(__name__)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def topic_root(config: Config) -> str:
    return f"radarhar/{config.name}/"


def retained_topics(state: State) -> dict[str, str]:
    """In the order of sending: an alarm's details come before the `fall` that announces it."""
    topics = {
        "alarm": _json(state.alarm or {}),
        "fall": _SWITCH[state.alarm is not None],
        "problem": _SWITCH[state.problem is not None],
        "activity": str(state.activity),
        "presence": _SWITCH[state.present],
        "inactivity": _SWITCH[state.inactive],
        "pause": _SWITCH[state.paused],
        "confirm_delay_s": f"{state.confirm_delay_s:g}",
        "sensitivity": str(state.sensitivity),
    }
    if state.starting:
        del topics["problem"]
    return topics


class MqttOutput:
    """State is never queued: each connection gets the present one. Events wait in the outbox."""

    def __init__(
        self,
        config: Config,
        *,
        activities: Sequence[str],
        outbox: Outbox,
        health: Health,
        obey: Callable[[Command], None],
        restore: Callable[[Alarm], None] | None = None,
    ) -> None:
        """`restore` gets the alarm that the broker retains, if any, on the first connection."""
        self.problem: str | None = None
        self._config, self._outbox, self._health = config, outbox, health
        self._obey, self._restore = obey, restore
        self._root = topic_root(config)
        self._birth = f"{config.discovery_prefix}/status"
        self._discovery = _json(home_assistant.discovery(config, self._root, activities))
        self._link = Link(
            config, client_id=f"radarhar-{config.name}", will=self._root + "availability"
        )
        self._client: Client | None = None
        self._shown: tuple[State, object] | None = None
        self._sent: dict[str, str] = {}
        self._in_flight: dict[str, MQTTMessageInfo] = {}

    def update(self, state: State, notices: Sequence[Notice]) -> None:
        messages = self._link.poll()
        self._settle()
        if self._link.client is not self._client:
            self._begin(self._link.client)
        if self._link.problem != self.problem:
            self.problem = self._link.problem
            if self.problem:
                log.warning("%s%s (retrying)", self.problem[0].upper(), self.problem[1:])
        for message in messages:
            self._receive(message)
        if self._client:
            self._show(self._client, state)
            self._send_events(self._client)

    def close(self) -> None:
        """A stopped sensor sees nothing, and says so even to those who ignore `availability`."""
        if self._client and self._shown:
            blind = dataclasses.replace(
                self._shown[0], activity=None, present=None, problem="stopped", starting=False
            )
            self._show(self._client, blind)
            last = self._client.publish(self._root + "availability", "offline", 1, retain=True)
            with contextlib.suppress(BrokerError):
                self._link.wait(lambda: last.rc or last.is_published(), GOODBYE_S)
            self._settle()
        self._link.close()

    def _begin(self, client: Client | None) -> None:
        self._client, self._shown, self._sent, self._in_flight = client, None, {}, {}
        if client:
            log.info("Connected to %s, publishing under %s", self._link.address, self._root)
            client.subscribe([(self._root + action, 1) for action in Action])
            if self._config.home_assistant:
                client.subscribe(self._birth)
            if self._restore:
                client.subscribe(self._root + "alarm")

    def _receive(self, message: MQTTMessage) -> None:
        topic = message.topic.removeprefix(self._root)
        if message.topic == self._birth:
            if message.payload == b"online" and not message.retain:
                self._shown, self._sent = None, {}
        elif topic == "alarm":
            restore, self._restore = self._restore, None
            if restore and message.retain:
                with contextlib.suppress(msgspec.DecodeError, UnicodeError):
                    restore(msgspec.json.decode(message.payload, type=Alarm))
        elif message.retain:  # an old one, which would act again on every connection
            log.warning("Command ignored: %s is retained. Send commands without retain", topic)
        elif message.payload and topic in list(Action):
            text = message.payload[:MAX_COMMAND_BYTES].decode(errors="replace").strip()
            self._obey(Command(Action(topic), text))

    def _show(self, client: Client, state: State) -> None:
        health = self._health.report(state.problem)
        if (state, health) == self._shown:
            return
        if not self._shown and self._config.home_assistant:
            client.publish(home_assistant.topic(self._config), self._discovery, 1, retain=True)
        self._shown = state, health
        # `online` comes last, so that it never vouches for what an earlier run left behind.
        topics = retained_topics(state) | {"health": _json(health), "availability": "online"}
        if topics["alarm"] != self._sent.get("alarm"):
            self._sent.pop("fall", None)  # a second fall is announced too
        for topic, payload in topics.items():
            if self._sent.get(topic) != payload:
                client.publish(self._root + topic, payload, qos=1, retain=True)
        self._sent = topics

    def _send_events(self, client: Client) -> None:
        for notice in self._outbox.oldest(EVENTS_IN_FLIGHT):
            if notice.id not in self._in_flight:
                self._in_flight[notice.id] = client.publish(self._root + "event", _json(notice), 1)

    def _settle(self) -> None:
        """An event leaves the outbox only when the broker has said that it has it."""
        for event_id, info in list(self._in_flight.items()):
            if not info.rc and info.is_published():
                del self._in_flight[event_id]
                self._outbox.remove(event_id)
