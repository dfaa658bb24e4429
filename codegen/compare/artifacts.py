"""The manifest.json and run_results.json of the run that built one side."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from codegen.errors import ParityError
from codegen.project.manifest import Macro, Manifest, read_manifest
from codegen.project.model import Model, Project
from codegen.project.overlay import Overlay, path_in_copy
from codegen.project.relations import rename

_BUILDING = "run", "build", "seed", "snapshot", "retry"


class _Timing(msgspec.Struct, frozen=True):
    started_at: datetime | None = None
    completed_at: datetime | None = None


class _Result(msgspec.Struct, frozen=True):
    unique_id: str
    status: str
    timing: tuple[_Timing, ...] = ()


class _RunResults(msgspec.Struct, frozen=True):
    results: tuple[_Result, ...] = ()
    args: dict[str, Any] = {}


@dataclass(frozen=True)
class Build:
    started: datetime
    completed: datetime


@dataclass(frozen=True)
class Artifacts:
    manifest: Manifest
    builds: Mapping[str, Build]
    """The nodes that the run built. It is empty if the artifacts are of a command like compile."""
    variables: Mapping[str, Any] | None
    """None where they were not recorded, as by dbt 2."""

    @property
    def started(self) -> datetime | None:
        """About what `run_started_at` was."""
        generated = self.manifest.metadata.generated_at
        fallback = datetime.fromisoformat(generated) if generated else None
        return min((build.started for build in self.builds.values()), default=fallback)

    def restore_code(self, copy: Overlay) -> None:
        """Puts the run's models and macros in the overlay, where they have changed since."""
        name = self.manifest.metadata.project_name
        for node in self.manifest.of_type("model"):
            file = _file_in(copy, name, node.package_name, node.file)
            if file.is_file() and node.raw_code and not _holds(file, node.raw_code, whole=True):
                file.write_text(node.raw_code, encoding="utf-8")
        files: dict[Path, list[Macro]] = defaultdict(list)
        for macro in self.manifest.macros.values():
            if macro.package_name != "parity" and macro.name not in ("is_incremental", "statement"):
                files[_file_in(copy, name, macro.package_name, macro.file)].append(macro)
        for file, macros in files.items():
            if file.is_file() and not all(_holds(file, macro.macro_sql) for macro in macros):
                file.write_text("\n".join(macro.macro_sql for macro in macros), encoding="utf-8")

    def as_built(self, project: Project) -> Project:
        """The project with the run's relations and SQL, which hold that run's env vars."""
        nodes = self.manifest.nodes
        now = project.manifest.nodes | project.manifest.sources
        moves = {
            live.relation_name: node.relation_name
            for id, node in (nodes | self.manifest.sources).items()
            if (live := now.get(id)) and live.relation_name and node.relation_name
        }
        models = {
            id: replace(
                model,
                node=nodes[id],
                sql=rename(model.sql, moves),
                incremental_sql=model.incremental_sql and rename(model.incremental_sql, moves),
            )
            for id, model in project.models.items()
            if id in nodes
        }
        for node in self.manifest.of_type("model"):
            if (sql := self.sql_of(node.unique_id)) is not None:
                models[node.unique_id] = Model(node, sql)
        skipped = tuple(s for s in project.skipped if s.node not in models)
        return Project(project.root, self.manifest, models, skipped)

    def sql_of(self, id: str) -> str | None:
        """An incremental model's compiled SQL may be either branch, so it is rendered again."""
        node = self.manifest.nodes.get(id)
        usable = node and node.materialized != "incremental" and node.language != "python"
        return node.compiled_code if node and usable else None


def read_artifacts(folder: Path) -> Artifacts:
    if not (folder / "manifest.json").is_file():
        raise ParityError(f"{folder} has no manifest.json. Name the target folder of that run.")
    results = _RunResults()
    if (file := folder / "run_results.json").is_file():
        try:
            results = msgspec.json.decode(file.read_bytes(), type=_RunResults)
        except msgspec.DecodeError as error:
            raise ParityError(f"{file} is not dbt's run results: {error}.") from error
    builds = {}
    for result in results.results if results.args.get("which", "run") in _BUILDING else ():
        times = [time for t in result.timing for time in (t.started_at, t.completed_at) if time]
        if result.status == "success" and times:
            builds[result.unique_id] = Build(min(times), max(times))
    variables = results.args.get("vars")
    manifest = read_manifest(folder / "manifest.json")
    return Artifacts(manifest, builds, variables if isinstance(variables, dict) else None)


def _file_in(copy: Overlay, project: str, package: str, file: str) -> Path:
    folder = "" if package == project else f"dbt_packages/{package}"
    path = (copy.root / folder / path_in_copy(file)).resolve()
    # A manifest is input: a path in it must not lead out of the overlay.
    return path if path.is_relative_to(copy.root) else copy.root


def _holds(file: Path, code: str, *, whole: bool = False) -> bool:
    text, code = file.read_text(encoding="utf-8"), code.replace("\r\n", "\n").strip()
    return text.strip() == code if whole else code in text
