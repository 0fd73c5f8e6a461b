"""Drawing a lesson's by-hand problems, and keeping those in which every known slip can be told from the answer."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import combinations

from treebook.checking.seals import allowance
from treebook.own_numbers import GAP, clean_id, place
from treebook.problems import Dice, Form, Part, Problems, Redraw, Sheet, figures
from treebook_grader.digests import repr_digest
from treebook_grader.lessons.cache import cached
from treebook_grader.lessons.folders import PROBLEMS, LessonFolder
from treebook_grader.work import WORKED_ID as WORKED_ID

# How many problems a handout holds for each exercise.
BATCH_SIZE = 500
_MOST_TRIES = 3000
# A number that is given to two decimals is accepted, so a slip must not round to the same two.
_HUNDREDTH = 0.011
_NO_USABLE_PROBLEM = (
    "{} gave no usable problem in {} draws. Each `require` must be able to hold, and a part's answer and the "
    "values of its slips must be able to lie well apart."
)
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
        results = [(part, f"{part.working} = " if part.working else "") for part in self.sheet.parts]
        return [f"**{part.name}:** {lead}**{figures(part.value)}**." for part, lead in results]

    @property
    def worked(self) -> str:
        return "\n\n".join([self.question, "The working:", *self.steps])

    def solve(self, sheet: Sheet) -> None:
        self.form(Dice(self.throw), sheet)


@dataclass(frozen=True, eq=False)
class ProblemBatch:
    """The problems that a lesson's forms give under one `name`, which seeds their dice."""

    folder: LessonFolder
    problems: Problems
    name: str

    def problem_for(self, exercise: str, id: str) -> Drawn:
        """The problem that the student with this id sees."""
        return self.numbered(exercise, place(self.name, exercise, clean_id(id), BATCH_SIZE))

    def all_of(self, exercise: str) -> list[Drawn]:
        return [self.numbered(exercise, number) for number in range(BATCH_SIZE)]

    def numbered(self, exercise: str, number: int) -> Drawn:
        forms = self.problems.forms[exercise]
        form = forms[number % len(forms)]
        with self.folder.blaming_the_author(PROBLEMS):
            if problem := _first_good(form, f"{self.name}/{exercise}/{number}"):
                return problem
        raise self.folder.error_in(form, _NO_USABLE_PROBLEM.format(form.__name__, _MOST_TRIES))

    def draw(self, exercise: str) -> str:
        """What a notebook records of its problems: the batch's name, and a digest of all their answers."""
        # The nudge keeps round numbers off the boundary, where a machine's last bit would decide.
        answers = [figures(part.value + 1e-7) for each in self.all_of(exercise) for part in each.sheet.parts]
        return f"{self.name}-{repr_digest(answers, 6)}"

    def cached_draw(self, exercise: str) -> str:
        """Give `draw` without drawing every problem again. It names an edition, and never decides a score."""
        return cached(self.folder, f"draw-{exercise}-{self.name}", lambda: self.draw(exercise))

    def questions_file(self, exercises: Iterable[str]) -> bytes:
        """The kit's file of questions, as `treebook.own_numbers` reads it."""
        packed = {
            name: cached(self.folder, f"questions-{name}-{self.name}", partial(self._packed, name))
            for name in exercises
        }
        return (json.dumps(packed, ensure_ascii=False) + "\n").encode()

    def _packed(self, exercise: str) -> dict[str, object]:
        patterns: dict[str, int] = {}
        packed, parts = [], list(self.problem_for(exercise, WORKED_ID).answers)
        for problem in self.all_of(exercise):
            if list(problem.answers) != parts:
                advice = f"Every problem of {exercise} must have the same parts, but this form has others."
                raise self.folder.error_in(problem.form, advice)
            pieces = _FILLING.split(problem.question.replace(GAP, " "))
            pattern = patterns.setdefault(GAP.join(pieces[::2]), len(patterns))
            packed.append(GAP.join([str(pattern), *pieces[1::2]]))
        return {"draw": self.draw(exercise), "patterns": list(patterns), "problems": packed}


def answer_source(name: str, answers: dict[str, float]) -> str:
    """The text of an answer cell."""
    return "\n".join([f"{name} = {{", *(f'    "{k}": {figures(v)},' for k, v in answers.items()), "}"])


@lru_cache(maxsize=16 * BATCH_SIZE)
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
    values = [(None, part.value), *part.slips]
    for (one, first), (other, second) in combinations(values, 2):
        larger = max(first, second, key=abs)
        gap = max(2.2 * allowance(larger, part.tolerance), _HUNDREDTH if abs(larger) > 0.09 else 0)
        # The odd factor keeps round numbers off the boundary, where the last bit of a logarithm would decide.
        if one != other and not abs(first - second) > 1.0007 * gap:
            return False
    return abs(part.value) < 1e12
