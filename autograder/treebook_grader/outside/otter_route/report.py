"""Gradescope's results.json. Every text in it is declared plain, so that none of a student's is markup."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from treebook.exercises import Lesson
from treebook.verdict import Verdict
from treebook_grader.outside.plain_text import advice_lines, explanation, joined, ticked
from treebook_grader.results import LessonResult
from treebook_grader.wording import title_of

FORMAT = 1
NOT_GRADED = "NOT GRADED: this needs review"
UNFINISHED = (
    "The grader did not finish. Code that takes very long or needs very much memory can cause this, "
    "and so can a fault in the autograder itself."
)
_PICTURE_DATA = re.compile(r"data:image/[\w.+-]+;base64,[\w+/=%]*(?:\n[\w+/=]{40,})*", re.ASCII)

Json = dict[str, Any]


@dataclass
class Report:
    """What a student may see at once: notes on their files, and what `check` shows in their notebook."""

    lesson: Lesson
    notes: Sequence[str] = ()
    problems: Sequence[str] = ()
    verdicts: dict[str, Verdict] = field(default_factory=dict)

    def held(self, reason: str) -> Json:
        """Return the results for work that was not graded."""
        return self.of(LessonResult(self.lesson.stem, "needs_review", self.lesson.max_score, reason))

    def of(self, result: LessonResult) -> Json:
        heading = "The visible checks are below. Your points appear when grades are published."
        tests = [*self._visible(result), *_withheld(result)]
        if reason := self._reason_to_show(result):
            heading = f"{NOT_GRADED}. {reason}"
            advice = "This is not a score of 0. Submit again if you can fix it, or tell your instructor."
            tests.insert(0, _test(NOT_GRADED, "visible", [reason, advice]))
        about = {"format": FORMAT, "lesson": result.lesson, "status": result.status}
        return {
            # Gradescope has no way to say "no score yet": a file without one is an error, and shows no reason.
            "score": result.score if result.status == "graded" else 0,
            "output": joined([heading, *self.notes]),
            "output_format": "text",
            "test_output_format": "text",
            "test_name_format": "text",
            "visibility": "after_published",
            "stdout_visibility": "hidden",
            "extra_data": {"treebook": about | {"reason": joined([result.reason])}},
            "tests": tests,
        }

    def _reason_to_show(self, result: LessonResult) -> str:
        """Return why the work could not be run, or which answers are in doubt. The doubts are for staff.

        To name an exercise that passes its visible checks, or has own numbers, would tell whether it is right.
        """
        if not result.exercises:
            return result.reason
        failing = {name for name, verdict in self.verdicts.items() if not verdict.passed}
        failing -= set(result.own_numbers.exercises if result.own_numbers else ())
        names = ", ".join(each.name for each in result.exercises if each.name in failing and each.doubt)
        return names and f"Your instructor will give the score of {names}. See the visible checks below."

    def _visible(self, result: LessonResult) -> Iterator[Json]:
        if self.problems:
            comfort = "Everything else was graded, and a line costs points only if an answer needed it."
            yield _test("Some lines did not run", "visible", [*self.problems, "", comfort])
        for name, verdict in self.verdicts.items():
            lines = [verdict.summary[:1].upper() + verdict.summary[1:], *ticked(verdict.lines), ""]
            if not verdict.passed:
                lines += advice_lines(verdict.message, verdict.advice.text, verdict.attempted)
            elif not verdict.is_judged:
                lines.append("Whether they are right is shown when grades are published.")
            yield _test(f"{name}: visible checks", "visible", lines, verdict.passed)
        for each in result.manual:
            name = f"{title_of(each.name)} (marked by hand, out of {each.max_score:g})"
            text = _PICTURE_DATA.sub("a picture: see the notebook", each.text)
            yield _test(name, "visible", [text or "Not attempted."], bool(text))


def _withheld(result: LessonResult) -> Iterator[Json]:
    """Yield the entries that only staff see, and those that wait until grades are published."""
    if result.flags:
        yield _test("For staff: worth a look", "hidden", result.flags)
    if result.status == "graded":
        for each in result.automatic:
            test = _test(each.name, "after_published", explanation(each), each.score >= each.max_score)
            about = {"exercise": each.name, "mistake": each.mistake}
            yield test | {"score": each.score, "max_score": each.max_score, "extra_data": about}
        return
    if result.exercises:
        lines = [
            f"{each.name}: {each.score:g} of {each.max_score:g}. {each.doubt and f'In doubt: {each.doubt}'}"
            for each in result.automatic
        ]
        yield _test(f"For staff: {NOT_GRADED}", "hidden", ["The points so far:", *lines])
    # A withheld test keeps Gradescope from showing the student the total.
    note = "The 0 is a placeholder, because Gradescope needs a number. Ask your instructor to look."
    placeholder = _test("No score yet", "after_published", ["" if result.exercises else result.reason, note])
    yield placeholder | {"score": 0, "max_score": result.max_score}


def _test(name: str, visibility: str, lines: Iterable[str], passed: bool = False) -> Json:
    status = "passed" if passed else "failed"
    return {"name": name, "visibility": visibility, "status": status, "output": joined(lines)}
