"""The class report's figures."""

import statistics
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from treebook_grader.results import Grade, LessonSheet, Student
from treebook_grader.wording import number

# Of the reasons to look at a row, only this one asks nothing of the instructor.
SEVERAL = "Handed in more than once"
TopicKind = Literal["mistake", "missed", "deduction", "unexplained"]


@dataclass
class Tally:
    max_score: float = 0
    students: int = 0
    points: float = 0
    passed: int = 0
    untouched: int = 0


@dataclass
class Topic:
    """A reason why students lost points: a known mistake, a rubric item, or an exercise with no known mistake."""

    kind: TopicKind
    id: str
    # These two have the students by their ids. `exercises` are those in which they lost the points.
    grades: dict[str, Grade] = field(default_factory=dict)
    exercises: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    wordings: Counter[str] = field(default_factory=Counter)

    @property
    def words(self) -> str:
        return self.wordings.most_common(1)[0][0]


class LessonSummary:
    def __init__(self, title: str, grades: Sequence[Grade]) -> None:
        self.title, self.grades = title, grades
        self.handed_in = sum(each.result.status in ("graded", "needs_review") for each in grades)
        self.exercises: dict[str, Tally] = defaultdict(Tally)
        self.topics: dict[tuple[str, str], Topic] = {}
        # By question: how many were marked with its rubric, and how many got each item's text and points.
        self.by_rubric: Counter[str] = Counter()
        self.items: dict[str, Counter[tuple[str, float]]] = defaultdict(Counter)
        for grade in grades:
            self._add(grade)
        self.to_reteach = sorted(self.topics.values(), key=lambda topic: (-len(topic.grades), topic.id))
        points = [so_far(grade) for grade in grades if grade.score is not None]
        self.percents = [100 * earned / out_of if out_of else 100 for earned, out_of in points]
        self.median = statistics.median(self.percents or [0])
        tenths = Counter(min(max(int(percent / 10 + 1e-9), 0), 9) for percent in self.percents)
        self.histogram = [tenths[tenth] for tenth in range(10)]

    def _add(self, grade: Grade) -> None:
        def note(kind: TopicKind, id: str, exercise: str, words: str) -> None:
            topic = self.topics.setdefault((kind, id), Topic(kind, id))
            topic.grades[grade.student.id] = grade
            topic.exercises[exercise].add(grade.student.id)
            topic.wordings[words] += 1

        for each in grade.result.automatic:
            score = grade.score_of(each)
            if each.mistake and not each.doubt:
                # Two choices' wrong options share a letter and nothing else.
                id = f"{each.name} {each.mistake}" if each.mistake.startswith("option_") else each.mistake
                note("mistake", id, each.name, each.cause or each.advice or each.observation)
            elif each.attempted and not each.doubt and max(score, each.score) < each.max_score:
                note("unexplained", each.name, each.name, "")
            if grade.score is not None:
                tally = self.exercises[each.name]
                tally.max_score = each.max_score
                tally.students += 1
                tally.points += score
                tally.passed += score >= each.max_score
                tally.untouched += not each.attempted
        for name, items in grade.marks.items.items():
            stated = [item for item in items if item.given is not None]
            self.by_rubric[name] += bool(stated)
            for item in stated:
                self.items[name][item.text, item.points] += bool(item.given)
                if not item.given or item.points < 0:
                    note("deduction" if item.given else "missed", item.text, name, item.text)


class ClassSummary:
    """All that the class report counts. Every list of students in it is in the order of their names."""

    def __init__(self, grades: Iterable[Grade], sheets: Mapping[str, LessonSheet]) -> None:
        grades = sorted(grades, key=lambda grade: (_spelling(grade.student), grade.result.lesson))
        self.statuses = Counter(grade.result.status for grade in grades)
        # Each student's grades by lesson, under the student's id.
        self.students: dict[str, dict[str, Grade]] = defaultdict(dict)
        self.attention: dict[str, list[tuple[Grade, str]]] = defaultdict(list)
        by_lesson = defaultdict(list)
        for grade in grades:
            self.students[grade.student.id][grade.result.lesson] = grade
            by_lesson[grade.result.lesson].append(grade)
            for concern, why in _concerns(grade).items():
                self.attention[concern] += [] if why is None else [(grade, why)]
        urgent = (rows for concern, rows in self.attention.items() if concern != SEVERAL)
        self.needing_attention = len({grade.student.id for rows in urgent for grade, _ in rows})
        stems = by_lesson.keys() & sheets
        self.lessons = {stem: LessonSummary(sheets[stem].title, by_lesson[stem]) for stem in stems}
        self.unmarked = sum(_unmarked(grade, sheets[stem]) for stem in stems for grade in by_lesson[stem])

    def student(self, id: str) -> Student:
        return next(iter(self.students[id].values())).student


def so_far(grade: Grade) -> tuple[float, float]:
    """Return the final score and its maximum, or until then the same of what is marked, less its penalty."""
    marked = [each for each in grade.result.manual if not grade.is_open(each)]
    earned = (grade.score or 0) + sum(map(grade.score_of, marked))
    kept = 1 - grade.lateness.share_lost if grade.lateness else 1
    out_of = (grade.result.max_score or 0) + sum(each.max_score for each in marked)
    return earned * kept if grade.final_score is None else grade.final_score, out_of


def _spelling(student: Student) -> tuple[str, str]:
    """Return a sort key that puts accented letters beside their plain ones."""
    letters = unicodedata.normalize("NFKD", (student.name or student.id).casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter)), student.id


def _unmarked(grade: Grade, sheet: LessonSheet) -> int:
    """Count the written answers that await a mark, as the marking page does. Partners have one between them."""
    names = {each.name for each in grade.result.manual if grade.is_open(each)}
    return 0 if grade.handed_in_by else len(names | (sheet.rubrics.keys() & grade.marks.to_confirm))


def _concerns(grade: Grade) -> dict[str, str | None]:
    """Return each reason to look at a row, the most urgent first, with its details, or None if it does not apply."""
    result, late, overtaken = grade.result, grade.lateness, ", ".join(grade.marks.overtaken)
    return {
        "Needs review": result.reason if result.status == "needs_review" else None,
        "A mark must be looked at again": grade.why_held or None,
        "Late, with no known time": (late and late.question) or None,
        "Flagged: a library did the work, or an id is odd": "; ".join(result.flags) or None,
        "A regrade has overtaken an override": f"The higher, automatic score counts for {overtaken}."
        if overtaken
        else None,
        "Nothing was handed in": "" if result.status == "missing" else None,
        "Below half": _why_low(grade),
        "Notes on the files": " ".join(grade.receipt.notes) or None,
        SEVERAL: "\n".join(grade.history) or None,
    }


def _why_low(grade: Grade) -> str | None:
    (earned, out_of), exercises = so_far(grade), grade.result.automatic
    if grade.score is None or not out_of or earned >= out_of / 2:
        return None
    why = f"{number(earned)} of {number(out_of)}{' so far' if grade.final_score is None else ''}"
    if grade.lateness and grade.lateness.share_lost:
        why += ", after the late penalty"
    if untouched := sum(not each.attempted for each in exercises):
        why += f", with {untouched} of {len(exercises)} exercises not attempted"
    return f"{why}."
