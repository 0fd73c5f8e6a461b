"""treebook build"""

from pathlib import Path

import click

from treebook_grader.cli._options import settings_option
from treebook_grader.errors import UserError


@click.command()
@click.argument("stems", nargs=-1)
@click.option("--run/--no-run", default=True, help="Also run the notebooks, and look for weak tests.")
@settings_option
def command(stems: tuple[str, ...], run: bool, settings_file: Path | None) -> None:
    """Prove your lessons, or those named, and write their notebooks to build/."""
    from treebook_grader.batch.jobs import Grader
    from treebook_grader.lessons.loading import ROOT, Course, load_course

    course = load_course(settings_file)
    here = course.root or Path.cwd()
    stems = tuple(Path(stem).name for stem in stems)
    in_checkout = here.is_relative_to(ROOT) and (ROOT / "pyproject.toml").exists()
    if in_checkout and not course.own:
        course, root, stems = Course(), ROOT, stems or Course().stems
    else:
        root, stems = here / "build", stems or tuple(sorted(course.own))
    if not stems:
        raise UserError("You have no lesson here yet. Start one with `treebook new` or `treebook edit`.")
    with Grader(course, trusted=True) as grader:
        if run and course.own:
            # Its workers' libraries load while ours do.
            grader.start()
        from treebook_grader.building import weak_tests
        from treebook_grader.building.generated import build

        for stem in stems:
            if stem in course.imported:
                from treebook_grader.building.imported import build_imported

                lines = build_imported(course, course.imported[stem], root, run)
            else:
                build(grader, stem, root, run)
                lines = ["the answers pass, the stubs fail, and each listed mistake is caught."]
                lines += weak_tests.report(course[stem]) if run and stem in course.own else []
            click.echo(f"Built {stem}: " + "\n".join(lines))
    if root != ROOT:
        click.echo(f"The students' notebooks are in {root / 'course'}.")
        if run:
            click.echo(f"The worked ones are in {root / 'solutions'}.")
        click.echo("To give them to students: treebook handout DIR")
