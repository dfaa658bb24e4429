"""The keys that a project declares: constraints, uniqueness tests and `unique_key`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from codegen.project.manifest import Manifest, Node

# The argument that holds the columns, for each test of uniqueness.
_UNIQUENESS_TESTS = {
    "unique": "column_name",
    "expect_column_values_to_be_unique": "column_name",
    "unique_combination_of_columns": "combination_of_columns",
    "expect_compound_columns_to_be_unique": "column_list",
}
_PLAIN_ORDER_TEST = {"model", "partition_by", "order_by"}
_DIRECTION = re.compile(r"(\s+(asc|desc))?(\s+nulls\s+(first|last))?\s*$", re.IGNORECASE)
_NOT_NULL_TESTS = {"not_null", "expect_column_values_to_not_be_null"}
# These group by the columns, so two nulls count as a duplicate.
_NULLS_ARE_EQUAL = {"unique_combination_of_columns"}


@dataclass(frozen=True)
class Key:
    columns: tuple[str, ...]
    """As the user wrote them: a column may be quoted, or be an expression."""
    origin: str
    """primary key, unique constraint, unique test or unique_key."""
    proven: bool
    """False for a test that lets duplicates pass, and for `unique_key`, which no build checks."""
    nullable: bool
    """Several rows may hold a null there, as dbt's `unique` test leaves nulls out."""


class DeclaredKeys:
    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._tests: dict[str, list[Node]] = defaultdict(list)
        for test in manifest.of_type("test"):
            # A source's tests are attached to nothing.
            parents = test.depends_on.nodes
            subject = test.attached_node or (parents[0] if len(parents) == 1 else None)
            if subject and test.test_metadata:
                self._tests[subject].append(test)

    def of(self, node_id: str) -> tuple[Key, ...]:
        """The best comes first: proven, never null, short."""
        node = self._manifest[node_id]
        not_null = self._not_null(node)
        keys = [
            Key(
                columns,
                origin,
                proven,
                nullable=not (covers_nulls or {_plain(c) for c in columns} <= not_null),
            )
            for columns, origin, proven, covers_nulls in self._declarations(node)
            if columns
        ]
        keys.sort(key=lambda key: (not key.proven, key.nullable, len(key.columns)))
        best: dict[frozenset[str], Key] = {}
        for key in keys:
            best.setdefault(frozenset(map(_plain, key.columns)), key)
        return tuple(best.values())

    def _declarations(self, node: Node) -> Iterator[tuple[tuple[str, ...], str, bool, bool]]:
        for kind, columns in _constraints(node):
            if kind == "primary_key":
                yield columns, "primary key", True, True
            elif kind == "unique":
                yield columns, "unique constraint", True, False
        for name, arguments, strict in self._tests_of(node):
            if name in _UNIQUENESS_TESTS:
                columns = _names(arguments.get(_UNIQUENESS_TESTS[name]))
                yield columns, "unique test", strict, name in _NULLS_ARE_EQUAL
            elif name == "unique_order" and arguments.keys() <= _PLAIN_ORDER_TEST:
                keys = *_names(arguments.get("partition_by")), *_names(arguments.get("order_by"))
                yield tuple(_DIRECTION.sub("", key) for key in keys), "unique test", strict, True
        if node.materialized == "incremental":
            yield _names(node.config.get("unique_key")), "unique_key", False, False
        elif node.resource_type == "snapshot":
            renamed = node.config.get("snapshot_meta_column_names") or {}
            yield (renamed.get("dbt_scd_id") or "dbt_scd_id",), "unique_key", False, True

    def _not_null(self, node: Node) -> set[str]:
        constrained = (c for kind, c in _constraints(node) if kind in ("not_null", "primary_key"))
        tested = (
            _names(arguments.get("column_name"))
            for name, arguments, strict in self._tests_of(node)
            if name in _NOT_NULL_TESTS and strict
        )
        return {_plain(column) for columns in (*constrained, *tested) for column in columns}

    def _tests_of(self, node: Node) -> Iterator[tuple[str, dict[str, Any], bool]]:
        """Each test's name and arguments, and whether any bad row at all makes it fail."""
        for test in self._tests.get(node.unique_id, ()):
            if metadata := test.test_metadata:
                config = test.config
                strict = (
                    str(config.get("severity", "error")).lower() == "error"
                    and str(config.get("error_if", "!=0")).replace(" ", "") in ("!=0", ">0", ">=1")
                    and not config.get("where")
                    and not metadata.kwargs.get("row_condition")
                )
                yield metadata.name, metadata.kwargs, strict


def _constraints(node: Node) -> Iterator[tuple[str, tuple[str, ...]]]:
    for constraint in node.constraints or ():
        yield constraint.get("type", ""), _names(constraint.get("columns"))
    for column in node.columns.values():
        for constraint in column.constraints or ():
            yield constraint.get("type", ""), (column.name,)


def _names(value: Any) -> tuple[str, ...]:
    if isinstance(value, str):  # 'a, b' is an old way to write a composite key
        return (value,) if "(" in value else tuple(name.strip() for name in value.split(","))
    return tuple(map(str, value)) if isinstance(value, list) else ()


def _plain(column: str) -> str:
    return column.strip('"`').lower()
