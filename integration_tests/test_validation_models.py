"""Validation models, written by `scaffold` and built by dbt."""

ORDERS = """
    select id, {amount} as amount, current_timestamp as loaded_at from {{{{ ref('numbers') }}}}
"""
FILES = {
    "models/numbers.sql": "select id from generate_series(1, 200) as ids(id)",
    "models/same.sql": ORDERS.format(amount="id * 10"),
    "models/changed.sql": ORDERS.format(amount="id * 10"),
    "models/stamped.sql": ORDERS.format(amount="id"),
    "models/passes_on.sql": "select * from {{ ref('stamped') }}",
    "models/dated.sql": "select id, current_timestamp + id * interval '1 day' as due from {{ ref('numbers') }}",
    "models/keyless.sql": "select id % 2 as parity from {{ ref('numbers') }}",
    "models/schema.yml": {
        "models": [
            {"name": name, "columns": [{"name": "id", "data_tests": ["unique"]}]}
            for name in ("same", "changed")
        ]
    },
}
CHANGES = {
    "models/dated.sql": "select id, current_timestamp as due from {{ ref('numbers') }}",
    "models/changed.sql": ORDERS.format(amount="case when id = 7 then 0 else id * 10 end"),
    "models/keyless.sql": "select case when id = 1 then 0 else id % 2 end as parity from {{ ref('numbers') }}",
}
SETTINGS = {"models": {"shop": {"+materialized": "table", "same": {"+schema": "marts"}}}}
ON = "--vars", "{parity_validate: true}"


def verdicts(outcome):
    prefix = "parity__validate_"
    return {
        name.removeprefix(prefix): s
        for name, s in outcome.statuses.items()
        if name.startswith(prefix)
    }


def test_against_another_target(new_project, postgres):
    project = new_project(postgres, FILES, targets=("dev", "prod"), settings=SETTINGS)
    project.codegen("scaffold", "--base", "prod").expect(0)

    production = project.dbt("build", "--target", "prod", "--warn-error").expect(0)
    project.write(CHANGES)
    project.codegen("scaffold", "--base", "prod", "--select", "dated", "passes_on").expect(0)
    validation = project.dbt("build", *ON).expect(1)

    assert not [name for name in production.results if "validate" in name]
    assert verdicts(validation) == {
        **dict.fromkeys(["same", "passes_on"], "pass"),
        **dict.fromkeys(["changed", "keyless", "dated"], "fail"),
    }
    assert "clock_columns=['due']" in project.read("models/validation/validate_dated.sql")
    counts = "select identical_rows, modified_rows, added_rows, removed_rows from dev.validate_"
    assert project.query(counts + "changed") == [(199, 1, 0, 0)]
    assert project.query(counts + "keyless") == [(199, 0, 1, 1)]
    assert "1 of 200 rows" in validation.stdout

    compared = project.codegen("compare", "--base", "prod", *ON, "--format", "json").expect(1)

    differing = {n["name"] for n in compared.json()["nodes"] if n["verdict"] != "pass"}
    assert differing == {"changed", "keyless", "dated"}


def test_against_legacy_tables(new_project, duckdb):
    project = new_project(duckdb, FILES, settings=SETTINGS)
    project.query("""
        create schema "Old Shop";
        create table "Old Shop".orders as select id, if(id = 7, 0, id * 10) as total from range(1, 201) t(id)
    """)
    project.write({"legacy.yml": """
        changed: {base: '"Old Shop".orders', renamed: {total: amount}, thresholds: true}
        same: ref('changed')
        keyless: dev.keyless
    """})  # fmt: skip
    project.codegen("scaffold", "--base-map", "legacy.yml").expect(0)

    validation = project.dbt("build", *ON).expect(1)

    assert verdicts(validation) == {"same": "pass", "changed": "warn", "keyless": "skipped"}
    assert "is that very relation" in validation.results["validate_keyless"]["message"]
