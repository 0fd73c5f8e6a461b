"""Finding what a student wrote for a person to mark, by comparing their notebook with the one that was handed out."""

import base64
import mimetypes
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from itertools import chain, groupby
from typing import Literal, NamedTuple
from urllib.parse import unquote

from treebook.kinds.written import ANSWER_HEADING, ANSWER_PLACEHOLDER
from treebook.own_numbers import ID
from treebook_grader.grading.known_text import KnownText, Words, blocks, spelled
from treebook_grader.grading.remarks import PARAGRAPH, SENTENCE, code_in, has_python, is_python, remarks_in
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.opening import is_opening
from treebook_grader.results import ExerciseResult
from treebook_grader.running.cell_records import CellOutput
from treebook_grader.wording import code_block
from treebook_grader.work import Cell, Work

_HEADER_ID = "treebook_header"
# The line under the question. An instructor may have changed the points since.
_POINTS = re.compile(r"([*_])(?:[\d.]+\s+points?,\s+marked\s+by\s+your\s+instructor|Not\s+marked)\.\1")
_HEADING = re.compile(rf"(\*\*|__){ANSWER_HEADING.strip('*')}\1".replace(" ", r"\s+"))
_PLACEHOLDER = re.compile(rf"([*_]?){ANSWER_PLACEHOLDER.strip('*')}\1".replace(" ", r"\s+"))
# A picture that is a link, and was not pasted in. Editors sign a notebook with one.
_BADGE = re.compile(
    r"<a\s[^<>]*>\s*<img\s(?![^<>]*attachment:)[^<>]*>(?:(?!</?a\b)[\s\S]){0,200}</a>"
    r"|\[!\[[^\]\n]{0,500}\]\(http[^)\n]{1,500}\)\]\([^)\n]{1,500}\)"
)
_PICTURE = re.compile(
    r"""(!\[[^\]\n]{0,500}\]\(<?|<img\b[^>]{0,500}?\bsrc=["']|(?m:^)\[[^\]\n]{1,500}\]: *<?)([^)"'>\n]{1,500})"""
)
_IMPORT = re.compile(r"(?m)^(?:import|from) ")
_PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_POINTS_AT_CODE = re.compile(r"(?i)\b(comments?|docstring|code)\b")
_POINTS_ELSEWHERE = re.compile(r"(?i)\b(see|above|below|previous|earlier|next|other|question|q\d)\b")


@dataclass
class _Passage:
    text: str
    # Where it was, or "" for the place that the lesson gave.
    label: str = ""
    attachments: Mapping[str, str] = field(default_factory=dict)
    # An aside, such as a name, is no answer by itself. Words on code are shown if the answer points to them.
    # Code of the student's own is an answer only to a question that asks for code.
    role: Literal["prose", "aside", "on code", "code"] = "prose"
    # The question under which it stands, or "".
    question: str = ""
    # For code: which cell it is, as the worker names it.
    where: str = ""


class _Landmarks(NamedTuple):
    """What a cell shows of where in the lesson it stands."""

    # The exercise that it answers, and the last of the lesson's headings in it.
    exercise: str
    heading: str
    # Whether it is one of the lesson's cells, or starts as its prose does.
    is_lessons: bool
    states_question: bool
    is_answer_cell: bool
    # The question that it states or is the place for, or "" if it does not show which.
    question: str


def answers_for_marker(
    work: Work, key: AnswerKey, shown: Mapping[str, CellOutput] | None = None
) -> list[ExerciseResult]:
    """Find the answer to each question that a person marks. `shown` has the output of `code_for_marker`."""
    results = []
    for name, passages in _answers(work, key).items():
        pictures: dict[str, str] = {}
        texts: dict[str, str] = {}
        for passage in passages:
            passage = _with_output(passage, (shown or {}).get(passage.where, CellOutput()))
            texts.setdefault(_with_pictures(passage, work.files, pictures), passage.label)
        text = "\n\n".join(f"*[{label}]*\n\n{text}" if label else text for text, label in texts.items())
        result = ExerciseResult(name, 0, key.lesson.points[name], bool(text), manual=True)
        results.append(replace(result, text=text, attachments=pictures))
    return results


def code_for_marker(work: Work, key: AnswerKey) -> set[str]:
    """Name the cells whose output a marker needs."""
    answers = _answers(work, key) if any(each.source for each in key.questions.values()) else {}
    return {one.where for passages in answers.values() for one in passages if one.where}


def _answers(work: Work, key: AnswerKey) -> dict[str, list[_Passage]]:
    manual = key.lesson.manual
    passages = _passages(work.cells, handed_out(key)) if manual else ()
    found = [one for one in passages if one.text.strip("*#_` \n\t")]
    return {name: (_code_for if key.questions[name].source else _words_for)(name, found) for name in manual}


def _code_for(name: str, passages: Sequence[_Passage]) -> list[_Passage]:
    """Return what stands under the question and, if that holds no code, the student's code from elsewhere."""
    found = [one for one in passages if one.question == name]
    if any(one.role == "code" for one in found):
        return found
    return found + [_from_elsewhere(one) for one in passages if one.role == "code"]


def _words_for(name: str, passages: Sequence[_Passage]) -> list[_Passage]:
    """Return what stands under the question, then the student's other prose, each piece saying where it was."""
    passages = [one for one in passages if one.role != "code"]
    found = [one for one in passages if one.question == name]
    own = " ".join(one.text for one in found if one.role == "prose")
    found += [one for one in passages if not one.question]
    # Some answer several questions in one cell.
    if not own or (len(spelled(own)) < PARAGRAPH and _POINTS_ELSEWHERE.search(own)):
        found += [_from_elsewhere(one) for one in passages if one.question not in ("", name)]
    prose = [one.text for one in found if one.role == "prose"]
    if any(map(_POINTS_AT_CODE.search, prose)):
        return found
    return [one for one in found if prose and one.role != "on code"]


def _from_elsewhere(passage: _Passage) -> _Passage:
    return replace(passage, label=passage.label or f"Under another question, `{passage.question}`")


def _with_output(passage: _Passage, shown: CellOutput) -> _Passage:
    pictures = {f"figure-{number}.png": url for number, url in enumerate(shown.pictures, 1)}
    printed = [f"*[What it printed]*\n\n{code_block(shown.text)}"] if shown.text else []
    text = "\n\n".join([passage.text, *printed, *(f"![{name}](attachment:{name})" for name in pictures)])
    return replace(passage, text=text, attachments={**passage.attachments, **pictures})


class HandedOut:
    """An edition of a lesson, indexed to tell its text from a student's."""

    def __init__(self, key: AnswerKey) -> None:
        # A reformatted notebook may no longer show which edition it is.
        cells = {cell for each in key.today.editions.values() for cell in each.edition.cells}
        self.digests, self.header = key.edition.cell_digests, key.edition.cell(_HEADER_ID)
        self.names = list(key.questions)
        # The question to which each of its two cells belongs, and the lines and paragraphs of each question.
        self.ids = {id: name for name in self.names for id in (name, f"{name}_question")}
        asked = [cell for cell in cells if cell.id in self.ids and cell.id not in self.names]
        self.asked = [(self.ids[cell.id], blocks(cell.source)) for cell in asked]
        self.in_code = {name for name, each in key.questions.items() if each.source}
        self.stubs = {cell.digest: cell.id for cell in cells if cell.id in self.in_code}
        self.starts = {start for cell in asked for start in _starts(cell.source)}
        self.text = KnownText([cell.source for cell in cells])
        self.prose = KnownText([cell.source for cell in cells if cell.kind == "markdown"])
        self.code = {code_in(cell.source) for cell in cells if cell.kind == "code"}
        self.question = KnownText([cell.source for cell in cells if cell.id in self.ids])
        names = "|".join(map(re.escape, [*key.names, ID]))
        self.answers = re.compile(rf"(?m)^(?:#+ )?(?:def +({names}) *\(|({names}) *[=:\[])")
        # A class shares most of its cells.
        self._landmarks = lru_cache(maxsize=1024)(self._find_landmarks)

    def landmarks(self, cell: Cell) -> _Landmarks:
        return self._landmarks(cell, cell.id if cell.id in self.ids else "")

    def without_boilerplate(self, cells: Sequence[Cell]) -> list[Cell]:
        """Drop what an editor adds: badges, and the code that sets it up above the lesson."""
        start = next((at for at, cell in enumerate(cells) if self.landmarks(cell).is_lessons), 0)
        above = [cell for cell in cells[:start] if cell.kind == "code"]
        is_set_up = any(_IMPORT.search(cell.source) for cell in above)
        if is_set_up and not any(self.landmarks(cell).exercise for cell in above):
            cells = [cell for at, cell in enumerate(cells) if at >= start or cell.kind != "code"]
        return [
            replace(cell, source=_BADGE.sub("", cell.source))
            if _BADGE.search(cell.source) and not self.landmarks(cell).is_answer_cell
            else cell
            for cell in cells
        ]

    def is_untouched(self, cell: Cell) -> bool:
        """Say whether the cell is as handed out. The instructor's header may have changed since."""
        is_old_header = cell.id == _HEADER_ID and not (self.header and self.header.source in cell.source)
        return is_old_header or cell.digest in self.digests

    def cut_at_questions(self, cell: Cell) -> list[Cell]:
        """Undo an editor's joining of several questions' cells into one."""
        if len(self.names) < 2 or cell.kind == "code" or not _POINTS.search(cell.source):
            return [cell]
        pieces: list[str] = []
        for paragraph in cell.source.split("\n\n"):
            if pieces and self.starts.isdisjoint(_starts(paragraph)):
                paragraph = f"{pieces.pop()}\n\n{paragraph}"
            pieces.append(paragraph)
        return [replace(cell, source=text, id="" if at else cell.id) for at, text in enumerate(pieces)]

    def heading_in(self, text: str) -> str:
        headings = re.findall(r"(?m)^#+ +(.*\S)", text)
        return next((each for each in reversed(headings) if spelled(each) in self.prose.blocks), "")

    def _find_landmarks(self, cell: Cell, id: str) -> _Landmarks:
        text, typed, found = cell.source, blocks(cell.source), self.answers.search(cell.source)
        is_answer_cell = id in self.names or cell.digest in self.stubs or bool(_HEADING.search(text))
        if id or (is_answer_cell and not _POINTS.search(text)):
            question = self.ids.get(id, self.stubs.get(cell.digest, ""))
        else:
            shared = [(len(typed & known), name) for name, known in self.asked]
            best = {name for count, name in shared if count == max(shared)[0]}
            question = best.pop() if len(best) == 1 else ""
        return _Landmarks(
            found[1] or found[2] if found and (cell.kind == "code" or is_python(text)) else "",
            self.heading_in(text),
            spelled(text) in self.text.wholes or not self.prose.blocks.isdisjoint(_starts(text)),
            not self.question.blocks.isdisjoint(typed),
            is_answer_cell,
            question,
        )


handed_out = cache(HandedOut)


def _starts(text: str) -> list[Words]:
    first = text.strip().partition("\n\n")[0]
    return [spelled(first), spelled(first.partition("\n")[0])]


def _passages(cells: Sequence[Cell], given: HandedOut) -> Iterator[_Passage]:
    """Go down the notebook, keeping track of the section and the question, and yield what the student added."""
    section, under_question, question = "", False, given.names[0]
    code = [cell for cell in cells if cell.kind == "code"] if given.in_code else []
    places = {cell.digest: f"code cell {number}" for number, cell in enumerate(code, 1)}
    for cell in chain.from_iterable(map(given.cut_at_questions, given.without_boilerplate(cells))):
        seen, is_code = given.landmarks(cell), cell.kind == "code"
        exercise = "" if cell.id in given.in_code else seen.exercise
        at_question = not exercise and (cell.id in given.ids or seen.is_answer_cell or seen.states_question)
        under_question = at_question or (under_question and not exercise and not seen.is_lessons)
        question, section = (at_question and seen.question) or question, seen.heading or section
        # A given cell's id is its digest, so this knows one that has since been edited in the lesson.
        if given.is_untouched(cell) or (cell.id.startswith(cell.digest) and not under_question):
            continue
        place = f"under “{section}”" if section else "at the top"
        label = f"In the code of {exercise}" if exercise else f"In a {cell.kind} cell {place}"
        where = places.get(cell.digest, "")
        if is_code and under_question and question in given.in_code:
            yield _Passage(code_block(cell.source), role="code", question=question, where=where)
            continue
        is_scratch = is_code and given.in_code and not exercise and not is_opening(cell)
        if is_scratch and has_python(given.text.removed_from(cell.source)):
            yield _Passage(code_block(cell.source), label, role="code", where=where)
        if at_question or (under_question and not is_code):
            yield _Passage(_in_its_place(cell, given), "", cell.attachments, question=question)
            last = spelled(cell.source.strip().rpartition("\n\n")[2])
            under_question = last in given.question.blocks or last not in given.prose.blocks
        elif under_question:
            text = _in_its_place(cell, given)
            role: Literal["prose", "aside"] = "prose" if any(remarks_in(text, given.text)) else "aside"
            yield _Passage(code_block(text) if has_python(text) else text, role=role, question=question)
        elif exercise or is_code:
            remarks = list(remarks_in(cell.source, given.text, given.code, bool(exercise)))
            has_prose = any(is_apart for _, _, is_apart in remarks)
            for lines, is_at_code, is_apart in remarks:
                # A code cell with the question in it is a whole notebook that has lost its cell marks.
                # And a short paragraph of an answer comes along with the long ones.
                is_prose = is_apart or seen.states_question or (has_prose and not (exercise and is_at_code))
                yield _Passage(code_block(lines), label, role="prose" if is_prose else "on code")
        elif spelled(text := given.text.removed_from(_POINTS.sub("", cell.source))):
            is_title = not section or all(line.startswith("#") for line in text.split("\n") if line)
            is_aside = is_title and len(text.split()) < SENTENCE and not _PICTURE.search(text)
            yield _Passage(text, label, cell.attachments, "aside" if is_aside else "prose")


def _in_its_place(cell: Cell, given: HandedOut) -> str:
    """Return the text of a cell under the question. Here a line of the lesson may be the student's quotation."""
    text, seen = cell.source, given.landmarks(cell)
    if (seen.states_question and not seen.is_answer_cell) or _POINTS.search(text):
        above, *below = _HEADING.split(_POINTS.sub("", text), maxsplit=1)
        text = "\n".join([given.text.removed_from(above), *below[1:]])
    text = _PLACEHOLDER.sub("", _HEADING.sub("", text))
    kept = []
    lines = zip(text.split("\n"), given.prose.known_lines(text), strict=True)
    for is_known, run in groupby(lines, lambda line: line[1]):
        stretch = "\n".join(line for line, _ in run)
        said = " ".join(spelled(stretch))
        # A heading or a whole cell is no quotation: an editor has joined it on.
        has_cell = is_known and any(" ".join(whole) in said for whole in given.prose.wholes)
        if not (has_cell or (is_known and given.heading_in(stretch))):
            kept.append(stretch)
    text = "\n".join(kept).strip(" \n")
    if (given.question if seen.is_answer_cell else given.text).holds(text):
        return ""
    # An answer that was typed over the prompt stands between the prompt's own stars.
    return typed_over[1].strip() if (typed_over := re.fullmatch(r"\*([^*]+)\*", text)) else text


def _with_pictures(passage: _Passage, files: Mapping[str, bytes], pictures: dict[str, str]) -> str:
    """Add the pictures that a passage shows to `pictures`, and return its text with their names there."""

    def adopt(link: re.Match[str]) -> str:
        name = unquote(link[2].strip())
        path, (kind, _) = posixpath.normpath(name), mimetypes.guess_type(name[-20:])
        picture = None
        if name.startswith("attachment:"):
            name = name.removeprefix("attachment:")
            picture = passage.attachments.get(name)
        elif path in files and kind in _PICTURE_TYPES:
            name = re.sub(r"[^\w.]", "-", path)
            picture = f"data:{kind};base64,{base64.b64encode(files[path]).decode()}"
        if picture is None:
            return link[0]
        # Jupyter calls the first picture in every cell image.png.
        while pictures.setdefault(name, picture) != picture:
            name = "2-" + re.sub(r"[^\w.]", "-", name)
        return link[0] if unquote(link[2].strip()) == f"attachment:{name}" else f"{link[1]}attachment:{name}"

    return _PICTURE.sub(adopt, passage.text)
