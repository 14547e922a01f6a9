"""A real Mosquitto on loopback, and a subscriber that remembers what it hears."""

import getpass
import json
import os
import shutil
import socket
import subprocess
import threading

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from support import free_port, wait_for


class Mosquitto:
    """`port` is open to all. `settings` are the lines of a second listener, on `guarded_port`."""

    def __init__(self, folder, settings=()):
        self.port, self.guarded_port = free_port(), free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        lines = [f"user {getpass.getuser()}", "per_listener_settings true", "set_tcp_nodelay true"]
        if settings:
            lines += [f"listener {self.guarded_port} 127.0.0.1", *settings]
        lines += [f"listener {self.port} 127.0.0.1", "allow_anonymous true"]
        self._config = folder / f"mosquitto-{self.port}.conf"
        self._config.write_text("\n".join(lines) + "\n")
        self._process = None
        self._subscribers = []

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        for subscriber in self._subscribers:
            subscriber.close()
        self.kill()

    def start(self):
        program = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
        assert program, "these tests need Mosquitto: apt install mosquitto mosquitto-clients"
        self._process = subprocess.Popen([program, "-c", self._config], stderr=subprocess.DEVNULL)
        wait_for(self._listens, "Mosquitto")

    def kill(self):
        """It has no persistence, so retained messages die with it."""
        self._process.kill()
        self._process.wait()

    def subscribe(self, name="test"):
        """Hear everything, with the topics of the sensor `name` shortened: `fall`, `event`."""
        self._subscribers.append(Subscriber(self.port, name))
        return self._subscribers[-1]

    def retained(self, name="test"):
        """What a newcomer is told."""
        subscriber = Subscriber(self.port, name)
        subscriber.sync()
        subscriber.close()
        return {topic: payload for topic, payload, kept in subscriber.messages if kept}

    def _listens(self):
        assert self._process.poll() is None, f"Mosquitto refused {self._config}"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Subscriber:
    def __init__(self, port, name):
        self.messages = []  # topic, payload, retained
        self.ready = threading.Event()
        self._root = f"radarhar/{name}/"
        self.client = client = Client(CallbackAPIVersion.VERSION2)
        client.on_connect = lambda *_: client.subscribe("#", qos=1)
        client.on_subscribe = lambda *_: self.ready.set()
        client.on_disconnect = lambda *_: self.ready.clear()
        client.on_message = self._hear
        client.reconnect_delay_set(0.05, 0.2)
        client.connect("127.0.0.1", port)
        client.loop_start()
        wait_for(self.ready.is_set, "the subscription")

    def values(self, topic):
        return [payload for heard, payload, _ in self.messages if heard == topic]

    def last(self, topic):
        return (self.values(topic) or [None])[-1]

    def events(self, event_type=None):
        events = map(json.loads, self.values("event"))
        return [event for event in events if event_type in (None, event["event_type"])]

    def wait(self, topic, payload):
        """Until this is the topic's latest payload."""
        wait_for(lambda: self.last(topic) == payload, lambda: self._missing(topic, payload))

    def wait_seen(self, topic, payload):
        """Until the topic has had this payload, however briefly."""
        wait_for(lambda: payload in self.values(topic), lambda: self._missing(topic, payload))

    def wait_event(self, event_type):
        return wait_for(lambda: self.events(event_type), event_type)[-1]

    def send(self, topic, payload, retain=False):
        self.client.publish(self._root + topic, payload, 1, retain).wait_for_publish(30)

    def sync(self):
        """Until all that the broker had for us has arrived."""
        mark = os.urandom(8).hex()
        self.client.publish("sync", mark, 1)
        self.wait_seen("sync", mark)

    def close(self):
        self.client.disconnect()
        self.client.loop_stop()

    def _hear(self, _client, _data, message):
        topic = message.topic.removeprefix(self._root)
        self.messages.append((topic, message.payload.decode(errors="replace"), message.retain))

    def _missing(self, topic, payload):
        return f"{topic} {payload}; it had {self.values(topic)}"
