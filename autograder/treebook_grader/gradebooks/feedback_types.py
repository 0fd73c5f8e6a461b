"""A student's feedback pages, by name, as one file of each type that they may have uploaded."""

import io
import json
import re
from html.parser import HTMLParser

from treebook_grader.files import write_members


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
    write_members(buffer, ((name, html.encode()) for name, html in pages.items()))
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
