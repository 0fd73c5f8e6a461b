"""treebook grade"""

import os
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from treebook_grader.cli._options import PATH, settings_option, unconfined_option
from treebook_grader.errors import UserError
from treebook_grader.outside.nbgrader_route.assignments import course_among, is_our_course, settings_path
from treebook_grader.wording import printable

SAMPLE = "sample-class"
# For fewer notebooks than this, rendering feedback while they are graded saves nothing.
LEAST_TO_DRAFT = 10


@click.command()
@click.argument("paths", nargs=-1, type=PATH)
@click.option(
    "--out", type=PATH, default="graded", show_default=True, help="The assignment's folder, for the results."
)
@click.option("--roster", type=PATH, help="The LMS's exported grade file, or a plain list of the class.")
@settings_option
@click.option("--student", metavar="ID", default="", help="Whose the file is, if its name does not say.")
@click.option(
    "--lesson",
    "lessons",
    metavar="STEM",
    multiple=True,
    help="Each of the assignment's lessons.  [default: what the class handed in]",
)
@click.option(
    "--workers", type=click.IntRange(min=1), help="Notebooks graded at once.  [default: one per core]"
)
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@unconfined_option
@click.option("--change-course", is_flag=True, help="Rescore a folder that another course's lessons graded.")
@click.option(
    "--change-policy", is_flag=True, help="Drop a deadline or partners that the settings have lost."
)
@click.option("--sample", is_flag=True, help="Generate a made-up class in OUT/sample-class and grade that.")
def command(
    paths: tuple[Path, ...],
    out: Path,
    settings_file: Path | None,
    workers: int | None,
    scheduler: str | None,
    unconfined: bool,
    sample: bool,
    **asked: Any,
) -> None:
    """Grade notebooks, folders of them, or a zip downloaded from an LMS.

    The --out folder is one assignment, and each run adds to it. Only what has changed is graded again.
    With no PATHS, the work that the folder holds is brought up to date with the tests and settings.
    """
    # The tests use tiny arrays, and numpy's threads would rule out forking the grading processes.
    os.environ.update(OPENBLAS_NUM_THREADS="1", MPLBACKEND="Agg")
    from treebook_grader.batch.jobs import Grader
    from treebook_grader.lessons.loading import load_course
    from treebook_grader.settings import find_settings
    from treebook_grader.store.folder import INDEX, Store
    from treebook_grader.store.record import Record

    if (sample and paths) or not (sample or paths or (out / INDEX).exists()):
        raise UserError("Name the notebooks, folders or zips to grade, or else use --sample.")
    if asked["student"] and not paths:
        raise UserError("--student says whose a file is. Name the file too.")
    # A file that is added to an nbgrader course's results still has that course's settings and marks.
    last = (store := Store(out)).load().setup.course
    if course := course_among(paths) or (Path(last) if last and is_our_course(Path(last)) else None):
        settings_file = settings_file or settings_path(course)
        click.echo(f"This is an nbgrader course. Hand marks are read from {course / 'gradebook.db'}.")
    settings_file = find_settings(settings_file)
    taught = load_course(settings_file)
    click.echo(f"Settings: {settings_file or 'the defaults, as there is no treebook.toml here'}")
    paths = (out / SAMPLE,) if sample else paths
    private = tuple(path.resolve() for path in (*paths, course, out, asked["roster"], settings_file) if path)
    with Grader(taught, "none" if unconfined else "sandbox", private, trusted=sample) as grader:
        if paths and not scheduler:
            runner = grader.start()
            if len(paths) > 1 or paths[0].suffix != ".ipynb":
                runner.launcher.prepare("rehearse")
        from treebook_grader.batch.grading import Batch
        from treebook_grader.batch.updating import Request, update
        from treebook_grader.cli._printing import print_results
        from treebook_grader.marking.marks import remember_marked_answers
        from treebook_grader.reports.publish import Reports, publish, remember_shown

        made_up = bool(paths) and all(path.resolve().is_relative_to(out.resolve() / SAMPLE) for path in paths)
        with store.opened():
            held = store.load()
            if made_up and held.hand_ins and not held.setup.made_up:
                advice = "Give the sample a folder of its own, as in --out sample or `make grade OUT=sample`."
                raise UserError(f"{out} holds a real class. {advice}")
            if sample:
                from treebook_grader.building.sample import write_sample_class

                click.echo("The sample class is made up, from the reference answers and typical mistakes.")
                write_sample_class(out / SAMPLE, taught)
            # The sample class makes way for any other.
            earlier = Record() if held.setup.made_up and paths else held
            request = Request(paths, settings_file, course, made_up, **asked)
            class_list, notes = update(store, earlier, request, grader)
            record, batch = class_list.record, Batch(class_list, grader, workers, scheduler)
            try:
                with closing(batch.run()) as graded:
                    if len(batch.to_do) >= LEAST_TO_DRAFT:
                        Reports(store, record).draft_feedback(graded)
                    list(graded)
            except KeyboardInterrupt:
                raise UserError("Stopped. The same command carries on from here.") from None
            remember_shown(store, earlier)
            if record.gradings != earlier.gradings:
                remember_marked_answers(store)
            if earlier is not held:
                store.clear()
            store.save(record)
            for note in [*batch.notes, *notes]:
                click.echo(printable(note))
            published = publish(store, store.load())
    print_results(published, out)
