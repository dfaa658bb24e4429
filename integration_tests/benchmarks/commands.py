"""Each command on 5, 200 and 2,000 models of 1,000 rows, beside dbt's own commands."""

import subprocess
import sys

from integration_tests.benchmarks._bench import watch
from integration_tests.benchmarks._shop import shop
from integration_tests.engines import DuckDB
from integration_tests.harness import DBT

CODEGEN = sys.executable, "-m", "codegen"
SIDES = "--base", "test", "--current", "uat"
MANIFEST = "--manifest", "target/manifest.json"
# Each with its exit code. The dbt commands that the companion stands on start without a cache too.
COMMANDS = {
    "dbt parse": ([DBT, "parse", "--no-partial-parse"], 0),
    "dbt compile": ([DBT, "compile", "--no-partial-parse"], 0),
    "scan": ([*CODEGEN, "scan"], 1),
    "scan --manifest": ([*CODEGEN, "scan", *MANIFEST], 1),
    "scaffold --manifest --check": ([*CODEGEN, "scaffold", *MANIFEST, "--check"], 1),
    "compare": ([*CODEGEN, "compare", *SIDES], 1),
    "diagnose": ([*CODEGEN, "diagnose", *SIDES], 1),
    "scaffold": ([*CODEGEN, "scaffold"], 0),
    "ci": ([*CODEGEN, "ci"], 0),
    "dbt test, a `unique` a model": ([DBT, "test", "-s", "test_name:unique"], 0),
    "dbt test, scaffold's tests": ([DBT, "test", "--exclude", "test_name:unique"], 0),
}


def run(bench):
    for models in (5,) if bench.quick else (5, 200, 2000):
        project = shop(bench.folder / str(models), DuckDB(), models, 1000)
        subprocess.run(["git", "init", "--quiet"], cwd=project.root, check=True)
        for name, (command, code) in COMMANDS.items():
            seconds, megabytes = watch(command, project.root, code)
            bench.report(f"{models:,} models: {name}", seconds, megabytes=megabytes)
