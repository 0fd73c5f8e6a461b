"""Whether planted copies are found, whether students who work alone are left alone, and how long comparing takes."""

import random
import sys
import time
from itertools import combinations

from treebook_grader.copying.comparison import similar_pairs
from treebook_grader.lessons.loading import ROOT, Course

sys.path.insert(0, str(ROOT / "tests"))
from made_up_students import STEM, disguised, filled, honest_class, traced

course = Course()
key = course[STEM]
SEED = int(sys.argv[1]) if sys.argv[1:] else 0
TRIALS = 30


def pairs(grades):
    return {frozenset((pair.a.id, pair.b.id)) for pair in similar_pairs(grades)}


def trace_all(students):
    return [traced(key, student, cells) for student, cells in students.items()]


def false_pairs(everyone):
    print("| Students who work alone | Classes | Pairs listed |\n|---|---|---|")
    for size in (3, 12, 30, 300, 1000, 3000):
        classes = [everyone[start : start + size] for start in range(0, len(everyone), size)]
        print(f"| {size} | {len(classes)} | {sum(len(pairs(each)) for each in classes)} |", flush=True)


def planted(students, everyone):
    rng = random.Random(SEED)
    ways = {
        "The same file": lambda cells: [cells],
        "A ring of five, the same file": lambda cells: [cells] * 4,
        "New variables and comments": lambda cells: [disguised(key, cells, rng)],
        "A ring of five, each with new variables and comments": lambda cells: [
            disguised(key, cells, rng) for _ in range(4)
        ],
        "New variables, comments and written answer": lambda cells: [disguised(key, cells, rng, True)],
    }
    print(f"\n| Found whole, of {TRIALS} | Class of 3 (6 for a ring) | Of 12 | Of 300 |\n|---|---|---|---|")
    for way, copy in ways.items():
        found = []
        for size in (3, 12, 300):
            found.append(0)
            for start in rng.sample(range(len(everyone) - size), TRIALS):
                source = everyone[start].receipt.student.id
                copies = {f"copy{n}": cells for n, cells in enumerate(copy(students[source]))}
                listed = pairs([*everyone[start : start + max(2, size - len(copies))], *trace_all(copies)])
                found[-1] += listed >= set(map(frozenset, combinations([source, *copies], 2)))
        print(f"| {way} | {' | '.join(map(str, found))} |", flush=True)


def other_lessons():
    """Each style in other_answers/ beside the reference and the lesson's other styles, with no written answer."""
    rng, found, tried, false = random.Random(SEED), 0, 0, 0
    for each in course:
        paths = sorted((each.folder.path / "other_answers").glob("*.py"))
        first = next(iter(each.parameters))
        styles = {path.stem: filled(each, {first: path.read_text()}) for path in paths}
        others = [traced(each, name, cells) for name, cells in styles.items()]
        others.append(traced(each, "reference", filled(each, each.sources)))
        false += len(pairs(others))
        for name, cells in styles.items() if each.questions else ():
            tried += 1
            copy = traced(each, "copy", disguised(each, cells, rng))
            found += frozenset((name, "copy")) in pairs([*others, copy])
    print(
        f"\nCode alone, in every lesson: {found} of {tried} disguised copies found, and {false} false pairs."
    )


if __name__ == "__main__":
    students = honest_class(key, 10_000, SEED)
    began = time.process_time()
    everyone = trace_all(students)
    print(f"Traces take {(time.process_time() - began) / len(students) * 1000:.1f} ms of CPU a notebook.\n")
    print("| Students | CPU to compare |\n|---|---|")
    for size in (300, 1000, 3000, 10_000):
        began = time.process_time()
        listed = pairs(everyone[:size])
        print(f"| {size} | {time.process_time() - began:.2f} s |")
    print(f"\nPairs listed among all {len(everyone):,}: {len(listed)}.\n")
    false_pairs(everyone[:3000])
    planted(students, everyone[:3000])
    other_lessons()
