"""The exercises of 04_cross_entropy."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from treebook.authoring import Exercises
from treebook.checking.expect import expect, is_number, require

exercises = Exercises()

exercises.add(
    "one_label_costs",
    points=0.75,
    hints=(
        "The label says which outcome happened. You pay the model's surprise at that outcome, and nothing else.",
        "Cost = the sum of true × log(1/predicted). The label True is the distribution [1, 0], and False is "
        "[0, 1]. Bits use log2, and nats use ln.",
        "Write the true and the predicted distribution one above the other. Strike out the outcome whose true "
        "probability is 0. Take the logarithm of 1 over the prediction that is left.",
    ),
)

cross_entropy = exercises.add(
    "cross_entropy",
    points=4,
    hints=(
        "It is like entropy, except that the weights come from one array and the surprises from the other.",
        "Add true[i] × log2(1/predicted[i]) over every i whose true[i] is greater than 0.",
        "Start a total at 0, and loop over the positions. If the true probability is 0, skip the position. "
        "Otherwise, if the predicted one is 0, return `np.inf`. Otherwise add the term to the total.",
    ),
)


def require_infinity(result: Any) -> None:
    # How large a stand-in for infinity comes out depends on the small constant that was added.
    seen = "large" if is_number(result) and 5 < result < math.inf else result
    require(result == math.inf, "It should be infinity.", seen)


@cross_entropy.check
def two_outcomes(cross_entropy: Callable) -> None:
    """The truth gives the weights, and the prediction gives the surprises."""
    expect(cross_entropy(np.array([0.8, 0.2]), np.array([0.35, 0.65])), 1.335956)


@cross_entropy.check
def three_outcomes(cross_entropy: Callable) -> None:
    """There can be more than two outcomes."""
    expect(cross_entropy(np.array([0.5, 0.35, 0.15]), np.array([0.2, 0.2, 0.6])), 2.084184)


@cross_entropy.check
def never_happens(cross_entropy: Callable) -> None:
    """An outcome that never happens adds nothing, even if it was predicted never to happen."""
    expect(cross_entropy(np.array([0.0, 1.0, 0.0]), np.array([0.45, 0.55, 0.0])), 0.862496)


@cross_entropy.check
def ruled_out(cross_entropy: Callable) -> None:
    """Ruling out something that does happen costs infinitely many bits."""
    require_infinity(cross_entropy(np.array([0.25, 0.25, 0.5]), np.array([0.8, 0.2, 0.0])))


exercises.add(
    "infinite_cost_cause",
    points=0.25,
    hints=(
        "Infinity appears only when the logarithm of 0 is given a weight that is not 0.",
        "In the sum of true × log2(1/predicted), ask where a 0 could have got inside the logarithm.",
        "Write the label and the prediction as two arrays. Then make each of the four slips on purpose, on "
        "paper or with your own function, and see what comes out.",
    ),
)

kl_divergence = exercises.add(
    "kl_divergence",
    points=2,
    hints=(
        "Take what the prediction costs, and subtract what a perfect prediction would have cost.",
        "KL = H(true, predicted) - H(true). A perfect prediction is one that equals the truth.",
        "Your `cross_entropy` can work out both terms, and already deals with zeros. Call it twice, and think "
        "about what to pass as the prediction the second time.",
    ),
)


@kl_divergence.check
def excess_of_two(kl_divergence: Callable) -> None:
    """It is the cross-entropy less the entropy of the truth."""
    expect(kl_divergence(np.array([0.8, 0.2]), np.array([0.35, 0.65])), 0.614028)


@kl_divergence.check
def no_excess(kl_divergence: Callable) -> None:
    """A perfect prediction wastes nothing."""
    expect(kl_divergence(np.array([0.5, 0.35, 0.15]), np.array([0.5, 0.35, 0.15])), 0)


@kl_divergence.check
def excess_with_zeros(kl_divergence: Callable) -> None:
    """An outcome that never happens adds nothing."""
    expect(kl_divergence(np.array([0.85, 0.0, 0.15]), np.array([0.4, 0.4, 0.2])), 0.862088)


@kl_divergence.check
def infinite_excess(kl_divergence: Callable) -> None:
    """Ruling out something that does happen wastes infinitely many bits."""
    require_infinity(kl_divergence(np.array([0.25, 0.25, 0.5]), np.array([0.8, 0.2, 0.0])))


squared_loss = exercises.add(
    "squared_loss",
    points=2,
    hints=(
        "Squaring makes every error count as positive, so that too high and too low cannot cancel.",
        "Loss = 1/2 × the mean of (prediction - true value)².",
        "Subtract one array from the other. Square each difference with `** 2`. Average the squares with "
        "`np.mean`, or with a loop, and halve the result.",
    ),
)


@squared_loss.check
def errors_of_both_signs(squared_loss: Callable) -> None:
    """Errors of both signs add to the loss."""
    expect(squared_loss(np.array([3.0, 5.0, 10.0]), np.array([4.0, 3.0, 13.5])), 2.875)


@squared_loss.check
def one_error(squared_loss: Callable) -> None:
    """The loss is a mean over all the rows, including those with no error."""
    expect(squared_loss(np.array([1.0, 2.0, 3.0, 9.0, 5.0]), np.array([1.0, 2.0, 3.0, 2.0, 5.0])), 4.9)


exercises.add(
    "two_house_step",
    points=1,
    hints=(
        "Predict both prices with the old weights. The same two errors then serve for the loss and every slope.",
        "Error = prediction - price. A weight's slope is the mean of error × its feature, and the feature of "
        "w0 is 1. New weight = old weight - rate × slope.",
        "Make a table with a row per house and the columns prediction, error, error², error × area and "
        "error × rooms. Average the last four columns. One gives the loss, and the others the three slopes.",
    ),
)

gradient_step = exercises.add(
    "gradient_step",
    points=4,
    hints=(
        "Each weight has its own column of X, and so its own slope. Every weight moves against its slope.",
        "The slope of weight j is the mean, over the rows i, of errors[i] × X[i, j]. Its new value is "
        "weights[j] - rate × slope.",
        "Loop over the positions j of the weights. `X[:, j]` is that weight's column: multiply it by the "
        "errors and take the mean. Collect the new weights in a list, and return it as an array.",
    ),
)

THREE_ROWS = np.array([[1.0, 2.0], [1.0, -1.0], [1.0, 4.0]])
TWO_ROWS = np.array([[2.0, 0.5], [-1.0, 3.0]])


@gradient_step.check
def one_weight(gradient_step: Callable) -> None:
    """Predictions that are too low make the weight of a positive feature grow."""
    expect(gradient_step(np.array([0.5]), np.array([[2.0], [4.0]]), np.array([-3.0, -5.0]), 0.05), [1.15])


@gradient_step.check
def two_weights(gradient_step: Callable) -> None:
    """Each weight follows the slope of its own column."""
    expect(gradient_step(np.array([3.0, -1.0]), THREE_ROWS, np.array([2.0, -1.5, 4.0]), 0.3), [2.55, -3.15])


@gradient_step.check
def square_table(gradient_step: Callable) -> None:
    """Rows and columns are not mixed up when there are as many of each."""
    expect(gradient_step(np.array([-2.0, 4.0]), TWO_ROWS, np.array([1.0, -2.5]), 0.5), [-3.125, 5.75])


logistic_loss = exercises.add(
    "logistic_loss",
    points=3,
    hints=(
        "Each row costs the model's surprise at that row's label. The loss is the average cost.",
        "A row with label 1 costs log2(1/p). A row with label 0 costs log2(1/(1 - p)).",
        "Loop over the rows. Use `if` to pick the probability that was given to the row's own label, and take "
        "the logarithm of that one only. Divide the total by the number of rows.",
    ),
)


@logistic_loss.check
def labels_of_one(logistic_loss: Callable) -> None:
    """Rows with label 1 pay for the probability that was predicted."""
    expect(logistic_loss(np.array([1, 1]), np.array([0.8, 0.35])), 0.918251)


@logistic_loss.check
def both_labels(logistic_loss: Callable) -> None:
    """Rows with label 0 pay for the probability that was left over."""
    expect(logistic_loss(np.array([0, 1, 0]), np.array([0.15, 0.55, 0.8])), 1.13963)


@logistic_loss.check
def sure_and_right(logistic_loss: Callable) -> None:
    """A prediction that is certain and right costs nothing."""
    expect(logistic_loss(np.array([1, 0, 1]), np.array([1.0, 0.0, 0.2])), 0.773976)


softmax_loss = exercises.add(
    "softmax_loss",
    points=2,
    hints=(
        "In each row, only the probability that was given to the true class matters.",
        "Row i costs log2(1/p), where p is the entry of row i in column y[i]. The loss is the mean cost.",
        "Loop over the row numbers. Use the row's label as the column number to pick one probability out of "
        "the table, and add its surprise to a total. Divide by the number of rows.",
    ),
)

TWO_PREDICTIONS = np.array([[0.2, 0.15, 0.65], [0.45, 0.35, 0.2]])
FOUR_PREDICTIONS = np.array([[0.8, 0.15, 0.05], [0.2, 0.2, 0.6], [0.05, 0.55, 0.4], [0.35, 0.45, 0.2]])


@softmax_loss.check
def every_class(softmax_loss: Callable) -> None:
    """Each row pays for the probability of its true class, whether or not that was the favourite."""
    expect(softmax_loss(np.array([0, 2, 1, 2]), FOUR_PREDICTIONS), 1.06083)


@softmax_loss.check
def absent_class(softmax_loss: Callable) -> None:
    """A class need not occur among the labels."""
    expect(softmax_loss(np.array([2, 1]), TWO_PREDICTIONS), 1.068031)


@softmax_loss.check
def zero_for_another_class(softmax_loss: Callable) -> None:
    """A probability of 0 for a wrong class does no harm."""
    expect(softmax_loss(np.array([0, 1]), np.array([[1.0, 0.0], [0.45, 0.55]])), 0.431248)


exercises.add(
    "own_loss",
    points=5,
    hints=(
        "Every cost here is the predictor's surprise, averaged over what really happens.",
        "Cross-entropy adds up true × log2(1/predicted). A label costs log2(1/p), where p is the probability given"
        " to it. Multiply bits by 0.6931 for nats.",
        "First get the probabilities: from a table, from 1 / (1 + exp(-score)), or as each exp(score)'s share of "
        "their total. Then take the surprises, and weight or average them. A step is weight - rate × slope, where the "
        "slope is the mean of error × feature, and a row's error is its p minus its label.",
    ),
)
