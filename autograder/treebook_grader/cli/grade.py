"""treebook grade"""

import gc
import os
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from treebook_grader.cli._options import PATH, settings_option
from treebook_grader.errors import UserError
from treebook_grader.outside.nbgrader_route.assignments import course_among, settings_path

if TYPE_CHECKING:
    from treebook_grader.batch.jobs import Grader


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
    from treebook_grader.running.runner import can_sandbox
    from treebook_grader.settings import read_settings

    if course := course_among(paths):
        settings_file = settings_file or settings_path(course)
        click.echo(f"This is an nbgrader course. Hand marks are read from {course / 'gradebook.db'}.")
    settings = read_settings(settings_file)
    if sample:
        from treebook_grader.building.sample import write_sample_class

        click.echo("The sample class is made up: generated from the reference answers and typical mistakes.")
        paths = (write_sample_class(out / "sample-class", settings.lessons),)
        unconfined = unconfined or not can_sandbox()
    private = tuple(path.resolve() for path in (*paths, course, out, roster, settings_file) if path)
    with closing(Grader(Conditions(settings, "none" if unconfined else "sandbox", private))) as grader:
        is_one_notebook = len(paths) == 1 and paths[0].suffix == ".ipynb"
        if (is_one_notebook or workers == 1) and not scheduler:
            grader.start()
        _grade_and_report(paths, out, roster, grader, workers, scheduler, sample, course)
    # Python would otherwise spend half a second collecting the libraries' objects on its way out.
    gc.freeze()


def _grade_and_report(
    paths: tuple[Path, ...],
    out: Path,
    roster: Path | None,
    grader: "Grader",
    workers: int | None,
    scheduler: str | None,
    made_up: bool,
    course: Path | None,
) -> None:
    from treebook_grader.batch.changes import changes
    from treebook_grader.batch.grading import grade_paths
    from treebook_grader.batch.store import Index, Store
    from treebook_grader.cli._printing import print_results
    from treebook_grader.gradebooks.roster import read_roster
    from treebook_grader.reports.publish import publish

    if roster:
        # A roster that cannot be read should say so before the grading, not after it.
        read_roster(roster)
    with Store(out).opened() as store:
        earlier = store.load_index()
        graded = grade_paths(paths, store, grader, workers, scheduler, progress=True)
        if graded.reused:
            click.echo(f"{graded.reused} of {len(graded.entries)} were unchanged, and not graded again.")
        moved = list(changes(store, earlier.entries, graded.entries))
        settings = grader.conditions.settings.model_dump(mode="json")
        index = Index(graded.entries, settings, store.keep_roster(roster), made_up, str(course or ""))
        published = publish(store, index, moved)
        store.save_index(index)
    print_results(published, out, moved)
