"""SQL as a list of words, with comments, layout and schema names set aside."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlglot.tokenizer_core import Token, TokenType

from codegen.compare.redact import HIDDEN, Redactor
from codegen.diagnose.program import Unit
from codegen.project.macros import MacroIndex
from codegen.project.relations import occurrences
from codegen.project.rendering import Rendering
from codegen.project.source_map import Part

_SEPARATORS = {".", ",", "(", ")"}
_NAMES = TokenType.VAR, TokenType.IDENTIFIER


@dataclass(frozen=True)
class Word:
    key: str
    """Equal for words that mean the same."""
    text: str
    shown: str
    """The text, or a placeholder if it may be a value from the environment or the warehouse."""
    gap: str
    start: int
    end: int
    relation: str | None = None
    """The name of the model or source that it reads."""


def read_words(
    unit: Unit, now: datetime, relations: Mapping[str, str], redactor: Redactor, macros: MacroIndex
) -> list[Word]:
    """`relations` gives a name, the same on both sides, for each relation."""
    sql = unit.at(now)
    named = {found.start(): found for found in occurrences(sql, relations)}
    raw = unit.rendering.raw
    source = " ".join([raw, *(macro.macro_sql for macro in macros.reachable(raw))]).lower()
    words: list[Word] = []
    at = 0
    for token in Rendering("", sql, unit.side.project.dialect).tokens:
        if token.start < at or token.token_type == TokenType.SEMICOLON:
            continue
        gap = _layout(sql[at : token.start])
        if found := named.get(token.start):
            at, name = found.end(), relations[found[0]]
            words.append(Word(f"relation {name}", found[0], found[0], gap, token.start, at, name))
            continue
        at = token.end + 1
        text = sql[token.start : at]
        key = text if re.search("['\"`$]", text) else " ".join(text.lower().split())
        is_safe = redactor.off or _is_code(unit, token, source, redactor)
        hidden = f'"{HIDDEN}"' if token.token_type in _NAMES else f"'{HIDDEN}'"
        words.append(Word(key, text, text if is_safe else hidden, gap, token.start, at))
    return words


def join(words: Sequence[Word], texts: Iterable[str]) -> str:
    """Words of the two sides may meet, so a space parts any that were not neighbours."""
    pieces: list[str] = []
    end = None
    for word, text in zip(words, texts, strict=True):
        may_fuse = end not in (None, word.start) and not {text, pieces[-1]} & _SEPARATORS
        pieces += word.gap or " " * may_fuse, text
        end = word.end
    return "".join(pieces).strip()


def parts_of(unit: Unit, start: int, end: int) -> list[Part]:
    """The parts of the template that wrote a stretch of the SQL."""
    source_map = unit.rendering.source_map
    pieces = [source_map.piece(start)]
    while pieces[-1].end < end and (piece := source_map.piece(pieces[-1].end)) != pieces[-1]:
        pieces.append(piece)
    return [piece.part for piece in pieces]


def _is_code(unit: Unit, token: Token, source: str, redactor: Redactor) -> bool:
    """Whether the word stands in the project's files, so that showing it gives nothing away."""
    written = [p for p in parts_of(unit, token.start, token.end + 1) if p.kind == "expression"]
    text = unit.rendering.sql[token.start : token.end + 1]
    if not written or not re.search(r"\w", text):
        return True
    is_literal = token.token_type == TokenType.NUMBER or "'" in text
    if not is_literal and redactor.is_name(text):
        return True
    from_env = (u.written_at for u in unit.uses if u.kind == "env_var" and not u.condition)
    if any(part.start <= (at or 0) < part.end for at in from_env for part in written):
        return False
    is_keyword = not is_literal and token.token_type not in _NAMES
    return is_keyword or bool(re.search(rf"(?<!\w){re.escape(token.text.lower())}(?!\w)", source))


def _layout(gap: str) -> str:
    """A line break with its indent, a space, or nothing. Comments go."""
    if "\n" in gap:
        line = gap.rpartition("\n")[2]
        return "\n" + line[: len(line) - len(line.lstrip())]
    return " " * bool(gap)
