"""Laying out the cells of a lesson's student notebook and worked notebook, from the same parts."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

from treebook.exercises import Lesson
from treebook_grader.lessons.authored import AuthoredLesson
from treebook_grader.lessons.drawn import WORKED_ID
from treebook_grader.lessons.formulas import with_short_lines
from treebook_grader.lessons.opening import check_cell, closing, imports_of, with_set_up
from treebook_grader.lessons.pictures import without_pictures
from treebook_grader.lessons.prose import ALONE, LessonPart
from treebook_grader.lessons.skipping import without_skipped
from treebook_grader.work import Cell


def cells_file(cells: Sequence[Cell]) -> bytes:
    """The kit's copy of a handed-out notebook, as `treebook.originals` reads it."""
    listed = [[cell.kind, cell.id, without_pictures(text)] for cell in cells if (text := imports_of(cell))]
    return (json.dumps(listed, indent=1, ensure_ascii=False) + "\n").encode()


def notebook_cells(key: AuthoredLesson, lesson: Lesson, worked: bool = False) -> list[Cell]:
    """The cells of the student notebook or the `worked` one. `lesson` has the course's points and exercises."""
    parts = [part for part in without_skipped(key, key.parts) if worked or not part.worked_only]
    cells = [cell for part in parts for cell in _cells_of(key, lesson, part, worked)]
    # Exercises may share a cell above them, which stands only above the first.
    ids = [cell.id for cell in cells]
    cells = [cell for at, cell in enumerate(cells) if not (cell.id and cell.id in ids[:at])]
    cells = [*with_set_up(cells, lesson, ALONE in (key.settings.lessons or ())), closing(key.stem)]
    if key.settings.header.strip():
        cells.insert(0, Cell("markdown", key.settings.header.strip(), "treebook_header"))
    taken: set[str] = set()
    for at, cell in enumerate(cells):
        id = cell.id or cell.digest
        while id in taken:
            id += "-2"
        taken.add(id)
        cells[at] = replace(cell, id=id)
    return cells


def _cells_of(key: AuthoredLesson, lesson: Lesson, part: LessonPart, worked: bool) -> Iterator[Cell]:
    match part.role:
        case "prose":
            text = with_short_lines(part.text)
            yield Cell("markdown", f"**Worked answer.** {text}" if part.worked_only else text)
        case "code" | "given":
            yield Cell("code", key.sources[part.text] if part.role == "given" else part.text)
        case "exercise":
            yield from _exercise(key, part.text, worked)
        case "question":
            name, worth = part.name, lesson.points.get(part.name)
            marking = f"{worth:g} points, marked by your instructor" if worth else "Not marked"
            yield Cell("markdown", f"{part.text}\n\n*{marking}.*", f"{name}_question")
            if not worked:
                yield Cell("code" if key.questions[name].source else "markdown", key.stubs[name], name)
        case "answer":
            yield Cell("code", key.questions[part.name].source, part.name)
        case "rubric":
            yield Cell("markdown", part.text)


def _exercise(key: AuthoredLesson, name: str, worked: bool) -> Iterator[Cell]:
    exercise, reference = key.unsealed[name], key.sources[name]
    above = exercise.kind.cells_above(name, key.references[name], WORKED_ID if worked else "")
    yield from (Cell("code", source, id) for id, source in above.items())
    yield Cell("code", reference if worked else key.stubs[name], f"{name}_answer")
    # nbgrader reports marks under the id of the cell that carries the points, so that cell takes the name.
    yield check_cell(name)
    if worked and (remark := "\n\n".join(exercise.kind.solution(key.references[name])[1:])):
        yield Cell("markdown", remark)
