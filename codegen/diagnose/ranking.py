"""Which differences are roots, what each of them affects, and the answer in one sentence."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from codegen.compare.result import Comparison
from codegen.diagnose.result import Cause, Root
from codegen.wording import count, listing

_NAMED = 3
_PHRASES = {
    "source-location": "reads a source in another place",
    "source-data": "reads other input rows",
    "parameter": "was built with another var or env var",
    "model-changed": "has changed",
    "macro-changed": "calls a macro that has changed",
    "target-branch": "branches on the target",
    "version": "was built with another version of dbt or a package",
    "stale": "is stale",
    "clock": "reads the clock",
    "watermark-gap": "has rows stranded behind its watermark",
    "tie": "breaks ties by chance",
    "random": "uses random values",
    "unexplained": "differs for no known reason",
}


def roots(comparison: Comparison, causes: Mapping[str, Sequence[Cause]]) -> tuple[Root, ...]:
    """Ranked by the models that they affect, then by rows."""
    origins: dict[str, set[str]] = defaultdict(set)
    own: dict[str, int] = {}
    for id in (node.node for node in comparison.nodes):
        for cause in causes.get(id, ()):
            if cause.kind == "inherited" and cause.upstream:
                origins[id] |= origins[cause.upstream] | {cause.upstream}
            else:
                own[id] = own.get(id, 0) + cause.rows
    affected = defaultdict(list)
    for node in comparison.nodes:
        for origin in origins[node.node]:
            affected[origin].append(node.node)
    ranked = sorted(own, key=lambda id: (-len(affected[id]), -own[id], id))
    return tuple(Root(id, tuple(affected[id])) for id in ranked)


def answer(
    comparison: Comparison, causes: Mapping[str, Sequence[Cause]], ranked: Sequence[Root]
) -> str:
    if not ranked:
        return comparison.answer
    names = {node.node: node.name for node in comparison.nodes}
    clauses = []
    for root in ranked[:_NAMED]:
        own = (cause for cause in causes[root.node] if cause.kind != "inherited")
        main = max(own, key=lambda cause: (cause.proven, cause.rows))
        doubt = "" if main.proven or main.kind == "unexplained" else " (not proven)"
        clauses.append(f"{names[root.node]} {_PHRASES[main.kind]}{doubt}")
    if more := len(ranked) - _NAMED if len(ranked) > _NAMED else 0:
        clauses.append(
            f"{count(more, 'more model', 'have')} a cause of {'its' if more == 1 else 'their'} own"
        )
    return f"{comparison.answer.removesuffix('.')}: {listing(clauses)}."
