"""What of a submission is run: which cells, in which roles, and beside which files."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from treebook_grader.grading.written import code_for_marker
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.opening import COMMANDS, is_opening
from treebook_grader.running.cell_records import CellToRun
from treebook_grader.running.runner import Runner
from treebook_grader.running.session import Session
from treebook_grader.running.worker_answers import WorkerAnswers
from treebook_grader.work import Work

_MAY_BE_CODE = re.compile(r"^(?:#+ )?(?:(?:def|class|import|from) \w|\w[\w, ]* *=)", re.MULTILINE)


@contextmanager
def open_answers(work: Work, key: AnswerKey, runner: Runner, student_id: str) -> Iterator[WorkerAnswers]:
    """Run a notebook in a worker. Raises OverBudget or MachineFault."""

    def lender() -> Session:
        if key not in runner.shared:
            runner.shared[key] = _open_reference(key, runner)
        return runner.shared[key]

    with _open_notebook(work, key, runner) as session:
        yield WorkerAnswers(key.lesson, session, student_id, lender, runner.transcripts)


def _open_reference(key: AnswerKey, runner: Runner) -> Session:
    """Run the right answers in a worker of their own, so that a student's code gets results and never their text."""
    wanted = {name: each.kind.name for name, each in key.lesson.automatic.items() if each.kind.returns_value}
    adapters = "from treebook.checking.helpers import taking_any_sequence\n"
    adapters += "".join(
        f"{name} = taking_any_sequence({name})\n" for name in wanted if name in key.parameters
    )
    cells = [opening(key), CellToRun("reference", key.module_text), CellToRun("adapters", adapters)]
    return runner.open(cells, wanted, files=key.checking_files)


def _open_notebook(work: Work, key: AnswerKey, runner: Runner) -> Session:
    wanted = {name: exercise.kind.name for name, exercise in key.lesson.automatic.items()}
    # The student's copy of the kit must never take the place of ours.
    own = {path: content for path, content in work.files.items() if not path.lower().startswith("treebook/")}
    files = own | key.checking_files
    sources = sources_of(work, key)
    session = runner.open(sources, wanted, key.records, files)
    # An answer may build on something that one of the lesson's experiments left behind.
    used = [answer.uses for answer in session.answers.values()]
    used += [frozenset(re.findall(r"\w+", each.text)) for each in sources if each.shows]
    if any(names & key.edition.left_by_displays for names in used):
        session.close()
        session = runner.open(sources_of(work, key, with_displays=True), wanted, key.records, files)
    session.slowness = {name: declared.slowness for name, declared in key.declared.by_name.items()}
    return session


def sources_of(work: Work, key: AnswerKey, with_displays: bool = False) -> list[CellToRun]:
    """Our own opening and any deleted set-up cells, then the student's cells. Some only show things."""
    given = key.edition
    setup = {cell.digest: cell for cell in given.setup if not is_opening(cell)}
    present = {cell.digest for cell in work.cells if cell.kind == "code"}
    sources = [opening(key)]
    sources += [
        CellToRun("a given cell", cell.source, "given")
        for cell in setup.values()
        if cell.digest not in present
    ]
    checks = {cell.digest: cell.id for cell in given.cells if cell.id in key.lesson.automatic}
    marked = code_for_marker(work, key)
    ids, seen = {cell.id for cell in work.cells}, Counter[str]()
    for cell in work.cells:
        seen[cell.kind] += 1
        where, digest = f"{cell.kind} cell {seen[cell.kind]}", cell.digest
        if is_opening(cell):
            if digest not in given.cell_digests:
                sources.append(CellToRun(where, cell.source, "opening"))
        elif cell.kind != "code":
            if digest not in given.cell_digests and _MAY_BE_CODE.search(cell.source):
                sources.append(CellToRun(where, cell.source, "text"))
        elif cell.id in key.lesson.automatic:
            sources.append(CellToRun(where, cell.source, checks=cell.id))
        elif digest in checks:
            # Where the lesson's own check cell is known by its id, this is a copy.
            sources.append(
                CellToRun(where, cell.source, checks="" if checks[digest] in ids else checks[digest])
            )
        elif digest not in given.display:
            sources.append(
                CellToRun(where, cell.source, "given" if digest in setup else "own", shows=where in marked)
            )
        elif with_displays:
            sources.append(CellToRun(where, cell.source, "display"))
    return sources


def handed_out_code(key: AnswerKey) -> list[str]:
    """Give the cells that are run in most notebooks of a lesson, and that any student may read."""
    code = [cell for cell in key.edition.cells if cell.kind == "code" and not is_opening(cell)]
    return [opening(key).text, *(cell.source for cell in code if cell.digest not in key.edition.display)]


def opening(key: AnswerKey) -> CellToRun:
    """Make our own set-up cell, which binds the names that the handed-out one does, with our kit."""
    return CellToRun(
        "a given cell",
        f'import os, sys\nfrom pathlib import Path\n{COMMANDS}\nbegin("{key.stem}")',
        "given",
    )
