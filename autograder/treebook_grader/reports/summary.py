"""The class report's figures, gathered one grade at a time so that a huge class fits in memory."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from treebook_grader.reports.pages import number
from treebook_grader.results import Grade, LessonSheet

MISTAKES_SHOWN = 8


@dataclass(frozen=True)
class Row:
    who: str
    lesson: str
    link: str
    score: float
    why: str = ""
    # Lower numbers are listed first.
    urgency: int = 0


@dataclass
class Tally:
    max_score: float = 0
    points: float = 0
    passed: int = 0
    untouched: int = 0


@dataclass
class SharedMistake:
    exercise: str
    id: str
    advice: str
    rows: list[Row] = field(default_factory=list)


@dataclass
class LessonSummary:
    title: str
    max_score: float
    rows: list[Row] = field(default_factory=list)
    exercises: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    mistakes: dict[tuple[str, str], SharedMistake] = field(default_factory=dict)

    def add(self, grade: Grade, row: Row) -> None:
        self.rows.append(row)
        for exercise in grade.result.exercises:
            tally, score = self.exercises[exercise.name], grade.score_of(exercise)
            tally.max_score = exercise.max_score
            tally.points += score
            tally.passed += exercise.attempted and score >= exercise.max_score
            tally.untouched += not exercise.attempted
            if exercise.mistake:
                first = SharedMistake(exercise.name, exercise.mistake, exercise.advice)
                self.mistakes.setdefault((exercise.name, exercise.mistake), first).rows.append(row)

    @property
    def median(self) -> float:
        return statistics.median(row.score for row in self.rows)

    @property
    def histogram(self) -> list[int]:
        """How many students are in each tenth of the points."""
        tenths = Counter(
            min(max(int(10 * row.score / (self.max_score or 1) + 1e-9), 0), 9) for row in self.rows
        )
        return [tenths[tenth] for tenth in range(10)]

    @property
    def commonest_mistakes(self) -> list[SharedMistake]:
        return sorted(self.mistakes.values(), key=lambda mistake: -len(mistake.rows))[:MISTAKES_SHOWN]


@dataclass
class ClassSummary:
    sheets: dict[str, LessonSheet]
    students: set[str] = field(default_factory=set)
    statuses: Counter[str] = field(default_factory=Counter)
    unmarked: int = 0
    attention: list[Row] = field(default_factory=list)
    lessons: dict[str, LessonSummary] = field(default_factory=dict)

    def add(self, grade: Grade, link: str) -> None:
        student, result = grade.receipt.student, grade.result
        who = student.id if student.name in ("", student.id) else f"{student.name} ({student.id})"
        row = Row(who, result.lesson, link, grade.score or 0)
        self.students.add(student.id)
        self.statuses[result.status] += 1
        if concerns := _concerns(grade):
            self.attention.append(replace(row, why=" ".join(concerns.values()), urgency=min(concerns)))
        if result.status == "graded":
            self.unmarked += grade.final_score is None
            empty = LessonSummary(self.sheets[result.lesson].title, result.max_score or 0)
            self.lessons.setdefault(result.lesson, empty).add(grade, row)


def flags(grade: Grade) -> list[str]:
    return [f"{exercise.name} {flag}" for exercise in grade.result.exercises for flag in exercise.flags]


def changed_marks(grade: Grade) -> str:
    names = ", ".join(grade.marks.to_confirm)
    return names and f"Changed after it was marked: {names}. Confirm the mark in formgrader."


def _concerns(grade: Grade) -> dict[int, str]:
    """Why an instructor should look at this row, by urgency."""
    result, concerns = grade.result, {}
    if result.status == "needs_review":
        concerns[0] = f"Needs review. {result.reason}"
    elif changed := changed_marks(grade):
        concerns[0] = changed
    if flagged := flags(grade):
        concerns[1] = f"Not written from scratch: {'; '.join(flagged)}."
    if result.status == "missing":
        concerns[2] = "Nothing was handed in."
    if grade.score is not None and result.max_score and grade.score < result.max_score / 2:
        untouched = sum(not exercise.attempted for exercise in result.exercises)
        concerns[3] = (
            f"Scored {number(grade.score)} of {number(result.max_score)}, "
            f"with {untouched} of {len(result.exercises)} exercises not attempted."
        )
    if grade.receipt.notes:
        concerns[4] = " ".join(grade.receipt.notes)
    return concerns
