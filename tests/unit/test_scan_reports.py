"""The command, from a manifest: its reports, suppression comments, baseline and choice of rules."""

import json

import pytest
from click.testing import CliRunner

from codegen.cli import cli
from codegen.rules import parallel
from codegen.rules.catalog import RULES
from codegen.rules.scan import scan
from tests.unit.scan_projects import key, project, scanned, write_manifest

CLOCK = "select id from t\nwhere at > now()"
RANDOM = "select uuid() as id"


@pytest.fixture
def run(tmp_path):
    def run(models, *arguments, **settings):
        manifest = write_manifest(project(tmp_path, models, **settings))
        return CliRunner().invoke(
            cli, ["scan", "--project-dir", str(tmp_path), "--manifest", str(manifest), *arguments]
        )

    return run


def found(outcome, section="findings"):
    return [(f["file"], f["line"], f["rule"]) for f in json.loads(outcome.stdout)[section]]


def test_text(run):
    macros = "{% macro recent() %}at > now(){% endmacro %}"
    outcome = run(
        {
            "a": "select id from t\nwhere {{ recent() }}",
            "b": "select now() as loaded",
            "c": "selec (",
        },
        macros=macros,
    )
    assert outcome.exit_code == 1
    assert outcome.stdout.splitlines() == [
        "models/a.sql:2  clock-dependent",
        "  now() filters or shapes the rows, so they depend on when the model is built.",
        "  via recent",
        "  fix: Take the date from a var, so that two builds can be given the same one.",
        "",
        "Notes:",
        "  models/b.sql:1  now() only stamps the rows, as loaded.",
        "",
        "Skipped:",
        "  c: its SQL cannot be parsed: Expecting )",
        "",
        "1 finding in 3 models: 1 clock-dependent. 1 skipped.",
    ]


def test_deep_sql_is_followed_up_to_the_stated_limits_and_skipped_far_past_them(run):
    ranked = "select id, row_number() over (order by at) as n from t"

    def chain(count):
        steps = "".join(f", c{n + 1} as (select * from c{n})" for n in range(count))
        return f"with c0 as ({ranked}){steps} select * from c{count} where n = 1"

    models = {
        "ctes": chain(1000),
        "subqueries": "select * from (" * 500 + ranked + ") as s" * 500,
        "unions": " union all ".join([ranked] + ["select 1, 1"] * 1000),
        "too_many_ctes": chain(3000),
        "too_many_brackets": f"{ranked} where {'(' * 50_000}true{')' * 50_000}",
    }
    outcome = run(models, "--format", "json")

    assert [file for file, _, _ in found(outcome)] == [
        f"models/{name}.sql" for name in ("ctes", "subqueries", "unions")
    ]
    assert {entry["node"] for entry in json.loads(outcome.stdout)["skipped"]} == {
        "model.shop.too_many_ctes",
        "model.shop.too_many_brackets",
    }


def test_notes_alone_exit_0(run):
    assert run({"b": "select now() as loaded"}).exit_code == 0


def test_jinja_is_judged_where_the_sql_cannot_be_parsed(run):
    outcome = run({"a": "selec (\n{% if target.name == 'dev' %} 1 {% endif %}"}, "--format", "json")
    assert found(outcome) == [("models/a.sql", 2, "target-dependent")]
    assert [s["node"] for s in json.loads(outcome.stdout)["skipped"]] == ["model.shop.a"]


def test_markdown_keeps_sql_as_text(run):
    outcome = run(
        {"a": "select 1 as a {% if target.name == '<b>|x' %} limit 0 {% endif %}"},
        "--format",
        "markdown",
    )
    row = outcome.stdout.splitlines()[-1]
    assert row.count("|") == 5
    assert "<b>" not in row


def test_sarif_paths_start_at_the_repository(tmp_path):
    (tmp_path / ".git").mkdir()
    (root := tmp_path / "my dbt").mkdir()
    manifest = write_manifest(project(root, {"a": CLOCK}))
    outcome = CliRunner().invoke(
        cli, ["scan", "--project-dir", str(root), "--manifest", str(manifest), "--format", "sarif"]
    )
    (log,) = json.loads(outcome.stdout)["runs"]
    assert [rule["id"] for rule in log["tool"]["driver"]["rules"]] == list(RULES)
    assert [(r["ruleId"], r["locations"][0]["physicalLocation"]) for r in log["results"]] == [
        (
            "clock-dependent",
            {"artifactLocation": {"uri": "my%20dbt/models/a.sql"}, "region": {"startLine": 2}},
        )
    ]


def test_choice_of_rules_and_paths(run, tmp_path):
    models = {"a": CLOCK, "b": RANDOM}
    only_b = [("models/b.sql", 1, "random-value")]
    assert found(run(models, "--format=json", "--rule", "random-value")) == only_b
    assert found(run(models, "--format=json", "--ignore", "clock-dependent")) == only_b
    assert found(run(models, "--format=json", str(tmp_path / "models/b.sql"))) == only_b
    assert len(found(run(models, "--format=json", str(tmp_path / "dbt_project.yml")))) == 2
    assert run(models, "--rule", "clock").exit_code == 2


@pytest.mark.parametrize(
    "sql",
    [
        CLOCK + " -- parity: ignore[clock-dependent] a rolling report",
        CLOCK + " /* parity: ignore[random-value, clock-dependent] a rolling report */",
        "select id from t\n{# parity: ignore[clock-dependent] a rolling report #}\n-- more\nwhere at > now()",
        "-- parity: ignore-file[clock-dependent] a rolling report\r\n" + CLOCK,
        "select id from t where {{ recent() }}",
        "select id from t where\n-- parity: ignore[clock-dependent] a report\n{{\n'at > now()'\n}}",
    ],
)
def test_suppression(run, sql):
    macros = "{% macro recent() %}{# parity: ignore[clock-dependent] by design #}at > now(){% endmacro %}"
    outcome = run({"a": sql}, "--format=json", macros=macros)
    assert (outcome.exit_code, len(found(outcome, "suppressed")), outcome.stderr) == (0, 1, "")


@pytest.mark.parametrize(
    ("sql", "warning"),
    [
        (
            CLOCK + " -- parity: ignore[clock-dependent]",
            "models/a.sql:2: this comment is not applied",
        ),
        (CLOCK + " -- parity: ignore because", "models/a.sql:2: this comment is not applied"),
        (CLOCK + " -- parity: ignore[clock] a report", "there is no rule clock"),
        (CLOCK + " -- parity: ignore[random-value] a report", ""),
        (CLOCK + " and a = '-- parity: ignore[clock-dependent] a report'", ""),
        ("-- parity: ignore[clock-dependent] another line\n" + CLOCK, ""),
    ],
)
def test_comments_that_suppress_nothing(run, sql, warning):
    outcome = run({"a": sql})
    assert outcome.exit_code == 1
    assert warning in outcome.stderr


def test_a_baseline_survives_moved_lines_and_hides_no_new_finding(run):
    assert run({"a": CLOCK}, "--write-baseline").exit_code == 0
    assert run({"a": "-- moved\n\n" + CLOCK.replace("where", "    WHERE")}).exit_code == 0
    outcome = run({"a": f"{CLOCK}\nunion all\n{CLOCK}", "b": CLOCK}, "--format=json")
    assert found(outcome) == [
        ("models/a.sql", 5, "clock-dependent"),
        ("models/b.sql", 2, "clock-dependent"),
    ]
    assert run({"a": CLOCK}, "--no-baseline").exit_code == 1


def test_a_partial_scan_keeps_the_rest_of_the_baseline(run, tmp_path):
    def entries():
        stored = json.loads((tmp_path / "parity-baseline.json").read_text())["findings"]
        return [(node, *rules) for node, rules in stored.items()]

    both = [("model.shop.a", "clock-dependent"), ("model.shop.b", "random-value")]
    run({"a": CLOCK, "b": RANDOM}, "--write-baseline")
    run({"a": CLOCK, "b": RANDOM}, "--write-baseline", "--rule", "random-value")
    run({"a": CLOCK, "b": RANDOM}, "--write-baseline", str(tmp_path / "models/a.sql"))
    assert entries() == both
    run({"a": CLOCK}, "--write-baseline")
    assert entries() == both[:1]


@pytest.mark.parametrize("content", [b"", b"[]", b"<<<<<<< HEAD", b"\xff\xfe{"])
def test_a_broken_baseline_is_named_and_kept(run, tmp_path, content):
    (tmp_path / "parity-baseline.json").write_bytes(content)
    outcome = run({"a": CLOCK}, "--write-baseline")
    assert (outcome.exit_code, (tmp_path / "parity-baseline.json").read_bytes()) == (2, content)
    assert "parity-baseline.json is not a baseline" in outcome.stderr


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_processes_agree_with_one(tmp_path, monkeypatch):
    many = project(tmp_path, {f"m{n}": CLOCK if n % 2 else RANDOM for n in range(6)})
    alone = scan(many)
    monkeypatch.setattr(parallel, "_ITEMS_PER_PROCESS", 2)
    assert (scan(many), len(alone.findings)) == (alone, 6)


INCREMENTAL = "{{ config(materialized='incremental') }}\nselect * from t\n"


@pytest.mark.parametrize(
    ("rest", "place", "says"),
    [
        (
            "{% if is_incremental() %}\nwhere at > (select max(at) from {{ this }})\n{% endif %}",
            (4,),
            "or with the same one",
        ),
        (
            "{% if is_incremental() %}where at > (select max(at) - 3 from {{ this }}){% endif %}",
            (3,),
            "less a lookback",
        ),
        (
            "{% if is_incremental() %}where at >= current_date - 3{% endif %}",
            (3,),
            "window of the clock",
        ),
        ("{{ newer('at') }}", (3, "newer", "highest"), "whose at is past the table's highest"),
    ],
)
def test_watermarks(tmp_path, rest, place, says):
    macros = """
    {% macro newer(c) %}{% if is_incremental() %}where {{ c }} > {{ highest(c) }}{% endif %}{% endmacro %}
    {% macro highest(c) %}(select max({{ c }}) from {{ this }}){% endmacro %}
    """
    (finding,) = scanned(
        tmp_path, INCREMENTAL + rest, {"watermark-skips-rows"}, macros=macros
    ).findings
    assert (finding.line, *finding.macros) == place
    assert says in finding.message


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_each_rules_example_is_found_and_its_remedy_is_clean(tmp_path, rule):
    settings = {"tests": key("changes", "record_id"), "variables": {"as_of": "2026-10-01"}}
    assert [f.rule for f in scanned(tmp_path, rule.example, **settings).findings] == [rule.name]
    assert scanned(tmp_path, rule.instead, **settings).findings == ()
