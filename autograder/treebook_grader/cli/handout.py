"""treebook handout"""

from pathlib import Path

import click

from treebook_grader.cli._options import PATH, settings_option


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option(
    "--lesson", "stems", metavar="STEM", multiple=True, help="Only this lesson. It can be repeated."
)
@settings_option
def command(folder: Path, stems: tuple[str, ...], settings_file: Path | None) -> None:
    """Write the students' folder: notebooks, kit and data, and no answers.

    DIR may be an earlier handout. A notebook that is there is never overwritten.
    """
    from treebook_grader.building.handout import write_handout
    from treebook_grader.course.loading import HANDED_OUT, load_course

    course = load_course(settings_file)
    written = write_handout(folder, course, stems)
    if kept := [stem for stem in stems or course.stems if stem not in written]:
        click.echo(
            f"Left as they were in {folder}: {', '.join(kept)}. To write one afresh, move its notebook away."
        )
    if written:
        click.echo(f"Wrote {', '.join(written)} to {folder}. Give students this whole folder.")
        click.echo(f"{HANDED_OUT}/ records what they got. Keep it with your settings.")
