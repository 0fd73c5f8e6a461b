"""What beginners take for what in Python and numpy, with how unlikely each slip is."""

import ast
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from treebook.tutor.syntax import name_of

ARITHMETIC: dict[type, dict[type, float]] = {
    ast.Add: {ast.Sub: 1, ast.Mult: 1.4, ast.Div: 2.4, ast.BitOr: 3},
    ast.Sub: {ast.Add: 1, ast.Mult: 2, ast.Div: 2},
    ast.Mult: {ast.Div: 1.2, ast.Pow: 1, ast.Add: 1.4, ast.MatMult: 1.8, ast.Sub: 2.4},
    ast.Div: {ast.Mult: 1.2, ast.FloorDiv: 2, ast.Sub: 2.2, ast.Add: 2.6},
    ast.FloorDiv: {ast.Div: 0.2, ast.Mod: 2, ast.Pow: 2.5},
    ast.Mod: {ast.Div: 1, ast.FloorDiv: 1},
    ast.Pow: {ast.Mult: 1.2, ast.Div: 2.5},
    ast.MatMult: {ast.Mult: 1.2},
    ast.BitXor: {ast.Pow: 0},
    ast.BitAnd: {ast.BitOr: 1},
    ast.BitOr: {ast.BitAnd: 1},
}
COMPARISONS: dict[type, dict[type, float]] = {
    ast.Lt: {ast.LtE: 0.8, ast.Gt: 0.8, ast.GtE: 1.3, ast.NotEq: 2, ast.Eq: 2},
    ast.LtE: {ast.Lt: 0.7, ast.GtE: 0.8, ast.Gt: 1.1, ast.Eq: 2, ast.NotEq: 2.2},
    ast.Gt: {ast.GtE: 0.8, ast.Lt: 0.8, ast.LtE: 1.1, ast.NotEq: 2, ast.Eq: 2},
    ast.GtE: {ast.Gt: 0.7, ast.LtE: 0.8, ast.Lt: 1.1, ast.Eq: 2, ast.NotEq: 2.2},
    ast.Eq: {ast.NotEq: 0.8, ast.LtE: 1.8, ast.GtE: 1.8, ast.Gt: 2, ast.Lt: 2, ast.In: 2.5},
    ast.NotEq: {ast.Eq: 0.8, ast.Gt: 2, ast.Lt: 2, ast.NotIn: 2.5},
    ast.Is: {ast.IsNot: 0.8, ast.Eq: 0.8},
    ast.IsNot: {ast.Is: 0.8, ast.NotEq: 0.8},
    ast.In: {ast.NotIn: 0.8, ast.Eq: 2},
    ast.NotIn: {ast.In: 0.8, ast.NotEq: 2},
}
# Names that are taken for one another, and the cost of each mix-up.
FAMILIES = {
    "log log2 log10 ln log1p": 0.5,
    "min max": 0.6,
    "argmin argmax": 0.6,
    "idxmin idxmax argmax": 0.8,
    "minimum maximum": 0.6,
    "nsmallest nlargest": 0.6,
    "sum mean": 0.9,
    "std var": 0.6,
    "any all": 0.8,
    "append extend": 1,
    "keys values items": 1,
    "loc iloc": 0.8,
    "left right": 1,
    "floor ceil round": 1,
    "startswith endswith": 1,
    "zeros ones": 1,
    "zeros_like ones_like": 1,
    "permutation shuffle": 1,
    "sample choices": 1,
    "exp exp2": 1,
    "max argmax idxmax": 1.3,
    "min argmin idxmin": 1.3,
    "sort argsort unique": 1.3,
    "unique nunique value_counts": 1.5,
    "index values": 1.5,
    "sum len max": 1.8,
    "mean median": 1.5,
    "sum cumsum prod count size": 2,
    "int float round": 1.5,
    "set list sorted reversed": 1.8,
    "sqrt square abs exp log sign": 2,
    "str chr ord": 1.5,
    "range enumerate": 2,
    "vstack hstack column_stack concatenate": 1.5,
    "integers choice permutation": 2,
    "max_depth min_samples_leaf min_samples_split max_leaf_nodes": 1.5,
    "plot scatter": 2,
    "set_xlabel set_ylabel": 1,
    "xlabel ylabel": 1,
}
# Words that usually come in this order, so that to find them the other way round is suspect.
_IN_ORDER = [("left", "right"), ("low", "high"), ("true", "pred"), ("key", "val"), ("yes", "no")]
_IN_ORDER += [("neg", "pos"), ("train", "val"), ("train", "test")]
_LAST = ("count", "freq")
# The options that are often forgotten, by the functions that take them.
OPTIONS: dict[str, list[tuple[str, Any]]] = {
    "sum mean max min argmax argmin sort concatenate any all": [("axis", 0), ("axis", 1)],
    "entropy": [("base", 2)],
    "choice": [("replace", False)],
    "sorted sort": [("reverse", True)],
    "sort_values": [("ascending", False)],
    "unique": [("return_counts", True)],
    "value_counts": [("normalize", True)],
    "var std": [("ddof", 0)],
    "zeros_like ones_like empty_like full_like full array": [("dtype", "float")],
}


def relatives(name: str) -> Iterator[tuple[float, str]]:
    """Yield the names that this one may have been written for, each with its cost."""
    met = {name, "ln", "log1p"}
    for family, cost in FAMILIES.items():
        if name in (members := family.split()):
            yield from ((cost, other) for other in members if other not in met)
            met.update(members)


def swaps(parts: list[Any]) -> Iterator[tuple[str, str, list[Any]]]:
    """Yield the list with each two of its parts swapped, after the names of those two."""
    for first, second in combinations(range(len(parts)), 2):
        swapped = list(parts)
        swapped[first], swapped[second] = parts[second], parts[first]
        yield name_of(parts[first]), name_of(parts[second]), swapped


def out_of_order(first: str, second: str, exactly: bool = False) -> bool:
    """Say whether two names usually come the other way round. With `exactly`, both must be known words."""
    first, second = first.lower(), second.lower()
    is_reversed = any(first.startswith(late) and second.startswith(early) for early, late in _IN_ORDER)
    return is_reversed or (not exactly and first.startswith(_LAST))
