"""A project as people save it gives the results of a clean one."""

import json
import subprocess

import pytest

from integration_tests.harness import Project

LATEST = """\
-- Größe, 日本語
select id, region
from {{ source('raw', 'orders') }}
qualify row_number() over (partition by id order by ts) = 1
"""
BY_ENV = """\
select id
from {{ ref('latest') }}
where region = '{{ env_var("SHOP_REGION", "west") }}'
"""
CLEAN = {
    "models/latest.sql": LATEST,
    "models/by_env.sql": BY_ENV,
    "models/schema.yml": "sources:\n  - name: raw\n    tables:\n      - name: orders\n",
    "models/gone.sql": "select 1 as id",
    "test.env": "SHOP_REGION=süd\n",
}


def on_windows(text):
    return ("\ufeff" + text.replace("\n", "\r\n")).encode()


AS_SAVED = {
    "dbt_project.yml": on_windows(
        "# Größe\nname: shop\nprofile: shop\nmodel-paths: [my models, ../shared/]\n"
        "models: {+materialized: table}\n"
    ),
    "../shared/latest.sql": on_windows(LATEST),
    "../elsewhere/by_env.sql": on_windows(BY_ENV),
    "my models/Quellen ä.yaml": on_windows("{sources: [{name: raw, tables: [{name: orders}]}]}"),
    "my models/empty.yml": "",
    "my models/gone.sql": on_windows("select 1 as id"),
    "test.env": on_windows('# Größe\n\nexport SHOP_REGION = "süd"  # the south\n'),
}


def day_of_work(shop):
    """What each command says, without the paths."""
    shop.query("""
        create schema raw;
        create table raw.orders as from (values (1, 'süd', 1), (1, 'süd', 2), (2, 'west', 1)) t (id, region, ts)
    """)
    shop.dbt("run", "--target-path", "built", env={"SHOP_REGION": "süd"}).expect()
    next(shop.root.glob("*/gone.sql")).unlink()
    commit(shop.root)
    shop.dbt("run", "--target", "uat").expect()
    if shop.root.name != "clean":
        to_windows(shop.root / "built/manifest.json")

    def run(*command, code):
        return shop.codegen(*command, "--format", "json").expect(code).json()

    manifest = "--manifest", "built/manifest.json"
    findings = [
        (f["node"], f["line"], f["rule"]) for f in run("scan", *manifest, code=1)["findings"]
    ]
    shop.codegen("scan", *manifest, "--write-baseline").expect()
    if shop.root.name != "clean":
        shop.write({"parity-baseline.json": on_windows(shop.read("parity-baseline.json"))})
    sides = "--base", "test", "--base-env", "test.env", "--current", "uat"
    diagnosis = run("diagnose", *sides, "--base-state", "built", "--current-ref", "HEAD", code=1)
    changes = run("scaffold", code=0)["changes"]
    return {
        "findings": sorted(findings),
        "new findings": run("scan", code=0)["findings"],
        "causes": {
            node["name"]: [(c["kind"], c["rows"], c["proven"]) for c in node["causes"]]
            for node in diagnosis["nodes"]
        },
        "written": sorted(change["name"] for change in changes),
        "tests": shop.dbt("test").statuses,
    }


def to_windows(file):
    manifest = json.loads(file.read_bytes())
    for kind in "nodes", "sources", "macros":
        for node in manifest[kind].values():
            node["path"] = node["path"].replace("/", "\\")
            node["original_file_path"] = node["original_file_path"].replace("/", "\\")
    file.write_text(json.dumps(manifest))


def commit(folder):
    identity = "-c", "user.name=test", "-c", "user.email=test@example.com"
    for command in ["add", ":/", ":!*.duckdb"], [*identity, "commit", "-m", "Start"]:
        subprocess.run(["git", *command], cwd=folder, check=True, capture_output=True)


@pytest.mark.parametrize("is_clean", [True, False], ids=["clean", "as saved"])
def test_each_command_gives_the_same_result(duckdb, tmp_path, is_clean):
    repository = tmp_path / "our répo"
    root = repository / ("clean" if is_clean else "data team/the shop")
    root.mkdir(parents=True)
    settings = {"models": {"+materialized": "table"}}
    files = CLEAN if is_clean else AS_SAVED
    shop = Project(root, duckdb, files, targets=("test", "uat"), settings=settings)
    if not is_clean:
        (root / "my models/by_env.sql").symlink_to("../../elsewhere/by_env.sql")
        (root / "my models/.#by_env.sql").symlink_to("an editor's lock")
    shop.write({".gitignore": "dbt_packages\n"})
    subprocess.run(["git", "init", "--quiet"], cwd=repository, check=True)

    tests = ["parity__by_env_env_vars", "parity__latest_ties_row_number"]
    assert day_of_work(shop) == {
        "findings": [
            ("model.shop.by_env", 3, "env-var-default"),
            ("model.shop.latest", 4, "order-may-tie"),
        ],
        "new findings": [],
        "causes": {
            "latest": [],
            "by_env": [("parameter", 2, True)],
            "gone": [("model-changed", 0, True)],
        },
        "written": tests,
        "tests": dict(zip(tests, ["fail", "pass"], strict=True)),
    }
