"""What `diagnose` would run. Nothing is sent to the warehouse, but what the models' Jinja asks."""

from dataclasses import dataclass
from datetime import UTC, datetime

from codegen.compare.options import Options
from codegen.compare.session import session
from codegen.compare.sides import Side
from codegen.diagnose import timing
from codegen.diagnose.planner import Depth, plans
from codegen.diagnose.subject import Case, Subject
from codegen.diagnose.ties import MARKS
from codegen.project.dbt import OnProgress, Selection
from codegen.project.graph import ancestors
from codegen.project.rendering import Unreadable


@dataclass(frozen=True)
class Select:
    label: str
    sql: str


@dataclass(frozen=True)
class Intent:
    node: str
    name: str
    relations: tuple[str, ...]
    """Those to be compared, base's first."""
    key: tuple[str, ...]
    left_out: tuple[str, ...]
    selects: tuple[Select, ...]
    """The variants of the experiment, if all of its inputs turn out to differ."""
    problem: str | None = None


def dry_run(
    base: Side | None,
    current: Side,
    selection: Selection,
    options: Options,
    on_progress: OnProgress,
) -> list[Intent]:
    with session(base, current, selection, options, on_progress) as opened:
        opened.warehouse.assume_same_access()
        opened.render(ancestors(opened.manifests, opened.selected))
        case = Case(opened, datetime.now(UTC), masked=True)
        return [_intent(case, id) for id in opened.selected]


def _intent(case: Case, id: str) -> Intent:
    opened = case.session
    subject = Subject(
        case, id, {side.role: timing.build_of(side, id, None) for side in opened.sides}
    )
    relations = tuple(filter(None, (side.relation(id) for side in opened.sides)))
    selects, problem = [], None
    try:
        for plan in plans(subject, Depth.FULL) if len(relations) == len(opened.sides) else ():
            for variant in plan.variants:
                sql = f"select * from {variant.sql}" if variant.sql in relations else variant.sql
                for mark in MARKS:
                    sql = sql.replace(mark, "")
                selects.append(Select(variant.label, opened.redactor.without_env(sql)))
    except Unreadable as error:
        problem = opened.redactor.message(str(error))
    key, left_out = tuple(opened.key(id)), tuple(opened.left_out(id))
    return Intent(id, subject.name, relations, key, left_out, tuple(selects), problem)
