"""The columns that only hold a build's clock, which no two builds agree on."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from sqlglot import exp
from sqlglot.errors import SqlglotError

from codegen.project.graph import ancestors, parents_first
from codegen.project.model import Model, Project
from codegen.project.relations import read_instead
from codegen.project.rendering import EPHEMERAL_PREFIX, Rendering, Unreadable
from codegen.rules.templates import Templates
from codegen.rules.volatile import stamp_columns

_BUILT_WHOLE = "table", "view", "ephemeral"
_TICKS_WITHIN_A_QUERY = re.compile(r"(?i)clock_timestamp|timeofday|getdate|sysdate|now64")


@dataclass(frozen=True)
class Stamps:
    columns: set[str] = field(default_factory=set)
    """In lower case. Those passed on from a parent count."""
    single: set[str] = field(default_factory=set)
    """Those of them that hold one value. A table with more was built from other SQL."""


def stamps(project: Project, templates: Templates, ids: Iterable[str]) -> defaultdict[str, Stamps]:
    """For these models and their ancestors."""
    manifests = [project.manifest]
    found: defaultdict[str, Stamps] = defaultdict(Stamps)

    def of(id: str) -> Stamps:
        if id not in found and (model := project.rendered(id)):
            stamped = {
                parent.relation_name or f"{EPHEMERAL_PREFIX}{parent.alias or parent.name}": theirs
                for parent in project.manifest.parents(model.node)
                if (theirs := of(parent.unique_id)).columns
            }
            found[id] = _stamps(project, templates, model, stamped)
        return found[id]

    for id in parents_first(manifests, ancestors(manifests, ids)):
        of(id)
    return found


def own_stamps(project: Project, templates: Templates, model: Model) -> set[str]:
    try:
        columns = stamp_columns(project.rendering(model), templates.uses(model.node))
    except Unreadable, RecursionError:
        return set()
    return {column.lower() for column in columns}


def _stamps(
    project: Project, templates: Templates, model: Model, stamped: Mapping[str, Stamps]
) -> Stamps:
    own = own_stamps(project, templates, model)
    columns = own | _passed_on(project, model, stamped)
    if (
        model.node.materialized not in _BUILT_WHOLE
        or "incremental" in (model.node.raw_code or "")  # in another target
        or _TICKS_WITHIN_A_QUERY.search(model.sql)
        or (stamped and "union" in model.sql.lower())
    ):
        return Stamps(columns)
    parents_are_single = all(parent.single == parent.columns for parent in stamped.values())
    return Stamps(columns, columns if parents_are_single else own)


def _passed_on(project: Project, model: Model, stamped: Mapping[str, Stamps]) -> set[str]:
    """Reads the model as if it stamped its parents' rows itself."""
    if not stamped:
        return set()
    dialect = project.dialect

    def select(columns: set[str]) -> str:
        items = (exp.alias_(exp.CurrentTimestamp(), column) for column in sorted(columns))
        return exp.select("*", *items).from_("parent").sql(dialect)

    selects = {relation: select(parent.columns) for relation, parent in stamped.items()}
    try:
        sql = read_instead(project.rendering(model).sql, dialect, selects)
        return {column.lower() for column in stamp_columns(Rendering("", sql, dialect))}
    except Unreadable, SqlglotError, RecursionError:
        return set()
