"""`diagnose` on 200 models, a tenth of them differing, beside a full refresh of both sides."""

from integration_tests.benchmarks._shop import SIDES, refresh, shop
from integration_tests.engines import DuckDB


def run(bench):
    for engine, rows in (DuckDB(), 1_000), (DuckDB(), 200_000), (bench.postgres, 50_000):
        measure(bench, engine, rows // 100 if bench.quick else rows)


def measure(bench, engine, rows):
    project = shop(bench.folder / f"{engine.name}_{rows}", engine, 200, rows)

    def diagnose():
        flags = "--base", "test", "--current", "uat", "--format", "json"
        report = project.codegen("diagnose", *flags).expect(1).json()
        assert sum(node["verdict"] == "fail" for node in report["nodes"]) == 20
        assert [root["node"] for root in report["roots"]] == ["model.shop.m0_0", "model.shop.m1_0"]

    ours = bench.time(diagnose, repeats=1)
    advice = bench.time(lambda: [refresh(project, side) for side in SIDES], repeats=1)
    bench.report(f"{engine.name}, 200 models of {rows:,} rows", ours, advice, "full refresh", 2)
