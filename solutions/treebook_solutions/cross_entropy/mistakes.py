"""The known mistakes of 04_cross_entropy: those in measuring bits, added to those in fitting a line."""

import numpy as np

from .mistakes_descent import mistakes

SIGN = "The sign is the wrong way round. The logarithm of a probability is never positive, and a cost never negative."
SWAPPED = (
    "The two distributions have changed places. The true one gives the weights, and the predicted one goes "
    "inside the logarithm."
)
FINITE = (
    "It gives a large number where infinity is asked for. Adding a small constant or clipping hides the "
    "impossible event: test for it, and return `np.inf`."
)
TRUE_BITS, TRUE_NATS, FALSE_BITS = "label True, in bits", "label True, in nats", "label False, in bits"

mistakes.add(
    "one_label_costs",
    "units_mixed",
    "Bits and nats are mixed up. Bits use log2 and nats use ln, so the same cost is a larger number in bits.",
    {TRUE_BITS: 0.3567, FALSE_BITS: 1.2040},
    {TRUE_BITS: 0.3567, TRUE_NATS: 0.5146, FALSE_BITS: 1.2040},
    {TRUE_NATS: 0.7424},
)
mistakes.add(
    "one_label_costs",
    "base_ten",
    "This used a calculator's `log` key, which is base 10. Use `ln` for nats, and divide that by ln 2 for bits.",
    {TRUE_BITS: 0.1549, TRUE_NATS: 0.1549, FALSE_BITS: 0.5229},
)
mistakes.add("one_label_costs", "sign", SIGN, {TRUE_BITS: -0.5146, TRUE_NATS: -0.3567, FALSE_BITS: -1.7370})
mistakes.add(
    "one_label_costs",
    "weighted_by_prediction",
    "The surprises are weighted by the predicted probabilities. The weights come from the truth, which gives "
    "1 to the label and 0 to the other outcome.",
    {TRUE_BITS: 0.8813, TRUE_NATS: 0.6109, FALSE_BITS: 0.8813},
    {TRUE_BITS: 0.3602, TRUE_NATS: 0.2497, FALSE_BITS: 0.5211},
)
mistakes.add(
    "one_label_costs",
    "both_outcomes",
    "Both outcomes' surprises were added. The one that did not happen has true probability 0, and adds nothing.",
    {TRUE_BITS: 2.2515, TRUE_NATS: 1.5606, FALSE_BITS: 2.2515},
)
mistakes.add(
    "one_label_costs",
    "other_outcome",
    "That is the surprise of the outcome that did not happen. Use the probability given to the label itself.",
    {TRUE_BITS: 1.7370, TRUE_NATS: 1.2040, FALSE_BITS: 0.5146},
)


def no_rule_for_zeros(true: np.ndarray, predicted: np.ndarray) -> float:
    import math

    return -sum(t * math.log2(p) for t, p in zip(true, predicted, strict=True))


def no_rule_for_infinity(true: np.ndarray, predicted: np.ndarray) -> float:
    import math

    return -sum(t * math.log2(p) for t, p in zip(true, predicted, strict=True) if t > 0)


def smoothed(true: np.ndarray, predicted: np.ndarray) -> float:
    return -np.sum(true * np.log2(predicted + 1e-15))


TERMS = "true[happens] * np.log2(predicted[happens])"
mistakes.add(
    "cross_entropy",
    "swapped",
    SWAPPED,
    {"    happens =": "    true, predicted = predicted, true\n    happens ="},
)
mistakes.add(
    "cross_entropy",
    "kl_for_cross_entropy",
    "This is only the excess over the entropy, the KL divergence, which is also what `scipy.stats.entropy` "
    "gives for two arrays. The logarithm should hold the predicted probability alone.",
    {"np.log2(predicted[happens])": "np.log2(predicted[happens] / true[happens])"},
)
mistakes.add(
    "cross_entropy",
    "one_distribution",
    "The same distribution gives both the weights and the surprises, which makes a plain entropy. Use one for each.",
    {"np.log2(predicted[": "np.log2(true["},
    {"true[happens] *": "predicted[happens] *"},
)
mistakes.add(
    "cross_entropy",
    "mean_for_sum",
    "The terms are averaged. The true probabilities already do the averaging, so add the terms up.",
    {"np.sum": "np.mean"},
)
mistakes.add(
    "cross_entropy",
    "two_outcomes_only",
    "It assumes that there are two outcomes. Give every position of the arrays a term.",
    {f"np.sum({TERMS})": "(true[0] * np.log2(predicted[0]) + (1 - true[0]) * np.log2(1 - predicted[0]))"},
)
mistakes.add(
    "cross_entropy",
    "log_of_zero",
    "It takes the logarithm of 0 for an outcome that never happens. Leave out the positions whose true "
    "probability is 0 before you take logarithms.",
    {TERMS: "true * np.log2(predicted)"},
    no_rule_for_zeros,
)
mistakes.add(
    "cross_entropy",
    "no_rule_for_infinity",
    "`math.log2(0)` is an error. When an outcome can happen but was predicted at 0, return `np.inf` instead.",
    no_rule_for_infinity,
)
mistakes.add("cross_entropy", "smoothed", FINITE, smoothed)
mistakes.add(
    "cross_entropy",
    "impossible_skipped",
    "An outcome that was predicted at 0 is skipped, which makes the worst possible prediction free. Skip only "
    "the outcomes whose true probability is 0.",
    {"true > 0": "predicted > 0"},
)
mistakes.add(
    "cross_entropy",
    "infinity_too_soon",
    "Any predicted 0 gives infinity here. It should do so only if that outcome can really happen, so look at "
    "the true probability first.",
    {"predicted[happens] == 0": "predicted == 0"},
)

mistakes.explain(
    "infinite_cost_cause",
    a="Changing the base multiplies the result by 0.693. It would still be finite.",
    b="Without the minus sign the result would be negative, but of the same modest size.",
    c="Averaging two terms would only halve the result.",
    d="With the arguments swapped, the label [1, 0] is taken for the prediction. It rules out the second "
    "outcome, which the other array says happens one time in five, and that costs infinitely many bits.",
)

EXCESS = "cross_entropy(true, predicted) - cross_entropy(true, true)"
mistakes.add(
    "kl_divergence",
    "sign",
    "The sign is the wrong way round. If you subtract, the cross-entropy is the larger and comes first. If you "
    "take the logarithm of a ratio, the true probability goes on top.",
    {EXCESS: f"-({EXCESS})"},
)
mistakes.add(
    "kl_divergence",
    "swapped",
    SWAPPED,
    {EXCESS: "cross_entropy(predicted, true) - cross_entropy(predicted, predicted)"},
    {"cross_entropy(true, predicted)": "cross_entropy(predicted, true)"},
)
mistakes.add(
    "kl_divergence",
    "entropy_not_subtracted",
    "The entropy of the truth has not been taken off. Even a perfect prediction pays that much, so subtract it.",
    {" - cross_entropy(true, true)": ""},
    {" - cross_entropy": " + cross_entropy"},
)
mistakes.add(
    "kl_divergence",
    "wrong_entropy",
    "It subtracts the entropy of the prediction. The least that could be paid is the entropy of the truth.",
    {"(true, true)": "(predicted, predicted)"},
)
mistakes.add(
    "kl_divergence",
    "log_of_zero",
    "An outcome of true probability 0 puts a 0 inside a logarithm. Leave those outcomes out, or build on your "
    "`cross_entropy`, which already does.",
    {EXCESS: "np.sum(true * np.log2(true / predicted))"},
)
mistakes.add(
    "kl_divergence",
    "smoothed",
    FINITE,
    {EXCESS: "np.sum(true * np.log2((true + 1e-12) / (predicted + 1e-12)))"},
)

for loss in ("logistic_loss", "softmax_loss"):
    mistakes.add(
        loss,
        "not_averaged",
        "It returns each row's cost. The loss is one number: their mean.",
        {"np.mean": ""},
    )
    mistakes.add(
        loss,
        "log_of_mean",
        "The probabilities are averaged before the logarithm is taken. Find each row's surprise, then average.",
        {"np.mean(np.log2(": "np.log2(np.mean("},
    )

MEAN_SURPRISE = "np.mean(np.log2(of_true_label))"
ZERO_TIMES_LOG = (
    "It takes the logarithm of 0 for a label that did not occur, and multiplying that by 0 does not cancel it. "
    "Pick out the probability of the true label first, and take the logarithm of that alone."
)
mistakes.add(
    "logistic_loss",
    "labels_swapped",
    "The two labels have changed places. The probability given is that of label 1; label 0 gets the rest.",
    {"y == 1": "y == 0"},
)
mistakes.add(
    "logistic_loss",
    "label_zero_ignored",
    "Rows with label 0 are not charged properly. They pay for the probability of label 0, which is 1 - p.",
    {"1 - probabilities": "1"},
    {"1 - probabilities": "probabilities"},
    {MEAN_SURPRISE: "np.mean(y * np.log2(probabilities))"},
)
mistakes.add(
    "logistic_loss",
    "rows_for_outcomes",
    "The labels of all the rows are treated as one distribution, so rows with label 0 cost nothing. Each row is "
    "a prediction of its own, with the two outcomes 1 and 0: find its cost, and then average.",
    {f"-{MEAN_SURPRISE}": "cross_entropy(y, probabilities)"},
)
mistakes.add(
    "logistic_loss",
    "log_of_zero",
    ZERO_TIMES_LOG,
    {MEAN_SURPRISE: "np.mean(y * np.log2(probabilities) + (1 - y) * np.log2(1 - probabilities))"},
    {
        MEAN_SURPRISE: "np.mean([t * log2(p) + (1 - t) * log2(1 - p) for t, p in zip(y, probabilities)])",
        "    return": "    from math import log2\n    return",
    },
)

PICKED = "probabilities[np.arange(len(y)), y]"
mistakes.add(
    "softmax_loss",
    "favourite_for_true",
    "Each row pays for its largest probability, whatever its label. Use the label to choose the column.",
    {PICKED: "probabilities.max(axis=1)"},
)
mistakes.add(
    "softmax_loss",
    "whole_columns",
    "Several probabilities are taken from each row. Take just one: for row i, the one in column `y[i]`.",
    {PICKED: "probabilities[:, y]"},
    {PICKED: "probabilities"},
)
mistakes.add(
    "softmax_loss",
    "labels_from_one",
    "The column is one too far to the left. Labels count from 0, just as columns do.",
    {"), y]": "), y - 1]"},
)
mistakes.add(
    "softmax_loss",
    "divided_by_classes",
    "The total is divided by the wrong count. Divide by the number of rows, not of classes or of entries.",
    {MEAN_SURPRISE: "np.sum(np.log2(of_true_label)) / probabilities.size"},
    {MEAN_SURPRISE: "np.sum(np.log2(of_true_label)) / probabilities.shape[1]"},
)
mistakes.add(
    "softmax_loss",
    "log_of_zero",
    ZERO_TIMES_LOG,
    {MEAN_SURPRISE: "np.sum(np.eye(probabilities.shape[1])[y] * np.log2(probabilities)) / len(y)"},
)
