"""Output folders of format 1, which kept results but not the work, the lessons or where anything came from."""

from collections.abc import Callable
from dataclasses import replace

from treebook_grader.batch.records import Entry, Index
from treebook_grader.course.loading import Course
from treebook_grader.results import LessonResult, LessonSheet
from treebook_grader.settings import Settings


def upgraded(index: Index, result_of: Callable[[Entry], LessonResult]) -> Index:
    supplied = Course(Settings.model_validate(index.settings))
    entries = [
        entry if entry.fingerprint or not entry.result else replace(entry, problem=entry.result.reason)
        for entry in index.entries
    ]
    sheets = {}
    for stem in sorted({entry.lesson for entry in entries} - {""}):
        results = (result_of(entry) for entry in entries if entry.lesson == stem)
        sheets[stem] = _sheet(stem, supplied, next((each for each in results if each.exercises), None))
    due = tuple(stem for stem in sheets if stem in (supplied.settings.lessons or sheets))
    return replace(
        index, entries=entries, received=entries, sheets=sheets, lessons=due, format_1_settings=index.settings
    )


def still_holds(result: LessonResult, then: Settings, course: Course) -> bool:
    """Whether nothing that the instructor controls has changed since this result was worked out."""
    stem = result.lesson
    names = [*(each.name for each in result.exercises), course[stem].written_name]

    def terms(settings: Settings) -> object:
        worth = [(settings.points_of(stem, name, -1), settings.skips(stem, name)) for name in names]
        return settings.seed, settings.written, worth

    return stem not in course.own and terms(then) == terms(course.settings)


def _sheet(stem: str, supplied: Course, result: LessonResult | None) -> LessonSheet:
    """The points are the results' own, since a fork may have had other lessons and exercises."""
    sheet = LessonSheet(stem, stem, {}, "", 0, "", "", {})
    if stem in supplied.folders:
        keys = supplied[stem].editions.values()
        sheet = next((key for key in keys if key.edition.format == 1), supplied[stem]).sheet
    if result is None:
        return sheet
    points = {each.name: each.max_score for each in result.exercises}
    statements = {name: sheet.statements.get(name, "") for name in points}
    sheet = replace(sheet, points=points, statements=statements, written_points=0)
    if written := result.written:
        sheet = replace(sheet, written_name=written.name, written_points=written.max_score)
    return sheet
