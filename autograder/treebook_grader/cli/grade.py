"""treebook grade"""

import gc
import os
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from treebook_grader.cli._options import PATH, settings_option
from treebook_grader.errors import UserError
from treebook_grader.outside.nbgrader_route.assignments import course_among, settings_path

if TYPE_CHECKING:
    from treebook_grader.batch.jobs import Grader


@dataclass(frozen=True)
class _Request:
    paths: tuple[Path, ...]
    out: Path
    roster: Path | None
    settings_file: Path | None
    course: Path | None
    workers: int | None
    scheduler: str | None
    sample: bool


@click.command()
@click.argument("paths", nargs=-1, type=PATH)
@click.option("--out", type=PATH, default="graded", show_default=True, help="Where the results go.")
@click.option("--roster", type=PATH, help="The LMS's exported grade file, or a plain list of the class.")
@settings_option
@click.option(
    "--workers", type=click.IntRange(min=1), help="Notebooks graded at once.  [default: one per core]"
)
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option(
    "--unconfined", is_flag=True, help="Run the notebooks with your own rights. Only for code you trust."
)
@click.option("--sample", is_flag=True, help="Generate a made-up class in OUT/sample-class and grade that.")
def command(
    paths: tuple[Path, ...],
    out: Path,
    roster: Path | None,
    settings_file: Path | None,
    workers: int | None,
    scheduler: str | None,
    unconfined: bool,
    sample: bool,
) -> None:
    """Grade notebooks, folders of them, or a zip downloaded from an LMS.

    Run it again at any time: it resumes, and grades only what has changed.
    """
    if sample == bool(paths):
        raise UserError("Name the notebooks, folders or zips to grade, or else use --sample.")
    # The tests use tiny arrays, and numpy's threads would rule out forking the grading processes.
    os.environ.update(OPENBLAS_NUM_THREADS="1", MPLBACKEND="Agg")
    from treebook_grader.batch.jobs import Conditions, Grader
    from treebook_grader.course.loading import load_course
    from treebook_grader.settings import find_settings

    if course := course_among(paths):
        settings_file = settings_file or settings_path(course)
        click.echo(f"This is an nbgrader course. Hand marks are read from {course / 'gradebook.db'}.")
    settings_file = find_settings(settings_file)
    lessons = load_course(settings_file)
    click.echo(f"Settings: {settings_file or 'the defaults, as there is no treebook.toml here'}")
    if sample:
        from treebook_grader.building.sample import write_sample_class

        click.echo("The sample class is made up: generated from the reference answers and typical mistakes.")
        paths = (write_sample_class(out / "sample-class", lessons),)
    private = tuple(path.resolve() for path in (*paths, course, out, roster, settings_file) if path)
    conditions = Conditions(lessons, "none" if unconfined else "sandbox", private, trusted=sample)
    with closing(Grader(conditions)) as grader:
        is_one_notebook = len(paths) == 1 and paths[0].suffix == ".ipynb"
        if (is_one_notebook or workers == 1) and not scheduler:
            grader.start()
        request = _Request(paths, out, roster, settings_file, course, workers, scheduler, sample)
        try:
            _grade_and_report(request, grader)
        except KeyboardInterrupt:
            raise UserError("Stopped. The same command carries on from here.") from None
    # Python would otherwise spend half a second collecting the libraries' objects on its way out.
    gc.freeze()


def _grade_and_report(request: _Request, grader: "Grader") -> None:
    from treebook_grader.batch.changes import changes
    from treebook_grader.batch.grading import grade_paths
    from treebook_grader.batch.store import Index, Store
    from treebook_grader.cli._printing import print_results
    from treebook_grader.gradebooks.roster import read_roster
    from treebook_grader.reports.publish import publish

    if request.roster:
        # A roster that cannot be read should say so before the grading, not after it.
        read_roster(request.roster)
    with Store(request.out).opened() as store:
        earlier = store.load_index()
        if earlier.had_settings_file and not request.settings_file:
            raise UserError(
                f"{request.out} was graded with a settings file, and there is none here. "
                "Name it with --settings, or name an empty file for the defaults."
            )
        graded = grade_paths(request.paths, store, grader, request.workers, request.scheduler, progress=True)
        if graded.reused:
            click.echo(f"{graded.reused} of {len(graded.entries)} were unchanged, and not graded again.")
        if earlier.roster and not request.roster:
            click.echo(f"Roster: the copy of {earlier.roster} from the last run. --roster replaces it.")
        moved = list(changes(store, earlier.entries, graded.entries))
        index = Index(
            graded.entries,
            grader.conditions.course.settings.model_dump(mode="json"),
            roster=store.keep_roster(request.roster) if request.roster else earlier.roster,
            made_up=request.sample,
            course=str(request.course or ""),
            had_settings_file=request.settings_file is not None,
            sheets={
                each.lesson: grader.conditions.course[each.lesson].sheet
                for each in graded.entries
                if each.lesson
            },
        )
        published = publish(store, index, moved)
        store.save_index(index)
    print_results(published, request.out, moved)
