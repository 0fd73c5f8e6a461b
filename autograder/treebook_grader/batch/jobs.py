"""One submission's grading as a self-contained job, and the process that does such jobs."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from treebook_grader.errors import UserError
from treebook_grader.lessons.loading import Course, staff_paths
from treebook_grader.results import LessonResult
from treebook_grader.running.launching import CannotStart, MachineFault, require_room, worth_preloading
from treebook_grader.running.runner import CannotConfine, Confinement, Runner, can_sandbox
from treebook_grader.work import Work

# A longer cell might not fit in one message to the fork server.
_LONGEST_PARSED = 5000


@dataclass(frozen=True)
class Conditions:
    """What is the same for every job of a batch."""

    course: Course
    confinement: Confinement = "sandbox"
    private: tuple[Path, ...] = ()
    # The user's own work, or ours. It runs unconfined where the sandbox is missing or does not hold.
    trusted: bool = False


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


class Grader:
    """A runner whose confinement is proven before it meets a student's code. For one thread."""

    def __init__(self, conditions: Conditions, trunk: Runner | None = None) -> None:
        self.conditions, self._trunk = conditions, trunk
        self._confinement = "none" if conditions.trusted and not can_sandbox() else conditions.confinement
        self._runner: Runner | None = None
        self._is_proven, self._prepared = False, set[str]()

    def start(self) -> Runner:
        """Start the runner, without waiting. Called early, it lets the workers' libraries load while ours do."""
        if self._runner is None:
            course = self.conditions.course
            private = (*staff_paths(course), *self.conditions.private)
            self._runner = Runner(course.settings.limits, self._confinement, private, self._trunk)
            # If this runner fails, the next shares nothing with it.
            self._trunk = None
        return self._runner

    def expect(self, stem: str) -> None:
        """Has a started runner load the libraries of a lesson's answers, while this process loads the lesson."""
        course = self.conditions.course
        if self._runner and stem in course.stems:
            self._runner.prepare("preload", worth_preloading([course[stem].module_text]))

    def prepare_for(self, work: Work) -> None:
        """Have the slow libraries that the work needs load in the background, and its handed-out cells parsed."""
        runner, course = self.start(), self.conditions.course
        if imported := course.imported.get(work.lesson):
            runner.prepare("preload", imported.libraries)
            return
        from treebook_grader.grading.sources import handed_out_code

        key = course[work.lesson]
        code = [
            cell.source
            for cell in work.cells
            if cell.kind == "code" and cell.digest not in key.edition.display
        ]
        runner.prepare("preload", worth_preloading(code))
        for source in handed_out_code(key):
            if len(source) < _LONGEST_PARSED:
                runner.prepare("parse", source)
        self._prepared.add(work.lesson)

    def proven_runner(self) -> Runner:
        """Return the runner once it has passed its self-check. Raises CannotConfine or NoRoom."""
        if not self._is_proven:
            try:
                self.start().self_check()
            except (CannotConfine, OSError):
                # Once more, since the check's own worker may have been killed.
                self.close()
                if self.conditions.trusted:
                    self._confinement = "none"
                self.start().self_check()
            self._is_proven = True
        return self.start()

    def do(self, job: Job) -> Done:
        """Grade one job. A fault of the machine's gets one more try, with new processes."""
        for is_last_try in (False, True):
            try:
                result = self._judge(job)
                if not self.start().disk_filled():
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
        return failed(job, self.conditions.course, cause)

    def close(self) -> None:
        runner, self._runner, self._is_proven = self._runner, None, False
        self._prepared.clear()
        if runner is not None:
            runner.close()

    def _judge(self, job: Job) -> LessonResult:
        work = job.work
        if work.lesson not in self._prepared:
            self.prepare_for(work)
        from treebook_grader.copying.traces import with_traces
        from treebook_grader.grading.classmates import with_lines_from
        from treebook_grader.grading.imported.scoring import grade_imported
        from treebook_grader.grading.notebook import grade_work

        course = self.conditions.course
        if imported := course.imported.get(work.lesson):
            return grade_imported(work, self.proven_runner(), imported)
        if job.result:
            return with_lines_from(job.classmates, job.result, work, self.proven_runner(), course)
        return with_traces(grade_work(work, self.proven_runner(), course), work.cells, course[work.lesson])


def failed(job: Job, course: Course, cause: str) -> Done:
    stem = job.work.lesson
    reason = f"Not graded, because {cause}. The same command will try it again."
    return Done(
        job.fingerprint, LessonResult(stem, "needs_review", course.key(stem).sheet.max_score, reason), False
    )
