"""One rendering of a model: its SQL, tokens and syntax tree, and the way back to its file."""

import re
from bisect import bisect_right
from functools import cached_property

from sqlglot import Dialect, exp
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from codegen.project.source_map import SourceMap

EPHEMERAL_PREFIX = "__dbt__cte__"
TOO_DEEP = "its SQL is nested too deeply to be followed"
# dbt 2 puts the model's SQL in a subquery, where dbt 1 adds to its WITH clause.
_EPHEMERAL_WRAPPER = re.compile(
    r"--EPHEMERAL-SELECT-WRAPPER-START\nselect \* from \(\n(.*)\n--EPHEMERAL-SELECT-WRAPPER-END\n",
    re.DOTALL,
)


class Unreadable(Exception):
    """This SQL cannot be analysed. The message is the reason to list under `skipped`."""


class Rendering:
    """Offsets in `tokens`, in the tree's `meta` and in `source_map` all point into `sql`."""

    def __init__(self, raw: str, compiled: str, dialect: str) -> None:
        self.raw = plain(raw)
        self.dialect = Dialect.get_or_raise(dialect)
        self._compiled = plain(compiled)

    @cached_property
    def sql(self) -> str:
        """What the model's own file renders to: the ephemeral models that dbt inlined are gone."""
        sql = self._compiled
        if EPHEMERAL_PREFIX not in sql:
            return sql
        if wrapped := _EPHEMERAL_WRAPPER.search(sql):
            return wrapped[1]
        tokens = self._tokenize(sql)
        first = at = 2 if tokens[1].token_type == TokenType.RECURSIVE else 1
        while at < len(tokens) and tokens[at].text.startswith(EPHEMERAL_PREFIX):
            at = closing(tokens, at + 2) + 2
        if at == first:
            return sql
        if tokens[at - 1].token_type == TokenType.COMMA:
            return sql[: tokens[first].start - 1] + sql[tokens[at - 1].end + 2 :]
        return sql[: tokens[0].start] + sql[tokens[at - 2].end + 2 :]

    @cached_property
    def tokens(self) -> list[Token]:
        return self._tokenize(self.sql)

    @cached_property
    def tree(self) -> exp.Expr:
        try:
            statements = self.dialect.parser().parse(self.tokens, self.sql)
        except ParseError as error:
            cause = error.errors[0]["description"] if error.errors else str(error)
            raise Unreadable(
                f"its SQL cannot be parsed: {cause.partition(' but got')[0]}"
            ) from error
        except RecursionError as error:
            raise Unreadable(TOO_DEEP) from error
        queries = [s for s in statements if s and not isinstance(s, exp.Semicolon)]
        if len(queries) != 1 or not isinstance(queries[0], exp.Query | exp.Values):
            raise Unreadable("its SQL is not a single query")
        return queries[0]

    @cached_property
    def source_map(self) -> SourceMap:
        return SourceMap(self.raw, self.sql)

    def token_range(self, node: exp.Expr) -> tuple[int, int] | None:
        """The first and last of a node's tokens that have a position: names and literals do."""
        found = [at for below in node.walk() if (at := self.token_of(below)) is not None]
        return (min(found), max(found)) if found else None

    def token_of(self, node: exp.Expr) -> int | None:
        """None also for what sqlglot makes up, like the star of `from t`, at a false position."""
        if (start := node.meta_get("start")) is None:
            return None
        token = self.tokens[at := self.token_at(start)]
        return at if start or token.end == node.meta_get("end") else None

    def token_at(self, offset: int) -> int:
        return max(bisect_right(self.tokens, offset, key=lambda token: token.start) - 1, 0)

    def _tokenize(self, sql: str) -> list[Token]:
        try:
            return self.dialect.tokenize(sql)
        except SqlglotError as error:
            raise Unreadable("its SQL has a quote or comment that never closes") from error


def closing(tokens: list[Token], opening: int) -> int:
    """The index of the parenthesis that closes the one at `opening`."""
    depth = 0
    for at in range(opening, len(tokens)):
        kind = tokens[at].token_type
        depth += (kind == TokenType.L_PAREN) - (kind == TokenType.R_PAREN)
        if depth == 0:
            return at
    raise Unreadable("its SQL has a parenthesis that never closes")


def plain(text: str) -> str:
    """Line endings as Jinja writes them, and a space for a byte-order mark."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", " ")
