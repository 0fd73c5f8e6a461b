"""The by-hand problems of 07_adaboost: one round from unequal weights, and what comes of it."""

from collections.abc import Iterable
from math import exp, log, sqrt

import numpy as np

from treebook.problems import Dice, Entry, Problems, Sheet, Slip, figures, table

from . import answers
from . import mistakes_by_hand as advice

problems = Problems()

NO_HALF, OTHER_LOG = Slip("no_half", advice.NO_HALF), Slip("other_log", advice.OTHER_LOG)
UPSIDE_DOWN, COUNTS_RIGHT = Slip("upside_down", advice.UPSIDE_DOWN), Slip("counts_right", advice.COUNTS_RIGHT)
NOT_NORMALISED, BACKWARDS = Slip("not_normalised", advice.NOT_NORMALISED), Slip("backwards", advice.BACKWARDS)
ONE_SIDED = Slip("one_sided", advice.ONE_SIDED)
UNWEIGHTED = Slip(
    "unweighted", "That is the share of the points that are wrong. The error adds up their weights."
)
WORSE_STUMP = Slip("worse_stump", "That is the other stump. The better one has the smaller weighted error.")
OLD_WEIGHTS = Slip("old_weights", "Those are this round's weights. The next round uses the new ones.")
WRONG_SIDE = Slip(
    "wrong_side", "This round's stump was given the wrong vote. See which side the new point is on."
)
EQUAL_SAY = Slip("equal_say", "That counts each vote once. Count each one alpha times.")
LETTERS = "ABCDEFG"


def ask_error(sheet: Sheet, asks: str, weights: dict[str, float], missed: list[str], name: str = "") -> float:
    error = sum(weights[point] for point in missed)
    sheet.require(0.145 < error < 0.415)
    working = (
        f"It is wrong on {' and '.join(missed)}: {' + '.join(figures(weights[point]) for point in missed)}"
    )
    slips = {COUNTS_RIGHT: 1 - error, UNWEIGHTED: len(missed) / len(weights)}
    return sheet.part(asks, error, working, {**slips}, name=name)


def ask_alpha(sheet: Sheet, asks: str, error: float, name: str = "") -> float:
    alpha = log((1 - error) / error) / 2
    working = f"ln({figures(1 - error)} / {figures(error)}) / 2"
    others = [alpha / log(2), alpha / log(10)]
    return sheet.part(
        asks, alpha, working, {NO_HALF: 2 * alpha, OTHER_LOG: others, UPSIDE_DOWN: -alpha}, name=name
    )


def ask_z(sheet: Sheet, asks: str, error: float, alpha: float, name: str = "") -> float:
    up, down = exp(alpha), exp(-alpha)
    working = (
        f"The wrong points are multiplied by exp(alpha) = {figures(up)}, and the right ones by exp(-alpha) = "
        f"{figures(down)}. The results add up to "
        f"{figures(error)} × {figures(up)} + {figures(1 - error)} × {figures(down)}"
    )
    slips = {ONE_SIDED: error * up + 1 - error, BACKWARDS: error * down + (1 - error) * up}
    return sheet.part(asks, error * up + (1 - error) * down, working, {**slips}, name=name)


def ask_weight(
    sheet: Sheet, asks: str, old: float, is_wrong: bool, alpha: float, z: float, name: str = ""
) -> float:
    factor = exp(alpha if is_wrong else -alpha)
    working = (
        f"The stump gets it {'wrong' if is_wrong else 'right'}, so "
        f"{figures(old)} × {figures(factor)} / {figures(z)}"
    )
    slips = {NOT_NORMALISED: old * factor, BACKWARDS: old / factor / z}
    return sheet.part(asks, old * factor / z, working, {**slips}, tolerance=0.002, name=name)


@problems.form("boosting")
def one_round(dice: Dice, sheet: Sheet) -> None:
    from treebook.plots.boosting import draw_round, rule

    across, up = (dice.shuffled(range(1, 11))[:7] for _ in range(2))
    X, y = np.column_stack([sorted(across), up]).astype(float), np.array(dice.shuffled([1, -1] * 4)[:7])
    weights = {point: share / 100 for point, share in zip(LETTERS, dice.split(100, 7, least=7), strict=True)}
    # Whole numbers, so that a tie between stumps falls the same way on every machine.
    stump = answers.best_stump(X, y, np.array([round(100 * weight) for weight in weights.values()]))
    missed = [point for point, is_wrong in zip(LETTERS, stump.predict(X) != y, strict=True) if is_wrong]
    sheet.require(len(missed) == 2)
    asked = sorted([dice.choice(missed), dice.choice([point for point in LETTERS if point not in missed])])
    rows = [("x1", *sorted(across)), ("x2", *up), ("label", *(f"{label:+d}" for label in y))]
    sheet.say(
        table(("point", *LETTERS), [*rows, ("weight", *(f"{weight:.2f}" for weight in weights.values()))]),
        f"This round's stump predicts {rule(stump)}, and -1 elsewhere. Work out its weighted error, its "
        f"alpha, Z, and the new weights of {asked[0]} and {asked[1]}.",
    )
    sheet.figure = lambda: draw_round(X, y, stump, np.array([*weights.values()]))
    error = ask_error(sheet, "", weights, missed, "error")
    alpha = ask_alpha(sheet, "", error, "alpha")
    z = ask_z(sheet, "", error, alpha, "Z")
    for point in asked:
        ask_weight(sheet, "", weights[point], point in missed, alpha, z, point)


def six_weights(dice: Dice) -> dict[str, float]:
    return {point: share / 100 for point, share in zip("ABCDEF", dice.split(100, 6, least=7), strict=True)}


def signed(numbers: Iterable[int]) -> list[str]:
    return [f"{number:+d}" for number in numbers]


def ask_round(sheet: Sheet, weights: dict[str, float], missed: list[str]) -> tuple[float, float]:
    error = ask_error(sheet, "The stump's weighted error.", weights, missed)
    alpha = ask_alpha(sheet, "Its importance, alpha.", error)
    return alpha, ask_z(sheet, "Z, the sum of the multiplied weights.", error, alpha)


def say_points(sheet: Sheet, weights: dict[str, float], rows: dict[str, list[str]], closing: str) -> None:
    rows = {**rows, "weight": [f"{weight:.2f}" for weight in weights.values()]}
    listed = table(("point", *weights), [(name, *row) for name, row in rows.items()])
    sheet.say("Part of the way through AdaBoost, six points have these weights.", listed, closing)


def flipped(labels: Iterable[int], missed: list[str]) -> list[str]:
    return signed(-label if point in missed else label for point, label in zip("ABCDEF", labels, strict=True))


@problems.form("own_round")
def the_better_stump(dice: Dice, sheet: Sheet) -> None:
    weights, labels = six_weights(dice), dice.shuffled([1, -1] * 3)
    stumps = {name: sorted(dice.shuffled(weights)[:2]) for name in ("stump 1", "stump 2")}
    errors = {name: sum(weights[point] for point in missed) for name, missed in stumps.items()}
    better, worse = sorted(stumps, key=errors.__getitem__)
    asked = sorted(
        [dice.choice(stumps[better]), dice.choice([p for p in weights if p not in stumps[better]])]
    )
    sheet.require(errors[worse] - errors[better] > 0.025, 0.145 < errors[better] < 0.415)
    rows = {"label": signed(labels), **{name: flipped(labels, missed) for name, missed in stumps.items()}}
    say_points(
        sheet, weights, rows, "Two stumps make the predictions shown, and this round takes the better."
    )
    sums = [f"{' and '.join(stumps[name])}, which weigh {figures(errors[name])}" for name in stumps]
    working = f"Stump 1 misses {sums[0]}. Stump 2 misses {sums[1]}. The smaller"
    slips = {WORSE_STUMP: errors[worse], COUNTS_RIGHT: 1 - errors[better], UNWEIGHTED: 2 / 6}
    error = sheet.part("The weighted error of the better stump.", errors[better], working, {**slips})
    alpha = ask_alpha(sheet, "Its importance, alpha.", error)
    z = ask_z(sheet, "Z, the sum of the multiplied weights.", error, alpha)
    missed = stumps[worse if abs(error - errors[worse]) < 0.005 else better]
    for point in asked:
        ask_weight(sheet, f"The new weight of {point}.", weights[point], point in missed, alpha, z)


@problems.form("own_round")
def the_next_stump(dice: Dice, sheet: Sheet) -> None:
    weights, labels = six_weights(dice), dice.shuffled([1, -1] * 3)
    missed = sorted(dice.shuffled(weights)[:2])
    rows = {"label": signed(labels), "prediction": flipped(labels, missed)}
    say_points(sheet, weights, rows, "The predictions are those of this round's stump.")
    first, second = sorted(dice.shuffled(point for point in weights if point not in missed)[:2])
    alpha, z = ask_round(sheet, weights, missed)
    new = ask_weight(sheet, f"The new weight of {first}.", weights[first], False, alpha, z)
    other = weights[second] * exp(-alpha) / z
    sheet.part(
        f"The weighted error, in the next round, of a stump that is wrong on {first} and {second} alone.",
        new + other,
        f"In the same way {second} now weighs {figures(other)}, and {figures(new)} + {figures(other)}",
        {OLD_WEIGHTS: weights[first] + weights[second]},
        tolerance=0.003,
    )


@problems.form("own_round")
def the_vote(dice: Dice, sheet: Sheet) -> None:
    weights, places = six_weights(dice), sorted(dice.shuffled(range(1, 20, 2))[:6])
    threshold, missed = places[dice.integer(1, 3)] + 1, sorted(dice.shuffled(weights)[:2])
    labels = flipped([1 if x <= threshold else -1 for x in places], missed)
    sheet.require(len(set(labels)) == 2)
    rule = f"This round is given the stump that predicts +1 where x ≤ {threshold}, and -1 elsewhere."
    say_points(sheet, weights, {"x": list(map(str, places)), "label": labels}, rule)
    point, x = dice.choice(missed), threshold + dice.choice([-1.5, 1.5])
    says, vote = [dice.integer(20, 95) / 100 for _ in range(2)], 1 if x <= threshold else -1
    alpha, z = ask_round(sheet, weights, missed)
    ask_weight(sheet, f"The new weight of {point}.", weights[point], True, alpha, z)
    sheet.part(
        f"The total of the weighted vote on a new point at x = {x}. The two earlier stumps have alphas of "
        f"{says[0]} and {says[1]}, and vote +1 and -1 on it.",
        says[0] - says[1] + vote * alpha,
        f"This round's stump votes {vote:+d} there, so {says[0]} - {says[1]} + ({vote:+d}) × {figures(alpha)}",
        {WRONG_SIDE: says[0] - says[1] - vote * alpha, EQUAL_SAY: vote},
    )
    sheet.require(abs(says[0] - says[1] + vote * alpha) > 0.05)


@problems.chain
def three_rounds(entry: Entry) -> None:
    weights, bound = dict.fromkeys(answers.round_0_weights, 0.1), 1.0
    for t, missed in enumerate(["FGH", "CDE", "ABI"]):
        name, true_error = f"round_{t}_numbers", sum(weights[point] for point in missed)
        error = entry(name, "error", true_error)
        alpha = entry(name, "alpha", log((1 - error) / error) / 2)
        # An error that is off by one point's weight says that this point may have been put on the wrong side.
        sides = [set(missed) ^ {point} for point in weights]
        sides = [set(missed), *(side for side in sides if abs(sum(weights[p] for p in side) - error) < 0.002)]
        multiplied = [
            {p: w * exp(alpha if p in side else -alpha) for p, w in weights.items()} for side in sides
        ]
        sums, shortcut = [sum(each.values()) for each in multiplied], 2 * sqrt(error * (1 - error))
        if t == 2:
            entry("three_round_bound", "three_round_bound", bound * shortcut, bound * sums[0])
            return
        z = entry(name, "Z", sums[-1], *sums, shortcut, error * exp(alpha) + (1 - error) * exp(-alpha))
        weights = {
            point: entry(
                f"round_{t}_weights",
                point,
                *(each[point] / by for each in multiplied for by in (z, sum(each.values()))),
            )
            for point in weights
        }
        bound *= z
