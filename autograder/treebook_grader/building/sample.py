"""A made-up class, generated from the reference answers and the known mistakes."""

import random
import shutil
from collections.abc import Mapping
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from treebook.kinds.written import ANSWER_HEADING
from treebook.own_numbers import ID, id_source
from treebook_grader.building.notebooks import as_text, student_notebook
from treebook_grader.errors import UserError
from treebook_grader.files import write
from treebook_grader.grading.error_carried_forward import follow
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.drawn import WORKED_ID, Drawn, answer_source
from treebook_grader.lessons.loading import Course

SAMPLE_LESSONS = 5
STUDENTS_WITH_SLIPS = 5
WRITTEN = "A made-up answer, here to show how written questions are marked."
COPIED = """\
# Two made-up students share this note word for word, to show what a sign of copying looks like.
# Nobody else in the class has it, and it was not handed out, so the pair is listed for staff to look at.
# That proves nothing, changes no score, and never reaches the feedback that either of them gets."""


def completed(
    staff: AnswerKey,
    changes: Mapping[str, str | None] | None = None,
    written: str = WRITTEN,
    id: str = WORKED_ID,
) -> NotebookNode:
    """Return the student notebook with the reference's answers, but for `changes`. None leaves a stub."""
    notebook = student_notebook(staff)
    own = {name: answer_source(name, staff.batch.problem_for(name, id).answers) for name in staff.drawn_names}
    answers = {f"{name}_answer": text for name, text in (staff.sources | own | dict(changes or {})).items()}
    answers[ID] = id_source(id)
    for name, question in staff.questions.items() if written else ():
        answers[name] = question.source or f"{ANSWER_HEADING}\n\n{written}"
    for cell in notebook.cells:
        if cell.id not in staff.lesson.automatic:
            cell.source = answers.get(cell.id) or cell.source
    return notebook


def typical_slips(
    staff: AnswerKey, rng: random.Random, count: int, id: str = WORKED_ID
) -> dict[str, str | None]:
    """Return wrong answers to `count` exercises, from the commonest of their known mistakes."""
    slips: dict[str, str | None] = {}
    for name in rng.sample(list(staff.lesson.automatic), min(count, len(staff.lesson.automatic))):
        if known := staff.mistakes.of(name):
            slips[name] = staff.wrong_source(name, rng.choice(known[:2]).ways[0])
        elif name in staff.drawn_names:
            slips[name] = answer_source(name, _carried_slip(staff.batch.problem_for(name, id), rng))
        elif options := staff.mistakes.explanations.get(name):
            wrong = [each for each in sorted(options) if each != getattr(staff.reference, name)]
            slips[name] = f"{name} = {rng.choice(wrong)!r}"
    return slips


def _carried_slip(problem: Drawn, rng: random.Random) -> dict[str, float]:
    """Return the answers of a student who makes one known slip, and then works on rightly."""
    slips = [{part.name: part.slips[0][1]} for part in problem.sheet.parts if part.slips]
    slip = rng.choice(slips or [{}])
    return {name: part.value for name, part in follow(problem.solve, slip).items()} | slip


def write_sample_class(folder: Path, course: Course) -> Path:
    """Write the class in place of an earlier sample, so that nothing but our own code is in `folder`."""
    if folder.exists():
        if not all(path.name.startswith(("made-up-", ".")) for path in folder.iterdir()):
            raise UserError(f"{folder} holds more than the sample class. Move it, or choose another --out.")
        shutil.rmtree(folder)
    for at, stem in enumerate(_sample_lessons(course)):
        notebooks = _class_work(course[stem])
        if at == 0:
            notebooks |= _accidents(course[stem])
            # A pair for the page on copying, also in a lesson with no written question.
            for student in [each for each in notebooks if each.startswith("made-up-slips")][-2:]:
                notebooks[student].cells.append(new_code_cell(COPIED, id="5f3a9c1e"))
            whole = as_text(notebooks["made-up-all-right"])
            write(folder / "made-up-cut-off-file" / f"{stem}.ipynb", whole[: len(whole) // 2])
        for student, notebook in notebooks.items():
            write(folder / student / f"{stem}.ipynb", as_text(notebook))
    return folder


def _sample_lessons(course: Course) -> list[str]:
    """Return a few lessons from all over the course: the instructor's own, then some with a written question."""
    own = [stem for stem in course.stems if stem in course.own]
    others = [key.stem for key in course if key.stem not in own and key.questions]
    step = max(1, len(others) // (SAMPLE_LESSONS - 1))
    return [*own, *others[::step]][:SAMPLE_LESSONS] or list(course.stems)


def _class_work(staff: AnswerKey) -> dict[str, NotebookNode]:
    names, rng = list(staff.lesson.automatic), random.Random(staff.stem)
    undone = dict.fromkeys(names[len(names) // 2 :])
    notebooks = {
        "made-up-all-right": completed(staff, id="made-up-all-right"),
        "made-up-half-done": completed(staff, undone, written="", id="made-up-half-done"),
    }
    for number in range(STUDENTS_WITH_SLIPS):
        id = f"made-up-slips-{number + 1}"
        notebooks[id] = completed(staff, typical_slips(staff, rng, 1 + number % 3, id), id=id)
    return notebooks


def _accidents(staff: AnswerKey) -> dict[str, NotebookNode]:
    first = next((name for name, each in staff.lesson.automatic.items() if each.kind.returns_value), "")
    without_colon = {first: staff.sources.get(first, "").replace(":\n", "\n", 1)}
    untidy = completed(staff, id="made-up-untidy")
    untidy.cells.insert(1, new_code_cell("!pip install numpy\nname = input()\nexit()", id="untidy"))
    untidy.cells.reverse()
    for node in [untidy, *untidy.cells]:
        node.metadata.clear()
    return {
        "made-up-not-started": student_notebook(staff),
        "made-up-syntax-error": completed(staff, without_colon, id="made-up-syntax-error"),
        "made-up-untidy": untidy,
    }
