"""What a worker is given to run, what it reports, and the ways in which it can end early."""

from typing import Literal, NamedTuple

from treebook.checking.calls import Crash
from treebook.judging.answers import Answer, Lack, RunProblem

# Of one cell, for its marker.
LONGEST_OUTPUT, MOST_FIGURES = 10_000, 12
# Of one answer, and of one notebook.
LONGEST_SOURCE, MOST_PROBLEMS = 20_000, 20


class CellToRun(NamedTuple):
    """A cell to be run."""

    where: str
    text: str
    # "given" is as it was handed out. "opening" may unpack a kit. "text" is markdown or raw, but may be code.
    # Of a "display", only what an answer needs is run.
    role: Literal["own", "given", "opening", "text", "display"] = "own"
    # The exercise that this is the lesson's own check cell for.
    checks: str = ""
    # Whether a person marks it, and so needs what it prints and draws.
    shows: bool = False


class CellOutput(NamedTuple):
    """What a cell printed, and its figures as data URLs."""

    text: str = ""
    pictures: tuple[str, ...] = ()


class RunReport(NamedTuple):
    """What running a notebook has given."""

    answers: dict[str, Answer]
    problems: list[RunProblem]
    # What each cell that `shows` printed and drew, by where it is.
    shown: dict[str, CellOutput]


class MissingDependency(Crash):
    """A call raised, perhaps for want of something that the student's own machine has."""

    lack: Lack = ""


class OverBudget(Exception):
    """The submission cannot be graded: its whole allowance is spent, or nothing in it can be run."""
