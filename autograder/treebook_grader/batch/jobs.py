"""One submission's grading as a self-contained job, and the process that does such jobs."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from treebook_grader.errors import UserError
from treebook_grader.lessons.loading import Course, staff_paths
from treebook_grader.results import LessonResult
from treebook_grader.running.launching import CannotStart, MachineFault, require_room
from treebook_grader.running.preloading import libraries_for, worth_preloading
from treebook_grader.running.runner import CannotConfine, Confinement, Runner, can_sandbox
from treebook_grader.work import Work

# A longer cell might not fit in one message to the fork server.
_LONGEST_PARSED = 5000


@dataclass(frozen=True)
class Job:
    fingerprint: str
    work: Work
    # For the second pass: the work's result, and classmates' right answers by the exercise's name.
    result: LessonResult | None = None
    classmates: Mapping[str, Sequence[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Done:
    fingerprint: str
    result: LessonResult
    # False when the fault may be ours or the machine's, so that the next run tries again.
    lasting: bool = True


@dataclass
class Grader:
    """Grades a course's work, with a runner whose confinement is proven before it meets a student's code.

    It is for one thread. `replace(grader)` gives another, with no runner yet, which can be sent to another process.
    """

    course: Course
    confinement: Confinement = "sandbox"
    private: tuple[Path, ...] = ()
    # The user's own work, or ours. It runs unconfined where the sandbox is missing or does not hold.
    trusted: bool = False
    # The runner of the process that this one was forked from.
    trunk: Runner | None = None

    def __post_init__(self) -> None:
        self._in_force = "none" if self.trusted and not can_sandbox() else self.confinement
        self._runner: Runner | None = None
        self._is_proven, self._prepared = False, set[str]()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self) -> Runner:
        """Start the runner, without waiting. Called early, it lets the workers' libraries load while ours do."""
        if self._runner is None:
            private = (*staff_paths(self.course), *self.private)
            self._runner = Runner(self.course.settings.limits, self._in_force, private, self.trunk)
            # If this runner fails, the next shares nothing with it.
            self.trunk = None
        return self._runner

    def expect(self, stem: str) -> None:
        """Have a started runner load the libraries of a lesson's answers, while this process loads the lesson."""
        if self._runner and stem in self.course.stems:
            unindented = re.sub(r"(?m)^ .*", "", self.course[stem].module_text)
            self._runner.launcher.prepare("preload", worth_preloading(unindented))

    def prepare_for(self, work: Work) -> None:
        """Have the slow libraries that the work needs load in the background, and its handed-out cells parsed."""
        launcher = self.start().launcher
        if imported := self.course.imported.get(work.lesson):
            launcher.prepare("preload", imported.libraries)
            return
        from treebook_grader.grading.sources import handed_out_code, sources_of

        key = self.course[work.lesson]
        launcher.prepare("preload", libraries_for(sources_of(work, key)))
        for source in handed_out_code(key):
            if len(source) < _LONGEST_PARSED:
                launcher.prepare("parse", source)
        self._prepared.add(work.lesson)

    def proven_runner(self) -> Runner:
        """Return the runner once it has passed its self-check. Raises CannotConfine or NoRoom."""
        if not self._is_proven:
            try:
                self.start().self_check()
            except (CannotConfine, OSError):
                # Once more, since the check's own worker may have been killed.
                self.close()
                if self.trusted:
                    self._in_force = "none"
                self.start().self_check()
            self._is_proven = True
        return self.start()

    def do(self, job: Job) -> Done:
        """Grade one job. A fault of the machine's gets one more try, with new processes."""
        for is_last_try in (False, True):
            try:
                result = self._judge(job)
                if not self.start().launcher.disk_filled:
                    return Done(job.fingerprint, result, not any(each.doubt for each in result.exercises))
                cause = "the temporary disk filled up while it ran"
            except UserError:
                self.close()
                raise
            except CannotStart as error:
                cause = f"a worker did not start ({error})"
            except MachineFault as error:
                cause = str(error)
            except Exception as error:
                cause = f"the grader raised {type(error).__name__}"
                if is_last_try:
                    # The details could quote a hidden input, so they go to the instructor and not the result.
                    logging.getLogger(__name__).exception(
                        "A notebook of %s could not be graded.", job.work.lesson
                    )
            self.close()
            require_room()
        return self.failed(job, cause)

    def failed(self, job: Job, cause: str) -> Done:
        stem, reason = job.work.lesson, f"Not graded, because {cause}. The same command will try it again."
        result = LessonResult(stem, "needs_review", self.course.key(stem).sheet.max_score, reason)
        return Done(job.fingerprint, result, lasting=False)

    def close(self) -> None:
        runner, self._runner, self._is_proven = self._runner, None, False
        self._prepared.clear()
        if runner is not None:
            runner.close()

    def _judge(self, job: Job) -> LessonResult:
        work, course = job.work, self.course
        if work.lesson not in self._prepared:
            self.prepare_for(work)
        from treebook_grader.copying.traces import with_traces
        from treebook_grader.grading.classmates import with_lines_from
        from treebook_grader.grading.imported.scoring import grade_imported
        from treebook_grader.grading.notebook import grade_work

        if imported := course.imported.get(work.lesson):
            return grade_imported(work, self.proven_runner(), imported)
        if job.result:
            return with_lines_from(job.classmates, job.result, work, self.proven_runner(), course)
        return with_traces(grade_work(work, self.proven_runner(), course), work.cells, course[work.lesson])
