"""`compare`: many models, two environments, one verdict for each."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from codegen.compare.options import DEFAULTS, Options
from codegen.compare.result import Comparison, NodeComparison, Rows
from codegen.compare.session import Session, session
from codegen.compare.sides import Side
from codegen.project.dbt import EVERYTHING, OnProgress, Selection, no_progress
from codegen.project.graph import parents_first
from codegen.project.model import Skipped
from codegen.wording import count, listing


def compare(
    base: Side,
    current: Side,
    selection: Selection = EVERYTHING,
    options: Options = DEFAULTS,
    on_progress: OnProgress = no_progress,
) -> Comparison:
    with session(base, current, selection, options, on_progress) as opened:
        opened.compare("Comparing models", opened.selected)
        return comparison(opened, compared_nodes(opened, opened.selected))


def compared_nodes(opened: Session, ids: Iterable[str]) -> list[NodeComparison]:
    """Parents first. A relation that both sides share is left out."""
    ordered = parents_first(opened.manifests, ids)
    shared = {id for id in ordered if all(side.relation(id) for side in opened.sides)}
    return [_node(opened, id) for id in ordered if id in opened.outcomes or id not in shared]


def comparison(opened: Session, nodes: Sequence[NodeComparison]) -> Comparison:
    ids = {node.node for node in nodes}
    base, current = opened.base.name if opened.base else None, opened.current.name
    notes = []
    if not opened.warehouse.is_shared:
        fields = listing(opened.warehouse.differences)
        notes.append(f"The sides have another {fields}, so they were compared by hashes.")
    return Comparison(
        base,
        current,
        _answer(nodes, f"between {base} and {current}" if base else f"from their SQL in {current}"),
        tuple(nodes),
        tuple((p, node.node) for node in nodes for p in opened.parents(node.node) if p in ids),
        tuple(
            Skipped(id, "both sides name the same relation")
            for id in opened.selected
            if id not in ids
        ),
        tuple(notes),
    )


def differences(rows: Rows, current: str) -> list[str]:
    parts = (
        (rows.modified, "changed"),
        (rows.removed, f"missing from {current}"),
        (rows.added, f"only in {current}"),
    )
    return [f"{count(number, 'row')} {what}" for number, what in parts if number]


def _node(opened: Session, id: str) -> NodeComparison:
    base, current = (side.relation(id) for side in opened.sides)
    name = opened.name(id)
    if not (base and current):
        only = opened.sides[bool(current)].name
        return NodeComparison(id, name, "fail", f"differs: only {only} builds it", base, current)
    outcome = opened.outcomes[id]
    if outcome.error is not None:
        summary = f"error: {opened.redactor.message(outcome.error)}"
        return NodeComparison(id, name, "error", summary, base, current)
    result = outcome.value
    rows = Rows(**result["rows"])
    clock = opened.left_out(id)
    names = [side.name for side in opened.sides]
    return NodeComparison(
        id,
        name,
        result["verdict"],
        _summary(result, rows, opened.current.name),
        base,
        current,
        rows,
        key=tuple(result["key"] or ()),
        steps=tuple(result["steps"]),
        columns=tuple(result["columns"] or ()),
        differing_columns={c["name"]: c["differing"] for c in result["columns"] or ()},
        left_out=tuple(column for column in result["ignored"] if column.lower() in clock),
        notes=(*_notes(result, names, opened.not_clocks.get(id, ())), *result["notes"]),
        samples=tuple(
            {"(status)": sample["status"], "(side)": sample["side"], **sample["values"]}
            for sample in result["samples"] or ()
        ),
        breakdown=tuple(_breakdown(result["breakdown"])),
    )


def schemas_differ(result: Mapping[str, Any]) -> bool:
    return bool(result["steps"][0]["status"] == "differs")


def _summary(result: Mapping[str, Any], rows: Rows, current: str) -> str:
    parts = ["the columns do not match"] * schemas_differ(result) + differences(rows, current)
    if parts:
        return f"differs: {', '.join(parts)}"
    if result["verdict"] == "pass":
        return f"identical: {count(rows.current or 0, 'row')}"
    return f"differs: {result['summary']}"


def _notes(
    result: Mapping[str, Any], names: Sequence[str], not_clocks: Iterable[str]
) -> Iterator[str]:
    for name in sorted(not_clocks):
        yield f"{name} is compared: its SQL is a clock, but {names[0]} holds several values."
    schema = result["schema"]
    for role, name in zip(("base", "current"), names, strict=True):
        if only := schema[f"only_in_{role}"]:
            yield f"Only {name} has {listing(only)}."
    for column in schema["types"]:
        types = f"{column['base']} in {names[0]}, and {column['current']} in {names[1]}"
        yield f"{column['name']} is {types}."
    if schema["order_differs"]:
        yield "The columns are in another order."


def _breakdown(breakdown: Mapping[str, Any] | None) -> Iterator[dict[str, Any]]:
    if not breakdown:
        return
    for group in breakdown["groups"]:
        sums = {
            f"{role} sum({column})": total
            for column, totals in group["sums"].items()
            for role, total in totals.items()
        }
        rows = {"base rows": group["base_rows"], "current rows": group["current_rows"]}
        yield {breakdown["by"]: group["value"], **rows, **sums}


def _answer(nodes: Sequence[NodeComparison], where: str) -> str:
    verdicts = Counter(node.verdict for node in nodes)
    differing, errors = verdicts["fail"] + verdicts["warn"], verdicts["error"]
    total = count(len(nodes) - errors, "model")
    if differing:
        found = f"{differing:,} of {total} differ{'s' * (differing == 1)} {where}"
    elif any(node.rows.differing for node in nodes):
        found = f"Of {total}, none differs {where} by more than the thresholds allow"
    else:
        found = f"Of {total}, none differs {where}"
    unchecked = f"{count(errors, 'model')} could not be compared"
    if errors == len(nodes):
        return f"{unchecked}."
    return f"{found}, and {unchecked}." if errors else f"{found}."
