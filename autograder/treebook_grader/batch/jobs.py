"""One submission's grading as a self-contained job, and the process that does such jobs."""

import logging
from dataclasses import dataclass
from pathlib import Path

from treebook_grader.course.loading import Course
from treebook_grader.errors import UserError
from treebook_grader.results import LessonResult
from treebook_grader.running.launching import CannotStart
from treebook_grader.running.runner import Confinement, Runner
from treebook_grader.work import Work


@dataclass(frozen=True)
class Conditions:
    """What is the same for every job of a batch."""

    course: Course
    confinement: Confinement = "sandbox"
    private: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Job:
    fingerprint: str
    work: Work


@dataclass(frozen=True)
class Done:
    fingerprint: str
    result: LessonResult
    # False when the fault was ours or the machine's, so that the next run tries again.
    lasting: bool = True


class Grader:
    """A runner whose confinement is proven before it meets a student's code. For one thread."""

    def __init__(self, conditions: Conditions) -> None:
        self.conditions = conditions
        self._runner: Runner | None = None
        self._is_proven = False

    def start(self) -> Runner:
        """Returns at once. Called early, it lets the workers' libraries load while ours do."""
        if self._runner is None:
            conditions = self.conditions
            self._runner = Runner(
                conditions.course.settings.limits, conditions.confinement, conditions.private
            )
        return self._runner

    def do(self, job: Job) -> Done:
        try:
            return Done(job.fingerprint, self._judge(job.work))
        except UserError:
            self.close()
            raise
        except Exception as error:
            self.close()
            # The details could quote a hidden input, so they go to the instructor and not into the result.
            logging.getLogger(__name__).exception("A notebook of %s could not be graded.", job.work.lesson)
            cause = f"a worker did not start ({error})" if isinstance(error, CannotStart) else ""
            return failed(job, self.conditions.course, cause or f"the grader raised {type(error).__name__}")

    def close(self) -> None:
        runner, self._runner, self._is_proven = self._runner, None, False
        if runner is not None:
            runner.close()

    def _judge(self, work: Work) -> LessonResult:
        runner = self.start()
        if not self._is_proven:
            skipped = self.conditions.course[work.lesson].edition.display
            code = [cell for cell in work.cells if cell.kind == "code" and cell.digest not in skipped]
            runner.prepare_for([cell.source for cell in code])
        from treebook_grader.judging.judge import judge

        if not self._is_proven:
            runner.self_check()
            self._is_proven = True
        return judge(work, runner, self.conditions.course)


def failed(job: Job, course: Course, cause: str) -> Done:
    stem = job.work.lesson
    reason = f"Not graded, because {cause}. The same command will try it again."
    return Done(
        job.fingerprint, LessonResult(stem, "needs_review", course[stem].lesson.max_score, reason), False
    )
