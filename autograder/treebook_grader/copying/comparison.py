"""Finding the pairs of a class who share rare traces, without comparing every student with every other.

benchmarks/copying.py measures what a change to any of the weights does.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product

from treebook_grader.results import Grade, Student, TraceKind, Traces
from treebook_grader.wording import first_few

TracePlace = tuple[TraceKind, str]

ENOUGH = 100
LARGEST_RING = 50


@dataclass(frozen=True)
class Scale:
    """How a kind of trace is described, and its points for each that is shared in one place beyond `free`."""

    sentence: str
    each: float
    free: float = 0
    most: float = math.inf
    # What the points are multiplied by when these are a corner of the two students' work, and when they are all.
    by_share: tuple[float, float] = (1, 1)


SCALES: dict[TraceKind, Scale] = {
    # An identical notebook is enough once it holds 80 words and tokens of its own: three or four short functions.
    "whole": Scale("every cell is identical", ENOUGH / 80),
    "ids": Scale("the same id on a cell that was added ({examples})", 150),
    "text": Scale("the same written text", 3.6, free=6, by_share=(0.75, 3)),
    "comments": Scale("the same comments or strings", 3, free=4, by_share=(0.6, 3)),
    # Short functions converge, so the first runs of each are free.
    "code": Scale("the same uncommon code, names aside, in {places}", 0.8, free=14, by_share=(0.4, 3)),
    "names": Scale("the same unusual names ({examples})", 15, free=1, most=60),
    # One slip can spoil a whole table, so one exercise is never enough.
    "numbers": Scale("the same wrong numbers in {places} ({examples})", 15, most=60),
}


@dataclass(frozen=True)
class Pair:
    a: Student
    b: Student
    lesson: str
    # 1 is just enough to be listed.
    strength: float
    evidence: tuple[str, ...]
    # Where the evidence is.
    places: frozenset[TracePlace]
    traces_a: Traces
    traces_b: Traces


def similar_pairs(grades: Iterable[Grade]) -> list[Pair]:
    """Return the pairs to list, by lesson and with the strongest first. Partners count as one student."""
    lessons: dict[str, dict[tuple[str, Traces], list[Student]]] = defaultdict(dict)
    for grade in grades:
        if traces := grade.result.traces:
            team = min(each.id for each in (grade.student, *grade.partners))
            lessons[grade.result.lesson].setdefault((team, traces), []).append(grade.student)
    found = [pair for stem, handed_in in lessons.items() for pair in _pairs(stem, handed_in)]
    return sorted(found, key=lambda pair: (pair.lesson, -pair.strength, pair.a.id, pair.b.id))


def _pairs(stem: str, handed_in: dict[tuple[str, Traces], list[Student]]) -> Iterator[Pair]:
    """`handed_in` has, by team and work, the students who handed that in."""
    teams, work = zip(*handed_in, strict=True)
    students, size = list(handed_in.values()), len(work)
    # A larger class has more pairs, and so stranger coincidences.
    enough = ENOUGH * (1 + 0.1 * max(0, math.log10(size / 30)))
    for (one, other), shared in _rare_in_common(work).items():
        # The most that it could come to. Few pairs get past this, and only they are looked at closely.
        most = sum(_points(kind, count, size) for (kind, _), count in shared.items())
        if most < enough or teams[one] == teams[other]:
            continue
        ours, theirs = _tokens(work[one]), _tokens(work[other])
        if ours["whole", ""] == theirs["whole", ""]:
            # Equal work is graded once, so these two hold the ids of the same file whatever theirs were.
            shared.pop(("ids", ""), None)
        worth = {at: _points(at[0], n, size, _share(at[0], ours, theirs)) for at, n in shared.items()}
        if (strength := sum(worth.values()) / enough) >= 1:
            common = {place: ours[place] & theirs[place] for place in worth if worth[place] > 0}
            evidence = tuple(_in_words(common))
            for a, b in product(students[one], students[other]):
                (a, left), (b, right) = sorted([(a, one), (b, other)], key=lambda side: side[0].id)
                yield Pair(a, b, stem, strength, evidence, frozenset(common), work[left], work[right])


def _rare_in_common(work: Sequence[Traces]) -> dict[tuple[int, int], dict[TracePlace, float]]:
    """Return how many traces each two share in each place, counting each trace by its rarity."""
    holders: dict[TracePlace, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number, traces in enumerate(work):
        for trace in traces.found:
            by_token = holders[trace.kind, trace.place]
            for token in trace.tokens.split():
                by_token[token].append(number)

    groups: dict[tuple[int, ...], Counter[TracePlace]] = defaultdict(Counter)
    for place, by_token in holders.items():
        most = _largest_ring(place[0], len(work))
        for group in (group for group in by_token.values() if 2 <= len(group) <= most):
            groups[tuple(group)][place] += work[group[0]].size if place[0] == "whole" else 1

    shared: dict[tuple[int, int], dict[TracePlace, float]] = defaultdict(lambda: defaultdict(float))
    for members, counts in groups.items():
        # All that exactly these students share. A ring shares much, and those who converge share little.
        worth = sum(SCALES[kind].each * count for (kind, _), count in counts.items())
        rarity = min(1.0, ((2.5 + min(len(work) / 80, 5) + worth / 40) / len(members)) ** 2)
        # Idioms are many and weigh next to nothing. Leaving them out keeps the time near linear.
        if worth * rarity >= len(members) / 8:
            for two, (place, count) in product(combinations(members, 2), counts.items()):
                shared[two][place] += count * rarity
    return shared


def _largest_ring(kind: TraceKind, students: int) -> int:
    """Return the most students who can share a trace. What more have in common was handed out or taught."""
    # In a small class, a cell that the instructor added to the handout is told by being in every notebook.
    short_of_everyone = students if kind == "text" or students == 2 else students - 1
    return LARGEST_RING if kind == "whole" else min(max(8, students // 3), LARGEST_RING, short_of_everyone)


def _points(kind: TraceKind, shared: float, students: int, share: float = 1) -> float:
    scale = SCALES[kind]
    worth = min(scale.each * max(0, shared - scale.free), scale.most)
    if kind == "code":
        # In a small class even a common idiom is rare. A large one shows what really is.
        worth *= 1 + min(1, students / 300)
    least, greatest = scale.by_share
    return worth * (least + (greatest - least) * share**4)


def _tokens(traces: Traces) -> dict[TracePlace, set[str]]:
    return {(trace.kind, trace.place): set(trace.tokens.split()) for trace in traces.found}


def _of_kind(kind: TraceKind, tokens: dict[TracePlace, set[str]]) -> set[str]:
    return {token for (sort, _), each in tokens.items() if sort == kind for token in each}


def _share(kind: TraceKind, ours: dict[TracePlace, set[str]], theirs: dict[TracePlace, set[str]]) -> float:
    """Return the share of their traces of this kind that two have in common. A few traces never near 1."""
    one, other = _of_kind(kind, ours), _of_kind(kind, theirs)
    return 2 * len(one & other) / (len(one) + len(other) + 30)


def _in_words(common: dict[TracePlace, set[str]]) -> Iterator[str]:
    for kind, scale in SCALES.items():
        if places := ", ".join(sorted(place or "helpers" for sort, place in common if sort == kind)):
            yield scale.sentence.format(places=places, examples=first_few(sorted(_of_kind(kind, common)), 6))
