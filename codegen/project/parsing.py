"""Has the user's dbt parse the project. A model that it cannot parse does not stop the rest."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

import msgspec

from codegen.errors import ParityError
from codegen.project.dbt import EVERYTHING, Selection
from codegen.project.events import Run
from codegen.project.manifest import Manifest, Node, read_manifest
from codegen.project.overlay import OWN_MACROS, Overlay, original_path

# How dbt 1, and dbt 2, name the file of an error. The model comes before the macros that it calls.
_MODEL_FILE = re.compile(r"(?:in model \S+ \(|Model '\S+' \(|^> in (?!macro ))(.+?\.sql)\b", re.M)


@dataclass(frozen=True)
class Parsed:
    manifest: Manifest
    selected: tuple[Node, ...]
    """The selected models."""
    unparsed: Mapping[str, str]
    """dbt's error for each model file that it cannot parse."""


def parse_project(
    copy: Overlay, selection: Selection = EVERYTHING, *, packages: bool = False
) -> Parsed:
    unparsed: dict[str, str] = {}
    listing = "ls", "--resource-type", "model", "--output", "json", "--output-keys", "unique_id"
    while not (run := copy.run(*listing, *selection.flags)).ok:
        broken = {
            file: error
            for file, error in errors_by_file(run).items()
            if file not in unparsed and copy.has_model(file)
        }
        if not broken:
            message = run.error.replace(str(copy.root), str(copy.settings.root))
            raise ParityError(f"dbt cannot read the project:\n{message}")
        unparsed |= broken
        for file in broken:
            copy.write(file, "select 1 as placeholder")
    written = read_manifest(copy.target_path / "manifest.json")
    manifest = _as_users_own(with_dropped_tests(written))
    lines = (event.info.msg for event in run.events if event.info.msg.startswith('{"unique_id"'))
    listed = (manifest.nodes[id] for id in sorted(json.loads(line)["unique_id"] for line in lines))
    nodes = tuple(n for n in listed if packages or n.package_name == manifest.metadata.project_name)
    if selection and not nodes:
        raise ParityError(f"No model matches {' '.join(selection.flags)}. Try it with `dbt ls`.")
    return Parsed(manifest, nodes, unparsed)


def with_dropped_tests(manifest: Manifest) -> Manifest:
    """dbt 1 keeps a test whose parent is gone among the nodes, switched off. dbt 2 does not."""
    dropped = {
        id: msgspec.convert(node | {"config": node["config"] | {"enabled": False}}, Node)
        for id, nodes in (manifest.disabled or {}).items()
        for node in nodes
        if id.startswith("test.") and node["config"].get("enabled")
    }
    return msgspec.structs.replace(manifest, nodes=manifest.nodes | dropped)


def _as_users_own(manifest: Manifest) -> Manifest:
    """Takes out what only the overlay has."""
    macros = {id: m for id, m in manifest.macros.items() if not m.file.startswith(OWN_MACROS)}
    nodes = {
        id: msgspec.structs.replace(
            node,
            original_file_path=original_path(node.original_file_path),
            patch_path=node.patch_path and original_path(node.patch_path),
        )
        for id, node in manifest.nodes.items()
    }
    return msgspec.structs.replace(manifest, macros=macros, nodes=nodes)


def errors_by_file(run: Run) -> dict[str, str]:
    named = ((_MODEL_FILE.search(error), error) for error in reversed(run.errors))
    return {file[1].replace("\\", "/"): _one_line(error) for file, error in named if file}


def _one_line(error: str) -> str:
    noise = r">|\^|LINE |\w+ Error\b[^:]*$"
    lines = (line.strip() for line in error.splitlines())
    return " ".join([line for line in lines if line and not re.match(noise, line)][:3])
