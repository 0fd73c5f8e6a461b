"""The by-hand problems of 09_forest_regression: variance in a cut, variance in an average, and the bag."""

from collections.abc import Sequence
from math import sqrt

from treebook.problems import Dice, Entry, Problems, Sheet, Slip, figures, table
from treebook_solutions.bits_by_hand import Slips, gain, weighted

from . import answers

problems = Problems()

ONE_FEWER = Slip(
    "one_fewer", "This divides by n - 1. A node's variance divides by n, the number of its rows."
)
NOT_DIVIDED = Slip("not_divided", "That is the sum of the squares. Divide it by their number.")
DEVIATION = Slip("deviation", "That is the standard deviation. The variance takes no square root.")
AS_IF_INDEPENDENT = Slip(
    "as_if_independent", "That is for independent trees. The shared part is not divided by B."
)
WHOLE_OWN_PART = Slip("whole_own_part", "A tree's own part is only (1 - correlation) times its variance.")
VANISHES = Slip("vanishes", "More trees remove only each tree's own part. The shared part stays.")
REMAINS = Slip("remains", "That is the share that remains. Subtract it from 1.")
ALL_TREES = Slip(
    "all_trees", "That is the mean of all the trees. Use only those whose sample lacks this house."
)
NO_ROOT = Slip("no_root", "That is the mean squared error. Take its square root.")
ABSOLUTE = Slip(
    "absolute", "That is the mean size of the misses. Square them, take the mean, and then the root."
)
REVERSED = Slip("reversed", "Importance is the rise in the error: after the shuffle minus before it.")


def variance_of(values: Sequence[int]) -> tuple[float, str, Slips]:
    count = len(values)
    mean = sum(values) / count
    squares = [(value - mean) * (value - mean) for value in values]
    total, working = (
        sum(squares),
        f"The mean is {figures(mean)}, so ({' + '.join(map(figures, squares))}) / {count}",
    )
    slips: Slips = {NOT_DIVIDED: total, DEVIATION: sqrt(total / count)}
    # For two values, dividing by n - 1 is not dividing at all.
    return total / count, working, slips | ({ONE_FEWER: total / (count - 1)} if count > 2 else {})


@problems.form("own_prices")
def one_cut(dice: Dice, sheet: Sheet) -> None:
    areas, size = sorted(dice.shuffled(range(800, 3000, 100))[:6]), dice.choice([2, 4])
    prices = [dice.integer(1, 9) + 5 * (place >= size) for place in range(6)]
    sheet.require(sum(prices) % 3 == 0)
    sheet.say(
        f"A node holds six houses, and tries the cut area ≤ {areas[size - 1] + 50}.",
        table(("house", *range(1, 7)), [("area", *areas), ("price", *prices)]),
    )
    before, *sides = (
        sheet.part(f"The variance of the prices {where}.", *variance_of(values))
        for where, values in [
            ("in the node", prices),
            ("on the left", prices[:size]),
            ("on the right", prices[size:]),
        ]
    )
    after = sheet.part(
        "The weighted variance of the two sides.", *weighted([size, 6 - size], sides), tolerance=0.01
    )
    sheet.part("The variance reduction.", *gain(before, after), tolerance=0.01)


@problems.form("own_prices")
def averaging(dice: Dice, sheet: Sheet) -> None:
    mean, offsets = dice.integer(150, 400), [dice.integer(-25, 25) for _ in range(4)]
    prices = dice.shuffled(mean + offset for offset in [*offsets, -sum(offsets)])
    trees, shared = dice.choice([4, 5, 8, 10, 20]), dice.integer(15, 60) / 100
    sheet.say(
        f"A deep tree is grown on each of five training sets. For one house they predict {prices[0]}, {prices[1]}, "
        f"{prices[2]}, {prices[3]} and {prices[4]} thousand dollars."
    )
    one = sheet.part(
        "The variance of these predictions. Take it as a tree's variance.",
        *variance_of(prices),
        tolerance=0.05,
    )
    sheet.require(one > 50)
    sheet.part(
        f"The variance of the average of {trees} independent trees.",
        one / trees,
        f"{figures(one)} / {trees}",
        tolerance=0.05,
    )
    floor = sheet.part(
        f"The variance of the average of endlessly many trees, if any two have the correlation {shared}.",
        shared * one,
        f"Only the shared part is left: {shared} × {figures(one)}",
        {VANISHES: 0},
        tolerance=0.05,
    )
    forest = sheet.part(
        f"The variance of the average of {trees} trees with that correlation.",
        floor + (1 - shared) * one / trees,
        f"{figures(floor)} + {figures(1 - shared)} × {figures(one)} / {trees}",
        {AS_IF_INDEPENDENT: one / trees, WHOLE_OWN_PART: floor + one / trees},
        tolerance=0.05,
    )
    asks, working = (
        "The share of a tree's variance, from 0 to 1, that this forest removes.",
        f"1 - {figures(forest)} / {figures(one)}",
    )
    sheet.part(asks, 1 - forest / one, working, {REMAINS: forest / one})


@problems.form("own_prices")
def out_of_bag(dice: Dice, sheet: Sheet) -> None:
    houses, prices = (1, 2, 3), [10 * dice.integer(15, 40) for _ in range(3)]
    # No house is out of bag for every tree, or for just one.
    lacking = dice.shuffled([(1,), (2,), (3,), (1, 2), (1, 3), (2, 3)])[:5]
    kept = [[house for house in houses if house not in out] for out in lacking]
    samples = [sorted([*each, *(dice.choice(each) for _ in range(3 - len(each)))]) for each in kept]
    guesses = [[price + dice.integer(-40, 40) for price in prices] for _ in lacking]
    shuffled = dice.integer(35, 80)
    rows = [(t, ", ".join(map(str, samples[t])), *guesses[t]) for t in range(5)]
    sheet.say(
        f"Houses 1, 2 and 3 sold for {prices[0]}, {prices[1]} and {prices[2]} thousand dollars. Here is a forest's "
        "bootstrap sample for each tree, and what each tree predicts.",
        table(("tree", "its sample", "house 1", "house 2", "house 3"), rows),
    )
    misses = []
    for house, price in zip(houses, prices, strict=True):
        fair, every = [t for t in range(5) if house in lacking[t]], [each[house - 1] for each in guesses]
        working = f"It is out of bag for trees {', '.join(map(str, fair))}: "
        working += f"({' + '.join(str(every[t]) for t in fair)}) / {len(fair)}"
        asks, mean = f"The out-of-bag prediction for house {house}.", sum(every[t] for t in fair) / len(fair)
        misses.append(
            abs(sheet.part(asks, mean, working, {ALL_TREES: sum(every) / 5}, tolerance=0.05) - price)
        )
    squared = sum(miss * miss for miss in misses) / 3
    working = f"sqrt(({' + '.join(f'{figures(miss)}²' for miss in misses)}) / 3)"
    error = sheet.part(
        "The out-of-bag error.",
        sqrt(squared),
        working,
        {NO_ROOT: squared, ABSOLUTE: sum(misses) / 3},
        tolerance=0.05,
    )
    asks = f"The permutation importance of area, if shuffling that column makes this error {shuffled}."
    sheet.part(
        asks, shuffled - error, f"{shuffled} - {figures(error)}", {REVERSED: error - shuffled}, tolerance=0.05
    )


@problems.chain
def five_houses(entry: Entry) -> None:
    (whole, before), (side, left), (both, _), (last, _) = answers.price_cut_by_hand.items()
    before, left = entry("price_cut_by_hand", whole, before), entry("price_cut_by_hand", side, left)
    # The right side, 6 and 8, has the variance 1.
    entry("price_cut_by_hand", last, before - entry("price_cut_by_hand", both, 3 / 5 * left + 2 / 5))
