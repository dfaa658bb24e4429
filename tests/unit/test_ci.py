import json
import os
import shutil
import subprocess

import pytest
import yaml
from click.testing import CliRunner

from codegen.cli import cli
from tests.unit.scan_projects import project, write_manifest

PLAIN = "select 1 as id"
BRANCH = "select 1 as id {% if target.name == 'dev' %} where false {% endif %}"
SAMPLE = "2026-10-01..2026-10-08"
PROFILES = """
shop:
  target: dev
  outputs:
    prod:
      type: postgres
      host: db.example.com
      port: 5432
      password: 73519
      sslkey: "{{ env_var('SSL_KEY', 'hush-1') }}"
      user: "{{ env_var('DB_USER') }}"
      role: "{{ env_var('DB_ROLE', 'reader') }}"
      path: md:shop?motherduck_token=hush-2
      keyfile_json: {private_key: hush-3}
      schema: analytics
"""


@pytest.fixture
def run(tmp_path):
    def run(models, *arguments, **settings):
        manifest = write_manifest(project(tmp_path, models, **settings))
        (tmp_path / "profiles.yml").write_text(PROFILES)
        flags = (
            "--project-dir",
            tmp_path,
            "--profiles-dir",
            tmp_path,
            "--profile",
            "shop",
            "--manifest",
            manifest,
        )
        return CliRunner().invoke(cli, ["ci", *map(str, flags), *arguments])

    return run


@pytest.fixture
def file(tmp_path):
    return tmp_path / ".github/workflows/dbt-parity.yml"


def steps(file):
    return {
        step.get("name"): step
        for step in yaml.safe_load(file.read_text())["jobs"]["compare"]["steps"]
    }


def models(count, sql):
    return {"first": sql} | {f"m{n}": PLAIN for n in range(count - 1)}


@pytest.mark.parametrize(
    ("count", "sql", "flags", "setup"),
    [
        (2, PLAIN, [], "production"),
        (2, "select now() as loaded_at", [], "production"),
        (49, BRANCH, [], "merge-base"),
        (50, "select 1 as id where now() > '2020-01-01'", [], "clone"),
        (2, BRANCH, ["--setup", "clone"], "clone"),
        (2, PLAIN, ["--sample", SAMPLE], "merge-base"),
        (50, PLAIN, ["--sample", SAMPLE], "clone"),
    ],
)
def test_choice(run, count, sql, flags, setup):
    assert f"Set-up: {setup}." in run(models(count, sql), *flags).stdout


@pytest.mark.parametrize(
    "flags",
    [["--setup", "production"], *(["--setup", s, *more] for s in ("merge-base", "clone") for more in ([], ["--sample", SAMPLE, "--vars", "{a: \"it's $HOME\"}"]))],
    ids=" ".join,
)  # fmt: skip
def test_actionlint(run, file, flags, request):
    path = f"{request.config.rootpath / '.tools/actionlint/bin'}{os.pathsep}{os.environ['PATH']}"
    if not (actionlint := shutil.which("actionlint", path=path)):
        pytest.skip("run scripts/install-actionlint")
    assert run({"a": BRANCH}, *flags).exit_code == 0
    done = subprocess.run(
        [actionlint, file], env={"PATH": path}, capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stdout) == (0, "")
    assert not any("${{" in step.get("run", "") for step in steps(file).values())


def test_the_targets_hold_no_secret(run, file):
    outcome = run({"a": "select * from {{ env_var('RAW', 'hush-4') }}.t"})
    assert not any(secret in outcome.output + file.read_text() for secret in ("hush", "73519"))
    assert "host: db.example.com" in outcome.stdout
    assert "schema: \"{{ env_var('PARITY_SCHEMA') }}_current\"" in outcome.stdout
    env = yaml.safe_load(file.read_text())["jobs"]["compare"]["env"]
    assert [name for name, value in env.items() if "secrets." in value] == [
        *("DBT_ENV_SECRET_PASSWORD", "DBT_ENV_SECRET_PATH", "DBT_ENV_SECRET_PRIVATE_KEY"),
        *("DB_USER", "RAW", "SSL_KEY"),
    ]


@pytest.mark.parametrize(
    ("condition", "warns"),
    [
        ("target.name == 'pr_base'", True),
        ("target.name in ['ci', 'pr_current']", True),
        ("target.schema.startswith('pr_')", True),
        ("'base' in target.name | lower", True),
        ("target.name == 'prod'", False),
    ],
)
def test_a_branch_on_the_workflows_own_names(run, condition, warns):
    outcome = run({"a": f"select 1 as id\n{{% if {condition} %}} where false {{% endif %}}"})
    assert ("models/a.sql:2 branches on" in outcome.stderr) == warns


@pytest.mark.parametrize(
    "sample", ["3 days", "", "2026-10-08..2026-10-01", "2026-10-01", "{start: 2026-10-01}", "{"]
)
def test_a_sample_takes_two_dates(run, file, sample):
    outcome = run({"a": BRANCH}, "--sample", sample)
    assert (outcome.exit_code, file.exists()) == (2, False)
    assert "--sample" in outcome.stderr


def test_a_sample_is_never_compared_with_production(run):
    assert run({"a": PLAIN}, "--setup", "production", "--sample", SAMPLE).exit_code == 2


def test_a_sampled_clone_rebuilds_the_same_models_on_both_sides(run, file):
    sources = ("sources: []", ("erp", "orders"), ("erp", "unread"))
    sample = "{start: 2026-10-01, end: '2026-10-08 02:00+02:00'}"
    outcome = run(
        {"a": "select * from {{ source('erp', 'orders') }}"},
        "--setup=clone",
        "--sample",
        sample,
        sources=sources,
    )
    assert "so --sample reads all of them: erp.orders." in outcome.stderr
    window = yaml.safe_load(file.read_text())["jobs"]["compare"]["env"]["PARITY_SAMPLE"]
    assert json.loads(window) == {"start": "2026-10-01 00:00:00", "end": "2026-10-08 00:00:00"}
    base, current = (steps(file)[f"Build pr_{side}"]["run"] for side in ("base", "current"))
    assert all(
        "current.txt" in text and '--sample "$PARITY_SAMPLE"' in text for text in (base, current)
    )
    assert "--exclude tag:parity_full_scan" in current


def test_an_existing_file_is_replaced_only_when_asked(run, file):
    run({"a": PLAIN})
    assert "is up to date" in run({"a": PLAIN}).stdout
    file.write_text("mine")
    assert (run({"a": PLAIN}).exit_code, file.read_text()) == (2, "mine")
    assert run({"a": PLAIN}, "--force").exit_code == 0
    assert "Compare" in steps(file)
