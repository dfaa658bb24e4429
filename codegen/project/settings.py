"""dbt_project.yml, and the folders that it names."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from codegen.errors import ParityError

DEFAULT_PATHS = {
    "model-paths": ["models"],
    "macro-paths": ["macros"],
    "seed-paths": ["seeds"],
    "snapshot-paths": ["snapshots"],
    "test-paths": ["tests"],
    "analysis-paths": ["analyses"],
    "function-paths": ["functions"],
    "docs-paths": [],
}
_ENV_VAR = re.compile(r"""\{\{\s*env_var\(\s*['"](\w+)['"]\s*(?:,\s*['"](.*?)['"]\s*)?\)\s*\}\}""")


@dataclass(frozen=True)
class Settings:
    """One dbt_project.yml, with its Jinja not rendered."""

    root: Path
    values: Mapping[str, Any]
    env: Mapping[str, str]
    """Added to this process's environment."""

    @property
    def name(self) -> str:
        return str(self.values.get("name"))

    def paths(self, key: str) -> list[str]:
        """The folders under a key such as `model-paths`, relative to the root."""
        return [self._with_env(path) for path in self.values.get(key) or DEFAULT_PATHS[key]]

    def packages(self) -> dict[str, Settings]:
        """The installed packages, by name."""
        folder = self.root / self._with_env(
            self.values.get("packages-install-path", "dbt_packages")
        )
        found = (
            read_settings(file.parent, self.env)
            for file in sorted(folder.glob("*/dbt_project.yml"))
        )
        return {package.name: package for package in found}

    def declared_packages(self) -> int:
        """How many packages `dbt deps` installs, at the least."""
        files = (self.root / name for name in ("packages.yml", "dependencies.yml"))
        contents = (read_yaml(file) for file in files if file.is_file())
        return sum(len(c.get("packages") or ()) for c in contents if isinstance(c, dict))

    def _with_env(self, path: str) -> str:
        """Folders must be known before dbt starts, and `env_var()` is the one call seen in them."""
        env = {**os.environ, **self.env}
        return _ENV_VAR.sub(lambda call: env.get(call[1], call[2] or ""), str(path))


def read_settings(root: Path, env: Mapping[str, str] | None = None) -> Settings:
    file = root / "dbt_project.yml"
    if not file.is_file():
        raise ParityError(f"{root} has no dbt_project.yml. Name the project with --project-dir.")
    values = read_yaml(file)
    if not isinstance(values, dict):
        raise ParityError(f"{file} must hold a mapping, with the project's name.")
    return Settings(root, values, env or {})


def read_yaml(file: Path) -> Any:
    """Plain data, from the parser that dbt uses."""
    try:
        return yaml.load(file.read_bytes(), yaml.CSafeLoader)
    except yaml.YAMLError as error:
        raise ParityError(f"{file} is not valid YAML: {error}") from error


def bundled_package() -> Settings:
    """The `parity` dbt package of this very version: in the wheel, or around a checkout."""
    module = Path(__file__).parents[1]
    in_wheel = module / "dbt_package"
    return read_settings(in_wheel if in_wheel.is_dir() else module.parent)
