"""The results of `compare` and `diagnose`, as Markdown that fits in a pull-request comment."""

import re

from codegen.compare.result import NodeComparison
from codegen.diagnose.result import Diagnosis
from codegen.report.differences import Result, details, footnotes, headline_nodes, title
from codegen.report.markdown import fitting, plain
from codegen.wording import count

# GitHub refuses a comment of more than 65,536 characters.
_TABLE, _DETAILS, _NOTES = 15_000, 42_000, 5_000
_ONE_MODEL = 8_000


def markdown(result: Result) -> str:
    nodes = headline_nodes(result)
    why = isinstance(result, Diagnosis)
    parts = [f"### dbt-parity\n\n**{plain(result.answer)}**"]
    if nodes:
        head = ["| Model | Result |" + " Cause |" * why, "|---|---|" + "---|" * why]
        parts.append("\n".join([*head, *fitting((_row(result, n) for n in nodes), _TABLE)]))
    parts += fitting(filter(None, (_details(result, node) for node in nodes)), _DETAILS)
    parts.append("\n".join(fitting((f"- {plain(note)}" for note in footnotes(result)), _NOTES)))
    return "\n\n".join(filter(None, parts))


def _row(result: Result, node: NodeComparison) -> str:
    cells = [node.name, node.summary + (" (warn)" if node.verdict == "warn" else "")]
    if isinstance(result, Diagnosis):
        causes = result.causes.get(node.node, ())
        cells.append("; ".join(f"{title(c)}: {count(c.rows, 'row')}" for c in causes))
    return f"| {' | '.join(map(plain, cells))} |"


def _details(result: Result, node: NodeComparison) -> str:
    text = "\n".join(fitting("\n".join(details(result, node)).splitlines(), _ONE_MODEL))
    if not text:
        return ""
    fence = "```" + max(re.findall("`+", text), key=len, default="")
    name = plain(node.name)
    return f"<details><summary>{name}</summary>\n\n{fence}text\n{text}\n{fence}\n\n</details>"
