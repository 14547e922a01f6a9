import importlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from radarhar.cli.options import model_option, radar_options
from radarhar.cli.service_options import broker_options, config_option
from radarhar.doctor import Finding, Verdict, examine
from radarhar.doctor.software import check_model
from radarhar.drivers import KINDS
from radarhar.service.config import Config, load

INSTALLED_CONFIG = Path("/etc/radarhar/radarhar.toml")
_COLOURS = {Verdict.OK: "green", Verdict.WARNING: "yellow", Verdict.FAULT: "red"}


@click.command()
@config_option
@click.option("--radar", type=click.Choice(list(KINDS)), help="The board.  [default: sampler]")
@click.option("--port", help="The board's serial port, or the sound card's name.")
@click.option("--walk", is_flag=True, help="Add a guided walk: it settles invert, or the mounting.")
@click.option("--self-test", is_flag=True, help="Check only the config and the model.")
@radar_options
@model_option
@broker_options
def command(config: Path | None, walk: bool, self_test: bool, **flags: Any) -> None:
    """Check the radar, the model and the broker, and say what to do about each fault.

    It takes the radar, model and broker settings of `radarhar run`, by default those in
    /etc/radarhar/radarhar.toml.
    """
    if not config and os.access(INSTALLED_CONFIG, os.R_OK):
        config = INSTALLED_CONFIG
        click.echo(f"Settings: {config}")
    if self_test:
        importlib.import_module("radarhar.service.loop")  # and so every library that it needs
        _report([check_model(load(config, flags))])
    else:
        _report(examine(_with_installed_password(config, flags), walk=walk))


def _with_installed_password(path: Path | None, flags: dict[str, Any]) -> Config:
    """systemd hands the service the file beside its config. It is for that broker alone."""
    config = load(path, flags)
    if not path or config.password_file or not config.username or flags["broker"]:
        return config
    secret = path.with_suffix(".password")
    if secret.exists() and not os.access(secret, os.R_OK):
        raise click.ClickException(
            f"only root can read the broker's password in {secret}: use sudo"
        )
    return load(path, flags | {"password_file": secret}) if secret.exists() else config


def _report(findings: Iterable[Finding | str]) -> None:
    faults = []
    for finding in findings:
        if isinstance(finding, str):
            click.secho(f"\n{finding}\n", bold=True)
            continue
        verdict = click.style(f"{finding.verdict:<5}", fg=_COLOURS[finding.verdict])
        click.echo(f"{verdict} {finding.topic:<11}{finding.text}")
        if finding.advice:
            click.echo(f"{'':<17}{finding.advice}")
        if finding.verdict is Verdict.FAULT:
            faults.append(f"{finding.topic}: {finding.text}")
    if faults:
        more = f" (and {len(faults) - 1} more, above)" if faults[1:] else ""
        raise click.ClickException(faults[0] + more)
