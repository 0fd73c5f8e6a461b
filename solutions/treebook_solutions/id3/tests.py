"""The hidden tests of 06_id3. Patterns are tables in digits: a word for each row, with the label last."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.random import Generator

from treebook.authoring import HiddenTests
from treebook.checking.expect import expect, require
from treebook.records import Leaf, Split
from treebook_solutions.extremes import (
    CLOSE_IDS,
    FAINT_TARGET,
    FINE_DIFFERENCE,
    LOOKALIKES,
    NUMERALS,
    ODD_INTEGERS,
    Cases,
    close_rivals,
    every_ranking,
    lookalike_wins,
    many_labels,
    narrow_wins,
    nearly_pure,
    twin_columns,
)

from .tests_cases import (
    NAMES,
    Case,
    best_attributes,
    counted,
    dress,
    from_columns,
    gain,
    judge,
    ladder,
    majorities,
    shuffled,
    symbols,
)

tests = HiddenTests()

# The middle attribute is the root. Two of its branches need the last attribute, which gains least at the root.
# Their majorities differ from each other and from their first rows.
BRANCHING = "0011 0000 1000 0110 0101 1101 1202 1212"
# Opposite majorities under the two values, with the minority first and last in each.
CONFLICTS = "01 00 00 00 01 10 11 11 11 11 10"
# Neither attribute gains anything alone.
XOR = "000 011 101 110"
# Six groups with the same mix, as in the visible check: the gain is 0 only up to rounding.
INDEPENDENT = " ".join(value + label for value in "012345" for label in "012")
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
    expect(predict(Leaf(steps.labels[0]), steps.row), steps.labels[0])


@tests.of("predict")
def shared_values(predict: Callable, rng: Generator) -> None:
    """Attributes can share their values, a Split can have one branch or many, and a row can hold more."""
    unasked, first, second = shuffled(rng, NAMES)[:3]
    a, b, c, *labels = symbols(rng, integers=False)
    # Labels can be spelt like values, too.
    inner = Split(second, {a: Leaf(b), b: Leaf(labels[0]), c: Leaf(labels[1])}, labels[2])
    tree = Split(first, {a: Leaf(c), b: Split(second, {a: Leaf(labels[3])}, labels[4]), c: inner}, labels[5])
    for values, label in (
        ((b, a, c), c),
        ((a, c, a), b),
        ((a, c, c), labels[1]),
        ((c, b, a), labels[3]),
        ((a, b, c), labels[4]),
    ):
        expect(predict(tree, dict(zip((unasked, first, second), values, strict=True))), label)


@tests.of("predict")
def unseen_values(predict: Callable, rng: Generator) -> None:
    """A value with no branch gets the default of the Split that asked, and no other row does."""
    steps = ladder(rng, 3)
    for rung in range(3):
        expect(predict(steps.tree(), steps.row_with(rung, "violet")), steps.defaults[rung])
    expect(predict(steps.tree(), steps.row), steps.labels[3])


@tests.inputs("predict")
def lookalikes_and_depth(rng: Generator) -> Cases:
    """A value takes only the branch that is spelt exactly like it, and a path can ask dozens of questions."""
    words = shuffled(rng, LOOKALIKES.tolist())
    tree: Leaf | Split = Split("cap", {word: Leaf(words[at - 1]) for at, word in enumerate(words)}, "elm")
    for value in (*words, "OAK", "oa"):
        yield tree, {"cap-color": None, "cap": value}
    for first, second, unseen in (NUMERALS.tolist(), CLOSE_IDS.tolist()):
        for value in (second, unseen):
            yield Split("cap", {first: Leaf("ash"), second: Leaf("")}, "elm"), {"cap": value}
    # One attribute is asked about twice.
    yield Split("cap", {words[0]: tree}, "ash"), {"cap": words[0]}
    row = {"cap": words[0]} | {f"cap-{depth}": int(rng.choice(ODD_INTEGERS)) for depth in range(55)}
    for attribute, value in list(row.items())[1:]:
        tree = Split(attribute, {5: Leaf("ash"), value: tree}, "fir")
    yield tree, row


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
    for case in (_uneven(rng, 2, 2), _uneven(rng, 2, 3, integers=True)):
        _expect_gain(information_gain, case)


@tests.of("information_gain")
def any_number_of_groups(information_gain: Callable, rng: Generator) -> None:
    """A column can have one value or many, and a table can have a single row."""
    for case in (_uneven(rng, 4, 3), _uneven(rng, 1, 2), dress(rng, "00")):
        _expect_gain(information_gain, case)


@tests.of("information_gain")
def repeated_groups(information_gain: Callable, rng: Generator) -> None:
    """Every group and label counts, also when they are equal in size or in mix, or when a group is pure."""
    for pattern in ("00 01 10 11 22 22 30", "00 11 20 31"):
        _expect_gain(information_gain, dress(rng, " ".join(shuffled(rng, pattern.split()))))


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


@tests.inputs("information_gain", tolerance=FINE_DIFFERENCE)
def large_tables(rng: Generator) -> Cases:
    """Values that look alike stay apart, the slightest gain counts, and so does each of a thousand rows."""
    for values, labels in (
        *twin_columns(rng),
        (rng.choice(LOOKALIKES, 90), rng.choice(LOOKALIKES, 90)),
        (rng.permutation(66) // 3 - 9, rng.choice(ODD_INTEGERS, 66)),
        (close_rivals(rng)[0][1], FAINT_TARGET),
        (np.append(rng.choice([1, 257], 1020), [9, 9]), many_labels(rng, 1022)),
    ):
        yield pd.DataFrame({"cap-color": values, "cap": labels}), "cap-color", "cap"


def _require_best(chosen: object, case: Case) -> None:
    require(chosen in best_attributes(case), "That is not a listed attribute with the largest gain.")


@tests.of("best_attribute")
def largest_gain(best_attribute: Callable, rng: Generator) -> None:
    """The largest gain wins, wherever it is listed and however many values it has. Of a tie, either does."""
    # The loser with four values has more branches than the winner, and gains more than the other loser.
    case = dress(rng, "0000 0100 1200 1300 0011 1111 0211 1301")
    worst, second, best = case.attributes
    table = case.table()
    for order in ([best, worst, second], [worst, best, second]):
        _require_best(best_attribute(table, order, case.target), case)
    # Two winners tie. Their many values would make them lose if the gain were divided by their own entropy.
    case = dress(rng, "0000 0110 1221 1330")
    _require_best(best_attribute(case.table(), case.attributes, case.target), case)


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
    slight = " ".join(f"0{word}" for word in SLIGHT.split())
    for case in (dress(rng, XOR), dress(rng, slight)):
        _require_best(best_attribute(case.table(), case.attributes, case.target), case)


@tests.of("best_attribute")
def close_contests(best_attribute: Callable, rng: Generator) -> None:
    """The slightest lead wins. Every row and attribute counts, however many, and whatever gaps lie elsewhere."""
    case = from_columns([*(column for pair in close_rivals(rng) for column in pair), FAINT_TARGET])
    table = case.with_gaps()
    first, second, third, fourth = case.attributes
    expect(best_attribute(table, [first, second], case.target), second)
    expect(best_attribute(table, [fourth, third], case.target), fourth)
    # The winner comes last of eleven, and has a value of its own for each row. The first gains over a bit.
    rows = np.arange(4)
    case = from_columns([np.minimum(rows, 2), *[0 * rows] * 9, rng.permutation(4), rows])
    expect(best_attribute(case.table(), case.attributes, case.target), case.attributes[-1])
    y = np.append(np.arange(500) < rng.integers(2, 9), [2] * 50)
    expect(
        best_attribute(pd.DataFrame({"early": y % 2, "late": y // 2, "y": y}), ["early", "late"], "y"), "late"
    )


@tests.of("commonest_label")
def clear_majority(commonest_label: Callable, rng: Generator) -> None:
    """The commonest label wins, wherever its rows stand and however it sorts."""
    # The winner is not in the first, middle or last row, the longest run or the commonest whole row.
    case = dress(rng, "01 10 33 22 22 40 01 50 63")
    names = sorted(set(case.giveaway()))
    winner = case.giveaway()[1]
    for name in (names[0], names[1], names[-1]):
        swap = {winner: name, name: winner}
        rows = [row | {case.target: swap.get(row[case.target], row[case.target])} for row in case.rows]
        expect(commonest_label(Case(rows, case.attributes, case.target).table(), case.target), name)
    for labels, winner in every_ranking(rng, np.array(names[:3])):
        expect(commonest_label(pd.DataFrame({case.target: labels}), case.target), winner)


@tests.of("commonest_label")
def ties_and_integers(commonest_label: Callable, rng: Generator) -> None:
    """Labels can be integers, a tie gives one of the tied labels, and one row is enough."""
    for pattern in ("00 01 02 01 02 03", "01 00 02 00 03", "01"):
        case = dress(rng, pattern, integers=True)
        label = commonest_label(case.excerpt(), case.target)
        require(label in majorities(case), "That is not a label that occurs most often.")


@tests.inputs("commonest_label")
def narrow_majorities(rng: Generator) -> Cases:
    """One row decides, between labels that look alike or among thousands, whatever gaps lie elsewhere."""
    for labels, winner in lookalike_wins(rng):
        yield pd.DataFrame({"cap": labels, "note": np.where(labels == winner, np.nan, 1)}), "cap"
    yield from ((pd.DataFrame({"cap": labels}), "cap") for labels in narrow_wins(rng))


def _grow(id3: Callable, case: Case, defaults: bool = False) -> None:
    judge(id3(case.table(), case.attributes, case.target), case, defaults)


@tests.of("id3")
def separate_branches(id3: Callable, rng: Generator) -> None:
    """Each node asks the best question for its own rows, whatever other branches have asked."""
    _grow(id3, dress(rng, BRANCHING))


@tests.of("id3")
def conflicting_rows(id3: Callable, rng: Generator) -> None:
    """Rows that no attribute is left to tell apart end in a Leaf with their commonest label."""
    case = dress(rng, CONFLICTS)
    _grow(id3, case)
    _grow(id3, Case(case.rows, [], case.target))


@tests.of("id3")
def zero_gain(id3: Callable, rng: Generator) -> None:
    """A node becomes a Leaf just when its best gain is `<= 1e-12`: `== 0` is too strict, and 1e-9 too loose."""
    for pattern in (XOR, INDEPENDENT):
        _grow(id3, dress(rng, pattern))
    # An attribute that never varies is no reason to stop while another gains.
    # Words and integers stand side by side, and each keeps its type.
    words, numbers = symbols(rng, integers=False)[:2], symbols(rng, integers=True)[:2]
    _grow(id3, from_columns([numbers, words[:1] * 2, numbers[::-1]]))
    # This gains about 8e-10 bits: more than smoothing could take away.
    size = int(rng.integers(85, 90))
    _grow(id3, from_columns(counted(size + 1, size, size, size - 1)))
    # Nor is it a reason to stop if the attribute that gains nothing is listed first.
    _grow(id3, from_columns([words[:1] * 2, numbers, numbers[::-1]]))


@tests.of("id3")
def own_defaults(id3: Callable, rng: Generator) -> None:
    """Each Split has the commonest label of its own rows as its default, and branches only for their values."""
    # The second attribute is the root. One branch has another majority, and lacks a value of the first.
    # At the root two labels tie, so either is its default.
    _grow(id3, dress(rng, "101 000 000 011 111 211 022 022 122 222"), defaults=True)


@lru_cache(maxsize=8)
def _large_cases(seed: int) -> list[tuple[Case, pd.DataFrame]]:
    rng = np.random.default_rng(seed)
    words, odd = rng.permutation(LOOKALIKES), nearly_pure(rng, 1100)
    # The last of the large table's rows are a group of their own, in which one odd row is outvoted.
    cases = [from_columns([words, np.roll(words, 1)]), from_columns([np.arange(1100) // 1050, odd])]
    return [(case, case.with_gaps()) for case in cases]


@tests.of("id3")
def large_tables_with_gaps(id3: Callable, rng: Generator) -> None:
    """A node can have many branches, one row in a thousand counts, and gaps in other columns do not matter."""
    for case, table in _large_cases(int(rng.integers(2**63))):
        judge(id3(table, case.attributes, case.target), case, defaults=True)


@tests.of("id3")
def deep_tree(id3: Callable, rng: Generator) -> None:
    """The tree grows until its leaves are pure, from integers too, and asks only about listed attributes."""
    # Each row but the last has a 1 in an attribute of its own, so they are asked about one by one.
    # The work grows with the square of the depth, and is most of what this lesson costs to grade.
    case = from_columns([*rng.permutation(np.eye(11, 12, dtype=int)), np.arange(12) // 11])
    judge(id3(case.excerpt(answer=case.giveaway()), case.attributes, case.target), case)
