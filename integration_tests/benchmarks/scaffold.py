"""What `scaffold` adds to its dbt calls, beside twice the time that sqlglot takes to parse the SQL."""

import shlex
import time

import jinja2
import sqlglot
import yaml

from integration_tests.engines import DuckDB
from integration_tests.harness import DBT, Project

COLUMNS = [f"measure_{n}" for n in range(12)]
MODEL = """
with orders as (
    select id, customer_id, status, updated_at, {columns}
    from {{{{ ref('{parent}') }}}}
    where status not in ('void', 'test')
),

totals as (
    select customer_id, count(*) as orders, {sums}
    from orders
    group by customer_id
),

joined as (
    select orders.id, orders.customer_id, orders.status, orders.updated_at, {window}
        {shares}
    from orders
    left join totals on totals.customer_id = orders.customer_id
)

select * from joined
"""
WINDOW = "row_number() over (partition by orders.customer_id order by orders.updated_at desc) as recency,"
INCREMENTAL = """
{{ config(materialized='incremental', unique_key='id') }}
{% if is_incremental() %} where updated_at > (select max(updated_at) from {{ this }}) {% endif %}
"""


def run(bench):
    for size in (5, 50) if bench.quick else (5, 2000):
        folder = bench.folder / str(size)
        folder.mkdir()
        files = _files(size)
        project = Project(folder, DuckDB(), files)
        in_dbt, rest = _scaffold(project)
        parsing = _time_to_parse([text for name, text in files.items() if name.endswith(".sql")])
        start = time.perf_counter()
        project.dbt("compile", "--quiet").expect()
        bench.report(f"{size:,} models: dbt", in_dbt, time.perf_counter() - start, "dbt compile")
        bench.report(f"{size:,} models: the rest", rest, 2 * parsing, "two parses", 1)


def _files(size):
    """As in public projects, a fifth of the models have a window and a fifth are incremental."""
    files, entries = {"models/m0.sql": "select 1 as id"}, {}
    for n in range(1, size):
        sql = MODEL.format(
            parent=f"m{n // 3}",
            columns=", ".join(COLUMNS),
            sums=",\n        ".join(f"sum(coalesce({c}, 0)) as {c}" for c in COLUMNS),
            shares=",\n        ".join(
                f"case when totals.{c} > 0 then orders.{c} / totals.{c} end as {c}" for c in COLUMNS
            ),
            window=WINDOW * (n % 5 == 1),
        )
        files[f"models/area_{n // 20}/m{n}.sql"] = sql + INCREMENTAL * (n % 5 == 2)
        columns = [
            {"name": c, "description": f"The share of {c} in the customer's total."}
            for c in COLUMNS
        ]
        if n % 6:
            entries.setdefault(f"models/area_{n // 20}/schema.yml", []).append(
                {"name": f"m{n}", "columns": columns}
            )
    return files | {
        name: yaml.dump({"models": models}, sort_keys=False) for name, models in entries.items()
    }


def _time_to_parse(templates):
    context = {"ref": str, "config": lambda **_: "", "this": "this"}
    renderings = [
        sql
        for template in map(jinja2.Template, templates)
        for sql in {
            template.render(context, is_incremental=mode) for mode in (lambda: False, lambda: True)
        }
    ]

    sqlglot.parse_one("select 1", "duckdb")  # loads the dialect
    start = time.perf_counter()
    for sql in renderings:
        sqlglot.parse_one(sql, "duckdb")
    return time.perf_counter() - start


def _scaffold(project):
    """The seconds in which some dbt runs, and those of the rest."""
    timed, log = project.root / "timed-dbt", project.root / "dbt-seconds"
    log.write_text("")
    timed.write_text(
        "#!/usr/bin/env bash\nstart=$EPOCHREALTIME\n"
        f'{shlex.quote(DBT)} "$@"\ncode=$?\n'
        f"echo $start $EPOCHREALTIME >>{shlex.quote(str(log))}\nexit $code\n"
    )
    timed.chmod(0o755)
    start = time.perf_counter()
    project.codegen("scaffold", "--dbt", timed).expect(0)
    in_dbt = reached = 0
    for began, ended in sorted(
        list(map(float, line.split())) for line in log.read_text().splitlines()
    ):
        in_dbt += max(ended - max(began, reached), 0)
        reached = max(reached, ended)
    return in_dbt, time.perf_counter() - start - in_dbt
