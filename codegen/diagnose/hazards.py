"""The causes that lie between a table and its own SQL: timing, ties and chance."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from sqlglot import exp

from codegen.compare.redact import HIDDEN
from codegen.diagnose import timing
from codegen.diagnose.attribution import Blame, Pattern, Reading, Tally
from codegen.diagnose.commands import rebuild
from codegen.diagnose.plan import End
from codegen.diagnose.result import Cause
from codegen.diagnose.subject import Construct, Subject
from codegen.rules.selects import group_keys, is_constant
from codegen.wording import count, listing

_MAX_KEYS = 4


def cause(subject: Subject, reading: Reading, blame: Blame, tally: Tally) -> Cause:
    if blame.kind == "tie":
        return _tie(subject, reading, blame, tally)
    if blame.end is None:
        return _volatile(subject, reading, blame, tally)
    if blame.kind == "watermark-gap":
        return _gap(subject, reading, blame.end, blame, tally)
    return _stale(subject, blame.end, tally.rows, confirmed=blame.proven)


def other_columns(subject: Subject, end: End, rows: int) -> Cause:
    return _stale(subject, end, rows, confirmed=False)


def guilty_constructs(
    subject: Subject, reading: Reading, patterns: Sequence[Pattern]
) -> list[tuple[Construct, int]]:
    """The ties that move these rows, each with how many, the worst first."""
    end = reading.plan.ends[-1]
    constructs = subject.constructs[end.side] or subject.constructs[reading.plan.ends[0].side]
    moved = [
        (
            constructs[at],
            sum(reading.rows(p) for p in patterns if p.states[flip] != p.states[end.fresh[0]]),
        )
        for at, flip in reading.plan.flips.items()
    ]
    guilty = sorted((pair for pair in moved if pair[1]), key=lambda pair: -pair[1])
    return guilty or [(construct, 0) for construct in constructs]


def shown(subject: Subject, construct: Construct, expressions: Sequence[exp.Expr]) -> list[str]:
    """SQL, without the strings and numbers that Jinja may have taken from elsewhere."""
    rendering, redactor = construct.unit.rendering, subject.session.redactor

    def hide(node: exp.Expr) -> exp.Expr:
        if isinstance(node, exp.Literal) and not redactor.off and node.name not in rendering.raw:
            return exp.Literal.string(HIDDEN)
        return node

    texts = (e.transform(hide).sql(rendering.dialect, comments=False) for e in expressions)
    return [redactor.without_env(text.replace(" DESC", " desc")) for text in texts]


def tie_fix(subject: Subject, construct: Construct, keys: Sequence[str], why: str) -> str:
    real = [key for key in construct.tie.site.order_by if not is_constant(key)]
    order = ", ".join([*shown(subject, construct, real), *keys])
    return f"order by {order}\n{why}"


def _tie(subject: Subject, reading: Reading, blame: Blame, tally: Tally) -> Cause:
    guilty = guilty_constructs(subject, reading, tally.patterns)
    if not guilty:
        evidence = "The same SQL on the same rows gives other results from one run to the next."
        fix = "Give each window, limit and list in the model an order that is unique."
        return Cause("tie", tally.rows, evidence, fix, proven=False)
    lines = []
    for construct, rows in guilty:
        site = construct.tie.site
        groups = ", ".join(shown(subject, construct, site.partition_by))
        order = "" if site.is_arbitrary else ", ".join(shown(subject, construct, site.order_by))
        per = f" per {groups}" if groups else ""
        how = (
            f"orders rows{per} by {order}, and some tie"
            if order
            else f"reads rows{per} in no order"
        )
        where = f" at {construct.location}" if len(guilty) > 1 else ""
        share = f" ({count(rows, 'row')})" if rows and len(guilty) > 1 else ""
        lines.append(f"{site.construct}{where} {how}{share}.")
    lines.append("Breaking the ties the other way changes these rows.")
    first = guilty[0][0]
    keys = shown(subject, first, _settling_keys(first))
    return Cause(
        "tie",
        tally.rows,
        "\n".join(lines),
        tie_fix(subject, first, keys or ["<a unique key>"], "Then rebuild both sides."),
        proven=blame.proven,
        location=first.location,
        settle=None
        if blame.proven
        else "No order that was tried gives the stored rows themselves.",
    )


def _settling_keys(construct: Construct) -> list[exp.Expr]:
    """Keys that settle the ties whatever the data holds, if there are few enough to name."""
    site, keys = construct.tie.site, list(construct.tie.values)
    if (
        site.stage != "group"
        and isinstance(site.query, exp.Select)
        and site.query.args.get("group")
    ):
        keys = list(group_keys(site.query, construct.unit.rendering.dialect))
    taken = [*site.partition_by, *(ordered.this for ordered in site.order_by)]
    keys = [key for key in keys if key not in taken]
    return keys if len(keys) <= _MAX_KEYS and not any(key.is_star for key in keys) else []


def _volatile(subject: Subject, reading: Reading, blame: Blame, tally: Tally) -> Cause:
    ends = reading.plan.ends
    found = [pair for end in ends[::-1] for pair in subject.volatile(end.side, blame.kind)]
    what = listing(dict.fromkeys(value.text for _, value in found))
    location = next((unit.location_in_sql(value.offset) for unit, value in found), None)
    if blame.kind == "random":
        evidence = f"{what} gives other values in each build, and these rows change with them."
        fix = f"Replace {what} with a hash of the row's key."
        return Cause("random", tally.rows, evidence, fix, location=location)
    builds = [f"{e.side.name} at {_when(e.build.started)}" for e in ends if e.build]
    unknown = [f"--{end.side.role}-state" for end in ends if not end.build]
    replayed = f"the time of each build ({listing(builds)})" if not unknown else "an earlier time"
    result = "gives the stored rows" if blame.proven else "moves these rows"
    settle = f"{listing(unknown)} would give the time of the build." if unknown else None
    return Cause(
        "clock",
        tally.rows,
        f"The SQL reads {what}. Replayed at {replayed}, it {result}.",
        f"Replace {what} with a var, such as var('as_of'), and give both builds the same one.",
        proven=blame.proven,
        location=location,
        settle=None if blame.proven else settle,
    )


def _gap(subject: Subject, reading: Reading, end: End, blame: Blame, tally: Tally) -> Cause:
    side, watermark = end.side, end.watermark
    lags = [p.lags[reading.plan.watched.index(end)] for p in tally.patterns] if watermark else []
    minutes = max((lag for lag in lags if lag is not None), default=None)
    lag = _duration(minutes) if minutes and minutes > 0 else None
    if watermark:
        distance = f"up to {lag} behind" if lag else "at or behind"
        where = f"{distance} the watermark on {watermark.column}"
    else:
        where = "outside the incremental filter"
    evidence = (
        f"{count(tally.rows, 'row', 'lie')} {where} in {side.name}.\n"
        "A full refresh gives them"
        + (", and the next incremental run does not." if end.next_run is not None else ".")
    )
    lookback = f"A lookback of {lag}" if lag else "A lookback"
    remark = f"{lookback} would catch the next ones. It will not bring these back."
    if side.project.manifest[subject.id].config.get("full_refresh") is False:
        remark += "\nThe model has `full_refresh: false`, which must be lifted for that run."
    return Cause(
        "watermark-gap",
        tally.rows,
        evidence,
        f"{rebuild(subject.session, subject.id, side)}\n{remark}",
        proven=blame.proven,
        location=watermark.location if watermark else None,
        settle=None if blame.proven else "A manual edit or older code would look the same.",
    )


def _stale(subject: Subject, end: End, rows: int, *, confirmed: bool) -> Cause:
    session, side, id = subject.session, end.side, subject.id
    node = side.project.manifest[id]
    fix = rebuild(session, id, side, full=node.materialized == "incremental")
    if timing.is_view(node):
        evidence = f"The view in {side.name} is not what this SQL gives: its definition is older."
        doubts = list(_would_settle(subject, end, is_view=True))
        doubt = f"It may have had other settings. To settle it, add {listing(doubts, 'or')}."
        is_sure = not _settings_read(subject, end)
        return Cause("stale", rows, evidence, fix, is_sure, settle=None if is_sure else doubt)

    lines = [f"A rebuild in {side.name} would change these rows."]
    if end.build:
        lines.append(f"The table was built at {_when(end.build.started)}.")
    if confirmed:
        loaded = (n for n in timing.stored_inputs(side, id) if n.loaded_at_field)
        names = listing((session.name(n.unique_id) for n in loaded), "or")
        lines.append(f"They come from rows of {names} that were loaded after the table was built.")
    elif later := timing.built_since(side, id):
        names, confirmed = listing(session.name(node.unique_id) for node in later), True
        lines.append(
            f"The last run built {names}{' after it' if end.build else ', and left it out'}."
        )
    if confirmed:
        return Cause("stale", rows, "\n".join(lines), fix)
    others = ["a manual edit", "older code", *_settings_read(subject, end)]
    if any(subject.volatile(side, "clock")) and not end.build:
        others.append("the clock")
    if not subject.is_parsed or not all(c.can_break for c in subject.constructs[side]):
        others.append("a tie that could not be tested")
    lines.append(f"Its inputs may have changed since. It could also be {listing(others, 'or')}.")
    doubts = list(_would_settle(subject, end, is_view=False))
    settle = f"To settle it, add {listing(doubts, 'or')}." if doubts else None
    return Cause("stale", rows, "\n".join(lines), fix, proven=False, settle=settle)


def _settings_read(subject: Subject, end: End) -> list[str]:
    """The vars and env vars whose values at the build are not known."""
    side = end.side
    uses = [use for unit in subject.programs[side].values() for use in unit.uses]
    for node in timing.stored_inputs(side, subject.id):
        text = f"{node.unrendered_database or ''} {node.unrendered_schema or ''}"
        uses += side.templates.uses_in(text, node.package_name)
    given = {"env_var": side.copy.dbt.env, "var": side.variables}
    open = (use for use in uses if use.kind in given and use.name not in given[use.kind])
    labels = (f"another {use.kind.replace('_', ' ')} {use.name}" for use in open)
    return [] if side.artifacts else list(dict.fromkeys(labels))


def _would_settle(subject: Subject, end: End, *, is_view: bool) -> Iterator[str]:
    side = end.side
    settings = _settings_read(subject, end)
    if not side.artifacts:
        yield f"--{side.role}-state"
        if not side.commit:
            yield f"--{side.role}-ref"
    for flag, word in ("env", "another env var"), ("vars", "another var"):
        if any(setting.startswith(word) for setting in settings):
            yield f"--{side.role}-{flag}"
    sources = (n for n in timing.stored_inputs(side, subject.id) if n.resource_type == "source")
    if not is_view and any(not source.loaded_at_field for source in sources):
        yield "a loaded_at_field on its sources"


def _duration(minutes: int) -> str:
    """Rounded up, so that a lookback of this length is enough."""
    size, unit = (
        (1440, "day") if minutes >= 1440 else (60, "hour") if minutes >= 60 else (1, "minute")
    )
    return count(-(-minutes // size), unit)


def _when(time: datetime) -> str:
    return f"{time.astimezone(UTC):%F %T} UTC" if time.tzinfo else f"{time:%F %T}"
