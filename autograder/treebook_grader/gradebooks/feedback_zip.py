"""Pack the feedback pages in the forms that Canvas and Moodle take back."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from html import unescape
from itertools import chain
from pathlib import Path

import nh3
from pathvalidate import sanitize_filename

from treebook_grader.files import zipped
from treebook_grader.results import Grade
from treebook_grader.work import KERNEL


def feedback_zips(grades: Sequence[Grade], page: Callable[[Grade], Path]) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of a zip for each of the two systems that the grades came from."""
    for lms in ("canvas", "moodle"):
        uploads: dict[str, dict[str, Path]] = defaultdict(dict)
        for grade in (each for each in grades if each.student.lms == lms and each.receipt.return_name):
            # Moodle skips what starts with a dot or a tilde.
            name = sanitize_filename(grade.receipt.return_name, "-").lstrip(".~")
            if grade.result.status in ("graded", "needs_review"):
                uploads[name][f"feedback-{grade.result.lesson or 'other'}.html"] = page(grade)
        members = (each for name, pages in uploads.items() for each in _members(lms, name, pages))
        if first := next(members, None):
            yield f"feedback-{lms}.zip", zipped(chain([first], members))


def _members(lms: str, name: str, paths: dict[str, Path]) -> Iterator[tuple[str, bytes]]:
    """Yield what goes back for one upload. Canvas gives feedback the upload's name, so it must have its type."""
    pages = {title: path.read_bytes() for title, path in paths.items()}
    texts, suffix = [html.decode() for html in pages.values()], Path(name).suffix.lower()
    if lms == "moodle":
        yield from ((f"{name}_assignsubmission_file/{title}", html) for title, html in pages.items())
    elif suffix in (".ipynb", ".json"):
        yield name, _as_notebook(texts)
    elif suffix == ".zip":
        yield name, zipped(pages.items())
    elif suffix in (".py", ".txt"):
        lines, prefix = "\n".join(map(_plain_text, texts)).splitlines(), "# " if suffix == ".py" else ""
        yield name, "".join(f"{prefix}{line}\n" for line in lines).encode()
    elif suffix == ".html":
        yield name, b"\n".join(pages.values())


def _as_notebook(pages: Sequence[str]) -> bytes:
    """Show the pages as cells' outputs, since Markdown would take students' dollar signs and asterisks for markup."""
    shown = [{"text/html": _main(html)} for html in pages]
    cell = {
        "cell_type": "code",
        "id": "feedback",
        "metadata": {"jupyter": {"source_hidden": True}},
        "source": "# Your feedback is this cell's output. Running the cell clears it.",
        "execution_count": None,
        "outputs": [{"output_type": "display_data", "metadata": {}, "data": data} for data in shown],
    }
    notebook = {"cells": [cell], "metadata": {"kernelspec": KERNEL}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook).encode()


def _main(html: str) -> str:
    """Return the page's content. Its style sheet would restyle the whole editor."""
    content = re.search(r"<main\b[^>]*>(.*)</main>", html, re.DOTALL)
    return f"<div>{content[1] if content else html}</div>"


def _plain_text(html: str) -> str:
    """Return the page's text, with a line for each block and the code as it is."""
    html = re.sub(r"(?s)(<pre\b.*?</pre>)|\s+", lambda found: found[1] or " ", _main(html))
    html = re.sub(r"(?=<(?:p|div|section|h\d|li|tr|pre|br|summary|dt)\b)", "\n", html)
    html = re.sub(r"(?=<(?:td|th|dd)\b)", "  ", html)
    return re.sub(r"\n\s*\n", "\n\n", unescape(nh3.clean(html, tags=set()))).strip() + "\n"
