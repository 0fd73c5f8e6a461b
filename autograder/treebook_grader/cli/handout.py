"""treebook handout"""

from pathlib import Path

import click

from treebook_grader.cli._options import PATH, settings_option


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option(
    "--lesson", "stems", metavar="STEM", multiple=True, help="Only this lesson. It can be repeated."
)
@click.option("--standalone", is_flag=True, help="Write notebooks that need no other file, as for Colab.")
@settings_option
def command(folder: Path, stems: tuple[str, ...], standalone: bool, settings_file: Path | None) -> None:
    """Write the students' folder: notebooks, kit and data, and no answers.

    DIR may be an earlier handout. A notebook that is there is never overwritten.
    """
    from treebook_grader.building.handout import write_handout
    from treebook_grader.lessons.loading import HANDED_OUT, load_course

    course = load_course(settings_file)
    if imported := [stem for stem in stems or course.chosen if stem in course.imported]:
        from treebook_grader.building.imported import write_imported

        for line in write_imported(folder, course, imported, standalone):
            click.echo(line)
        if not (stems := tuple(stem for stem in stems or course.stems if stem not in imported)):
            return
    written = write_handout(folder, course, stems, standalone)
    if kept := ", ".join(stem for stem in stems or course.stems if stem not in written):
        click.echo(f"Left as they were in {folder}: {kept}. To write one again, move its notebook away.")
    if written:
        what = "Each notebook is all a student needs" if standalone else "Give students this whole folder"
        click.echo(f"Wrote {', '.join(written)} to {folder}. {what}.")
        click.echo(f"{HANDED_OUT}/ records what they got. Keep it with your settings, and keep it private.")
