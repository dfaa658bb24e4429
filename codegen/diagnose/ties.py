"""Rewrites SQL so that its ties break one way, or the other.

The tiebreakers are the values that the model uses, not a key: the first and the last row by a key
may agree on them while one in between does not. Only the ordering is edited, in the text, so that
the rest runs exactly as the model does.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from sqlglot import exp
from sqlglot.dialects.spark import Spark
from sqlglot.tokenizer_core import TokenType as T

from codegen.project.relations import splice
from codegen.project.rendering import Rendering, Unreadable, closing
from codegen.rules.ordering.effects import is_unused, telling_values
from codegen.rules.ordering.sites import Site, order_sites
from codegen.rules.selects import sources
from codegen.rules.spans import Spans
from codegen.rules.usage import Usage

type _Edit = tuple[int, int, str]

MARKS = "/*parity:value*/", "/*parity:row*/", "/*parity:end*/"
"""Around a tiebreaker, for `parity._with_tiebreakers`."""

_PLACES_ROWS = exp.RowNumber, exp.Ntile, exp.Lag, exp.Lead
_SPARK_LISTS = exp.ArrayAgg, exp.ArrayUniqueAgg
_WHOLE_FRAME = "rows between unbounded preceding and unbounded following"


@dataclass(frozen=True, eq=False)
class Tie:
    """A construct whose ties could reach the model's rows."""

    site: Site
    values: Sequence[exp.Expr]


def find_ties(rendering: Rendering) -> list[Tie]:
    usage = Usage(rendering.tree)
    sites = (site for site in order_sites(rendering) if not is_unused(site, usage))
    ties = (Tie(site, telling_values(site, usage)) for site in sites)
    return [tie for tie in ties if tie.values or not isinstance(tie.site.query, exp.Select)]


def broken(rendering: Rendering, descending: Callable[[int, Site], bool | None]) -> str:
    """`descending` gets each tie's number and site. None leaves it as it is."""
    edits: dict[int, _Edit] = {}
    for number, tie in enumerate(find_ties(rendering)):
        direction = descending(number, tie.site)
        if direction is not None and (edit := _edit(tie, rendering, direction)):
            edits.setdefault(edit[0], edit)
    return splice(rendering.sql, edits.values())


def can_break(tie: Tie, rendering: Rendering) -> bool:
    return _edit(tie, rendering, False) is not None


def with_all_candidates(rendering: Rendering) -> str:
    """With rank() for row_number(), a filter on the first row keeps every row that ties for it."""
    edits = []
    for tie in find_ties(rendering):
        token = rendering.tokens[rendering.token_at(tie.site.offset)]
        if tie.site.stage == "window" and token.text.lower() == "row_number":
            edits.append((token.start, token.end + 1, "rank"))
    return splice(rendering.sql, edits)


def _edit(tie: Tie, rendering: Rendering, descending: bool) -> _Edit | None:
    edit = {"window": _window, "group": _aggregate, "output": _output}[tie.site.stage]
    try:
        return edit(tie, rendering, descending)
    except Unreadable:
        return None


def _window(tie: Tie, rendering: Rendering, descending: bool) -> _Edit | None:
    site, tokens = tie.site, rendering.tokens
    function = site.node.this
    if function.find(exp.Order, exp.ArgMax, exp.ArgMin, exp.AnyValue, exp.WithinGroup):
        return _aggregate(tie, rendering, descending)
    named = {window.name.lower(): window for window in site.query.args.get("windows") or ()}
    window, frame = site.node, site.node.args.get("spec")
    while not frame and (base := named.pop(window.text("alias").lower(), None)):
        window, frame = base, base.args.get("spec")
    if frame and frame.text("kind").upper() == "RANGE" and frame.find(exp.Literal):
        return None  # A range of values needs exactly one key.
    start = rendering.token_at(site.offset)
    over = next((at for at in range(start, len(tokens)) if tokens[at].token_type == T.OVER), None)
    if over is None:
        return None
    last = closing(tokens, over + 1) if tokens[over + 1].token_type == T.L_PAREN else over + 1
    partition = ", ".join(key.sql(rendering.dialect) for key in site.partition_by)
    order = [ordered.sql(rendering.dialect) for ordered in site.order_by]
    # An ORDER BY would cut a window that has none off at the current row.
    whole = not site.order_by and not function.find(*_PLACES_ROWS)
    clauses = (
        partition and f"partition by {partition}",
        f"order by {', '.join([*order, *_keys(tie, rendering, descending)])}",
        frame.sql(rendering.dialect) if frame else _WHOLE_FRAME * whole,
    )
    return tokens[over + 1].start, tokens[last].end + 1, f"({' '.join(filter(None, clauses))})"


def _aggregate(tie: Tie, rendering: Rendering, descending: bool) -> _Edit | None:
    site, tokens = tie.site, rendering.tokens
    function = site.node.this if site.stage == "window" else site.node
    name = rendering.token_at(site.offset)
    if name + 1 >= len(tokens) or tokens[name + 1].token_type != T.L_PAREN:
        return None
    if isinstance(rendering.dialect, Spark) and isinstance(function, _SPARK_LISTS):
        # Spark's lists take no ORDER BY. Over a window they follow the window's.
        if site.stage == "window":
            return None
        start, stop = tokens[name].start, tokens[closing(tokens, name + 1)].end + 1
        if isinstance(function.parent, exp.Filter):
            stop = tokens[closing(tokens, closing(tokens, name + 1) + 2)].end + 1
        return start, stop, f"sort_array({rendering.sql[start:stop]}, {not descending})"
    if type(rendering.dialect).__name__ != "DuckDB" and (site.keep_first or site.keep_last):
        if isinstance(function, exp.AnyValue) and not site.order_by:
            return tokens[name].start, tokens[name].end + 1, "max" if descending else "min"
        if not isinstance(function, exp.ArrayAgg | exp.GroupConcat):
            return None
    opening, end = name + 1, closing(tokens, name + 1)
    if isinstance(function, exp.ArgMax | exp.ArgMin):
        call = _ordered_pick(tie, function, rendering, descending)
        return (tokens[name].start, tokens[end].end + 1, call) if call else None
    is_distinct = tokens[opening + 1].token_type == T.DISTINCT
    keys = _keys(tie, rendering, descending, as_they_are=is_distinct)
    following = [token.text.lower() for token in tokens[end + 1 : end + 4]]
    if following == ["within", "group", "("]:
        opening, end = end + 3, closing(tokens, end + 3)
    elif tokens[name].text.lower() == "listagg" or type(rendering.dialect).__name__ == "Snowflake":
        return _insert(tokens[end].end + 1, f" within group (order by {', '.join(keys)})")
    own = dict(_own_tokens(rendering, opening, end))
    lead = ", " if T.ORDER_BY in own else " order by "
    return _insert(tokens[own.get(T.LIMIT, end) - 1].end + 1, lead + ", ".join(keys))


def _ordered_pick(tie: Tie, call: exp.Expr, rendering: Rendering, descending: bool) -> str | None:
    """DuckDB drops an ORDER BY from max_by(). any_value() obeys one, and skips the same nulls."""
    if call.args.get("count") or call.args.get("include_nulls") or call.find(exp.Order):
        return None
    value, by = (part.sql(rendering.dialect) for part in (call.this, call.expression))
    order = [by + " desc" * isinstance(call, exp.ArgMax), *_keys(tie, rendering, descending)]
    return f"any_value(case when ({by}) is not null then {value} end order by {', '.join(order)})"


def _output(tie: Tie, rendering: Rendering, descending: bool) -> _Edit | None:
    query = last = tie.site.query
    while isinstance(last, exp.SetOperation):
        last = last.expression
    order = query.args.get("order")
    if not isinstance(last, exp.Select) or (order and order.expressions[0].name.upper() == "ALL"):
        return None
    layout = Spans(rendering).layout(last)
    distinct = query.args.get("distinct")
    on = distinct and distinct.args.get("on")
    if last is not query and "limit" not in layout.starts:
        return None
    if last is not query or (distinct and not on):
        # Here a key must be an output column.
        if query.is_star:
            return None
        positions = (exp.Literal.number(n + 1) for n in range(len(query.selects)))
        keys = [_ordered(key.sql(), rendering, descending) for key in positions]
    else:
        keys = _keys(tie, rendering, descending)
    # The ORDER BY of a DISTINCT ON starts with its keys.
    leading = (on.expressions if isinstance(on, exp.Tuple) else [on.unnest()]) if on else []
    ordered = [key.this for key in order.expressions] if order else []
    keys[:0] = [key.sql(rendering.dialect) for key in leading if key not in ordered]
    before = rendering.tokens[layout.starts.get("limit", layout.last + 1) - 1]
    return _insert(before.end + 1, (", " if order else " order by ") + ", ".join(keys))


def _keys(
    tie: Tie, rendering: Rendering, descending: bool, *, as_they_are: bool = False
) -> list[str]:
    value_mark, row_mark, end = MARKS
    keys: list[str] = []
    for value in tie.values:
        if value.is_star or value.find(exp.Columns):
            rows = (f"{row_mark}{alias}{end}" for alias in _row_names(value, tie.site, rendering))
            keys += (_where_a_star_may_stand(row, tie.site, rendering) for row in rows)
        else:
            sql = value.sql(rendering.dialect, comments=False)
            keys.append(sql if as_they_are else f"{value_mark}{sql}{end}")
    return [_ordered(key, rendering, descending) for key in dict.fromkeys(keys)]


def _where_a_star_may_stand(row: str, site: Site, rendering: Rendering) -> str:
    """Spark expands a star in QUALIFY only inside a subquery, and in ORDER BY not at all."""
    if not isinstance(rendering.dialect, Spark):
        return row
    if site.stage == "output":
        raise Unreadable("Spark cannot sort by a whole row")
    in_qualify = isinstance(site.node.find_ancestor(exp.Qualify, exp.Select), exp.Qualify)
    return f"(select {row})" if in_qualify else row


def _row_names(star: exp.Expr, site: Site, rendering: Rendering) -> Iterator[str]:
    if type(rendering.dialect).__name__ == "Redshift":
        raise Unreadable("Redshift has no value for a whole row")
    if table := star.args.get("table"):
        yield table.sql(rendering.dialect)
        return
    assert isinstance(site.query, exp.Select)
    for source in sources(site.query):
        name = (source.args.get("alias") or source).this
        if not isinstance(name, exp.Identifier):
            raise Unreadable("a subquery has no name")
        if getattr(source.parent, "kind", "") not in ("SEMI", "ANTI"):
            yield name.sql(rendering.dialect)


def _ordered(key: str, rendering: Rendering, descending: bool) -> str:
    """Nulls must change ends too."""
    nulls_stay_last = rendering.dialect.NULL_ORDERING == "nulls_are_last"
    return f"{key} desc{' nulls first' * nulls_stay_last}" if descending else key


def _own_tokens(rendering: Rendering, opening: int, end: int) -> Iterator[tuple[T, int]]:
    """Those between two parentheses, and within no others."""
    at = opening + 1
    while at < end:
        kind = rendering.tokens[at].token_type
        yield kind, at
        at = (closing(rendering.tokens, at) if kind == T.L_PAREN else at) + 1


def _insert(offset: int, text: str) -> _Edit:
    return offset, offset, text
