"""Practice: fresh by-hand problems, from the forms in each lesson's problems.py."""

import secrets
from dataclasses import replace
from numbers import Integral
from typing import Any

from IPython.display import Image, display

from treebook.checking.plain import plain
from treebook.exercises import Exercise, topic_of
from treebook.judging.by_hand import examine_by_hand, numbers_in
from treebook.kinds.by_hand import OwnNumbers
from treebook.panels import Mood, Panel
from treebook_grader.grading.error_carried_forward import OpenKey
from treebook_grader.lessons.drawn import Drawn
from treebook_grader.study.learner import Page, learners_course
from treebook_grader.wording import code_block


def practice(kind: str = "", seed: int | None = None) -> "Problem":
    """A new problem, with `.check(...)` and `.steps()`. A lesson's name is a kind. A seed repeats a problem."""
    course = learners_course()
    keys = [course[stem] for stem in course.folders if stem not in course.imported]
    kinds = {name: (key, name) for key in keys for name in sorted(key.problems.forms)}
    kinds |= {topic_of(key.stem): (key, key.drawn_names[0]) for key in keys if key.drawn_names}
    if not isinstance(kind, str) or (chosen := topic_of(kind)) not in kinds:
        listed = ", ".join(repr(each) for each, (key, _) in kinds.items() if each not in key.drawn_names)
        unknown = f"There are no problems of kind {kind!r}. " if kind else ""
        raise ValueError(f"{unknown}Choose from {listed}.")
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    if not isinstance(seed, Integral) or seed < 0:
        raise ValueError("The seed is a whole number, 0 or more.")
    key, name = kinds[chosen]
    return Problem(chosen, int(seed), replace(key.batch, name="practice").numbered(name, int(seed)))


class Problem:
    """A practice problem. Put it on a cell's last line to see the question."""

    def __init__(self, kind: str, seed: int, drawn: Drawn) -> None:
        self.kind, self.seed, self._drawn = kind, seed, drawn
        # A variable might still hold an earlier problem, but this call always gives this one.
        self._name = f'practice("{kind}", {seed})'
        self._call = f"{self._name}.check({', '.join(f'{entry}=...' for entry in drawn.answers)})"

    def check(self, *in_order: Any, **by_name: Any) -> None:
        """Check your answers, or those that you have so far. Give them by name, or in the order asked."""
        display(self.verdict(*in_order, **by_name))

    def steps(self) -> None:
        """Show the problem worked step by step."""
        display(Page("\n\n".join(self._drawn.steps)))

    def verdict(self, *in_order: Any, **by_name: Any) -> Panel:
        """Return the panel that `check` shows."""
        entries = [entry.lower() for entry in self._drawn.answers]
        given = dict(zip(entries, in_order, strict=False)) | {k.lower(): v for k, v in by_name.items()}
        if len(given) < len(in_order) + len(by_name) or not given.keys() <= set(entries):
            return Panel("waiting", f"Give each answer once, as in `{self._call}`.")
        exercise = Exercise("", self.kind, OwnNumbers(), 0, entries=tuple(self._drawn.answers))
        value = plain(given)
        result = examine_by_hand(exercise, value, OpenKey(self._drawn, numbers_in(exercise, value)))
        if not result.attempted:
            return Panel(
                "waiting", f"Not attempted. Put your numbers in place of the dots in `{self._call}`."
            )
        right, filled = sum(line.passed for line in result.lines), sum(v is not ... for v in given.values())
        mood: Mood = "right" if result.passed else "wrong" if filled > right else "waiting"
        panel = Panel(mood, f"{right} of {len(entries)} right.", result.lines, result.advice.text)
        if result.passed:
            return replace(panel, footer=f'For another, run `practice("{self.kind}")`.')
        return replace(panel, footer=f"Stuck? `{self._name}.steps()` shows the working.")

    def __repr__(self) -> str:
        title = f"**Practice: {self.kind}, seed {self.seed}**"
        closing = "Keep three decimals or more, and then run:"
        return "\n\n".join([title, self._drawn.question, closing, code_block(self._call, "python")])

    def _ipython_display_(self) -> None:
        display(Page(repr(self)))
        if figure := self._drawn.sheet.figure:
            from treebook.explorers.frame import render

            picture, words = render(figure, ())
            display(Image(picture, alt=words))
