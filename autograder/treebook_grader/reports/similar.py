"""similar.csv, and the page that shows staff each pair's work side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from markupsafe import Markup, escape

from treebook_grader.copying.comparison import Pair
from treebook_grader.copying.tokens import CODE_RUN, runs, shape
from treebook_grader.grading.known_text import WORD_RUN, Token, words
from treebook_grader.reports.pages import render
from treebook_grader.reports.tables import as_text
from treebook_grader.results import OTHER_CODE, TEXT, Student


@dataclass
class SimilarGroup:
    """Students who are linked by pairs. Just enough pairs are shown to link them all, the strongest ones."""

    lesson: str
    students: list[Student]
    shown: list[Pair] = field(default_factory=list)
    pairs: int = 0


def similar_rows(pairs: Sequence[Pair]) -> Iterator[Sequence[str]]:
    yield "student_a", "student_b", "lesson", "evidence"
    for pair in pairs:
        yield as_text(pair.a.id), as_text(pair.b.id), pair.lesson, as_text("; ".join(pair.evidence))


def similar_page(pairs: Sequence[Pair], made_up: bool = False) -> str:
    return render("similar.html", rings=rings(pairs), side_by_side=side_by_side, made_up=made_up)


def rings(pairs: Sequence[Pair]) -> list[SimilarGroup]:
    ring_of: dict[tuple[str, str], SimilarGroup] = {}
    for pair in pairs:
        one, other = (
            ring_of.setdefault((pair.lesson, student.id), SimilarGroup(pair.lesson, [student]))
            for student in (pair.a, pair.b)
        )
        if one is not other:
            one.students += other.students
            one.shown += [*other.shown, pair]
            one.pairs += other.pairs
            ring_of.update({(pair.lesson, student.id): one for student in other.students})
        one.pairs += 1
    return list({id(ring): ring for ring in ring_of.values()}.values())


def side_by_side(pair: Pair) -> Iterator[tuple[str, Markup, Markup]]:
    """Yield each heading with what the two wrote under it. What agrees is marked where it is evidence."""
    left, right = dict(pair.traces_a.texts), dict(pair.traces_b.texts)
    telling = {place or OTHER_CODE for kind, place in pair.places if kind in ("code", "numbers")}
    telling |= {TEXT for kind, _ in pair.places if kind == "text"}
    for heading in sorted({**left, **right}, key=lambda heading: heading not in telling):
        one, other = left.get(heading, ""), right.get(heading, "")
        split, length = (words, WORD_RUN) if heading == TEXT else (shape, CODE_RUN)
        ours, theirs = (split(one), split(other)) if heading in telling else ([], [])
        yield heading, _marked(one, ours, theirs, length), _marked(other, theirs, ours, length)


def _marked(text: str, tokens: list[Token], others: list[Token], length: int) -> Markup:
    common = set(runs(others, length))
    spans: list[tuple[int, int]] = []
    for at, run in enumerate(runs(tokens, length)):
        if run in common:
            start, end = tokens[at][1].start(), tokens[at + length - 1][1].end()
            spans.append((spans.pop()[0] if spans and start <= spans[-1][1] else start, end))
    pieces, done = [], 0
    for start, end in spans:
        pieces += [escape(text[done:start]), Markup("<mark>{}</mark>").format(text[start:end])]
        done = end
    return Markup("").join([*pieces, text[done:]])
