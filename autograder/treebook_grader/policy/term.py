"""Each student's term, gathered from the assignments' grades."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from treebook_grader.errors import UserError
from treebook_grader.policy.classlist import ClassList
from treebook_grader.policy.people import Member
from treebook_grader.results import Grade, Lateness, LessonSheet, Student

State = Literal["final", "pending", "missing", "excused"]


@dataclass(frozen=True)
class Standing:
    """Where one student stands in one lesson. Only a final one has a score."""

    state: State
    out_of: float
    score: float | None = None
    earned: float | None = None
    lateness: Lateness | None = None
    # Why it is pending, for staff.
    why: str = ""
    folder: str = ""
    # Whether all that came was a file of another lesson, or of none.
    is_stand_in: bool = False


@dataclass
class Record:
    student: Student
    lessons: dict[str, Standing] = field(default_factory=dict)
    is_unmatched: bool = False

    def stems(self, state: State) -> list[str]:
        return [stem for stem, each in self.lessons.items() if each.state == state]

    @property
    def total(self) -> float | None:
        """Missing work counts as 0. None while any score is pending."""
        if self.stems("pending"):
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
        return sum(each.lateness.slip_days for each in self.lessons.values() if each.lateness)


@dataclass
class Term:
    sheets: dict[str, LessonSheet] = field(default_factory=dict)
    _records: list[Record] = field(default_factory=list)
    _by_key: dict[str, Record] = field(default_factory=dict)
    # By lesson, the folders with work that could be anybody's.
    _unplaced: dict[str, str] = field(default_factory=dict)

    def add(self, folder: str, people: ClassList, grades: Sequence[Grade]) -> None:
        sheets = {stem: people.index.sheets[stem] for stem in people.lessons}
        self.sheets = dict(sorted((self.sheets | sheets).items()))
        matching = people.matching
        unmatched = (
            {student.id for student, _ in matching.unmatched} | matching.unconfirmed if matching else ()
        )
        # A file of no lesson, or of another, stands for whichever its student lacks.
        for grade in sorted(grades, key=lambda each: each.result.lesson not in sheets):
            members = people.people.members[grade.receipt.student.id]
            for member in members:
                if len(members) > 1 and member.is_among(people.policy.dropped):
                    continue
                record = self._record(member)
                if grade.receipt.student.id in unmatched or not member.is_traceable:
                    record.is_unmatched = grade.receipt.student.id in unmatched
                    self._unplaced |= dict.fromkeys(sheets, folder)
                if (stem := grade.result.lesson) in sheets:
                    standing = _standing(grade, sheets[stem], folder)
                    if len(members) > 1 and member.is_among(people.policy.excused.get(stem, ())):
                        standing = Standing("excused", standing.out_of, folder=folder)
                    self._enter(record, stem, standing)
                    continue
                why = f"handed in {stem} in its place" if stem else "needs review"
                for lacking, sheet in sheets.items():
                    record.lessons.setdefault(
                        lacking, Standing("pending", _worth(sheet), why=why, is_stand_in=True)
                    )

    def records(self) -> list[Record]:
        for record in self._records:
            for stem, sheet in self.sheets.items():
                if stem not in record.lessons and stem in self._unplaced:
                    why = f"{self._unplaced[stem]} has work that is matched to nobody, and may be theirs"
                    record.lessons[stem] = Standing("pending", _worth(sheet), why=why)
                record.lessons.setdefault(stem, Standing("missing", _worth(sheet)))
            record.lessons = {stem: record.lessons[stem] for stem in self.sheets}
        return sorted(self._records, key=lambda record: record.student.id)

    def _record(self, member: Member) -> Record:
        record = next(filter(None, map(self._by_key.get, member.keys)), None)
        if record is None:
            self._records.append(record := Record(member.student))
        for key in member.keys:
            self._by_key.setdefault(key, record)
        return record

    def _enter(self, record: Record, stem: str, standing: Standing) -> None:
        """Two sections may each have a folder for one lesson, with one roster for both."""
        old = record.lessons.get(stem)
        if old and standing.state in ("missing", "excused"):
            return
        if old and old.state != "missing" and not old.is_stand_in:
            raise UserError(
                f"{record.student.id} has {stem} in {old.folder} and again in {standing.folder}. "
                "Name only the folder that counts, or grade all of that lesson's work into one."
            )
        record.lessons[stem] = standing


def _worth(sheet: LessonSheet) -> float:
    return round(sheet.max_score + sheet.written_points, 2)


def _standing(grade: Grade, sheet: LessonSheet, folder: str) -> Standing:
    status = grade.result.status
    if status == "missing" or status == "excused":
        return Standing(status, _worth(sheet), folder=folder)
    if status == "needs_review":
        return Standing("pending", _worth(sheet), None, None, grade.lateness, "needs review", folder)
    if grade.final_score is None:
        why = "awaits a mark" if grade.earned is None else "its late penalty is not known"
        return Standing("pending", grade.final_max_score, None, grade.earned, grade.lateness, why, folder)
    return Standing(
        "final", grade.final_max_score, grade.final_score, grade.earned, grade.lateness, "", folder
    )
