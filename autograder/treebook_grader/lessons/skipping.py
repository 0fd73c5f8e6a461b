"""Taking the exercises that an instructor skips out of a lesson, so that what is left still runs and reads."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from treebook.checking.parsing import nodes_in
from treebook.checking.statements import bound_by, statements_in
from treebook_grader.lessons.authored import AuthoredLesson
from treebook_grader.lessons.prose import LessonPart
from treebook_grader.work import Cell

Parts = list[LessonPart]

_SETS_A_TASK = re.compile(r"(?i)^(#+) (?:Exercise|Question|Written question)\b:? *(.?)")
_DONE = "*This one is done for you. Run the cell, since later ones use it.*"


def without_skipped(key: AuthoredLesson, parts: Parts) -> Parts:
    if not any(key.settings.skips(key.stem, name) for name in [*key.names, *key.questions]):
        return parts
    parts = list(_cut_at_headings(parts))
    # From the last one back, so that an exercise is not given for the sake of another that goes too.
    for name in reversed(key.names):
        if key.settings.skips(key.stem, name):
            parts = _without_exercise(key, parts, name)
    parts = [part for part in parts if part.text and not key.settings.skips(key.stem, part.name)]
    # A heading goes if nothing is left under it. The lesson's end counts as a title.
    return [
        part
        for part, following in pairwise([*parts, LessonPart("prose", "# End")])
        if "\n" in part.text or _depth(part) < 2 or not 0 < _depth(following) <= _depth(part)
    ]


def was_given(name: str, cells: Sequence[Cell]) -> bool:
    """Say whether these cells show that an exercise was skipped, and its answer handed out."""
    return name in bound_by(*(cell.source for above, cell in pairwise(cells) if _DONE in above.source))


def _without_exercise(key: AuthoredLesson, parts: Parts, name: str) -> Parts:
    at = parts.index(key.placed[name])
    end = next((later for later in range(at + 1, len(parts)) if _begins_section(parts[later])), len(parts))
    before, own, after = parts[:at], parts[at + 1 : end], parts[end:]
    # The heading that sets this exercise and no other, if it has one.
    start = max((earlier for earlier in range(at) if _begins_section(parts[earlier])), default=0)
    has_heading = _SETS_A_TASK.match(parts[start].text)
    # Two exercises under one statement are the steps of one calculation.
    leads_on = all(part.worked_only for part in own) and bool(after) and after[0].role == "exercise"
    later = [*filter(_defines, own), *after]
    # Students get the parts that are not only worked, and must write what a model answer does.
    later = [part for part in later if not part.worked_only or part.role == "answer"]
    if leads_on or any(_uses(key, part, name) for part in later):
        if has_heading and not leads_on:
            title = f"{has_heading[1]} {has_heading[2].upper() or 'Given'}"
            before[start] = replace(parts[start], text=title + parts[start].text[has_heading.end() :])
        # A by-hand answer's source may call other answers, so its value is given.
        right = key.references[name]
        answer = right.source if name in key.tests else key.wrong_source(name, right.value)
        given = [LessonPart("prose", _DONE), LessonPart("code", answer)]
        return [*before, *given, *(_not_waiting(part, name) for part in [*own, *after])]
    kept = [*before[:start], *filter(_defines, before[start:])] if has_heading else _without_lead_in(before)
    return [*kept, *_without_results(key, own, name), *(part for part in after if not _uses(key, part, name))]


def _depth(part: LessonPart) -> int:
    """Give the level of the heading with which a part begins, or 0."""
    marks = part.text.partition(" ")[0]
    return len(marks) if part.role == "prose" and not marks.strip("#") else 0


def _begins_section(part: LessonPart) -> bool:
    return part.role in ("exercise", "question") or (not part.worked_only and _depth(part) > 0)


def _defines(part: LessonPart) -> bool:
    statements = statements_in(part.text) if part.role == "code" else []
    return part.role == "given" or any(each.binds - each.loop_variables for each in statements)


def _uses(key: AuthoredLesson, part: LessonPart, name: str) -> bool:
    """Say whether code has the name, also within a text: a docstring, `ready("name")` or a magic's argument."""
    is_defined = part.role == "given" or (part.role == "exercise" and part.text in key.tests)
    code = key.sources[part.text] if is_defined else part.text if part.role in ("code", "answer") else ""
    texts = " ".join(str(node.value) for node in nodes_in(code) if isinstance(node, ast.Constant))
    return name in re.split(r"\W", texts) or name in (getattr(node, "id", "") for node in nodes_in(code))


def _not_waiting(part: LessonPart, name: str) -> LessonPart:
    """Take the name out of each `ready(...)`, since it is no exercise now."""
    text, written = part.text, partial(ast.get_source_segment, part.text)
    for node in nodes_in(text) if part.role == "code" else ():
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "ready":
            others = [str(written(each)) for each in node.args if getattr(each, "value", "") != name]
            text = text.replace(str(written(node)), f"ready({', '.join(others)})")
    return replace(part, text=text)


def _without_lead_in(parts: Parts) -> Parts:
    """Drop the last paragraph, unless it is a heading."""
    if not parts or parts[-1].role != "prose" or parts[-1].worked_only:
        return parts
    kept, _, last = parts[-1].text.rpartition("\n\n")
    return parts if last.startswith("#") else [*parts[:-1], replace(parts[-1], text=kept)]


def _without_results(key: AuthoredLesson, section: Parts, name: str) -> Parts:
    """Drop each cell that shows what the answer does, with the paragraphs that lead up to it and that discuss it."""
    kept: Parts = []
    follows_result = False
    for part in (part for part in section if not part.worked_only):
        discusses_it, follows_result = follows_result and part.role == "prose", _uses(key, part, name)
        if follows_result:
            kept = _without_lead_in(kept)
        else:
            kept.append(replace(part, text=part.text.partition("\n\n")[2]) if discusses_it else part)
    return kept


def _cut_at_headings(parts: Parts) -> Iterator[LessonPart]:
    for part in parts:
        is_cut = part.role == "prose" and not part.worked_only
        for text in re.split(r"\n\n(?=#+ )", part.text) if is_cut else [part.text]:
            yield replace(part, text=text.strip())
