"""A file or folder, and what its place in a download says of it."""

from dataclasses import dataclass
from datetime import UTC, datetime

from treebook_grader.intake.entries import Entry
from treebook_grader.results import Student


@dataclass(frozen=True, slots=True)
class Handin:
    student: Student
    entry: Entry
    # ISO 8601, or the download's own words where they could not be read as a time.
    submitted_at: str = ""
    late: bool | None = None
    return_name: str = ""
    # Rises with every upload, where a download has that but no times.
    serial: int = 0
    # What the student called a file that the download renamed. Empty for one that the download made.
    own_name: str | None = None

    @property
    def attempt(self) -> datetime:
        """A later attempt is greater. Without a time, all files are one attempt."""
        try:
            when = datetime.fromisoformat(self.submitted_at)
            return when.astimezone(UTC).replace(tzinfo=None) if when.tzinfo else when
        except (ValueError, OverflowError):
            return datetime.min


def iso_time(text: str) -> str:
    """A time such as nbgrader or Gradescope writes, in ISO 8601. A zone other than UTC needs an offset."""
    day, clock, zone, *_ = [*text.replace("T", " ", text[10:11] == "T").split(), "", "", ""]
    offset = "Z" if zone in ("UTC", "GMT", "Z") else zone if zone.startswith(("+", "-")) else ""
    try:
        return datetime.fromisoformat(f"{day}T{clock}{offset}").isoformat()
    except ValueError:
        return ""
