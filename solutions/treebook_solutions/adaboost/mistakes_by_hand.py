"""The known mistakes in the choices and by-hand rounds of 07_adaboost."""

import numpy as np

from treebook.authoring import Mistakes

from . import answers as reference

mistakes = Mistakes()

NO_HALF = (
    "Alpha is twice what it should be: the formula has a half in front of the logarithm. (Some texts leave it "
    "out, but they then multiply only the wrong points' weights.)"
)
OTHER_LOG = "Alpha uses the natural logarithm, `ln` or `np.log`. This used base 2 or base 10."
UPSIDE_DOWN = (
    "The odds are upside down. The weight that the stump gets right goes on top, and its error below."
)
COUNTS_RIGHT = "That is the weight of the points that the stump gets right. The error adds up the wrong ones."
NOT_NORMALISED = "The new weights do not sum to 1. After multiplying, divide every one of them by Z."
BACKWARDS = (
    "The weight has moved the wrong way. Wrong points are multiplied by exp(alpha), so that they gain, and "
    "right points by exp(-alpha)."
)
FORGETS = (
    "The old weights have been forgotten. Each point's factor multiplies the weight that it already had."
)
ONE_SIDED = (
    "Only one side was multiplied. Wrong points get exp(alpha) and right points exp(-alpha), both at once."
)

mistakes.explain(
    "weak_learner_rule",
    a="Later rules face harder weights, so their errors are often larger than the earlier ones'. They help all "
    "the same. Compare a rule with guessing, not with another rule.",
    b="Tossing a coin for each point also gets some of them right, and a coin knows nothing about the data.",
    c="Tossing a coin has an expected error of 1/2, whatever the weights. Any rule below that knows something, "
    "and boosting can build on even the smallest edge.",
    d="That would be a strong learner, and there would be nothing left to boost. Much rougher rules will do.",
)
mistakes.explain(
    "poor_stumps",
    a="At 0.5 the odds are 1, and ln 1 = 0. At 0.9 they are 1/9, so alpha is -1.10. A negative say flips the "
    "vote, and the flipped stump is wrong on only 0.1 of the weight.",
    b="A logarithm is positive only for a number above 1. Work out the odds of these two stumps.",
    c="The half multiplies the logarithm of the odds, not the odds themselves. Take the logarithm first.",
    d="The odds of the second stump are small, but still positive, and every positive number has a logarithm.",
)


def from_error(error: float, alpha_scale: float = 1) -> dict[str, float]:
    """A round's numbers, carried on faithfully from a slip in the error or in alpha."""
    alpha = alpha_scale * reference.importance(error)
    return {"error": error, "alpha": alpha, "Z": error * np.exp(alpha) + (1 - error) * np.exp(-alpha)}


def add_slip(name: str, id: str, advice: str, *ways: dict[str, float]) -> None:
    """Keeps the entries that the table has and that the slip changes."""
    right = getattr(reference, name)
    changed = [
        {key: way[key] for key in right if abs(way.get(key, right[key]) - right[key]) > 1e-9} for way in ways
    ]
    mistakes.add(name, id, advice, *changed)


for t, error in enumerate([3 / 10, 3 / 14, 3 / 22]):
    name, alpha = f"round_{t}_numbers", reference.importance(error)
    add_slip(name, "no_half", NO_HALF, from_error(error, 2))
    add_slip(name, "other_log", OTHER_LOG, *(from_error(error, 1 / np.log(base)) for base in (2, 10)))
    add_slip(name, "upside_down", UPSIDE_DOWN, from_error(error, -1))
    add_slip(name, "counts_right", COUNTS_RIGHT, from_error(1 - error))
    add_slip(name, "count", "That is a number of points. The error is their total weight.", {"error": 3})
    add_slip(
        name,
        "overlooked_point",
        "A wrong point has been overlooked. Search both sides of the line: circles on the hatched side are "
        "wrong, and so are squares on the plain side.",
        from_error(error * 2 / 3),
    )
    if t > 0:
        add_slip(
            name,
            "old_weights",
            "That error comes from an earlier round's weights. Add up the weights that the wrong points have "
            "now, after the last update.",
            *map(from_error, [3 / 10, 3 / 14][:t]),
        )
        add_slip(
            name,
            "coarse_rounding",
            "The method is right, but the weights were rounded too far, and the logarithm magnifies that. Keep "
            "three decimals or more.",
            from_error(3 * round(error / 3, 2)),
        )
    if t < 2:
        add_slip(name, "one_sided", ONE_SIDED, {"Z": error * np.exp(alpha) + 1 - error})
        add_slip(name, "z_after", "Z is the sum of the multiplied weights before they are divided.", {"Z": 1})
        add_slip(
            name,
            "z_part",
            "Z adds up all ten multiplied weights. This is the sum for the wrong points or the right ones alone.",
            {"Z": error * np.exp(alpha)},
        )


def by_letter(weights: np.ndarray, normalise: bool = True) -> dict[str, float]:
    return dict(zip("ABCDEFGHIJ", weights / (weights.sum() if normalise else 1), strict=True))


EQUAL = np.full(10, 0.1)
for t, old, missed in [(0, EQUAL, "FGH"), (1, np.array([*reference.round_0_weights.values()]), "CDE")]:
    name, wrong = f"round_{t}_weights", np.isin(list("ABCDEFGHIJ"), list(missed))
    factors = np.exp(reference.importance(old @ wrong) * np.where(wrong, 1, -1))
    add_slip(name, "not_normalised", NOT_NORMALISED, by_letter(old * factors, normalise=False))
    add_slip(name, "backwards", BACKWARDS, by_letter(old / factors))
    add_slip(name, "one_sided", ONE_SIDED, by_letter(old * np.maximum(factors, 1)))
    add_slip(name, "no_half", NO_HALF, by_letter(old * factors**2))
    if t == 1:
        # From 0.1 again: divided by their own sum, by the true Z or by nothing, or with round 0's alpha too.
        restarts = [EQUAL * factors / z for z in (EQUAL @ factors, old @ factors, 1)]
        restarts.append(np.where(wrong, 1 / 6, 1 / 14))
        add_slip(name, "forgets", FORGETS, *(by_letter(each, normalise=False) for each in restarts))

Z = [from_error(error)["Z"] for error in (3 / 10, 3 / 14, 3 / 22)]
mistakes.add(
    "three_round_bound",
    "added",
    "The Z's are multiplied together, not added or averaged.",
    sum(Z),
    sum(Z) / 3,
)
mistakes.add(
    "three_round_bound", "two_rounds", "That is the bound after two rounds. Round 2 has a Z too.", Z[0] * Z[1]
)
mistakes.add("three_round_bound", "last_only", "That is the last round's Z alone. Multiply all three.", Z[2])
mistakes.add(
    "three_round_bound",
    "no_two",
    "A factor of 2 is missing. Each Z is twice the square root of error × (1 - error).",
    np.prod(Z) / 2,
    np.prod(Z) / 8,
)
mistakes.add(
    "three_round_bound",
    "actual_error",
    "The question asks for the bound, the product of the Z's. The vote's real error may be well below it.",
    0,
)
