"""The plan of `diagnose --dry-run`."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from codegen import __version__
from codegen.diagnose.dry_run import Intent
from codegen.wording import count, listing


def text(intents: Sequence[Intent]) -> str:
    summary = f"This is the plan for {count(len(intents), 'model')}. None of it was run."
    return "\n\n".join([*("\n".join(_lines(intent)) for intent in intents), summary])


def as_json(intents: Sequence[Intent]) -> str:
    return json.dumps({"version": __version__, "plan": list(map(asdict, intents))}, indent=2)


def _lines(intent: Intent) -> Iterator[str]:
    key = f", by {listing(intent.key)}" if intent.key else ""
    left_out = f", without {listing(intent.left_out)}" if intent.left_out else ""
    is_pair = len(intent.relations) == 2
    yield intent.name
    yield f"  {'Compare' if is_pair else 'Check'} {' with '.join(intent.relations)}{key}{left_out}."
    if intent.problem:
        yield f"  No experiment can be run: {intent.problem}"
    elif intent.selects:
        yield f"  {'If they differ, count' if is_pair else 'Count'} the rows that move between:"
    for select in intent.selects:
        yield textwrap.indent(f"\n-- {select.label}\n{select.sql};", "    ")
