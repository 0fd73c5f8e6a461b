"""The by-hand problems of 07_adaboost."""

from math import exp, log

import numpy as np

from treebook.problems import Dice, Problems, Sheet, Slip, figures, table

from . import mistakes_by_hand as advice
from .answers import best_stump

problems = Problems()

NO_HALF, OTHER_LOG = Slip("no_half", advice.NO_HALF), Slip("other_log", advice.OTHER_LOG)
UPSIDE_DOWN, COUNTS_RIGHT = Slip("upside_down", advice.UPSIDE_DOWN), Slip("counts_right", advice.COUNTS_RIGHT)
NOT_NORMALISED, BACKWARDS = Slip("not_normalised", advice.NOT_NORMALISED), Slip("backwards", advice.BACKWARDS)
ONE_SIDED = Slip("one_sided", advice.ONE_SIDED)
UNWEIGHTED = Slip(
    "unweighted", "That is the share of the points that are wrong. The error adds up their weights."
)
LETTERS = "ABCDEFG"


def ask_error(sheet: Sheet, asks: str, weights: dict[str, float], missed: list[str], name: str = "") -> float:
    error = sum(weights[point] for point in missed)
    sheet.require(0.14 < error < 0.42)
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
        f"It is {'wrong' if is_wrong else 'right'}, so {figures(old)} × {figures(factor)} / {figures(z)}"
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
    stump = best_stump(X, y, np.array([round(100 * weight) for weight in weights.values()]))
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
