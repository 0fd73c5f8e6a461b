"""Rendering self-contained HTML pages, in which everything is escaped unless a template says otherwise."""

import os
import re
from base64 import b64encode
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from markupsafe import Markup, escape

from treebook_grader.reports.summary import so_far
from treebook_grader.results import RESULTS_FORMAT, ExerciseResult, Grade, HandMarks, LessonSheet
from treebook_grader.wording import counted, number, title_of

TEMPLATES = Path(__file__).parent / "templates"
_COMPILED = TEMPLATES.with_name("__pycache__")


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Any:
    # Only now, since a run that changes nothing renders nothing.
    from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined

    from treebook.panels import with_code
    from treebook_grader import markup

    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        # Compiling the templates takes as long as rendering a hundred pages.
        bytecode_cache=FileSystemBytecodeCache(str(_COMPILED)) if os.access(_COMPILED, os.W_OK) else None,
    )
    environment.filters.update(
        number=number,
        counted=counted,
        title_of=title_of,
        # A class gets the same questions and checks, and many of the same comments.
        with_code=lru_cache(maxsize=1024)(lambda text: Markup(with_code(text))),
        prose=lru_cache(maxsize=1024)(markup.to_html),
        inline_prose=markup.to_inline_html,
        answer=lambda written: markup.to_html(written.text, written.attachments, breaks=True),
        marked_lines=marked_lines,
        so_far=so_far,
        first_sentence=lambda text: re.split(r"(?<=[.?!])\s+(?=[A-Z`])|\n", text)[0],
    )
    script = (TEMPLATES / "tables.js").read_text(encoding="utf-8")
    environment.globals.update(
        format=RESULTS_FORMAT,
        prose_style=markup.STYLE,
        script=Markup(script),
        script_digest=b64encode(sha256(script.encode()).digest()).decode(),
    )
    return environment


def marked_lines(exercise: ExerciseResult) -> tuple[Markup, bool]:
    """Return the answer's lines as HTML, and whether any is marked. None is, if the faulty text occurs twice."""
    lines = exercise.code.splitlines()
    stripped = [line.strip() for line in lines]
    wanted = [line.strip() for line in exercise.line.strip().splitlines()]
    starts = [at for at in range(len(lines)) if wanted and stripped[at : at + len(wanted)] == wanted]
    faulty, html = range(starts[0], starts[0] + len(wanted)) if len(starts) == 1 else range(0), []
    for at, line in enumerate(str(escape("\n".join(lines))).splitlines(keepends=True)):
        tag, indent = "mark" if at in faulty else "span", len(lines[at]) - len(lines[at].lstrip()) + 4
        html.append(f'<{tag} class="line" style="--indent: {indent}ch">{line}</{tag}>')
    return Markup("".join(html)), bool(faulty)


def feedback_page(grade: Grade, sheet: LessonSheet | None, made_up: bool = False) -> str:
    """Render a student's feedback. The template is not given the sheet, which holds the model answer."""
    result, marks = grade.result, grade.marks
    settled = [each for each in result.exercises if not grade.is_open(each)]
    differences = {each.name: round(grade.score_of(each) - each.max_score, 2) for each in settled}
    # A right answer stays in view if there is something to read about it.
    remarked = {*marks.comments, *marks.to_confirm, *(each.name for each in settled if each.advice)}
    remarked |= {name for name, items in marks.items.items() if any(item.comment for item in items)}
    return render(
        "feedback.html",
        grade=grade,
        has_marks=marks != HandMarks(),
        differences={name: points for name, points in differences.items() if points},
        folded={name for name, points in differences.items() if not points} - remarked,
        title=sheet.title if sheet else "A file that could not be graded",
        statements=sheet.statements if sheet else {},
        waiting=[each for each in result.manual if grade.is_open(each)],
        made_up=made_up,
    )
