"""Each student's term, gathered from the assignments' grades."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from treebook_grader.errors import UserError
from treebook_grader.people.index import Person
from treebook_grader.policy.classlist import ClassList
from treebook_grader.results import Grade, LessonSheet, Student


@dataclass(frozen=True)
class Standing:
    """Where one student stands in one lesson. It has no `grade` if none of their work is known to be of that lesson."""

    state: Literal["final", "pending", "missing", "excused"]
    out_of: float
    grade: Grade | None = None
    folder: str = ""
    # Why it is pending, for staff.
    why: str = ""

    @property
    def score(self) -> float | None:
        return self.grade.final_score if self.grade and self.state == "final" else None


@dataclass(eq=False)
class Transcript:
    """One student's term."""

    student: Student
    lessons: dict[str, Standing] = field(default_factory=dict)
    is_unmatched: bool = False
    # The folders in which their file needs review, and no lesson is known that it could be.
    unread: list[str] = field(default_factory=list)

    def stems(self, state: str) -> list[str]:
        return [stem for stem, each in self.lessons.items() if each.state == state]

    @property
    def total(self) -> float | None:
        """The total score, with missing work as 0. It is None while any score is pending."""
        if self.stems("pending") or self.unread:
            return None
        return round(sum(each.score or 0 for each in self.lessons.values()), 2)

    @property
    def out_of(self) -> float:
        return round(sum(each.out_of for each in self.lessons.values() if each.state != "excused"), 2)

    @property
    def percent(self) -> float | None:
        return None if self.total is None or not self.out_of else round(100 * self.total / self.out_of, 2)

    @property
    def slip_days(self) -> int:
        grades = [each.grade for each in self.lessons.values() if each.grade and each.state != "excused"]
        return sum(grade.lateness.slip_days for grade in grades if grade.lateness)

    @property
    def notes(self) -> str:
        """Why each empty cell of the student's row is empty."""
        notes = ["Not matched to the roster by an id."] if self.is_unmatched else []
        empty = {stem: each for stem, each in self.lessons.items() if each.state != "final"}
        notes += [f"{stem}: {each.why or each.state}." for stem, each in empty.items()]
        return " ".join([*notes, *(f"{folder}: needs review." for folder in self.unread)])

    def enter(self, stem: str, standing: Standing) -> None:
        """Enter a lesson. Two sections may each have a folder for it, with one roster for both."""
        old, has_work = self.lessons.get(stem), standing.state in ("final", "pending")
        is_taken = old and old.grade and old.state != "missing"
        if old and is_taken and has_work and standing.grade:
            raise UserError(
                f"{self.student.id} has {stem} in {old.folder} and again in {standing.folder}. "
                "Name only the folder that counts, or grade all of that lesson's work into one."
            )
        if not old or (has_work and not is_taken):
            self.lessons[stem] = standing


class Term:
    def __init__(self) -> None:
        self.sheets: dict[str, LessonSheet] = {}
        self._by_key: dict[str, Transcript] = {}
        # By lesson, the folders with work that could be anybody's.
        self._unplaced: dict[str, str] = {}

    def add(self, folder: str, class_list: ClassList, grades: Sequence[Grade]) -> None:
        """Add an assignment. `grades` are those of the class list's rows."""
        policy, stems = class_list.policy, class_list.lessons
        self.sheets |= {stem: class_list.record.sheets[stem] for stem in stems}
        self.sheets = dict(sorted(self.sheets.items()))
        rows = zip(class_list.rows, grades, strict=True)
        for row, grade in sorted(rows, key=lambda each: each[0].lesson not in stems):
            stem, is_group = row.lesson, bool(row.person.teammates)
            is_unmatched = bool(row.person.problem) or row.person.is_unconfirmed
            for member in row.person.members:
                if is_group and any(map(member.is_called, policy.dropped)):
                    continue
                transcript = self._transcript(member)
                if is_unmatched or not member.is_traceable:
                    transcript.is_unmatched = is_unmatched
                    self._unplaced |= dict.fromkeys(stems, folder)
                if stem in stems:
                    is_excused = is_group and any(map(member.is_called, policy.excused.get(stem, ())))
                    transcript.enter(stem, self._standing(stem, grade, folder, is_excused))
                    continue
                # A file of no lesson, or of another, stands for whichever its student lacks.
                why = f"handed in {stem} in its place" if stem else "needs review"
                for lacking in stems:
                    transcript.enter(lacking, Standing("pending", self._worth(lacking), why=why))
                if not stems:
                    transcript.unread.append(folder)

    def transcripts(self) -> list[Transcript]:
        absent = {stem: Standing("missing", self._worth(stem)) for stem in self.sheets}
        for stem, folder in self._unplaced.items():
            why = f"{folder} has work that is matched to nobody, and may be theirs"
            absent[stem] = Standing("pending", self._worth(stem), why=why)
        for transcript in self._by_key.values():
            transcript.lessons = absent | transcript.lessons
        return sorted(dict.fromkeys(self._by_key.values()), key=lambda transcript: transcript.student.id)

    def _transcript(self, member: Person) -> Transcript:
        known = [self._by_key[key] for key in member.keys if key in self._by_key]
        transcript = known[0] if known else Transcript(member.student)
        for key in member.keys:
            self._by_key.setdefault(key, transcript)
        return transcript

    def _worth(self, stem: str) -> float:
        return round(sum(self.sheets[stem].points.values()), 2)

    def _standing(self, stem: str, grade: Grade, folder: str, is_excused: bool) -> Standing:
        status = "excused" if is_excused else grade.result.status
        if status == "missing" or status == "excused":
            return Standing(status, self._worth(stem), grade, folder)
        if status == "needs_review":
            return Standing("pending", self._worth(stem), grade, folder, "needs review")
        if grade.final_score is None:
            why = "awaits a mark" if grade.earned is None else "its late penalty is not known"
            return Standing("pending", grade.final_max_score, grade, folder, why)
        return Standing("final", grade.final_max_score, grade, folder)
