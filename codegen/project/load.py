"""The selected models of a project, rendered by the user's dbt or read from a manifest."""

from dataclasses import replace
from pathlib import Path

from codegen.errors import ParityError
from codegen.project.clock_readers import clock_readers
from codegen.project.compiling import PYTHON, Request, render_models
from codegen.project.dbt import EVERYTHING, Dbt, OnProgress, Selection, no_progress
from codegen.project.manifest import read_manifest
from codegen.project.model import Model, Project, Skipped
from codegen.project.overlay import overlay
from codegen.project.parsing import parse_project, with_dropped_tests


def load_project(
    dbt: Dbt,
    selection: Selection = EVERYTHING,
    *,
    packages: bool = False,
    on_progress: OnProgress = no_progress,
) -> Project:
    """Renders the selected models; with `packages`, those of installed packages too."""
    with overlay(dbt) as copy:
        on_progress("Parsing the project", 0, 0)
        parsed = parse_project(copy, selection, packages=packages)
        ids = {node.unique_id for node in parsed.selected}
        others = sorted(clock_readers(copy, parsed.manifest, ids) - ids)
        request = Request(copy, parsed, [*parsed.selected, *(parsed.manifest[id] for id in others)])
        (project,) = render_models(request, on_progress=on_progress)
    return replace(
        project,
        models={id: model for id, model in project.models.items() if id in ids},
        skipped=tuple(one for one in project.skipped if one.node in ids),
        upstream={id: model for id, model in project.models.items() if id not in ids},
    )


def project_from_manifest(path: Path, root: Path, *, packages: bool = False) -> Project:
    """Reads a compiled manifest, and starts no dbt. It holds one rendering of each model."""
    manifest = with_dropped_tests(read_manifest(path))
    name = manifest.metadata.project_name
    nodes = [n for n in manifest.of_type("model") if packages or n.package_name == name]
    if nodes and not any(node.compiled_code for node in nodes):
        raise ParityError(f"{path} holds no compiled SQL. Write it with `dbt compile`.")
    models, skipped = {}, []
    for node in nodes:
        if node.language == "python":
            skipped.append(Skipped(node.unique_id, PYTHON))
        elif node.compiled_code is None:
            skipped.append(Skipped(node.unique_id, "the manifest holds no compiled SQL for it"))
        else:
            models[node.unique_id] = Model(node, node.compiled_code)
    return Project(root, manifest, models, tuple(skipped))
