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
    # The same for all who handed it in together.
    group: str = ""
    # The folder of students that it lies in, below the path that was given.
    section: str = ""
    # Why it is not known whose it is.
    doubt: str = ""

    @property
    def iso_time(self) -> str:
        return "" if self.attempt == datetime.min else self.submitted_at

    @property
    def attempt(self) -> datetime:
        """A later attempt is greater. Without a time, all files are one attempt."""
        try:
            when = datetime.fromisoformat(self.submitted_at)
            return when.astimezone(UTC).replace(tzinfo=None) if when.tzinfo else when
        except (ValueError, OverflowError):
            return datetime.min
