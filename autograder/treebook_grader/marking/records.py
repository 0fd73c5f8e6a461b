"""The lines of a marks file. None is ever changed: a later one names those that it replaces."""

import json
from hashlib import sha256
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from treebook_grader.errors import UserError

MARKS_FORMAT = 2
# In place of a question's name, for a comment on the whole submission.
WHOLE = ""


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    at: str
    by: str
    lesson: str
    question: str
    # What the question was worth then. Points keep their share if that changes.
    out_of: float = Field(ge=0)
    comment: str = ""
    id: str = Field(min_length=1)
    replaces: tuple[str, ...] = ()
    format: int = MARKS_FORMAT

    def scaled(self, points: float, out_of: float) -> float:
        return points * out_of / self.out_of if self.out_of else points

    def fields(self) -> dict[str, Any]:
        """Who, when and what come first, for someone who reads the file."""
        given = self.model_dump()
        first = ("at", "by", "kind", "lesson", "question", "students", "gave", "text", "points")
        return {name: given[name] for name in first if name in given} | given


class Item(_Record):
    """One version of a rubric item."""

    kind: Literal["item"] = "item"
    item: str
    text: str
    points: float
    place: int = 0
    removed: bool = False


class Mark(_Record):
    """Its score is `points`, or else the automatic score that it was given against, plus its items' points."""

    kind: Literal["mark"] = "mark"
    students: tuple[str, ...]
    # The mark in words, as it was then. Nothing is worked out from it.
    gave: str = ""
    points: float | None = None
    items: tuple[str, ...] = ()
    extra: float = 0.0
    # What the marker saw: the digest of the answer, and its automatic score.
    answer: str
    automatic: float | None = None
    # Formgrader knew that the answer had changed, and no longer from what.
    unconfirmed: bool = False

    @property
    def is_blank(self) -> bool:
        return self.points is None and not (self.items or self.extra or self.comment)


Record = Item | Mark
_RECORD: TypeAdapter[Record] = TypeAdapter(Annotated[Record, Field(discriminator="kind")])


def content_id(*content: object) -> str:
    """For a record that two runs may both make, and that must then count once."""
    return sha256(json.dumps(content).encode()).hexdigest()[:16]


def to_line(record: Record) -> str:
    return json.dumps(record.fields(), ensure_ascii=False) + "\n"


def from_lines(content: bytes, source: str) -> list[Record]:
    """A line that cannot be read is refused, since passing over it would drop a mark."""
    records = []
    for number, line in enumerate(content.removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        if line.strip():
            records.append(_from_line(line, f"{source}, line {number}"))
    return records


def _from_line(line: bytes, place: str) -> Record:
    try:
        fields = json.loads(line.decode())
    except (ValueError, RecursionError):
        raise UserError(
            f"{place}: this is not a whole mark. The file was cut short, edited or not saved as UTF-8."
        ) from None
    if isinstance(fields, dict) and isinstance(fields.get("format"), int) and fields["format"] > MARKS_FORMAT:
        raise UserError(f"{place}: the marks were stored by a newer treebook. Upgrade to read them.")
    try:
        return _RECORD.validate_python(fields)
    except ValidationError as error:
        first = error.errors()[0]
        field = "".join(f"{name}: " for name in first["loc"][1:2])
        raise UserError(f"{place}: this is not a mark ({field}{first['msg']}).") from None
