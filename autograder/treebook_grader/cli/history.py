"""treebook history"""

from collections import defaultdict
from pathlib import Path

import click

from treebook_grader.cli._options import PATH
from treebook_grader.errors import UserError
from treebook_grader.policy.classlist import ClassList
from treebook_grader.policy.grades import describe, history
from treebook_grader.results import Student
from treebook_grader.store.folder import Store
from treebook_grader.wording import called, printable


@click.command()
@click.argument("students", metavar="[STUDENT]...", nargs=-1)
@click.option("--out", type=PATH, default="graded", show_default=True, help="The assignment's folder.")
def command(students: tuple[str, ...], out: Path) -> None:
    """Show each student's hand-ins, oldest first, and which of them counts.

    Each line begins with the id to give to `treebook choose` or `treebook withdraw`.
    """
    record = Store(out).load_graded("Name the assignment's folder with --out.")
    class_list = ClassList(Store(out), record)
    wanted = {name: (class_list.people.find(name) or Student(name)).id for name in students}
    if unknown := [name for name, id in wanted.items() if id not in class_list.hand_ins]:
        raise UserError(f"{out} has no student {unknown[0]}.")
    by_student = defaultdict(list)
    for row in class_list.rows:
        if row.choice:
            by_student[row.person.id].append(row)
    for id in wanted.values() or sorted(id for id, own in class_list.hand_ins.items() if own):
        rows = by_student[id]
        listed = {each.id for row in rows if row.choice for each in row.choice.ordered}
        lines = [line for row in rows for line in history(row, class_list)]
        others = [each for each in class_list.hand_ins[id] if each.id not in listed]
        lines += [f"{describe(each, class_list)} It does not count." for each in others]
        click.echo(printable(called(rows[0].person.student.name if rows else "", id)))
        click.echo("\n".join(f"  {printable(line)}" for line in lines or ["Nothing of their own."]))
