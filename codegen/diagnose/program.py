"""A model's SQL on one side, in the parts that its files wrote."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from sqlglot.tokenizer_core import Token, TokenType

from codegen.compare.sides import Environment
from codegen.diagnose.clock import moved_literal
from codegen.project.manifest import Node
from codegen.project.relations import splice
from codegen.project.rendering import EPHEMERAL_PREFIX, Rendering, Unreadable
from codegen.rules.files import Files
from codegen.rules.uses import Use
from codegen.rules.written import tokens_in, written_pieces

type Code = Mapping[str, str]
"""The SQL of a model, under `OWN`, and of the ephemeral models that it reads, under their CTEs."""

OWN = ""
_CTE = re.compile(rf"{EPHEMERAL_PREFIX}\w+")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@dataclass(frozen=True, eq=False)
class Unit:
    """What one file renders to."""

    side: Environment
    node: Node
    rendering: Rendering

    @cached_property
    def uses(self) -> list[Use]:
        return [use for use in self.side.templates.uses(self.node) if use.in_sql]

    @cached_property
    def is_parsed(self) -> bool:
        """SQL that sqlglot cannot parse can still be run, but not be rewritten."""
        try:
            return bool(self.rendering.tree)
        except Unreadable:
            return False

    def location(self, raw_offset: int) -> str:
        files = Files(self.side.project)
        return f"{files.path(self.node)}:{files.line(self.node, raw_offset)}"

    def location_in_sql(self, offset: int) -> str:
        return self.location(self.rendering.source_map.raw_offset(offset))

    def at(self, time: datetime) -> str:
        """The SQL as Jinja would write it at that time. Offsets into it stay the same."""
        rendered = self.side.rendered_at(self.node.unique_id)
        sql, edits = self.rendering.sql, []
        for use, token in self.written_values():
            text = sql[token.start : token.end + 1]
            if use.kind == "random":
                text = _UUID.sub("00000000-0000-0000-0000-000000000000", text)
            elif time != rendered:
                text = moved_literal(text, rendered, time)
            edits.append((token.start, token.end + 1, text))
        return splice(sql, edits)

    def written_values(self) -> Iterator[tuple[Use, Token]]:
        """The literals that may hold `run_started_at`, or the like, or the invocation id."""
        for use in self.uses:
            if use.kind in ("clock", "random") and not use.condition:
                for piece in written_pieces(self.rendering, use):
                    for token in tokens_in(self.rendering, piece):
                        if token.token_type in (TokenType.STRING, TokenType.NUMBER):
                            yield use, token


type Program = Mapping[str, Unit]


def read_program(side: Environment, id: str, *, incremental: bool = False) -> Program:
    """Raises `Unreadable` if dbt did not render the model."""
    project = side.project
    units: dict[str, Unit] = {}

    def add(name: str, id: str) -> None:
        if not (model := project.models.get(id)):
            reasons = (skipped.reason for skipped in project.skipped if skipped.node == id)
            raise Unreadable(next(reasons, "its code is not at hand"))
        rendering = project.rendering(model, incremental=incremental and name == OWN)
        units[name] = Unit(side, model.node, rendering)
        for parent in project.manifest.parents(model.node):
            cte = f"{EPHEMERAL_PREFIX}{parent.alias or parent.name}"
            if parent.materialized == "ephemeral" and cte not in units:
                add(cte, parent.unique_id)

    add(OWN, id)
    return units


def code_at(program: Program, time: datetime) -> Code:
    return {name: unit.at(time) for name, unit in program.items()}


def assemble(code: Code) -> str:
    """One select, with the ephemeral models that it needs."""
    needed: dict[str, str] = {}

    def add(sql: str, within: frozenset[str]) -> None:
        for name in _CTE.findall(sql):
            if name in code and name not in needed and name not in within:
                add(code[name], within | {name})
                needed[name] = code[name]

    add(code[OWN], frozenset())
    own = f"select * from (\n{code[OWN].strip()}\n) as model_rows"
    ctes = ",\n".join(f"{name} as (\n{sql.strip()}\n)" for name, sql in needed.items())
    return f"with {ctes}\n{own}" if ctes else own
