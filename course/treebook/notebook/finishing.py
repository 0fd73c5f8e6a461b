"""The last cell of a lesson: what is done, what is open, and how to hand in."""

import json
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from IPython.display import display

from treebook.catalogue import candidates
from treebook.checking.libraries import uninvited
from treebook.evidence import cell_digest, stamp
from treebook.exercises import Exercise, Lesson
from treebook.notebook.commands import library_warning, standing, tests_in
from treebook.notebook.history import cells_behind, history_in, statements_in
from treebook.notebook.kernel_answers import KernelAnswers
from treebook.notebook.originals import NOT_RUN, Original, cells_of, not_run
from treebook.notebook.start import begin_in
from treebook.panels import Panel
from treebook.verdict import Line

_HANDING_IN = (
    "To hand in:\n"
    "1. Choose Kernel > Restart Kernel and Run All Cells (on Colab, Runtime > Restart session and run all), "
    "and read this list again. The grader starts from scratch too.\n"
    "2. Save the notebook: the grader sees only what is saved. On Colab, choose File > Download > Download .ipynb.\n"
    "3. Upload the `.ipynb` file where your instructor asks. Unfinished work is worth handing in, "
    "since each exercise is scored on its own."
)
_ON_YOUR_OWN = "Save the notebook. Then `progress()` runs the hidden tests on it, and says what to do next."
_SAVE = "Save with Ctrl+S (on a Mac, Cmd+S), and run this cell again."


def check_all(stem: str = "") -> None:
    """Check every exercise again, and list what is still open."""
    namespace = sys._getframe(1).f_globals
    if stem:
        begin_in(namespace, stem)
    display(overview(candidates(namespace)[0], namespace))


def overview(lesson: Lesson, namespace: Mapping[str, Any]) -> Panel:
    """Give what the last cell shows."""
    states = {each: standing(each, namespace) for each in lesson.automatic.values()}
    if states and set(states.values()) == {NOT_RUN}:
        reminder = not_run("", lesson.automatic, namespace)
        return replace(reminder, heading=f"This lesson is {NOT_RUN}: run the cells above.")
    still_open = [Line(f"`{each.name}`: {state}.", False) for each, state in states.items() if state]
    done = [each for each, state in states.items() if not state]
    sources, saved = cells_behind(lesson.exercises, namespace), _saved_cells()
    unsaved = [*_unsaved(done, sources, saved)]
    warnings = [
        *unsaved,
        *_defined_twice(lesson, history_in(namespace).cells),
        *_borrowing(lesson, namespace),
        *_unwritten(lesson, saved),
    ]
    is_alone = tests_in(lesson, namespace).shows_hidden
    notes = {
        'For the details of one that is open, run `check("name")`.': still_open,
        "Hidden tests will try your functions on other inputs too.": any(each.is_code for each in done),
        "Remember the questions that no check can judge, such as a written one.": lesson.manual,
    }
    count = f"{len(done)} of {len(states)} exercises are done" if states else "A person marks this lesson"
    return Panel(
        "waiting" if still_open or warnings else "right",
        f"{count}, but not all are saved." if unsaved else f"{count}.",
        (*still_open, *warnings, *_done(done, is_alone)),
        _ON_YOUR_OWN if is_alone else _HANDING_IN,
        " ".join(note for note, applies in notes.items() if applies),
        stamp(sources),
    )


def _done(exercises: list[Exercise], is_alone: bool) -> Iterator[Line]:
    unjudged = [each for each in exercises if each.kind.checks_form_only and not is_alone]
    if passing := [each for each in exercises if each not in unjudged]:
        yield Line(f"Passing: {_listed(passing)}.", True)
    if unjudged:
        label = "Filled in (only your feedback can say whether these are right)"
        yield Line(f"{label}: {_listed(unjudged)}.", True)


def _listed(exercises: Iterable[Exercise]) -> str:
    return ", ".join(f"`{each.name}`" for each in exercises)


def _defined_twice(lesson: Lesson, cells_run: Mapping[str, str]) -> Iterator[Line]:
    given = _definitions((cell.source for cell in cells_of(lesson) if cell.is_code), lesson)
    advice = (
        "The one that ran last hides the other. Keep the one that you mean, and delete or rename the rest."
    )
    if any(id == source for id, source in cells_run.items()):
        advice += " If you only edited one cell and ran it again, all is well."
    for name, count in _definitions(cells_run.values(), lesson).items():
        if count > max(given[name], 1):
            yield Line(f"`{name}` is defined {'twice' if count == 2 else f'{count} times'}.", False, advice)


def _definitions(sources: Iterable[str], lesson: Lesson) -> Counter[str]:
    """Of functions and answers. Other variables are reused all the time, and a cell may build a value in steps."""
    cells = [statements_in(source) for source in sources]
    watched = {*lesson.exercises, *(name for cell in cells for each in cell for name in each.definitions)}
    counts = Counter[str]()
    for statements in cells:
        counts.update(name for each in statements for name in each.definitions)
        assigned = {name for each in statements for name in each.binds - each.definitions.keys()}
        counts.update(sorted(assigned & watched))
    return counts


def _borrowing(lesson: Lesson, namespace: Mapping[str, Any]) -> Iterator[Line]:
    answers = KernelAnswers(lesson, namespace)
    for exercise in lesson.exercises.values():
        if warning := library_warning(exercise, uninvited(answers.answer(exercise).libraries, exercise)):
            yield Line(f"`{exercise.name}` leans on a library.", False, warning)


def _saved_cells() -> list[Original]:
    """Read the notebook as it was last saved. Jupyter tells a kernel where that is, and other editors do not."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        cells = json.loads(Path(os.environ["JPY_SESSION_NAME"]).read_bytes())["cells"]
        return [Original(cell["cell_type"] == "code", "", "".join(cell["source"])) for cell in cells]
    return []


def _unsaved(done: list[Exercise], sources: Mapping[str, str], saved: list[Original]) -> Iterator[Line]:
    kept = {cell_digest(cell.source) for cell in saved}
    lost = [each for each in done if each.name in sources and cell_digest(sources[each.name]) not in kept]
    if saved and lost:
        advice = f"{_SAVE} If this line stays, the cell was changed or deleted after it ran: run all cells."
        yield Line(f"The saved file lacks the answer that was checked: {_listed(lost)}.", False, advice)


def _unwritten(lesson: Lesson, saved: list[Original]) -> Iterator[Line]:
    """The grader also takes an answer from the next cell or, for a lesson's only question, from any prose."""
    given = {cell_digest(""), *(cell_digest(cell.source) for cell in cells_of(lesson))}
    stubs = {cell.source for cell in cells_of(lesson) if cell.id in lesson.manual}
    own = {at for at, cell in enumerate(saved) if cell_digest(cell.source) not in given}
    empty = sum(cell.source in stubs and at + 1 not in own for at, cell in enumerate(saved))
    if empty and (len(lesson.manual) > 1 or all(saved[at].is_code for at in own)):
        which = "" if len(lesson.manual) == 1 else f" to {empty} of its {len(lesson.manual)} questions"
        yield Line(f"The saved file has no written answer{which}.", False, f"Have you typed it? {_SAVE}")
