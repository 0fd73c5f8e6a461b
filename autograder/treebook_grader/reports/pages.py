"""Rendering self-contained HTML pages, in which everything is escaped unless a template says otherwise."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from treebook.panels import with_code
from treebook_grader.results import RESULTS_FORMAT, Grade, LessonSheet


def number(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}".rstrip("0").rstrip(".")


@cache
def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(number=number, with_code=lambda text: Markup(with_code(text)))
    environment.globals.update(format=RESULTS_FORMAT)
    return environment


def feedback_page(grade: Grade, sheet: LessonSheet | None, made_up: bool = False) -> str:
    title = sheet.title if sheet else "A file that could not be graded"
    return templates().get_template("feedback.html").render(grade=grade, title=title, made_up=made_up)
