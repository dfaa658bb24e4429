"""The result of `scan`, as text, JSON and Markdown."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from codegen import __version__
from codegen.report.markdown import fitting, plain
from codegen.rules.finding import Finding
from codegen.rules.scan import Scan
from codegen.wording import count

# GitHub refuses a comment of more than 65,536 characters.
_FINDINGS, _OTHERS = 50_000, 6_000


def text(result: Scan) -> str:
    blocks = [_block(finding) for finding in result.findings]
    for title, lines in _asides(result):
        blocks.append("\n  ".join([f"{title}:", *lines]))
    return "\n\n".join([*blocks, summary(result)])


def as_json(result: Scan) -> str:
    report = {
        "version": __version__,
        "models": len(result.models),
        "findings": list(map(_fields, result.findings)),
        "notes": list(map(_fields, result.notes)),
        "suppressed": list(map(_fields, result.suppressed)),
        "in_baseline": len(result.in_baseline),
        "skipped": list(map(asdict, result.skipped)),
    }
    return json.dumps(report, indent=2)


def markdown(result: Scan) -> str:
    parts = [f"### dbt-parity scan\n\n**{plain(summary(result))}**"]
    if result.findings:
        rows = (f"| {' | '.join(map(plain, _cells(f)))} |" for f in result.findings)
        head = "| Where | Rule | Finding | Fix |", "|---|---|---|---|"
        parts.append("\n".join([*head, *fitting(rows, _FINDINGS)]))
    for title, lines in _asides(result):
        items = "\n".join(fitting((f"- {plain(line)}" for line in lines), _OTHERS))
        parts.append(f"<details><summary>{title}</summary>\n\n{items}\n\n</details>")
    return "\n\n".join(parts)


def summary(result: Scan) -> str:
    models = count(len(result.models), "model")
    total = len(result.findings)
    by_rule = Counter(finding.rule for finding in result.findings).most_common()
    counts = ", ".join(f"{number:,} {rule}" for rule, number in by_rule)
    found = f"{count(total, 'finding')} in {models}: {counts}."
    others = {
        "suppressed": len(result.suppressed),
        "in the baseline": len(result.in_baseline),
        "skipped": len({entry.node for entry in result.skipped}),
    }
    rest = ", ".join(f"{count:,} {label}" for label, count in others.items() if count)
    return (found if total else f"No findings in {models}.") + (f" {rest}." if rest else "")


def via(finding: Finding) -> str:
    return f"via {' -> '.join(finding.macros)}" if finding.macros else ""


def _block(finding: Finding) -> str:
    head = f"{finding.file}:{finding.line}  {finding.rule}"
    return "\n  ".join(filter(None, [head, finding.message, via(finding), f"fix: {finding.fix}"]))


def _cells(finding: Finding) -> list[str]:
    where = f"{finding.file}:{finding.line} {via(finding)}"
    return [where, finding.rule, finding.message, finding.fix]


def _asides(result: Scan) -> Iterator[tuple[str, list[str]]]:
    if result.notes:
        yield "Notes", [f"{note.file}:{note.line}  {note.message}" for note in result.notes]
    if result.skipped:
        yield "Skipped", [f"{s.node.split('.', 2)[-1]}: {s.reason}" for s in result.skipped]


def _fields(finding: Finding) -> dict[str, Any]:
    """Without the line's own text, which may hold a variable's default."""
    names = "rule", "node", "file", "line", "message", "fix", "macros"
    return {name: getattr(finding, name) for name in names}
