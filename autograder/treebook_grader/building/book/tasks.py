"""What a page needs to set an exercise and to judge it."""

import re
from typing import Any

from treebook.checking.stubs import GAP
from treebook.kinds.table import book_entry, book_slip
from treebook.panels import with_code
from treebook_grader.building.book.prose import to_html, to_line
from treebook_grader.lessons import drawn
from treebook_grader.lessons.answer_key import AnswerKey

Task = dict[str, Any]

PROBLEMS = 20
# No class has this batch, so the book gives away the working of nobody's own numbers.
_BATCH = "book"


def task_of(key: AnswerKey, name: str) -> Task:
    """Gather what the book shows of an exercise. Its `kind` names the macro of exercise.html that shows it."""
    exercise = key.unsealed[name]
    task: Task = {"name": name, "hints": [with_code(hint) for hint in exercise.hints]}
    reference, stub = key.references[name], re.sub(rf'\("{GAP} \w+"\)', "", key.stubs[name])
    task |= exercise.kind.task(exercise, reference, stub)
    if name in key.drawn_names:
        batch = drawn.Batch(key.folder, key.problems, _BATCH)
        task["problems"] = [_drawn(batch.numbered(name, number)) for number in range(PROBLEMS)]
    return task


def _drawn(problem: drawn.Drawn) -> dict[str, Any]:
    parts = problem.sheet.parts
    return {
        "question": to_html("\n\n".join(problem.sheet.question)),
        "working": to_html("\n\n".join(problem.steps)),
        "entries": [
            book_entry(p.name, to_line(f"**{p.name}.** {p.asks}"), p.value, p.tolerance) for p in parts
        ],
        "slips": [
            book_slip(slip.advice, {p.name: value}, p.tolerance) for p in parts for slip, value in p.slips
        ],
    }
