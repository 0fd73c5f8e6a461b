"""Phrases that messages share."""

from collections.abc import Iterable


def some(names: Iterable[str], most: int = 5) -> str:
    """A list that stays short however large the class is."""
    names = list(names)
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
