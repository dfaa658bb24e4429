"""Has the user's dbt render models, in both `is_incremental()` modes."""

import json
import os
import shutil
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from codegen.errors import ParityError, Unreachable
from codegen.project.dbt import OnProgress, no_progress
from codegen.project.events import Event, Run
from codegen.project.macros import MacroIndex
from codegen.project.manifest import Manifest, Node
from codegen.project.model import Model, Project, Skipped
from codegen.project.overlay import Overlay, path_in_copy
from codegen.project.parsing import Parsed, errors_by_file

PYTHON = "it is a Python model"
_WRITES = "rendering it would write to the warehouse"
_UNBUILT = "its incremental branch queries its own table, which is not built yet"


@dataclass(frozen=True)
class Request:
    copy: Overlay
    parsed: Parsed
    nodes: Sequence[Node]


def render_models(
    *requests: Request, incremental_branches: bool = True, on_progress: OnProgress = no_progress
) -> list[Project]:
    """A project for each request. All are compiled at once, as far as there are cores."""
    declined = [_not_renderable(r.copy, r.parsed, r.nodes) for r in requests]
    full, again = [], []
    for request, reasons in zip(requests, declined, strict=True):
        nodes = [node for node in request.nodes if node.unique_id not in reasons]
        full.append(_Compilation(request, nodes, incremental=False))
        nodes = [n for n in nodes if incremental_branches and n.materialized == "incremental"]
        again.append(_Compilation(request, nodes, incremental=True))
    if todo := [one for one in (*full, *again) if one.nodes]:
        on_progress("Compiling models", 0, 0)
        _run_all(todo)
    return list(map(_project, full, again, declined, strict=True))


@dataclass
class _Compilation:
    request: Request
    nodes: Sequence[Node]
    incremental: bool
    sql: dict[str, str] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        """Its own target path."""
        return self.request.copy.root / f"target_{'incremental' if self.incremental else 'full'}"

    def run(self) -> None:
        """dbt stops at an error, so it is started again for the rest."""
        copy, manifest = self.request.copy, self.request.parsed.manifest
        writers: dict[str, str] = {}

        def note(event: Event) -> None:
            marker, _, id = event.info.msg.partition(" ")
            if marker == "parity:writes":
                writers[id] = _WRITES
            elif marker == "parity:reads-unbuilt-table":
                self.problems.setdefault(id, _UNBUILT)

        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        for parsed in copy.target_path.glob("partial_parse.*"):
            shutil.copy(parsed, self.folder)
        todo = list(self.nodes)
        while todo:
            run = copy.run(
                *("compile", "--no-populate-cache", "--no-write-json"),
                *("--target-path", str(self.folder), *_select(todo, self.folder / "selection")),
                *(() if self.incremental else ("--full-refresh",)),
                incremental=self.incremental,
                on_event=note,
            )
            for node in todo:
                if file := self._compiled_file(node):
                    self.sql[node.unique_id] = file.read_text(encoding="utf-8")
            todo = [node for node in todo if node.unique_id not in self.sql]
            failed = _failed(copy, manifest, run, todo)
            self.problems = failed | self.problems
            todo = [node for node in todo if node.unique_id not in failed]
        self.problems |= _passed_on(manifest, self.nodes, lambda n: writers.get(n.unique_id))

    def _compiled_file(self, node: Node) -> Path | None:
        """dbt 1 goes by a model's path within its package, and dbt 2 by that within the project."""
        folder = self.folder / "compiled" / node.package_name
        files = folder / path_in_copy(node.file), folder / self.request.copy.file_of(node)
        return next((file for file in files if file.is_file()), None)


def _run_all(compilations: Sequence[_Compilation]) -> None:
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        started = [pool.submit(one.run) for one in compilations]
    for one, future in zip(compilations, started, strict=True):
        # Two processes cannot open one DuckDB file, which shows only if a model queries it.
        is_duckdb = one.request.parsed.manifest.metadata.adapter_type == "duckdb"
        if is_duckdb and len(started) > 1 and isinstance(future.exception(), Unreachable):
            one.run()
        else:
            future.result()


def _select(nodes: Sequence[Node], folder: Path) -> list[str]:
    """Names the models as the results of an earlier run.

    A list can outgrow a command line, and dbt tests every node against each item of a selector.
    """
    empty = {"timing": [], "thread_id": "", "execution_time": 0, "adapter_response": {}}
    empty |= dict.fromkeys(["message", "failures", "compiled", "compiled_code", "relation_name"])
    run = {
        "metadata": {
            "dbt_schema_version": "https://schemas.getdbt.com/dbt/run-results/v6.json",
            "dbt_version": "1.10.8",
            "generated_at": "2000-01-01T00:00:00Z",
            "invocation_id": "",
            "env": {},
        },
        "elapsed_time": 0,
        "args": {"command": "run", "which": "run"},
        "results": [{"unique_id": n.unique_id, "status": "success", **empty} for n in nodes],
    }
    folder.mkdir(exist_ok=True)
    (folder / "run_results.json").write_text(json.dumps(run), encoding="utf-8")
    selection = "--select", "result:success", "--indirect-selection", "empty"
    return [*selection, "--state", str(folder), "--no-defer"]


def _project(full: _Compilation, again: _Compilation, declined: dict[str, str]) -> Project:
    request = full.request
    writers = {id: reason for id, reason in again.problems.items() if reason.endswith(_WRITES)}
    skipped = writers | full.problems | declined
    models = {
        id: Model(node, full.sql[id], again.sql.get(id), again.problems.get(id))
        for node in request.nodes
        if (id := node.unique_id) not in skipped
    }
    reasons = tuple(Skipped(id, reason) for id, reason in sorted(skipped.items()))
    return Project(request.copy.settings.root, request.parsed.manifest, models, reasons)


def _not_renderable(copy: Overlay, parsed: Parsed, nodes: Iterable[Node]) -> dict[str, str]:
    manifest, unparsed = parsed.manifest, parsed.unparsed
    macros = MacroIndex(manifest)

    def own_reason(node: Node) -> str | None:
        if node.language == "python":
            return PYTHON
        if error := unparsed.get(copy.file_of(node)):
            return f"dbt cannot parse it: {error}"
        call = macros.unguarded_call(node.raw_code or "")
        return call and f"rendering it could write to the warehouse, through {call}"

    return _passed_on(manifest, nodes, own_reason)


def _passed_on(
    manifest: Manifest, nodes: Iterable[Node], own_reason: Callable[[Node], str | None]
) -> dict[str, str]:
    """The problems by unique id. dbt renders an ephemeral model along with each that reads it."""
    known: dict[str, str | None] = {}

    def reason(node: Node) -> str | None:
        if node.unique_id not in known:
            known[node.unique_id] = own_reason(node) or inlined_reason(node)
        return known[node.unique_id]

    def inlined_reason(node: Node) -> str | None:
        inlined = (p for p in manifest.parents(node) if p.materialized == "ephemeral")
        return next(
            (f"it inlines {p.name}, and {why}" for p in inlined if (why := reason(p))), None
        )

    return {node.unique_id: why for node in nodes if (why := reason(node))}


def _failed(
    copy: Overlay, manifest: Manifest, run: Run, unfinished: Sequence[Node]
) -> dict[str, str]:
    """The error of each model that has one. If none has, no model can be compiled."""
    errors = errors_by_file(run)

    def own_reason(node: Node) -> str | None:
        error = errors.get(copy.file_of(node)) or errors.get(path_in_copy(node.file))
        return error and f"it does not compile: {error}"

    failed = _passed_on(manifest, unfinished, own_reason)
    if unfinished and not failed:
        raise ParityError(f"dbt cannot compile the project:\n{run.error}")
    return failed
