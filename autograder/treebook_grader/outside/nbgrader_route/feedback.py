"""The notebook that formgrader and nbgrader's feedback show in place of the student's own.

It is made from the result alone, so it has none of the student's outputs, markup or metadata.
"""

import html
import re
import shutil
from collections.abc import Iterator, Sequence

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell
from nbgrader.converters import GenerateFeedback

from treebook_grader.building.notebooks import for_nbgrader
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.marking.marks import NOT_READ
from treebook_grader.outside.nbgrader_route.assignments import submitted_folder
from treebook_grader.outside.nbgrader_route.converter import Conversion, LessonConverter
from treebook_grader.outside.nbgrader_route.gradebook import why_not_final
from treebook_grader.outside.plain_text import explanation, joined
from treebook_grader.results import ExerciseResult, LessonResult

_STAFF_ONLY = "treebook-staff-only"
# nbgrader's pages would cut a long line of advice off at the margin.
_STYLE = "pre { white-space: pre-wrap; word-break: normal } .anchor-link, .prompt { display: none }"


class TreebookFeedback(LessonConverter, GenerateFeedback):
    """Writes nbgrader's own page, without what only the marker may see."""

    def convert_lesson(self, job: Conversion) -> None:
        sheet = for_student(nbformat.read(job.source, as_version=4))
        submitted = self.gradebook.find_submission_notebook(job.source.stem, job.assignment, job.student)
        if why := why_not_final(self.gradebook, submitted):
            self.log.warning("The feedback for %s says that its score is not final: %s.", job.student, why)
            sheet.cells.insert(0, new_markdown_cell(f"**The score above is not your grade yet:** {why}."))
        self.write_single_notebook(*self.exporter.from_notebook_node(sheet, resources=job.resources))
        # fetch_feedback asks for pages by the names of the notebooks that the student sent.
        sent = submitted_folder(self.coursedir, job.assignment, job.student)
        page = job.target.with_suffix(".html")
        for renamed in () if (sent / job.source.name).exists() else sent.glob("*.ipynb"):
            shutil.copyfile(page, page.with_stem(renamed.stem))


def marking_sheet(
    key: AnswerKey, result: LessonResult, notes: Sequence[str], to_confirm: Sequence[str]
) -> NotebookNode:
    graded, asked = {each.name: each for each in result.exercises}, key.sheet
    title = new_markdown_cell(f"# {asked.title}\n\n<style>{_STYLE}</style>")
    cells = [title, *_remarks(result, notes, to_confirm)]
    for name, rubric in asked.rubrics.items():
        each = graded.get(name, ExerciseResult(name, 0, 0, text=NOT_READ))
        pictures = "".join(f'<img src="{html.escape(url)}">' for url in each.attachments.values())
        text = _as_text(each.text or "Not attempted.") + pictures
        answer = new_markdown_cell(text, metadata=for_nbgrader(name, True, asked.points[name]))
        cells += [new_markdown_cell(asked.statements[name]), answer, _for_staff(rubric)]
    if key.lesson.automatic:
        cells.append(new_markdown_cell("### The exercises"))
    for name in key.lesson.automatic:
        each = graded.get(name, ExerciseResult(name, 0, 0))
        lines = [f"Automatic score: {each.score:g} of {each.max_score:g}.", *explanation(each)]
        said = new_output("stream", text=joined(lines) if name in graded else "Not graded automatically.")
        scored = for_nbgrader(name, False, asked.points[name])
        cells.append(new_code_cell(each.code, metadata=for_nbgrader(f"{name}_answer", True)))
        cells.append(new_code_cell(f'check("{name}")', outputs=[said], metadata=scored))
        if each.doubt:
            cells.append(_for_staff(_as_text(f"In doubt: {each.doubt}")))
    # nbgrader's own generate_feedback would show the rubric. It stops at this cell, which it does not know.
    cells.append(
        new_raw_cell(metadata={"tags": [_STAFF_ONLY], **for_nbgrader("treebook_is_not_loaded", True)})
    )
    language = {"name": "python", "pygments_lexer": "python"}
    return new_notebook(cells=cells, metadata={"language_info": language})


def for_student(sheet: NotebookNode) -> NotebookNode:
    sheet.cells = [cell for cell in sheet.cells if _STAFF_ONLY not in cell.metadata.get("tags", ())]
    return sheet


def _remarks(result: LessonResult, notes: Sequence[str], to_confirm: Sequence[str]) -> Iterator[NotebookNode]:
    if result.status != "graded":
        yield new_markdown_cell("**This could not be graded automatically.**")
        # Why a file could not be read helps the student. A doubt about their answers is for staff.
        if result.exercises:
            yield _for_staff(f"{_as_text(result.reason)}\n\nEnter a score for each exercise in doubt.")
        else:
            yield new_markdown_cell(_as_text(result.reason))
            yield _for_staff("Ask for the file again, or enter a score for every exercise here.")
    if names := ", ".join(f"`{name}`" for name in to_confirm):
        yield _for_staff(
            f"**The answer or its automatic score changed since you marked it:** {names}. "
            "The grade is held back until you enter the mark again, or press Resolve to keep it."
        )
    if result.flags:
        yield _for_staff(_as_text(*result.flags))
    if notes:
        yield new_markdown_cell(_as_text(*notes))
    if result.problems:
        problems = _as_text(*result.problems)
        yield new_markdown_cell(f"**Some lines did not run.** Everything else was graded.\n\n{problems}")


def _as_text(*lines: str) -> str:
    """Return one line of HTML in which nothing is left for Markdown, MathJax or a browser to act on."""
    escaped = re.sub(r"[^\w ,.]|_", lambda char: f"&#{ord(char[0])};", "\n".join(lines))
    style = "white-space:pre-wrap;word-break:normal;overflow-wrap:anywhere;font:inherit;margin:0"
    return f'<pre style="{style}">{escaped}</pre>'


def _for_staff(text: str) -> NotebookNode:
    box = f'<div class="alert alert-warning">\n\n*Not shown to the student.*\n\n{text}\n\n</div>'
    return new_markdown_cell(box, metadata={"tags": [_STAFF_ONLY]})
