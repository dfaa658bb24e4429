"""The verdict on a model that is checked against its own SQL, with no second environment."""

from collections import Counter
from collections.abc import Sequence

from codegen.compare.result import NodeComparison, Rows
from codegen.compare.run import differences
from codegen.diagnose.attribution import Reading
from codegen.diagnose.hazards import other_columns
from codegen.diagnose.result import Cause
from codegen.diagnose.subject import Subject
from codegen.wording import count, listing


def column_causes(subject: Subject, reading: Reading) -> list[Cause]:
    (end,) = reading.plan.ends
    return [other_columns(subject, end, _rows(reading).current or 0)] * bool(_odd_columns(reading))


def verdict(subject: Subject, reading: Reading, causes: Sequence[Cause]) -> NodeComparison:
    """The SQL's result stands for base."""
    side, rows = subject.session.current, _rows(reading)
    parts = differences(rows, side.name)
    if odd := _odd_columns(reading):
        parts.append(f"only one of them has {listing(odd)}")
    if parts:
        summary = f"differs from its SQL: {', '.join(parts)}"
    elif causes:
        summary = f"could differ from one build to the next: {count(causes[0].rows, 'row')}"
    else:
        summary = f"matches its SQL: {count(rows.current or 0, 'row')}"
    return NodeComparison(
        subject.id,
        subject.name,
        "fail" if causes else "pass",
        summary,
        current_relation=side.relation(subject.id),
        rows=rows,
        key=tuple(reading.plan.key) if reading.keyed else (),
        left_out=tuple(subject.session.left_out(subject.id)),
    )


def _rows(reading: Reading) -> Rows:
    (end,) = reading.plan.ends
    counts: Counter[str] = Counter()
    for pattern in reading.patterns:
        fresh, stored = reading.outer_states(pattern)
        if any(blame.kind == "tie" and blame.proven for blame in reading.blames(pattern)):
            fresh = stored
        elif not stored and not pattern.states[end.as_written]:
            fresh = 0  # The table holds the row that this one ties with.
        if not reading.keyed:
            counts["identical"] += pattern.count * min(fresh, stored)
            counts["added" if stored > fresh else "removed"] += pattern.count * abs(stored - fresh)
        elif fresh and stored:
            counts["identical" if fresh == stored else "modified"] += pattern.count
        elif fresh or stored:
            counts["added" if stored else "removed"] += pattern.count
    both = counts["identical"] + counts["modified"]
    parts = (counts[name] for name in ("identical", "modified", "added", "removed"))
    return Rows(both + counts["removed"], both + counts["added"], *parts)


def _odd_columns(reading: Reading) -> list[str]:
    (end,) = reading.plan.ends
    stored, fresh = (
        {column["name"].lower() for column in reading.described[variant] or ()}
        for variant in (end.table, end.fresh[0])
    )
    return sorted(stored ^ fresh)
