"""What the commands that write reports say when they finish."""

import shlex
from collections.abc import Sequence
from pathlib import Path

import click

from treebook_grader.batch.changes import Change
from treebook_grader.reports.pages import number
from treebook_grader.reports.publish import Published
from treebook_grader.reports.tables import console_table, printable

LONGEST_LIST = 300


def print_results(published: Published, out: Path, changes: Sequence[Change] = ()) -> None:
    click.echo(console_table(published.grades[:LONGEST_LIST]))
    if len(published.grades) > LONGEST_LIST:
        click.echo(f"... and {len(published.grades) - LONGEST_LIST} more rows.")
    moved = [
        f"{change.student} {change.lesson}: {number(change.before) or 'none'} -> {number(change.after) or 'none'}"
        f" ({change.why})"
        for change in changes
    ]
    for heading, lines in (("Scores that moved", moved), ("The roster and the upload file", published.notes)):
        if lines:
            click.echo("\n  ".join([f"\n{heading}:", *map(printable, lines[:LONGEST_LIST])]))
    counts = published.summary.statuses
    click.echo(
        f"\n{counts['graded']} graded, {counts['needs_review']} to review, {counts['missing']} missing."
    )
    click.echo(f"Grades:        {out / 'grades.csv'} and {out / 'exercises.csv'}")
    click.echo(f"Feedback:      {out / 'feedback'}")
    click.echo(f"Class report:  {out / 'report.html'}")
    for path in published.uploads:
        click.echo(f"To upload:     {path}")
    if waiting := published.summary.unmarked:
        click.echo(
            f"Written answers that await a mark: {waiting}. To mark them: treebook mark {shlex.quote(str(out))}"
        )
