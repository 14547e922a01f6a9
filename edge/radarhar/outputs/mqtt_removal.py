"""Takes a sensor off the broker, and so out of Home Assistant."""

import contextlib

from radarhar.outputs import home_assistant
from radarhar.outputs.mqtt import topic_root
from radarhar.outputs.mqtt_link import BrokerError, Link
from radarhar.service.config import Config

TIMEOUT_S = 10.0


def remove(config: Config) -> int:
    """Clear all that the broker retains of the sensor. Returns how many topics that was."""
    with contextlib.closing(Link(config)) as link:
        client = link.connect()
        topics = _retained(link, config)
        if not topics:
            raise BrokerError(f"the broker {link.address} holds no sensor named {config.name}")
        if topics.get(topic_root(config) + "availability") == b"online":
            raise BrokerError(f"{config.name} is online, and would come back. Stop it first")
        sent = [client.publish(topic, None, qos=1, retain=True) for topic in topics]
        link.wait(lambda: all(info.rc or info.is_published() for info in sent), TIMEOUT_S)
        if left := _retained(link, config):
            raise BrokerError(f"the broker kept {next(iter(left))}: may this user write to it?")
    return len(topics)


def _retained(link: Link, config: Config) -> dict[str, bytes]:
    """Discovery comes first. A broker sends what it retains before it answers the unsubscribe."""
    filters = [home_assistant.topic(config), topic_root(config) + "#"]
    client = link.connect()
    answered: list[bool] = []
    client.on_unsubscribe = lambda *_: answered.append(True)
    client.subscribe([(topic, 0) for topic in filters])
    client.unsubscribe(filters)
    messages = link.wait(lambda: answered, TIMEOUT_S)
    return {message.topic: bytes(message.payload) for message in messages if message.retain}
