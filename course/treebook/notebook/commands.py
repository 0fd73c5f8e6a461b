"""The commands that a student uses in a notebook, and the panels in which they show the judge's verdicts."""

import json
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from IPython.display import display

from treebook.catalogue import candidates, find, lesson_of, questions
from treebook.checking.libraries import uninvited
from treebook.checking.statements import statements_in
from treebook.evidence import cell_digest, stamp
from treebook.exercises import HINT_STEPS, Exercise, Lesson
from treebook.judging.judge import examine, judge
from treebook.judging.tests import Tests
from treebook.notebook.history import cells_behind, error_panel, history_in
from treebook.notebook.kernel_answers import KernelAnswers
from treebook.notebook.originals import NOT_RUN, Original, cells_of, lacked_by_answer, lacked_by_cell, not_run
from treebook.notebook.start import begin_in
from treebook.own_numbers import ID, NO_ID, QUESTIONS, batch_of, clean_id, question_for
from treebook.panels import Mood, Panel
from treebook.tutor.errors import ENDLESS
from treebook.verdict import Line, Verdict

# For the search. With what comes before and after it, `check` stays under 2 s.
SECONDS = 1.6
# In the notebook's globals: a subclass of Tests, where self-study has one that knows more.
TESTS = "_treebook_tests"
_OTHER_HANDOUT = (
    "This notebook and the `treebook` folder come from different handouts. If you have already worked "
    "a problem that was shown here, keep your answers. Otherwise work this one."
)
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


def check(name: str) -> None:
    """Run an exercise's visible checks on your answer, as in `check("entropy")`."""
    namespace = sys._getframe(1).f_globals
    display(check_panel(find(name, namespace), namespace))


def hint(name: str, step: int | str = 1) -> None:
    """Show a hint: step 1 is the idea, step 2 the formula and step 3 an outline."""
    exercise = find(name, sys._getframe(1).f_globals)
    if not (steps := len(exercise.hints)):
        display(Panel("waiting", f"`{exercise.name}` has no hints. Its check says what goes wrong."))
        return
    try:
        step = min(max(int(float(step)), 1), steps)
    except (TypeError, ValueError, OverflowError):
        example = f'`hint("{exercise.name}", {min(2, steps)})`'
        display(Panel("waiting", f"Give the hint's number, from 1 to {steps}, as in {example}."))
        return
    heading = f"Hint {step} of {steps} for `{exercise.name}`: {HINT_STEPS[step - 1].lower()}"
    more = f'For more, run `hint("{exercise.name}", {step + 1})`.' if step < steps else ""
    display(Panel("waiting", heading, advice=exercise.hints[step - 1], footer=more))


def ready(*names: str) -> bool:
    """Return whether these exercises pass their checks and the cells above have run. If not, say so."""
    frame = sys._getframe(1)
    namespace = frame.f_globals
    exercises = [find(name, namespace) for name in names]
    waiting = {each: state for each in exercises if (state := standing(each, namespace))}
    lesson = lesson_of(exercises[0], namespace) if exercises else candidates(namespace)[0]
    if waiting:
        listed = ", ".join(f"`{each.name}` ({state})" for each, state in waiting.items())
        panel = Panel("waiting", f"This cell waits for {listed}.")
        if unrun := [each for each, state in waiting.items() if state == NOT_RUN]:
            reminder = not_run("", lacked_by_answer(unrun[0], namespace), namespace)
            panel = replace(reminder, heading=f"{panel.heading} Run the cells above.")
        display(panel)
        return False
    if lacked := lacked_by_cell(frame, lesson):
        display(not_run("This cell", lacked, namespace))
    return not lacked


def show_problem(name: str, draw: str = "") -> None:
    """Show your own problem. `draw` tells the grader which set of problems it came from."""
    namespace = sys._getframe(1).f_globals
    exercise, id = find(name, namespace), clean_id(namespace.get(ID))
    if not id:
        display(
            Panel("waiting", "Your problem depends on your id.", advice=f"{NO_ID} Then run this cell again.")
        )
    elif not (stored := questions(exercise)):
        display(Panel("waiting", f"The `treebook` folder lacks {QUESTIONS}. Get the whole handout again."))
    else:
        if draw and batch_of(draw) != batch_of(stored["draw"]):
            display(Panel("waiting", _OTHER_HANDOUT))
        heading = f"**The problem for the id `{id}`.** If that is not your id, fix it first"
        text = f"{heading}: a new id means a new problem.\n\n{question_for(stored, name, id)}"
        display({"text/markdown": text, "text/plain": text}, raw=True)
        history_in(namespace).shown_for[name] = id


def standing(exercise: Exercise, namespace: Mapping[str, Any]) -> str:
    """Say in a few words why an exercise is still open, or "" if it is not. Own numbers need only be filled in."""
    if error_panel(exercise.name, namespace):
        return "its cell ended in an error"
    lesson = lesson_of(exercise, namespace)
    answers = KernelAnswers(lesson, namespace)
    examined = examine(exercise, answers, _tests_in(lesson, namespace))
    if examined.share == 1:
        return ""
    if lacked_by_answer(exercise, namespace):
        return NOT_RUN
    if isinstance(examined, Verdict) and not (examined.attempted and examined.is_judged):
        return examined.summary.rstrip(".") or "not attempted"
    return "its check does not finish" if answers.has_stopped_a_call else "its check does not pass yet"


def _tests_in(lesson: Lesson, namespace: Mapping[str, Any]) -> Tests:
    tests: Tests = namespace.get(TESTS, Tests)(lesson, namespace, SECONDS)
    return tests


def visible_verdict(exercise: Exercise, namespace: Mapping[str, Any]) -> Verdict:
    """Judge an answer by its visible checks. The search for its faulty line can take two seconds."""
    lesson = lesson_of(exercise, namespace)
    return judge(exercise, KernelAnswers(lesson, namespace), _tests_in(lesson, namespace))


def check_panel(exercise: Exercise, namespace: Mapping[str, Any]) -> Panel:
    """Give what `check` shows."""
    panel = not_run_panel(exercise, namespace) or panel_of(exercise, visible_verdict(exercise, namespace))
    return replace(panel, stamp=stamp(cells_behind([exercise.name], namespace)))


def not_run_panel(exercise: Exercise, namespace: Mapping[str, Any]) -> Panel | None:
    """Ask for the cells above to be run, if the answer fails for want of them or its own ended in an error."""
    if panel := error_panel(exercise.name, namespace):
        return panel
    lacked = lacked_by_answer(exercise, namespace)
    return (
        not_run(f"`{exercise.name}`", lacked, namespace) if lacked and standing(exercise, namespace) else None
    )


def panel_of(exercise: Exercise, verdict: Verdict) -> Panel:
    """Render a verdict for the notebook. For code that is the advice and one example, with the checks folded."""
    name, worth = f"`{exercise.name}`", f"{exercise.points:g} {'point' if exercise.points == 1 else 'points'}"
    if not verdict.attempted:
        return Panel("waiting", f"{name} ({worth}): not attempted. Fill in its cell, run it, then check.")
    advice = "\n".join(filter(None, [verdict.advice.text, _library_warning(exercise, verdict.flags)]))
    mood: Mood = "wrong" if not verdict.passed else "right" if verdict.is_judged else "waiting"
    panel = Panel(mood, f"{name}: {verdict.summary}", verdict.lines, advice)
    if not exercise.is_code:
        return panel
    if verdict.advice.mistake == ENDLESS.mistake and not verdict.advice.line:
        # It may be right, and only slow.
        panel = replace(panel, mood="waiting", heading=f"{name}: did not finish, so it cannot be checked.")
    remarked = tuple(line for line in verdict.lines if verdict.passed and line.observation)
    folded = tuple(
        replace(line, observation="") if verdict.passed or line.observation in verdict.observation else line
        for line in verdict.lines
    )
    return replace(panel, lines=remarked, example=verdict.observation, folded=folded)


def _library_warning(exercise: Exercise, flags: Sequence[str]) -> str:
    """Warn that the grader will flag what an answer takes from scipy or scikit-learn, if it takes anything."""
    if not flags:
        return ""
    offered = ", ".join(f"`{name}`" for name in exercise.allowed) or "nothing"
    return (
        f"This answer uses {', '.join(f'`{name}`' for name in flags)}. From scipy and scikit-learn, this exercise "
        f"allows {offered}. Write that part yourself, or the grader will flag the answer."
    )


def check_all(stem: str = "") -> None:
    """Check every exercise again, and list what is still open."""
    namespace = sys._getframe(1).f_globals
    if stem:
        begin_in(namespace, stem)
    display(_overview(candidates(namespace)[0], namespace))


def _overview(lesson: Lesson, namespace: Mapping[str, Any]) -> Panel:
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
    is_alone = _tests_in(lesson, namespace).shows_hidden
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
    """Count those of functions and answers. Other variables are reused, and a cell may build a value in steps."""
    cells = [statements_in(source) for source in sources]
    counts = Counter(name for cell in cells for each in cell for name in each.definitions)
    for cell in cells:
        assigned = {name for each in cell for name in each.binds - each.definitions.keys()}
        counts.update(sorted(assigned & {*lesson.exercises, *counts}))
    return counts


def _borrowing(lesson: Lesson, namespace: Mapping[str, Any]) -> Iterator[Line]:
    answers = KernelAnswers(lesson, namespace)
    for exercise in lesson.exercises.values():
        if warning := _library_warning(exercise, uninvited(answers.answer(exercise).libraries, exercise)):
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
    """Report empty questions. The grader also looks in the next cell or, for an only question, in any prose."""
    given = {cell_digest(""), *(cell_digest(cell.source) for cell in cells_of(lesson))}
    stubs = {cell.source for cell in cells_of(lesson) if cell.id in lesson.manual}
    own = {at for at, cell in enumerate(saved) if cell_digest(cell.source) not in given}
    empty = sum(cell.source in stubs and at + 1 not in own for at, cell in enumerate(saved))
    if empty and (len(lesson.manual) > 1 or all(saved[at].is_code for at in own)):
        which = "" if len(lesson.manual) == 1 else f" to {empty} of its {len(lesson.manual)} questions"
        yield Line(f"The saved file has no written answer{which}.", False, f"Have you typed it? {_SAVE}")
