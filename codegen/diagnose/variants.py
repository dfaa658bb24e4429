"""Collects the versions of a model that one experiment runs. Equal SQL is run once."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache

from codegen.diagnose import chance, ties
from codegen.diagnose.clock import replayed
from codegen.diagnose.plan import Variant
from codegen.diagnose.program import Code, assemble
from codegen.project.relations import read_instead, rename
from codegen.project.rendering import Rendering, Unreadable
from codegen.rules.ordering.sites import Site


@dataclass(frozen=True)
class Hold:
    """What is held still in a variant."""

    descending: bool | None = False
    """How ties break. None leaves them to the warehouse."""
    only: tuple[str, int] | None = None
    """The one tie, by unit and number, that breaks downwards."""
    high: bool | None = False
    """Which end of their range random values take. None leaves them random."""
    time: datetime | None = None
    """None is the statement's own clock."""
    candidates: bool = False


class Variants:
    def __init__(self, dialect: str, *, rewrite: bool) -> None:
        """Without `rewrite`, all SQL runs as it is written."""
        self._dialect, self._rewrite = dialect, rewrite
        self._numbers: dict[str, int] = {}
        self.all: list[Variant] = []

    def add(self, label: str, sql: str, *, describe: bool = False) -> int:
        number = self._numbers.setdefault(sql, len(self.all))
        if number == len(self.all):
            self.all.append(Variant(label, sql, describe))
        elif describe:
            self.all[number] = replace(self.all[number], describe=True)
        return number

    def of(
        self,
        label: str,
        code: Code,
        inputs: Mapping[str, str],
        hold: Hold,
        *,
        instead: Mapping[str, str] | None = None,
        describe: bool = False,
    ) -> int:
        """`inputs` renames relations, and `instead` puts selects in their place."""
        held = {name: self._held(name, rename(sql, inputs), hold) for name, sql in code.items()}
        sql = assemble(held)
        return self.add(
            label, read_instead(sql, self._dialect, instead) if instead else sql, describe=describe
        )

    def _held(self, unit: str, sql: str, hold: Hold) -> str:
        def descending(number: int, site: Site) -> bool | None:
            if chance.orders_by_chance(site):
                return bool(hold.high)
            return hold.only == (unit, number) or hold.descending

        edits: list[Callable[[Rendering], str]] = []
        if (time := hold.time) is not None:
            edits.append(lambda rendering: replayed(rendering, time))
        if (high := hold.high) is not None:
            edits.append(lambda rendering: chance.held(rendering, high=high))
        if hold.candidates:
            edits.append(ties.with_all_candidates)
        else:
            edits.append(lambda rendering: ties.broken(rendering, descending))
        with suppress(Unreadable):
            for edit in edits if self._rewrite else ():
                sql = edit(_parsed(sql, self._dialect))
        return sql


@lru_cache(maxsize=16)
def _parsed(sql: str, dialect: str) -> Rendering:
    """Most variants start from the same text."""
    return Rendering("", sql, dialect)
