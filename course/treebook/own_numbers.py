"""Showing a student the problem that their id picks. The kit holds the questions and nothing of the answers."""

import json
import sys
import unicodedata
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from treebook.catalogue import folders
from treebook.checking.review import Line
from treebook.exercises import Exercise, topic_of
from treebook.panels import Panel

ID = "student_id"
# In a lesson's folder: each drawn exercise's questions, as patterns and the numbers that fill their gaps.
QUESTIONS = "questions.json"
GAP = "\t"
NO_ID = f'Type your id between the quotes in the cell `{ID} = ""` above, and run that cell.'
_OTHER_HANDOUT = (
    "This notebook and the `treebook` folder come from different handouts. If you have already worked "
    "a problem that was shown here, keep your answers. Otherwise work this one."
)


def show_problem(name: str, draw: str = "") -> None:
    """Show your own problem. `draw` tells the grader which set of problems it came from."""
    from IPython.display import display

    from treebook.notebook import find

    namespace = sys._getframe(1).f_globals
    exercise = find(name, namespace)
    if not (id := clean_id(namespace.get(ID))):
        display(Panel("waiting", "Your problem depends on your id.", advice=f"{NO_ID} Then run this one."))
        return
    try:
        stored = questions(exercise)
    except FileNotFoundError:
        display(Panel("waiting", f"The `treebook` folder lacks {QUESTIONS}. Get the whole handout again."))
        return
    if draw and batch_of(draw) != batch_of(stored["draw"]):
        display(Panel("waiting", _OTHER_HANDOUT))
    pattern, *numbers = stored["problems"][place(stored["draw"], name, id, len(stored["problems"]))].split(
        GAP
    )
    pieces = stored["patterns"][int(pattern)].split(GAP)
    question = "".join(piece + number for piece, number in zip(pieces, [*numbers, ""], strict=True))
    text = f"**The problem for the id `{id}`.** If that is not your id, mend it first.\n\n{question}"
    display({"text/markdown": text, "text/plain": text}, raw=True)


def questions(exercise: Exercise) -> dict[str, Any]:
    path = folders()[topic_of(exercise.lesson)] / QUESTIONS
    return dict(json.loads(path.read_bytes())[exercise.name])


def clean_id(typed: Any) -> str:
    """Without spaces, capitals and invisible characters. Anything but text or a whole number is no id."""
    text = unicodedata.normalize("NFKC", str(typed)) if type(typed) in (str, int) else ""
    return "".join(each for each in text.casefold() if each.isprintable() and each not in " `")[:100]


def batch_of(draw: str) -> str:
    """A draw names the batch of problems that a seed gives, and then the version of problems.py."""
    return draw.partition("-")[0]


def place(draw: str, name: str, id: str, count: int) -> int:
    return int(sha256(f"{batch_of(draw)}/{name}/{id}".encode()).hexdigest(), 16) % count


def form_lines(exercise: Exercise, namespace: Mapping[str, Any]) -> tuple[Line, ...]:
    """Whether each entry holds a number. There are none if the exercise was not attempted."""
    # These load pandas, which `treebook mark` should not wait for.
    from treebook.checking.by_hand import as_number, complaint, entries_of, is_blank
    from treebook.checking.plain import plain

    value = plain(namespace.get(exercise.name))
    if is_blank(value):
        return ()
    given = entries_of(exercise, value) or dict.fromkeys(exercise.entries)
    problems = {entry: complaint(item) if as_number(item) is None else "" for entry, item in given.items()}
    return tuple(Line(entry, not problem, problem) for entry, problem in problems.items())


def form_verdict(exercise: Exercise, namespace: Mapping[str, Any]) -> Panel:
    name, lines, id = f"`{exercise.name}`", form_lines(exercise, namespace), clean_id(namespace.get(ID))
    worth = f"Worth {exercise.points:g} point{'s' * (exercise.points != 1)}."
    footer = f'{worth} Stuck? Run `hint("{exercise.name}")`.' if exercise.hints else worth
    if not lines:
        heading = f"{name}: not attempted. Fill in its cell, run it, then check."
        return Panel("waiting", heading, advice="" if id else NO_ID, footer=footer)
    if faults := tuple(line for line in lines if not line.passed):
        advice = 'Keep the braces and the letters, and give each letter one number, as in `"a": 0.123,`.'
        return Panel("wrong", f"{name}: not every part has a number yet.", faults, advice, footer)
    if not id:
        return Panel("wrong", f"{name}: your id is missing.", advice=NO_ID, footer=footer)
    advice = (
        "This check cannot tell whether they are right. Your feedback will, and it will show the working."
    )
    return Panel("waiting", f"{name}: every part has a number, for the id `{id}`.", (), advice, footer)
