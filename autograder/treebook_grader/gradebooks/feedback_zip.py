"""Pack the feedback pages in the forms that Canvas and Moodle take back."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path, PurePosixPath

from pathvalidate import sanitize_filename

from treebook_grader.files import replacing, write_members
from treebook_grader.gradebooks.feedback_types import CANVAS_TYPES
from treebook_grader.results import Grade

Page = Callable[[Grade], Path]
Member = tuple[str, bytes]


def write_feedback_zip(grades: Sequence[Grade], page: Page, folder: Path) -> list[Path]:
    """One zip for each of the two systems that the grades came from."""
    written = []
    for lms in ("canvas", "moodle"):
        own = [
            each
            for each in grades
            if each.receipt.student.lms == lms
            and each.receipt.return_name
            and each.result.status in ("graded", "needs_review")
        ]
        members = _for_canvas(own, page) if lms == "canvas" else _for_moodle(own, page)
        path = folder / f"feedback-{lms}.zip"
        if first := next(members, None):
            with replacing(path) as draft:
                write_members(draft, chain([first], members))
            written.append(path)
    return written


def _page_name(grade: Grade) -> str:
    return f"feedback-{grade.result.lesson or 'other'}.html"


def _one_component(name: str) -> str:
    """Moodle skips what starts with a dot or a tilde."""
    return sanitize_filename(name, "-").lstrip(".~")


def _for_moodle(grades: Sequence[Grade], page: Page) -> Iterator[Member]:
    """The download's own number goes back, since for a team Moodle looks it up among the groups."""
    for grade in grades:
        folder = f"{_one_component(grade.receipt.return_name)}_assignsubmission_file"
        yield f"{folder}/{_page_name(grade)}", page(grade).read_bytes()


def _for_canvas(grades: Sequence[Grade], page: Page) -> Iterator[Member]:
    """Canvas gives feedback the name of the student's upload, so it has to be a file of that type."""
    uploads: dict[str, list[Grade]] = defaultdict(list)
    for grade in grades:
        uploads[grade.receipt.return_name].append(grade)
    for name, lessons in uploads.items():
        if convert := CANVAS_TYPES.get(PurePosixPath(name).suffix.lower()):
            yield (
                _one_component(name),
                convert({_page_name(each): page(each).read_text("utf-8") for each in lessons}),
            )
