"""Grading one notebook."""

from treebook_grader.course.answer_key import AnswerKey
from treebook_grader.course.editions import Edition
from treebook_grader.course.loading import Course
from treebook_grader.judging import verdicts
from treebook_grader.judging.attempts import Attempt
from treebook_grader.judging.lending import SecondChances
from treebook_grader.judging.written import written_text
from treebook_grader.results import ExerciseResult, LessonResult, WrittenAnswer
from treebook_grader.running.answers import OverBudget
from treebook_grader.running.runner import Runner
from treebook_grader.running.session import Session
from treebook_grader.work import Work


def judge(work: Work, runner: Runner, course: Course) -> LessonResult:
    key = course[work.lesson].for_notebook(work.cells)
    lesson = key.lesson
    wanted = {name: exercise.kind for name, exercise in lesson.exercises.items()}
    cells = cells_to_run(work, key.edition)
    try:
        with (
            runner.open(cells, wanted, key.records, key.kit_files) as session,
            SecondChances(key, cells, runner) as chances,
        ):
            problems = tuple(map(verdicts.describe, session.problems))
            attempts = _attempts(key, session, chances, course.settings.seed)
            exercises = tuple(_result(key, name, session, attempts) for name in wanted)
    except OverBudget as error:
        return LessonResult(lesson.stem, "needs_review", lesson.max_score, reason=str(error))
    written = None
    if points := lesson.written_points:
        text = written_text(work.cells, key.edition, lesson.written_name)
        written = WrittenAnswer(lesson.written_name, points, text)
    return LessonResult(
        lesson.stem, "graded", lesson.max_score, "", exercises, problems, written, key.edition.digest
    )


def cells_to_run(work: Work, given: Edition) -> list[tuple[str, str]]:
    """The student's code without the unchanged cells that only show things, after any deleted set-up cells."""
    code = [cell for cell in work.cells if cell.kind == "code"]
    present = {cell.digest for cell in code}
    restored = [("a given cell", cell.source) for cell in given.setup if cell.digest not in present]
    numbered = enumerate(code, start=1)
    return restored + [
        (f"code cell {n}", cell.source) for n, cell in numbered if cell.digest not in given.display
    ]


def _attempts(key: AnswerKey, session: Session, chances: SecondChances, seed: int) -> dict[str, Attempt]:
    code = [exercise for exercise in key.lesson.exercises.values() if exercise.is_code]
    found = [exercise for exercise in code if session.answers[exercise.name].state == "found"]
    attempts = {exercise.name: Attempt(key, exercise, session, seed) for exercise in found}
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


def _result(key: AnswerKey, name: str, session: Session, attempts: dict[str, Attempt]) -> ExerciseResult:
    exercise, answer = key.lesson.exercises[name], session.answers[name]
    points = exercise.points
    if answer.state != "found":
        return verdicts.unanswered(exercise, points, answer)
    if exercise.is_code:
        return verdicts.of_code(attempts[name], points, answer)
    return verdicts.by_hand(exercise, points, answer)
