"""A lesson as the book lays it out: sections of prose, code and exercises, without the notebook's plumbing."""

import ast
import re
import textwrap
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from treebook.checking.parsing import parsed, without_magics
from treebook.checking.stubs import GAP
from treebook.kinds.by_hand import book_entry, book_slip
from treebook.panels import with_code
from treebook_grader.building.book.outputs import CellOutputs
from treebook_grader.building.book.prose import PARSER, page_of, slug, to_html, to_line
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.drawn import Drawn
from treebook_grader.lessons.prose import BOOK, read_parts
from treebook_grader.lessons.skipping import without_skipped

# Its `kind` is "prose", "cell", "exercise" or "aside".
Block = dict[str, Any]

PROBLEMS = 20
_PLUMBING = re.compile(r"(?m)^(check(_all|_as)?|hint|show_original|show_problem)\(.*\)( *#.*)?$\n?")
_OPTION = re.compile(r"(?m)^[-*] \*\*([a-zA-Z])[.)]?\*\*[.)]? (.*(?:\n +\S.*)*)\n?")


@dataclass
class Section:
    level: int
    title: str
    anchor: str
    blocks: list[Block] = field(default_factory=list)

    @property
    def card_length(self) -> int:
        """How many of its blocks make one card with its heading: none, unless it is there to set exercises."""
        ends = [at for at, block in enumerate(self.blocks, 1) if block["kind"] == "exercise"]
        return ends[-1] if ends and self.level > 2 else 0


class Chapter:
    def __init__(self, key: AnswerKey, stems: Collection[str], shown: CellOutputs) -> None:
        self.key, self.stem, self.page = key, key.stem, page_of(key.stem)
        self.name, _, self.question = (words.strip() for words in key.title.partition(": "))
        number = key.stem.partition("_")[0]
        self.number = str(int(number)) if number.isdecimal() else ""
        self.outputs = [output for _, outputs in shown for output in outputs]
        self._shown, self.sections, self.exercises = list(shown), list[Section](), list[Block]()
        for part in without_skipped(key, read_parts(key.folder, [*stems, BOOK])):
            if part.role == "code":
                self._add_cell(part.text, part.worked_only)
            elif part.role in ("given", "answer"):
                source = key.sources[part.text] if part.role == "given" else key.questions[part.name].source
                self._add_cell(source, part.worked_only)
            elif part.worked_only:
                self._discussion().append({"kind": "prose", "text": part.text})
            elif part.role != "exercise":
                self._add_prose(part.text)
            if part.role in ("exercise", "question"):
                self._add_exercise(part.name or part.text)
        opening = " ".join(key.parts[0].text.replace("\n\n", "\0").split())
        needs = "".join(re.findall(r"\*\*You need\*\*[^\0]*", opening))
        self.needs = [s for s in stems if f"`{s}`" in needs or f"lesson {s.partition('_')[0]}" in needs]
        self.time = "".join(re.findall(r"\*\*Time:\*\* (.*?(?:minutes|hours?))", opening)[:1])

    def _add_prose(self, text: str) -> None:
        """Add text to the last section, and begin a new section at each heading."""
        lines, start = text.split("\n"), 0
        for token, title in pairwise(PARSER.parse(text)):
            if token.type == "heading_open" and not token.level and token.map:
                self._add_lines(lines[start : token.map[0]])
                anchor, start = slug(title.content) or "section", token.map[1]
                while any(section.anchor == anchor for section in self.sections):
                    anchor += "-2"
                self.sections.append(Section(int(token.tag[1]), title.content, anchor))
        self._add_lines(lines[start:])

    def _add_lines(self, lines: list[str]) -> None:
        if text := "\n".join(lines).strip():
            self.sections[-1].blocks.append({"kind": "prose", "text": text})

    def _add_exercise(self, name: str) -> None:
        """Add what a page needs to set and judge it. The task's `kind` picks a macro of exercise.html."""
        key, section, exercise = self.key, self.sections[-1], self.key.unsealed[name]
        task = exercise.kind.task(
            exercise, key.references[name], re.sub(rf'\("{GAP} \w+"\)', "", key.stubs[name])
        )
        task |= {"name": name, "hints": [with_code(hint) for hint in exercise.hints]}
        above = next((block for block in section.blocks[-1:] if "text" in block), {"text": ""})
        if "reasons" in task:
            task["options"] = {letter.lower(): words for letter, words in _OPTION.findall(above["text"])}
            above["text"] = _OPTION.sub("", above["text"])
        if name in key.drawn_names:
            # No class has this batch, so the book gives away the working of nobody's own numbers.
            batch = replace(key.batch, name="book")
            task["problems"] = [_problem(batch.numbered(name, number)) for number in range(PROBLEMS)]
            # A drawn problem states itself. The words above it tell a student to type their id.
            above["text"] = "" if section.level > 2 else above["text"]
        self.exercises.append({"kind": "exercise", "task": task, "discussion": []})
        section.blocks.append(self.exercises[-1])

    def _add_cell(self, source: str, is_answer: bool) -> None:
        # The notebook puts lines of its own above its first cell.
        at = next((at for at, (run, _) in enumerate(self._shown) if f"\n{run}".endswith(f"\n{source}")), None)
        outputs = [] if at is None else self._shown.pop(at)[1]
        code, awaited = _without_waiting(_PLUMBING.sub("", source).strip())
        only_imports = all(re.match(r"(import|from) |[\s#)]|$", line) for line in code.split("\n"))
        draws = any("picture" in output for output in outputs)
        folded = "Imports" if only_imports else "The code that draws this" if draws else ""
        # What a cell makes of a by-hand answer would give that answer away.
        reveals = [name for name in awaited if name not in self.key.parameters]
        if code:
            blocks = self._discussion() if is_answer else self.sections[-1].blocks
            blocks.append(
                {"kind": "cell", "code": code, "outputs": outputs, "folded": folded, "reveals": reveals}
            )

    def _discussion(self) -> list[Block]:
        """Return the place for a part of a worked answer: the exercise just above it, or a fold of its own."""
        blocks = self.sections[-1].blocks
        if not (blocks and "discussion" in blocks[-1]):
            blocks.append({"kind": "aside", "discussion": []})
        return blocks[-1]["discussion"]


def _problem(drawn: Drawn) -> dict[str, Any]:
    entries, slips = [], []
    for part in drawn.sheet.parts:
        entries.append(
            book_entry(part.name, to_line(f"**{part.name}.** {part.asks}"), part.value, part.tolerance)
        )
        slips += [book_slip(slip.advice, {part.name: value}, part.tolerance) for slip, value in part.slips]
    question, working = (to_html("\n\n".join(text)) for text in (drawn.sheet.question, drawn.steps))
    return {"question": question, "working": working, "entries": entries, "slips": slips}


def _without_waiting(source: str) -> tuple[str, list[str]]:
    """Return the code with each `if ready(...)` replaced by its body, and the exercises that those wait for."""
    lines, awaited = source.split("\n"), []
    nodes = parsed(without_magics(source)) if "ready(" in source else []
    for node in reversed(nodes):
        match node:
            case ast.If(test=ast.Call(func=ast.Name("ready"), args=names) as test, body=body):
                kept = textwrap.dedent("\n".join(lines[test.end_lineno : body[-1].end_lineno]))
                lines[node.lineno - 1 : node.end_lineno] = [kept or "; ".join(map(ast.unparse, body))]
                awaited += [str(name.value) for name in names if isinstance(name, ast.Constant)]
    return "\n".join(lines), awaited
