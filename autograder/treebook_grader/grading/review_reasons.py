"""Why the points that an exercise lost may not be the student's fault. A person then gives the score."""

from collections.abc import Iterator, Sequence

from treebook.checking.calls import Crash, TooSlow
from treebook.checking.failures import in_brief
from treebook.evidence import SavedCheck, cell_digest, saved_checks, versions
from treebook.exercises import Exercise
from treebook.judging.answers import Helpers, Lack
from treebook.judging.trials import best_trial, trial_of, unlent_helpers
from treebook.tutor import errors
from treebook.verdict import Verdict
from treebook_grader.grading.full_tests import FullTests
from treebook_grader.lessons.skipping import was_given
from treebook_grader.running.cell_records import MissingDependency
from treebook_grader.running.worker_answers import WorkerAnswers
from treebook_grader.work import Work

# The tutor knows these for beginners' slips, which no version of a library has allowed.
_KNOWN_SLIPS = ("no_such_logarithm", "base_as_argument")


def reason_for_review(
    exercise: Exercise, verdict: Verdict, answers: WorkerAnswers, tests: FullTests, work: Work
) -> str:
    """Give the first reason to doubt an exercise's score, or ""."""
    if was_given(exercise.name, work.cells):
        return f"The notebook came with `{exercise.name}` done, and handed-out/ has no such edition."
    if verdict.doubt or verdict.score(exercise.points) == exercise.points:
        return verdict.doubt
    checks = [*saved_checks(text for cell in work.cells for text in cell.output.split("\f"))]
    saved = [each for each in checks if each.name == exercise.name]
    theirs = next((each.versions for each in checks if each.versions), "")
    reasons = [
        *_passed_elsewhere(exercise, verdict, answers, saved, work),
        tests.key.doubt_about(exercise.name, work.cells),
    ]
    for moment in filter(None, [answers, answers.earlier.get(exercise.name)]):
        reasons += _other_reasons(exercise, moment, tests, saved, theirs, work.python)
    return next(filter(None, reasons), "")


def _passed_elsewhere(
    exercise: Exercise, verdict: Verdict, answers: WorkerAnswers, saved: Sequence[SavedCheck], work: Work
) -> Iterator[str]:
    """Report a check that passed for the student and fails here, which shows that the two runs differ."""
    failing = [each.label for each in verdict.lines if not (each.passed or each.hidden)]
    if exercise.kind.checks_form_only or (verdict.lines and not failing):
        return
    cells = {cell_digest(cell.source) for cell in work.cells}
    for check in saved:
        # On the same versions, an answer that was edited after its check is simply another answer.
        is_outdated = (
            check.versions == versions()
            and check.cell not in cells
            and answers.answer(exercise).state != "absent"
        )
        if not is_outdated and (check.passed or any(map(check.shows_passing, failing))):
            cause = (
                "It may rely on a cell that was changed or deleted afterwards."
                if check.versions == versions()
                else _machines(check.versions, work.python)
            )
            yield f"The saved output shows a check passing that fails here. {cause}"


def _other_reasons(
    exercise: Exercise,
    answers: WorkerAnswers,
    tests: FullTests,
    saved: Sequence[SavedCheck],
    theirs: str,
    python: str,
) -> Iterator[str]:
    def cause(lack: Lack, error: Crash) -> str:
        if lack == "library":
            return "It needs a library or a module that the grader does not have."
        if lack == "file":
            return "It needs a file that was not handed in, or that the grader cannot reach."
        their_python = theirs.partition(",")[0] or "Python " + ".".join(python.split(".")[:2])
        is_alike = (
            versions().startswith(f"{their_python},") if lack == "python version" else theirs == versions()
        )
        failed_there_too = error.message and any(error.message[:100] in each.text for each in saved)
        if not lack or is_alike or failed_there_too or errors.meaning(error).mistake in _KNOWN_SLIPS:
            return ""
        return f"It may be written for other versions. {_machines(theirs, python)}"

    name, session = exercise.name, answers.session
    for problem in answers.answer(exercise).lacks:
        if found := cause(problem.lack, Crash(*problem.cause.partition(": ")[::2], problem.line)):
            yield f"{found} {problem}"
    if (name, Helpers()) in answers.trials:
        trial = best_trial(exercise, answers, tests)
        if unlent := unlent_helpers(trial_of(exercise, answers, tests)):
            yield f"It builds on {' and '.join(unlent)}, which lost points too, and the right one could not stand in."
        outcomes = [*trial.visible, *trial.hidden]
        for at, outcome in enumerate(outcomes):
            if isinstance(outcome.crash, MissingDependency) and (
                found := cause(outcome.crash.lack, outcome.crash)
            ):
                # Code that has met a hidden input or a reference result could put it in its error.
                may_show = at < len(trial.visible) and not trial.helpers.borrowed
                yield f"{found} {in_brief(outcome)}" if may_show else found
        if name in session.version_bound and (found := cause("library version", Crash(""))):
            yield f"{found} It assigns through a chain, as in `table[column][row] = value`, which only pandas 2 obeys."
        if all(each.passed or isinstance(each.crash, TooSlow) for each in outcomes):
            yield "It is right on every call that finished, and ran out of time only on large inputs."
    room, allowed = session.limits.memory_mb, tests.key.settings.limits.memory_mb
    if session.ran_out_of_memory and room < allowed:
        yield f"It ran out of memory, and this machine has room for {room} MB of the {allowed} MB allowed."


def _machines(theirs: str, python: str) -> str:
    known = theirs or (f"Python {python}" if python else "versions that it does not record")
    return f"The notebook ran on {known}, and the grader has {versions()}."
