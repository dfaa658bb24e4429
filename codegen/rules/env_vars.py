"""The `env_var()` defaults that decide what is read."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from sqlglot.tokenizer_core import TokenType

from codegen.project.manifest import Node
from codegen.project.model import Project
from codegen.project.rendering import Rendering, Unreadable
from codegen.rules.carried import carried_to
from codegen.rules.files import Files
from codegen.rules.sources import source_uses
from codegen.rules.templates import Templates
from codegen.rules.uses import Use
from codegen.rules.written import tokens_in, written_literals, written_pieces


@dataclass(frozen=True)
class EnvDefault:
    node: str
    """A model, or one table of a source."""
    name: str
    decides: str
    """A source's database, schema or identifier; or a model's sql."""
    file: str
    line: int
    macros: tuple[str, ...]


def env_defaults(project: Project, templates: Templates) -> list[EnvDefault]:
    """Those of the project's sources and of its selected models."""
    found = [
        EnvDefault(s.source.unique_id, s.use.name, s.field, s.file, s.line, s.use.macros)
        for s in source_uses(project, templates)
        if is_env_default(s.use)
    ]
    files = Files(project)
    for id, model in project.models.items():
        with suppress(Unreadable):  # dbt could not have compiled it
            for use in deciding_defaults(templates.uses(model.node), project.renderings(model)):
                line = files.line(model.node, use.offset)
                found.append(
                    EnvDefault(id, use.name, "sql", files.path(model.node), line, use.macros)
                )
    return list(dict.fromkeys(found))


def source_env_vars(project: Project, templates: Templates, source: Node) -> list[tuple[str, Use]]:
    """Each field that locates a source, with each environment variable that it reads."""
    uses = source_uses(project, templates, [source])
    return [(found.field, found.use) for found in uses if found.use.kind == "env_var"]


def is_env_default(use: Use) -> bool:
    return use.kind == "env_var" and use.has_default and use.in_sql


def deciding_defaults(uses: Iterable[Use], renderings: Sequence[Rendering]) -> Iterator[Use]:
    """Leaves out the defaults that end in a comment, or only label the rows."""
    for use in filter(is_env_default, uses):
        shown = [] if use.condition else [r for r in renderings if written_pieces(r, use)]
        if not shown or not all(_only_labels(rendering, use) for rendering in shown):
            yield use


def _only_labels(rendering: Rendering, use: Use) -> bool:
    try:
        tokens = [t for p in written_pieces(rendering, use) for t in tokens_in(rendering, p)]
        if any(token.token_type != TokenType.STRING for token in tokens):
            return False
        literals = written_literals(rendering, use)
        return len(literals) == len(tokens) and None not in carried_to(rendering.tree, literals)
    except Unreadable:
        return False
