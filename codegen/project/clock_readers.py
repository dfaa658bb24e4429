"""The models that may read the clock, going by their text. A match costs only a rendering."""

import re
from collections.abc import Iterable
from functools import cache

from codegen.project.graph import ancestors, parents_first
from codegen.project.macros import MacroIndex
from codegen.project.manifest import Manifest
from codegen.project.overlay import Overlay

_MAY_READ_CLOCK = re.compile(
    r"(?i)current_(date|time|local)|now(64)?\b|today|yesterday|localtime|getdate|utc|cur(date|time)"
    r"|sys(date|time)|_timestamp\s*\(|timeofday|run_started_at|invocation_id|modules\W+datetime"
)


def clock_readers(copy: Overlay, manifest: Manifest, ids: Iterable[str]) -> set[str]:
    """Of these models and their ancestors. One that reads such a model counts too."""
    macros = MacroIndex(manifest)
    in_vars = _MAY_READ_CLOCK.search(f"{copy.dbt.vars} {copy.settings.values.get('vars')}")
    reads_clock = cache(
        lambda text: bool(_MAY_READ_CLOCK.search(text) or (in_vars and "var(" in text))
    )

    @cache
    def is_suspect(id: str) -> bool:
        node = manifest.nodes.get(id)
        if not node or node.resource_type != "model":
            return False
        texts = [raw := node.raw_code or "", *(macro.macro_sql for macro in macros.reachable(raw))]
        return any(map(reads_clock, texts)) or any(map(is_suspect, node.depends_on.nodes))

    return set(filter(is_suspect, parents_first([manifest], ancestors([manifest], ids))))
