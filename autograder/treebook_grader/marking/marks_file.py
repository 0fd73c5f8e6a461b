"""The lines of a marks file. None is ever changed: a later one names those that it replaces."""

import json
from codecs import BOM_UTF8
from functools import cache
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from treebook_grader.digests import digest_of
from treebook_grader.errors import UserError

MARKS_FORMAT = 3
# In place of a question's name, for a comment on the whole submission.
WHOLE = ""
NEWER = "the marks were stored by a newer treebook. Upgrade to read them."


class _MarksLine(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    at: str
    by: str
    kind: str
    lesson: str
    question: str
    # What the question was worth then. Points keep their share if that changes.
    out_of: float = Field(ge=0)
    comment: str = ""
    id: str = Field(min_length=1)
    replaces: tuple[str, ...] = ()
    format: int = Field(default=MARKS_FORMAT, le=MARKS_FORMAT)

    def scaled(self, points: float, out_of: float) -> float:
        return points * out_of / self.out_of if self.out_of else points


class Item(_MarksLine):
    """One version of a rubric item."""

    kind: Literal["item"] = "item"
    item: str
    text: str
    points: float
    place: int = 0
    removed: bool = False

    def worth(self, out_of: float) -> float:
        return self.scaled(self.points, out_of)


class Mark(_MarksLine):
    """What a person gave for one answer. Its score is `typed`, or else `start` plus its items' points.

    Each format has only added fields, whose defaults keep the meaning of an older line.
    """

    kind: Literal["mark"] = "mark"
    students: tuple[str, ...]
    # For each student, the digest of the work that was marked, where it was theirs alone.
    works: tuple[str, ...] = ()
    # The mark in words, as it was then. Nothing is worked out from it.
    gave: str = ""
    typed: float | None = None
    points: float | None = None
    # Whether the items come off full marks. Unlike `points`, this alone gives no score.
    deducts: bool = False
    items: tuple[str, ...] = ()
    extra: float = 0.0
    # What the marker saw: the digest of the answer, and its automatic score.
    answer: str
    automatic: float | None = None
    # Formgrader knew that the answer had changed, and no longer from what.
    unconfirmed: bool = False

    @property
    def start(self) -> float:
        """The points to which the items are added."""
        if self.points is not None:
            return self.points
        return self.out_of if self.deducts else self.automatic or 0

    @property
    def has_score(self) -> bool:
        return self.typed is not None or self.points is not None or bool(self.items)

    @property
    def is_blank(self) -> bool:
        return not (self.has_score or self.extra or self.comment)

    @property
    def where(self) -> str:
        return self.question or "the whole submission"

    @property
    def summary(self) -> str:
        """Who gave what, as in "ana gave 1 of 2 and 0.5 extra"."""
        given = [words for words in self.gave.split("; ")[: 2 if self.extra else 1] if words]
        return f"{self.by} gave {' and '.join(given) or ('a mark' if self.has_score else 'a comment')}"


MarksLine = Item | Mark
_RECORD: TypeAdapter[MarksLine] = TypeAdapter(Annotated[MarksLine, Field(discriminator="kind")])


def content_id(*content: object) -> str:
    """Make the id of a record that two runs may both make, and that must then count once."""
    return digest_of(*content, length=16)


def to_line(record: MarksLine) -> str:
    return json.dumps(record.model_dump(), ensure_ascii=False) + "\n"


def from_lines(content: bytes, source: str) -> list[MarksLine]:
    """Parse a marks file. A line that cannot be read is refused, as skipping it would drop a mark."""
    lines = enumerate(content.removeprefix(BOM_UTF8).splitlines(), 1)
    return [_from_line(line, f"{source}, line {number}") for number, line in lines if line.strip()]


# A server reads its folder every few seconds.
@cache
def _from_line(line: bytes, place: str) -> MarksLine:
    try:
        return _RECORD.validate_python(json.loads(line.decode()))
    except ValidationError as error:
        faults = {".".join(map(str, each["loc"][1:2])): each["msg"] for each in error.errors()}
        field, fault = next(iter(faults.items()))
        problem = NEWER if "format" in faults else f"this is not a mark ({field or 'kind'}: {fault})."
    except (ValueError, RecursionError):
        problem = "this is not a whole mark. The file was cut short, edited or not saved as UTF-8."
    raise UserError(f"{place}: {problem}")
