"""Why a stretch of SQL differs between the sides: which file, macro, var or target wrote it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property

from sqlglot import exp

from codegen.compare.git_ref import commits_between
from codegen.compare.sides import Environment
from codegen.diagnose.program import Unit
from codegen.diagnose.words import Word, parts_of
from codegen.project.macros import MacroIndex
from codegen.project.manifest import Macro
from codegen.project.settings import read_settings
from codegen.project.source_map import Part
from codegen.rules.uses import Use
from codegen.wording import listing

_TEMPLATE_WORD = re.compile(r"(?s)\{#.*?#\}|/\*.*?\*/|--[^\n]*|('[^'\n]*'|\w+|\S)")
_KEYWORD = re.compile(r"\{%[-+]?\s*(\w*)")


@dataclass(frozen=True)
class Reason:
    kind: str
    subject: str
    """The file, macro, package, variable or condition."""
    sentence: str = field(compare=False)
    location: str | None = field(default=None, compare=False)
    is_certain: bool = field(default=True, compare=False)
    """False where the sides' values are not both known."""


class Reasons:
    """For one file, as the two sides render it."""

    def __init__(self, base: Unit, current: Unit, macros: Sequence[MacroIndex]) -> None:
        self._units = base, current
        self._branches = {unit: _branches(unit) for unit in self._units}
        self._macros = dict(zip(self._units, macros, strict=True))

    def of(self, base: Sequence[Word], current: Sequence[Word]) -> list[Reason]:
        """For words that only one side has. More than one kind means that it is in doubt."""
        stretches = list(zip(self._units, (base, current), strict=True))[::-1]
        found = [r for unit, words in stretches for word in words for r in self._behind(unit, word)]
        if not found:
            # A {% set %} elsewhere may have changed what an expression writes.
            found = [r for unit in self._units[::-1] for r in self._anywhere(unit)]
        if all(_names_table(unit, word) for unit, words in stretches for word in words):
            found = [_as_location(reason) for reason in found]
        return list(dict.fromkeys(found or [self._unknown()]))

    def _behind(self, unit: Unit, word: Word) -> Iterator[Reason]:
        other = self._units[unit is self._units[0]]
        offset = unit.rendering.source_map.raw_offset(word.start)
        for part in parts_of(unit, word.start, word.end):
            start, end = (offset, offset + word.end - word.start)
            if part.kind == "expression":
                start, end = part.start, part.end
            if self._is_edited(unit, start, end):
                yield self._edit(unit, start)
                continue
            if part.kind == "expression":
                yield from self._in_tag(unit, part)
            for branch, heads in self._branches[unit].get(part, ()):
                if branch not in self._taken[other]:
                    for head in heads:
                        if self._is_edited(unit, head.start, head.end):
                            yield self._edit(unit, head.start)
                        else:
                            yield from self._in_tag(unit, head)

    def _anywhere(self, unit: Unit) -> Iterator[Reason]:
        if edits := self._edits[unit]:
            yield self._edit(unit, edits[0][0])
        yield from self._in_tag(unit, Part("statement", 0, len(unit.rendering.raw)))

    def _in_tag(self, unit: Unit, tag: Part) -> Iterator[Reason]:
        for macro in self._macros[unit].reachable(unit.rendering.source_map.text(tag)):
            if reason := self._macro(macro, unit.location(tag.start)):
                yield reason
        for use in unit.uses:
            at = use.offset if use.written_at is None else use.written_at
            if tag.start <= at < tag.end and (reason := self._use(use, unit)):
                yield reason

    def _use(self, use: Use, unit: Unit) -> Reason | None:
        sides = [unit.side for unit in self._units]
        location = unit.location(use.offset)
        through = f", through {' > '.join(use.macros)}" if use.macros else ""
        if use.kind == "target":
            values = [side.target.get(use.name or "name") for side in sides]
            if values[0] == values[1] and values[0] is not None:
                return None
            what = use.condition or f"target.{use.name}".rstrip(".")
            return Reason("target-branch", what, f"The SQL depends on {what}{through}.", location)
        if use.kind == "clock":
            sentence = f"Jinja writes the time, from {use.name}{through}."
            return Reason("clock", use.name, sentence, location, is_certain=False)
        if use.kind not in ("var", "env_var"):
            return None
        label = f"{use.kind.replace('_', ' ')} {use.name}"
        settings = [_setting(side, use) for side in sides]
        unset = [side.name for side, value in zip(sides, settings, strict=True) if value is None]
        if any(map(_env_is_unknown if use.kind == "env_var" else _vars_are_unknown, sides)):
            return Reason(
                "parameter", label, f"The SQL is written from {label}{through}.", location
            )
        if settings[0] == settings[1]:
            return None
        default = f" {unset[0]} does not set it, and falls back to its default." if unset else ""
        return Reason("parameter", label, f"The {label} differs{through}.{default}", location)

    def _macro(self, macro: Macro, location: str) -> Reason | None:
        base, current = (unit.side for unit in self._units)
        versions = [side.project.manifest.macros.get(macro.unique_id) for side in (base, current)]
        if not all(versions) or len({tuple(_keys(v.macro_sql)) for v in versions if v}) == 1:
            return None  # The call of a new macro is an edit of its caller.
        if macro.package_name == current.project.name:
            sentence = f"The macro {macro.name} ({macro.file}) has changed{self._in(macro.file)}."
            return Reason("macro-changed", macro.name, sentence, location)
        sentence = (
            f"The sides have other versions of {macro.package_name}, whose {macro.name} differs."
        )
        return Reason("version", macro.package_name, sentence, location)

    def _edit(self, unit: Unit, offset: int) -> Reason:
        file = self._units[1].node.file
        return Reason("model-changed", file, self._edit_sentence, unit.location(offset))

    @cached_property
    def _edit_sentence(self) -> str:
        file = self._units[1].node.file
        return f"{file} has changed{self._in(file)}."

    def _in(self, file: str) -> str:
        base, current = (unit.side for unit in self._units)
        if not (base.commit or current.commit) or (base.artifacts and not base.commit):
            return ""
        commits = commits_between(current.copy.dbt.project_dir, base.commit, current.commit, file)
        return f", in {commits}" if commits else ""

    def _unknown(self) -> Reason:
        sides = [unit.side for unit in self._units]
        base, current = (side.project.manifest for side in sides)
        changed = [
            macro.name
            for id, macro in current.macros.items()
            if macro.package_name.startswith("dbt")
            and id in base.macros
            and base.macros[id].macro_sql != macro.macro_sql
        ]
        if changed or base.metadata.dbt_version != current.metadata.dbt_version:
            ran = (f"{s.name} ran dbt {s.project.manifest.metadata.dbt_version}" for s in sides)
            sentence = f"The files are the same, but dbt or its adapter is not: {listing(ran)}."
            return Reason("version", "dbt", sentence)
        sentence = "The SQL differs though its files do not: Jinja may have read it from a query."
        return Reason("parameter", "a value that Jinja reads", sentence, is_certain=False)

    def _is_edited(self, unit: Unit, start: int, end: int) -> bool:
        return any(first < end and start < last for first, last in self._edits[unit])

    @cached_property
    def _edits(self) -> dict[Unit, list[tuple[int, int]]]:
        """The stretches of each side's template that the other lacks."""
        words = [[m for m in _TEMPLATE_WORD.finditer(u.rendering.raw) if m[1]] for u in self._units]
        edits: dict[Unit, list[tuple[int, int]]] = {unit: [] for unit in self._units}
        for ranges in hunks(*(_keys(unit.rendering.raw) for unit in self._units)):
            for unit, found, span in zip(self._units, words, ranges, strict=True):
                if span:
                    edits[unit].append((found[span[0]].start(), found[span[-1]].end()))
        return edits

    @cached_property
    def _taken(self) -> dict[Unit, set[str]]:
        """The branches that each side took."""
        return {
            unit: {
                branch
                for piece in unit.rendering.source_map.pieces
                if unit.rendering.sql[piece.start : piece.end].strip()
                for branch, _ in self._branches[unit].get(piece.part, ())
            }
            for unit in self._units
        }


def hunks(base: Sequence[str], current: Sequence[str]) -> Iterator[tuple[range, range]]:
    """Where two lists differ."""
    # The matcher is quadratic, and most of two versions is a common start and end.
    limit = min(len(base), len(current))
    head = next((at for at in range(limit) if base[at] != current[at]), limit)
    tail = next((n for n in range(limit - head) if base[~n] != current[~n]), limit - head)
    old, new = (words[head : len(words) - tail] for words in (base, current))
    for tag, i, j, k, m in SequenceMatcher(None, old, new, autojunk=limit > 5000).get_opcodes():
        if tag != "equal":
            yield range(head + i, head + j), range(head + k, head + m)


def _keys(template: str) -> list[str]:
    return [
        word if "'" in word else word.lower() for word in _TEMPLATE_WORD.findall(template) if word
    ]


def _branches(unit: Unit) -> dict[Part, list[tuple[str, list[Part]]]]:
    """For each part: the branches around it, each with the tags that lead into it."""
    source_map = unit.rendering.source_map
    found = {}
    around: list[list[Part]] = []
    for part in source_map.parts:
        word = (_KEYWORD.match(source_map.raw, part.start) or [None, ""])[1]
        if word in ("if", "for"):
            around.append([part])
        elif word in ("elif", "else"):
            around[-1] = [*around[-1], part]
        elif word in ("endif", "endfor"):
            around.pop()
        elif around:
            found[part] = [(_branch_name(unit, heads), heads) for heads in around]
    return found


def _branch_name(unit: Unit, heads: Sequence[Part]) -> str:
    """A loop may run more often on one side, so its name is that side's alone."""
    words = _keys(" ".join(map(unit.rendering.source_map.text, heads)))
    return " ".join([*words, unit.side.role * ("for" in words[:4])])


def _setting(side: Environment, use: Use) -> object:
    if use.kind == "env_var":
        return side.env.get(use.name)
    if use.name in side.variables:
        return side.variables[use.name]
    declared = read_settings(side.project.root).values.get("vars") or {}
    scopes = (scope for scope in (*declared.values(), declared) if isinstance(scope, dict))
    return next((scope[use.name] for scope in scopes if use.name in scope), None)


def _vars_are_unknown(side: Environment) -> bool:
    return bool(side.artifacts and side.artifacts.variables is None and not side.variables)


def _env_is_unknown(side: Environment) -> bool:
    """The artifacts hold SQL that was written with env vars, but not the env vars."""
    return bool(side.artifacts and not side.copy.dbt.env)


def _names_table(unit: Unit, word: Word) -> bool:
    tables = unit.rendering.tree.find_all(exp.Table) if unit.is_parsed and not word.relation else ()
    return any(part.meta_get("start") == word.start for table in tables for part in table.parts)


def _as_location(reason: Reason) -> Reason:
    if reason.kind != "parameter":
        return reason
    sentence = f"The sides read other tables. {reason.sentence}"
    return Reason("source-location", reason.subject, sentence, reason.location, reason.is_certain)
