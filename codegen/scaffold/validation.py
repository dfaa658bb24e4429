"""Validation models: each compares one model with its baseline, and a test judges the verdict."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from codegen import files
from codegen.project.graph import ancestors
from codegen.project.manifest import VALIDATION_TAG, Node
from codegen.project.model import Project, Skipped
from codegen.project.settings import Settings
from codegen.rules.stamps import Stamps, stamps
from codegen.rules.templates import Templates
from codegen.scaffold.baseline import Baseline, Counterpart
from codegen.scaffold.entries import Wanted
from codegen.scaffold.generated import GeneratedTest
from codegen.scaffold.own_tests import VALIDATION_PASSES, Action, Change, stem
from codegen.scaffold.properties import FileChanges

SWITCH = "parity_validate"

_HEADER = "{{#- Written by dbt-parity scaffold ({}). Once you edit it, it is left alone. -#}}\n"
_WRITTEN = re.compile(r"\{#- Written by dbt-parity scaffold \((\w+)\).*\n")
_COLUMN = re.compile(r"""[^\W\d][\w$]*|"[^"]+"|`[^`]+`""")

_ON_PARITY = """\
{{{{ parity.compare_summary(
{arguments}) }}}}
"""

# audit_helper compares sets of rows, so each row is given its number of copies.
_ON_AUDIT_HELPER = """\
{{%- set base = {base} %}}
{{%- set current = {current} %}}
{{%- set excluded = {excluded} %}}
{{%- set columns = dbt_utils.star(base, except=excluded) %}}

with row_sets as (
    {{{{ audit_helper.compare_queries(
        a_query='select ' ~ columns ~ ', count(*) as copies from ' ~ base ~ ' group by ' ~ columns,
        b_query='select ' ~ columns ~ ', count(*) as copies from ' ~ current ~ ' group by ' ~ columns,
{key}    ) }}}}
),

column_lists as (
    {{{{ audit_helper.compare_relation_columns(base, current) }}}}
),

counts as (
    select
        (select coalesce(sum(count), 0) from row_sets where not in_b) as only_in_base,
        (select coalesce(sum(count), 0) from row_sets where not in_a) as only_in_current,
        (select count(*) from column_lists where not has_data_type_match
            {{%- for name in excluded %}} and lower(column_name) <> {{{{ parity.text_literal(name | lower) }}}}{{% endfor -%}}
        ) as differing_columns
)

select
    case when only_in_base + only_in_current + differing_columns = 0 then 'pass' else 'fail' end as verdict,
    only_in_base || ' rows only in base, ' || only_in_current || ' only in current, '
        || differing_columns || ' columns differ in name or type' as summary,
    counts.*
from counts
"""  # noqa: E501


@dataclass(frozen=True)
class Validation:
    model: FileChanges
    test: Wanted
    is_on_audit_helper: bool


@dataclass(frozen=True)
class Validator:
    project: Project
    settings: Settings
    templates: Templates
    baseline: Baseline
    use: frozenset[str]

    def plan(self, *, whole_project: bool) -> Iterator[Validation | Skipped]:
        manifest = self.project.manifest
        known = {node.name: node for node in manifest.of_type("model")}
        for node in (node for nodes in (manifest.disabled or {}).values() for node in nodes):
            if node["resource_type"] == "model" and node["name"].startswith("validate_"):
                known[node["name"]] = msgspec.convert(node, Node)
        subjects = self._subjects(whole_project=whole_project)
        stamped = stamps(self.project, self.templates, (node.unique_id for node in subjects))
        for subject in subjects:
            name = f"validate_{stem(subject)}"
            model = known.get(name) or self._new_node(name)
            try:
                yield self._validation(subject, model, stamped[subject.unique_id])
            except _Declined as reason:
                yield Skipped(subject.unique_id, f"no validation model: {reason}")

    def _subjects(self, *, whole_project: bool) -> list[Node]:
        manifest = self.project.manifest
        selected = sorted({*self.project.models, *(one.node for one in self.project.skipped)})
        subjects = [manifest[id] for id in selected if VALIDATION_TAG not in manifest[id].tags]
        if not whole_project:
            return subjects
        if self.baseline.is_a_selection:
            return [node for node in subjects if node.unique_id in self.baseline.by_model]
        read = ancestors([manifest], (id for node in subjects for id in node.depends_on.nodes))
        return [n for n in subjects if n.unique_id not in read and n.materialized != "ephemeral"]

    def _new_node(self, name: str) -> Node:
        return Node(
            unique_id=f"model.{self.project.name}.{name}",
            name=name,
            package_name=self.project.name,
            original_file_path=f"{self.settings.paths('model-paths')[0]}/validation/{name}.sql",
            resource_type="model",
        )

    def _validation(self, subject: Node, node: Node, stamped: Stamps) -> Validation:
        if subject.materialized == "ephemeral":
            raise _Declined("it is ephemeral, so it has no table to compare")
        if not (counterpart := self.baseline.of(subject)):
            raise _Declined("the baseline has no table for it")
        path = self.project.root / node.file
        before = files.read(path)
        text = (before or "").removeprefix("\ufeff").replace("\r\n", "\n")
        header = _WRITTEN.match(text)
        if node.package_name != self.project.name or (before is not None and not header):
            raise _Declined(f"there is already another model called {node.name}")

        on_audit_helper = "audit_helper" in self.use or (
            "audit_helper." in text and "parity" not in self.use
        )
        options = {**self._options(subject, stamped), **counterpart.options}
        body = _sql(subject, counterpart, options, on_audit_helper=on_audit_helper)
        after = before
        action: Action = "unchanged"
        if not header or header[1] != _digest(body):
            if header and header[1] != _digest(text[header.end() :]):
                raise _Declined(f"{node.file} was edited. Delete it to have it written again")
            after = _HEADER.format(_digest(body)) + body
            after = after.replace("\n", "\r\n") if "\r\n" in (before or "") else after
            action = "updated" if header else "added"
        change = Change(node.unique_id, action, "model", node.name)
        test = GeneratedTest(node.unique_id, VALIDATION_PASSES, node.name, {})
        edit = FileChanges(files.Edit(path, before, after), (change,))
        return Validation(edit, Wanted(node, [test]), on_audit_helper)

    def _options(self, subject: Node, stamped: Stamps) -> dict[str, Any]:
        usable = (
            [column.strip('"`') for column in key.columns]
            for key in self.project.keys.of(subject.unique_id)
            if all(map(_COLUMN.fullmatch, key.columns))
        )
        options = {
            "key": next((k for k in usable if stamped.columns.isdisjoint(map(str.lower, k))), []),
            "clock_columns": sorted(stamped.single),
            "exclude_columns": sorted(stamped.columns - stamped.single),
        }
        return {name: value for name, value in options.items() if value}


class _Declined(Exception):
    """The message is the reason to list under `skipped`."""


def _sql(
    subject: Node, counterpart: Counterpart, options: dict[str, Any], *, on_audit_helper: bool
) -> str:
    current = subject.reference
    place = "".join(f", {part}={name!r}" for part, name in counterpart.place.items())
    base = counterpart.call or f"parity.baseline({current}{place})"
    # A private model can be read only from within its group.
    is_private = subject.config.get("access") == "private"
    group = f", group={subject.config.get('group')!r}" * is_private
    config = f"enabled=var('{SWITCH}', false), materialized='table', tags=['{VALIDATION_TAG}']"
    if on_audit_helper:
        select = _on_audit_helper(base, current, options)
    else:
        arguments = {"base": base, "current": current} | {k: repr(v) for k, v in options.items()}
        select = _ON_PARITY.format(
            arguments="".join(f"    {name}={value},\n" for name, value in arguments.items())
        )
    return f"{{{{ config({config}{group}) }}}}\n\n{select}"


def _on_audit_helper(base: str, current: str, options: dict[str, Any]) -> str:
    if others := sorted(options.keys() - {"key", "exclude_columns", "clock_columns"}):
        raise _Declined(f"audit_helper has nothing like `{others[0]}`")
    key, excluded = (_names(options.get(name)) for name in ("key", "exclude_columns"))
    clocks = _names(options.get("clock_columns"))
    return _ON_AUDIT_HELPER.format(
        base=base,
        current=current,
        key=f"        primary_key={', '.join(key)!r},\n" * bool(key),
        excluded=repr(excluded) + f" + parity.clock_columns(base, {clocks!r})" * bool(clocks),
    )


def _names(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else list(map(str, value or ()))


def _digest(body: str) -> str:
    """Blind to layout, so that a formatter does not count as an edit."""
    return hashlib.sha256("".join(body.split()).encode()).hexdigest()[:8]
