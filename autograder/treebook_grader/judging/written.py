"""Finding what a student wrote, by comparing their notebook with the one that was handed out."""

import base64
import mimetypes
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import unquote

from treebook_grader.course.answer_key import AnswerKey
from treebook_grader.course.editions import ANSWER_HEADING, ANSWER_PLACEHOLDER
from treebook_grader.judging import remarks
from treebook_grader.results import WrittenAnswer
from treebook_grader.work import Cell, Work

_HEADER_ID = "treebook_header"
# The line under the question. An instructor may have changed the points since.
_POINTS = re.compile(r"\*(?:[\d.]+ points?, marked by your instructor|Not marked)\.\*")
_PROMPT = ANSWER_PLACEHOLDER.strip("*")
_PICTURE = re.compile(r"""(!\[[^\]\n]{0,500}\]\(<?|<img\b[^>]{0,500}?\bsrc=["'])([^)"'>\n]{1,500})""")
_PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_POINTS_AT_CODE = re.compile(r"(?i)\b(comments?|docstring|code)\b")
# So many words in a row are the lesson's, wherever an editor has broken its lines.
_QUOTED_WORDS = 5
# A shorter comment in an exercise's code is taken to be about that code.
_PROSE_WORDS = 15


@dataclass
class _Passage:
    text: str
    # Where it was, or "" for the place that the lesson gave.
    label: str = ""
    attachments: Mapping[str, str] = field(default_factory=dict)
    is_about_code: bool = False


def written_answer(work: Work, key: AnswerKey) -> WrittenAnswer:
    """What stands under the question, then whatever else the student wrote, each under a line that says where."""
    found = list(_passages(work.cells, _handed_out(key)))
    prose = [one for one in found if not one.is_about_code]
    if prose and not any(_POINTS_AT_CODE.search(one.text) for one in prose):
        found = prose
    pictures: dict[str, str] = {}
    texts: dict[str, str] = {}
    for passage in sorted(found, key=lambda one: bool(one.label)):
        texts.setdefault(_with_pictures(passage, work.files, pictures), passage.label)
    text = "\n\n".join(f"*[{label}]*\n\n{text}" if label else text for text, label in texts.items())
    return WrittenAnswer(key.lesson.written_name, key.lesson.written_points, text, pictures)


class _HandedOut:
    def __init__(self, key: AnswerKey) -> None:
        edition, name = key.edition, key.lesson.written_name
        self.digests, self.header = edition.cell_digests, edition.cell(_HEADER_ID)
        self.ids = (name, f"{name}_question")
        at_question = [cell for cell in edition.cells if cell.id in self.ids]
        self.question_digests = {cell.digest for cell in at_question}
        self.question_lines = {line for cell in at_question for line in _lines(cell.source)}
        # Longest first, since one cell's text may be part of another's.
        self.texts = sorted(
            (cell.source for cell in edition.cells if cell.kind == "markdown"), key=len, reverse=True
        )
        self.prose_lines = {line for text in self.texts for line in _lines(text)}
        self.prose = " ".join(" ".join(self.texts).split())
        code = [*(cell.source for cell in edition.cells if cell.kind == "code"), key.module_text]
        self.lines = self.prose_lines | {line for text in code for line in _lines(text)}
        self.remarks = {_squeezed(one) for text in code for one in remarks.comments(text)}
        names = "|".join(map(re.escape, key.names)) or "(?!)"
        self.answers = re.compile(rf"(?m)^(?:#+ )?(?:def +({names}) *\(|({names}) *=)")

    def holds(self, line: str) -> bool:
        line = _squeezed(line)
        return (
            line in self.lines
            or line in self.remarks
            or (line.count(" ") + 1 >= _QUOTED_WORDS and line in self.prose)
        )

    def heading_in(self, cell: Cell) -> str:
        headings = [line for line in _lines(cell.source) if line.startswith("#") and line in self.prose_lines]
        return headings[-1].lstrip("# ") if headings else ""

    def exercise_in(self, cell: Cell) -> str:
        found = self.answers.search(cell.source)
        return found[1] or found[2] if found else ""


_handed_out = cache(_HandedOut)


def _passages(cells: Sequence[Cell], given: _HandedOut) -> Iterator[_Passage]:
    section, under_question = "", False
    for cell in cells:
        digest, lines = cell.digest, _lines(cell.source)
        exercise = given.exercise_in(cell)
        is_code = cell.kind == "code" or bool(exercise and remarks.is_python(cell.source))
        at_question = not (is_code and exercise) and (
            cell.id in given.ids
            or ANSWER_HEADING in cell.source
            or not given.question_lines.isdisjoint(lines)
        )
        is_lessons = digest in given.digests or bool(lines and lines[0] in given.prose_lines)
        under_question = at_question or (under_question and not is_lessons and not (is_code and exercise))
        section = given.heading_in(cell) or section
        place = f"under “{section}”" if section else "at the top"
        # A given cell's id is its digest, so this knows one that has since been edited in the lesson.
        if (
            digest in given.digests
            or (cell.id.startswith(digest) and not under_question)
            or _is_header(cell, given)
        ):
            continue
        if under_question:
            text = _in_its_place(cell, given)
            is_fenced = is_code and not at_question and text and remarks.has_python(text)
            passages = [_Passage(remarks.fenced(text) if is_fenced else text, "", cell.attachments)]
        elif is_code:
            label = f"In the code of {exercise}" if exercise else f"In a code cell {place}"
            passages = [
                _Passage(remarks.fenced(text), label, {}, bool(exercise) and len(text.split()) < _PROSE_WORDS)
                for text in remarks.in_code(cell.source, given.holds)
            ]
        else:
            passages = [
                _Passage(_own_lines(cell.source, given), f"In a {cell.kind} cell {place}", cell.attachments)
            ]
        yield from (passage for passage in passages if passage.text.strip("*#_` \n\t"))


def _is_header(cell: Cell, given: _HandedOut) -> bool:
    """The instructor's header may have changed since. Only what was added to today's can be the student's."""
    return cell.id == _HEADER_ID and not (given.header and given.header.source in cell.source)


def _in_its_place(cell: Cell, given: _HandedOut) -> str:
    """Here a line of the lesson may be the student's quotation, so only whole cells and the prompts are taken out."""
    text = cell.source
    is_answer_cell = cell.id == given.ids[0] or ANSWER_HEADING in text
    if _POINTS.search(text) or not (is_answer_cell or given.question_lines.isdisjoint(_lines(text))):
        text = _own_lines(text, given)
    for whole in given.texts:
        text = text.replace(whole, "")
    for prompt in (ANSWER_HEADING, ANSWER_PLACEHOLDER, _PROMPT):
        text = text.replace(prompt, "")
    text = text.strip(" \n")
    if all(line in given.prose_lines for line in _lines(text)):
        return ""
    # An answer that was typed over the prompt stands between the prompt's own stars.
    return typed_over[1].strip() if (typed_over := re.fullmatch(r"\*([^*]+)\*", text)) else text


def _own_lines(text: str, given: _HandedOut) -> str:
    """A line that the student changed is kept whole, unless they only added to its end."""
    kept: list[str] = []
    for line in _POINTS.sub("", text).split("\n"):
        if line.strip() and given.holds(line):
            continue
        known = [one for one in given.prose_lines if one.count(" ") >= _QUOTED_WORDS and line.startswith(one)]
        kept.append(line.removeprefix(max(known, key=len)).lstrip() if known else line)
    return "\n".join(kept).strip("\n")


def _with_pictures(passage: _Passage, files: Mapping[str, bytes], pictures: dict[str, str]) -> str:
    """Its text, once the pictures that it shows are in `pictures`, each under a name of its own."""

    def adopt(link: re.Match[str]) -> str:
        name = unquote(link[2].strip())
        path, (kind, _) = posixpath.normpath(name), mimetypes.guess_type(name[-20:])
        if name.startswith("attachment:"):
            name = name.removeprefix("attachment:")
            picture = passage.attachments.get(name)
        elif path in files and kind in _PICTURE_TYPES:
            name, picture = (
                re.sub(r"[^\w.]", "-", path),
                f"data:{kind};base64,{base64.b64encode(files[path]).decode()}",
            )
        else:
            picture = None
        if picture is None:
            return link[0]
        # Jupyter calls the first picture in every cell image.png.
        while pictures.setdefault(name, picture) != picture:
            name = "2-" + re.sub(r"[^\w.]", "-", name)
        return link[0] if unquote(link[2].strip()) == f"attachment:{name}" else f"{link[1]}attachment:{name}"

    return _PICTURE.sub(adopt, passage.text)


def _lines(text: str) -> list[str]:
    return [_squeezed(line) for line in text.split("\n") if line.strip()]


def _squeezed(line: str) -> str:
    return " ".join(line.split())
