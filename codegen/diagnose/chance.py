"""Holds random values still, at either end of their range."""

from sqlglot import exp

from codegen.diagnose.clock import call_span
from codegen.project.relations import splice
from codegen.project.rendering import Rendering
from codegen.rules.ordering.sites import Site
from codegen.rules.volatile import Volatile, volatile_values

# Odd enough that no model holds them, so that they can be found again.
_FRACTIONS = "0.00000012345", "0.99999912345"
_INTEGERS = "-9000000000000012345", "9000000000000012345"
_UUIDS = "00000000-0000-4000-8000-000000012345", "ffffffff-ffff-4fff-bfff-fffffff12345"
_HELD = {number.lstrip("-") for number in (*_FRACTIONS, *_INTEGERS, *_UUIDS)}


def random_values(rendering: Rendering) -> list[Volatile]:
    return [value for value in volatile_values(rendering) if value.kind == "random"]


def can_hold(value: Volatile) -> bool:
    """A sample or a shuffle cannot be replaced by a constant."""
    return isinstance(value.node, exp.Rand | exp.Randn | exp.Uuid) or "uuid" in value.text


def held(rendering: Rendering, *, high: bool) -> str:
    values = filter(can_hold, random_values(rendering))
    edits = [(*call_span(rendering, v), _constant(v, rendering, high)) for v in values]
    return splice(rendering.sql, edits)


def orders_by_chance(site: Site) -> bool:
    """Whether a construct in `held` SQL was ordered by a random value, or by a column of one."""
    aliases = site.node.root().find_all(exp.Alias)
    names = {alias.alias.lower() for alias in aliases if _is_held(alias)}
    keys = [ordered.this for ordered in site.order_by]
    columns = (column for key in keys for column in key.find_all(exp.Column))
    return any(map(_is_held, keys)) or any(column.name.lower() in names for column in columns)


def _is_held(node: exp.Expr) -> bool:
    return any(literal.name in _HELD for literal in node.find_all(exp.Literal))


def _constant(value: Volatile, rendering: Rendering, high: bool) -> str:
    dialect = type(rendering.dialect).__name__
    if "uuid" in value.text:
        text = f"'{_UUIDS[high]}'"
        return f"cast({text} as uuid)" if dialect in ("DuckDB", "Postgres") else text
    if dialect == "Snowflake":
        return f"({_INTEGERS[high]} + 0)"
    return exp.cast(exp.Literal.number(_FRACTIONS[high]), "double").sql(rendering.dialect)
