"""Turns what an experiment blames into causes, each with its evidence and its fix."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from codegen.compare.result import Rows
from codegen.compare.run import schemas_differ
from codegen.diagnose import hazards
from codegen.diagnose.attribution import Blame, Reading, Tally
from codegen.diagnose.changes import Change
from codegen.diagnose.commands import deploy, rebuild
from codegen.diagnose.inputs import input_cause, sort_inputs
from codegen.diagnose.plan import Arrow
from codegen.diagnose.result import STEPS, Cause
from codegen.diagnose.subject import Subject
from codegen.project.rendering import Unreadable
from codegen.wording import count, listing

# Of the reasons for one stretch of SQL, an edit is likelier to be news than a branch is.
_LIKELIEST = "model-changed", "macro-changed", "version", "source-location", "parameter"


def causes_of(subject: Subject, reading: Reading) -> list[Cause]:
    """From an experiment that saw all that differs."""
    causes = [
        cause
        for blame, tally in reading.tallies.items()
        for cause in blamed(subject, reading, blame, tally)
    ]
    causes = with_columns(subject, [reading], causes)
    if subject.compared and not schemas_differ(subject.compared):
        seen = sum(reading.rows(pattern) for pattern in reading.patterns if reading.blames(pattern))
        if (rest := differing_rows(subject) - seen) > 0:
            causes.append(
                unexplained(rest, "No experiment moves these rows, to 11 digits of a float.")
            )
    return in_order(causes)


def without_experiment(subject: Subject, problem: str) -> list[Cause]:
    """What differs about a model, with no proof that it moved a row."""
    session, rows = subject.session, differing_rows(subject)
    arrow = Arrow(inputs=known_to_differ(subject))
    with suppress(Unreadable):
        arrow = replace(arrow, changes=tuple(subject.changes(split=False)))
    settle = f"No experiment could be run: {problem}"
    if not (arrow.changes or arrow.inputs) or not session.base:
        return [unexplained(rows, settle)]
    return in_order(
        [replace(c, proven=False, settle=settle) for c in of_arrow(subject, arrow, rows)]
    )


def blamed(subject: Subject, reading: Reading, blame: Blame, tally: Tally) -> Iterator[Cause]:
    if not blame.arrow:
        yield hazards.cause(subject, reading, blame, tally)
        return
    for cause in of_arrow(subject, blame.arrow, tally.rows):
        if not reading.plan.holds_ties and cause.proven:
            settle = "A tie that could not be held still may have moved these rows instead."
            cause = replace(cause, proven=False, settle=settle)
        yield cause


def of_arrow(subject: Subject, arrow: Arrow, rows: int) -> list[Cause]:
    session = subject.session
    causes = [_of_change(subject, change, rows) for change in arrow.changes]
    causes += (input_cause(session, id, rows) for id in arrow.inputs)
    if arrow.stamped and not causes:
        stamps = (f"{session.name(id)}.{c}" for id in arrow.stamped for c in session.left_out(id))
        evidence = f"It reads {listing(stamps, 'or')}, which holds the time of each side's build."
        causes.append(Cause("clock", rows, evidence, "Read a time from the data instead."))
    if not causes:
        evidence = (
            "The same SQL on the same rows gives other results: their order in storage matters."
        )
        fix = "Give each window, limit and list in the model an order that is unique."
        return [Cause("tie", rows, evidence, fix, proven=False)]
    if len(causes) > 1:
        settle = "These could only be changed together, so they share their count."
        return [replace(cause, proven=False, settle=settle) for cause in causes]
    return causes


def with_columns(subject: Subject, readings: Sequence[Reading], causes: list[Cause]) -> list[Cause]:
    """Adds what changed the columns. Such a change reaches every row."""
    if not (compared := subject.compared) or not schemas_differ(compared):
        return causes
    schema = compared["schema"]
    names = [
        *schema["only_in_base"],
        *schema["only_in_current"],
        *(t["name"] for t in schema["types"]),
    ]
    rows = max(compared["rows"]["base"] or 0, compared["rows"]["current"] or 0)

    def shape(reading: Reading, variant: int) -> list[object]:
        columns = {c["name"]: c["type"] for c in reading.described[variant] or ()}
        return [columns.get(name) for name in names] if names else list(columns)

    found: list[Cause] = []
    for reading in readings:
        chain = [shape(reading, variant) for variant in reading.plan.chains[0]]
        for arrow, before, after in zip(reading.plan.arrows, chain, chain[1:], strict=False):
            found += of_arrow(subject, arrow, rows) if before != after else ()
    if not found:
        ends = ((reading, end) for reading in readings for end in reading.plan.ends)
        found = [
            hazards.other_columns(subject, end, rows)
            for reading, end in ends
            if _unsized(shape(reading, end.table)) != _unsized(shape(reading, end.fresh[0]))
        ]
    if not found:
        arrow = Arrow(inputs=known_to_differ(subject))
        doubted = of_arrow(subject, arrow, rows) if arrow.inputs else []
        found = [replace(cause, proven=False) for cause in doubted]
    what = (
        f"This changes the column{'s' * (len(names) != 1)} {listing(names)}."
        if names
        else "This changes the order of the columns."
    )
    found = [replace(cause, evidence=f"{cause.evidence}\n{what}") for cause in found]
    identities = {(cause.kind, cause.fix, cause.diff) for cause in found}
    others = [cause for cause in causes if (cause.kind, cause.fix, cause.diff) not in identities]
    return [*others, *(found or [unexplained(rows, "No experiment changes the columns.")])]


def known_to_differ(subject: Subject) -> tuple[str, ...]:
    session = subject.session
    return sort_inputs(session, subject.id).differing if session.base else ()


def differing_rows(subject: Subject) -> int:
    return Rows(**subject.compared["rows"]).differing if subject.compared else 0


def unexplained(rows: int, evidence: str) -> Cause:
    fix = f"Look at the {count(rows, 'row')} with --show-rows."
    return Cause("unexplained", rows, evidence, fix, proven=False)


def in_order(causes: Sequence[Cause]) -> list[Cause]:
    return sorted(causes, key=lambda cause: (list(STEPS).index(cause.kind), -cause.rows, cause.fix))


def _unsized(shape: Sequence[object]) -> list[str]:
    """Some warehouses give a query's types without their lengths."""
    return [re.sub(r"\(.*?\)", "", str(part)) for part in shape]


def _of_change(subject: Subject, change: Change, rows: int) -> Cause:
    session = subject.session
    ranks = {kind: rank for rank, kind in enumerate(_LIKELIEST)}
    reasons = sorted(change.reasons, key=lambda reason: ranks.get(reason.kind, len(ranks)))
    first = reasons[0]
    base, current = session.sides
    subjects = listing(reason.subject for reason in reasons if reason.kind == first.kind)
    subjects = session.redactor.without_env(subjects)
    align = f"{rebuild(session, subject.id, current)}\nFirst give both sides the same {subjects}."
    pin = f"dbt deps && {rebuild(session, subject.id, base)}\nFirst pin one version of {subjects}."
    fixes = {
        "parameter": align,
        "source-location": align,
        "target-branch": f"Take out {subjects}, or compare two targets that take the same branch.",
        "version": pin,
        "clock": "Read the time from a var, and give both builds the same one.",
    }
    doubt = len({reason.kind for reason in reasons}) > 1
    return Cause(
        first.kind,
        rows,
        session.redactor.without_env("\n".join(dict.fromkeys(r.sentence for r in reasons))),
        fixes.get(first.kind) or deploy(session, subject.id),
        proven=not doubt and first.is_certain,
        location=first.location,
        diff=session.redactor.without_env(change.diff),
        settle="The diff moves these rows, but any of these could have written it."
        if doubt
        else None,
    )
