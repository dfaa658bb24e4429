"""One side of a comparison: what the user said about it, and what dbt then renders for it."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from codegen.compare.artifacts import Artifacts, read_artifacts
from codegen.compare.git_ref import checkout
from codegen.errors import ParityError
from codegen.project.dbt import Dbt, Selection
from codegen.project.manifest import VALIDATION_TAG, Node
from codegen.project.model import Project
from codegen.project.overlay import OWN_TESTS, Overlay, overlay
from codegen.project.parsing import Parsed, parse_project
from codegen.rules.templates import Templates

SERVER = "type", "host", "port", "account", "path", "attach", "server"
IDENTITY = "user", "role", "impersonate_service_account"
_FIELDS = "name", "schema", "database", *SERVER, *IDENTITY

# A disabled test carries the target into the manifest, which saves a start of dbt.
_PROBE = f"""\
{{% set fields = {{}} %}}
{{% for name in {json.dumps(_FIELDS)} if target.get(name) %}}
  {{% do fields.update({{name: target.get(name) | string}}) %}}
{{% endfor %}}
{{{{ config(enabled=false, meta={{'parity_target': fields}}) }}}}
select 1
"""


@dataclass(frozen=True)
class Side:
    dbt: Dbt
    """With the side's target, vars and env."""
    state: Path | None = None
    """The artifacts of the run that built it."""
    ref: str | None = None


@dataclass(frozen=True, eq=False)
class Environment:
    role: str
    """base or current"""
    name: str
    """What the reports call it: its target, unless both sides have the same one."""
    copy: Overlay
    target: Mapping[str, str]
    parsed: Parsed
    """The project as it is configured now, whatever the artifacts say."""
    project: Project
    artifacts: Artifacts | None
    commit: str | None

    def node(self, id: str) -> Node | None:
        manifest = self.project.manifest
        return manifest.nodes.get(id) or manifest.sources.get(id)

    def relation(self, id: str) -> str | None:
        node = self.node(id)
        return node.relation_name if node and node.materialized != "ephemeral" else None

    @property
    def selected(self) -> list[str]:
        """The selected models that have a relation. A validation model holds only a verdict."""
        ids = (node.unique_id for node in self.parsed.selected if VALIDATION_TAG not in node.tags)
        return [id for id in ids if self.relation(id)]

    @property
    def variables(self) -> Mapping[str, Any]:
        return self.copy.dbt.vars

    @cached_property
    def env(self) -> Mapping[str, str]:
        return {**os.environ, **self.copy.dbt.env}

    @cached_property
    def templates(self) -> Templates:
        return Templates(self.project, self.variables)

    def rendered_at(self, id: str) -> datetime:
        """When Jinja read the clock for a model's SQL."""
        if self.artifacts and self.artifacts.sql_of(id) is not None and self.artifacts.started:
            return self.artifacts.started
        return datetime.now(UTC)


@contextmanager
def environments(sides: Mapping[str, Side], selection: Selection) -> Iterator[list[Environment]]:
    """Parses the sides, by role and current last, at the same time. No model is rendered yet."""
    with ExitStack() as stack:
        opened = [_open(stack, role, side) for role, side in sides.items()]
        read = at_once(lambda side: _parse(side, selection), opened)
        is_unclear = len({side.name for side in read}) < len(read)
        yield [replace(side, name=side.role) for side in read] if is_unclear else read


@dataclass(frozen=True)
class _Opened:
    role: str
    copy: Overlay
    artifacts: Artifacts | None
    commit: str | None


def _open(stack: ExitStack, role: str, side: Side) -> _Opened:
    artifacts = read_artifacts(side.state) if side.state else None
    recorded = artifacts.variables if artifacts else None
    dbt = replace(side.dbt, vars={**(recorded or {}), **side.dbt.vars})
    code = stack.enter_context(checkout(dbt, side.ref)) if side.ref else None
    copy = stack.enter_context(overlay(replace(dbt, project_dir=code.project_dir) if code else dbt))
    # dbt still runs in the user's folder, where a profile's relative paths lead.
    copy = replace(copy, dbt=dbt)
    if artifacts and artifacts.manifest.metadata.project_name != copy.settings.name:
        raise ParityError(f"{side.state} holds the artifacts of another project.")
    if artifacts and not code:
        artifacts.restore_code(copy)
    copy.write(f"{OWN_TESTS}/parity_target.sql", _PROBE)
    return _Opened(role, copy, artifacts, code.commit if code else None)


def _parse(side: _Opened, selection: Selection) -> Environment:
    # A selection is of the current side's models. Without one, those that only base has count too.
    if side.role == "current" or not selection.select:
        parsed = parse_project(side.copy, selection, packages=True)
    else:
        parsed = replace(parse_project(side.copy, packages=True), selected=())
    (probe,) = (parsed.manifest.disabled or {})[f"test.{side.copy.settings.name}.parity_target"]
    target = probe["config"]["meta"]["parity_target"]
    if "path" in target and ":" not in target["path"]:  # a file, and not md: or :memory:
        target["path"] = str((side.copy.dbt.project_dir / target["path"]).resolve())
    project = Project(side.copy.settings.root, parsed.manifest, {})
    if side.artifacts:
        project = side.artifacts.as_built(project)
    if side.artifacts and side.role == "base" and not selection:
        # The run may have built models whose files are gone, which dbt cannot list.
        parsed = replace(parsed, selected=tuple(project.manifest.of_type("model")))
    return Environment(
        side.role, target["name"], side.copy, target, parsed, project, side.artifacts, side.commit
    )


def at_once[T, R](function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    with ThreadPoolExecutor() as pool:
        return list(pool.map(function, items))
