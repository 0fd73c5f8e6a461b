"""What is kept of a submission so that it can be compared with those that come in later."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["whole", "ids", "text", "comments", "code", "names", "numbers"]


@dataclass(frozen=True)
class Trace:
    """What a student added of one kind, in one place."""

    kind: Kind
    # An exercise, or "" for the rest of the notebook.
    place: str
    # Separated by spaces. Runs of words or code are kept as short digests; names, numbers and ids as they are.
    tokens: str


@dataclass(frozen=True)
class Traces:
    found: tuple[Trace, ...] = ()
    # The student's own cells by heading, for a person to read.
    texts: tuple[tuple[str, str], ...] = ()
    # How many words of prose and tokens of functions the student added.
    size: int = 0
