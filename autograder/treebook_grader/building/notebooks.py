"""Assembling a lesson's student notebook and worked notebook from the same parts."""

from collections.abc import Iterator, Mapping
from typing import Any

import nbformat
from nbformat import NotebookNode

from treebook.exercises import Exercise
from treebook_grader.building.source import Part, read_parts
from treebook_grader.building.stubs import stub
from treebook_grader.keys import Key
from treebook_grader.outline import ANSWER_HEADING, ANSWER_PLACEHOLDER, NOTEBOOK_FORMAT
from treebook_grader.work import Cell


def student_notebook(key: Key, points: Mapping[str, float] | None = None) -> NotebookNode:
    """`points` replaces the lesson's own, by the name of an exercise or of the written question."""
    return _notebook(key, points or {}, worked=False)


def worked_notebook(key: Key) -> NotebookNode:
    return _notebook(key, {}, worked=True)


def _notebook(key: Key, points: Mapping[str, float], worked: bool) -> NotebookNode:
    parts = [part for part in read_parts(key.lesson) if worked or not part.worked_only]
    cells = [cell for part in parts for cell in _cells(key, part, points, worked)]
    taken: set[str] = set()
    for cell in cells:
        while cell.id in taken:
            cell.id += "-2"
        taken.add(cell.id)
    metadata = {
        "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
        "language_info": {"name": "python"},
        "treebook": {"format": NOTEBOOK_FORMAT, "lesson": key.lesson.stem},
    }
    return nbformat.v4.new_notebook(cells=cells, metadata=metadata)


def _cells(key: Key, part: Part, points: Mapping[str, float], worked: bool) -> Iterator[NotebookNode]:
    match part.role:
        case "prose":
            yield _markdown(f"**Worked answer.** {part.text}" if part.worked_only else part.text)
        case "code":
            yield _code(part.text)
        case "given":
            yield _code(key.sources[part.text])
        case "exercise":
            exercise = key.lesson.exercises[part.text]
            yield from _exercise(key, exercise, points.get(exercise.name, exercise.points), worked)
        case "question":
            name = key.lesson.written_name
            worth = points.get(name, key.lesson.written_points)
            marking = f"{worth:g} points, marked by your instructor" if worth else "Not marked"
            yield _markdown(f"{part.text}\n\n*{marking}.*", f"{name}_question")
            if not worked:
                text = f"{ANSWER_HEADING}\n\n{ANSWER_PLACEHOLDER}"
                yield _markdown(text, name, _nbgrader(name, solution=True, points=worth))
        case "rubric":
            yield _markdown(part.text)


def _exercise(key: Key, exercise: Exercise, points: float, worked: bool) -> Iterator[NotebookNode]:
    name, reference = exercise.name, key.sources[exercise.name]
    # nbgrader reports marks under the id of the cell that carries the points, so that cell takes the name.
    answer = f"{name}_answer"
    yield _code(reference if worked else stub(exercise, reference), answer, _nbgrader(answer, solution=True))
    yield _code(f'check("{name}")', name, _nbgrader(name, solution=False, points=points))
    if worked and exercise.kind == "choice":
        others = dict(key.mistakes.explanations[name])
        del others[getattr(key.reference, name)]
        reasons = "".join(f"\n- **{letter}.** {why}" for letter, why in others.items())
        yield _markdown(f"**Why not the others?**\n{reasons}")


def _nbgrader(grade_id: str, solution: bool, points: float | None = None) -> dict[str, Any]:
    settings = {
        "grade_id": grade_id,
        "solution": solution,
        "locked": not solution,
        "grade": points is not None,
    }
    worth = {} if points is None else {"points": points}
    return {"deletable": False, "nbgrader": {**settings, **worth, "task": False, "schema_version": 3}}


def _code(source: str, id: str = "", metadata: dict[str, Any] | None = None) -> NotebookNode:
    return nbformat.v4.new_code_cell(source, id=id or Cell("code", source).digest, metadata=metadata or {})


def _markdown(text: str, id: str = "", metadata: dict[str, Any] | None = None) -> NotebookNode:
    return nbformat.v4.new_markdown_cell(
        text, id=id or Cell("markdown", text).digest, metadata=metadata or {}
    )
