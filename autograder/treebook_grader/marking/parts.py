"""The parts of a result that a person can mark."""

from dataclasses import dataclass, field
from functools import cached_property

from treebook_grader.marking.records import WHOLE
from treebook_grader.results import LessonResult, LessonSheet
from treebook_grader.work import Cell

# In place of the digest of an answer that the grader could not get at.
UNREAD = "unread"


@dataclass(frozen=True)
class Part:
    name: str
    out_of: float
    is_written: bool = False
    # None if it could not be read.
    text: str | None = None
    attachments: dict[str, str] = field(default_factory=dict)
    automatic: float | None = None
    # Whether there is no final score until a person gives one here.
    needs_score: bool = False
    # Tells one unreadable file from the next.
    work_digest: str = ""

    @cached_property
    def digest(self) -> str:
        if self.text is None:
            return f"{UNREAD} {self.work_digest[:12]}".strip()
        # Format 1 took stars off the ends of a written answer, and its marks must still fit.
        text = self.text.strip("* \n") if self.is_written else self.text
        return Cell("code", "\n".join([text, *sorted(self.attachments.values())])).digest

    def is_answer(self, digest: str) -> bool:
        return digest == self.digest or (digest == UNREAD and self.text is None)


def parts_of(result: LessonResult, sheet: LessonSheet | None, work_digest: str = "") -> list[Part]:
    """A result's own points count, since it may be of another edition than the sheet."""
    if result.status not in ("graded", "needs_review"):
        return []
    parts = [Part(WHOLE, 0, work_digest=work_digest)]
    if written := result.written:
        is_blank = not (written.text or written.attachments)
        automatic = 0 if is_blank else None
        parts.append(
            Part(
                written.name,
                written.max_score,
                True,
                written.text,
                written.attachments,
                automatic,
                not is_blank,
            )
        )
    elif sheet and sheet.written_points and not result.exercises:
        parts.append(
            Part(sheet.written_name, sheet.written_points, True, needs_score=True, work_digest=work_digest)
        )
    # With no doubt to point at, it is the whole of a submission that needs review.
    doubt_all = result.status == "needs_review" and not any(each.doubt for each in result.exercises)
    for each in result.exercises:
        needs_score = doubt_all or bool(each.doubt)
        parts.append(
            Part(each.name, each.max_score, text=each.code, automatic=each.score, needs_score=needs_score)
        )
    if sheet and not result.exercises:
        parts += [
            Part(name, points, needs_score=True, work_digest=work_digest)
            for name, points in sheet.points.items()
        ]
    return parts
