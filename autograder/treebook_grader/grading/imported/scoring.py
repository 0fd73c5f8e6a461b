"""The stored result of a student's notebooks.

The tests share the student's process. So once a worker has been sent anything hidden, feedback takes only
numbers from it, and quotes the student's and the handout's own text.
"""

import builtins
import re
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher

from treebook.checking.pictures import fenced
from treebook_grader.grading.imported.run import NotebookRun, run_notebooks, trimmed
from treebook_grader.grading.imported.tutor import find_lines, sources_of
from treebook_grader.grading.notebook import joined_doubts
from treebook_grader.imported.assignment import Question, as_markdown
from treebook_grader.lessons.imported import ImportedLesson
from treebook_grader.results import CheckResult, ExerciseResult, LessonResult
from treebook_grader.running.cell_records import OverBudget
from treebook_grader.running.cell_runner import CellResult
from treebook_grader.running.runner import Runner
from treebook_grader.work import Work

_MOST_PROBLEMS, _LONGEST_CODE = 5, 20_000
_STOPPED = "It was stopped for taking too long. Is there an endless loop?"
_NO_TRACE = "The notebook has no trace of it, so it may have been set after the notebook was handed out."
_NAN = "The test was given a NaN, which is not a number. It comes of such steps as 0 / 0 or 0 * log(0)."
_EXPECTS_NAN = re.compile(r"(?i)(?:\b|is|_)nan\b|is(?:na|null)\b")
_LACKS = {
    "library": "It needs a library or a module that the grader does not have.",
    "file": "It needs a file that was not handed in, or that the grader cannot reach.",
    "library version": "It may be written for another version of a library.",
    "python version": "It may be written for another version of Python.",
}


def grade_imported(work: Work, runner: Runner, lesson: ImportedLesson) -> LessonResult:
    """Grade work on an nbgrader or Otter assignment. Raises MachineFault if this machine cannot now."""
    sheet, results, problems = lesson.sheet, {}, list[str]()
    for name, points in sheet.points.items():
        absence = f"{lesson.all_questions[name][0].name} was not handed in."
        results[name] = ExerciseResult(name, 0, points, False, "", absence, manual=name in sheet.rubrics)
    try:
        for run in run_notebooks(work, runner, lesson):
            results |= {name: _for_marker(run, name) for name in run.questions if name in sheet.rubrics}
            results |= _with_advice(run, tested(run))
            problems += [
                f"{run.where(at).capitalize()} of {run.master.name}: {_error(run, ran)}"
                for at, ran in enumerate(run.done)
                if run.steps[at].is_own and ran.error not in ("", "NotImplementedError")
            ]
    except OverBudget as error:
        return LessonResult(sheet.stem, "needs_review", sheet.max_score, reason=str(error))
    reason, first = joined_doubts(exercises := tuple(results.values())), tuple(problems[:_MOST_PROBLEMS])
    return LessonResult(
        sheet.stem, "needs_review" if reason else "graded", sheet.max_score, reason, exercises, first
    )


def _with_advice(run: NotebookRun, results: dict[str, ExerciseResult]) -> dict[str, ExerciseResult]:
    wrong = {
        run.questions[name]: each for name, each in results.items() if each.attempted and each.observation
    }
    # The scores are known by now, and nothing that goes wrong in the search may cost them.
    with suppress(Exception):
        for question, advice in find_lines(run, wrong.keys()) if wrong else ():
            results[wrong[question].name] = replace(wrong[question], advice=advice.text, line=advice.line)
    return results


def tested(run: NotebookRun) -> dict[str, ExerciseResult]:
    """Give the result of each question that has a test."""
    return {name: _tested(run, name, each) for name, each in run.questions.items() if each.rubric is None}


def _tested(run: NotebookRun, name: str, question: Question) -> ExerciseResult:
    at, points = run.position(question), run.points[name]
    ran, region = run.done[at], [each for each in run.placed if each.slot in question.slots]
    code = "\n\n".join(each.cell.source for each in region if each.is_own and each.cell.kind == "code")
    failures, share = ran.check(question).failures, ran.share(question)
    checks = tuple(
        CheckResult(f"Case {number + 1}.", failures[number : number + 1] == [""], case.is_hidden)
        for number, case in enumerate(question.cases)
    ) or (CheckResult("The test cell.", ran.passes(question), run.steps[at].is_hidden),)
    result = ExerciseResult(
        name, round(points * (share or 0), 4), points, code=code[:_LONGEST_CODE], checks=checks
    )
    if ran.passes(question):
        return result
    _, sources, own = sources_of(run, question)
    # The student may have answered in a cell of their own, anywhere.
    known = {slot for each in run.questions.values() for slot in each.slots}
    if question.slots and not code and all(run.placed[run.steps[step].place].slot in known for step in own):
        has_trace = region or not (question.test_file or run.placed[run.steps[at].place].is_restored)
        doubt = "" if has_trace or not points else _NO_TRACE
        return replace(result, attempted=bool(result.score), observation="Not attempted.", doubt=doubt)
    lacks = [*(run.done[step].lack for step in sorted(sources)), ran.lack, ran.check(question).lack]
    doubts = ["Its test gave more than the question's points."] if share is None else []
    doubts += [_LACKS[lack] for lack in lacks if lack in _LACKS and points]
    if ran.met_nan and not (ran.error or question.test_file) and _EXPECTS_NAN.search(run.steps[at].source):
        doubts.append("Its test may expect the NaN that numpy warned of.")
    errors = [run.done[step] for step in sorted(own) if run.done[step].error]
    observation = "".join(f"Your cell did not run to its end. {_error(run, each)}\n" for each in errors[-1:])
    return replace(
        result, observation=observation + _failure(run, question, ran, checks), doubt="".join(doubts[:1])
    )


def _failure(run: NotebookRun, question: Question, ran: CellResult, checks: tuple[CheckResult, ...]) -> str:
    """Say which test fails, in the handout's own words."""
    if question.test_slot is None:
        stopped = f" {_STOPPED}" if ran.timed_out else ""
        for case, line in zip(question.cases, checks, strict=False):
            if not (line.passed or case.is_hidden):
                code = fenced("python", case.code.strip())
                return f"This test fails:\n{code}\n{case.failure_message}{stopped}".strip()
        return f"A hidden test fails.{stopped}"
    if not ran.error:
        fault = "The test reports a fault." if ran.complained else "The test does not give all its points."
        return _NAN if ran.met_nan else fault
    slot = run.master.slots[question.test_slot]
    full, visible = (trimmed(source).split("\n") for source in (slot.full_source, slot.cell.source))
    blocks = SequenceMatcher(None, full, visible, autojunk=False).get_matching_blocks()
    if any(start < ran.line <= start + size for start, _, size in blocks):
        return f"This test fails:\n{fenced('python', full[ran.line - 1].strip())}\n{_error(run, ran)}"
    return f"{'A hidden test' if ran.line else 'The test'} fails. {_error(run, ran)}"


def _error(run: NotebookRun, ran: CellResult) -> str:
    kind = ran.error[:50] if hasattr(builtins, ran.error) or not ran.is_tainted else "An error"
    message = "" if ran.is_tainted else ran.message[:300].rstrip(".")
    text = _STOPPED if ran.timed_out else f"{kind}: {message}." if message else f"{kind} was raised."
    at, number = ran.origin or (-1, 0)
    lines = run.steps[at].source.split("\n") if 0 <= at < len(run.steps) and run.steps[at].is_own else []
    if 0 < number <= len(lines):
        return f"{text} It happened at this line:\n{fenced('python', lines[number - 1].strip()[:300])}"
    return text


def _for_marker(run: NotebookRun, name: str) -> ExerciseResult:
    question, placed = run.questions[name], run.placed
    result = ExerciseResult(name, 0, run.points[name], False, manual=True)
    region = [at for at, each in enumerate(placed) if each.slot in question.slots]
    parts, pictures = [], dict[str, str]()
    if not any(placed[at].is_own for at in region):
        stubs = {slot for slot in question.slots if run.master.slots[slot].role == "answer"}
        if not question.is_task and stubs and stubs <= {placed[at].slot for at in region}:
            return result
        region = [at for at, each in enumerate(placed) if each.is_own]
        parts = ["*No cell in this question's place was changed. This is all that the student wrote.*"]
    for at in region:
        cell = placed[at].cell
        if placed[at].is_own:
            parts.append(as_markdown(cell.kind, cell.source[:_LONGEST_CODE]))
            pictures |= cell.attachments
        if cell.kind == "code" and (ran := run.shown.get(at)):
            text = f"{ran.text.rstrip()}\n{ran.error}{ran.message and ': '}{ran.message}".strip("\n")
            parts += [as_markdown("raw", text[:_LONGEST_CODE])] if text else []
            for figure in ran.figures:
                pictures[picture := f"figure-{len(pictures) + 1}.png"] = f"data:image/png;base64,{figure}"
                parts.append(f"![](attachment:{picture})")
    is_begun = bool(region) or question.is_task
    return replace(result, attempted=is_begun, text="\n\n".join(parts), attachments=pictures)
