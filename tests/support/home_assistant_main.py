"""Runs Home Assistant, in its own Python: FOLDER BROKER_PORT BOOT_DELAY_S.

Its launcher would start network discovery and a web server on all addresses, so this boots the
core alone. Standard output gets JSON lines: states, notifications and warnings. Standard input
takes JSON lines: a service to call, or an event to fire.
"""

import asyncio
import json
import logging
import sys

from homeassistant import bootstrap, config, config_entries, core, loader
from homeassistant.setup import async_setup_component


def say(**message):
    print(json.dumps(message, default=str) + "\n", end="", flush=True)  # one write, for threads


class Warnings(logging.Handler):
    def emit(self, record):
        say(warning=self.format(record))


@core.callback
def report_state(event):
    state = event.data["new_state"]
    say(entity=event.data["entity_id"], state=state and {"state": state.state, **state.attributes})


async def boot(folder, port, delay_s):
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    hass.config.components.update({"http", "file_upload"})
    hass.bus.async_listen("state_changed", report_state)
    hass.services.async_register("notify", "phone", lambda call: say(notification=dict(call.data)))
    settings = await config.async_hass_config_yaml(hass)
    for component in ("homeassistant", "mqtt", "automation"):
        assert await async_setup_component(hass, component, settings)
    if not hass.config_entries.async_entries("mqtt"):
        await hass.config_entries.async_add(
            config_entries.ConfigEntry(
                domain="mqtt",
                title="test",
                source="user",
                version=2,
                minor_version=1,
                data={"broker": "127.0.0.1", "port": int(port), "protocol": "5"},
                options={},
                unique_id=None,
                discovery_keys={},
                subentries_data=None,
            )
        )
    await asyncio.sleep(float(delay_s))
    await hass.async_start()
    return hass


async def main():
    logging.getLogger().addHandler(Warnings(logging.WARNING))
    hass = await boot(*sys.argv[1:])
    say(started=True)
    while line := await asyncio.to_thread(sys.stdin.readline):
        order = json.loads(line)
        if "event" in order:
            hass.bus.async_fire(order["event"], order["data"])
        else:
            await hass.services.async_call(*order["service"].split("."), order["data"], True)
    await hass.async_stop()


asyncio.run(main())
