"""The hidden tests of 04_cross_entropy."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from treebook.authoring import HiddenTests
from treebook_solutions.extremes import (
    FINE,
    FINE_DIFFERENCE,
    MANY,
    VERY_MANY,
    Cases,
    expect_logarithm,
    nearly_pure,
    rare_chances,
    shares,
)

from . import answers as reference

tests = HiddenTests()

Pair = tuple[np.ndarray, np.ndarray]


def distribution(rng: Generator, outcomes: int) -> np.ndarray:
    """Whole hundredths, none so small that a constant added inside a logarithm would show."""
    return (rng.multinomial(100 - 3 * outcomes, rng.dirichlet(np.ones(outcomes))) + 3) / 100


def numbers(rng: Generator, *shape: int, largest: int = 9) -> np.ndarray:
    """Of either sign, in tenths, and never 0."""
    return rng.choice([-1, 1], shape) * rng.integers(1, 10 * largest, shape) / 10


@tests.inputs("cross_entropy")
@tests.inputs("kl_divergence")
def coins(rng: Generator) -> Iterator[Pair]:
    """With two outcomes, each surprise in bits is weighted by its true probability."""
    # The prediction is milder than the truth, so that swapping the two, or their entropies, shows.
    for _ in range(3):
        true, predicted = rng.integers(75, 96), rng.integers(30, 46)
        yield np.array([true, 100 - true]) / 100, np.array([predicted, 100 - predicted]) / 100
    yield np.array([true, 100 - true]) / 100, np.array([0.5, 0.5])


@tests.inputs("cross_entropy")
@tests.inputs("kl_divergence")
def dice(rng: Generator) -> Iterator[Pair]:
    """Every outcome counts, however rare or like another, and a prediction may be perfect."""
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


@tests.inputs("cross_entropy")
@tests.inputs("kl_divergence")
def harmless_zeros(rng: Generator) -> Iterator[Pair]:
    """Outcomes of true probability 0 add nothing, wherever they stand and whatever was predicted."""
    for outcomes in (1, 2, 4):
        true = np.append([0, 0], distribution(rng, outcomes))
        predicted = np.append(0, distribution(rng, outcomes + 1))
        order = rng.permutation(len(true))
        yield true, predicted
        yield true[order], predicted[order]
    yield np.array([0.0, 1.0]), np.array([0.0, 1.0])


@tests.inputs("cross_entropy")
@tests.inputs("kl_divergence")
def ruled_out(rng: Generator) -> Iterator[Pair]:
    """The result is infinity when an outcome that can happen was ruled out, and only then."""
    # Each infinite case is followed by a finite one: the same pair, the other way round.
    for outcomes, place in ((2, 1), (3, 0), (5, 2)):
        full, holed = distribution(rng, outcomes), np.insert(distribution(rng, outcomes - 1), place, 0)
        yield full, holed
        yield holed, full
    yield np.append(0, distribution(rng, 2)), np.array([0.0, 0.0, 1.0])
    yield np.append(distribution(rng, 2), 0), np.array([0.5, 0.0, 0.5])
    yield np.array([1e-9, 1 - 1e-9]), np.array([0.0, 1.0])


def _add_rare_predictions(name: str) -> None:
    @tests.of(name)
    def rare_predictions(cost: Callable, rng: Generator) -> None:
        """An outcome that was given one chance in a billion costs its full surprise, which is finite."""
        for p in rare_chances(rng):
            pair = distribution(rng, 2), rng.permutation([p, 1 - p])
            expect_logarithm(cost(*pair), getattr(reference, name)(*pair), p, pair[0][pair[1].argmin()])


_add_rare_predictions("cross_entropy")
_add_rare_predictions("kl_divergence")


@tests.inputs("cross_entropy", tolerance=FINE_DIFFERENCE)
@tests.inputs("kl_divergence", tolerance=FINE_DIFFERENCE)
def small_differences(rng: Generator) -> Iterator[Pair]:
    """A prediction that is nearly right costs a little extra, and so does a very rare outcome."""
    for slip in rng.integers(4, 10, 2) / 10_000:
        yield np.array([0.5, 0.5]), np.array([0.5 + slip, 0.5 - slip])
    p = rng.integers(3, 10) / 1e7
    yield np.array([p, 1 - p]), np.array([p / 10, 1 - p / 10])
    yield np.array([p, 1 - p]), np.array([2e-6 + p, 1 - 2e-6 - p])


@tests.inputs("cross_entropy")
@tests.inputs("kl_divergence")
def many_outcomes(rng: Generator) -> Iterator[Pair]:
    """There can be thousands of outcomes."""
    yield shares(rng.integers(1, 10, MANY)), shares(rng.integers(1, 10, MANY))


@tests.inputs("squared_loss")
def mixed_errors(rng: Generator) -> Cases:
    """Errors of either sign are squared, averaged and halved."""
    for rows in (3, 4, 11):
        y = numbers(rng, rows)
        errors = abs(numbers(rng, rows)) * (-1) ** np.arange(rows)
        yield y, np.round(y + errors, 1)
    # Repeated rows, and errors that cancel.
    y, error = numbers(rng, 2)[[0, 0, 1, 1]], abs(numbers(rng, 1))
    yield y, np.round(y + error * [1, 1, -1, -1], 1)


@tests.inputs("squared_loss")
def few_errors(rng: Generator) -> Cases:
    """There can be one row or many, and rows without error count in the mean."""
    for rows, wrong in ((5, 2), (1, 1), (3, 0)):
        y = rng.integers(50, 500, rows).astype(float)
        errors = rng.integers(3, 12, rows) * (np.arange(rows) < wrong)
        yield y, y - errors


@tests.inputs("squared_loss", tolerance=0)
def errors_of_any_size(rng: Generator) -> Cases:
    """Errors can be tiny or huge, and one row counts among thousands."""
    y = rng.uniform(2e7, 4e7, 3)
    yield y, y + rng.uniform(0.05, 0.15, 3)
    for rows, scale in ((3, 1e-5), (3, 1e6), (VERY_MANY, 1)):
        yield scale * rng.normal(size=rows), scale * rng.normal(size=rows)
    yield np.full(VERY_MANY, 300.0), 300 + nearly_pure(rng, VERY_MANY) * 900.0


def _step(rng: Generator, X: np.ndarray) -> tuple[Any, ...]:
    rows, columns = X.shape
    return numbers(rng, columns), X, numbers(rng, rows), int(rng.integers(5, 90)) / 100


@tests.inputs("gradient_step")
def with_a_column_of_ones(rng: Generator) -> Cases:
    """Every weight, w0 included, moves against the mean of error times feature, scaled by the rate."""
    for rows, features in ((3, 1), (4, 2), (12, 2)):
        yield _step(rng, np.column_stack([np.ones(rows), numbers(rng, rows, features)]))


@tests.inputs("gradient_step")
def square_tables(rng: Generator) -> Cases:
    """A weight's slope comes from its column, also when there are as many rows as columns."""
    for size in (2, 3, 4):
        yield _step(rng, numbers(rng, size, size))


@tests.inputs("gradient_step")
def any_shape(rng: Generator) -> Cases:
    """There can be one row or many, and one weight or many."""
    for shape in ((3, 1), (1, 3), (2, 5), (7, 4)):
        yield _step(rng, numbers(rng, *shape))


@tests.inputs("gradient_step")
def zeros_and_repeats(rng: Generator) -> Cases:
    """Weights, errors and features can be 0 or repeat, and the rate can be 0 or above 1."""
    X = numbers(rng, 3, 3)[[0, 0, 1, 2]]
    X[2, 1] = 0
    errors = np.append(numbers(rng, 2)[[0, 0, 1]], 0)
    for weights, rate in ((np.zeros(3), 2.0), (numbers(rng, 2)[[0, 1, 0]], 0.5)):
        yield weights, X, errors, rate
    yield abs(weights), X, errors, 0.0


@tests.inputs("gradient_step", tolerance=0)
def steps_of_any_size(rng: Generator) -> Cases:
    """Slopes and rates can be tiny or huge, and there can be thousands of rows or dozens of weights."""
    for shape, scale, rate in (
        ((3, 2), 1e-5, 0.5),
        ((3, 2), 1, 1e-9),
        ((3, 2), 1e5, 20.0),
        ((4, 70), 1, 0.1),
        ((VERY_MANY, 2), 1, 0.1),
    ):
        yield np.zeros(shape[1]), scale * rng.normal(size=shape), scale * rng.normal(size=shape[0]), rate


def _chances(rng: Generator, rows: int) -> np.ndarray:
    """Never 1/2, at which the two labels cost the same."""
    return (50 + rng.choice([-1, 1], rows) * rng.integers(3, 48, rows)) / 100


@tests.inputs("logistic_loss")
def mixed_labels(rng: Generator) -> Cases:
    """The loss is the mean surprise, in bits, at the rows' own labels, also where predictions repeat."""
    for rows in (3, 4, 13):
        yield rng.permutation(rows) % 2, _chances(rng, rows)
    # The same prediction for several rows, with either label, and one of exactly 1/2.
    repeated = np.append(_chances(rng, 1).repeat(3), 0.5)
    yield np.array([1, 0, 1, rng.integers(2)]), repeated


@tests.inputs("logistic_loss")
def one_kind_of_label(rng: Generator) -> Cases:
    """The labels can be all 0 or all 1, and there can be a single row."""
    for rows, label in ((3, 0), (2, 1), (1, 0), (1, 1)):
        yield np.full(rows, label), _chances(rng, rows)


@tests.inputs("logistic_loss")
def certain_rows(rng: Generator) -> Cases:
    """Rows that are predicted rightly and with certainty cost nothing, but count in the mean."""
    for sure in ([1], [0], [0, 1, 1]):
        y, probabilities = np.append(sure, [0, 1]), np.append(sure, _chances(rng, 2))
        order = rng.permutation(len(y))
        yield y[order], probabilities[order]


@tests.inputs("logistic_loss", tolerance=FINE)
def many_rows(rng: Generator) -> Cases:
    """A row that is all but certain still costs a little, and there can be thousands of rows."""
    doubts = rng.integers(2, 10, 2) / 1e7
    yield np.array([0, 1]), np.array([doubts[0], 1 - doubts[1]])
    yield rng.integers(2, size=VERY_MANY), _chances(rng, VERY_MANY)


@tests.of("logistic_loss")
def confident_mistakes(logistic_loss: Callable, rng: Generator) -> None:
    """A row whose label was given one chance in a billion costs its full surprise."""
    for p in rare_chances(rng):
        for case in ((np.array([1, 0]), np.array([p, 0.25])), (np.array([1, 0]), np.array([0.75, 1 - p]))):
            expect_logarithm(logistic_loss(*case), reference.logistic_loss(*case), p, 1 / 2)


def _predictions(rng: Generator, rows: int, classes: int) -> np.ndarray:
    return np.array([distribution(rng, classes) for _ in range(rows)])


@tests.inputs("softmax_loss")
def all_classes(rng: Generator) -> Cases:
    """The loss is the mean surprise, in bits, at each row's true class, also where predictions repeat or tie."""
    for rows, classes in ((4, 3), (3, 2), (3, 3), (11, 5)):
        y = rng.permutation(rows) % classes
        yield y, _predictions(rng, rows, classes)
    # Repeated rows, and classes that tie.
    repeated = np.vstack([_predictions(rng, 1, 3)[[0, 0, 0]], [0.4, 0.4, 0.2], np.full(3, 1 / 3)])
    yield np.array([2, 0, 2, 1, 1]), repeated


@tests.inputs("softmax_loss")
def absent_classes(rng: Generator) -> Cases:
    """There can be more classes than rows, or than occur among the labels."""
    for rows, classes, lowest, highest in ((2, 4, 1, 3), (1, 3, 1, 2), (6, 4, 1, 3), (3, 3, 0, 0)):
        y = rng.integers(lowest, highest + 1, rows)
        yield y, _predictions(rng, rows, classes)


@tests.inputs("softmax_loss")
def zeros_for_wrong_classes(rng: Generator) -> Cases:
    """A wrong class may have probability 0, and the true one probability 1."""
    for rows in (3, 4, 6):
        y = rng.permutation(rows) % 3
        predictions = [
            np.array([1.0, 0.0, 0.0]),
            *(np.append(distribution(rng, 2), 0) for _ in range(rows - 1)),
        ]
        probabilities = np.array([np.roll(row, label) for row, label in zip(predictions, y, strict=True)])
        yield y, probabilities


@tests.inputs("softmax_loss", tolerance=FINE)
def large_tables(rng: Generator) -> Cases:
    """A row that is all but certain still costs a little. There can be hundreds of classes, or thousands of rows."""
    doubt = rng.integers(2, 10) / 1e7
    yield np.array([1]), np.array([[doubt, 1 - doubt]])
    yield np.array([299, 3, 260]), shares(rng.integers(1, 10, (3, 300)))
    yield rng.integers(3, size=VERY_MANY), shares(rng.integers(1, 10, (VERY_MANY, 3)))


@tests.of("softmax_loss")
def rare_true_classes(softmax_loss: Callable, rng: Generator) -> None:
    """A row whose class was given one chance in a billion costs its full surprise."""
    for p in rare_chances(rng):
        case = np.array([2, 0]), np.array([[0.25, 0.75 - p, p], distribution(rng, 3)])
        expect_logarithm(softmax_loss(*case), reference.softmax_loss(*case), p, 1 / 2)
