"""The results of `compare` and `diagnose`, for the terminal and as JSON."""

import json
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from codegen import __version__
from codegen.compare.result import Comparison, NodeComparison
from codegen.diagnose.result import Cause, Diagnosis
from codegen.wording import count, listing

type Result = Comparison | Diagnosis

_HEIRS = 6
_SEVERITY = "fail", "warn", "error", "pass"


def text(result: Result) -> str:
    blocks: list[str] = []
    errors: dict[str, list[str]] = {}
    for node in headline_nodes(result):
        if node.verdict == "error":
            errors.setdefault(node.summary, []).append(node.name)
        else:
            blocks.append("\n".join(block(result, node)))
    blocks += (f"{listing(names)}  {summary}" for summary, names in errors.items())
    return "\n\n".join(filter(None, [*blocks, "\n".join(footnotes(result)), result.answer]))


def as_json(result: Result) -> str:
    report = {"version": __version__, **asdict(comparison_of(result)), "answer": result.answer}
    if isinstance(result, Diagnosis):
        for node in report["nodes"]:
            causes = result.causes.get(node["node"], ())
            node["causes"] = [{"step": cause.step, **asdict(cause)} for cause in causes]
        report["roots"] = [asdict(root) for root in result.roots]
        report["notes"] += result.notes
    return json.dumps(report, indent=2)


def comparison_of(result: Result) -> Comparison:
    return result.comparison if isinstance(result, Diagnosis) else result


def headline_nodes(result: Result) -> list[NodeComparison]:
    """The models that get a block of their own, the most important first."""
    nodes = comparison_of(result).nodes
    shown = [
        n for n in nodes if n.verdict != "pass" or n.summary.startswith("differs") or n.breakdown
    ]
    if isinstance(result, Comparison):
        return sorted(shown, key=lambda node: _SEVERITY.index(node.verdict))
    by_id = {node.node: node for node in nodes}
    placed = {id for root in result.roots for id in (root.node, *root.affected)}
    return [by_id[root.node] for root in result.roots] + [n for n in shown if n.node not in placed]


def block(result: Result, node: NodeComparison) -> Iterator[str]:
    verdict = f"  ({node.verdict})" if node.verdict in ("warn", "pass") else ""
    yield f"{node.name}  {node.summary}{verdict}"
    yield from (textwrap.indent(line, "  ") for line in details(result, node))


def details(result: Result, node: NodeComparison) -> Iterator[str]:
    if node.differing_columns:
        columns = (f"{name} ({rows:,})" for name, rows in node.differing_columns.items())
        yield f"columns: {listing(columns)}"
    yield from node.notes
    yield from _table(node.breakdown)
    yield from _table(node.samples)
    if isinstance(result, Comparison):
        return
    for cause in result.causes.get(node.node, ()):
        yield from _cause(cause, result.comparison)
    affected = {id for root in result.roots if root.node == node.node for id in root.affected}
    if affected:
        yield "inherited by:"
        heirs = [heir for heir in result.comparison.nodes if heir.node in affected]
        named = heirs if len(heirs) <= 2 * _HEIRS else heirs[:_HEIRS]
        yield from (f"  {heir.name}  {heir.summary}" for heir in named)
        if rest := heirs[len(named) :]:
            yield f"  {listing(heir.name for heir in rest)}"


def footnotes(result: Result) -> Iterator[str]:
    comparison = comparison_of(result)
    stamped: dict[str, list[str]] = {}
    for node in comparison.nodes:
        if node.left_out:
            stamped.setdefault(", ".join(node.left_out), []).append(node.name)
    for columns, models in stamped.items():
        yield f"Left out for holding only the build's clock or id: {columns} in {listing(models)}."
    for skipped in comparison.skipped:
        yield f"Skipped {skipped.node.split('.', 2)[-1]}: {skipped.reason}."
    yield from comparison.notes
    yield from result.notes if isinstance(result, Diagnosis) else ()


def title(cause: Cause) -> str:
    kind = f"{cause.step} / {cause.kind}" if cause.step else cause.kind
    return kind if cause.proven or not cause.step else f"{kind} (not proven)"


def _cause(cause: Cause, comparison: Comparison) -> Iterator[str]:
    if cause.kind == "inherited" and cause.proven:
        yield f"{title(cause)}  {count(cause.rows, 'row')}  {cause.evidence}"
        return
    yield "  ".join(filter(None, [title(cause), count(cause.rows, "row"), cause.location]))
    days = [
        {"day": day.day, comparison.base or "base": day.base, comparison.current: day.current}
        for day in cause.days
    ]
    fix = "fix: " + cause.fix.replace("\n", "\n     ")
    lines = cause.evidence, cause.diff, *_table(days), cause.settle, fix
    yield from (textwrap.indent(line, "  ") for line in lines if line)


def _table(rows: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    names = list(dict.fromkeys(name for row in rows for name in row))
    cells = [names, *([_cell(row.get(name)) for name in names] for row in rows)] if rows else []
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for line in cells:
        yield "  ".join(map(str.ljust, line, widths, strict=True)).rstrip()


def _cell(value: Any) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    # A row's text must not move the terminal's cursor.
    return "null" if value is None else "".join(c if c.isprintable() else " " for c in str(value))
