"""Changes to a wrong function that are made of the lines of right answers, written in the student's own names.

Functions are written in one standard spelling, so that two people's code can be compared and mixed line by line.
"""

import ast
import contextlib
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import combinations, islice, permutations
from typing import Any, NamedTuple

from treebook.tutor.syntax import Scope, changed, is_remark

# The `def` line and then the body, as `ast.unparse` writes them, without docstring or blank lines.
Listing = tuple[str, ...]
# The lines from a start up to an end, and those that take their place.
Hunk = tuple[int, int, Listing]

# A name, an attribute with its dot, a number, a string or an operator.
_TOKEN = re.compile(r"""\.?\w+|'[^']*'|"[^"]*"|[-+*/%@&|^~<>=!]+|\[""")
_MOST_RENAMINGS, _CLOSEST, _MOST_DIFFERENCES = 60, 20, 8
_INDENT, _NEARLY = 4, 0.7
_BLOCKS = {"body", "orelse", "finalbody", "handlers", "cases"}
_LEAVING = ("return", "break", "continue", "raise")


class Change(NamedTuple):
    # How unlikely it is, on the scale of `Edit.cost`.
    cost: float
    listing: Listing
    # The position in `RightAnswers.statements` of the one statement that it borrows, or -1.
    statement: int = -1


class Template(NamedTuple):
    """Lines of a right answer, in which `_p0` stands for its first parameter and `_v0` for its first variable."""

    lines: Listing
    variables: int

    @classmethod
    def of(cls, lines: Listing, scope: Scope) -> "Template":
        names = {*scope.variables} - {*scope.parameters}
        own = dict.fromkeys(word for word in _TOKEN.findall("\n".join(lines)) if word in names)
        given = {name: f"_p{n}" for n, name in enumerate(scope.parameters)}
        return cls(_renamed(lines, given | {name: f"_v{n}" for n, name in enumerate(own)}), len(own))

    def versions(self, scope: Scope, spare: int) -> Iterator[Listing]:
        """Write it in the student's names, in every way. `spare` of its variables may be new ones."""
        names = [name for name in scope.variables if name not in scope.parameters]
        names += [f"_v{n}" for n in range(spare)]
        given = {f"_p{n}": name for n, name in enumerate(scope.parameters)}
        for chosen in islice(permutations(names, self.variables), _MOST_RENAMINGS):
            yield _renamed(self.lines, given | {f"_v{n}": name for n, name in enumerate(chosen)})


@dataclass(frozen=True)
class RightAnswers:
    """What a search may borrow: whole function bodies, and single statements, each with how often it occurs."""

    bodies: Sequence[Template] = ()
    statements: Sequence[tuple[Template, int]] = ()

    @classmethod
    def of(cls, name: str, sources: Iterable[str], student: str) -> "RightAnswers":
        """Read the function `name` from each source, for the sake of the `student`'s. None of them is run.

        A statement that is most of its answer is lent alone only to a student who has nearly written it.
        """
        answers = [found for source in sources if (found := _templates(name, source))]
        written = [each.lines for each in _templates(name, student)[1:] if len(each.lines) == 1]
        statements = Counter(
            each
            for body, *parts in answers
            for each in parts
            if 2 * len(tokens(*each.lines)) <= len(tokens(*body.lines))
            or any(likeness(each.lines, line) >= _NEARLY for line in written)
        )
        return cls(list(dict.fromkeys(each[0] for each in answers)), statements.most_common())

    def splices(self, listing: Listing) -> Iterator[Change]:
        """Put each statement in the place of a line of its sort, or between two lines."""
        scope = scope_of(listing)
        for number, (template, count) in enumerate(self.statements):
            for lines in template.versions(scope, 0):
                for start, end, new in _places_for(lines, listing):
                    is_elsewhere = depth(new[0]) != depth(lines[0])
                    cost = _cost(listing[start:end], new) + 0.5 * is_elsewhere - 0.3 * math.log(count)
                    yield Change(cost, patched(listing, (start, end, new)), number)

    def blends(self, listing: Listing) -> Iterator[Change]:
        """Take over up to three of the lines in which one of the closest answers differs."""
        own, scope, versions = {*map(str.strip, listing[1:])}, scope_of(listing), []

        def closeness(lines: Listing) -> float:
            same = own.intersection(map(str.strip, lines))
            return 2 * len(same) / (len(lines) + len(own)) + likeness(listing[1:], lines)

        for body in self.bodies:
            versions += sorted(body.versions(scope, min(body.variables, 2)), key=closeness)[-2:]
        for rank, lines in enumerate(sorted(versions, key=closeness, reverse=True)[:_CLOSEST]):
            # The steps of one line each that turn the student's function into this one.
            differences = [
                (min(start + n, end), min(start + n + 1, end), new[n : n + 1])
                for start, end, new in _differences(listing, (listing[0], *lines))
                for n in range(max(end - start, len(new)))
            ]
            for count in range(1, 4 if len(differences) <= _MOST_DIFFERENCES else 2):
                for chosen in combinations(differences, count):
                    cost = (
                        0.6 * sum(_cost(listing[start:end], new) for start, end, new in chosen) + 0.1 * rank
                    )
                    yield Change(cost, patched(listing, *chosen))


@lru_cache(maxsize=2000)
def _templates(name: str, source: str) -> list[Template]:
    """Give the body of the last function of that name, and then each line, and each `if` or `else` of two lines."""
    with contextlib.suppress(SyntaxError, ValueError, RecursionError):
        for each in reversed(ast.parse(source).body):
            if isinstance(each, ast.FunctionDef) and each.name == name:
                body, scope = listing_of(each)[1:], Scope(each, {}, {})
                pieces = [body]
                for at, line in enumerate(body):
                    is_pair = _sort(line) in ("if", "else:") and block_end(body, at) == at + 2
                    pieces += [(line,), body[at : at + 2]] if is_pair else [(line,)]
                return [Template.of(lines, scope) for lines in pieces]
    return []


def _renamed(lines: Listing, names: Mapping[str, str]) -> Listing:
    def rename(word: re.Match[str]) -> str:
        # A word before a bare `=` is the keyword of a call.
        return word[0] if word.string.startswith("=", word.end()) else names.get(word[0], word[0])

    return tuple(_TOKEN.sub(rename, line) for line in lines)


@lru_cache(maxsize=20_000)
def _sort(line: str) -> str:
    """Give "if", "for", another heading, or "" for the rest. Only lines of one sort can stand in for each other."""
    return line.split()[0].replace("elif", "if") if line.endswith(":") else ""


def _places_for(lines: Listing, listing: Listing) -> Iterator[Hunk]:
    sort, word = _sort(lines[0]), lines[0].split()[0]
    for at, old in _lines_of(sort, listing) if len(lines) == 1 else ():
        new = lines[0].replace(word, old.split()[0], 1) if sort else lines[0]
        yield at, at + 1, indented((new,), depth(old) - depth(new))
    for at, by in () if lines[-1].endswith(":") else _gaps(listing, depth(lines[0]), word in _LEAVING):
        yield at, at, indented(lines, by)


@lru_cache(maxsize=100)
def _lines_of(sort: str, listing: Listing) -> list[tuple[int, str]]:
    return [(at, line) for at, line in enumerate(listing[1:], 1) if _sort(line) == sort]


@lru_cache(maxsize=100)
def _gaps(listing: Listing, own_depth: int, is_leaving: bool) -> list[tuple[int, int]]:
    """List where a statement could be put in, and how much further it would be indented there."""
    gaps = []
    for at, (before, after) in enumerate(zip(listing, [*listing[1:], ""], strict=True), 1):
        # Nothing can come between an `if` and its `else`, nor usefully after a `return`.
        deepest = depth(before) + before.endswith(":") - (before.split()[0] in _LEAVING)
        is_closing = is_leaving or _sort(after) == "else:" or after.lstrip().startswith("elif ")
        levels = range(max(depth(after) + is_closing, 1), min(deepest, own_depth + 1) + 1)
        gaps += [(at, level - own_depth) for level in levels]
    return gaps


def _cost(before: Listing, after: Listing) -> float:
    old, new = tokens(*before), tokens(*after)
    if not (old and new):
        return 1.6 + 0.1 * (len(old) + len(new))
    return 1 + 0.3 * len(new - old) + 0.2 * len(old - new)


def bare(function: Any) -> Any:
    """Give a function without its docstring and decorators."""
    body = [each for each in function.body if not is_remark(each)] or function.body
    return changed(function, body=body, decorator_list=[])


def listing_of(function: Any) -> Listing:
    return tuple(line for line in ast.unparse(bare(function)).split("\n") if line)


def parsed(listing: Listing, known: dict[str, ast.stmt] | None = None) -> Any:
    """Give a listing's function, or raise SyntaxError.

    `known` keeps each one-line statement, with a stale line number, so that it is not parsed or guarded again.
    """
    statements = {} if known is None else known

    def filled(node: Any) -> Any:
        for field in (blocks := _BLOCKS.intersection(node._fields)):
            setattr(node, field, [*map(filled, getattr(node, field))])
        is_shared = known is not None and not blocks and node.lineno == node.end_lineno
        return statements.setdefault(listing[node.lineno - 1], node) if is_shared else node

    lines = (indented(("pass",), depth(line))[0] if line in statements else line for line in listing)
    return filled(ast.parse("\n".join(lines)).body[0])


def scope_of(listing: Listing) -> Scope:
    return Scope(parsed(listing), {}, {})


@lru_cache(maxsize=20_000)
def depth(line: str) -> int:
    return (len(line) - len(line.lstrip())) // _INDENT


@lru_cache(maxsize=20_000)
def indented(lines: Listing, by: int) -> Listing:
    return tuple(" " * (_INDENT * (depth(line) + by)) + line.lstrip() for line in lines)


def block_end(listing: Listing, at: int) -> int:
    """Give the position after a line and all that is indented under it."""
    later = range(at + 1, len(listing))
    return next((each for each in later if depth(listing[each]) <= depth(listing[at])), len(listing))


@lru_cache(maxsize=20_000)
def tokens(*lines: str) -> frozenset[tuple[str, int]]:
    """Number each token's repeats. A set of those compares as a Counter would, and many times as quickly."""
    counts = Counter(_TOKEN.findall("\n".join(lines)))
    return frozenset((token, n) for token, count in counts.items() for n in range(count))


def likeness(one: Sequence[str], other: Sequence[str]) -> float:
    """Give the share of their tokens that two pieces of code have in common, from 0 to 1."""
    mine, theirs = tokens(*one), tokens(*other)
    return 2 * len(mine & theirs) / max(len(mine) + len(theirs), 1)


def hunks(old: Listing, new: Listing) -> Iterator[Hunk]:
    """Yield the differences. Where a run of lines is replaced by as many others, each line is one."""
    for start, end, lines in _differences(old, new):
        if len(lines) == end - start and tokens(*lines) != tokens(*old[start:end]):
            yield from ((at, at + 1, (line,)) for at, line in enumerate(lines, start))
        else:
            yield start, end, lines


def _differences(old: Listing, new: Listing) -> list[Hunk]:
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(start, end, new[first:last]) for tag, start, end, first, last in steps if tag != "equal"]


def patched(listing: Listing, *changes: Hunk) -> Listing:
    """Apply `changes`, which are in the order of their lines."""
    for start, end, lines in reversed(changes):
        listing = (*listing[:start], *lines, *listing[end:])
    return listing
