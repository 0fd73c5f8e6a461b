"""The first rubric items of a written question, from list items such as "- Half the points: says why"."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from treebook.exercises import topic_of
from treebook_grader.marking.marks_file import Item, MarksLine, content_id
from treebook_grader.results import LessonSheet

# In place of a marker's name.
RUBRIC = "rubric"

_SHARES = {
    **{"all": 1, "full": 1, "no": 0, "half": 1 / 2, "a third": 1 / 3, "two thirds": 2 / 3},
    **{"a quarter": 1 / 4, "three quarters": 3 / 4},
}
_NUMBER = r"[-+−]?\d*[.,]?\d+"
_ITEM = re.compile(
    rf"""[*_]* (?: (?P<share>{"|".join(map(re.escape, _SHARES))}) (?:\ of)? (?:\ the)? \ (?:points|marks)
                 | (?P<percent>{_NUMBER}) \ ?% (?:\ of\ the\ (?:points|marks))?
                 | (?P<points>{_NUMBER}) \ (?:point|pt|mark)s? )
        [*_]* : [*_]* \s+ (?P<text>.+)""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)


class Rubric(NamedTuple):
    # Markdown: the model answer and all else that is not an item.
    prose: str
    items: list[Item]


def first_items(sheets: Iterable[LessonSheet], records: Iterable[MarksLine]) -> list[Item]:
    """Return the lessons' own items, except where marking has begun: those are then among the records."""
    begun = {(record.lesson, record.question) for record in records if record.by == RUBRIC}
    waiting = [(sheet, name) for sheet in sheets for name in sheet.rubrics if (sheet.stem, name) not in begun]
    return [item for sheet, name in waiting for item in read_rubric(sheet, name).items]


def read_rubric(sheet: LessonSheet, question: str) -> Rubric:
    # Only now, since a run with nothing to grade and no marks reads no Markdown.
    from markdown_it import MarkdownIt

    rubric = sheet.rubrics[question]
    lines, tokens = rubric.split("\n"), MarkdownIt().parse(rubric)
    items: list[Item] = []
    for at, token in enumerate(tokens):
        if token.type != "inline" or at < 2 or tokens[at - 2].type != "list_item_open" or not token.map:
            continue
        if found := _ITEM.fullmatch(" ".join(token.content.split())):
            items.append(_item(found, sheet, question, len(items)))
            start, end = token.map
            lines[start:end] = [""] * (end - start)
    prose = re.sub(r"(?im)^[*_# ]*rubric[*_.: ]*\s*\Z", "", "\n".join(lines)) if items else rubric
    return Rubric(prose.strip(), items)


def _item(found: re.Match[str], sheet: LessonSheet, question: str, place: int) -> Item:
    out_of, text = sheet.points[question], found["text"]
    if found["share"]:
        points = _SHARES[found["share"].lower()] * out_of
    else:
        number = float((found["percent"] or found["points"]).replace(",", ".").replace("−", "-"))
        points = number * out_of / 100 if found["percent"] else number
    # Marks on a lesson's unnamed question already refer to its items by the lesson alone.
    owner = sheet.stem if question == f"{topic_of(sheet.stem)}_written" else f"{sheet.stem}/{question}"
    name = f"{RUBRIC}-{content_id(owner, place, text)[:8]}"
    return Item(
        id=content_id(name, points, out_of),
        at="",
        by=RUBRIC,
        lesson=sheet.stem,
        question=question,
        item=name,
        text=text[0].upper() + text[1:],
        points=points,
        out_of=out_of,
        place=place,
    )
