"""The lower bounds by which an incremental run chooses its rows."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from sqlglot import Dialect, exp

from codegen.project.manifest import Node
from codegen.project.model import Model, Project
from codegen.project.rendering import Rendering, Unreadable
from codegen.rules.selects import own_nodes, sources
from codegen.rules.volatile import Volatile, volatile_values

_BRANCH = re.compile(
    r"\{%[-+]?\s*(?:el)?if\s(?:(?!%\}|\bnot\b).)*\bis_incremental\(\).*?%\}"
    r"(.*?)\{%[-+]?\s*(?:endif|else|elif)",
    re.DOTALL,
)
_JINJA = re.compile(r"\{#.*?#\}|\{%.*?%\}|\{\{.*?\}\}", re.DOTALL)
_THIS = re.compile(r"\{\{[-+]?\s*this\s*[-+]?\}\}")
_FIRST_CONDITION = re.compile(r"\b(?:where|and|having)\b", re.IGNORECASE)
_FETCHED_MAX = re.compile(r"\bmax\(\s*[\"`]?(\w+)[^;]{0,200}?\bthis\b", re.IGNORECASE)
_QUERIES = re.compile(r"\b(?:run_query|statement|get_single_value|get_query_results\w*)\s*\(")
_ARITHMETIC = exp.Sub, exp.Neg, exp.DateSub, exp.TimestampSub, exp.DatetimeSub
_SOME_VALUE = "987654321"
_NEGATIVE = re.compile(r"\s*-\s*\d")


@dataclass(frozen=True)
class IncrementalFilter:
    kind: Literal["table", "clock", "fixed", "microbatch"]
    """What moves the bound: the model's own table, the clock, or a var or literal."""
    column: str
    """The SQL of what is compared with the bound."""
    inputs: tuple[str, ...]
    """The names of the columns in it."""
    raw_offset: int
    """Where it was written in the model's file, or where the macro that wrote it is called."""
    table_column: str | None = None
    """The column whose highest value is read from the table."""
    is_strict: bool = False
    """`>`: a late row that equals the bound is left out too."""
    has_lookback: bool = False
    filtered: frozenset[str] = frozenset()
    """In lower case: the CTEs and subqueries that it stands in, and the table that it names."""


@dataclass(frozen=True)
class _Facts:
    """What each comparison of a rendering is judged by."""

    dialect: Dialect
    ctes: dict[str, exp.Expr]
    clocks: set[int]

    @staticmethod
    def of(rendering: Rendering, volatile: Callable[[Rendering], Iterable[Volatile]]) -> _Facts:
        ctes = {cte.alias.lower(): cte.this for cte in rendering.tree.find_all(exp.CTE)}
        clocks = {id(found.node) for found in volatile(rendering) if found.kind == "clock"}
        return _Facts(rendering.dialect, ctes, clocks)


def incremental_filters(project: Project, model: Model) -> list[IncrementalFilter]:
    """Empty for a model that loads by a key list or an anti-join alone, or that has no filter."""
    return filters_in(project, model.node, project.renderings(model), volatile_values)


def filters_in(
    project: Project,
    node: Node,
    renderings: Sequence[Rendering],
    volatile: Callable[[Rendering], Iterable[Volatile]],
) -> list[IncrementalFilter]:
    """For callers that already hold the one rendering, or the full and the incremental one."""
    if node.materialized != "incremental":
        return []
    if node.config.get("incremental_strategy") == "microbatch":
        time = str(node.config.get("event_time"))
        offset = max((node.raw_code or "").find("microbatch"), 0)
        reaches_back = node.config.get("lookback") != 0
        return [IncrementalFilter("microbatch", time, (time,), offset, time, False, reaches_back)]
    try:
        found = list(_in_compiled_sql(node, renderings, volatile))
    except Unreadable:
        found = []
    return found or list(_in_template(project, node))


def _in_compiled_sql(
    node: Node, renderings: Sequence[Rendering], volatile: Callable[[Rendering], Iterable[Volatile]]
) -> Iterator[IncrementalFilter]:
    """With one rendering, a condition is the branch's if it reads the table, or by its place."""
    has_both, rendering = len(renderings) > 1, renderings[-1]
    always = set(renderings[0].tree.find_all(exp.Predicate)) if has_both else set()
    branches = [range(*found.span(1)) for found in _BRANCH.finditer(rendering.raw)]
    names_table = (node.alias or node.name).lower() in rendering.sql.lower()
    by_table = (names_table and _reads(rendering.tree, node)) or _fetched_column(node)
    if not (has_both or branches or by_table):
        return
    facts = _Facts.of(rendering, volatile)
    for condition in _comparisons(rendering.tree, node):
        if not (always and condition in always):
            span = rendering.token_range(condition)
            offset = rendering.source_map.raw_offset(rendering.tokens[span[0]].start if span else 0)
            in_branch = has_both or any(offset in branch for branch in branches)
            found = _lower_bound(condition, facts, node, offset) if in_branch or by_table else None
            if found and (in_branch or found.kind == "table"):
                yield found


def _in_template(project: Project, node: Node) -> Iterator[IncrementalFilter]:
    """For a branch that was not compiled: its text, with a number in place of each Jinja value."""
    for branch in _BRANCH.finditer(node.raw_code or ""):
        text = _THIS.sub(node.relation_name or node.name, branch[1])
        text = _JINJA.sub(lambda tag: _SOME_VALUE if tag[0][1] == "{" else " ", text)
        if first := _FIRST_CONDITION.search(text):
            rendering = Rendering("", f"select 1 where {text[first.end() :]}", project.dialect)
            offset = branch.end(1) - len(branch[1].lstrip())
            try:
                conditions = list(_comparisons(rendering.tree, node))
            except Unreadable:
                continue
            facts = _Facts.of(rendering, volatile_values)
            yield from filter(None, (_lower_bound(c, facts, node, offset) for c in conditions))


def _comparisons(tree: exp.Expr, node: Node) -> Iterator[exp.Expr]:
    kinds = exp.GT, exp.GTE, exp.LT, exp.LTE, exp.EQ, exp.Between, exp.In
    for condition in tree.find_all(*kinds, bfs=False):
        clause = condition.find_ancestor(exp.Where, exp.Join, exp.Having, exp.Qualify, exp.Select)
        select = condition.parent_select
        reads = sources(select) if select else []
        of_table = len(reads) == 1 and _is_own_table(reads[0], node)
        if not isinstance(clause, exp.Select) and not of_table:
            yield condition


def _lower_bound(
    condition: exp.Expr, facts: _Facts, node: Node, raw_offset: int
) -> IncrementalFilter | None:
    value = condition.this
    match condition:
        case exp.Between():
            bound = condition.args["low"]
        case exp.In() if condition.expressions:
            bound = condition.expressions[0]
        case exp.In():
            return None
        case exp.LT() | exp.LTE():
            value, bound = condition.expression, value
        case _:
            bound = condition.expression
    clocks = facts.clocks
    if not _columns(value) and any(id(below) in clocks for below in bound.walk()):
        value, bound = bound, None  # such as `datediff(day, at, current_date) <= 3`
    columns = _columns(value)
    origins = list(_origins(bound, facts.ctes)) if bound else []
    reads_table = any(_reads(origin, node) for origin in origins)
    by_clock = not bound or any(
        id(below) in clocks for origin in origins for below in origin.walk()
    )
    is_equality = isinstance(condition, exp.EQ | exp.In)
    if not columns or any(_reads(o, node) for c in columns for o in _origins(c, facts.ctes)):
        return None
    if bound and _columns(bound) and (is_equality or len(origins) == 1):
        return None  # a join, or a comparison within one row
    if is_equality and not (by_clock or re.search(r"\d{4}-\d\d", str(bound))):
        return None

    highest = (found for origin in origins for found in origin.find_all(exp.Max))
    read = next((c.name for found in highest for c in found.find_all(exp.Column)), None)
    literals = (literal for origin in origins for literal in origin.find_all(exp.Literal))
    is_written_out = all(literal.name in (node.raw_code or "") for literal in literals)
    fetched = None if reads_table or by_clock or is_written_out else _fetched_column(node)
    return IncrementalFilter(
        kind="table" if reads_table or fetched else "clock" if by_clock else "fixed",
        column=value.sql(facts.dialect, comments=False),
        inputs=tuple(dict.fromkeys(column.name for column in columns)),
        raw_offset=raw_offset,
        table_column=read if reads_table else fetched,
        is_strict=isinstance(condition, exp.GT | exp.LT),
        has_lookback=any(_subtracts(below) for part in origins for below in part.walk())
        or any(isinstance(below, exp.Interval | exp.DateAdd) for below in value.walk()),
        filtered=frozenset(_enclosing(condition)) | {c.table.lower() for c in columns if c.table},
    )


def _fetched_column(node: Node) -> str | None:
    """The column whose highest value the model has Jinja fetch from its table."""
    found = _QUERIES.search(raw := node.raw_code or "") and _FETCHED_MAX.search(raw)
    return found[1] if found else None


def _columns(node: exp.Expr) -> list[exp.Column]:
    if isinstance(node, exp.Query):
        return []
    return [below for below in own_nodes(node) if isinstance(below, exp.Column)]


def _origins(bound: exp.Expr, ctes: dict[str, exp.Expr]) -> Iterator[exp.Expr]:
    """The bound, and the one-row CTEs, subqueries or own table that it takes values from."""
    yield bound
    names = (table.name.lower() for table in bound.find_all(exp.Table) if not table.db)
    yield from (ctes[name] for name in names if name in ctes)
    for column in _columns(bound):
        for source in sources(select)[1:] if (select := column.parent_select) else ():
            query = ctes.get(source.name.lower(), source)
            is_named = column.table.lower() == source.alias_or_name.lower()
            gives = isinstance(query, exp.Query) and column.name in query.named_selects
            if is_named or (gives and not column.table):
                yield query


def _reads(origin: exp.Expr, node: Node) -> bool:
    return any(_is_own_table(table, node) for table in origin.find_all(exp.Table))


def _is_own_table(table: exp.Expr, node: Node) -> bool:
    return (
        isinstance(table, exp.Table)
        and table.name.lower() == (node.alias or node.name).lower()
        and table.db.lower() == (node.schema or "").lower()
    )


def _subtracts(node: exp.Expr) -> bool:
    is_negative = isinstance(node, exp.Literal) and _NEGATIVE.match(node.name)
    in_default = isinstance(node.parent, exp.Coalesce) and node.arg_key != "this"
    return bool(is_negative or isinstance(node, _ARITHMETIC)) and not in_default


def _enclosing(node: exp.Expr) -> Iterator[str]:
    while outer := node.find_ancestor(exp.CTE, exp.Subquery):
        if outer.alias:
            yield outer.alias.lower()
        node = outer
