"""What each model and source should have: the planners' tests, and the tag."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from codegen.project.manifest import Node
from codegen.project.model import Model, Project, Skipped
from codegen.project.rendering import TOO_DEEP, Unreadable
from codegen.rules.parallel import in_parallel
from codegen.rules.scan import TAG, environment_dependent
from codegen.rules.templates import Templates
from codegen.scaffold import env_vars, ties, watermarks
from codegen.scaffold.baseline import Baseline
from codegen.scaffold.entries import Wanted
from codegen.scaffold.generated import GeneratedTest
from codegen.scaffold.own_tests import (
    NO_WATERMARK_GAP,
    REQUIRED_ENV_VARS,
    UNIQUE_COMBINATION,
    UNIQUE_ORDER,
    WrittenTest,
)

type Planned = Iterable[GeneratedTest | Skipped]


@dataclass(frozen=True)
class Options:
    use: frozenset[str] = frozenset()
    """The packages to write on. Where none is named, a model keeps the one that it has."""
    severity: str | None = None
    include_no_full_refresh: bool = False
    variables: Mapping[str, Any] = field(default_factory=dict)
    baseline: Baseline | None = None
    """Set to have validation models written."""


def plan(
    project: Project,
    templates: Templates,
    options: Options,
    own_tests: Callable[[Node], Sequence[WrittenTest]],
    *,
    whole_project: bool,
) -> tuple[list[Wanted], list[Skipped]]:
    env_tests = env_vars.plan(project, templates)
    dependent = environment_dependent(project, options.variables)
    present = {id: {test.test for test in own_tests(m.node)} for id, m in project.models.items()}
    plans = in_parallel(
        lambda id: _plan_model(project, project.models[id], options, present[id]), list(present)
    )
    wanted, skipped = [], list(project.skipped)
    for (id, model), (planned, decided) in zip(project.models.items(), plans, strict=True):
        skipped += [one for one in planned if isinstance(one, Skipped)]
        tests = [one for one in (*planned, env_tests.get(id)) if isinstance(one, GeneratedTest)]
        tagged: bool | None = id in dependent
        if not tagged and TAG in model.node.tags and not _is_readable(project, model):
            tagged = None
        wanted.append(Wanted(model.node, tests, {*decided, REQUIRED_ENV_VARS}, tagged))

    read = {id for model in project.models.values() for id in model.node.depends_on.nodes}
    for id, source in project.manifest.sources.items():
        if source.package_name == project.name and (whole_project or id in read):
            tests = [env_tests[id]] if id in env_tests else []
            wanted.append(Wanted(source, tests, {REQUIRED_ENV_VARS}))
    return wanted, skipped


def _plan_model(
    project: Project, model: Model, options: Options, present: set[str]
) -> tuple[Planned, set[str]]:
    """What the planners say, and the kinds of test of which the model needs no others."""
    id = model.node.unique_id
    planned: list[GeneratedTest | Skipped] = []
    decided: set[str] = set()
    for kinds, planner in _PLANNERS.items():
        try:
            planned += (found := list(planner(project, model, options, present)))
        except Unreadable as reason:
            planned.append(Skipped(id, str(reason)))
        except RecursionError:
            planned.append(Skipped(id, TOO_DEEP))
        else:
            is_declined = any(isinstance(one, Skipped) for one in found)
            if not (is_declined and present.intersection(kinds)) or _is_readable(project, model):
                decided.update(kinds)
    return planned, decided


def _ties(project: Project, model: Model, options: Options, present: set[str]) -> Planned:
    kept = UNIQUE_COMBINATION in present and "parity" not in options.use
    return ties.plan(project, model, use_dbt_utils=kept or "dbt_utils" in options.use)


def _watermarks(project: Project, model: Model, options: Options, present: set[str]) -> Planned:
    # Asking once is enough, so that `--check` needs no flags.
    include = options.include_no_full_refresh or NO_WATERMARK_GAP in present
    return watermarks.plan(project, model, include_no_full_refresh=include)


_PLANNERS = {(UNIQUE_ORDER, UNIQUE_COMBINATION): _ties, (NO_WATERMARK_GAP,): _watermarks}


def _is_readable(project: Project, model: Model) -> bool:
    """A model that cannot be read keeps what it has: nothing shows that it needs it no more."""
    try:
        return bool(project.rendering(model).tree)
    except Unreadable:
        return False
