"""What scaffold does to YAML files, given what the planners want. Every case runs twice."""

import pytest
import yaml

from codegen import files
from codegen.errors import ParityError
from codegen.project.manifest import Manifest, Metadata, Node
from codegen.project.model import Project
from codegen.project.settings import Settings
from codegen.scaffold.entries import Wanted
from codegen.scaffold.generated import GeneratedTest
from codegen.scaffold.own_tests import KINDS, UNIQUE_COMBINATION, UNIQUE_ORDER
from codegen.scaffold.properties import Properties


def model(name, folder="models", **more):
    version = f".v{more['version']}" if "version" in more else ""
    return Node(
        unique_id=f"model.shop.{name}{version}",
        name=name,
        package_name="shop",
        original_file_path=f"{folder}/{name}.sql",
        resource_type="model",
        **{"patch_path": "shop://models/schema.yml", **more},
    )


def tie(name="t", test=UNIQUE_ORDER, **arguments):
    return GeneratedTest("", test, name, arguments or {"order_by": ["x"]})


def wants(node, *tests, tagged=None, decided=KINDS):
    return Wanted(model(node) if isinstance(node, str) else node, tests, decided, tagged)


def write(root, texts):
    for name, text in texts.items():
        files.write(root / name, text)


def run(root, *wanted, others=(), disabled=(), prune=()):
    nodes = {node.unique_id: node for node in (*others, *(one.node for one in wanted))}
    off = {
        name: [{"name": name, "package_name": "shop", "original_file_path": ""}]
        for name in disabled
    }
    manifest = Manifest(Metadata("", "", "duckdb", "shop"), nodes, {}, {}, off)

    def once():
        properties = Properties(Project(root, manifest, {}), Settings(root, {"name": "shop"}, {}))
        return properties.edit(wanted, prune=prune)

    edited, skipped = once()
    files.apply(file.edit for file in edited)
    again, skipped_again = once()
    assert [file.edit for file in again if file.edit.before != file.edit.after] == []
    assert skipped_again == skipped
    return {one.node: one.reason for one in skipped}


@pytest.fixture
def check(tmp_path):
    """Takes a file as a diff: a line that starts with + is added, and one with - is removed."""

    def check(diff, *wanted, saved_as=lambda text: text, **more):
        lines = [line[4:] for line in diff.rstrip().split("\n")[1:]]
        before, after = ("".join(f"{x[2:]}\n" for x in lines if x[:1] != mark) for mark in "+-")
        write(tmp_path, {"models/schema.yml": saved_as(before)})
        skipped = run(tmp_path, *wanted, **more)
        assert files.read(tmp_path / "models/schema.yml") == saved_as(after)
        return skipped

    return check


ORDINARY = """
      # Größe 😀
      version: 2
      models:
        - name: 'a'  # the first
          description: "{{ doc('a') }}"
    +     tests:
    +       - parity.unique_order:
    +           name: parity__t
    +           arguments:
    +             order_by: [x]
          columns:
            - name: id
              tests: [unique]

        - name: b
"""


@pytest.mark.parametrize(
    "saved_as",
    [
        pytest.param(lambda text: text, id="clean"),
        pytest.param(lambda text: text.replace("\n", "\r\n"), id="crlf"),
        pytest.param(lambda text: "\ufeff" + text, id="bom"),
        pytest.param(lambda text: text.rstrip(), id="no final newline"),
        pytest.param(lambda text: f"---\n{text}...\n", id="document markers"),
    ],
)
def test_a_file_only_gains_lines(check, saved_as):
    check(ORDINARY, wants("a", tie()), saved_as=saved_as)


CASES = {
    "a list without indentation": ("""
      models:
      - name: a
        data_tests:
        - mine
          # about mine
    +   - parity.unique_order:
    +       name: parity__t
    +       arguments:
    +         order_by: [x]
      # about b
      - name: b
    """, wants("a", tie())),
    "four spaces and wide dashes": ("""
      models:
          -   name: a
              config:
                  enabled: true
    +         data_tests:
    +             -   parity.unique_order:
    +                     name: parity__t
    +                     arguments:
    +                         order_by: [x]
    """, wants("a", tie())),
    "an empty key": ("""
      models:
        - name: a
          data_tests:  # none yet
    +       - parity.unique_order:
    +           name: parity__t
    +           arguments:
    +             order_by: [x]
    """, wants("a", tie())),
    "an empty flow list": ("""
      models:
        - name: a
    -     tests: []  # none yet
    +     tests:  # none yet
    +       - parity.unique_order:
    +           name: parity__t
    +           arguments:
    +             order_by: [x]
    """, wants("a", tie())),
    "flow style": ("""
      models:
    -   - {name: a, tests: [mine]}
    +   - {name: a, tests: [mine, {parity.unique_order: {name: parity__t, arguments: {order_by: [x]}}}]}
    -   - {name: b}
    +   - {name: b, config: {tags: [environment_dependent]}}
    """, wants("a", tie()), wants("b", tagged=True)),
    "an alias gets its own list": ("""
      models:
        - name: b
          data_tests: &shared
            - mine
        - name: a
    -     data_tests: *shared
    +     data_tests:
    +       - mine
    +       - parity.unique_order:
    +           name: parity__t
    +           arguments:
    +             order_by: [x]
    """, wants("a", tie())),
    "nothing leaks through an anchored list": ("""
      models:
        - name: a
          data_tests: &shared
            - mine
    +       - parity.unique_order:
    +           name: parity__t
    +           arguments:
    +             order_by: [x]
        - name: b
    -     data_tests: *shared
    +     data_tests: [mine]
    """, wants("a", tie())),
    "nothing leaks through a merge key": ("""
      models:
        - &base
          name: a
    +     data_tests:
    +       - parity.unique_order:
    +           name: parity__t
    +           arguments:
    +             order_by: [x]
        - <<: *base
          name: b
    +     data_tests: []
    """, wants("a", tie())),
    "merged tests are kept": ("""
      anchors:
        - &base
          tests: [mine]
      models:
        - <<: *base
          name: a
    +     tests:
    +       - mine
    +       - parity.unique_order:
    +           name: parity__t
    +           arguments:
    +             order_by: [x]
    """, wants("a", tie())),
    "a version keeps the tests that it inherited": ("""
      models:
        - name: a
          data_tests: [mine]
          versions:
            - v: 1
            - v: 2
    +         data_tests:
    +           - mine
    +           - parity.unique_order:
    +               name: parity__t
    +               arguments:
    +                 order_by: [x]
    """, wants(model("a", version=1)), wants(model("a", version=2), tie())),
    "a version inherits again": ("""
      models:
        - name: a
          data_tests: [mine]
          versions:
            - v: 1
    -         data_tests:
    -           - mine
    -           - parity.unique_order: {name: parity__t}
    """, wants(model("a", version=1))),
    "a new entry": ("""
      models:
        - name: b

        - name: c
    +
    +   - name: a
    +     data_tests:
    +       - parity.unique_order:
    +           name: parity__t
    +           arguments:
    +             order_by: [x]

      sources: []
    """, wants(model("a", patch_path=None), tie())),
    "long and awkward text": ("""
      models:
        - name: a
    +     data_tests:
    +       - parity.unique_order:
    +           name: parity__t
    +           arguments:
    +             rows: |-
    +               select *
    +                 from {{ ref('b') }} where "c" = 1
    +             order_by: ['"Quoted" desc', "coalesce(a, 'no')", "no"]
    +             parents: [ref('b')]
    +             keep: 1
    +             sure: true
    """, wants("a", tie(
        rows="select *\n  from {{ ref('b') }} where \"c\" = 1",
        order_by=('"Quoted" desc', "coalesce(a, 'no')", "no"), parents=["ref('b')"], keep=1, sure=True,
    ))),
    "an update keeps the user's edits": ("""
      models:
        - name: a
          data_tests:
            - parity.unique_order:  # known
                name: parity__t
                arguments:
    -             keep: 1
    -             order_by: [x]  # why
    +             order_by: [x, id]  # why
                config: {severity: warn, enabled: false, tags: ['mine']}
    """, wants("a", tie(order_by=["x", "id"]))),
    "so does a new name, or another package": ("""
      models:
        - name: a
          data_tests:
            - parity.unique_order:
    -           name: parity__old
    +           name: parity__t
                arguments: {order_by: [x]}
                config: {severity: warn}
    -       - parity.unique_order:
    +       - dbt_utils.unique_combination_of_columns:
                name: parity__u
                arguments:
    -             order_by: [z]
    +             combination_of_columns: [z]
                config: {severity: warn}  # for now
    """, wants("a", tie(), tie("u", UNIQUE_COMBINATION, combination_of_columns=["z"]))),
    "another window does not inherit a switched-off test": ("""
      models:
        - name: a
          data_tests:
    -       - parity.unique_order:
    -           name: parity__old
    -           arguments: {order_by: [z]}
    -           config: {enabled: false}
    +       - parity.unique_order:
    +           name: parity__t
    +           arguments:
    +             order_by: [x]
    """, wants("a", tie())),
    "nor does a window that takes over its name": ("""
      models:
        - name: a
          data_tests:
            - parity.unique_order:
    -           name: parity__t
    +           name: parity__t_2
                arguments: {order_by: [z]}
                config: {enabled: false}
    +       - parity.unique_order:
    +           name: parity__t
    +           arguments:
    +             order_by: [x]
    """, wants("a", tie(), tie("t_2", order_by=["z"]))),
    "only its own tests are removed": ("""
      models:
        - name: a
          data_tests:
    -       - parity.unique_order: {name: parity__t}
            # mine
            - parity.unique_order: {name: by_hand, arguments: {order_by: [z]}}
        - name: b
    -     data_tests:
    -       - parity.unique_order: {name: parity__u}
        - name: unselected
          data_tests:
            - parity.unique_order: {name: parity__v}
        - name: unreadable
          data_tests:
            - parity.unique_order: {name: parity__w}
    """, wants("a"), wants("b"), wants("unreadable", decided=())),
    "a test that is there by hand is not written again": ("""
      models:
        - name: a
          data_tests:
            - parity.unique_order: {arguments: {order_by: [x]}}
    """, wants("a", tie())),
    "the tag joins other tags": ("""
      models:
        - name: a
          config: &shared
            materialized: table
            tags:
              - nightly
    +         - environment_dependent
        - name: b
    -     config: *shared
    +     config:
    +       <<: *shared
    +       tags: [nightly]
        - name: c
          config:
    -       tags: 'hourly'
    +       tags: ['hourly', environment_dependent]
        - name: d
    """, wants("a", tagged=True), wants("c", tagged=True),
        wants(model("d", tags=("environment_dependent",)), tagged=True)),
    "the tag comes off": ("""
      models:
        - name: a
          config:
    -       tags: [environment_dependent, nightly]
    +       tags: [nightly]
        - name: b
    -     config:
    -       tags: [environment_dependent]
    """, *(wants(model(name, tags=("environment_dependent",)), tagged=False) for name in "ab")),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_exact_edit(check, case):
    assert check(*case) == {}


def test_a_deleted_model_loses_its_tests_and_a_disabled_one_keeps_them(check):
    diff = """
      models:
        - name: kept
    -   - name: gone
    -     data_tests:
    -       - parity.unique_order: {name: parity__t}
        - name: described
          description: Mine.
    -     data_tests:
    -       - parity.unique_order: {name: parity__u}
        - name: disabled
          data_tests:
            - parity.unique_order: {name: parity__v}
    """
    check(diff, others=[model("kept")], disabled=["disabled"], prune=KINDS)


def test_one_entry_that_cannot_be_edited_does_not_stop_the_others(check):
    diff = """
      models:
        - name: "{{ var('name') }}"
        - &base
          name: b
          columns: [{name: id, data_tests: [unique]}]
        - <<: *base
          name: c
          tests: [mine]
        - name: d
    +     config:
    +       tags: [environment_dependent]
    """
    skipped = check(diff, wants("a", tie()), wants("b", tie()), wants("d", tagged=True))
    assert list(skipped) == ["model.shop.a", "model.shop.b"]
    assert "Jinja" in skipped["model.shop.a"]
    assert "anchor" in skipped["model.shop.b"]


@pytest.mark.parametrize(
    ("neighbour", "described_in", "expected"),
    [
        ("models/marts", "models/marts/b.yml", "models/marts/a.yml"),
        ("models/marts", "models/marts/docs/_b.yaml", "models/marts/docs/_a.yaml"),
        ("models/marts", "models/marts/finance.yml", "models/marts/finance.yml"),
        (
            "models/staging",
            "models/staging/_staging__models.yml",
            "models/marts/_marts__models.yml",
        ),
        ("models/staging", "models/all.yml", "models/all.yml"),
        ("models/staging", "models/staging/stg_shop.yml", "models/marts/schema.yml"),
        ("models/staging", "models/staging/_schema.yml", "models/marts/_schema.yml"),
        ("models", "models/shop.yml", "models/shop.yml"),
        ("models/staging", None, "models/marts/schema.yml"),
    ],
)
def test_a_new_entry_follows_the_habit(tmp_path, neighbour, described_in, expected):
    if described_in:
        write(tmp_path, {described_in: "models:\r\n- name: b\r\n  tests: []\r\n"})
    other = model("b", neighbour, patch_path=described_in and f"shop://{described_in}")

    run(tmp_path, wants(model("a", "models/marts", patch_path=None), tie()), others=[other])

    start = (
        "\r\n- name: a\r\n  tests:\r\n  - parity" if described_in else "- name: a\n    data_tests:"
    )
    assert start in files.read(tmp_path / expected)


@pytest.mark.parametrize(
    "text", ["", "\n", "# To do", "---\n", "version: 2", "models:", "models: []", "{}"]
)
def test_an_empty_file_is_filled(tmp_path, text):
    write(tmp_path, {"models/schema.yml": text})

    run(tmp_path, wants(model("a", patch_path=None), tagged=True))

    after = files.read(tmp_path / "models/schema.yml")
    assert yaml.safe_load(after)["models"] == [
        {"name": "a", "config": {"tags": ["environment_dependent"]}}
    ]
    assert after.startswith(text.removesuffix(" []").removesuffix("{}"))


def test_the_files_of_packages_are_never_touched(tmp_path):
    theirs = "models:\n  - name: a\n"
    write(
        tmp_path,
        {"dbt_packages/p/dbt_project.yml": "name: p", "dbt_packages/p/models/s.yml": theirs},
    )
    (tmp_path / "models").mkdir()
    (tmp_path / "models/schema.yml").symlink_to("../dbt_packages/p/models/s.yml")

    skipped = run(
        tmp_path, wants("a", tie()), wants(model("b", patch_path="p://models/s.yml"), tie())
    )

    assert list(skipped.values()) == ["its YAML entry belongs to an installed package"] * 2
    assert files.read(tmp_path / "models/schema.yml") == theirs


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("models:\n  - name: a\n   bad: [", "line 3"),
        ("models: []\n---\nmodels: []", "several documents"),
        ("- a", "must hold a mapping"),
        ("models:\n  - name: {{ a }}", "put Jinja in quotes"),
        ("a: " + "[" * 500 + "]" * 500, "nested over 100"),
        (
            "a0: &a0 [x, x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "aliases",
        ),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named(tmp_path, text, cause):
    write(tmp_path, {"models/schema.yml": text})
    with pytest.raises(ParityError, match=f"schema.yml.*{cause}"):
        run(tmp_path, wants("a", tie()))


def test_a_long_name_gets_an_alias_that_fits_a_postgres_table(tmp_path):
    write(tmp_path, {"models/schema.yml": "models:\n  - name: a\n"})

    def after(name):
        run(tmp_path, wants("a", tie(name)))
        return yaml.safe_load(files.read(tmp_path / "models/schema.yml"))["models"][0][
            "data_tests"
        ][0][UNIQUE_ORDER]

    first, renamed = after("größe_" * 12 + "a"), after("größe_" * 12 + "b")

    assert first["name"] == "parity__" + "größe_" * 12 + "a"
    assert first["config"]["alias"] != renamed["config"]["alias"]
    assert len(f"{first['config']['alias']}__dbt_tmp".encode()) <= 63
    assert "config" not in after("short")
