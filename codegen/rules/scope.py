"""Which models a scan looks at, and which others it needs for that."""

from collections.abc import Collection, Iterable
from pathlib import Path

from codegen.project.compiling import Request, render_models
from codegen.project.dbt import Dbt, OnProgress, Selection
from codegen.project.load import project_from_manifest
from codegen.project.manifest import Manifest, Node
from codegen.project.model import Project
from codegen.project.overlay import overlay
from codegen.project.parsing import parse_project


def load_for_scan(
    dbt: Dbt,
    selection: Selection,
    paths: Collection[Path],
    manifest: Path | None,
    on_progress: OnProgress,
) -> tuple[Project, set[str] | None]:
    """The project, and the models to scan. None stands for all."""
    if manifest:
        project = project_from_manifest(manifest, dbt.project_dir)
        chosen = _in_files(project.manifest.of_type("model"), paths, dbt.project_dir)
        return project, None if chosen is None else {node.unique_id for node in chosen}
    with overlay(dbt) as copy:
        on_progress("Parsing the project", 0, 0)
        parsed = parse_project(copy, selection)
        chosen = _in_files(parsed.selected, paths, dbt.project_dir)
        is_whole = chosen is None and not selection
        chosen = list(parsed.selected) if chosen is None else chosen
        needed = _with_ancestors(chosen, parsed.manifest)
        (project,) = render_models(Request(copy, parsed, needed), on_progress=on_progress)
        return project, None if is_whole else {node.unique_id for node in chosen}


def _in_files(models: Iterable[Node], paths: Collection[Path], root: Path) -> list[Node] | None:
    """None if a file is no model: a macro or a YAML file can change the findings of any."""
    by_file = {(root / node.file).resolve(): node for node in models} if paths else {}
    chosen = []
    for path in map(Path.resolve, paths):
        if path.is_dir():
            chosen += [node for file, node in by_file.items() if file.is_relative_to(path)]
        elif path in by_file:
            chosen.append(by_file[path])
        else:
            return None
    return chosen or None


def _with_ancestors(nodes: Iterable[Node], manifest: Manifest) -> list[Node]:
    """The SQL of an upstream model can prove a key unique, unless the model is incremental."""
    found = {node.unique_id: node for node in nodes}
    todo = list(found.values())
    while todo:
        for parent in manifest.parents(todo.pop()):
            is_own = parent.package_name == manifest.metadata.project_name
            can_prove = parent.resource_type == "model" and parent.materialized != "incremental"
            if is_own and can_prove and parent.unique_id not in found:
                found[parent.unique_id] = parent
                todo.append(parent)
    return list(found.values())
