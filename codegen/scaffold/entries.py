"""dbt's rules for the entries of a properties file, on its plain data."""

import copy
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from codegen.project.manifest import Node
from codegen.rules.scan import TAG
from codegen.scaffold.generated import GeneratedTest
from codegen.scaffold.own_tests import Change, WrittenTest, own_tests, reconcile

_TEST_KEYS = "data_tests", "tests"

type Entry = dict[str, Any]


class NoPlace(Exception):
    """A node's tests cannot be written. The message is the reason to list under `skipped`."""


@dataclass(frozen=True)
class Wanted:
    """What one model or source should have."""

    node: Node
    tests: Sequence[GeneratedTest] = ()
    decided: Collection[str] = ()
    """The kinds of test for which `tests` is the whole list."""
    tagged: bool | None = None
    """Whether it should have `TAG`. None if that is not known."""

    @property
    def has_tag(self) -> bool:
        return TAG in self.node.tags

    @property
    def needs_tag(self) -> bool:
        return bool(self.tagged) and not self.has_tag


class Entries:
    def __init__(self, data: Entry) -> None:
        self.data = data

    @cached_property
    def models(self) -> dict[str, Entry]:
        return {str(entry.get("name")): entry for entry in _mappings(self.data.get("models"))}

    @cached_property
    def tables(self) -> dict[tuple[str | None, str], Entry]:
        return {
            (str(source.get("name")), str(table.get("name"))): table
            for source in _mappings(self.data.get("sources"))
            for table in _mappings(source.get("tables"))
        }

    @cached_property
    def tests_key(self) -> str | None:
        """The spelling that this file mostly uses."""
        entries = [*self.models.values(), *self.tables.values()]
        holders = (holder for entry in entries for holder in _with_parts(entry))
        used = Counter(key for holder in holders for key in _TEST_KEYS if key in holder)
        return max(used, key=used.__getitem__, default=None)

    def own_tests(self, node: Node) -> list[WrittenTest]:
        try:
            entry = self._entry(node)
            return own_tests(_tests_in_force(entry, _holder(entry, node)))
        except NoPlace:
            return []

    def update_tests(self, wanted: Wanted, default_key: str) -> list[Change]:
        entry = self._entry(wanted.node)
        holder = _holder(entry, wanted.node)
        key = _key(holder) or _habit(entry) or self.tests_key or default_key
        return _update_tests(entry, holder, key, wanted)

    def update_tag(self, wanted: Wanted) -> list[Change]:
        node = wanted.node
        entry = self._entry(node)
        return _update_tag(entry, _holder(entry, node), node, bool(wanted.tagged))

    def remove_tests_of_gone_models(
        self, package: str, existing: Collection[str], kinds: Collection[str]
    ) -> list[Change]:
        """An entry goes too if nothing else is in it, as dbt would warn of it."""
        changes = []
        for name, entry in list(self.models.items()):
            key = _key(entry)
            if name in existing or "{" in name or not key or not own_tests(entry[key] or ()):
                continue
            id = f"model.{package}.{name}"
            changes += reconcile(id, entry[key], (), kinds)
            if not entry[key]:
                del entry[key]
            if entry in ({"name": name}, {"name": name, "config": {"tags": [TAG]}}):
                self.data["models"].remove(self.models.pop(name))
        if changes and not self.data["models"]:
            del self.data["models"]
        return changes

    def is_ambiguous(self) -> bool:
        """Whether a merge key has brought both spellings into one entry, which dbt refuses."""
        return any("data_tests" in entry and entry.get("tests") for entry in self.models.values())

    def _entry(self, node: Node) -> Entry:
        is_undescribed = node.resource_type == "model" and not node.patch_path
        if is_undescribed and node.name not in self.models:
            self._add_model(node.name)
        try:
            if node.resource_type == "source":
                return self.tables[node.source_name, node.name]
            return self.models[node.name]
        except KeyError:
            raise NoPlace("its YAML entry cannot be found: is its name written in Jinja?") from None

    def _add_model(self, name: str) -> None:
        self.models[name] = entry = {"name": name}
        self.data["models"] = self.data.get("models") or []
        self.data["models"].append(entry)


def _holder(entry: Entry, node: Node) -> Entry:
    """The entry itself, or its part for this version."""
    if node.version is None:
        return entry
    for version in _mappings(entry.get("versions")):
        if str(version.get("v")) == str(node.version):
            return version
    raise NoPlace("its version cannot be found in its YAML entry: is it written in Jinja?")


def _tests_in_force(entry: Entry, holder: Entry) -> list[Any]:
    """A version's own list replaces the model's."""
    lists = (part.get(key) for part in (holder, entry) for key in _TEST_KEYS)
    tests: Any = next((tests for tests in lists if tests is not None), [])
    if not isinstance(tests, list):
        raise NoPlace("its tests in YAML are not a list")
    return tests


def _update_tests(entry: Entry, holder: Entry, key: str, wanted: Wanted) -> list[Change]:
    inherited = [] if holder is entry else _tests_in_force(entry, entry)
    tests = _tests_in_force(entry, holder)
    if tests is inherited:
        tests = copy.deepcopy(inherited)
    changes = reconcile(wanted.node.unique_id, tests, wanted.tests, wanted.decided)
    if any(change.action != "unchanged" for change in changes):
        if tests == inherited:
            holder.pop(key, None)
        else:
            _put(holder, key, tests)
    return changes


def _update_tag(entry: Entry, holder: Entry, node: Node, tagged: bool) -> list[Change]:
    config = holder.get("config") or {}
    tags = _tags(holder)
    if (TAG in tags) == tagged or (tagged and TAG in node.tags):
        return [Change(node.unique_id, "unchanged", "tag", TAG)] if tagged else []
    if not tagged:
        config["tags"] = [tag for tag in tags if tag != TAG]
        for parent, key in (config, "tags"), (holder, "config"):
            if not parent[key]:
                del parent[key]
        return [Change(node.unique_id, "removed", "tag", TAG)]
    if holder is not entry and isinstance((entry.get("config") or {}).get("tags"), str):
        entry["config"]["tags"] = _tags(entry)  # dbt would join a version's list to its letters
    config["tags"] = [*tags, TAG]
    _put(holder, "config", config)
    return [Change(node.unique_id, "added", "tag", TAG)]


def _tags(holder: Entry) -> list[Any]:
    config = holder.get("config") or {}
    if not isinstance(config, dict):
        raise NoPlace("its config in YAML is not a mapping")
    tags = config.get("tags") or []
    if isinstance(tags, str) and "as_native" in tags:
        raise NoPlace(f"its tags are a list made in Jinja, so add {TAG} to them yourself")
    return tags if isinstance(tags, list) else [tags]


def _put(holder: Entry, key: str, value: Any) -> None:
    """A new key goes above the long lists, where a reader sees it."""
    order = list(holder)
    holder[key] = value
    if key not in order:
        below = [at for at, k in enumerate(order) if at and k in ("columns", *_TEST_KEYS)]
        for moved in order[min(below, default=len(order)) :]:
            holder[moved] = holder.pop(moved)


def _key(holder: Entry) -> str | None:
    present = [key for key in _TEST_KEYS if key in holder]
    return next((key for key in present if holder[key]), present[0] if present else None)


def _habit(entry: Entry) -> str | None:
    return next(filter(None, map(_key, _with_parts(entry))), None)


def _with_parts(entry: Entry) -> Iterator[Entry]:
    yield entry
    yield from _mappings(entry.get("columns"))
    yield from _mappings(entry.get("versions"))


def _mappings(items: Any) -> list[Entry]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
