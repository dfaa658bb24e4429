"""A model's inputs: which of them differ, and the cause to report for one that moved rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from codegen.compare.result import Rows
from codegen.compare.run import differences, schemas_differ
from codegen.compare.session import Session
from codegen.compare.sides import IDENTITY, Environment
from codegen.diagnose.commands import rebuild
from codegen.diagnose.result import Cause
from codegen.rules.sources import SourceUse, source_uses
from codegen.wording import listing


@dataclass(frozen=True)
class Inputs:
    all: tuple[str, ...]
    """Those that each side has a readable relation for."""
    differing: tuple[str, ...]
    """Those that are not known to hold the same rows."""
    stamped: tuple[str, ...]
    gained_columns: bool
    fit_one_side_only: bool
    """Columns were gained and lost, so neither side's SQL may run on the other's inputs."""


def sort_inputs(session: Session, id: str) -> Inputs:
    results: dict[str, Mapping[str, Any] | None] = {}
    for parent in session.parents(id):
        outcome = session.outcomes.get(parent)
        if all(side.relation(parent) for side in session.sides) and not (outcome and outcome.error):
            results[parent] = outcome.value if outcome else None
    pairs = {parent: result for parent, result in results.items() if session.is_pair(parent)}
    same = {parent for parent, result in pairs.items() if _is_same(session, parent, result)}
    schemas = [result["schema"] for result in pairs.values() if result]
    gained, lost = (any(s[f"only_in_{role}"] for s in schemas) for role in ("current", "base"))
    return Inputs(
        tuple(results),
        tuple(parent for parent in pairs if parent not in same),
        tuple(parent for parent in pairs if parent in same and session.left_out(parent)),
        gained,
        gained and lost,
    )


def input_cause(session: Session, id: str, rows: int) -> Cause:
    node, name = session.node(id), session.name(id)
    how = _how_it_differs(session, id)
    if node.resource_type == "model":
        evidence = f"From {name}, which differs{how}."
        return Cause(
            "inherited", rows, evidence, f"Fix {name}, then rebuild this model.", upstream=id
        )
    if node.resource_type == "source":
        return _source_location(session, id, rows)
    evidence = f"The {node.resource_type} {name} holds other rows{how}."
    fix = "\n".join(
        rebuild(session, id, side, full=node.resource_type == "seed") for side in session.sides
    )
    if node.resource_type == "snapshot":
        evidence += " A snapshot keeps what each side saw when it ran."
        fix = f"Copy one side's {name} to the other, then rebuild."
    return Cause("source-data", rows, evidence, fix, location=node.file, upstream=id)


def _is_same(session: Session, id: str, result: Mapping[str, Any] | None) -> bool:
    """A tolerance, or a column that the user left out, may hide a difference."""
    if not result or schemas_differ(result) or Rows(**result["rows"]).differing:
        return False
    hidden = {column.lower() for column in result["ignored"]} - set(session.left_out(id))
    is_exact = all(step["status"] != "differs" for step in result["steps"])
    return result["verdict"] == "pass" and is_exact and not hidden


def _how_it_differs(session: Session, id: str) -> str:
    outcome = session.outcomes.get(id)
    if not outcome or not outcome.value:
        return ""
    parts = ["other columns"] * schemas_differ(outcome.value)
    parts += differences(Rows(**outcome.value["rows"]), session.current.name)
    return f" ({', '.join(parts)})" if parts else ""


def _source_location(session: Session, id: str, rows: int) -> Cause:
    name, sides = session.name(id), session.sides
    nodes = [side.project.manifest[id] for side in sides]
    lines = [f"The source {name} differs{_how_it_differs(session, id)}."]
    if nodes[0].relation_name != nodes[1].relation_name:
        lines.append(", and ".join(f"{s.name} reads {s.relation(id)}" for s in sides) + ".")
    if fields := session.warehouse.differences:
        as_whom = "as" if set(fields) <= set(IDENTITY) else "with"
        lines.append(f"The targets connect {as_whom} another {listing(fields)}.")
    fix = f"Point both targets at one {name}, then: {rebuild(session, id, session.current)}"
    location = nodes[1].file
    current = session.current
    for found in source_uses(current.project, current.templates, nodes[1:]):
        if getattr(nodes[0], found.field) == getattr(nodes[1], found.field):
            continue
        unset = [side for side in sides if _falls_back(side, found)]
        if len(unset) == len(sides):
            continue
        location = f"{found.file}:{found.line}"
        lines.append(_origin(found, unset))
        if unset and found.use.kind == "env_var":
            fix = (
                f"{found.use.name}=<{found.field}> {rebuild(session, id, unset[0])}\n"
                "Take the default out, and a missing variable will stop the build."
            )
    evidence = "\n".join(dict.fromkeys(lines))
    return Cause("source-location", rows, evidence, fix, location=location, upstream=id)


def _origin(found: SourceUse, unset: list[Environment]) -> str:
    use = found.use
    what = (
        f"target.{use.name}" if use.kind == "target" else f"{use.kind.replace('_', ' ')} {use.name}"
    )
    default = f" {unset[0].name} does not set it, and fell back to its default." if unset else ""
    return f"Its {found.field} comes from the {what}.{default}"


def _falls_back(side: Environment, found: SourceUse) -> bool:
    use, id = found.use, found.source.unique_id
    if not use.has_default or use.name in (side.env if use.kind == "env_var" else side.variables):
        return False
    # Without the variable, dbt has just rendered the default. Artifacts show what the run had.
    now = side.parsed.manifest.sources.get(id)
    return bool(now and getattr(now, found.field) == getattr(side.node(id), found.field))
