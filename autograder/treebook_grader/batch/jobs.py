"""One submission's grading as a self-contained job, and the process that does such jobs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from treebook.lessons import lesson
from treebook_grader.errors import UserError
from treebook_grader.judging.judge import judge
from treebook_grader.results import LessonResult
from treebook_grader.running.runner import Runner
from treebook_grader.settings import Settings
from treebook_grader.work import Work

Confinement = Literal["sandbox", "user", "none"]


@dataclass(frozen=True)
class Conditions:
    """What is the same for every job of a batch."""

    settings: Settings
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
        self._conditions = conditions
        self._runner: Runner | None = None

    def do(self, job: Job) -> Done:
        try:
            return Done(job.fingerprint, judge(job.work, self._proven_runner(), self._conditions.settings))
        except UserError:
            raise
        except Exception as error:
            self.close()
            # The message is left out because it could quote a hidden input.
            return failed(job, self._conditions.settings, f"the grader itself raised {type(error).__name__}")

    def close(self) -> None:
        runner, self._runner = self._runner, None
        if runner is not None:
            runner.close()

    def _proven_runner(self) -> Runner:
        if self._runner is None:
            conditions = self._conditions
            self._runner = Runner(conditions.settings.limits, conditions.confinement, conditions.private)
            try:
                self._runner.self_check()
            except UserError:
                self.close()
                raise
        return self._runner


def failed(job: Job, settings: Settings, cause: str) -> Done:
    stem = job.work.lesson
    reason = f"Not graded, because {cause}. The same command will try it again."
    return Done(
        job.fingerprint, LessonResult(stem, "needs_review", settings.max_score(lesson(stem)), reason), False
    )
