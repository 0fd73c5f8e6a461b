"""Seeing what `check` makes of an answer that is not one's own."""

import sys
from typing import Any

from IPython.display import display

from treebook.notebook import find, verdict


def check_as(name: str, answer: Any) -> None:
    """Check `answer` as if it were the exercise called `name`, leaving the student's own answer alone."""
    display(verdict(find(name, sys._getframe(1).f_globals), {name: answer}))
