"""One round of AdaBoost, from unequal weights."""

import numpy as np

from treebook import Stump
from treebook.plots.boosting import draw_round, rule
from treebook_grader.study.pages import table
from treebook_grader.study.problems.problem import Slip, Task
from treebook_solutions.adaboost import best_stump, importance, update_weights, weighted_error
from treebook_solutions.adaboost import mistakes_by_hand as advice

LETTERS = "ABCDEFG"


def draw(rng: np.random.Generator) -> Task:
    X, y, weights, stump = _round(rng)
    predictions = stump.predict(X)
    wrong = predictions != y
    error = weighted_error(weights, y, predictions)
    alpha = importance(error)
    # One point that gains weight and one that loses it show the whole method.
    asked = sorted(int(rng.choice(np.flatnonzero(side))) for side in (wrong, ~wrong))

    def of_asked(new_weights: np.ndarray) -> dict[str, float]:
        return {LETTERS[point]: new_weights[point] for point in asked}

    def carried_on(alpha: float) -> dict[str, float]:
        new_weights, z = update_weights(weights, y, predictions, alpha)
        return {"alpha": alpha, "Z": z, **of_asked(new_weights)}

    answers = {"error": error, **carried_on(alpha)}
    multiplied = weights * np.exp(-alpha * y * predictions)
    backwards = {entry: value for entry, value in carried_on(-alpha).items() if entry != "alpha"}
    one_sided = np.where(wrong, multiplied, weights)
    unweighted = "That is the share of the points that are wrong. The error adds up their weights."
    first, second = (LETTERS[point] for point in asked)
    missed = np.flatnonzero(wrong)
    working = [
        (letter, f"{old:.2f}", "wrong" if is_wrong else "right", f"{new:.4f}", f"{new / answers['Z']:.4f}")
        for letter, old, is_wrong, new in zip(LETTERS, weights, wrong, multiplied, strict=True)
    ]
    return Task(
        question=[
            table(
                ("point", *LETTERS),
                [
                    *((name, *column.astype(int)) for name, column in zip(("x1", "x2"), X.T, strict=True)),
                    ("label", *(f"{label:+d}" for label in y)),
                    ("weight", *(f"{weight:.2f}" for weight in weights)),
                ],
            ),
            f"This round's stump predicts {rule(stump)}, and -1 elsewhere. Work out its weighted error, its "
            f"alpha, Z, and the new weights of {first} and {second}.",
        ],
        answers=answers,
        slips=[
            Slip("no_half", advice.NO_HALF, carried_on(2 * alpha)),
            *(Slip("other_log", advice.OTHER_LOG, carried_on(alpha / np.log(base))) for base in (2, 10)),
            Slip("upside_down", advice.UPSIDE_DOWN, carried_on(-alpha)),
            Slip("counts_right", advice.COUNTS_RIGHT, {"error": 1 - error, **carried_on(-alpha)}),
            Slip("unweighted", unweighted, {"error": wrong.mean(), **carried_on(importance(wrong.mean()))}),
            Slip("not_normalised", advice.NOT_NORMALISED, of_asked(multiplied)),
            Slip("backwards", advice.BACKWARDS, backwards),
            Slip(
                "one_sided", advice.ONE_SIDED, {"Z": one_sided.sum(), **of_asked(one_sided / one_sided.sum())}
            ),
        ],
        steps=[
            f"The stump is wrong on {' and '.join(LETTERS[point] for point in missed)}. Add their weights: "
            f"error = {' + '.join(f'{weights[point]:.2f}' for point in missed)} = **{error:.2f}**.",
            f"alpha = ln({1 - error:.2f} / {error:.2f}) / 2 = **{alpha:.4f}**.",
            f"Multiply each wrong point's weight by exp(alpha) = {np.exp(alpha):.4f}, and each right point's by "
            f"exp(-alpha) = {np.exp(-alpha):.4f}. The results add up to Z = **{answers['Z']:.4f}**.",
            f"Divide by Z. {first} now weighs **{answers[first]:.4f}** and {second} **{answers[second]:.4f}**. "
            "As a test, the wrong points hold half of the new weight.\n\n"
            + table(("point", "old weight", "stump is", "multiplied", "divided by Z"), working),
        ],
        figure=lambda: draw_round(X, y, stump, weights),
    )


def _round(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray, Stump]:
    """Points, labels and weights in whole hundredths, whose best stump misses two points."""
    count = len(LETTERS)
    while True:
        across, up = (rng.choice(np.arange(1, 11), count, replace=False) for _ in range(2))
        X = np.column_stack([np.sort(across), up]).astype(float)
        y = rng.permutation(np.resize(rng.permutation([-1, 1]), count))
        weights = (rng.multinomial(100 - 7 * count, rng.dirichlet(np.full(count, 2))) + 7) / 100
        stump = best_stump(X, y, weights)
        if np.sum(stump.predict(X) != y) == 2:
            return X, y, weights, stump
