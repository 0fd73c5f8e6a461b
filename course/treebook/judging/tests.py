"""What answers are held against. The kit has only the visible checks; the grader's subclass has the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from treebook.checking.outcomes import Outcome, Test
from treebook.exercises import Exercise, Lesson, Reference
from treebook.judging.answers import Answers, Function
from treebook.judging.by_hand import Key
from treebook.verdict import Verdict


@dataclass
class Tests:
    """A lesson's visible checks and seals."""

    lesson: Lesson
    # Holds the lesson's records, by name.
    names: Mapping[str, Any]
    # How long the search for a faulty line may take. Without this it is held to a count of work, as scores need.
    seconds: float | None = None
    near_miss_share: float = 0
    # True for a learner who has no instructor, and may see hidden inputs.
    shows_hidden: bool = False

    def hidden(self, exercise: Exercise) -> Sequence[Test]:
        return ()

    def reference(self, exercise: Exercise) -> Function | None:
        """Give the right answer, to be called as a check calls it."""
        return None

    def answer_key(self, exercise: Exercise) -> Reference | None:
        """Give the right answer as its author wrote it."""
        return None

    def right_answers(self, exercise: Exercise) -> Sequence[str]:
        """Give the source of each right answer that the lesson's author keeps."""
        return ()

    def example(self, exercise: Exercise, hidden: Sequence[Outcome], function: Function) -> Outcome | None:
        """Find a small input that may be shown, on which a failed hidden test fails again."""
        return None

    def chained_key(self, exercise: Exercise, answers: Answers) -> Key | None:
        """Give a key that knows which entries follow rightly from the student's earlier slips."""
        return None

    def own_problem(self, exercise: Exercise, answers: Answers) -> Verdict | None:
        """Judge a problem on the student's own numbers."""
        return None
