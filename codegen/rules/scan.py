"""Runs the rules over a project."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from codegen.project.manifest import Node
from codegen.project.model import Model, Project, Skipped
from codegen.project.rendering import TOO_DEEP, Unreadable
from codegen.rules.catalog import RULES
from codegen.rules.checks import environment
from codegen.rules.checks.late_rows import watermarks
from codegen.rules.checks.subject import Analysis, Subject
from codegen.rules.checks.ties import ties
from codegen.rules.finding import Finding
from codegen.rules.parallel import in_parallel
from codegen.rules.sources import SourceUse, source_uses
from codegen.rules.suppressions import suppressions

TAG = "environment_dependent"
"""The dbt tag of the models that `environment_dependent` finds."""

type _Check = Callable[[Subject], Iterable[Finding]]

_CHECKS: dict[_Check, set[str]] = {
    ties: {"order-may-tie", "order-is-arbitrary"},
    watermarks: {"watermark-skips-rows"},
    environment.env_var_defaults: {"env-var-default"},
    environment.targets: {"target-dependent"},
    environment.clocks: {"clock-dependent"},
    environment.random_values: {"random-value"},
}
_ENVIRONMENT = {"target-dependent", "clock-dependent"}


@dataclass(frozen=True)
class Scan:
    models: tuple[str, ...]
    """Those that were looked at, in whole or in part."""
    findings: tuple[Finding, ...]
    notes: tuple[Finding, ...]
    """What looks like a hazard, and moves no row."""
    suppressed: tuple[Finding, ...]
    skipped: tuple[Skipped, ...]
    warnings: tuple[str, ...] = ()
    """Suppression comments that have no effect."""
    in_baseline: tuple[Finding, ...] = ()


def scan(
    project: Project,
    rules: Collection[str] = RULES,
    *,
    variables: Mapping[str, Any] | None = None,
    only: Collection[str] | None = None,
) -> Scan:
    """With `only`, it looks at those models and at the sources that they read."""
    analysis = Analysis(project, variables)
    models = [model for id, model in project.models.items() if only is None or id in only]
    skipped = [entry for entry in project.skipped if only is None or entry.node in only]
    checks = [check for check, names in _CHECKS.items() if not names.isdisjoint(rules)]
    located = _source_uses(analysis, only)
    found = set(environment.source_findings(analysis, located))
    for findings, reasons in in_parallel(partial(_scan_model, analysis, checks), models):
        found |= findings
        skipped += reasons
    wanted = sorted(finding for finding in found if finding.rule in rules)
    accepted = {f for f in wanted if not f.harmless and _is_suppressed(f, analysis)}
    nodes = [*(model.node for model in models), *(use.source for use in located)]
    return Scan(
        models=tuple(model.node.unique_id for model in models),
        findings=tuple(f for f in wanted if not f.harmless and f not in accepted),
        notes=tuple(f for f in wanted if f.harmless),
        suppressed=tuple(sorted(accepted)),
        skipped=tuple(dict.fromkeys(skipped)),
        warnings=tuple(dict.fromkeys(w for node in nodes for w in _warnings(node, analysis))),
    )


def environment_dependent(project: Project, variables: Mapping[str, Any] | None = None) -> set[str]:
    """The models whose rows depend on the target or the clock, suppressed or not.

    A window of the clock in an incremental branch is not counted: it only says what is new.
    """
    result = scan(project, _ENVIRONMENT, variables=variables)
    found = (*result.findings, *result.suppressed)
    own = {f.node for f in found if f.node in project.models and not f.incremental_only}
    located = _source_uses(Analysis(project, variables), None)
    chosen = {one.source.unique_id for one in located if environment.is_target_choice(one.use)}
    return own | {id for id, m in project.models.items() if chosen & set(m.node.depends_on.nodes)}


def _scan_model(
    analysis: Analysis, checks: list[_Check], model: Model
) -> tuple[set[Finding], list[Skipped]]:
    """A rule that cannot read the model does not stop the others."""
    subject = Subject(analysis, model)
    found: set[Finding] = set()
    reasons = []
    if model.incremental_problem and not model.incremental_sql:
        reasons.append(f"only its full refresh was scanned, as {model.incremental_problem}")
    for check in checks:
        try:
            found.update(check(subject))
        except Unreadable as error:
            reasons.append(str(error))
        except RecursionError:
            reasons.append(TOO_DEEP)
    return found, [Skipped(model.node.unique_id, reason) for reason in reasons]


def _source_uses(analysis: Analysis, only: Collection[str] | None) -> list[SourceUse]:
    project = analysis.project
    read = {
        id for model in only or project.models for id in project.manifest[model].depends_on.nodes
    }
    sources = [
        source
        for id, source in project.manifest.sources.items()
        if id in read or (only is None and source.package_name == project.name)
    ]
    return list(source_uses(project, analysis.templates, sources))


def _is_suppressed(finding: Finding, analysis: Analysis) -> bool:
    """By a comment at its line, or by one anywhere in a macro on its way."""
    own = suppressions(analysis.files.text(analysis.project.manifest[finding.node]))
    if any(s.accepts(finding.rule) and finding.line in s.covers for s in own):
        return True
    ids = (
        f"macro.{name}" if "." in name else f"macro.{finding.node.split('.')[1]}.{name}"
        for name in finding.macros
    )
    macros = filter(None, map(analysis.project.manifest.macros.get, ids))
    return any(s.accepts(finding.rule) for macro in macros for s in suppressions(macro.macro_sql))


def _warnings(node: Node, analysis: Analysis) -> Iterator[str]:
    for comment in suppressions(analysis.files.text(node)):
        where = f"{analysis.files.path(node)}:{comment.line}"
        if not comment.rules or not comment.reason:
            yield f"{where}: this comment is not applied. Write `parity: ignore[rule] the reason`."
        yield from (f"{where}: there is no rule {r}." for r in comment.rules if r not in RULES)
