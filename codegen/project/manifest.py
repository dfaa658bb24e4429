"""The parts of dbt's manifest.json that are used. The rest is skipped while it is decoded."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from codegen.errors import ParityError

VALIDATION_TAG = "parity_validation"
"""The dbt tag of the validation models that `scaffold` writes."""


class DependsOn(msgspec.Struct, frozen=True):
    nodes: tuple[str, ...] = ()
    macros: tuple[str, ...] = ()


class Column(msgspec.Struct, frozen=True):
    name: str
    constraints: tuple[dict[str, Any], ...] | None = None


class TestMetadata(msgspec.Struct, frozen=True):
    name: str
    namespace: str | None = None
    kwargs: dict[str, Any] = {}


class Resource(msgspec.Struct, frozen=True, kw_only=True):
    unique_id: str
    name: str
    package_name: str
    original_file_path: str

    @property
    def file(self) -> str:
        """The path within its package, with forward slashes whichever system wrote it."""
        return self.original_file_path.replace("\\", "/")


class Macro(Resource, frozen=True, kw_only=True):
    macro_sql: str = ""
    depends_on: DependsOn = DependsOn()


class Node(Resource, frozen=True, kw_only=True):
    """A model, seed, snapshot, test or source."""

    resource_type: str
    fqn: tuple[str, ...] = ()
    database: str | None = None
    schema: str | None = None
    alias: str | None = None
    relation_name: str | None = None
    config: dict[str, Any] = {}
    unrendered_config: dict[str, Any] = {}
    tags: tuple[str, ...] = ()
    columns: dict[str, Column] = {}
    depends_on: DependsOn = DependsOn()
    patch_path: str | None = None
    # Models
    language: str | None = "sql"
    raw_code: str | None = ""
    compiled_code: str | None = None
    constraints: tuple[dict[str, Any], ...] | None = None
    version: str | int | float | None = None
    latest_version: str | int | float | None = None
    # Generic tests
    test_metadata: TestMetadata | None = None
    attached_node: str | None = None
    column_name: str | None = None
    # Sources
    source_name: str | None = None
    identifier: str | None = None
    unrendered_database: str | None = None
    unrendered_schema: str | None = None
    loaded_at_field: str | None = None

    @property
    def materialized(self) -> str | None:
        return self.config.get("materialized")

    @property
    def reference(self) -> str:
        """The call that names this node in Jinja, without its braces."""
        if self.resource_type == "source":
            return f"source({self.source_name!r}, {self.name!r})"
        version = "" if self.version is None else f", v={self.version!r}"
        return f"ref({self.name!r}{version})"


class Metadata(msgspec.Struct, frozen=True):
    dbt_schema_version: str
    dbt_version: str
    adapter_type: str
    project_name: str
    generated_at: str | None = None
    invocation_id: str | None = None


class Manifest(msgspec.Struct, frozen=True):
    metadata: Metadata
    nodes: dict[str, Node]
    sources: dict[str, Node]
    macros: dict[str, Macro]
    disabled: dict[str, list[dict[str, Any]]] | None = None

    def __getitem__(self, unique_id: str) -> Node:
        return self.nodes.get(unique_id) or self.sources[unique_id]

    def of_type(self, resource_type: str) -> Iterator[Node]:
        return (node for node in self.nodes.values() if node.resource_type == resource_type)

    def parents(self, node: Node) -> list[Node]:
        """The models, seeds, snapshots and sources that a node reads."""
        known = (id for id in node.depends_on.nodes if id in self.nodes or id in self.sources)
        return [self[id] for id in dict.fromkeys(known)]


def read_manifest(path: Path) -> Manifest:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Manifest)
    except msgspec.ValidationError as error:
        raise ParityError(f"{path} is not a dbt manifest: {error}.") from error
    except msgspec.DecodeError as error:
        raise ParityError(
            f"{path} is not complete JSON: {error}. Write it again with `dbt compile`."
        ) from error
