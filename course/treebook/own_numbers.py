"""How a student's id picks their problem, for the notebook and the grader alike."""

import unicodedata
from hashlib import sha256
from typing import Any

ID = "student_id"
# In a lesson's folder: each drawn exercise's questions, as patterns and the numbers that fill their gaps.
QUESTIONS = "questions.json"
GAP = "\t"
NO_ID = (
    f'Type your id between the quotes in the cell `{ID} = ""` above, and run that cell. '
    "If it is gone, add a cell with that line above the problem."
)
NEW_ID = (
    "The problem was shown for `{old}`, and you are graded on the one for `{new}`. If `{new}` is your id, run the "
    "cell that shows the problem, and work that one instead. If it is not, put `{old}` back."
)


def id_source(id: str) -> str:
    """The text of the cell in which the id is typed."""
    return f'{ID} = "{id}"  # Your id in this course, between the quotes. A new id means a new problem.'


def clean_id(typed: Any) -> str:
    """Drop spaces, capitals and invisible characters. Anything but text or a whole number is no id."""
    text = unicodedata.normalize("NFKC", str(typed)) if type(typed) in (str, int) else ""
    return "".join(each for each in text.casefold() if each.isprintable() and each not in " `")[:100]


def batch_of(draw: str) -> str:
    """Give the name of a draw's batch of problems, without the digest of their answers."""
    return draw.partition("-")[0]


def place(draw: str, name: str, id: str, count: int) -> int:
    """Give the number of the problem that an id picks among `count`."""
    return int(sha256(f"{batch_of(draw)}/{name}/{id}".encode()).hexdigest(), 16) % count


def question_for(stored: Any, name: str, id: str) -> str:
    """Unpack the question that an id picks among an exercise's stored ones."""
    pattern, *numbers = stored["problems"][place(stored["draw"], name, id, len(stored["problems"]))].split(
        GAP
    )
    pieces = stored["patterns"][int(pattern)].split(GAP)
    return "".join(piece + number for piece, number in zip(pieces, [*numbers, ""], strict=True))
