"""What the user can ask of a comparison."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Options:
    chain: Mapping[str, Any] = field(default_factory=dict)
    """Options of `parity.run_comparison`, for every model."""
    ignore_columns: tuple[str, ...] = ()
    """Left out of the models that have them."""
    show_rows: bool = False
    threads: int | None = None
    """None leaves it to the profile."""


DEFAULTS = Options()
