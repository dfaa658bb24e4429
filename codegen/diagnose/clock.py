"""Replays SQL at another time."""

import re
from datetime import UTC, date, datetime, timedelta

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from codegen.project.relations import splice
from codegen.project.rendering import Rendering, closing
from codegen.rules.volatile import Volatile, volatile_values

_WRITTEN = re.compile(
    r"(?<!\d)(?P<day>20\d\d(?P<dash>-?)[01]\d(?P=dash)[0-3]\d)(?!\d)"
    r"(?P<time>[ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?"
)
_QUARTER = timedelta(minutes=15)
_DATES = "current_date", "today", "curdate", "utc_date"
_LOCAL = "localtimestamp", "current_datetime", "current_localtimestamp", "getdate", "sysdate"
_TIMES = "current_time", "localtime", "curtime", "get_current_time", "current_localtime"


def replayed(rendering: Rendering, time: datetime) -> str:
    """The SQL with that time in the place of each function that reads the clock."""
    values = (value for value in volatile_values(rendering) if value.kind == "clock")
    edits = ((*call_span(rendering, v), _reading(v, time, rendering)) for v in values)
    return splice(rendering.sql, [(start, end, text) for start, end, text in edits if text])


def moment(time: datetime) -> exp.Expr:
    """A time without a zone is in the session's, as it was when a model stored it."""
    return exp.cast(exp.Literal.string(time.isoformat(" ")), exp.DataType.Type.TIMESTAMPTZ)


def call_span(rendering: Rendering, value: Volatile) -> tuple[int, int]:
    tokens = rendering.tokens
    last = first = rendering.token_at(value.offset)
    if last + 1 < len(tokens) and tokens[last + 1].token_type == TokenType.L_PAREN:
        last = closing(tokens, last + 1)
    if first > 1 and tokens[first - 1].token_type == TokenType.DOT:  # pg_catalog.now()
        first -= 2
    return tokens[first].start, tokens[last].end + 1


def moved_literal(text: str, rendered: datetime, time: datetime) -> str:
    """Moves the dates and times that Jinja wrote at `rendered`. The length stays the same."""
    rendered = rendered.astimezone(UTC).replace(tzinfo=None)
    time = time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time

    def move(found: re.Match[str]) -> str:
        clock = found["time"] or ""
        try:
            if not clock.strip(" T0:."):
                day = date.fromisoformat(found["day"]) + (time.date() - rendered.date())
                return day.isoformat().replace("-", found["dash"]) + clock
            written = datetime.fromisoformat(found[0])
        except ValueError:
            return found[0]
        # It is the time of rendering, which is only known roughly, and some round offset.
        moved = time + round((written - rendered) / _QUARTER) * _QUARTER
        return moved.isoformat(clock[0], "microseconds")[: len(found[0])].ljust(len(found[0]), "0")

    return _WRITTEN.sub(move, text)


def _reading(value: Volatile, time: datetime, rendering: Rendering) -> str | None:
    name = value.text.removesuffix("()")
    if isinstance(value.node, exp.Cast):  # 'today'::date
        days = {"'yesterday'": -1, "'today'": 0, "'tomorrow'": 1}.get(name)
        then = time if days is None else (time + timedelta(days)).date()
        return f"'{then}'"
    if name == "age" and (argument := value.node.expressions[:1]):
        today = exp.cast(moment(time), "date")
        return exp.Anonymous(this="age", expressions=[today, argument[0].copy()]).sql(
            rendering.dialect
        )
    if name in ("unix_timestamp", "timeofday", "yesterday", "clock"):
        return None
    types = {**dict.fromkeys(_DATES, "date"), **dict.fromkeys(_TIMES, "time")}
    type = types.get(name, "timestamp" if name in _LOCAL else None)
    return (exp.cast(moment(time), type) if type else moment(time)).sql(rendering.dialect)
