"""What all practice problems share: showing the question, checking an answer, and showing the working."""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from IPython.display import Image, display

from treebook.checking.by_hand import review_by_hand
from treebook.checking.plain import plain
from treebook.checking.review import Review
from treebook.exercises import Exercise
from treebook.panels import Mood, Panel
from treebook_grader.course.sealing import seal_numbers
from treebook_grader.study.pages import Page, code_block

# Allows for rounding every step to three decimals.
TOLERANCE = 0.005


@dataclass(frozen=True)
class Slip:
    """`values` holds what a learner who makes the slip gets, for the entries that it touches."""

    id: str
    advice: str
    values: Mapping[str, float]


@dataclass(frozen=True)
class Task:
    """`question` and `steps` are paragraphs of Markdown, without TeX so that they also read as plain text."""

    question: Sequence[str]
    answers: Mapping[str, float]
    slips: Sequence[Slip]
    steps: Sequence[str]
    # Makes one pyplot figure.
    figure: Callable[[], object] | None = None


class Problem:
    """Put it on a cell's last line to see the question."""

    def __init__(self, kind: str, seed: int, task: Task) -> None:
        self.kind, self.seed, self._task = kind, seed, task
        self._exercise = Exercise("", kind, "table", 0, ("", "", ""), tuple(task.answers), TOLERANCE)

    def check(self, *in_order: Any, **by_name: Any) -> None:
        """Check your answers, or those that you have so far. Give them by name, or in the order asked."""
        display(self.verdict(*in_order, **by_name))

    def steps(self) -> None:
        """Show the problem worked step by step."""
        display(Page([f"**Step {number}.** {step}" for number, step in enumerate(self._task.steps, start=1)]))

    def verdict(self, *in_order: Any, **by_name: Any) -> Panel:
        entries = self._exercise.entries
        given = {entry.lower(): value for entry, value in zip(entries, in_order, strict=False)}
        named = {name.lower(): value for name, value in by_name.items()}
        unused = {entry.lower() for entry in entries} - given.keys()
        if len(in_order) > len(entries) or not named.keys() <= unused:
            return Panel("waiting", f"Give each answer once, as in `{self._call}`.")
        result = self._review({**given, **named})
        if not result.lines:
            return Panel(
                "waiting", f"Not attempted. Put your numbers in place of the dots in `{self._call}`."
            )
        heading = f"{sum(line.passed for line in result.lines)} of {len(entries)} right."
        if result.passed:
            return Panel(
                "right", heading, result.lines, footer=f'For another, run `practice("{self.kind}")`.'
            )
        mood: Mood = "wrong" if result.advice else "waiting"
        return Panel(mood, heading, result.lines, result.advice, "Stuck? `.steps()` shows the working.")

    def tells_slips_apart(self) -> bool:
        """With some numbers, a slip gives the right answer or another slip's, and could not be named."""
        answers = self._task.answers
        return all(self._review({**answers, **slip.values}).mistake == slip.id for slip in self._task.slips)

    def __repr__(self) -> str:
        return repr(self._page)

    def _ipython_display_(self) -> None:
        display(self._page)
        if self._task.figure:
            display(Image(_as_png(self._task.figure), alt="The problem's points and stump"))

    @property
    def _call(self) -> str:
        return f"problem.check({', '.join(f'{entry}=...' for entry in self._exercise.entries)})"

    @property
    def _page(self) -> Page:
        title = f"**Practice: {self.kind}, seed {self.seed}**"
        return Page(
            [
                title,
                *self._task.question,
                "Keep three decimals or more, and then run:",
                code_block(self._call),
            ]
        )

    @cached_property
    def _sealed(self) -> dict[str, Any]:
        """In the form of a lesson's by-hand exercise, so that the two are judged alike."""
        slips = [
            {"id": slip.id, "advice": slip.advice, "values": seal_numbers(self._exercise, slip.values)}
            for slip in self._task.slips
        ]
        return {"right": seal_numbers(self._exercise, self._task.answers), "slips": slips}

    def _review(self, answers: Mapping[str, Any]) -> Review:
        return review_by_hand(self._exercise, plain(answers), self._sealed)


def _as_png(figure: Callable[[], object]) -> bytes:
    import matplotlib.pyplot as plt

    png = io.BytesIO()
    with plt.ioff():
        figure()
    plt.savefig(png, format="png", dpi=100, bbox_inches="tight")
    plt.close()
    return png.getvalue()
