"""What the tables in a model's SQL are: CTEs, or other nodes with their keys and their own SQL."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError

from codegen.project.keys import Key
from codegen.project.manifest import Node
from codegen.project.model import Project
from codegen.project.rendering import EPHEMERAL_PREFIX, Rendering, Unreadable
from codegen.rules.proofs.clauses import Clauses
from codegen.rules.usage import cte_of

_REMEMBERED = 200


@dataclass(frozen=True, eq=False)
class NodeKey:
    names: tuple[str, ...]
    """Its columns, in lower case. If an expression is unique, so are its columns together."""
    key: Key
    node: Node


@dataclass(frozen=True, eq=False)
class Relation:
    """What is known of a table's rows. `query` belongs to the SQL of `owner`."""

    owner: Node
    query: exp.Expr | None = None
    keys: tuple[NodeKey, ...] = ()


class Relations:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.keys = cache(self._keys)
        self._tree = lru_cache(maxsize=16)(self._parse)
        self._clauses: dict[int, Clauses] = {}

    def clauses(self, select: exp.Select) -> Clauses:
        if len(self._clauses) > _REMEMBERED:  # each keeps a whole syntax tree alive
            self._clauses.clear()
        if id(select) not in self._clauses:
            self._clauses[id(select)] = Clauses(select)
        return self._clauses[id(select)]

    def of(self, source: exp.Expr, owner: Node) -> Relation:
        """For a table or a subquery in a FROM clause."""
        if source.args.get("pivots") or source.alias_column_names:
            return Relation(owner)
        if isinstance(source, exp.Subquery):
            return Relation(owner, source.this)
        if query := cte_of(source):
            renamed = query.parent and query.parent.alias_column_names
            return Relation(owner, None if renamed else query)
        node = next(self._nodes(source, owner), None) if isinstance(source, exp.Table) else None
        if node is None:
            return Relation(owner)
        # An incremental table holds the rows of many runs, so its SQL proves nothing about it.
        rebuilt = node.materialized != "incremental" and node is not owner
        return Relation(
            node, self._tree(node.unique_id) if rebuilt else None, self.keys(node.unique_id)
        )

    def _nodes(self, table: exp.Table, owner: Node) -> Iterator[Node]:
        """Overrides of ref() and source() change databases, so an exact match only comes first."""
        name, schema, database = (part.lower() for part in (table.name, table.db, table.catalog))
        nodes = [*self._project.manifest.parents(owner), owner]
        for node in sorted(nodes, key=lambda node: (node.database or "").lower() != database):
            identifier = (node.identifier or node.alias or node.name).lower()
            if node.materialized == "ephemeral":
                if name in (EPHEMERAL_PREFIX + identifier, EPHEMERAL_PREFIX + node.name.lower()):
                    yield node
            elif (name, schema) == (identifier, (node.schema or "").lower()):
                yield node

    def _keys(self, node_id: str) -> tuple[NodeKey, ...]:
        node = self._project.manifest[node_id]
        keys = (NodeKey(self._names(key), key, node) for key in self._project.keys.of(node_id))
        return tuple(key for key in keys if key.names)

    def _names(self, key: Key) -> tuple[str, ...]:
        names = []
        for column in key.columns:
            if column.isidentifier():
                names.append(column.lower())
                continue
            try:
                parsed = parse_one(column, self._project.dialect)
            except SqlglotError:
                parsed = exp.column(column)
            names += [found.name.lower() for found in parsed.find_all(exp.Column)] or [column]
        return tuple(dict.fromkeys(names))

    def _parse(self, node_id: str) -> exp.Expr | None:
        model = self._project.models.get(node_id)
        sql = model.sql if model else self._project.manifest[node_id].compiled_code
        with suppress(Unreadable):
            return Rendering("", sql, self._project.dialect).tree if sql else None
        return None
