"""The hidden tests of 06_id3. Patterns are tables in digits: a word for each row, with the label last."""

from collections.abc import Callable

from numpy.random import Generator

from treebook.checking.expect import expect, require
from treebook.lessons.id3 import require_tree
from treebook_grader.hidden.id3_cases import (
    Case,
    best_attributes,
    dress,
    gain,
    judge,
    ladder,
    majorities,
    random_pattern,
)
from treebook_grader.keys import HiddenTests

tests = HiddenTests()

# The middle attribute is the root. Two of its branches need the first attribute, and one needs the third.
# Their majorities differ from one another, from the root's, and from their first rows.
BRANCHING = "1001 0000 0010 1100 0101 0111 0211 0200 1200 0302 1312 0312 1302 0302 0302"
# The label is the AND of three attributes. The last is the root, and the other two tie below it.
ALL_THREE = "0000 1100 1100 1010 0110 1111"
# Opposite majorities under the two values, with the minority first and last in each.
CONFLICTS = "01 00 00 00 01 10 11 11 11 11 10"
# The middle attribute is the root. Under one value the other two form an XOR, and the other value is pure.
XOR_BRANCH = "0000 0011 1001 1010 0102 0112 1102 1112"
# Both groups are a third and two thirds, so the gain is 0 only up to rounding.
INDEPENDENT = "00 01 01 10 11 11 11 11 10"
# A gain of 0.002 bits is still a gain.
SLIGHT = " ".join(["00"] * 5 + ["01"] * 4 + ["10"] * 4 + ["11"] * 4)


@tests.of("predict")
def follows_branches(predict: Callable, rng: Generator) -> None:
    """A row follows its own values down to a leaf, however deep that lies."""
    for rungs in (1, 4):
        steps = ladder(rng, rungs)
        expect(predict(steps.tree(), steps.row), steps.labels[rungs])
        for rung in range(rungs):
            expect(predict(steps.tree(), steps.row_with(rung, steps.exits[rung])), steps.labels[rung])


@tests.of("predict")
def integer_trees(predict: Callable, rng: Generator) -> None:
    """Values and labels can be integers, 0 included, and a tree can be a lone Leaf."""
    steps = ladder(rng, 2, integers=True)
    expect(predict(steps.tree(), steps.row_with(0, steps.exits[0])), steps.labels[0])
    expect(predict(steps.tree(), steps.row), steps.labels[2])
    expect(predict(steps.tree(depth=0), steps.row), steps.defaults[0])


@tests.of("predict")
def unseen_values(predict: Callable, rng: Generator) -> None:
    """A value with no branch gets the default of the Split that asked, and no other row does."""
    steps = ladder(rng, 3)
    for rung in range(3):
        expect(predict(steps.tree(), steps.row_with(rung, "violet")), steps.defaults[rung])
    expect(predict(steps.tree(), steps.row), steps.labels[3])


def _uneven(rng: Generator, values: int, labels: int, integers: bool = False) -> Case:
    """Two columns that depend on each other. The first group is the largest and holds every label."""
    words = [f"0{label}" for label in range(labels)] + ["00"] * int(rng.integers(3, 7))
    for value in range(1, values):
        words += [f"{value}{value % labels}"] * int(rng.integers(2, 4)) + [f"{value}{(value + 1) % labels}"]
    return dress(rng, " ".join(rng.permutation(words)), integers)


def _expect_gain(information_gain: Callable, case: Case) -> None:
    [attribute] = case.attributes
    expect(information_gain(case.table(), attribute, case.target), gain(case.rows, attribute, case.target))


@tests.of("information_gain")
def two_groups(information_gain: Callable, rng: Generator) -> None:
    """The gain is the target's entropy minus its groups' entropies, weighted by size, in bits."""
    for case in (_uneven(rng, 2, 2), _uneven(rng, 2, 2, integers=True)):
        _expect_gain(information_gain, case)


@tests.of("information_gain")
def any_number_of_groups(information_gain: Callable, rng: Generator) -> None:
    """A column can have one value or many, and a table can have a single row."""
    for case in (_uneven(rng, 4, 3), _uneven(rng, 1, 2), dress(rng, "00")):
        _expect_gain(information_gain, case)


@tests.of("information_gain")
def part_of_a_table(information_gain: Callable, rng: Generator) -> None:
    """Only the two named columns matter: not their places, the row numbers, or gaps elsewhere."""
    case = _uneven(rng, 3, 2)
    [attribute] = case.attributes
    # The gaps cover one label, so that dropping their rows is sure to change the gain.
    labels = case.giveaway()
    notes = [None if label == labels[0] else f"note {row}" for row, label in enumerate(labels)]
    got = information_gain(case.excerpt(note=notes), attribute, case.target)
    expect(got, gain(case.rows, attribute, case.target))


def _require_best(chosen: object, case: Case) -> None:
    require(chosen in best_attributes(case), "That is not a listed attribute with the largest gain.")


@tests.of("best_attribute")
def largest_gain(best_attribute: Callable, rng: Generator) -> None:
    """The largest gain wins, whether it is listed first, last or in between."""
    # The loser with four values has more branches than the winner, and gains more than the other loser.
    case = dress(rng, "0000 0100 1200 1300 0011 1111 0211 1301")
    worst, second, best = case.attributes
    table = case.table()
    for order in ([best, worst, second], [worst, best, second], [second, worst, best]):
        _require_best(best_attribute(table, order, case.target), case)


@tests.of("best_attribute")
def listed_attributes(best_attribute: Callable, rng: Generator) -> None:
    """Only the listed attributes compete, and the list can hold just one."""
    case = dress(rng, BRANCHING, integers=True)
    table = case.excerpt(answer=case.giveaway())
    for offered in (case.attributes, case.attributes[:1]):
        _require_best(best_attribute(table, offered, case.target), Case(case.rows, offered, case.target))


@tests.of("best_attribute")
def small_gains(best_attribute: Callable, rng: Generator) -> None:
    """A small gain beats none, and when every gain is 0 one of the attributes is still chosen."""
    slight = " ".join(f"0{word[0]}0{word[1]}" for word in SLIGHT.split())
    for case in (dress(rng, "000 011 101 110"), dress(rng, slight)):
        _require_best(best_attribute(case.table(), case.attributes, case.target), case)


@tests.of("commonest_label")
def clear_majority(commonest_label: Callable, rng: Generator) -> None:
    """The commonest label wins, wherever its rows stand and however it sorts."""
    case = dress(rng, "00 01 01 02")
    first, middle, last = sorted(set(case.giveaway()))
    for labels in ([first, middle, middle, last], [last, first, first, middle]):
        rows = [row | {case.target: label} for row, label in zip(case.rows, labels, strict=True)]
        expect(commonest_label(Case(rows, case.attributes, case.target).table(), case.target), labels[1])


@tests.of("commonest_label")
def ties_and_integers(commonest_label: Callable, rng: Generator) -> None:
    """Labels can be integers, a tie gives one of the tied labels, and one row is enough."""
    for case in (dress(rng, "00 01 02 01 02 03", integers=True), dress(rng, "00")):
        label = commonest_label(case.excerpt(), case.target)
        require(label in majorities(case), "That is not a label that occurs most often.")


def _grow(id3: Callable, case: Case, defaults: bool = False) -> None:
    judge(id3(case.table(), case.attributes, case.target), case, defaults)


@tests.of("id3")
def separate_branches(id3: Callable, rng: Generator) -> None:
    """Each node asks the best question for its own rows, whatever other branches have asked."""
    _grow(id3, dress(rng, BRANCHING))


@tests.of("id3")
def deep_tree(id3: Callable, rng: Generator) -> None:
    """The tree grows until its leaves are pure, from integers too, and asks only about listed attributes."""
    case = dress(rng, ALL_THREE, integers=True)
    judge(id3(case.excerpt(answer=case.giveaway()), case.attributes, case.target), case)


@tests.of("id3")
def conflicting_rows(id3: Callable, rng: Generator) -> None:
    """Rows that no attribute is left to tell apart end in a Leaf with their commonest label."""
    case = dress(rng, CONFLICTS)
    _grow(id3, case)
    _grow(id3, Case(case.rows, [], case.target))


@tests.of("id3")
def zero_gain(id3: Callable, rng: Generator) -> None:
    """A node becomes a Leaf when its best gain is at most 1e-12, but not when the gain is merely small."""
    for pattern in (XOR_BRANCH, INDEPENDENT):
        _grow(id3, dress(rng, pattern))
    # A second attribute that never varies keeps this from also testing an empty list.
    _grow(id3, dress(rng, " ".join(f"{word[0]}0{word[1]}" for word in SLIGHT.split())))


@tests.of("id3")
def own_defaults(id3: Callable, rng: Generator) -> None:
    """Each Split has the commonest label of its own rows as its default, and branches only for their values."""
    # The second attribute is the root. One branch has another majority, and lacks a value of the first.
    _grow(id3, dress(rng, "101 000 000 000 101 011 111 211 011 011"), defaults=True)


@tests.of("id3")
def any_table(id3: Callable, rng: Generator) -> None:
    """Every node follows the rules on a table drawn at random."""
    # The fixed row makes sure that the root has something to gain.
    _grow(id3, dress(rng, f"303 {random_pattern(rng, 9, 2, 3, 3)}"))


@tests.of("cut_back")
def every_depth(cut_back: Callable, rng: Generator) -> None:
    """Splits above the depth stay as they are, and each Split at it becomes a Leaf of its own default."""
    steps = ladder(rng, 4)
    for depth in (1, 2, 3):
        require_tree(cut_back(steps.tree(), depth), steps.tree(depth))


@tests.of("cut_back")
def extremes(cut_back: Callable, rng: Generator) -> None:
    """Depth 0 leaves one Leaf, and a tree or Leaf that is short enough does not change."""
    steps = ladder(rng, 2, integers=True)
    for depth in (0, 2, 3):
        require_tree(cut_back(steps.tree(), depth), steps.tree(depth))
    for depth in (0, 1):
        require_tree(cut_back(steps.tree(0), depth), steps.tree(0))
