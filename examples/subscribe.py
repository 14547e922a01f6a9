"""Prints falls, and sensors that are offline or blind: python subscribe.py [HOST [PORT]]"""

import json
import sys

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

WARNINGS = {("availability", b"offline"): "offline", ("problem", b"ON"): "cannot see"}
told = set()


def on_connect(client, _data, _flags, reason, _properties):
    print(f"broker: {reason}", flush=True)
    # `alarm` is retained, so it also tells of a fall from before this program started.
    client.subscribe([(f"radarhar/+/{topic}", 1) for topic in ("alarm", "availability", "problem")])


def on_message(_client, _data, message):
    _, name, topic = message.topic.split("/")
    if warning := WARNINGS.get((topic, message.payload)):
        print(f"{name}: {warning}", flush=True)
    elif topic == "alarm" and (alarm := json.loads(message.payload or "{}")):
        if alarm["id"] not in told:
            marks = "".join(f" ({mark})" for mark in ("test", "simulated") if alarm[mark])
            print(f"{name}: FALL at {alarm['time']}{marks}", flush=True)
        told.add(alarm["id"])


client = Client(CallbackAPIVersion.VERSION2)
client.on_connect, client.on_message = on_connect, on_message
client.on_disconnect = lambda *_: print("broker: lost, so no fall can arrive", flush=True)
client.suppress_exceptions = True  # one odd message must not end the watch
client.reconnect_delay_set(1, 5)
host, port = sys.argv[1:2] or ["localhost"], sys.argv[2:3] or ["1883"]
client.connect(host[0], int(port[0]))
client.loop_forever()
