"""A temporary copy of the project, in which dbt can do nothing but read.

It has no on-run hooks, its `statement` sends no writes, and its `is_incremental()` can be
switched. It holds this version of the `parity` package, whether or not the user installed one.
"""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from codegen.errors import ParityError
from codegen.project.dbt import Dbt
from codegen.project.events import Event, Run
from codegen.project.manifest import Node
from codegen.project.settings import DEFAULT_PATHS, Settings, bundled_package, read_settings

OWN_MACROS = "parity_overlay_macros"
OWN_TESTS = "parity_overlay_tests"

_ROOT_FILES = "selectors.yml", "vars.yml", "catalogs.yml", ".dbtignore"
_OVERRIDDEN = re.compile(rb"(\{%[-+]?\s*macro\s+)(is_incremental|statement)(\s*\()")


@dataclass(frozen=True)
class Overlay:
    dbt: Dbt
    settings: Settings
    """The user's own, not the copy's."""
    root: Path

    @property
    def target_path(self) -> Path:
        return self.root / "target"

    def file_of(self, node: Node) -> str:
        """Where a node's file is, from the root of the copy."""
        own = node.package_name == self.settings.name
        return ("" if own else f"dbt_packages/{node.package_name}/") + path_in_copy(node.file)

    def has_model(self, file: str) -> bool:
        """Whether a path, from the root of the copy, is a file in a folder of models."""
        path = self.root / file
        package = next((p for p in path.parents if (p / "dbt_project.yml").is_file()), self.root)
        folders = read_settings(package).paths("model-paths")
        return path.is_file() and any(path.is_relative_to(package / f) for f in folders)

    def write(self, file: str, text: str) -> None:
        """Adds or replaces a file. `OWN_MACROS` and `OWN_TESTS` are folders that dbt reads."""
        path = self.root / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def run(
        self,
        *arguments: str,
        incremental: bool = False,
        on_event: Callable[[Event], None] | None = None,
    ) -> Run:
        env = {"PARITY_IS_INCREMENTAL": str(incremental).lower()}
        return self.dbt.run(*arguments, copy=self.root, env=env, on_event=on_event)


@contextmanager
def overlay(dbt: Dbt) -> Iterator[Overlay]:
    settings = read_settings(dbt.project_dir, dbt.env)
    with tempfile.TemporaryDirectory(prefix="dbt-parity-") as folder:
        root = Path(folder).resolve() / "project"
        values = _copy(settings, root)
        for name in _ROOT_FILES:
            if (settings.root / name).is_file():
                shutil.copyfile(settings.root / name, root / name)
        _rename_overridden_macros(root, values["macro-paths"])
        shutil.copytree(Path(__file__).with_name("overlay_macros"), root / OWN_MACROS)
        values["macro-paths"].append(OWN_MACROS)
        values["test-paths"].append(OWN_TESTS)
        # A warning about the copy, or about a flag that this dbt ignores, must not stop it.
        flags = values.get("flags") or {}
        values["flags"] = {k: v for k, v in flags.items() if not k.startswith("warn_error")}
        _write_settings(root, values)
        _copy_packages(settings, root)
        yield Overlay(dbt, settings, root)


def _copy_packages(settings: Settings, root: Path) -> None:
    packages = settings.packages()
    if len(packages) < settings.declared_packages():
        raise ParityError(f"Packages of {settings.root} are not installed. Run `dbt deps`.")
    packages["parity"] = bundled_package()
    for name, package in packages.items():
        copy = root / "dbt_packages" / name
        _write_settings(copy, _copy(package, copy))
    # dbt refuses to start unless it finds as many packages as are declared.
    declared = [{"local": f"dbt_packages/{name}"} for name in packages]
    (root / "packages.yml").write_text(json.dumps({"packages": declared}), encoding="utf-8")


def _copy(settings: Settings, copy: Path) -> dict[str, Any]:
    """Copies the folders that dbt reads, and returns the settings for the copy."""
    dropped = "on-run-start", "on-run-end", "target-path", "log-path", "packages-install-path"
    values = {key: value for key, value in settings.values.items() if key not in dropped}
    copy.mkdir(parents=True)
    for key in DEFAULT_PATHS:
        folders = settings.paths(key)
        if key in values or key in ("macro-paths", "test-paths"):
            values[key] = [_inside(settings.root, folder) for folder in folders]
        for folder in folders:
            if (settings.root / folder).is_dir():
                shutil.copytree(
                    settings.root / folder,
                    copy / _inside(settings.root, folder),
                    copy_function=shutil.copyfile,
                    ignore=_not_copied,
                    dirs_exist_ok=True,
                )
    for directory, _, _ in copy.walk():
        directory.chmod(0o700)  # copytree passes on the mode of a read-only project
    return values


def _not_copied(folder: str, names: list[str]) -> list[str]:
    """copytree's own `ignore_dangling_symlinks` drops relative links that are sound."""
    return [n for n in names if n in ("__pycache__", ".git") or not Path(folder, n).exists()]


def _inside(root: Path, folder: str) -> str:
    return path_in_copy(os.path.relpath(root / folder, root))


def path_in_copy(path: str) -> str:
    """Keeps a folder such as ../shared within the copy."""
    return re.sub(r"(?<![^/\\])\.\.(?![^/\\])", "__up__", path)


def original_path(path: str) -> str:
    return path.replace("__up__", "..")


def _rename_overridden_macros(root: Path, folders: list[str]) -> None:
    """One project cannot define a macro twice."""
    for file in (file for folder in folders for file in (root / folder).rglob("*.sql")):
        renamed, count = _OVERRIDDEN.subn(rb"\1own_\2\3", file.read_bytes())
        if count:
            file.write_bytes(renamed)


def _write_settings(root: Path, values: Mapping[str, Any]) -> None:
    text = yaml.dump(values, Dumper=yaml.CSafeDumper, sort_keys=False)
    (root / "dbt_project.yml").write_text(text, encoding="utf-8")
