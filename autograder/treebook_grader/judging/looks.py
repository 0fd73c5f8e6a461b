"""An answer is looked at as it stands at the end of the notebook and, if it loses points there, at its check."""

from dataclasses import dataclass, field, replace

from treebook.exercises import Exercise
from treebook_grader.course.answer_key import AnswerKey
from treebook_grader.judging import verdicts
from treebook_grader.judging.attempts import Attempt
from treebook_grader.judging.own_numbers import Paper
from treebook_grader.results import ExerciseResult
from treebook_grader.running.answers import Answer
from treebook_grader.running.session import Session


@dataclass
class Look:
    """At one exercise, in the notebook as `session` holds it."""

    key: AnswerKey
    exercise: Exercise
    session: Session
    seed: int
    # Without it, by-hand answers are held against their seals alone, and drawn ones are not judged.
    paper: Paper | None = None
    # Only for a function or a plot that was found. It has not been run yet.
    attempt: Attempt | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        exercise, answer = self.exercise, self.answer
        if answer.state != "found":
            self._result = verdicts.unanswered(exercise, exercise.points, answer)
        elif exercise.is_code:
            self.attempt = Attempt(self.key, exercise, self.session, self.seed)
        else:
            found = {name: each.value for name, each in self.session.answers.items() if each.state == "found"}
            result = verdicts.by_hand(exercise, exercise.points, answer)
            self._result = self.paper.judged(result, found) if self.paper else result

    @property
    def answer(self) -> Answer:
        return self.session.answers[self.exercise.name]

    @property
    def share(self) -> float:
        if self.attempt:
            return self.attempt.share
        # An exercise that is worth nothing can still be right or wrong.
        result = self._result
        return result.score / result.max_score if result.max_score else float(not result.message)

    def result(self) -> ExerciseResult:
        """For a function that failed a hidden test, this runs the student's code again to find an example."""
        return (
            verdicts.of_code(self.attempt, self.exercise.points, self.answer)
            if self.attempt
            else self._result
        )

    def at_check(self) -> "Look | None":
        """None if nothing below the check can have changed it. The caller closes the new look's session."""
        step = self.answer.checked_at
        return (
            Look(self.key, self.exercise, self.session.until(step), self.seed, self.paper) if step else None
        )


def better_of(at_end: Look, at_check: Look | None) -> ExerciseResult:
    """The result that counts, which says so when the two differ."""
    answer, note = at_end.answer, ""
    counts = at_check if at_check and at_check.share > at_end.share else at_end
    if counts is at_check:
        note = changed_since(answer)
    elif answer.redone or (at_check and at_check.share < at_end.share):
        since = f" in {answer.changed_in}" if answer.changed_in else ""
        note = f"This was graded as it stands at the end of the notebook: it was changed{since}, below its check."
    result = counts.result()
    # The tests may see no difference between a slip at the check and a wreck at the end.
    if at_check and counts is at_end and at_check.answer.source != answer.source:
        earlier = at_check.result()
        result, note = (earlier, changed_since(answer)) if earlier.score > result.score else (result, note)
    note = f"\n{note}" if note and "\n" in result.observation else f" {note}"
    return replace(result, observation=f"{result.observation}{note}".strip())


def changed_since(at_end: Answer) -> str:
    cause = (
        f"{at_end.changed_in.capitalize()} changes it or something that it uses"
        if at_end.changed_in
        else "Another cell changes something that it relies on"
    )
    return f"This was graded as it stood at its check. {cause}, so at the end of the notebook it would earn less."
