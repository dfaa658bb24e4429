"""Jinja's own syntax tree, with offsets in place of line numbers."""

from bisect import bisect_right

import jinja2
from jinja2.lexer import TokenStream
from jinja2.parser import Parser

from codegen.project.jinja_tokens import ENVIRONMENT, jinja_tokens
from codegen.project.rendering import Unreadable, plain


class Template:
    """The `lineno` of each node in `body` is the offset of its token in `text`."""

    def __init__(self, text: str) -> None:
        self.text = plain(text)
        parser = Parser(ENVIRONMENT, "")
        try:
            tokens = jinja_tokens(self.text)
            parser.stream = TokenStream(ENVIRONMENT.lexer.wrap(tokens), None, None)
            self.body = parser.parse().body
        except jinja2.TemplateSyntaxError as error:
            raise Unreadable(f"its Jinja cannot be parsed: {error.message}") from error
        self._starts = [at for at, kind, _ in tokens if kind in ("variable_begin", "block_begin")]
        self._ends = [
            at + len(s) for at, kind, s in tokens if kind in ("variable_end", "block_end")
        ]

    def tag_start(self, offset: int) -> int:
        return self._starts[bisect_right(self._starts, offset) - 1]

    def tag(self, offset: int) -> str:
        """The `{{ }}` or `{% %}` around an offset, on one line."""
        at = bisect_right(self._starts, offset) - 1
        return " ".join(self.text[self._starts[at] : self._ends[at]].split())
