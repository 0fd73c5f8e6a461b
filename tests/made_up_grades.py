"""The output folder of a made-up class, with no grading."""

import random
from itertools import product

from course_cases import key
from marking_samples import grade, late_rules, mark, published, receipt_of, save
from treebook_grader.results import (
    ExerciseResult,
    LessonResult,
)

STEMS = ("01_entropy", "02_huffman", "05_impurity")
TREES = [
    *("Ash", "Birch", "Cedar", "Douglas", "Érable", "Fir", "Ginkgo", "Hazel", "Ilex", "Juniper"),
    *("Kauri", "Larch", "Maple", "Nutmeg", "Oak", "Pine", "Quince", "Rowan", "Spruce", "Tamarack"),
]


def result(stem, mistakes=None, text="It depends on the shares: $H \\le \\log_2 n$."):
    """`mistakes` gives a known mistake's id by exercise."""
    staff, exercises = key(stem), []
    for name in staff.lesson.automatic:
        points = staff.lesson.points[name]
        known = [each for each in staff.mistakes.of(name) if each.id == (mistakes or {}).get(name)]
        exercises += [
            ExerciseResult(name, 0, points, True, each.id, "It gave a wrong value.", each.advice, "...")
            for each in known
        ] or [ExerciseResult(name, points, points, code=staff.sources[name])]
    for name, each in staff.lesson.manual.items():
        exercises.append(ExerciseResult(name, 0, each.points, bool(text), manual=True, text=text))
    return LessonResult(stem, "graded", staff.sheet.max_score, exercises=tuple(exercises))


def student(number):
    """An id and a name."""
    return f"u{7919 * number % 10007:05}", f"{TREES[number // 20]} {TREES[number % 20]}wood"


def made_up_class(out, size, resubmitter):
    """Writes the reports twice: with only one student's first try, and then with everyone."""
    rng, results, students = random.Random(size), [], list(map(student, range(size)))
    sheets, rules = [key(stem).sheet for stem in STEMS], late_rules(0.1, STEMS)
    first = result(
        STEMS[0], {"entropy": "nats", "label_entropy": key(STEMS[0]).mistakes.of("label_entropy")[0].id}, ""
    )
    published(grade(out, {receipt_of(*students[resubmitter]): first}, sheets, **rules))
    for (id, name), stem in product(students, STEMS):
        staff, luck = key(stem), rng.random()
        slips = {
            name: rng.choice(known[: rng.randint(1, 8)]).id
            for name in staff.names
            if (known := staff.mistakes.of(name)) and rng.random() < 0.25
        }
        work = result(stem, slips)
        if luck < 0.01:
            work = LessonResult(stem, "needs_review", work.max_score, "The notebook is cut off.")
        elif luck < 0.04:
            continue
        elif stem == STEMS[0]:
            save(out, mark(work, student=id, typed=rng.choice([0.5, 1, 2])))
        results.append((receipt_of(id, name, days_late=2 * (luck > 0.9)), work))
    roster = "id,name\n" + "".join(f"{id},{name}\n" for id, name in students)
    published(grade(out, results, sheets, roster, afresh=False, **rules))
