"""A project as dbt renders it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from sqlglot.dialects import DIALECT_MODULE_NAMES

from codegen.project.keys import DeclaredKeys
from codegen.project.manifest import Manifest, Node
from codegen.project.rendering import Rendering

_DIALECTS = {"sqlserver": "tsql", "synapse": "tsql", "glue": "spark", "greenplum": "postgres"}


@dataclass(frozen=True)
class Skipped:
    """Something that could not be done, and why. Nothing is dropped in silence."""

    node: str
    reason: str


@dataclass(frozen=True)
class Model:
    node: Node
    sql: str
    """What a full refresh runs. From --manifest: whichever branch was compiled."""
    incremental_sql: str | None = None
    """What an incremental run runs. None for other materializations, or if it did not compile."""
    incremental_problem: str | None = None
    """Why `incremental_sql` is missing, or holds a placeholder for a value read from the table."""


@dataclass(frozen=True)
class Project:
    root: Path
    manifest: Manifest
    models: Mapping[str, Model]
    """The selected models that compiled, by unique id."""
    skipped: tuple[Skipped, ...] = ()
    """The selected models that did not."""
    upstream: Mapping[str, Model] = field(default_factory=dict)
    """Models that are not selected, and may pass a load timestamp on to those that are."""

    @property
    def name(self) -> str:
        return self.manifest.metadata.project_name

    @property
    def dialect(self) -> str:
        """sqlglot's name for the warehouse's SQL. It is empty where sqlglot has none."""
        adapter = self.manifest.metadata.adapter_type
        return _DIALECTS.get(adapter, adapter if adapter in DIALECT_MODULE_NAMES else "")

    @cached_property
    def keys(self) -> DeclaredKeys:
        return DeclaredKeys(self.manifest)

    def rendered(self, id: str) -> Model | None:
        return self.models.get(id) or self.upstream.get(id)

    def rendering(self, model: Model, *, incremental: bool = False) -> Rendering:
        """Parses on demand. Syntax trees are large, so keep it only while working on the model."""
        sql = model.incremental_sql if incremental else model.sql
        return Rendering(model.node.raw_code or "", sql or "", self.dialect)

    def renderings(self, model: Model) -> list[Rendering]:
        """The full refresh and, if there is one, the incremental run."""
        modes = (False,) if model.incremental_sql is None else (False, True)
        return [self.rendering(model, incremental=mode) for mode in modes]
