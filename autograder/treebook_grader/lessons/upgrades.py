"""Reading what earlier formats of notebooks and editions stored. No other file of `lessons/` knows them."""

from typing import Any

from treebook_grader.digests import repr_digest
from treebook_grader.lessons.drawn import ProblemBatch
from treebook_grader.work import NOTEBOOK_FORMAT


def upgraded_edition(stored: dict[str, Any]) -> dict[str, Any]:
    """An edition's fields as today's format has them. `format` still says which it was handed out in."""
    # Format 1 shared a lesson's points out otherwise, even where it had the same exercises.
    return {
        "keeps_points": stored["format"] == 1,
        **stored,
        "is_outdated": stored["format"] < NOTEBOOK_FORMAT,
    }


def upgraded_draw(draw: str, batch: ProblemBatch, exercise: str) -> str:
    """Return today's name for the problems that a notebook recorded as `draw`.

    Format 2 named problems by the text of problems*.py. While that is unchanged, they are today's.
    """
    texts = [batch.folder.text(name) for name in batch.folder.files if name.startswith("problems")]
    by_text = f"{batch.name}-{repr_digest(texts, 3)}"
    return batch.draw(exercise) if draw == by_text else draw
