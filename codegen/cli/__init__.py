"""The command line. Each command is `command` in the module of its name."""

import importlib
import signal
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from codegen import __version__
from codegen.errors import ParityError
from codegen.processes import stop_children

# The summaries live here so that `--help` imports no command.
COMMANDS = {
    "scaffold": "Write the tests that a project needs.",
    "scan": "List SQL that can give different numbers from one build to the next.",
    "compare": "Check that models hold the same data in two environments.",
    "diagnose": "Say why models differ between two environments.",
    "ci": "Write a pull-request workflow.",
    "demo": "Run it all on a small DuckDB shop with planted faults.",
}


class Failure(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, words = super().resolve_command(ctx, args)
        return name, command, list(_one_selector_a_flag(words, takes_paths=name == "scan"))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (ParityError, OSError) as error:
            raise Failure(str(error)) from error


def _one_selector_a_flag(words: list[str], *, takes_paths: bool) -> Iterator[str]:
    """dbt takes `--select a b`, and click only `--select a --select b`."""
    flag = previous = ""
    for word in words:
        if word.startswith("-"):
            flag = word if word in ("--select", "-s", "--exclude") else ""
        elif flag and previous != flag and not (takes_paths and Path(word).exists()):
            yield flag
        yield (previous := word)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def cli() -> None:
    """Find out why the same dbt models give different numbers, and stop it happening again.

    Exit codes: 0 nothing found, 1 something found, 2 the job could not be done.
    """
    sys.setrecursionlimit(10_000)  # Following one CTE to the next takes several frames.


def main() -> None:
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, _stop)
    cli(prog_name="dbt-parity")


def _stop(number: int, frame: object) -> None:
    stop_children()
    sys.exit(128 + number)  # As an exception, it unwinds the stack and removes temporary files.
