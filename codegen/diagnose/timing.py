"""What is known of when a model was built, and when its inputs were loaded."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from sqlglot import exp
from sqlglot.errors import SqlglotError

from codegen.compare.artifacts import Build
from codegen.compare.jobs import Job, Outcome
from codegen.compare.sides import Environment
from codegen.diagnose.clock import moment
from codegen.diagnose.program import assemble, code_at, read_program
from codegen.project.graph import parents
from codegen.project.manifest import Node
from codegen.project.relations import read_instead
from codegen.project.rendering import Unreadable
from codegen.rules.files import Files
from codegen.rules.stamps import own_stamps
from codegen.rules.watermarks.columns import gap_columns
from codegen.rules.watermarks.filters import incremental_filters


@dataclass(frozen=True)
class Watermark:
    column: str
    location: str | None
    aggregates: bool
    """Whether a late row would change a stored row, and leave its watermark as it is."""


def stamp_job(side: Environment, id: str) -> Job | None:
    """A table that stamps its rows says when it was built. It is asked if no artifacts do."""
    model = side.project.models.get(id)
    if not model or is_view(model.node) or (side.artifacts and id in side.artifacts.builds):
        return None
    columns = sorted(own_stamps(side.project, side.templates, model))
    arguments = {"relation": side.relation(id), "columns": columns}
    return Job("_latest_value", arguments) if columns else None


def build_of(side: Environment, id: str, stamp: Outcome | None) -> Build | None:
    if side.artifacts and id in side.artifacts.builds:
        return side.artifacts.builds[id]
    try:
        time = datetime.fromisoformat(stamp.value if stamp and stamp.value else "")
    except ValueError:
        return None
    return Build(time, time)


def is_view(node: Node) -> bool:
    return node.materialized == "view"


def stored_inputs(side: Environment, id: str) -> list[Node]:
    """The sources and tables that a model reads, itself or through views."""
    manifest, found = side.project.manifest, {}
    todo = parents([manifest], id)
    for parent in todo:
        if is_view(manifest[parent]):
            todo += (p for p in parents([manifest], parent) if p not in todo)
        else:
            found[parent] = manifest[parent]
    return list(found.values())


def built_since(side: Environment, id: str) -> list[Node]:
    """The inputs that the side's last run built after this model, or built without it."""
    builds = side.artifacts.builds if side.artifacts else {}
    own = builds.get(id)
    manifest = side.project.manifest
    inputs = {node.unique_id for node in stored_inputs(side, id)} | set(parents([manifest], id))
    later = (p for p in sorted(inputs) if p in builds)
    return [manifest[p] for p in later if not own or builds[p].completed > own.completed]


def before_late_loads(
    side: Environment, id: str, build: Build | None, columns: frozenset[str], now: datetime
) -> dict[str, str]:
    """For each relation that the model reads: a select of it without the rows loaded since.

    With no build time, that is since the latest load time that the model's own table holds.
    """
    dialect, manifest = side.project.dialect, side.project.manifest

    def cutoff(field: str) -> str | None:
        if build:
            loaded = exp.cast(exp.Var(this=field), exp.DataType.Type.TIMESTAMPTZ)
            return f"{loaded.sql(dialect)} > {moment(build.started).sql(dialect)}"
        if field.strip('"`').lower() in columns:
            return f"{field} > (select max(built.{field}) from {side.relation(id)} as built)"
        return None

    def earlier(of: str) -> Iterator[tuple[str, str]]:
        for parent in map(manifest.__getitem__, parents([manifest], of)):
            name = parent.relation_name or ""
            if parent.loaded_at_field and (late := cutoff(parent.loaded_at_field)):
                yield name, f"select * from {name} where not coalesce({late}, false)"
            elif is_view(parent) and (inputs := dict(earlier(parent.unique_id))):
                sql = assemble(code_at(read_program(side, parent.unique_id), now))
                yield name, read_instead(sql, dialect, inputs)

    try:
        return dict(earlier(id))
    except Unreadable, SqlglotError:
        return {}


def watermark_of(side: Environment, id: str) -> Watermark | None:
    project, model = side.project, side.project.models[id]
    columns = gap_columns(project, model)
    if not columns.watermark:
        return None
    files = Files(project)
    lines = (files.line(model.node, f.raw_offset) for f in incremental_filters(project, model))
    location = next((f"{files.path(model.node)}:{line}" for line in lines), None)
    return Watermark(columns.watermark, location, bool(columns.measures))
