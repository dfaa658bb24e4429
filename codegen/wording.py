"""Small pieces of English that the results share."""

from collections.abc import Iterable

_SHOWN = 6


def count(number: int, noun: str, verb: str = "") -> str:
    """count(1, "row", "differ") is "1 row differs"."""
    one = number == 1
    agreed = {"are": "is", "have": "has"}.get(verb, f"{verb}s") if one and verb else verb
    return f"{number:,} {noun}{'' if one else 's'} {agreed}".rstrip()


def listing(names: Iterable[str], word: str = "and") -> str:
    items = list(names)
    if len(items) > _SHOWN:
        items[_SHOWN - 1 :] = [f"{len(items) - _SHOWN + 1:,} more"]
    return f" {word} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
