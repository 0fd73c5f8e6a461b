"""How far a learner has come in each lesson, judged from their saved notebooks."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from IPython.display import display
from pydantic import TypeAdapter

from treebook.panels import with_code
from treebook_grader.batch.fingerprints import result_fingerprint
from treebook_grader.digests import file_digest
from treebook_grader.errors import UserError
from treebook_grader.files import write
from treebook_grader.intake.entries import Unreadable
from treebook_grader.intake.notebooks import parse
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.loading import Course
from treebook_grader.results import LessonResult
from treebook_grader.study.learner import GUIDE, learners_course

# In the learner's folder: the results of the last call, by each notebook's fingerprint.
_KEPT = ".treebook-progress.json"
_RESULTS = TypeAdapter(dict[str, list[LessonResult]])
_FILLING = '<div style="width:{:.0%};height:100%;background:#009E73"></div>'
_BAR = f'<div style="width:9em;height:.7em;background:#8884">{_FILLING}</div>'


def progress(folder: str | Path = ".") -> None:
    """Grade the notebooks in `folder` as they were last saved, and show your points and what to do next."""
    folder = Path(folder).expanduser()
    if not folder.is_dir():
        raise ValueError(f"There is no folder at {folder}.")
    course = learners_course(folder)
    results = _results(folder, course)
    display(Progress([_standing(key, folder, results) for key in course]))


@dataclass(frozen=True)
class LessonProgress:
    """Where a learner stands in one lesson."""

    stem: str
    score: float
    max_score: float
    is_begun: bool
    # What is left to do, in a few words and in full. The second is empty when nothing is.
    state: str
    task: str

    @property
    def share(self) -> float:
        return self.score / self.max_score if self.max_score else 0


@dataclass(frozen=True, repr=False)
class Progress:
    standings: Sequence[LessonProgress]

    @property
    def next_step(self) -> str:
        """The task of the furthest lesson that is begun, or of a later one, or else of one that was skipped."""
        furthest = max((place for place, each in enumerate(self.standings) if each.is_begun), default=0)
        tasks = (each.task for each in [*self.standings[furthest:], *self.standings[:furthest]])
        return next(filter(None, tasks), "You have finished the course. `practice` keeps it fresh.")

    def __repr__(self) -> str:
        width = max(len(each.stem) for each in self.standings)
        rows = [
            f"{each.stem:{width}}  [{'#' * int(10 * each.share):.<10}]  {_points(each):>12}  {each.state}"
            for each in self.standings
        ]
        return "\n".join([*rows, f"In all: {_points(*self.standings)} points.", f"Next: {self.next_step}"])

    def _repr_html_(self) -> str:
        rows = [_row("th", "Lesson", "", "Points", "Next there")]
        for each in self.standings:
            rows.append(_row("td", each.stem, _BAR.format(each.share), _points(each), with_code(each.state)))
        rows.append(_row("th", "In all", "", _points(*self.standings), ""))
        advice = f"<p><strong>Next:</strong> {with_code(self.next_step)}</p>"
        return f'<div class="treebook-progress tex2jax_ignore"><table>{"".join(rows)}</table>{advice}</div>'


def _results(folder: Path, course: Course) -> list[tuple[Path, LessonResult]]:
    """Return the results of each notebook that is begun. Only those that changed since the last call are graded."""
    untouched = {key.stem for key in course if _is_untouched(folder / f"{key.stem}.ipynb", key)}
    # These results are named after whole files, so the limits on reading one bear on them too.
    lessons = repr([course.settings.limits, *(key.fingerprint for key in course)])
    prints = {
        path: result_fingerprint(lessons, file_digest(path), course.settings, "")
        for path in sorted(folder.glob("[!.]*.ipynb"))
        if path.is_file() and not path.name.startswith(GUIDE) and path.stem not in untouched
    }
    kept = {}
    with suppress(OSError, ValueError):
        kept = _RESULTS.validate_json((folder / _KEPT).read_bytes())
    found = {path: kept.get(fingerprint) or _graded(path, course) for path, fingerprint in prints.items()}
    # What could not be graded may have met a fault of the machine's, so it is tried again.
    kept = {prints[path]: each for path, each in found.items() if {r.status for r in each} == {"graded"}}
    with suppress(UserError, ValueError):
        write(folder / _KEPT, _RESULTS.dump_json(kept))
    return [(path, result) for path, each in found.items() for result in each]


def _graded(path: Path, course: Course) -> list[LessonResult]:
    # Imported here so that the other tools start without loading the grader.
    from treebook_grader.batch.jobs import Grader
    from treebook_grader.batch.trusted import grade_trusted

    try:
        with Grader(course, trusted=True) as grader:
            return [grade.result for grade in grade_trusted([path], grader)]
    except UserError as error:
        return [LessonResult("", "needs_review", reason=str(error))]


def _is_untouched(path: Path, key: AnswerKey) -> bool:
    """Say whether a notebook's cells are just those that were written for it, so that grading can be spared."""
    with suppress(OSError, Unreadable):
        digests = {cell.digest for cell in parse(path.read_bytes()).cells}
        return any(digests == edition.cell_digests for edition in key.handed_out)
    return False


def _standing(key: AnswerKey, folder: Path, results: Sequence[tuple[Path, LessonResult]]) -> LessonProgress:
    """Judge a lesson by the furthest of the learner's copies of it. Points that are in doubt count."""
    stem, most = key.stem, key.lesson.max_score
    copies = [(path, result) for path, result in results if (result.lesson or path.stem) == stem]
    if not copies and not (folder / f"{stem}.ipynb").exists():
        task = f"`{stem}.ipynb` is not here. `treebook study` writes a fresh one."
        return LessonProgress(stem, 0, most, False, "no notebook", task)
    path, result = max(
        copies or [(folder / f"{stem}.ipynb", LessonResult(stem, "graded"))],
        key=lambda copy: (copy[1].score, sum(each.attempted for each in copy[1].manual)),
    )
    # The notebook may be of an edition with other points.
    most = sum(each.max_score for each in result.automatic) if result.exercises else most
    if result.status == "graded" and not any(each.attempted for each in result.exercises):
        return LessonProgress(stem, 0, most, False, "not begun", f"Open `{path.name}`.")
    return LessonProgress(stem, result.score, most, True, *_left_to_do(result, f"`{path.name}`"))


def _left_to_do(result: LessonResult, file: str) -> tuple[str, str]:
    if result.status != "graded":
        return "could not be graded", f"Fix {file}, which could not be graded. {result.reason}"
    if exercise := next((each for each in result.automatic if each.score < each.max_score), None):
        if exercise.attempted:
            return f"fix `{exercise.name}`", f"In {file}, fix `{exercise.name}`. {exercise.message}"
        return f"try `{exercise.name}`", f"In {file}, go on with `{exercise.name}`."
    if name := next((each.name for each in result.manual if not each.attempted), ""):
        compare = f'Then compare it with `solution("{name}")`.'
        return "the written question", f"In {file}, write your answer to the written question. {compare}"
    return "✓ done", ""


def _points(*standings: LessonProgress) -> str:
    score, most = sum(each.score for each in standings), sum(each.max_score for each in standings)
    return f"{round(score, 2):g} of {most:g}"


def _row(tag: str, *cells: str) -> str:
    return "<tr>" + "".join(f'<{tag} style="text-align:left">{cell}</{tag}>' for cell in cells) + "</tr>"
