"""Checks the model and the broker."""

import contextlib
import secrets

import numpy as np

from radarhar.doctor.findings import Finding, fault, ok, warning
from radarhar.drivers import KINDS
from radarhar.errors import ModelError, RadarharError, SettingsError
from radarhar.events import Bin
from radarhar.model import Model
from radarhar.outputs.mqtt_link import BrokerError, Link
from radarhar.pipeline import Pipeline
from radarhar.service.config import Config
from radarhar.stream import BIN_S, POINT_COLUMNS, RATE_HZ, Chunk, Frame

ECHO_S = 5.0
TRIAL_BINS = 15


def _made_up_input(sensor: str) -> list[Chunk]:
    rng = np.random.default_rng(0)
    if sensor == "doppler":
        return [rng.integers(-1000, 1000, (round(TRIAL_BINS * BIN_S * RATE_HZ), 2))]
    clouds = rng.normal([0, 3, 0, 0, 15], 0.3, (TRIAL_BINS, 20, len(POINT_COLUMNS)))
    return [Frame(cloud, BIN_S) for cloud in clouds]


def check_model(config: Config) -> Finding:
    sensor = KINDS[config.radar]
    try:
        pipeline = Pipeline(
            sensor,
            model=Model(config.model) if config.model else None,
            radar=config.radar_settings,
            tracker=config.tracker_settings,
        )
    except ModelError as error:
        return fault("model", str(error), "Leave out `model` to use the shipped one, or reinstall.")
    except SettingsError as error:
        return fault(
            "settings", str(error), "Measure it, or take the estimate of --walk, and set it."
        )
    bins = [event for event in pipeline.run(_made_up_input(sensor)) if isinstance(event, Bin)]
    name = pipeline.model.path.name
    if len(bins) == TRIAL_BINS and all(0 <= (one.confidence or 0) <= 1.001 for one in bins):
        return ok("model", f"{name} runs: {', '.join(pipeline.model.info.labels)}")
    return fault("model", f"{name} gives no usable answer", "Reinstall, or train it again.")


def check_broker(config: Config) -> Finding:
    """It logs in under a name of its own, so a running service stays connected."""
    topic, mark = f"radarhar/{config.name}/doctor", secrets.token_hex(8)
    try:
        with contextlib.closing(Link(config)) as link:
            client, heard = link.connect(), []
            client.message_callback_add(topic, lambda _c, _d, echo: heard.append(echo.payload))
            client.subscribe(topic)
            client.publish(topic, mark)
            with contextlib.suppress(BrokerError):
                link.wait(lambda: mark.encode() in heard, ECHO_S)
    except RadarharError as error:
        advice = "Check `broker` and the login. tools/flash.sh install --local-broker sets one up."
        return fault("broker", str(error), advice)
    if heard:
        return ok("broker", f"{config.address} takes the login, and passes messages on")
    return warning(
        "broker",
        f"{config.address} takes the login, but a message on {topic} did not come back",
        f"Let this user read and write radarhar/{config.name}/# in the broker's access list.",
    )
