"""A project of chains of models, built as test and as uat."""

from integration_tests.harness import Project

SIDES = "test", "uat"

FIRST = """
    {{{{ config(materialized='incremental', unique_key='id') }}}}
    select * from {{{{ source('raw', '{source}') }}}} where true
    {{% if is_incremental() %}} and ts > (select max(ts) from {{{{ this }}}}) {{% endif %}}
"""
BRANCH = "{% if target.name == 'uat' %} and id > 50 {% endif %}"
NEXT = """
    select o.id, o.ts, o.customer_id, o.status, o.reference, o.quantity, c.country,
        cast(o.amount + {step} as decimal(12, 2)) as amount,
        cast(o.ts as date) as ordered_on,
        {window} over (partition by o.id order by o.ts) as running
    from {{{{ ref('{parent}') }}}} as o
    left join {{{{ source('raw', 'customers') }}}} as c on c.id = o.customer_id
"""


def orders(first, last, start):
    return f"""
        select n as id, timestamp '{start}' + n * interval '1 second' as ts, n % 5000 as customer_id,
            'status ' || n % 7 as status, md5(cast(n as text)) as reference, n % 9 as quantity,
            cast(n % 1000 as decimal(12, 2)) as amount
        from generate_series({first}, {last}) as g (n)
    """


def shop(folder, engine, models, rows):
    """A chain starts with an incremental model, and ends with a row_number().

    Of each 20 chains, the first has a watermark gap, and the second a target branch.
    """
    files, keys = {}, []
    chains = max(2, models // 10)
    for chain in range(chains):
        names = [f"m{chain}_{step}" for step in range(len(range(chain, models, chains)))]
        source = "orders" if chain % 20 else "late"
        files[f"models/{names[0]}.sql"] = FIRST.format(source=source)
        files[f"models/{names[0]}.sql"] += BRANCH * (chain % 20 == 1)
        for step, name in enumerate(names[1:], 1):
            window = "row_number()" if name == names[-1] else "sum(o.quantity)"
            files[f"models/{name}.sql"] = NEXT.format(
                step=step, parent=names[step - 1], window=window
            )
        keys += (
            {"name": name, "columns": [{"name": "id", "data_tests": ["unique"]}]} for name in names
        )
    tables = [{"name": name} for name in ("orders", "late", "customers")]
    files["models/schema.yml"] = {"models": keys, "sources": [{"name": "raw", "tables": tables}]}
    folder.mkdir()
    settings = {"models": {"+materialized": "table"}}
    project = Project(folder, engine, files, targets=SIDES, settings=settings)
    project.query(f"""
        create schema raw;
        create table raw.orders as {orders(1, rows, "2026-10-01")};
        create table raw.late as select * from raw.orders;
        create table raw.customers as select n as id, 'country ' || n % 40 as country from generate_series(0, 5000) as g (n);
    """)
    refresh(project, "uat")
    project.query(f"insert into raw.late {orders(rows + 1, rows + 100, '2026-09-01')}")
    refresh(project, "test")
    return project


def refresh(project, side):
    """Each side keeps its own target path, so that dbt need not parse the project again."""
    project.dbt("run", "--full-refresh", "-t", side, "--target-path", f"target/{side}").expect()
