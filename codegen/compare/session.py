"""Two sides, read and ready to be compared. `compare` and `diagnose` both start here."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from codegen.compare.jobs import Job, Outcome
from codegen.compare.options import Options
from codegen.compare.redact import Redactor
from codegen.compare.sides import Environment, Side, environments
from codegen.compare.sql import with_sql
from codegen.compare.warehouse import Warehouse
from codegen.errors import ParityError
from codegen.project.clock_readers import clock_readers
from codegen.project.dbt import OnProgress, Selection
from codegen.project.graph import ancestors, parents, parents_first
from codegen.project.manifest import Manifest, Node
from codegen.rules.stamps import Stamps, stamps
from codegen.wording import listing


@dataclass
class Session:
    base: Environment | None
    current: Environment
    options: Options
    warehouse: Warehouse
    redactor: Redactor
    on_progress: OnProgress
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    """What `parity.run_comparison` has returned so far, by unique id."""
    not_clocks: dict[str, set[str]] = field(default_factory=dict)
    """The columns that hold the clock by their SQL, and data in base's table."""
    _stamps: list[Mapping[str, Stamps]] = field(init=False)

    @property
    def sides(self) -> list[Environment]:
        return [self.base, self.current] if self.base else [self.current]

    @property
    def manifests(self) -> list[Manifest]:
        return [side.project.manifest for side in self.sides]

    @cached_property
    def selected(self) -> list[str]:
        """Parents first."""
        return parents_first(self.manifests, (id for side in self.sides for id in side.selected))

    def node(self, id: str) -> Node:
        return next(node for side in reversed(self.sides) if (node := side.node(id)))

    def name(self, id: str) -> str:
        node = self.node(id)
        if node.resource_type == "source":
            return f"{node.source_name}.{node.name}"
        return node.name if node.version is None else f"{node.name}.v{node.version}"

    def parents(self, id: str) -> list[str]:
        return parents(self.manifests, id)

    def is_pair(self, id: str) -> bool:
        """Whether each side has a relation of its own for this node."""
        if not self.base or not all(names := [side.relation(id) for side in self.sides]):
            return False
        return names[0] != names[1] or not self.warehouse.is_shared

    def left_out(self, id: str) -> list[str]:
        """The columns that only hold the clock on both sides. A change to one is a difference."""
        shared = set.intersection(*(side[id].columns for side in self._stamps))
        return sorted(shared - self.not_clocks.get(id, set()))

    def key(self, id: str) -> list[str]:
        if self.options.chain.get("key") and id in self._chosen:
            return list(self.options.chain["key"])
        keys = [key for side in self.sides if side.node(id) for key in side.project.keys.of(id)]
        unquoted = ([column.strip('"`') for column in key.columns] for key in keys)
        left_out = set(self.left_out(id))
        return next((key for key in unquoted if not left_out & set(map(str.lower, key))), [])

    def render(self, ids: Collection[str], *, incremental_branches: bool = True) -> None:
        """Replaces the sides by ones that have the SQL of these models."""
        *others, self.current = with_sql(
            self.sides, ids, self.on_progress, incremental_branches=incremental_branches
        )
        self.base = next(iter(others), None)

    def find_stamps(self) -> None:
        each = (clock_readers(s.copy, s.project.manifest, self.selected) for s in self.sides)
        suspects = set[str]().union(*each)
        self.render(suspects, incremental_branches=False)
        self._stamps = [stamps(side.project, side.templates, suspects) for side in self.sides]

    def compare(
        self,
        step: str,
        ids: Iterable[str],
        others: Mapping[str, Job] | None = None,
        on_base: Mapping[str, Job] | None = None,
    ) -> dict[str, Outcome]:
        """Compares the nodes that are pairs, and returns the outcomes of the other jobs."""
        pairs = {id: self._arguments(id) for id in ids if self.is_pair(id)}
        clocks = {id: names for id in pairs if (names := self._unconfirmed_clocks(id))}
        checks = {
            f"clocks {id}": Job("clock_columns", {"base": pairs[id]["base"], "names": names})
            for id, names in clocks.items()
        }
        outcomes = self.warehouse.compare(step, pairs, others or {}, {**checks, **(on_base or {})})
        self.outcomes |= {id: outcomes.pop(id) for id in pairs}
        if failed := [id for id in pairs if self.outcomes[id].error is not None]:
            self._name_unbuilt(failed)
        for id, names in clocks.items():
            self.not_clocks[id] = set(names) - set(outcomes.pop(f"clocks {id}").value or ())
        if again := [id for id in clocks if self.not_clocks[id] and id not in failed]:
            self.compare(step, again)
        return outcomes

    def _unconfirmed_clocks(self, id: str) -> list[str]:
        """Without a commit or artifacts, base's SQL may be newer than its table."""
        base = self.sides[0]
        if base.commit or base.artifacts or id in self.not_clocks:
            return []
        return [name for name in self.left_out(id) if name in self._stamps[0][id].single]

    def _name_unbuilt(self, failed: Sequence[str]) -> None:
        """A warehouse's own error about a missing table seldom says which side lacks it."""
        ids = [id for id in failed if self.node(id).resource_type != "source"]
        on_base, on_current = (
            {
                (side.role, id): Job(
                    "_is_built",
                    {"database": node.database, "schema": node.schema, "identifier": node.alias},
                )
                for id in ids
                if (node := side.node(id))
            }
            for side in self.sides
        )
        built = self.warehouse.run("Looking for missing tables", on_current, on_base)
        for id in ids:
            if lacking := [side.name for side in self.sides if built[side.role, id].value is False]:
                self.outcomes[id] = Outcome(error=f"not built in {listing(lacking, 'or')}")

    def _arguments(self, id: str) -> dict[str, Any]:
        options: dict[str, Any] = {
            "ignore_columns": [*self.left_out(id), *self.options.ignore_columns]
        }
        if id in self._chosen:
            options |= {**self.options.chain, "show_rows": self.options.show_rows}
        else:
            options["on_schema_mismatch"] = "fail"
        if not options.get("key") and (key := self.key(id)):
            options["guessed_key"] = key
        base, current = (side.relation(id) for side in self.sides)
        return {"base": base, "current": current, "options": options}

    @cached_property
    def _chosen(self) -> set[str]:
        return set(self.selected)


@contextmanager
def session(
    base: Side | None,
    current: Side,
    selection: Selection,
    options: Options,
    on_progress: OnProgress,
) -> Iterator[Session]:
    on_progress("Parsing the project", 0, 0)
    sides = {"base": base, "current": current} if base else {"current": current}
    with environments(sides, selection) as read:
        first = read[0] if base else None
        warehouse = Warehouse(first, read[-1], options.threads, on_progress)
        redactor = Redactor(read, map(str, options.chain.values()), off=options.show_rows)
        opened = Session(first, read[-1], options, warehouse, redactor, on_progress)
        _check(opened)
        try:
            if not base:
                # Every model gets an experiment, and one rendering is quicker than two.
                opened.render(ancestors(opened.manifests, opened.selected))
            opened.find_stamps()
            yield opened
        except ParityError as error:
            raise ParityError(redactor.without_env(str(error))) from error


def _check(opened: Session) -> None:
    if not opened.selected:
        raise ParityError("There is no model to compare. Ephemeral models have no relation.")
    if not (base := opened.base):
        return
    if "type" in opened.warehouse.differences:
        kinds = " and ".join(side.target["type"] for side in opened.sides)
        raise ParityError(f"The sides are on {kinds}. Both must be on one kind of warehouse.")
    same = (base.relation(id) == opened.current.relation(id) for id in opened.selected)
    if all(same) and not opened.warehouse.differences:
        raise ParityError(
            "Both sides name the same relations, so there is nothing to compare. "
            "Give --base and --current targets with different schemas or databases."
        )
