"""The columns that only hold a build's clock, which no two builds agree on."""

import re
from collections.abc import Iterable, Mapping
from functools import cache

from sqlglot import exp
from sqlglot.errors import SqlglotError

from codegen.compare.sides import Environment
from codegen.project.graph import ancestors, parents_first
from codegen.project.macros import MacroIndex
from codegen.project.model import Model
from codegen.project.relations import read_instead
from codegen.project.rendering import EPHEMERAL_PREFIX, Rendering, Unreadable
from codegen.rules.volatile import stamp_columns

# A match costs only the rendering of a model.
_MAY_READ_CLOCK = re.compile(
    r"(?i)current_(date|time|local)|now(64)?\b|today|yesterday|localtime|getdate|utc|cur(date|time)"
    r"|sys(date|time)|_timestamp\s*\(|timeofday|run_started_at|invocation_id|modules\W+datetime"
)


def may_have_stamps(side: Environment, ids: Iterable[str]) -> set[str]:
    """Of these models and their ancestors, going by their text alone."""
    manifest = side.project.manifest
    macros = MacroIndex(manifest)
    in_vars = _MAY_READ_CLOCK.search(f"{side.variables} {side.copy.settings.values.get('vars')}")
    reads_clock = cache(
        lambda text: bool(_MAY_READ_CLOCK.search(text) or (in_vars and "var(" in text))
    )

    @cache
    def is_suspect(id: str) -> bool:
        node = manifest.nodes.get(id)
        if not node or node.resource_type != "model":
            return False
        texts = [raw := node.raw_code or "", *(macro.macro_sql for macro in macros.reachable(raw))]
        return any(map(reads_clock, texts)) or any(map(is_suspect, node.depends_on.nodes))

    return set(filter(is_suspect, parents_first([manifest], ancestors([manifest], ids))))


def stamps(side: Environment, ids: Iterable[str]) -> dict[str, set[str]]:
    """For these models and their ancestors, in lower case. Those passed on from a parent count."""
    manifests = [side.project.manifest]
    found: dict[str, set[str]] = {}

    def of(id: str) -> set[str]:
        if id not in found:
            model = side.project.models.get(id)
            stamped = {
                parent.relation_name or f"{EPHEMERAL_PREFIX}{parent.alias or parent.name}": columns
                for parent in (side.project.manifest.parents(model.node) if model else ())
                if (columns := of(parent.unique_id))
            }
            found[id] = (
                own_stamps(side, model) | _passed_on(side, model, stamped) if model else set()
            )
        return found[id]

    for id in parents_first(manifests, ancestors(manifests, ids)):
        of(id)
    return found


def own_stamps(side: Environment, model: Model) -> set[str]:
    try:
        columns = stamp_columns(side.project.rendering(model), side.templates.uses(model.node))
    except Unreadable:
        return set()
    return {column.lower() for column in columns}


def _passed_on(side: Environment, model: Model, stamped: Mapping[str, set[str]]) -> set[str]:
    """Reads the model as if it stamped its parents' rows itself."""
    if not stamped:
        return set()
    dialect = side.project.dialect

    def select(columns: set[str]) -> str:
        items = (exp.alias_(exp.CurrentTimestamp(), column) for column in sorted(columns))
        return exp.select("*", *items).from_("parent").sql(dialect)

    selects = {relation: select(columns) for relation, columns in stamped.items()}
    try:
        sql = read_instead(side.project.rendering(model).sql, dialect, selects)
        return {column.lower() for column in stamp_columns(Rendering("", sql, dialect))}
    except Unreadable, SqlglotError:
        return set()
