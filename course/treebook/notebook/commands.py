"""The commands that a student uses in a notebook, and the panels in which they show the judge's verdicts."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from IPython.display import display

from treebook.catalogue import candidates, find, lesson_of, questions
from treebook.evidence import stamp
from treebook.exercises import HINT_STEPS, Exercise, Lesson
from treebook.judging.judge import examine, judge
from treebook.judging.tests import Tests
from treebook.notebook.history import cells_behind, error_panel, history_in
from treebook.notebook.kernel_answers import KernelAnswers
from treebook.notebook.originals import NOT_RUN, lacked_by_answer, lacked_by_cell, not_run
from treebook.own_numbers import ID, NO_ID, QUESTIONS, batch_of, clean_id, question_for
from treebook.panels import Mood, Panel
from treebook.tutor.errors import ENDLESS
from treebook.verdict import Verdict

# For the search. With what comes before and after it, `check` stays under 2 s.
SECONDS = 1.6
# In the notebook's globals: a subclass of Tests, where self-study has one that knows more.
TESTS = "_treebook_tests"
_OTHER_HANDOUT = (
    "This notebook and the `treebook` folder come from different handouts. If you have already worked "
    "a problem that was shown here, keep your answers. Otherwise work this one."
)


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
    """Whether these exercises pass their visible checks and the cells above have run. If not, say so."""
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
    examined = examine(exercise, answers, tests_in(lesson, namespace))
    if examined.share == 1:
        return ""
    if lacked_by_answer(exercise, namespace):
        return NOT_RUN
    if isinstance(examined, Verdict) and not (examined.attempted and examined.is_judged):
        return examined.summary.rstrip(".") or "not attempted"
    return "its check does not finish" if answers.has_stopped_a_call else "its check does not pass yet"


def tests_in(lesson: Lesson, namespace: Mapping[str, Any]) -> Tests:
    tests: Tests = namespace.get(TESTS, Tests)(lesson, namespace, SECONDS)
    return tests


def visible_verdict(exercise: Exercise, namespace: Mapping[str, Any]) -> Verdict:
    """Judge an answer by its visible checks. The search for its faulty line can take two seconds."""
    lesson = lesson_of(exercise, namespace)
    return judge(exercise, KernelAnswers(lesson, namespace), tests_in(lesson, namespace))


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
    advice = "\n".join(filter(None, [verdict.advice.text, library_warning(exercise, verdict.flags)]))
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


def library_warning(exercise: Exercise, flags: Sequence[str]) -> str:
    """Warn that the grader will flag what an answer takes from scipy or scikit-learn, if it takes anything."""
    if not flags:
        return ""
    offered = ", ".join(f"`{name}`" for name in exercise.allowed) or "nothing"
    return (
        f"This answer uses {', '.join(f'`{name}`' for name in flags)}. From scipy and scikit-learn, this exercise "
        f"allows {offered}. Write that part yourself, or the grader will flag the answer."
    )
