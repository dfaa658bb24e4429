"""`diagnose`: compare, then find the cause of each difference.

It asks the warehouse in at most four rounds, however many models there are: the comparison, a
survey of the inputs of what differs, the experiments, and what their results give rise to.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from codegen.compare.jobs import Job
from codegen.compare.options import DEFAULTS, Options
from codegen.compare.result import NodeComparison
from codegen.compare.run import compared_nodes, comparison
from codegen.compare.session import Session, session
from codegen.compare.sides import Side
from codegen.diagnose import apart, ranking, timing
from codegen.diagnose.commands import deploy
from codegen.diagnose.experiments import Finding, investigate
from codegen.diagnose.result import Cause, Diagnosis
from codegen.diagnose.subject import Case, Subject
from codegen.project.dbt import EVERYTHING, OnProgress, Selection, no_progress
from codegen.project.graph import ancestors
from codegen.project.model import Skipped

_SEE_THROUGH = "view", "ephemeral"


def diagnose(
    base: Side | None,
    current: Side,
    selection: Selection = EVERYTHING,
    options: Options = DEFAULTS,
    on_progress: OnProgress = no_progress,
) -> Diagnosis:
    """Without `base`, checks `current` against its own SQL."""
    options = replace(options, chain={"on_schema_mismatch": "fail", **options.chain})
    with session(base, current, selection, options, on_progress) as opened:
        case = Case(opened, datetime.now(UTC))
        return _between(case) if base else _alone(case)


def _between(case: Case) -> Diagnosis:
    opened = case.session
    opened.compare("Comparing models", opened.selected)
    suspects = _differing(opened, opened.selected)
    upstream = ancestors(opened.manifests, suspects) - opened.outcomes.keys()
    subjects = _survey(case, suspects, upstream)
    models = [id for id in opened.outcomes if opened.node(id).resource_type == "model"]
    differing = _differing(opened, models)
    # An experiment sees through views and ephemeral models.
    above = (opened.node(id) for id in ancestors(opened.manifests, differing))
    opened.render({*differing, *(n.unique_id for n in above if n.materialized in _SEE_THROUGH)})
    findings = investigate(opened, [subjects[id] for id in differing])

    # A model that was not selected is shown if a selected one inherits from it.
    shown, todo = set(opened.selected), list(opened.selected)
    for id in todo:
        causes = findings[id].causes if id in findings else ()
        new = {c.upstream for c in causes if c.kind == "inherited" and c.upstream} - shown
        shown |= new
        todo += new
    nodes = compared_nodes(opened, shown)
    found = {
        node.node: findings[node.node].causes
        if node.node in findings
        else [_one_sided(opened, node)]
        for node in nodes
        if node.verdict in ("fail", "warn")
    }
    notes = [apart.NOTE] if findings and not opened.warehouse.is_shared else []
    return _diagnosis(opened, nodes, found, [*notes, *_notes(opened, findings)])


def _alone(case: Case) -> Diagnosis:
    opened = case.session
    side = opened.current
    jobs = {id: Job("columns_of", {"source": side.relation(id)}) for id in opened.selected}
    subjects = _survey(case, opened.selected, set(), jobs)
    findings = investigate(opened, [subjects[id] for id in opened.selected])
    nodes = [finding.verdict for finding in findings.values() if finding.verdict]
    causes = {id: finding.causes for id, finding in findings.items() if finding.causes}
    diagnosis = _diagnosis(opened, nodes, causes, _notes(opened, findings))
    skipped = tuple(Skipped(id, f.problem or "") for id, f in findings.items() if not f.verdict)
    return replace(diagnosis, comparison=replace(diagnosis.comparison, skipped=skipped))


def _differing(opened: Session, ids: Iterable[str]) -> list[str]:
    results = {id: outcome.value for id in ids if (outcome := opened.outcomes.get(id))}
    return [id for id, result in results.items() if result and result["verdict"] != "pass"]


def _survey(
    case: Case,
    suspects: Sequence[str],
    upstream: set[str],
    columns: Mapping[str, Job] | None = None,
) -> dict[str, Subject]:
    """Compares the inputs that have not been, and asks tables when they were built."""
    opened = case.session
    ids = [*suspects, *(id for id in upstream if opened.node(id).resource_type == "model")]
    stamps = {
        side: {
            f"{side.role} {id}": job
            for id in ids
            if side.relation(id) and (job := timing.stamp_job(side, id))
        }
        for side in opened.sides
    }
    answers = opened.compare(
        "Comparing inputs",
        upstream,
        {**stamps[opened.current], **(columns or {})},
        stamps[opened.base] if opened.base else {},
    )

    def subject(id: str) -> Subject:
        builds = {
            s.role: timing.build_of(s, id, answers.get(f"{s.role} {id}")) for s in opened.sides
        }
        lists: list[Any] = [answers[id].value or ()] if id in answers else []
        if (outcome := opened.outcomes.get(id)) and outcome.value:
            lists = [outcome.value["schema"][side.role] for side in opened.sides]
        names = [frozenset(column["name"].lower() for column in found) for found in lists]
        return Subject(case, id, builds, frozenset.intersection(*names or [frozenset()]))

    return {id: subject(id) for id in ids}


def _one_sided(opened: Session, node: NodeComparison) -> Cause:
    only, other = opened.sides[:: -1 if node.current_relation else 1]
    file = opened.node(node.node).file
    is_known = other.node(node.node) or node.node in (other.project.manifest.disabled or {})
    if not is_known or only.commit != other.commit:
        evidence = f"Only {only.name}'s code builds {node.name}."
        return Cause("model-changed", 0, evidence, deploy(opened, node.node), location=file)
    evidence = f"Its `enabled` or `materialized` config gives it a relation in {only.name} alone."
    settle = "The config may depend on the target, a var or an env var."
    return Cause("target-branch", 0, evidence, f"--exclude {node.name}", False, file, settle=settle)


def _notes(opened: Session, findings: Mapping[str, Finding]) -> list[str]:
    return [
        f"Only a plainer experiment ran on {opened.name(id)}: {finding.problem}"
        for id, finding in findings.items()
        if finding.problem and finding.readings
    ]


def _diagnosis(
    opened: Session,
    nodes: Sequence[NodeComparison],
    causes: Mapping[str, Sequence[Cause]],
    notes: Sequence[str],
) -> Diagnosis:
    compared = comparison(opened, nodes)
    roots = ranking.roots(compared, causes)
    frozen = {id: tuple(found) for id, found in causes.items()}
    return Diagnosis(compared, ranking.answer(compared, causes, roots), frozen, roots, tuple(notes))
