"""Decides which variants a model's experiment needs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from enum import IntEnum

from codegen.compare.sides import Environment
from codegen.diagnose import timing
from codegen.diagnose.chance import can_hold
from codegen.diagnose.inputs import Inputs, sort_inputs
from codegen.diagnose.plan import Arrow, End, Plan
from codegen.diagnose.program import Code, read_program
from codegen.diagnose.subject import Subject
from codegen.diagnose.variants import Hold, Variants
from codegen.project.rendering import TOO_DEEP, Unreadable

AGES = (timedelta(hours=1), *(timedelta(days) for days in (1, 2, 3, 4, 5, 6, 7, 14, 30)))
"""How far back a model is replayed when its build's time is not known."""

_MAX_FLIPS = 8
_ORDERS = (False, "ties upwards"), (True, "ties downwards")


class Depth(IntEnum):
    """A variant that the warehouse rejects takes its experiment with it. A plainer one follows."""

    FULL = 0
    AS_WRITTEN = 1
    """No SQL is rewritten but for its inputs."""
    ENDS = 2
    """Each side's own SQL on its own inputs, and nothing between."""


type _Stage = tuple[str, Code, Mapping[str, str]]
"""A label, the code, and the relations that it reads instead of those that it names."""


def plans(subject: Subject, depth: Depth) -> list[Plan]:
    """One plan, or one for each connection, base's first. Raises `Unreadable`."""
    session = subject.session
    base, current = session.base, session.current
    is_whole = not base or session.warehouse.is_shared
    parts = [(base, current)] if is_whole else [(base, None), (None, current)]
    try:
        return [_Planner(subject, depth).plan(*ends) for ends in parts]
    except RecursionError as error:
        raise Unreadable(TOO_DEEP) from error


class _Planner:
    def __init__(self, subject: Subject, depth: Depth) -> None:
        self._subject, self._depth = subject, depth
        self._session = subject.session
        self._variants = Variants(self._session.current.project.dialect, rewrite=not depth)

    def plan(self, base: Environment | None, current: Environment | None) -> Plan:
        subject, session = self._subject, self._session
        sides = [side for side in (base, current) if side]
        tables = [
            self._variants.add(
                f"{side.name}'s table", side.relation(subject.id) or "", describe=True
            )
            for side in sides
        ]
        if base:
            stages, arrows = self._stages(base, with_inputs=bool(current))
        else:
            stages, arrows = [self._own(session.current)], []
        chains = [
            [
                self._variants.of(
                    f"{label}, {order}" if subject.constructs[sides[-1]] else label,
                    *(code, inputs, Hold(descending)),
                    describe=not descending,
                )
                for label, code, inputs in stages
            ]
            for descending, order in _ORDERS
        ]
        ends = {
            side: self._end(
                side, table, tuple(chain[0 if side is base else -1] for chain in chains)
            )
            for side, table in zip(sides, tables, strict=True)
        }
        chance = [value for side in sides for _, value in subject.volatile(side, "random")]
        return Plan(
            self._variants.all,
            self._key(),
            [*session.left_out(subject.id), *session.options.ignore_columns],
            chains,
            arrows,
            ends[base] if base else None,
            ends[current] if current else None,
            flips=self._flips(sides[-1]),
            holds_chance=all(
                value.use or (can_hold(value) and not self._depth) for value in chance
            ),
            holds_ties=all(
                not self._depth and c.can_break for s in sides for c in subject.constructs[s]
            ),
        )

    def _own(self, side: Environment) -> _Stage:
        return f"{side.name}'s SQL on its inputs", self._subject.code(side), {}

    def _stages(self, base: Environment, *, with_inputs: bool) -> tuple[list[_Stage], list[Arrow]]:
        """From base's SQL and inputs to current's SQL and, if asked, on to its inputs."""
        subject, current = self._subject, self._session.current
        inputs = sort_inputs(self._session, subject.id)
        changes = subject.changes(split=not self._depth)
        steps = [Arrow(changes=(change,)) for change in changes]
        if with_inputs and (self._depth == Depth.ENDS or (changes and inputs.fit_one_side_only)):
            steps = [Arrow(tuple(changes), inputs.differing, inputs.stamped)]
        elif with_inputs:
            moves = list(_input_arrows(inputs))
            # Current's SQL may read a column that base's inputs lack, but base's can read both.
            steps = [*moves, *steps] if inputs.gained_columns else [*steps, *moves]
        elif self._depth == Depth.ENDS:
            steps = []

        stages = [self._own(base)]
        code, moved = stages[0][1], set[str]()
        for step in steps:
            if step.changes:
                is_last = step.changes[-1] is changes[-1]
                code = (
                    subject.code(current)
                    if is_last
                    else step.changes[-1].code(shown=subject.case.masked)
                )
            moved |= {*step.inputs, *step.stamped}
            names = {
                side.relation(id) or "": (current if id in moved else base).relation(id) or ""
                for id in inputs.all
                for side in (base, current)
            }
            stages.append((self._label(step), code, names))
        if with_inputs:
            # Inputs that hold the same rows need no arrow of their own, and go with the last.
            if not steps:
                steps, stages = [Arrow()], [*stages, stages[0]]
            stages[-1] = self._own(current)
        return stages, steps

    def _label(self, step: Arrow) -> str:
        current = self._session.current.name
        reasons = (reason.subject for change in step.changes for reason in change.reasons)
        inputs = map(self._session.name, (*step.inputs, *step.stamped))
        return f"then with {current}'s {', '.join([*reasons, *inputs])}"

    def _end(self, side: Environment, table: int, fresh: tuple[int, ...]) -> End:
        subject, add = self._subject, self._variants.of
        label, code, _ = self._own(side)
        node = side.project.manifest[subject.id]
        end = End(
            side,
            table,
            fresh,
            as_written=add(f"{label}, ties left alone", code, {}, Hold(None)),
            build=None if timing.is_view(node) else subject.builds.get(side.role),
        )
        if any(not value.use for _, value in subject.volatile(side, "random")):
            high = add(f"{label}, other random values", code, {}, Hold(high=True))
            again = {**code, "": code[""] + "\n-- again"}
            end = replace(end, chance=(high, add(f"{label}, again", again, {}, Hold(high=None))))
        model = side.project.models[subject.id]
        # dbt adds a microbatch model's filter as it runs, so its SQL shows none.
        is_microbatch = node.config.get("incremental_strategy") == "microbatch"
        is_known = model.incremental_sql and not (model.incremental_problem or is_microbatch)
        if is_known and self._depth < Depth.ENDS:
            next_run = subject.code_of(read_program(side, subject.id, incremental=True))
            end = replace(end, next_run=add(f"{side.name}'s next run", next_run, {}, Hold()))
        if node.materialized == "incremental":
            end = replace(end, watermark=timing.watermark_of(side, subject.id))
        if self._depth:
            return end
        if any(c.tie.site.construct == "row_number()" for c in subject.constructs[side]):
            every = add(f"{label}, with every tied row", code, {}, Hold(candidates=True))
            end = replace(end, candidates=every)
        if not timing.is_view(node) and (instead := self._before_loads(side, end)):
            early = add(f"{label}, without later loads", code, {}, Hold(), instead=instead)
            end = replace(end, before_loads=early)
        return replace(end, replays=tuple(self._replays(end, is_view=timing.is_view(node))))

    def _before_loads(self, side: Environment, end: End) -> dict[str, str]:
        subject = self._subject
        if subject.case.masked:
            return {}
        now = subject.case.now
        return timing.before_late_loads(side, subject.id, end.build, subject.columns, now)

    def _replays(self, end: End, *, is_view: bool) -> Iterator[int]:
        """A view reads the clock when it is queried, but keeps a time that Jinja wrote."""
        subject, side = self._subject, end.side
        if not any(value.use or not is_view for _, value in subject.volatile(side, "clock")):
            return
        if end.build:
            # `run_started_at` is older than the model's own start.
            started = (side.artifacts and side.artifacts.started) or end.build.started
            times = [(started, time) for time in (end.build.started, end.build.completed)]
            orders = [False, True, None]
        else:
            rendered = side.rendered_at(subject.id)
            earlier = [subject.case.now - age for age in AGES]
            times = [(time, time) for time in [*earlier, *[rendered] * bool(side.artifacts)]]
            orders = [False]
        for written, read in times:
            code = subject.code(side, written)
            for descending in orders:
                hold = Hold(descending, time=None if is_view else read)
                yield self._variants.of(f"{side.name}'s SQL at {read:%F %T}", code, {}, hold)

    def _flips(self, side: Environment) -> dict[int, int]:
        constructs = self._subject.constructs[side]
        if self._depth or not 1 < len(constructs) <= _MAX_FLIPS:
            return {}
        label, code, _ = self._own(side)
        return {
            at: self._variants.of(
                f"{label}, only tie {at + 1} downwards",
                code,
                {},
                Hold(only=(c.unit_name, c.number)),
            )
            for at, c in enumerate(constructs)
        }

    def _key(self) -> Sequence[str]:
        compared = self._subject.compared
        if not compared:
            return self._session.key(self._subject.id)
        repeats = any(
            side["duplicated"] or side["null"] > 1 for side in (compared["keys"] or {}).values()
        )
        return [] if repeats else compared["key"]


def _input_arrows(inputs: Inputs) -> Iterator[Arrow]:
    yield from (Arrow(inputs=(id,)) for id in inputs.differing)
    if inputs.stamped:
        yield Arrow(stamped=inputs.stamped)
