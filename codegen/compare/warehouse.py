"""The connections of the two sides, and which of them a job runs on."""

import threading
from collections.abc import Hashable, Mapping
from contextlib import nullcontext
from functools import cached_property
from typing import Any

from codegen.compare.across import compare_across
from codegen.compare.jobs import Job, Outcome, run_jobs
from codegen.compare.sides import IDENTITY, SERVER, Environment, at_once
from codegen.project.dbt import OnProgress
from codegen.project.graph import ancestors

# On these a connection sees one database.
_ONE_DATABASE = "postgres", "redshift", "greenplum"


class Warehouse:
    def __init__(
        self,
        base: Environment | None,
        current: Environment,
        threads: int | None,
        on_progress: OnProgress,
    ) -> None:
        self._base, self._current = base or current, current
        self._threads, self._on_progress = threads, on_progress
        targets = self._base.target, current.target
        # One process at a time can have a DuckDB file open.
        shares_file = "path" not in self.differences or any("attach" in t for t in targets)
        self._turn = (
            threading.Lock() if current.target["type"] == "duckdb" and shares_file else None
        )

    @cached_property
    def differences(self) -> list[str]:
        """The fields of the profile in which the two connections differ."""
        base, current = self._base.target, self._current.target
        database = ("database",) if current["type"] in _ONE_DATABASE else ()
        return [f for f in (*SERVER, *database, *IDENTITY) if base.get(f) != current.get(f)]

    @cached_property
    def is_shared(self) -> bool:
        """Whether one query can read both sides, and see what each side sees."""
        return set(self.differences) <= set(IDENTITY) and (
            not self.differences or self._users_see_the_same()
        )

    def assume_same_access(self) -> None:
        """Settles `is_shared` without a query."""
        self.is_shared = set(self.differences) <= set(IDENTITY)

    def run[K: Hashable](
        self, step: str, jobs: Mapping[K, Job], on_base: Mapping[K, Job] | None = None
    ) -> dict[K, Outcome]:
        """Runs `jobs` on current's connection, and `on_base` on one that reads base."""
        if not on_base or self.is_shared:
            return self._run(self._current, step, {**jobs, **(on_base or {})})
        work = [(self._current, jobs), (self._base, on_base)]
        first, second = at_once(lambda pair: self._run(pair[0], step, pair[1]), work)
        return first | second

    def compare(
        self,
        step: str,
        pairs: Mapping[str, Mapping[str, Any]],
        others: Mapping[str, Job],
        on_base: Mapping[str, Job],
    ) -> dict[str, Outcome]:
        """Each pair is the arguments of `parity.run_comparison`. The other jobs ride along."""
        if self.is_shared or not pairs:
            jobs = {id: Job("run_comparison", arguments) for id, arguments in pairs.items()}
            return self.run(step, {**jobs, **others}, on_base)
        results = compare_across(
            pairs,
            lambda jobs: self._run(self._base, step, jobs),
            lambda jobs: self._run(self._current, step, jobs),
        )
        return self.run(step, others, on_base) | results

    def _run[K: Hashable](
        self, side: Environment, step: str, jobs: Mapping[K, Job]
    ) -> dict[K, Outcome]:
        with self._turn or nullcontext():
            return run_jobs(
                side.copy, jobs, threads=self._threads, step=step, on_progress=self._on_progress
            )

    def _users_see_the_same(self) -> bool:
        """Grants can hide base's relations from current's user, and policies a source's rows."""
        base = self._base
        manifest = base.project.manifest
        jobs = {
            id: Job("_visible_rows", {"relation": relation, "count": id in manifest.sources})
            for id in ancestors([manifest], self._current.selected)
            if (relation := base.relation(id))
        }
        sides = [base, self._current]
        own, other = at_once(lambda side: self._run(side, "Checking access", jobs), sides)
        return all(own[id].value == other[id].value for id in jobs)
