"""Running a student's notebooks with the author's tests."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property

from treebook_grader.imported.assignment import Question
from treebook_grader.intake.notebooks import unrun_notebook
from treebook_grader.lessons.imported import ImportedLesson
from treebook_grader.running.cell_runner import CellResult, CellRunner, CellStep
from treebook_grader.running.runner import Runner
from treebook_grader.running.watching import Budget
from treebook_grader.work import Cell, Work


def run_notebooks(work: Work, runner: Runner, lesson: ImportedLesson) -> Iterator["NotebookRun"]:
    """Run each notebook that was handed in, beside what the earlier ones wrote. Its worker lives until the next."""
    limits, masters = lesson.settings.limits, lesson.masters
    cells = {each.name: [cell for cell in work.cells if cell.notebook == each.name] for each in masters}
    # Some tests read the student's notebook, and some notebooks run another.
    own = work.files | {name: unrun_notebook(each) for name, each in cells.items() if each}
    files, is_tainted = own | lesson.grader_files, any(each.private for each in masters)
    for master in (each for each in masters if cells[each.name]):
        seconds = limits.cell_cpu_seconds if "cell_cpu_seconds" in limits.model_fields_set else master.seconds
        budget = Budget(max(limits.submission_cpu_seconds, 5 * seconds))
        worker = CellRunner(runner.launcher, master, lesson.libraries, files, seconds, budget, is_tainted)
        open_files = own | lesson.files_at(master.shared) if is_tainted else files
        with closing(worker):
            run = NotebookRun(lesson, cells[master.name], worker, open_files)
            if master is not masters[-1] and (written := worker.written_files()):
                files, is_tainted = files | written | lesson.grader_files, worker.is_tainted
            yield run


class NotebookRun:
    """One notebook of a student's, which is run when this is made. `open_files` hold nothing hidden."""

    def __init__(
        self, lesson: ImportedLesson, cells: Sequence[Cell], worker: CellRunner, open_files: dict[str, bytes]
    ) -> None:
        master = self.master = worker.master
        self.worker, self._open_files, self.points = worker, open_files, lesson.sheet.points
        self.placed = lesson.templates[master.name].place(cells)
        self.questions = {
            name: question
            for name, (home, question) in lesson.all_questions.items()
            if home is master and name in self.points
        }
        self._hides = worker.is_tainted or master.has_hidden_tests
        self.steps = [*self._steps(for_marker=not self._hides)]
        self.done = worker.run_all(self.steps)

    def position(self, question: Question) -> int:
        """Give the step in which a question's test was run. Of several checks, the last counts."""
        checks = [
            at for at, ran in enumerate(self.done) if question.test_file and question.name in ran.checks
        ]
        return max(checks or [at for at, step in enumerate(self.steps) if step.tests == question.name])

    def result(self, question: Question) -> CellResult:
        return self.done[self.position(question)]

    def where(self, step: int) -> str:
        return (
            f"code cell {sum(each.cell.kind == 'code' for each in self.placed[: self.steps[step].place + 1])}"
        )

    @cached_property
    def shown(self) -> dict[int, CellResult]:
        """What hand-marked cells show, by position. Students see it too, so no hidden test may come near it."""
        steps, done = self.steps, self.done
        if self._hides:
            endless = {step.place for step, ran in zip(steps, done, strict=True) if ran.timed_out}
            steps = [step for step in self._steps(for_marker=True) if step.place not in endless]
            while steps and not steps[-1].shows:
                steps.pop()
            untested = replace(self.master, questions=())
            with closing(
                replace(self.worker, master=untested, files=self._open_files, is_tainted=False)
            ) as worker:
                done = worker.run_all(steps)
        return {step.place: ran for step, ran in zip(steps, done, strict=True) if step.shows}

    def _steps(self, for_marker: bool) -> Iterator[CellStep]:
        """Yield the steps. Those `for_marker` hold nothing hidden, and keep what is shown."""
        questions = self.questions.values()
        marked = {slot for each in questions if each.rubric is not None and for_marker for slot in each.slots}
        tests = {each.test_slot: each.name for each in questions}
        last = {each.slot: at for at, each in enumerate(self.placed)}
        for at, each in enumerate(self.placed):
            slot, shows = self.master.slots[each.slot or 0], each.slot in marked
            if each.is_locked:
                source = trimmed(slot.cell.source if for_marker else slot.full_source)
                is_hidden = slot.has_hidden_tests and not for_marker
                yield CellStep(source, at, False, is_hidden, shows, tests.get(each.slot, ""))
            elif each.cell.kind == "code":
                yield CellStep(trimmed(each.cell.source), at, each.is_own, shows=shows)
            if each.slot is not None and last[each.slot] == at:
                yield from (CellStep(otter_check(name), at) for name in slot.checks)
        for name in (each.name for each in questions if each.test_file):
            source = f"if {name!r} not in __import__('otter').checked: {otter_check(name)}"
            yield CellStep(source, len(self.placed) - 1, tests=name)


def otter_check(name: str) -> str:
    return f"__import__('otter').check({name!r});"


def trimmed(source: str) -> str:
    """Drop the blank lines at the top, as IPython does before it numbers the lines."""
    return re.sub(r"\A\s*\n", "", source)
