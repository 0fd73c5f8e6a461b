"""The class report's figures, gathered one grade at a time so that a huge class fits in memory."""

import statistics
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum

from treebook_grader.results import Grade, LessonSheet, Student
from treebook_grader.wording import number


class Concern(Enum):
    """Why an instructor should look at a row, the most urgent first."""

    REVIEW = "Needs review"
    HELD = "A mark must be looked at again"
    LATE = "Late, with no known time"
    FLAGGED = "Flagged: a library did the work, or an id is odd"
    OVERTAKEN = "A regrade has overtaken an override"
    MISSING = "Nothing was handed in"
    LOW = "Below half"
    NOTED = "Notes on the files"


@dataclass(frozen=True)
class Row:
    """One student's lesson. The scores are those of the Grade."""

    student: Student
    lesson: str
    link: str
    status: str
    score: float | None
    # None when the lesson has no written question, and also while the answer awaits its mark.
    written: float | None
    awaits_mark: bool
    penalty: float | None
    final: float | None
    # The final score. Until there is one, what has been marked so far, less its share of the penalty.
    so_far: float
    out_of: float
    mistakes: tuple[str, ...]
    why: str = ""

    @property
    def percent(self) -> float:
        return 100 * self.so_far / self.out_of if self.out_of else 100


@dataclass
class Tally:
    max_score: float = 0
    students: int = 0
    points: float = 0
    passed: int = 0
    untouched: int = 0


@dataclass
class SharedMistake:
    """One mistake, in whichever exercises of a lesson it was made."""

    id: str
    rows: dict[str, Row] = field(default_factory=dict)
    exercises: Counter[str] = field(default_factory=Counter)
    advice: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    @property
    def usual_advice(self) -> dict[str, list[str]]:
        """Each exercise's commonest advice, with the exercises that gave it."""
        found = defaultdict(list)
        for name, _ in self.exercises.most_common():
            found[self.advice[name].most_common(1)[0][0]].append(name)
        return found


@dataclass
class LessonSummary:
    title: str
    rows: list[Row] = field(default_factory=list)
    exercises: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    mistakes: dict[tuple[str, str], SharedMistake] = field(default_factory=dict)

    def add(self, grade: Grade, row: Row) -> None:
        self.rows.append(row)
        for exercise in grade.result.exercises:
            if exercise.mistake and not exercise.doubt:
                # Two choices' wrong options share a letter and nothing else.
                within = exercise.name if exercise.mistake.startswith("option_") else ""
                mistake = self.mistakes.setdefault(
                    (exercise.mistake, within), SharedMistake(exercise.mistake)
                )
                mistake.rows[row.student.id] = row
                mistake.exercises[exercise.name] += 1
                mistake.advice[exercise.name][exercise.cause or exercise.advice or exercise.observation] += 1
            if row.score is not None:
                tally, score = self.exercises[exercise.name], grade.score_of(exercise)
                tally.max_score = exercise.max_score
                tally.students += 1
                tally.points += score
                tally.passed += score >= exercise.max_score
                tally.untouched += not exercise.attempted

    @property
    def percents(self) -> list[float]:
        return [row.percent for row in self.rows if row.score is not None]

    @property
    def median(self) -> float:
        return statistics.median(self.percents)

    @property
    def histogram(self) -> list[int]:
        """How many students are in each tenth of the points."""
        tenths = Counter(min(max(int(percent / 10 + 1e-9), 0), 9) for percent in self.percents)
        return [tenths[tenth] for tenth in range(10)]

    @property
    def commonest_mistakes(self) -> list[SharedMistake]:
        return sorted(self.mistakes.values(), key=lambda mistake: (-len(mistake.rows), mistake.id))


@dataclass
class ClassSummary:
    sheets: dict[str, LessonSheet]
    # Each student's rows by lesson, under the student's id.
    students: dict[str, dict[str, Row]] = field(default_factory=dict)
    statuses: Counter[str] = field(default_factory=Counter)
    # Written answers that await a mark. Partners have one between them.
    unmarked: int = 0
    attention: dict[Concern, list[Row]] = field(default_factory=lambda: {each: [] for each in Concern})
    lessons: dict[str, LessonSummary] = field(default_factory=dict)

    def add(self, grade: Grade, link: str) -> None:
        row = _row(grade, link)
        self.students.setdefault(row.student.id, {})[row.lesson] = row
        self.statuses[row.status] += 1
        self.unmarked += row.awaits_mark and not grade.handed_in_by
        for concern, why in _concerns(grade, row):
            self.attention[concern].append(replace(row, why=why))
        if sheet := self.sheets.get(row.lesson):
            self.lessons.setdefault(row.lesson, LessonSummary(sheet.title)).add(grade, row)

    def student(self, id: str) -> Student:
        """With the name, if any of the student's submissions gave one."""
        known = (row.student for row in self.students.get(id, {}).values())
        return max(known, key=lambda student: bool(student.name), default=Student(id))

    def by_name(self, rows: Iterable[Row]) -> list[Row]:
        return sorted(rows, key=lambda row: (_spelling(self.student(row.student.id)), row.lesson))

    @property
    def everyone(self) -> list[Student]:
        return sorted(map(self.student, self.students), key=_spelling)


def changed_marks(grade: Grade) -> str:
    return " ".join(
        f"{name}: {grade.marks.why_held.get(name, 'It changed after it was marked.')}"
        for name in grade.marks.to_confirm
    )


def _spelling(student: Student) -> tuple[str, str]:
    """Puts accented letters beside their plain ones."""
    letters = unicodedata.normalize("NFKD", (student.name or student.id).casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter)), student.id


def _row(grade: Grade, link: str) -> Row:
    result, is_scored = grade.result, grade.score is not None
    awaits_mark = is_scored and grade.written_score is None
    earned = (grade.score or 0) + (grade.written_score or 0)
    kept = 1 - grade.lateness.share_lost if grade.lateness else 1
    return Row(
        grade.receipt.student,
        result.lesson,
        link,
        result.status,
        grade.score,
        grade.written_score if result.written and is_scored else None,
        awaits_mark,
        grade.penalty,
        grade.final_score,
        earned * kept if grade.final_score is None else grade.final_score,
        (result.max_score or 0) if awaits_mark else grade.final_max_score,
        tuple(dict.fromkeys(each.mistake for each in result.exercises if each.mistake and not each.doubt)),
    )


def _concerns(grade: Grade, row: Row) -> Iterator[tuple[Concern, str]]:
    result = grade.result
    if result.status == "needs_review":
        yield Concern.REVIEW, result.reason
    if held := changed_marks(grade):
        yield Concern.HELD, held
    if grade.lateness and grade.lateness.question:
        yield Concern.LATE, grade.lateness.question
    if flagged := result.flags:
        yield Concern.FLAGGED, "; ".join(flagged)
    if grade.marks.overtaken:
        yield Concern.OVERTAKEN, f"The higher, automatic score counts for {', '.join(grade.marks.overtaken)}."
    if result.status == "missing":
        yield Concern.MISSING, ""
    if row.score is not None and row.percent < 50:
        why = f"{number(row.so_far)} of {number(row.out_of)}{' so far' if row.final is None else ''}"
        if grade.lateness and grade.lateness.share_lost:
            why += ", after the late penalty"
        if untouched := sum(not exercise.attempted for exercise in result.exercises):
            why += f", with {untouched} of {len(result.exercises)} exercises not attempted"
        yield Concern.LOW, f"{why}."
    if grade.receipt.notes:
        yield Concern.NOTED, " ".join(grade.receipt.notes)
