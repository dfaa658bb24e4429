"""The DAG of one or both sides."""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter

from codegen.project.manifest import Manifest


def parents(manifests: Sequence[Manifest], id: str) -> list[str]:
    """The relations that a node reads on any side. Ephemeral models are stepped over."""
    found: dict[str, None] = {}
    for manifest in manifests:
        todo = [manifest.nodes[id]] if id in manifest.nodes else []
        for node in todo:
            for parent in manifest.parents(node):
                if parent.materialized != "ephemeral":
                    found[parent.unique_id] = None
                elif all(parent is not seen for seen in todo):
                    todo.append(parent)
    return list(found)


def ancestors(manifests: Sequence[Manifest], ids: Iterable[str]) -> set[str]:
    """These nodes, and all that they read at any depth."""
    found = set(ids)
    todo = list(found)
    while todo:
        id = todo.pop()
        nodes = (manifest.nodes[id] for manifest in manifests if id in manifest.nodes)
        new = {parent for node in nodes for parent in node.depends_on.nodes} - found
        found |= new
        todo += new
    return found


def parents_first(manifests: Sequence[Manifest], ids: Iterable[str]) -> list[str]:
    wanted = set(ids)
    graph = {id: sorted(parents(manifests, id)) for id in sorted(ancestors(manifests, wanted))}
    try:
        order = list(TopologicalSorter(graph).static_order())
    except CycleError:  # A change has turned a dependency around.
        return parents_first(manifests[-1:], wanted) if len(manifests) > 1 else sorted(wanted)
    return [id for id in order if id in wanted]
