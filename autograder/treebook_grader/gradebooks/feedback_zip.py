"""Pack the feedback pages in the forms that Canvas and Moodle take back."""

import io
import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from html.parser import HTMLParser
from itertools import chain
from pathlib import Path, PurePosixPath

from pathvalidate import sanitize_filename

from treebook_grader.files import replacing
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
            with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
                for member in chain([first], members):
                    _add(archive, *member)
            written.append(path)
    return written


def _add(archive: zipfile.ZipFile, name: str, data: bytes) -> None:
    info = zipfile.ZipInfo(name)  # Dated 1980, so that the same feedback gives the same bytes.
    info.external_attr = 0o644 << 16
    archive.writestr(info, data, zipfile.ZIP_DEFLATED)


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


def _as_notebook(pages: dict[str, str]) -> bytes:
    """As a cell's output, since Markdown would take students' dollar signs and asterisks for markup."""
    cells = [
        {
            "cell_type": "code",
            "id": f"feedback-{number}",
            "metadata": {"jupyter": {"source_hidden": True}},
            "source": "# Your feedback is this cell's output. Running the cell clears it.",
            "execution_count": None,
            "outputs": [
                {
                    "output_type": "display_data",
                    "metadata": {},
                    "data": {"text/html": _main(html), "text/plain": _plain_text(html)},
                }
            ],
        }
        for number, html in enumerate(pages.values())
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1).encode()


def _as_zip(pages: dict[str, str]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, html in pages.items():
            _add(archive, name, html.encode())
    return buffer.getvalue()


def _as_text(pages: dict[str, str]) -> bytes:
    return "\n".join(map(_plain_text, pages.values())).encode()


def _as_script(pages: dict[str, str]) -> bytes:
    return "".join(f"# {line}\n" for line in _as_text(pages).decode().splitlines()).encode()


def _as_page(pages: dict[str, str]) -> bytes:
    return "\n".join(pages.values()).encode()


CANVAS_TYPES = {
    ".ipynb": _as_notebook,
    ".json": _as_notebook,
    ".zip": _as_zip,
    ".py": _as_script,
    ".txt": _as_text,
    ".html": _as_page,
}


def _main(html: str) -> str:
    """The page's content. Its style sheet would restyle the whole editor."""
    content = re.search(r"<main\b[^>]*>(.*)</main>", html, re.DOTALL)
    return f"<div>{content[1] if content else html}</div>"


def _plain_text(html: str) -> str:
    parser = TextOfPage()
    parser.feed(_main(html))
    return re.sub(r"\n\s*\n", "\n\n", "".join(parser.pieces)).strip() + "\n"


class TextOfPage(HTMLParser):
    BLOCKS = ("p", "div", "section", "h1", "h2", "h3", "h4", "li", "tr", "pre", "br", "summary", "dt")

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.in_pre = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.in_pre |= tag == "pre"
        self.pieces.append("\n" if tag in self.BLOCKS else "  " if tag in ("td", "th", "dd") else "")

    def handle_endtag(self, tag: str) -> None:
        self.in_pre &= tag != "pre"

    def handle_data(self, data: str) -> None:
        self.pieces.append(data if self.in_pre else re.sub(r"\s+", " ", data))
