"""Makes compiled SQL read other relations. dbt always writes a relation's name the same way."""

import re
from collections.abc import Iterable, Iterator, Mapping

from sqlglot import Dialect
from sqlglot.tokenizer_core import TokenType


def occurrences(sql: str, names: Iterable[str]) -> Iterator[re.Match[str]]:
    present = sorted((name for name in names if name in sql), key=len, reverse=True)
    if present:
        yield from re.finditer(
            rf"(?<![\w$.'])(?:{'|'.join(map(re.escape, present))})(?![\w$])", sql
        )


def rename(sql: str, names: Mapping[str, str]) -> str:
    return splice(sql, [(*found.span(), names[found[0]]) for found in occurrences(sql, names)])


def read_instead(sql: str, dialect: str, selects: Mapping[str, str]) -> str:
    """Puts a select in the place of each named relation, under the name that it had."""
    reader = Dialect.get_or_raise(dialect)
    tokens = reader.tokenize(sql)
    ending_at = {token.end + 1: at for at, token in enumerate(tokens)}
    starts_alias = {TokenType.ALIAS, TokenType.IDENTIFIER, *reader.parser().TABLE_ALIAS_TOKENS}
    edits = []
    for found in occurrences(sql, selects):
        if (at := ending_at.get(found.end())) is None:
            continue  # It is in a comment or a string.
        name = sql[tokens[at].start : found.end()]
        following = tokens[at + 1].token_type if at + 1 < len(tokens) else None
        alias = "" if following in starts_alias else f" as {name}"
        text = name if following == TokenType.DOT else f"(\n{selects[found[0]]}\n){alias}"
        edits.append((*found.span(), text))
    return splice(sql, edits)


def splice(sql: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """Replaces each (start, end) by its text. An edit within an earlier one is dropped."""
    pieces: list[str] = []
    at = 0
    for start, end, text in sorted(edits):
        if start >= at:
            pieces += sql[at:start], text
            at = end
    return "".join([*pieces, sql[at:]])
