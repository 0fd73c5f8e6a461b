"""The by-hand problems of 11_gradient_boosting: two rounds for prices, a round under way, and one for classes."""

from collections.abc import Sequence
from math import exp, log

from treebook.problems import Dice, Entry, Problems, Sheet, Slip, figures, table

problems = Problems()

BACKWARDS = Slip("backwards", "The sign is wrong. A residual is the truth minus the prediction.")
SUMMED = Slip("summed", "That is the total of the residuals. A leaf holds their mean.")
NO_RATE = Slip("no_rate", "The whole leaf was added. Multiply it by the rate first.")
STALE = Slip("stale", "Those are the residuals of round 1. Work them out again from the new predictions.")
NO_HALF = Slip("no_half", "That is the mean of the squares. The squared loss is half of it.")
SHARE = Slip("share", "That is the probability of label 1. The start is a score: the logarithm of the odds.")
OTHER_LOG = Slip("other_log", "A score uses the natural logarithm, ln.")
OTHER_LABEL = Slip("other_label", "That is the probability of label 0. The sigmoid has exp(-score) in it.")
NO_SIGMOID = Slip("no_sigmoid", "That is the label minus the score. Subtract the probability.")

NAMES = "ABCDEFGH"


def added(numbers: Sequence[float]) -> str:
    return " + ".join(map(figures, numbers)).replace("+ -", "- ")


def ask_leaf(sheet: Sheet, asks: str, residuals: Sequence[float], stale: float | None = None) -> float:
    leaf = sum(residuals) / len(residuals)
    slips: dict[Slip, float | list[float]] = {BACKWARDS: -leaf, SUMMED: sum(residuals)}
    if stale is not None:
        slips[STALE] = stale
    return sheet.part(asks, leaf, f"The mean residual is ({added(residuals)}) / {len(residuals)}", slips)


def ask_step(sheet: Sheet, asks: str, before: float, rate: float, leaf: float) -> float:
    working = f"{figures(before)} + {rate} × ({figures(leaf)})"
    return sheet.part(asks, before + rate * leaf, working, {NO_RATE: before + leaf})


def ask_loss(sheet: Sheet, asks: str, residuals: Sequence[float]) -> None:
    squares = [residual * residual for residual in residuals]
    mean = sum(squares) / len(squares)
    sheet.part(asks, mean / 2, f"({added(squares)}) / {len(squares)} / 2", {NO_HALF: mean})


@problems.form("own_boosting")
def two_rounds(dice: Dice, sheet: Sheet) -> None:
    areas = sorted(dice.shuffled(range(800, 3000, 200))[:5])
    prices, rate = sorted(dice.shuffled(range(1, 20))[:5]), dice.choice([0.2, 0.3, 0.4, 0.6])
    sheet.say(
        f"Boost these houses for two rounds, with a learning rate of {rate}. Tree 1 asks whether the area is at "
        f"most {areas[2] + 100}, and tree 2 whether it is at most {areas[1] + 100}. Yes goes left.",
        table(("house", *NAMES[:5]), [("area", *areas), ("price", *prices)]),
    )
    start = sheet.part("The start.", sum(prices) / 5, f"({added(prices)}) / 5")
    residuals = [price - start for price in prices]
    left = ask_leaf(sheet, "The left leaf of tree 1.", residuals[:3])
    small = ask_step(sheet, "The prediction for A after round 1.", start, rate, left)
    remaining = [price - small for price in prices[:2]]
    second = ask_leaf(sheet, "The left leaf of tree 2.", remaining, stale=sum(residuals[:2]) / 2)
    ask_step(sheet, "The prediction for A after round 2.", small, rate, second)


@problems.form("own_boosting")
def under_way(dice: Dice, sheet: Sheet) -> None:
    areas = sorted(dice.shuffled(range(800, 3000, 200))[:4])
    before, rate = sorted(dice.shuffled(range(8, 30))[:4]), dice.choice([0.2, 0.4, 0.6])
    sign = dice.choice([-1, 1])
    residuals = [side * sign * dice.integer(1, 6) for side in (-1, -1, 1, 1)]
    prices = [prediction + residual for prediction, residual in zip(before, residuals, strict=True)]
    sheet.say(
        f"Boosting is under way, with a learning rate of {rate}. Here are four houses and their predictions so "
        f"far. The next tree is fitted to them alone. It asks whether the area is at most {areas[1] + 100}, "
        "and yes goes left.",
        table(("house", *NAMES[:4]), [("area", *areas), ("price", *prices), ("prediction", *before)]),
    )
    ask_loss(sheet, "The squared loss now: half the mean of the squared residuals.", residuals)
    left = ask_leaf(sheet, "The tree's left leaf.", residuals[:2])
    right = ask_leaf(sheet, "Its right leaf.", residuals[2:])
    first = ask_step(sheet, "The new prediction for A.", before[0], rate, left)
    after = [first, before[1] + rate * left, before[2] + rate * right, before[3] + rate * right]
    remaining = [price - prediction for price, prediction in zip(prices, after, strict=True)]
    ask_loss(sheet, "The squared loss after this round.", remaining)


@problems.form("own_boosting")
def classes(dice: Dice, sheet: Sheet) -> None:
    count, on_left, rate = dice.integer(6, 8), dice.integer(3, 4), dice.choice([0.5, 1.5, 2])
    masses = sorted(dice.shuffled(range(3000, 6000, 200))[:count])
    labels, row = [dice.integer(0, 1) for _ in range(count)], dice.integer(0, on_left - 1)
    ones, name = sum(labels), NAMES[row]
    sheet.require(1 < ones < count - 1, 2 * ones != count)
    sheet.say(
        f"Boost these penguins for one round on the log loss, with a learning rate of {rate}. The tree asks "
        f"whether the mass is at most {masses[on_left - 1] + 100}, and yes goes left.",
        table(("penguin", *NAMES[:count]), [("mass", *masses), ("label", *labels)]),
    )
    odds, share = ones / (count - ones), ones / count
    start = sheet.part(
        "The start, which is a score.",
        log(odds),
        f"ln({ones} / {count - ones})",
        {SHARE: share, OTHER_LOG: [log(odds) / log(2), log(odds) / log(10)]},
    )
    # The share is the sigmoid of the right start. After a slip, it is the student's start that counts.
    chance = share if abs(start - log(odds)) < 0.01 else 1 / (1 + exp(-start))
    leaf = ask_leaf(sheet, "The tree's left leaf.", [label - chance for label in labels[:on_left]])
    score = ask_step(sheet, f"The new score of {name}.", start, rate, leaf)
    chance = sheet.part(
        f"The probability of label 1 that the model now gives {name}.",
        1 / (1 + exp(-score)),
        f"1 / (1 + exp({figures(-score)}))",
        {OTHER_LABEL: 1 / (1 + exp(score))},
    )
    sheet.part(
        f"The residual of {name} for the next round.",
        labels[row] - chance,
        f"{labels[row]} - {figures(chance)}",
        {BACKWARDS: chance - labels[row], NO_SIGMOID: labels[row] - score},
    )


@problems.chain
def four_houses(entry: Entry) -> None:
    name = "two_rounds_by_hand"
    start = entry(name, "start", (2 + 3 + 7 + 10) / 4)
    left = entry(name, "left leaf of tree 1", (2 + 3) / 2 - start)
    small = entry(name, "prediction for A after round 1", start + left / 2)
    # C and D are not asked for after round 1. A slip in the step of A may have been made in theirs too.
    larges = [start + ((7 + 10) / 2 - start) / 2, 2 * start - small]
    second = entry(name, "left leaf of tree 2", *((2 + 3 + 7 - 2 * small - large) / 3 for large in larges))
    entry(name, "prediction for C after round 2", *(large + second / 2 for large in larges))
    entry(name, "prediction for D after round 2", *(large + (10 - large) / 2 for large in larges))


@problems.chain
def best_step(entry: Entry) -> None:
    step = entry("step_by_hand", "best step", log(9) / 2)
    entry("step_by_hand", "loss after the best step", 0.1 * exp(step) + 0.9 * exp(-step))
