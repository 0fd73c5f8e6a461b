"""Finding a student's answer to the written question."""

from collections.abc import Sequence
from itertools import takewhile

from treebook_grader.course.editions import ANSWER_HEADING, ANSWER_PLACEHOLDER, Edition
from treebook_grader.work import Cell


def written_text(cells: Sequence[Cell], given: Edition, name: str) -> str:
    """What the student added under the question. Failing that, any prose of theirs, for a person to judge."""
    known = {
        cell.digest for cell in given.cells if cell.kind == "markdown" and cell.id != name
    } | given.display
    # The last paragraph states the points, which an instructor may have changed.
    question = (given.cell(f"{name}_question") or Cell("markdown", "")).source.rpartition("\n\n")[0]

    def own_words(cell: Cell) -> str:
        text = cell.source
        if question in text:
            text = text.replace(question, "").strip().partition("\n")[2]
        return text.replace(ANSWER_HEADING, "").replace(ANSWER_PLACEHOLDER.strip("*"), "").strip("* \n")

    places: set[int] = set()
    for start, cell in enumerate(cells):
        if ANSWER_HEADING in cell.source or question in cell.source:
            places |= {
                start,
                *takewhile(lambda at: cells[at].digest not in known, range(start + 1, len(cells))),
            }
    nearby = [cells[place] for place in sorted(places)]
    anywhere = [cell for cell in cells if cell.kind == "markdown" and cell.digest not in known]
    for candidates in (nearby, anywhere):
        if text := "\n\n".join(dict.fromkeys(filter(None, map(own_words, candidates)))):
            return text
    return ""
