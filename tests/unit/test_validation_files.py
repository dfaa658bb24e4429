"""Which validation models are written, and what a second run does to them."""

import msgspec
import pytest

from codegen import files
from codegen.errors import ParityError
from codegen.project.manifest import DependsOn, Manifest, Metadata, Node
from codegen.project.model import Model, Project
from codegen.scaffold.baseline import at_place, from_map
from codegen.scaffold.plan import Options
from codegen.scaffold.run import scaffold

FILE = "models/validation/validate_orders.sql"


def model(name, *parents, **config):
    return Node(
        unique_id=f"model.shop.{name}",
        name=name,
        package_name="shop",
        original_file_path=f"models/{name}.sql",
        resource_type="model",
        raw_code="select 1 as id",
        config={"materialized": "table", **config},
        depends_on=DependsOn(tuple(f"model.shop.{parent}" for parent in parents)),
    )


@pytest.fixture
def project(tmp_path):
    files.write(tmp_path / "dbt_project.yml", "name: shop")
    models = (
        model("staged"),
        model("orders", "staged", access="private", group="sales"),
        model("unused", materialized="ephemeral"),
    )
    nodes = {node.unique_id: node for node in models}
    manifest = Manifest(Metadata("", "", "postgres", "shop"), nodes, {}, {}, {})
    return Project(
        tmp_path, manifest, {id: Model(node, node.raw_code) for id, node in nodes.items()}
    )


def run(project, schema, *use, whole_project=True):
    result = scaffold(
        project,
        Options(frozenset(use), baseline=at_place(None, schema)),
        whole_project=whole_project,
    )
    files.apply(file.edit for file in result.changed_files)
    return result


def test_the_end_of_the_dag_is_the_default(project):
    assert [change.name for change in run(project, "prod").changes] == [
        "parity__validate_orders",
        "validate_orders",
    ]
    text = files.read(project.root / FILE)
    assert "base=parity.baseline(ref('orders'), schema='prod')" in text
    assert "group='sales'" in text

    selected = run(project, "prod", whole_project=False)

    assert {change.name for change in selected.changes if change.action == "added"} == {
        "parity__validate_staged",
        "validate_staged",
    }
    assert [(one.node, "ephemeral" in one.reason) for one in selected.skipped] == [
        ("model.shop.unused", True)
    ]


def test_a_model_that_is_read_through_a_package_is_no_end(project):
    theirs = msgspec.structs.replace(model("theirs", "orders"), package_name="kit")
    last = model("last", "theirs")
    project.manifest.nodes.update({node.unique_id: node for node in (theirs, last)})
    project.models[last.unique_id] = Model(last, last.raw_code)

    assert [c.name for c in run(project, "prod").changes if c.kind == "model"] == ["validate_last"]


def test_a_model_follows_the_baseline_until_it_is_edited(project):
    run(project, "prod", "audit_helper")
    assert run(project, "prod").changed_files == []

    run(project, "uat")
    text = files.read(project.root / FILE)
    assert "schema='uat'" in text
    assert "audit_helper.compare_queries" in text

    files.write(project.root / FILE, text + "-- mine\n")
    assert run(project, "uat").skipped == ()
    assert "was edited" in run(project, "prod").skipped[0].reason
    assert files.read(project.root / FILE) == text + "-- mine\n"


def test_a_users_model_of_that_name_is_left_alone(project):
    theirs = msgspec.to_builtins(model("validate_orders"))
    project.manifest.disabled["model.shop.validate_orders"] = [theirs]
    files.write(project.root / "models/validate_orders.sql", "select 1")

    result = run(project, "prod")

    assert result.changed_files == []
    assert "already another model" in result.skipped[0].reason


@pytest.mark.parametrize(
    ("base", "place", "call"),
    [
        ("Legacy.Orders", {"schema": "legacy", "identifier": "orders"}, None),
        ('db."A b".c', {"database": "db", "schema": "A b", "identifier": "c"}, None),
        ("\"{{ source('old', 'orders') }}\"", {}, "source('old', 'orders')"),
    ],
)
def test_a_map_names_tables_as_sql_does(project, base, place, call):
    files.write(file := project.root / "map.yml", f"\ufefforders: {base}\r\n")
    found = from_map(file, project).by_model["model.shop.orders"]
    assert (found.place, found.call) == (place, call)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "must map"),
        ("order: a.b", "names order,"),
        ("orders: select 1", "no base"),
        ("orders: {key: id}", "no base"),
    ],
)
def test_a_bad_map_is_named(project, text, cause):
    files.write(file := project.root / "map.yml", text)
    with pytest.raises(ParityError, match=cause):
        from_map(file, project)
