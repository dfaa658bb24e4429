"""The user's own files: where a node is written, and on which line an offset lies."""

import os
from functools import cache, cached_property
from pathlib import Path

from codegen.project.manifest import Node
from codegen.project.model import Project
from codegen.project.rendering import plain
from codegen.project.settings import read_settings


class Files:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._placed = cache(self._place)

    def path(self, node: Node) -> str:
        """Relative to the project's root."""
        if node.package_name == self._project.name:
            return node.file
        folder = self._packages.get(node.package_name, f"dbt_packages/{node.package_name}")
        return f"{folder}/{node.file}"

    def text(self, node: Node) -> str:
        """The file as it is now, or what the manifest holds if the file is not at hand."""
        return self._placed(self.path(node), node.raw_code or "")[0]

    def line(self, node: Node, raw_offset: int) -> int:
        _, raw, before = self._placed(self.path(node), node.raw_code or "")
        return before + raw.count("\n", 0, raw_offset) + 1

    @cached_property
    def _packages(self) -> dict[str, str]:
        root = self._project.root
        installed = read_settings(root).packages() if (root / "dbt_project.yml").is_file() else {}
        return {n: Path(os.path.relpath(p.root, root)).as_posix() for n, p in installed.items()}

    def _place(self, path: str, raw_code: str) -> tuple[str, str, int]:
        """The text, the template, and the lines before it, which dbt strips if they are blank."""
        file, raw = self._project.root / path, plain(raw_code)
        text = plain(file.read_text("utf-8-sig", errors="replace")) if file.is_file() else ""
        if (start := text.find(code := raw.lstrip())) < 0:
            return raw, raw, 0
        return text, raw, text.count("\n", 0, start) - raw.count("\n", 0, len(raw) - len(code))
