"""A command group that loads a command only when it is run, and fails with one plain message."""

import importlib
import os
import sys
from typing import Any

import click

from radarhar.errors import RadarharError


class Commands(click.Group):
    def __init__(
        self,
        package: str,
        *,
        commands: dict[str, str],
        help: str,
        needs: str,
        modules: dict[str, str] | None = None,
    ) -> None:
        """Each command is `command` in the package's module of that name, or in `modules`.

        `needs` names the extras to install if one of their libraries is missing.
        """
        super().__init__(help=help, context_settings={"help_option_names": ["-h", "--help"]})
        click.version_option(package_name="radarhar")(self)
        self._summaries, self._needs = commands, needs
        self._modules = modules or {name: f"{package}.{name}" for name in commands}
        # Our products are tiny. Idle BLAS threads would only spin, and slow the start.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._summaries)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._summaries:
            return None
        command: click.Command = importlib.import_module(self._modules[cmd_name]).command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(self._summaries.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RadarharError as error:
            raise click.ClickException(str(error)) from None
        except ModuleNotFoundError as error:
            raise click.ClickException(
                f"this needs {error.name}. In the checkout, run: "
                f"{sys.executable} -m pip install '.[{self._needs}]'"
            ) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from None
