"""The other ways to run: `compare`, one side alone, a dry run, and two connections."""

from pathlib import Path

import pytest

from integration_tests.diagnosis import planted
from integration_tests.diagnosis.test_causes import counts

NAMES = (
    "stg_payments",
    "payments_heir",
    "by_target",
    "by_env",
    "gap",
    "stale",
    "stg_loaded",
    "tie",
    "stamped",
)
CASES = {name: planted.CASES[name] for name in NAMES}
SIDES = "--base", "test", "--current", "uat", "--base-env", "test.env"


def by_name(outcome):
    return {node["name"]: node for node in outcome.json()["nodes"]}


@pytest.fixture(scope="module")
def shop(new_project, duckdb):
    project = planted.build(new_project, duckdb, CASES)
    project.write({"models/never_built.sql": "select 1 as id"})
    return project


def test_compare_counts_rows_shows_them_on_request_and_outlives_an_error(shop):
    outcome = shop.codegen("compare", *SIDES, "--format", "json", "--show-rows").expect(2)
    nodes = by_name(outcome)
    assert nodes["gap"]["rows"] == {
        "base": 13,
        "current": 10,
        "identical": 9,
        "modified": 1,
        "added": 0,
        "removed": 3,
    }
    assert nodes["gap"]["differing_columns"] == {"ts": 1, "amount": 1}
    assert nodes["stamped"]["verdict"] == "pass"
    assert nodes["never_built"]["verdict"] == "error"
    assert nodes["never_built"]["summary"] == "error: not built in test or uat"
    assert "never_built could not be compared" in outcome.stderr
    assert "Zanzibar" in str(nodes["tie"]["samples"])


def test_a_column_that_has_become_a_clock_differs_without_the_old_code(new_project, duckdb):
    orders = "select id, now() as loaded_at, {} as due from range(3) as ids (id)"
    files = {"models/orders.sql": orders.format("timestamptz '2026-01-01' + to_days(id)")}
    settings = {"models": {"+materialized": "table"}}
    shop = new_project(duckdb, files, targets=("prod", "dev"), settings=settings, package=False)
    shop.dbt("run").expect()
    shop.write({"models/orders.sql": orders.format("now()")})
    shop.dbt("run", "--target", "dev").expect()

    flags = "--base", "prod", "--current", "dev", "--key", "id", "--format", "json"
    (node,) = shop.codegen("diagnose", *flags).expect(1).json()["nodes"]

    assert (node["differing_columns"], node["left_out"]) == ({"due": 3}, ["loaded_at"])
    assert node["notes"][0].startswith("due is compared")
    assert counts(node) == {"stale?": 3, "clock": 3}


def test_one_side_alone_finds_gaps_stale_tables_and_ties_that_matter(shop):
    flags = "--current", "uat", "--exclude", "never_built", "--format", "json"
    nodes = by_name(shop.codegen("diagnose", *flags).expect(1))
    found = {name: counts(node) for name, node in nodes.items() if node["verdict"] != "pass"}
    assert found == {"gap": {"watermark-gap": 4}, "stale": {"stale": 2}, "tie": {"tie": 3}}
    assert nodes["gap"]["summary"] == "differs from its SQL: 1 row changed, 3 rows missing from uat"


def test_a_dry_run_shows_the_sql_without_a_warehouse_or_an_env_value(shop):
    import duckdb

    with duckdb.connect(shop.database["path"]):  # Its lock keeps dbt out.
        plan = shop.codegen("diagnose", *SIDES, "--dry-run", "-s", "tie by_env").expect(0).stdout
    assert "segment desc nulls first) as n" in plan
    assert "case when id < 3 then '…' end as region" in plan
    assert planted.SECRETS[0] not in plan


def test_two_connections_run_what_each_side_can_run_alone(shop):
    # The views name their database, which DuckDB takes from the file's name.
    elsewhere = shop.root / "elsewhere" / Path(shop.database["path"]).name
    elsewhere.parent.mkdir()
    Path(shop.database["path"]).copy(elsewhere)
    shop.outputs["remote"] = {**shop.outputs["test"], "path": str(elsewhere)}
    shop.write_profile()

    flags = "--base", "remote", "--base-env", "test.env", "--current", "uat", "--format", "json"
    outcome = shop.codegen(
        "diagnose", *flags, "-s", "payments_heir by_target", "gap", "tie"
    ).expect(1)
    assert {name: counts(node) for name, node in by_name(outcome).items()} == {
        name: CASES[name].causes
        for name in ("stg_payments", "payments_heir", "by_target", "gap", "tie")
    }
    assert any("not run on the other's inputs" in note for note in outcome.json()["notes"])
