"""Every form of every lesson's problems, over many draws."""

import math
import operator
import sys
from dataclasses import replace

import pytest

from course_cases import COURSE, each_lesson, key
from treebook.checking.seals import is_close
from treebook.judging.by_hand import examine_by_hand
from treebook.problems import Dice, Sheet
from treebook_grader.grading.error_carried_forward import OpenKey, chained_key, follow
from treebook_grader.study import practice
from typed_cells import checked

DRAWS = 30
each_kind = pytest.mark.parametrize(
    ("staff", "name"),
    [pytest.param(staff, name, id=name) for staff in COURSE for name in sorted(staff.problems.forms)],
)


class Whole(int):
    """Its quotients are kept to three decimals."""


class Rounded(float):
    """A calculator's result as a student copies it down."""

    def __new__(cls, number):
        return super().__new__(cls, round(float(number), 3))


def copied(operate, is_reflected):
    def method(*numbers):
        exact = [int(each) if isinstance(each, int) else round(float(each), 3) for each in numbers]
        result = operate(*exact[:: -1 if is_reflected else 1])
        return Whole(result) if isinstance(result, int) else Rounded(result)

    return lambda *numbers: method(*numbers) if isinstance(numbers[-1], int | float) else NotImplemented


for kind in (Whole, Rounded):
    kind.__neg__ = copied(operator.neg, False)
    for word in ("add", "sub", "mul", "truediv", "pow"):
        setattr(kind, f"__{word}__", copied(getattr(operator, word), False))
        setattr(kind, f"__r{word}__", copied(getattr(operator, word), True))


class WrittenDice(Dice):
    def integer(self, low, high):
        return Whole(super().integer(int(low), int(high)))


class WrittenSheet(Sheet):
    def part(self, *arguments, **options):
        return Rounded(super().part(*arguments, **options))


def marked(problem, numbers):
    exercise = replace(key("01_entropy").lesson.exercises["own_entropy"], entries=tuple(problem.answers))
    return examine_by_hand(exercise, numbers, OpenKey(problem, numbers))


def review_carried(staff, exercise, values):
    return examine_by_hand(exercise, values[exercise.name], chained_key(staff, exercise, values))


def problems_of(staff, name, count=DRAWS):
    return [replace(staff.batch, name="test").numbered(name, number) for number in range(count)]


@each_kind
@pytest.mark.parametrize("logarithm", [math.log2, math.log, math.log10])
def test_working_to_three_decimals_passes(staff, name, logarithm, monkeypatch):
    problems = problems_of(staff, name)
    keys = {word: lambda x, word=word: Rounded(getattr(math, word)(x)) for word in ("log", "exp", "sqrt")}
    keys["log2"] = lambda x: Rounded(logarithm(x)) / Rounded(logarithm(2))
    for module in [each for path, each in [*sys.modules.items()] if path.endswith((".problems", "_by_hand"))]:
        for word in keys.keys() & vars(module).keys():
            monkeypatch.setattr(module, word, keys[word])
    sheets = [WrittenSheet({}) for _ in problems]
    for problem, sheet in zip(problems, sheets, strict=True):
        problem.form(WrittenDice(problem.throw), sheet)
    monkeypatch.undo()
    for problem, sheet in zip(problems, sheets, strict=True):
        numbers = {part.name: round(part.value, 3) for part in sheet.parts}
        assert marked(problem, numbers).passed, (numbers, problem.worked)


@each_kind
def test_each_slip_is_named_and_costs_one_part(staff, name):
    for problem in problems_of(staff, name, 12):
        for part in problem.sheet.parts:
            for slip, value in part.slips:
                assert not is_close(round(value, 2), part.value, part.tolerance) or abs(value) < 0.1
                made = {part.name: value}
                result = marked(problem, {n: p.value for n, p in follow(problem.solve, made).items()} | made)
                lost = [line.label for line in result.lines if not line.passed]
                assert (lost, result.advice.mistake) == ([part.name], slip.id), problem.worked


@each_lesson
def test_fixed_answers_carry_a_tenth_at_most_and_every_lesson_has_practice(lesson):
    fixed = [
        each.points
        for each in lesson.automatic.values()
        if not (each.is_code or each.kind.name == "own_numbers")
    ]
    assert sum(fixed) <= lesson.max_score / 10 + 1e-9
    assert ".check(" in repr(practice(lesson.topic, 1))
    staff = key(lesson.stem)
    assert staff.drawn_names or lesson.stem == "00_start"
    for name in staff.drawn_names:
        assert len({problem.question for problem in problems_of(staff, name)}) >= DRAWS - 1


@each_lesson
def test_a_format_1_notebook_keeps_its_points(lesson):
    for old in (each for each in key(lesson.stem).editions.values() if each.edition.format == 1):
        assert {name: worth for name, worth in old.lesson.points.items() if worth} == old.edition.points
        assert old.lesson.max_score == lesson.max_score
        assert key(lesson.stem).for_notebook([replace(c, id="") for c in old.edition.cells]) is old


@each_lesson
def test_chains_agree_with_the_answers(lesson):
    staff = key(lesson.stem)

    def entry(name, row, value, *_others):
        right = getattr(staff.reference, name)
        assert value == pytest.approx(right[row] if isinstance(right, dict) else right, abs=1e-4)
        return value

    for chain in staff.problems.chains:
        chain(entry)


def test_a_slip_in_the_first_adaboost_round_costs_once():
    staff, weights, values, bound = key("07_adaboost"), dict.fromkeys("ABCDEFGHIJ", 0.1), {}, 1
    for t, missed in enumerate(["FGH", "CDE", "ABI"]):
        error = sum(weights[point] for point in missed)
        alpha = round(math.log((1 - error) / error) / (2 if t else 1), 3)
        weights = {p: w * math.exp(alpha if p in missed else -alpha) for p, w in weights.items()}
        z = round(sum(weights.values()), 3)
        weights, bound = {point: round(weight / z, 3) for point, weight in weights.items()}, bound * z
        values |= {
            f"round_{t}_numbers": {"error": error, "alpha": alpha, "Z": z},
            f"round_{t}_weights": weights,
        }
    values = {name: value for name, value in values.items() if name in staff.names} | {
        "three_round_bound": bound
    }
    reviews = {name: review_carried(staff, staff.lesson.exercises[name], values) for name in values}
    lost = [(name, line.label) for name, each in reviews.items() for line in each.lines if not line.passed]
    assert lost == [("round_0_numbers", "alpha")] and reviews["round_0_numbers"].advice.mistake == "no_half"


@pytest.mark.parametrize(
    ("left", "weighted", "gain", "is_right"),
    [
        (0.219, 0.175, 0.005, True),
        (0.218, 0.174, 0.006, True),
        (0.219, 0.175, 0.004, False),
        (0.22, 0.176, 0.004, False),
    ],
)
def test_a_small_gain_must_be_right_to_three_decimals(left, weighted, gain, is_right):
    staff, values = key("05_impurity"), {"thousand_rows_gini": [0.18, left, weighted, gain]}
    exercise = staff.lesson.exercises["thousand_rows_gini"]
    assert checked(exercise.name, values).passed == review_carried(staff, exercise, values).passed == is_right


def test_dice_fall_the_same_way_on_every_python():
    dice = Dice("a seed")
    thrown = (dice.integer(1, 1000), dice.shuffled(range(9)), dice.split(100, 4, least=5), dice.choice("abc"))
    assert thrown == (398, [6, 0, 8, 7, 2, 5, 1, 3, 4], [6, 61, 23, 10], "c")
