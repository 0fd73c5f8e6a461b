"""How often a changed id goes unnoticed, and how often an honest student is sent to review.

    python benchmarks/own_numbers.py [SEED] [STUDENTS]

Each made-up student works a lesson's own problem with some slips, and is graded twice: under the id that they
worked with, and under another. STUDENTS is the number for each lesson and each number of slips.
"""

import random
import sys
from collections import Counter

from treebook.own_numbers import id_source
from treebook.verdict import Verdict
from treebook_grader.grading.error_carried_forward import OpenKey, follow
from treebook_grader.grading.own_numbers import ShownProblems
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.loading import Course
from treebook_grader.work import Cell


def worked(key: AnswerKey, name: str, id: str, slips: int, rng: random.Random) -> dict[str, float]:
    """A slip is a listed one, an error of arithmetic or a plausible guess. Half the students carry theirs on."""
    problem, numbers = key.batch.problem_for(name, id), dict[str, float]()
    slipped, carries = rng.sample(list(problem.answers), slips), rng.random() < 0.5
    decimals = rng.choice([2, 3, 3, 4])
    for entry in problem.answers:
        part = follow(problem.solve, numbers if carries else {})[entry]
        number = part.value
        if entry in slipped:
            ways = [
                number * rng.uniform(0.5, 1.5),
                key.batch.numbered(name, rng.randrange(500)).answers[entry],
            ]
            number = rng.choice([*ways, rng.choice(part.slips)[1]] if part.slips else ways)
        numbers[entry] = round(number, decimals if abs(number) > 0.1 else 4)
    return numbers


def graded(key: AnswerKey, name: str, id: str, numbers: dict[str, float]) -> Verdict:
    cells = [*key.edition.cells, Cell("code", id_source(id))]
    return ShownProblems(key, cells).judge(key.lesson.exercises[name], numbers)


def main(seed: int = 1, students: int = 50) -> None:
    rng = random.Random(seed)
    total, reviewed, unnoticed = (Counter[int]() for _ in range(3))
    for key in Course().with_settings(seed=seed):
        for name, number in ((name, number) for name in key.drawn_names for number in range(5 * students)):
            numbers = worked(key, name, f"s{number}", 1 + number % 5, rng)
            honest, changed = (graded(key, name, id, numbers) for id in (f"s{number}", f"t{number}"))
            open_key = OpenKey(key.batch.problem_for(name, f"s{number}"), numbers)
            right = sum(open_key.is_right(*each) or open_key.follows(*each) for each in numbers.items())
            total[right] += 1
            reviewed[right] += bool(honest.doubt)
            unnoticed[right] += changed.score(len(numbers)) < right and not changed.doubt
    print("| Parts that count | Students | Honest, sent to review | Changed id, points lost unnoticed |")
    print("|---|---|---|---|")
    for right, count in sorted(total.items(), reverse=True):
        print(f"| {right:g} | {count} | {reviewed[right] / count:.1%} | {unnoticed[right] / count:.1%} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
