"""Grading one notebook."""

from treebook_grader.errors import UserError
from treebook_grader.judging import verdicts
from treebook_grader.judging.attempts import Attempt
from treebook_grader.judging.lending import SecondChances
from treebook_grader.judging.written import written_text
from treebook_grader.keys import Key, key
from treebook_grader.outline import outline
from treebook_grader.results import ExerciseResult, LessonResult, WrittenAnswer
from treebook_grader.running.answers import OverBudget
from treebook_grader.running.runner import Runner
from treebook_grader.running.session import Session
from treebook_grader.settings import Settings
from treebook_grader.work import Cell, Work


def load_tests(stem: str) -> None:
    """Import a lesson's tests ahead of need. One that has been edited into a broken state stops the batch."""
    try:
        _ = key(stem).reference, key(stem).tests, key(stem).mistakes
    except Exception as error:
        raise UserError(f"The tests of {stem} do not load: {type(error).__name__}: {error}") from None


def judge(work: Work, runner: Runner, settings: Settings) -> LessonResult:
    staff = key(work.lesson)
    lesson, max_score = staff.lesson, settings.max_score(staff.lesson)
    wanted = {name: exercise.kind for name, exercise in lesson.exercises.items()}
    cells = cells_to_run(work)
    try:
        with runner.open(cells, wanted) as session, SecondChances(staff, cells, runner) as chances:
            problems = tuple(map(verdicts.describe, session.problems))
            attempts = _attempts(staff, session, chances, settings.seed)
            exercises = tuple(_result(staff, name, session, attempts, settings) for name in wanted)
    except OverBudget as error:
        return LessonResult(lesson.stem, "needs_review", max_score, reason=str(error))
    written = None
    if points := settings.written_points(lesson):
        written = WrittenAnswer(lesson.written_name, points, written_text(work.cells, outline(lesson.stem)))
    return LessonResult(
        lesson.stem, "graded", max_score, exercises=exercises, problems=problems, written=written
    )


def cells_to_run(work: Work) -> list[tuple[str, str]]:
    """The student's code without the unchanged cells that only show things, after any deleted set-up cells."""
    given = outline(work.lesson)
    code = [cell for cell in work.cells if cell.kind == "code"]
    present = {cell.digest for cell in code}
    restored = [
        ("a given cell", source) for source in given.setup if Cell("code", source).digest not in present
    ]
    numbered = enumerate(code, start=1)
    return restored + [
        (f"code cell {n}", cell.source) for n, cell in numbered if cell.digest not in given.display
    ]


def _attempts(staff: Key, session: Session, chances: SecondChances, seed: int) -> dict[str, Attempt]:
    code = [exercise for exercise in staff.lesson.exercises.values() if exercise.is_code]
    found = [exercise for exercise in code if session.answers[exercise.name].state == "found"]
    attempts = {exercise.name: Attempt(exercise, session, seed) for exercise in found}
    # What the visible checks see is shown, so all of them run before the worker meets a hidden input.
    for attempt in attempts.values():
        attempt.run_visible()
    for attempt in attempts.values():
        attempt.run_hidden()

    shares: dict[str, float] = {}
    for exercise in code:
        own = attempts.get(exercise.name)
        if own and own.share < 1:
            own = attempts[exercise.name] = chances.best(own, shares)
        if exercise.kind == "function":
            shares[exercise.name] = own.share if own else 0
    return attempts


def _result(
    staff: Key, name: str, session: Session, attempts: dict[str, Attempt], settings: Settings
) -> ExerciseResult:
    exercise, answer = staff.lesson.exercises[name], session.answers[name]
    points = settings.points_of(exercise)
    if answer.state != "found":
        return verdicts.unanswered(exercise, points, answer)
    if exercise.is_code:
        return verdicts.of_code(attempts[name], points, answer)
    return verdicts.by_hand(exercise, points, answer)
