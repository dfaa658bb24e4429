"""Progress is for a terminal. A pipe gets the report alone."""

import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest

FAILING_DBT = "#!/bin/sh\nsleep 0.5\nexit 1\n"
SIDES = "--base dev --current uat"


@pytest.mark.parametrize(
    "command", ["scan", "scaffold", "ci", f"compare {SIDES}", f"diagnose {SIDES}"]
)
def test_only_a_terminal_is_told_the_step(new_project, duckdb, command):
    shop = new_project(duckdb, {"dbt": FAILING_DBT})
    (shop.root / "dbt").chmod(0o755)
    words = *command.split(), "--dbt", "./dbt"
    screen, terminal = pty.openpty()
    shown = b""
    with subprocess.Popen(
        [sys.executable, "-m", "codegen", *words],
        cwd=shop.root,
        env={**os.environ, "TERM": "xterm"},
        stderr=terminal,
    ):
        os.close(terminal)
        with (
            suppress(OSError),
            os.fdopen(screen, "rb", buffering=0) as lines,
        ):  # Linux ends with EIO.
            for line in lines:
                shown += line

    assert b"Parsing the project" in shown
    assert shop.codegen(*words).expect(2).output.strip() == "Error: dbt cannot read the project:"
