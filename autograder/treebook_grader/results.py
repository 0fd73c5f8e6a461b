"""What grading produces. These records are stored as JSON, so changing one needs a new RESULTS_FORMAT."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

RESULTS_FORMAT = 3

Status = Literal["graded", "needs_review", "missing", "excused"]


@dataclass(frozen=True)
class Student:
    """`id` is unique in the class and is the `student` column of grades.csv."""

    id: str
    name: str = ""
    # "canvas", "moodle", "blackboard", "brightspace", "gradescope", "nbgrader", or "" for a plain folder.
    lms: str = ""
    # Other ids that a roster may know the student by, such as an email address.
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Receipt:
    """Who handed in which file, and when."""

    student: Student
    # The path below the folder or zip that was given; never an absolute path.
    file: str = ""
    submitted_at: str = ""
    late: bool | None = None
    # Such as which other files were passed over, and why.
    notes: tuple[str, ...] = ()
    # The name that feedback must carry on its way back: Canvas's file name, or Moodle's name and number.
    return_name: str = ""
    # The name of the group that handed it in, where the download or the worksheet gives one.
    group: str = ""


@dataclass(frozen=True)
class CheckResult:
    label: str
    passed: bool
    hidden: bool


@dataclass(frozen=True)
class ExerciseResult:
    """Every field but `flags` may be shown to the student."""

    name: str
    score: float
    max_score: float
    attempted: bool = True
    # The id of a known mistake, or "".
    mistake: str = ""
    # What went wrong, and what to try.
    observation: str = ""
    advice: str = ""
    code: str = ""
    checks: tuple[CheckResult, ...] = ()
    flags: tuple[str, ...] = ()
    # The student's own line on which the fault lies, or "".
    line: str = ""
    # The part of `advice` that is not about that line, and so fits everyone who made the mistake.
    cause: str = ""
    # Why the points that it lost may not be the student's fault. A person must then give the score.
    doubt: str = ""
    # Markdown: the problem on the student's own numbers, and its working.
    working: str = ""
    # Whether a person marks it. The answer is then `text`, in Markdown, and scores 0 unseen if not attempted.
    manual: bool = False
    text: str = ""
    # The pictures that `text` calls "attachment:NAME", as data URLs by name.
    attachments: dict[str, str] = field(default_factory=dict)

    @property
    def message(self) -> str:
        return ("\n" if "\n" in self.observation else " ").join(filter(None, [self.observation, self.advice]))


TraceKind = Literal["whole", "ids", "text", "comments", "code", "names", "numbers"]
# The headings of a student's cells that belong to no exercise.
TEXT, OTHER_CODE = "Written text", "Other code"


@dataclass(frozen=True)
class Trace:
    """What a student added of one kind, in one place."""

    kind: TraceKind
    # An exercise, or "" for the rest of the notebook.
    place: str
    # Separated by spaces. Runs of words or code are kept as short digests; names, numbers and ids as they are.
    tokens: str


@dataclass(frozen=True)
class Traces:
    found: tuple[Trace, ...] = ()
    # The student's own cells by heading, for a person to read.
    texts: tuple[tuple[str, str], ...] = ()
    # How many words of prose and tokens of functions the student added.
    size: int = 0


@dataclass(frozen=True)
class OwnNumbersRecord:
    """What a notebook says of its drawn problems, to be compared across the class."""

    # The batch of problems that it showed: "none" if it has none, and "" for a format 1 notebook.
    batch: str
    # The batches that the course is known to have handed out.
    handed_out: tuple[str, ...]
    # The exercises whose points depend on its being the notebook that the class was given.
    exercises: tuple[str, ...]
    typed_id: str = ""


@dataclass(frozen=True)
class LessonResult:
    """`lesson` is empty for a file in which no lesson was recognised.

    One that needs review has exercises if it could be run and some of them are in doubt.
    """

    lesson: str
    status: Status
    max_score: float | None = None
    reason: str = ""
    exercises: tuple[ExerciseResult, ...] = ()
    # Trouble in the notebook's cells, first causes only.
    problems: tuple[str, ...] = ()
    # The digest of the edition of the lesson that the notebook began as.
    edition: str = ""
    own_numbers: OwnNumbersRecord | None = None
    # For finding copied work. They are for staff alone.
    traces: Traces | None = None

    @property
    def automatic(self) -> tuple[ExerciseResult, ...]:
        """The exercises whose points make `max_score`."""
        return tuple(each for each in self.exercises if not each.manual)

    @property
    def manual(self) -> tuple[ExerciseResult, ...]:
        return tuple(each for each in self.exercises if each.manual)

    @property
    def has_pictures(self) -> bool:
        return any(each.attachments for each in self.exercises)

    @property
    def written_max_score(self) -> float:
        return round(sum(each.max_score for each in self.manual), 2)

    @property
    def score(self) -> float:
        """The automatic score, before any override."""
        return round(sum(exercise.score for exercise in self.exercises), 2)

    @property
    def flags(self) -> list[str]:
        return [f"{exercise.name} {flag}" for exercise in self.exercises for flag in exercise.flags]


@dataclass(frozen=True)
class LessonSheet:
    """What marking and reports show of a lesson. It is stored with the results, so they need no course."""

    stem: str
    title: str
    points: dict[str, float]
    # Markdown: what each exercise asks, and the model answer and rubric of each that a person marks.
    statements: dict[str, str]
    rubrics: dict[str, str] = field(default_factory=dict)

    @property
    def max_score(self) -> float:
        """The automatic points."""
        return round(sum(points for name, points in self.points.items() if name not in self.rubrics), 2)


@dataclass(frozen=True)
class RubricItem:
    """An item of a student's mark. `text` and `comment` are Markdown."""

    text: str
    points: float
    comment: str = ""
    # False if it was missed, and None if the marker typed a score and did not say.
    given: bool | None = True


@dataclass(frozen=True)
class HandMarks:
    """What people's marks come to today, by the name of the exercise. It is never stored."""

    # With any extra credit.
    scores: dict[str, float] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    # Marks that a person must look at again before any score is final, and for staff, why.
    to_confirm: list[str] = field(default_factory=list)
    why_held: dict[str, str] = field(default_factory=dict)
    extra_credit: dict[str, float] = field(default_factory=dict)
    items: dict[str, tuple[RubricItem, ...]] = field(default_factory=dict)
    # The points to which those items are added: none, full marks or the automatic score.
    starts: dict[str, float] = field(default_factory=dict)
    # Overrides that no longer count, since the automatic score has risen above them.
    overtaken: list[str] = field(default_factory=list)
    # A comment on the whole submission.
    remark: str = ""
    # One score for a file that could not be read, in place of any for its parts.
    whole: float | None = None


@dataclass(frozen=True)
class Lateness:
    """What the course's policy makes of late work. It is worked out on every run, and never stored."""

    # Days begun since the deadline, and how many of them slip days paid for.
    days: int = 0
    slip_days: int = 0
    # Of the points earned, from 0 to 1.
    share_lost: float = 0
    # All of that in sentences for the student, with the times and their zone.
    explanation: str = ""
    # What the instructor must supply before the penalty is known. Until then no score is final.
    question: str = ""


@dataclass(frozen=True)
class Grade:
    """One row of grades.csv."""

    receipt: Receipt
    result: LessonResult
    marks: HandMarks = field(default_factory=HandMarks)
    # None for work that was on time, or has no deadline.
    lateness: Lateness | None = None
    # The others who share this submission and its marks.
    partners: tuple[Student, ...] = ()
    # The id of the partner who handed it in, if another did. The marks are kept under that id.
    handed_in_by: str = ""
    # For staff: a sentence for each of their hand-ins, if there are several.
    history: tuple[str, ...] = ()
    # For staff: the commands that would end its review.
    advice: str = ""

    @property
    def student(self) -> Student:
        return self.receipt.student

    @property
    def key(self) -> tuple[str, str]:
        return self.student.id, self.result.lesson

    def score_of(self, exercise: ExerciseResult) -> float:
        return self.marks.scores.get(exercise.name, exercise.score)

    @cached_property
    def score(self) -> float | None:
        """The auto-graded points, with the instructor's overrides."""
        if self.result.status != "graded":
            return None
        if self.marks.whole is not None:
            return self.marks.whole
        return round(sum(self.score_of(exercise) for exercise in self.result.automatic), 2)

    def is_open(self, exercise: ExerciseResult) -> bool:
        """Say whether a person has yet to give its score."""
        needs_person = exercise.doubt or (exercise.manual and exercise.attempted)
        return bool(needs_person) and exercise.name not in self.marks.scores

    @cached_property
    def written_score(self) -> float | None:
        """The points of all that is marked by hand. None while an answer awaits its mark."""
        manual = self.result.manual
        return None if any(map(self.is_open, manual)) else round(sum(map(self.score_of, manual)), 2)

    @cached_property
    def earned(self) -> float | None:
        """All points, before any penalty. None until every mark is in."""
        if self.score is None or self.written_score is None or self.marks.to_confirm:
            return None
        return round(self.score + self.written_score, 2)

    @property
    def penalty(self) -> float | None:
        """The points lost for lateness, or None while that is not known."""
        if self.earned is None or (self.lateness and self.lateness.question):
            return None
        return round(self.earned * self.lateness.share_lost, 2) if self.lateness else 0.0

    @cached_property
    def final_score(self) -> float | None:
        """The score that may go to a gradebook, or None when there is not one yet."""
        if self.earned is None or self.penalty is None:
            return None
        return round(self.earned - self.penalty, 2)

    @property
    def why_held(self) -> str:
        """For staff: why each mark that a person must look at again is held."""
        held = {name: self.marks.why_held.get(name, "Its mark is held.") for name in self.marks.to_confirm}
        return " ".join(f"{name or 'The whole submission'}: {why}" for name, why in held.items())

    @property
    def why_review(self) -> str:
        """For staff: why it needs or needed review, and the commands that would end that."""
        return f"{self.result.reason} {'' if self.result.status == 'graded' else self.advice}".strip()

    @property
    def final_max_score(self) -> float:
        return round((self.result.max_score or 0) + self.result.written_max_score, 2)
