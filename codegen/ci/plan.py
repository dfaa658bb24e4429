"""Chooses the set-up, and finds what would make its comparison unfair."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from codegen.ci.profile import (
    SCHEMA_VARIABLE,
    TARGETS,
    Profile,
    pull_request_targets,
    read_profile,
    required_variables,
)
from codegen.errors import ParityError
from codegen.project.dbt import Dbt
from codegen.project.manifest import Node
from codegen.project.model import Project
from codegen.project.rendering import Unreadable
from codegen.project.repository import repository_root
from codegen.project.settings import read_settings
from codegen.rules.env_vars import env_defaults
from codegen.rules.files import Files
from codegen.rules.scan import TAG, environment_dependent
from codegen.rules.sources import source_uses
from codegen.rules.templates import Templates
from codegen.rules.uses import Use
from codegen.wording import listing

SETUPS = {
    "production": "It compares what the pull request changes with production.",
    "merge-base": "It builds the merge base as pr_base and the branch as pr_current.",
    "clone": f"It clones production twice, and rebuilds the models tagged {TAG} in both.",
}
SMALL = 50
"""Below this many models, building a project twice costs little."""


@dataclass(frozen=True)
class Options:
    setup: str | None = None
    production: str | None = None
    """The name of production's target."""
    sample: str | None = None


@dataclass(frozen=True)
class Plan:
    project: Project
    dbt: Dbt
    repository: Path
    setup: str
    reason: str
    sample: str | None
    production: str
    profile: Profile
    targets: Mapping[str, Any]
    schema_suffix: str
    """A pull request's schemas start with pr_, its number, and this."""
    secrets: tuple[str, ...]
    """The environment variables that the workflow takes from the repository's secrets."""
    untaggable: tuple[str, ...]
    """The environment-dependent models of installed packages."""
    shared_snapshots: tuple[str, ...]
    """They have one table for all targets, which a pull request must not write to."""
    warnings: tuple[str, ...]


def plan(project: Project, dbt: Dbt, options: Options) -> Plan:
    manifest = project.manifest
    dependent = [manifest[id] for id in sorted(environment_dependent(project, dbt.vars))]
    setup, reason = _choose(options, dependent, sum(1 for _ in manifest.of_type("model")))
    profile = read_profile(dbt)
    named = (name for name in ("prod", "production", "prd") if name in profile.outputs)
    production = options.production or next(named, "prod")
    copied = next(
        (n for n in (production, dbt.target, profile.default) if n in profile.outputs), None
    )
    adapter = {"type": manifest.metadata.adapter_type}
    targets = pull_request_targets(profile.outputs[copied] if copied else adapter)
    if setup == "production":
        del targets["pr_base"]

    templates = Templates(project, dbt.vars)
    uses = list(_uses(project, templates))
    connections = [profile.outputs.get(name, target) for name, target in targets.items()]
    connections += [profile.outputs.get(production)] * (setup != "merge-base")
    needed = required_variables([connections, dict(read_settings(project.root).values)])
    needed |= {use.name for _, use in uses if use.kind == "env_var" and not use.has_default}
    needed |= {default.name for default in env_defaults(project, templates)}
    secrets = (name for name in needed - {SCHEMA_VARIABLE} if _is_secret_name(name))

    repository = repository_root(project.root) or project.root
    suffix = project.name[:20].lower()
    warnings = [
        *_branches_on_our_names(uses, suffix),
        *_project_warnings(project, setup, dependent, options),
    ]
    if setup != "merge-base" and production not in profile.outputs:
        warnings.append(f"The profile has no target {production}. Name yours with --production.")
    if not (profile.file and profile.file.resolve().is_relative_to(repository)):
        warnings.append(
            "The workflow needs a profiles.yml in the project's folder, with no secret."
        )
    snapshots = (n.name for n in manifest.of_type("snapshot") if n.config.get("target_schema"))
    return Plan(
        project=project,
        dbt=dbt,
        repository=repository,
        setup=setup,
        reason=reason,
        sample=options.sample,
        production=production,
        profile=profile,
        targets=targets,
        schema_suffix=suffix,
        secrets=tuple(sorted(secrets)),
        untaggable=tuple(n.name for n in dependent if n.package_name != project.name),
        shared_snapshots=tuple(sorted(snapshots)),
        warnings=tuple(dict.fromkeys(warnings)),
    )


def _choose(options: Options, dependent: list[Node], total: int) -> tuple[str, str]:
    if options.setup == "production" and options.sample:
        raise ParityError(
            "A sampled build cannot be compared with production, which holds all rows. "
            "Use --setup merge-base or --setup clone."
        )
    if options.setup:
        return options.setup, "--setup chose it."
    if dependent:
        found = f"Of {total:,} models, these depend on the target or the clock: {_some(dependent)}."
    elif options.sample:
        found = "A sampled build cannot be compared with production."
    else:
        return "production", "No model depends on the target or the clock."
    if total < SMALL:
        return "merge-base", f"{found} With under {SMALL} models, two builds cost little."
    return "clone", f"{found} With {SMALL} models or more, two whole builds cost too much."


def _uses(project: Project, templates: Templates) -> Iterator[tuple[str, Use]]:
    """Each with its place."""
    files = Files(project)
    for node in project.manifest.of_type("model"):
        with suppress(Unreadable):
            for use in templates.uses(node):
                yield f"{files.path(node)}:{files.line(node, use.offset)}", use
    for found in source_uses(project, templates):
        yield f"{found.file}:{found.line}", found.use


def _branches_on_our_names(uses: list[tuple[str, Use]], suffix: str) -> Iterator[str]:
    schemas = [f"pr_1_{suffix}_{role}" for role in TARGETS.values()]
    for place, use in uses:
        if use.kind == "target" and use.in_sql:
            ours = list(TARGETS) if use.name == "name" else [*TARGETS, *schemas]
            strings = (text.lower() for text in sorted(use.compared_with) if len(text) > 1)
            if hit := next((s for s in strings if any(s in name for name in ours)), None):
                yield (
                    f"{place} branches on {hit!r}, which is in the name of a pull request's "
                    "target or schema. That can make the two builds differ."
                )
            elif use.name == "name" and not use.condition:
                yield f"{place} writes target.name into its SQL, so the two builds can differ."


def _project_warnings(
    project: Project, setup: str, dependent: list[Node], options: Options
) -> Iterator[str]:
    manifest = project.manifest
    if "parity" not in read_settings(project.root).packages():
        yield "The workflow needs the parity package. Add it to packages.yml with its git URL."
    if untagged := [n for n in dependent if n.package_name == project.name and TAG not in n.tags]:
        yield f"Run `dbt-parity scaffold`, to give the tag {TAG} to {_some(untagged)}."
    if setup == "production" and dependent:
        yield f"These will differ from production in any build: {_some(dependent)}."
    if project.skipped:
        skipped = [manifest[entry.node] for entry in project.skipped]
        yield f"The choice does not count {_some(skipped)}. `dbt-parity scan` says why."
    read = {id for node in manifest.of_type("model") for id in node.depends_on.nodes}
    whole = [
        s for id, s in manifest.sources.items() if id in read and not s.config.get("event_time")
    ]
    if options.sample and whole:
        names = ", ".join(sorted(f"{source.source_name}.{source.name}" for source in whole))
        yield f"These sources have no event_time, so --sample reads all of them: {names}."


def _some(nodes: list[Node]) -> str:
    return listing(node.name for node in nodes)


def _is_secret_name(name: str) -> bool:
    """The runner sets its own variables, and GitHub allows only these names."""
    return bool(
        re.fullmatch(r"(?!GITHUB_|RUNNER_|CI$|HOME$|USER$|PATH$)[A-Za-z_]\w*", name, re.ASCII)
    )
