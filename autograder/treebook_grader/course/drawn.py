"""Drawing a lesson's by-hand problems, and keeping those in which every known slip can be told from the answer."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import sha256
from itertools import combinations
from typing import TYPE_CHECKING

from treebook.checking.seals import allowance
from treebook.own_numbers import GAP, ID, batch_of, clean_id, place
from treebook.problems import Dice, Form, Part, Redraw, Sheet, figures

if TYPE_CHECKING:
    from treebook_grader.course.answer_key import AnswerKey
    from treebook_grader.course.authored import AuthoredLesson

PROBLEMS = "problems.py"
# How many problems a handout holds for each exercise.
BATCH_SIZE = 500
# Whose problem the worked notebook solves.
WORKED_ID = "worked-example"
_MOST_TRIES = 3000
# A number that is given to two decimals is accepted, so a slip must not round to the same two.
_HUNDREDTH = 0.011
# What differs between the questions of one form: numbers, and the letters that name things.
_FILLING = re.compile(r"([-+]?\d+(?:[.,] ?\d+)* *|\b[A-Z]\b)")


@dataclass(frozen=True, eq=False)
class Drawn:
    """One problem. The same form and `throw` give it again."""

    form: Form
    throw: str
    sheet: Sheet

    @property
    def answers(self) -> dict[str, float]:
        return {part.name: part.value for part in self.sheet.parts}

    @cached_property
    def question(self) -> str:
        asked = "\n".join(f"- **{part.name}.** {part.asks}" for part in self.sheet.parts if part.asks)
        return "\n\n".join(filter(None, [*self.sheet.question, asked]))

    @property
    def steps(self) -> list[str]:
        results = [(part, f"{part.working} = " * bool(part.working)) for part in self.sheet.parts]
        return [f"**{part.name}:** {lead}**{figures(part.value)}**." for part, lead in results]

    @property
    def worked(self) -> str:
        return "\n\n".join([self.question, "The working:", *self.steps])

    def solve(self, sheet: Sheet) -> None:
        self.form(Dice(self.throw), sheet)


def draw_of(key: AuthoredLesson) -> str:
    """It is cut short, so that a great many seeds share it and the hidden tests' own cannot be read from it."""
    batch = sha256(f"problems/{key.stem}/{key.settings.seed}".encode()).hexdigest()[:4]
    texts = [key.folder.text(name) for name in key.folder.files if name.startswith("problems")]
    return f"{batch}-{sha256(repr(texts).encode()).hexdigest()[:3]}"


def problem_for(key: AuthoredLesson, name: str, id: str, draw: str = "") -> Drawn:
    """The problem that a student sees. `draw` is that of their notebook, and by default the course's."""
    batch = batch_of(draw or key.draw)
    return numbered(key, name, batch, place(batch, name, clean_id(id), BATCH_SIZE))


def whole_batch(key: AuthoredLesson, name: str, draw: str) -> Iterator[Drawn]:
    return (numbered(key, name, batch_of(draw), number) for number in range(BATCH_SIZE))


def numbered(key: AuthoredLesson, name: str, batch: str, number: int) -> Drawn:
    forms = key.problems.forms[name]
    form = forms[number % len(forms)]
    with key.folder.blaming_the_author(PROBLEMS):
        if problem := _first_good(form, f"{batch}/{name}/{number}"):
            return problem
    advice = (
        f"{form.__name__} gave no usable problem in {_MOST_TRIES} draws. Each `require` must be able to hold, "
        "and a part's answer and the values of its slips must be able to lie well apart."
    )
    raise key.folder.error_about(f"def {form.__name__}(", "problems", advice)


def id_source(id: str) -> str:
    """The text of the cell in which the id is typed."""
    return f'{ID} = "{id}"  # Your id in this course, between the quotes. Capitals and spaces do not matter.'


def answer_source(name: str, answers: dict[str, float]) -> str:
    """The text of an answer cell."""
    return "\n".join([f"{name} = {{", *(f'    "{k}": {figures(v)},' for k, v in answers.items()), "}"])


def questions_file(key: AnswerKey) -> bytes:
    """The kit's file of questions, as `treebook.own_numbers` reads it."""
    packed = {name: _packed(key, name) for name, each in key.lesson.exercises.items() if each.is_drawn}
    return (json.dumps(packed, ensure_ascii=False) + "\n").encode()


def _packed(key: AnswerKey, name: str) -> dict[str, object]:
    patterns: dict[str, int] = {}
    problems = []
    for problem in whole_batch(key, name, key.draw):
        if tuple(problem.answers) != key.unsealed[name].entries:
            form = problem.form.__name__
            advice = f"Every problem of {name} must have the same parts, but {form} has others. Mend it."
            raise key.folder.error_about(f"def {form}(", "problems", advice)
        pieces = _FILLING.split(problem.question.replace(GAP, " "))
        pattern = patterns.setdefault(GAP.join(pieces[::2]), len(patterns))
        problems.append(GAP.join([str(pattern), *pieces[1::2]]))
    return {"draw": key.draw, "patterns": list(patterns), "problems": problems}


@lru_cache(maxsize=4 * BATCH_SIZE)
def _first_good(form: Form, seed: str) -> Drawn | None:
    for attempt in range(_MOST_TRIES):
        problem = Drawn(form, f"{seed}/{attempt}", Sheet())
        try:
            problem.solve(problem.sheet)
        except Redraw:
            continue
        if problem.sheet.parts and all(map(_tells_slips_apart, problem.sheet.parts)):
            return problem
    return None


def _tells_slips_apart(part: Part) -> bool:
    # The odd factor keeps round numbers off the boundary, where the last bit of a logarithm would decide.
    def gap(value: float) -> float:
        return 1.0007 * max(2.2 * allowance(value, part.tolerance), _HUNDREDTH * (abs(value) > 0.09))

    values = [(None, part.value), *part.slips]
    return abs(part.value) < 1e12 and all(
        abs(first - second) > gap(max(first, second, key=abs))
        for (one, first), (other, second) in combinations(values, 2)
        if one != other
    )
