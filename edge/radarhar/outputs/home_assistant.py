"""Describes the sensor to Home Assistant, as one device, by MQTT discovery."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from radarhar.service.config import Config
from radarhar.service.messages import Action, EventType
from radarhar.service.tuning import DELAY_RANGE_S, SENSITIVITY_STEPS

Entity = dict[str, Any]


def topic(config: Config) -> str:
    return f"{config.discovery_prefix}/device/radarhar_{config.name}/config"


def discovery(config: Config, root: str, activities: Sequence[str]) -> dict[str, Any]:
    """`root` is the start of the sensor's own topics."""
    device_id, release = f"radarhar_{config.name}", version("radarhar")
    entities = _alarm(root) | _room(root, activities) | _settings(root) | _diagnostics(root)
    online = {"availability": [{"topic": root + "availability"}]}
    return {
        "device": {
            "identifiers": [device_id],
            "name": config.name,
            "manufacturer": "radarhar",
            "model": f"{config.radar} radar{' (simulated)' if config.simulated else ''}",
            "sw_version": release,
        },
        "origin": {"name": "radarhar", "sw_version": release},
        "qos": 1,
        "components": {
            key: online | {"unique_id": f"{device_id}.{key}"} | entity
            for key, entity in entities.items()
        },
    }


def _entity(platform: str, name: str, state_topic: str | None = None, **keys: object) -> Entity:
    state = {"state_topic": state_topic} if state_topic else {}
    return {"platform": platform, "name": name, **state, **keys}


def _alarm(root: str) -> dict[str, Entity]:
    raised = {"topic": root + "fall", "payload_available": "ON", "payload_not_available": "OFF"}
    return {
        # While the device is offline, a raised alarm stays in view, but "safe" does not.
        "fall": _entity(
            "binary_sensor",
            "Fall",
            root + "fall",
            device_class="safety",
            json_attributes_topic=root + "alarm",
            availability=[{"topic": root + "availability"}, raised],
            availability_mode="any",
        ),
        "event": _entity(
            "event",
            "Event",
            root + "event",
            event_types=[kind for kind in EventType if kind is not EventType.ACTIVITY],
            value_template="{{ value if value_json.event_type != 'activity' else '' }}",
        ),
        "acknowledge": _entity(
            "button", "Acknowledge", command_topic=root + Action.ACKNOWLEDGE, icon="mdi:check-bold"
        ),
        "test": _entity(
            "button", "Test alarm", command_topic=root + Action.TEST, icon="mdi:bell-ring"
        ),
        "pause": _entity(
            "switch", "Pause", root + "pause", command_topic=root + Action.PAUSE, icon="mdi:pause"
        ),
    }


def _room(root: str, activities: Sequence[str]) -> dict[str, Entity]:
    return {
        "activity": _entity(
            "sensor",
            "Activity",
            root + "activity",
            device_class="enum",
            options=activities,
            icon="mdi:walk",
        ),
        "presence": _entity(
            "binary_sensor", "Presence", root + "presence", device_class="occupancy"
        ),
        "inactivity": _entity(
            "binary_sensor", "Inactivity", root + "inactivity", device_class="problem"
        ),
    }


def _settings(root: str) -> dict[str, Entity]:
    return {
        "confirm_delay_s": _entity(
            "number",
            "Confirmation delay",
            root + "confirm_delay_s",
            command_topic=root + Action.CONFIRM_DELAY,
            entity_category="config",
            device_class="duration",
            unit_of_measurement="s",
            min=DELAY_RANGE_S[0],
            max=DELAY_RANGE_S[1],
            mode="box",
        ),
        "sensitivity": _entity(
            "number",
            "Sensitivity",
            root + "sensitivity",
            command_topic=root + Action.SENSITIVITY,
            entity_category="config",
            min=-SENSITIVITY_STEPS,
            max=SENSITIVITY_STEPS,
            mode="slider",
        ),
    }


def _diagnostics(root: str) -> dict[str, Entity]:
    def health(platform: str, name: str, value: str, **keys: object) -> Entity:
        return _entity(platform, name, root + "health", value_template=f"{{{{ {value} }}}}", **keys)

    total = {"state_class": "total_increasing"}
    entities = {
        "problem": _entity("binary_sensor", "Problem", root + "problem", device_class="problem"),
        "reason": health("sensor", "Problem reason", "(value_json.problem or 'OK')[:255]"),
        "storage": health(
            "binary_sensor",
            "Storage",
            "'ON' if value_json.storage_problem else 'OFF'",
            device_class="problem",
        ),
        "frames_per_s": health(
            "sensor", "Frame rate", "value_json.frames_per_s", unit_of_measurement="Hz"
        ),
        "lost_frames": health("sensor", "Lost frames", "value_json.lost_frames", **total),
        "reconnects": health("sensor", "Radar reconnects", "value_json.reconnects", **total),
        "dropped_events": health("sensor", "Dropped events", "value_json.dropped_events", **total),
    }
    return {key: entity | {"entity_category": "diagnostic"} for key, entity in entities.items()}
