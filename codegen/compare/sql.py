"""Renders models as they come to be needed, which for most equal models is never."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from codegen.compare.sides import Environment
from codegen.project.compiling import Request, render_models
from codegen.project.dbt import OnProgress
from codegen.project.model import Project


def with_sql(
    sides: Sequence[Environment],
    ids: Collection[str],
    on_progress: OnProgress,
    *,
    incremental_branches: bool,
) -> list[Environment]:
    """The sides, with these models in their projects."""
    requests = (_request(side, ids, incremental_branches) for side in sides)
    rendered = render_models(
        *requests, incremental_branches=incremental_branches, on_progress=on_progress
    )
    return list(map(_with_models, sides, rendered, strict=True))


def _request(side: Environment, ids: Collection[str], incremental_branches: bool) -> Request:
    nodes = [
        node
        for node in side.parsed.manifest.of_type("model")
        if node.unique_id in ids
        and (
            node.unique_id not in side.project.models
            or (incremental_branches and node.materialized == "incremental")
        )
    ]
    return Request(side.copy, side.parsed, nodes)


def _with_models(side: Environment, new: Project) -> Environment:
    known = side.project
    if side.artifacts:
        new = side.artifacts.as_built(new)
    models, skipped = {**known.models, **new.models}, (*new.skipped, *known.skipped)
    return replace(side, project=replace(known, models=models, skipped=skipped))
