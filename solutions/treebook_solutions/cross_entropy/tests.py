"""The hidden tests of 04_cross_entropy."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from treebook.authoring import HiddenTests
from treebook.checking.expect import expect

from . import answers as reference

tests = HiddenTests()

Pair = tuple[np.ndarray, np.ndarray]


def distribution(rng: Generator, outcomes: int) -> np.ndarray:
    """Whole hundredths, none so small that a constant added inside a logarithm would show."""
    return (rng.multinomial(100 - 3 * outcomes, rng.dirichlet(np.ones(outcomes))) + 3) / 100


def numbers(rng: Generator, *shape: int, largest: int = 9) -> np.ndarray:
    """Of either sign, in tenths, and never 0."""
    return rng.choice([-1, 1], shape) * rng.integers(1, 10 * largest, shape) / 10


def agree(function: Callable, right: Callable, *arguments: Any) -> None:
    expect(function(*arguments), right(*arguments))


def coins(rng: Generator) -> Iterator[Pair]:
    """The prediction is milder than the truth, so that swapping the two, or their entropies, shows."""
    for _ in range(3):
        true, predicted = rng.integers(75, 96), rng.integers(30, 46)
        yield np.array([true, 100 - true]) / 100, np.array([predicted, 100 - predicted]) / 100


def dice(rng: Generator) -> Iterator[Pair]:
    for outcomes in (3, 4, 9):
        yield distribution(rng, outcomes), distribution(rng, outcomes)
    same = distribution(rng, 4)
    yield same, same.copy()
    # Equal probabilities, on either side and on both, are still separate outcomes.
    even = np.full(4, 0.25)
    yield even, same
    yield same, even
    yield np.array([0.2, 0.2, 0.6]), np.array([0.45, 0.45, 0.1])
    # Rare is not impossible.
    yield np.array([0.004, 0.996]), np.array([0.001, 0.999])


def harmless_zeros(rng: Generator) -> Iterator[Pair]:
    for outcomes in (1, 2, 4):
        true = np.append([0, 0], distribution(rng, outcomes))
        predicted = np.append(0, distribution(rng, outcomes + 1))
        order = rng.permutation(len(true))
        yield true, predicted
        yield true[order], predicted[order]
    yield np.array([0.0, 1.0]), np.array([0.0, 1.0])


def ruled_out(rng: Generator) -> Iterator[Pair]:
    """Each infinite case is followed by a finite one: the same pair, the other way round."""
    for outcomes, place in ((2, 1), (3, 0), (5, 2)):
        full, holed = distribution(rng, outcomes), np.insert(distribution(rng, outcomes - 1), place, 0)
        yield full, holed
        yield holed, full
    yield np.append(0, distribution(rng, 2)), np.array([0.0, 0.0, 1.0])


@tests.of("cross_entropy")
def cost_of_coins(cross_entropy: Callable, rng: Generator) -> None:
    """With two outcomes, each predicted surprise in bits is weighted by its true probability."""
    for pair in coins(rng):
        agree(cross_entropy, reference.cross_entropy, *pair)


@tests.of("cross_entropy")
def cost_of_dice(cross_entropy: Callable, rng: Generator) -> None:
    """Every outcome counts, however rare or like another, and a perfect prediction costs the entropy."""
    for pair in dice(rng):
        agree(cross_entropy, reference.cross_entropy, *pair)


@tests.of("cross_entropy")
def cost_with_zeros(cross_entropy: Callable, rng: Generator) -> None:
    """Outcomes of true probability 0 add nothing, wherever they stand and whatever was predicted."""
    for pair in harmless_zeros(rng):
        agree(cross_entropy, reference.cross_entropy, *pair)


@tests.of("cross_entropy")
def infinite_cost(cross_entropy: Callable, rng: Generator) -> None:
    """The result is infinity when an outcome that can happen was ruled out, and only then."""
    for pair in ruled_out(rng):
        agree(cross_entropy, reference.cross_entropy, *pair)


@tests.of("kl_divergence")
def excess_of_coins(kl_divergence: Callable, rng: Generator) -> None:
    """With two outcomes, it is the cross-entropy less the entropy of the truth, in bits."""
    for pair in coins(rng):
        agree(kl_divergence, reference.kl_divergence, *pair)


@tests.of("kl_divergence")
def excess_of_dice(kl_divergence: Callable, rng: Generator) -> None:
    """There can be any number of outcomes, rare or equally likely, and a perfect prediction gives 0."""
    for pair in dice(rng):
        agree(kl_divergence, reference.kl_divergence, *pair)


@tests.of("kl_divergence")
def excess_with_zeros(kl_divergence: Callable, rng: Generator) -> None:
    """Outcomes of true probability 0 waste nothing themselves, whatever was predicted."""
    for pair in harmless_zeros(rng):
        agree(kl_divergence, reference.kl_divergence, *pair)


@tests.of("kl_divergence")
def infinite_excess(kl_divergence: Callable, rng: Generator) -> None:
    """The excess is infinite when an outcome that can happen was ruled out, and only then."""
    for pair in ruled_out(rng):
        agree(kl_divergence, reference.kl_divergence, *pair)


@tests.of("squared_loss")
def mixed_errors(squared_loss: Callable, rng: Generator) -> None:
    """Errors of either sign are squared, averaged and halved."""
    for rows in (3, 4, 11):
        y = numbers(rng, rows)
        errors = abs(numbers(rng, rows)) * (-1) ** np.arange(rows)
        agree(squared_loss, reference.squared_loss, y, np.round(y + errors, 1))
    # Repeated rows, and errors that cancel.
    y, error = numbers(rng, 2)[[0, 0, 1, 1]], abs(numbers(rng, 1))
    agree(squared_loss, reference.squared_loss, y, np.round(y + error * [1, 1, -1, -1], 1))


@tests.of("squared_loss")
def few_errors(squared_loss: Callable, rng: Generator) -> None:
    """There can be one row or many, and rows without error count in the mean."""
    for rows, wrong in ((5, 2), (1, 1), (3, 0)):
        y = rng.integers(50, 500, rows).astype(float)
        errors = rng.integers(3, 12, rows) * (np.arange(rows) < wrong)
        agree(squared_loss, reference.squared_loss, y, y - errors)


def _step(gradient_step: Callable, rng: Generator, X: np.ndarray) -> None:
    rows, columns = X.shape
    rate = int(rng.integers(5, 90)) / 100
    agree(gradient_step, reference.gradient_step, numbers(rng, columns), X, numbers(rng, rows), rate)


@tests.of("gradient_step")
def with_a_column_of_ones(gradient_step: Callable, rng: Generator) -> None:
    """Every weight, w0 included, moves against the mean of error times feature, scaled by the rate."""
    for rows, features in ((3, 1), (4, 2), (12, 2)):
        _step(gradient_step, rng, np.column_stack([np.ones(rows), numbers(rng, rows, features)]))


@tests.of("gradient_step")
def square_tables(gradient_step: Callable, rng: Generator) -> None:
    """A weight's slope comes from its column, also when there are as many rows as columns."""
    for size in (2, 3, 4):
        _step(gradient_step, rng, numbers(rng, size, size))


@tests.of("gradient_step")
def any_shape(gradient_step: Callable, rng: Generator) -> None:
    """There can be one row or many, and one weight or many."""
    for shape in ((3, 1), (1, 3), (2, 5), (7, 4)):
        _step(gradient_step, rng, numbers(rng, *shape))


@tests.of("gradient_step")
def zeros_and_repeats(gradient_step: Callable, rng: Generator) -> None:
    """Weights, errors and features can be 0 or repeat, and the rate can be above 1."""
    X = numbers(rng, 3, 3)[[0, 0, 1, 2]]
    X[2, 1] = 0
    errors = np.append(numbers(rng, 2)[[0, 0, 1]], 0)
    for weights, rate in ((np.zeros(3), 2.0), (numbers(rng, 2)[[0, 1, 0]], 0.5)):
        agree(gradient_step, reference.gradient_step, weights, X, errors, rate)


def _chances(rng: Generator, rows: int) -> np.ndarray:
    """Never 1/2, at which the two labels cost the same."""
    return (50 + rng.choice([-1, 1], rows) * rng.integers(3, 48, rows)) / 100


@tests.of("logistic_loss")
def mixed_labels(logistic_loss: Callable, rng: Generator) -> None:
    """The loss is the mean surprise, in bits, at the rows' own labels, also where predictions repeat."""
    for rows in (3, 4, 13):
        agree(logistic_loss, reference.logistic_loss, rng.permutation(rows) % 2, _chances(rng, rows))
    # The same prediction for several rows, with either label, and one of exactly 1/2.
    repeated = np.append(_chances(rng, 1).repeat(3), 0.5)
    agree(logistic_loss, reference.logistic_loss, np.array([1, 0, 1, rng.integers(2)]), repeated)


@tests.of("logistic_loss")
def one_kind_of_label(logistic_loss: Callable, rng: Generator) -> None:
    """The labels can be all 0 or all 1, and there can be a single row."""
    for rows, label in ((3, 0), (2, 1), (1, 0), (1, 1)):
        agree(logistic_loss, reference.logistic_loss, np.full(rows, label), _chances(rng, rows))


@tests.of("logistic_loss")
def certain_rows(logistic_loss: Callable, rng: Generator) -> None:
    """Rows that are predicted rightly and with certainty cost nothing, but count in the mean."""
    for sure in ([1], [0], [0, 1, 1]):
        y, probabilities = np.append(sure, [0, 1]), np.append(sure, _chances(rng, 2))
        order = rng.permutation(len(y))
        agree(logistic_loss, reference.logistic_loss, y[order], probabilities[order])


def _predictions(rng: Generator, rows: int, classes: int) -> np.ndarray:
    return np.array([distribution(rng, classes) for _ in range(rows)])


@tests.of("softmax_loss")
def all_classes(softmax_loss: Callable, rng: Generator) -> None:
    """The loss is the mean surprise, in bits, at each row's true class, also where predictions repeat or tie."""
    for rows, classes in ((4, 3), (3, 2), (3, 3), (11, 5)):
        y = rng.permutation(rows) % classes
        agree(softmax_loss, reference.softmax_loss, y, _predictions(rng, rows, classes))
    # Repeated rows, and classes that tie.
    repeated = np.vstack([_predictions(rng, 1, 3)[[0, 0, 0]], [0.4, 0.4, 0.2], np.full(3, 1 / 3)])
    agree(softmax_loss, reference.softmax_loss, np.array([2, 0, 2, 1, 1]), repeated)


@tests.of("softmax_loss")
def absent_classes(softmax_loss: Callable, rng: Generator) -> None:
    """There can be more classes than rows, or than occur among the labels."""
    for rows, classes, lowest, highest in ((2, 4, 1, 3), (1, 3, 1, 2), (6, 4, 1, 3), (3, 3, 0, 0)):
        y = rng.integers(lowest, highest + 1, rows)
        agree(softmax_loss, reference.softmax_loss, y, _predictions(rng, rows, classes))


@tests.of("softmax_loss")
def zeros_for_wrong_classes(softmax_loss: Callable, rng: Generator) -> None:
    """A wrong class may have probability 0, and the true one probability 1."""
    for rows in (3, 4, 6):
        y = rng.permutation(rows) % 3
        predictions = [
            np.array([1.0, 0.0, 0.0]),
            *(np.append(distribution(rng, 2), 0) for _ in range(rows - 1)),
        ]
        probabilities = np.array([np.roll(row, label) for row, label in zip(predictions, y, strict=True)])
        agree(softmax_loss, reference.softmax_loss, y, probabilities)
