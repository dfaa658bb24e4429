"""Each macro and generic test that reads tables, on three sizes, beside a plain scan of them."""

from integration_tests.benchmarks import _tables
from integration_tests.benchmarks.comparison import create, new_project
from integration_tests.engines import DuckDB

ROWS = {"duckdb": (1_000, 200_000, 2_000_000), "postgres": (1_000, 50_000, 500_000)}
SIDES = "'dev.base', ref('orders'), key='id'"
READ = ", ".join(f"max(length(cast({name} as text)))" for name in _tables.COLUMNS)
FLOOR = "a plain scan of both tables"
SELECTS = {
    FLOOR: f"'select {READ} from (select * from dev.base union all select * from dev.orders) as t'",
    **{
        name: f"parity.{name}({SIDES}{more})"
        for name, more in {
            "compare_schemas": "",
            "compare_row_counts": "",
            "compare_fingerprints": "",
            "compare_rows": "",
            "compare_which_columns": "",
            "compare_column": ", column='amount'",
            "compare_all_columns": "",
            "classify_rows": ", samples=20",
            "compare_breakdown": ", breakdown_by='status'",
            "compare_summary": "",
        }.items()
    },
    "fingerprint_sql": "parity.fingerprint_sql(ref('orders'))",
}
MODEL = """
    {{ config(materialized='incremental', unique_key='id') }}
    select * from dev.base
    {% if is_incremental() %} where updated_at > (select max(updated_at) from {{ this }}) {% endif %}
"""
GENERIC = {
    "matches": {"base": "dev.base", "key": "id"},
    "unique_order": {"partition_by": ["customer_id"], "order_by": ["updated_at"]},
    "no_watermark_gap": {"watermark": "updated_at"},
    "required_env_vars": {"names": ["PATH"]},
}


def run(bench):
    for engine in DuckDB(), bench.postgres:
        sizes = ROWS[engine.name][: 1 if bench.quick else None]
        times = [measure(bench.folder / f"{engine.name}_{rows}", engine, rows) for rows in sizes]
        print(f"  {engine.name + ', seconds by rows':<30}", *(f"{rows:>10,}" for rows in sizes))
        for name in times[0]:
            print(f"  {name:<30}", *(f"{one[name]:10.2f}" for one in times), flush=True)


def measure(folder, engine, rows):
    """Each runs as a test of its own, after one that opens the connection."""
    project = new_project(folder, engine, {})
    create(project, _tables.orders("dev.base", rows))
    create(project, _tables.orders("dev.orders", rows, "few"))
    names = {name: name.replace(" ", "_") for name in (*SELECTS, *GENERIC)}
    tests = [{f"parity.{n}": {"name": n, "arguments": given}} for n, given in GENERIC.items()]
    project.write(
        {
            "models/orders.sql": MODEL,
            "models/orders.yml": {"models": [{"name": "orders", "data_tests": tests}]},
            "tests/_first.sql": "select 1 where false",
            **{
                f"tests/{names[name]}.sql": f"{{% do run_query({sql}) %}} select 1 where false"
                for name, sql in SELECTS.items()
            },
        }
    )
    results = project.dbt("test", "--threads", "1").results
    failures = {name: r["failures"] for name, r in results.items() if r["status"] != "pass"}
    assert failures == {"matches": rows // 1000}, results
    return {name: results[test]["execution_time"] for name, test in names.items()}
