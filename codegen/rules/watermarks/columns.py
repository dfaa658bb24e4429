"""An incremental model's filters, and the columns by which a lost row can be told."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from sqlglot import exp

from codegen.project.manifest import Node
from codegen.project.model import Model, Project
from codegen.project.rendering import Rendering, Unreadable
from codegen.rules.volatile import stamp_columns
from codegen.rules.watermarks.filters import IncrementalFilter, incremental_filters
from codegen.rules.watermarks.lineage import Lineage, Output

_NAME = re.compile(r"\w+")


@dataclass(frozen=True)
class GapColumns:
    """The arguments of `no_watermark_gap`. None holds the clock, or a random or looked-up value."""

    key: tuple[str, ...]
    watermark: str | None
    measures: tuple[str, ...] = ()
    aggregates: bool = False
    """Whether any column is an aggregate, be it a measure or not."""


def gap_columns(project: Project, model: Model) -> GapColumns:
    """A model whose SQL cannot be parsed still gets what its config and its file tell."""
    filters = incremental_filters(project, model)
    try:
        lineage = Lineage(project.rendering(model), filters)
    except Unreadable:
        key = next(iter(_declared_keys(project, model.node)), ())
        return GapColumns(key, next((f.table_column for f in filters if f.table_column), None))

    stamps = cache(lambda: _upstream_stamps(project, model.node))
    watermark = _watermark(lineage, filters, stamps)
    key = _key(project, model.node, lineage)
    if not key and not watermark:
        own = tuple(out.name for out in lineage.outputs if out.is_own and not out.is_aggregate)
        key = _sought_in_table(project, model) or own
    taken = {name.lower() for name in (*key, watermark or "")}
    measures = tuple(
        out.name
        for out in _measures(lineage, watermark)
        if out.name.lower() not in taken
        and _is_merged(model.node, out.name)
        and not (out.picks and out.inputs & stamps())
    )
    return GapColumns(key, watermark, measures, any(out.is_aggregate for out in lineage.outputs))


def _watermark(
    lineage: Lineage, filters: list[IncrementalFilter], stamps: Callable[[], set[str]]
) -> str | None:
    """The column that the filter reads from the table, or else one made of what it compares."""
    compared = [name.lower() for f in filters for name in f.inputs]
    for name in (f.table_column for f in filters if f.table_column):
        out = lineage.output(name)
        others = out.inputs.difference(compared) if out else frozenset()
        if out and not out.is_volatile and not (others and others & stamps()):
            return out.name
    for name in compared:
        made_of = [out for out in lineage.outputs if out.follows == name]
        for out in (lineage.output(name), *made_of):
            if out and not out.is_volatile and not out.is_looked_up:
                return out.name
    return None


def _key(project: Project, node: Node, lineage: Lineage) -> tuple[str, ...]:
    for key in _declared_keys(project, node):
        outputs = (lineage.output(name) for column in key for name in _NAME.findall(column))
        if not any(out and out.is_volatile for out in outputs):
            return key
    return tuple(out.name for out in lineage.outputs if out.is_group_key and not out.is_volatile)


def _sought_in_table(project: Project, model: Model) -> tuple[str, ...]:
    """The columns by which an anti-join or a key list finds the rows that are loaded already."""
    try:
        tree = project.rendering(model, incremental=True).tree
    except Unreadable:
        return ()
    names: list[str] = []
    for table in tree.find_all(exp.Table):
        if table.name == model.node.alias and (select := table.parent_select):
            if isinstance(select.parent and select.parent.parent, exp.In):
                names += select.named_selects
            sides = (side for equal in select.find_all(exp.EQ) for side in equal.unnest_operands())
            names += (side.name for side in sides if side.text("table") == table.alias_or_name)
    return tuple(dict.fromkeys(names))


def _declared_keys(project: Project, node: Node) -> list[tuple[str, ...]]:
    """`unique_key` is what an incremental run goes by, so no other is sought beside it."""
    if own := node.config.get("unique_key"):
        return [(own,) if isinstance(own, str) else tuple(own)]
    return [key.columns for key in project.keys.of(node.unique_id)]


def _measures(lineage: Lineage, watermark: str | None) -> list[Output]:
    """Where the clock chooses the rows, a total moves by itself, unless it is one period's."""
    period = lineage.output(watermark) if watermark else None
    if lineage.clock_chooses_rows and not (period and period.is_group_key):
        return []
    return [out for out in lineage.outputs if out.is_aggregate and out.is_own]


def _is_merged(node: Node, column: str) -> bool:
    """False for a column that a merge is told to leave as it was first loaded."""
    updated = [name.lower() for name in node.config.get("merge_update_columns") or [column]]
    kept = [name.lower() for name in node.config.get("merge_exclude_columns") or ()]
    return column.lower() in updated and column.lower() not in kept


def _upstream_stamps(project: Project, node: Node, depth: int = 3) -> set[str]:
    """The load timestamps that the nearest ancestors add."""
    stamps: set[str] = set()
    for parent in filter(None, map(project.rendered, node.depends_on.nodes)):
        stamps |= _stamps_in(parent.sql, project.dialect)
        if depth > 1:
            stamps |= _upstream_stamps(project, parent.node, depth - 1)
    return stamps


@cache
def _stamps_in(sql: str, dialect: str) -> set[str]:
    try:
        return {name.lower() for name in stamp_columns(Rendering("", sql, dialect))}
    except Unreadable:
        return set()
