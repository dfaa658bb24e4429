"""One model, as the rules look at it."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from sqlglot import ErrorLevel, exp

from codegen.project.manifest import Node
from codegen.project.model import Model, Project
from codegen.project.rendering import Rendering
from codegen.rules.files import Files
from codegen.rules.finding import Finding
from codegen.rules.proofs.relations import Relations
from codegen.rules.templates import Templates
from codegen.rules.uses import Use
from codegen.rules.volatile import Volatile, volatile_values

type Place = tuple[int, tuple[str, ...]]
"""An offset in the model's template, and the macros that lead from there."""

_WORD = re.compile(r"\w+")
_CALLED = re.compile(r"([\w.]+)\s*\(")
_WIDTH = 60


class Analysis:
    """What is worked out once for a whole project."""

    def __init__(self, project: Project, variables: Mapping[str, Any] | None) -> None:
        self.project = project
        self.templates = Templates(project, variables)
        self.relations = Relations(project)
        self.files = Files(project)

    @cached_property
    def required_env_vars(self) -> set[tuple[str, str]]:
        """Each node, with each variable that a test of it requires."""
        return {
            (node, name)
            for test in self.project.manifest.of_type("test")
            if test.test_metadata and test.test_metadata.name == "required_env_vars"
            for node in test.depends_on.nodes
            for name in test.test_metadata.kwargs.get("names") or ()
        }


class Subject:
    def __init__(self, analysis: Analysis, model: Model) -> None:
        self.analysis = analysis
        self.model = model
        self.node: Node = model.node
        self.renderings = analysis.project.renderings(model)
        self._volatile: dict[Rendering, list[Volatile]] = {}

    @cached_property
    def uses(self) -> tuple[Use, ...]:
        return self.analysis.templates.uses(self.node)

    def volatile(self, rendering: Rendering) -> list[Volatile]:
        if rendering not in self._volatile:
            self._volatile[rendering] = volatile_values(rendering, self.uses)
        return self._volatile[rendering]

    def place(self, rendering: Rendering, offset: int) -> Place:
        """Where the word at an offset of the SQL comes from."""
        source_map = rendering.source_map
        part = source_map.piece(offset).part
        if part.kind == "text":
            return source_map.raw_offset(offset), ()
        if match := _WORD.search(rendering.sql, offset):
            following = rendering.sql[match.start() : match.start() + _WIDTH]
            if use := self.analysis.templates.writer(self.node, part.start, match[0], following):
                return use.offset, use.macros
        return part.start, tuple(_CALLED.findall(source_map.text(part))[:1])

    def finding(
        self, rule: str, place: Place, message: str, fix: str, *, harmless: bool = False
    ) -> Finding:
        files = self.analysis.files
        line = files.line(self.node, place[0])
        return Finding(
            file=files.path(self.node),
            line=line,
            rule=rule,
            node=self.node.unique_id,
            message=message,
            fix=fix,
            macros=place[1],
            harmless=harmless,
            code=files.text(self.node).split("\n", line)[line - 1],
        )


def shown(node: exp.Expr, rendering: Rendering) -> str:
    """An expression for a message. A value that Jinja wrote may be private, so it is left out."""

    def hide(part: exp.Expr) -> exp.Expr:
        if (start := part.meta_get("start")) is None:
            return part
        piece = rendering.source_map.piece(start)
        is_own = piece.part.kind == "text" and part.meta["end"] < piece.end
        return part if is_own or isinstance(part, exp.Identifier | exp.Func) else exp.var("...")

    if isinstance(node, exp.Column):
        return ".".join(f'"{p.name}"' if p.args.get("quoted") else p.name for p in node.parts)
    sql = node.transform(hide).sql(
        rendering.dialect, copy=False, comments=False, unsupported_level=ErrorLevel.IGNORE
    )
    return sql if len(sql) <= _WIDTH else sql[: _WIDTH - 3] + "..."
