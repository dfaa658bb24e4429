"""The one place that starts dbt. It is run as a program, as it may live in another Python."""

import json
import os
import re
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from codegen.errors import ParityError, Unreachable
from codegen.processes import child
from codegen.project.events import Event, Run, read_event

type OnProgress = Callable[[str, int, int], None]
"""Takes the name of the current step, the work done, and the total (0 when unknown)."""

OLDEST = "1.10.8"
"""The first dbt that reads a test's `arguments:` by default. dbt_project.yml says the same."""

# Each dbt ignores the variables that it does not know, where it would refuse such a flag.
_QUIET = {
    "DO_NOT_TRACK": "1",
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "DBT_USE_COLORS": "false",
    "PYTHONIOENCODING": "utf-8",
    "DBT_DISABLE_VERSION_CHECK": "true",
    "DBT_STATIC_ANALYSIS": "off",
    "RUST_BACKTRACE": "0",
}
# Settings that are meant for the user's own builds, and would change or break ours.
_NOT_INHERITED = {
    f"{prefix}_{name}"
    for prefix in ("DBT", "DBT_ENGINE")
    for name in (
        *("EMPTY", "SAMPLE", "FULL_REFRESH", "STORE_FAILURES", "FAIL_FAST", "QUIET", "PRINT"),
        *("WARN_ERROR", "WARN_ERROR_OPTIONS", "RESOURCE_TYPES", "EXCLUDE_RESOURCE_TYPES"),
        *("TARGET_PATH", "LOG_PATH", "LOG_LEVEL", "LOG_FORMAT", "WRITE_JSON", "PROJECT_DIR"),
        *("SEND_ANONYMOUS_USAGE_STATS", "USE_COLORS", "PACKAGES_INSTALL_PATH", "STATIC_ANALYSIS"),
        *("WRITE_METADATA", "WRITE_CATALOG", "WRITE_LINEAGE", "USE_INDEX", "DIRTY", "MANAGE_STATE"),
    )
}


def no_progress(step: str, done: int, total: int) -> None:
    """The `OnProgress` of callers that show none."""


@dataclass(frozen=True)
class Selection:
    select: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.select or self.exclude)

    @property
    def flags(self) -> list[str]:
        return [
            word
            for flag, values in (("--select", self.select), ("--exclude", self.exclude))
            if values
            for word in (flag, *values)
        ]


EVERYTHING = Selection()


@dataclass(frozen=True)
class Dbt:
    """A project, and the settings that dbt reads it with."""

    project_dir: Path
    profiles_dir: Path | None = None
    profile: str | None = None
    target: str | None = None
    vars: Mapping[str, Any] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    """Added to this process's environment."""
    program: str | None = None

    def run(
        self,
        *arguments: str,
        copy: Path | None = None,
        env: Mapping[str, str] | None = None,
        on_event: Callable[[Event], None] | None = None,
    ) -> Run:
        """Runs dbt on the project, or on a `copy` of it, and waits for the end.

        The working directory is always the project, so that a profile's relative paths hold.
        """
        inherited = {k: v for k, v in {**os.environ, **self.env}.items() if k not in _NOT_INHERITED}
        command = self.executable(), *arguments, *self._flags(copy or self.project_dir)
        events = []
        with child(command, self.project_dir, {**inherited, **_QUIET, **(env or {})}) as process:
            for line in process.stdout or ():
                events.append(event := read_event(line))
                if event.info.name == "MainReportVersion":
                    self._require_supported(event.data["version"])
                if on_event:
                    on_event(event)
        run = Run(process.returncode == 0, tuple(events))
        if "error: unrecognized arguments" in run.error:  # from the command line of dbt before 1.5
            raise self._too_old("a dbt from before 1.5")
        if cause := run.connection_error:
            raise Unreachable(
                f"dbt cannot connect to the warehouse: {cause.rstrip('.')}. Check that it is up, "
                "and that no other program holds the file; `dbt debug` tests the connection."
            )
        return run

    def _require_supported(self, version: str) -> None:
        if _release(version) < _release(OLDEST):
            raise self._too_old(f"dbt {version.lstrip('=')}")

    def _too_old(self, found: str) -> ParityError:
        return ParityError(
            f"{self.executable()} is {found}, and dbt-parity needs dbt {OLDEST} or later. "
            "Upgrade it, or name another with --dbt PATH."
        )

    def _flags(self, project_dir: Path) -> Sequence[str]:
        settings = {
            "--project-dir": project_dir,
            "--profiles-dir": self.profiles_dir or self._profiles_nearby(),
            "--profile": self.profile,
            "--target": self.target,
            "--vars": self.vars and json.dumps(self.vars, default=str, ensure_ascii=False),
            "--log-format": "json",
            "--log-level-file": "error",
            "--log-format-file": "text",  # dbt 1 formats each event before it looks at the level
        }
        return [word for flag, value in settings.items() if value for word in (flag, str(value))]

    def _profiles_nearby(self) -> Path | None:
        nearby = Path.cwd(), self.project_dir
        return next((d for d in nearby if (d / "profiles.yml").is_file()), None)

    def executable(self) -> str:
        if self.program:
            found = shutil.which(self.program)
            if not found:
                raise ParityError(f"--dbt {self.program} is not a program that can be run.")
        else:
            found = shutil.which("dbt", path=Path(sys.executable).parent) or shutil.which("dbt")
            if not found:
                raise ParityError(
                    "dbt was not found beside this Python or on PATH. Name yours with --dbt PATH, "
                    "or get one: uv tool install --python 3.14 dbt-core --with dbt-duckdb"
                )
        return str(Path(found).absolute())


def parse_vars(text: str | None, flag: str) -> dict[str, Any]:
    """Reads the value of a flag like --vars."""
    try:
        value = yaml.safe_load(text or "{}")
    except yaml.YAMLError as error:
        raise ParityError(f"{flag} is not valid YAML. Write it like '{{name: value}}'.") from error
    if not isinstance(value, dict):
        raise ParityError(f"{flag} must be a mapping, like '{{name: value}}'.")
    return value


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]
