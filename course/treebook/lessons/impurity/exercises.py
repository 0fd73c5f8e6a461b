"""The exercises of 05_impurity."""

from collections.abc import Callable

import numpy as np

from treebook.authoring import Declared, Exercises
from treebook.checking.drawing import Drawing
from treebook.checking.expect import curves, expect, require, require_labels

exercises = Exercises()

ALLOWED = ("scipy.stats.entropy",)

exercises.add(
    "many_class_impurities",
    points=0.45,
    hints=(
        "Turn the counts into shares first. A node is at its most mixed when no class is commoner than another.",
        "Error = 1 - the largest share. Gini = 1 - the sum of the squared shares.",
        "Divide each count by the number of rows. For the error, only the largest share matters; for Gini, "
        "square all three. For the last entry, write down five equal shares and find their Gini.",
    ),
)

misclassification_error = exercises.add(
    "misclassification_error",
    points=2,
    hints=(
        "The node predicts its commonest label. Every row that has any other label is an error.",
        "Error = 1 - (the largest count) / (the number of rows).",
        "If there are no rows, return 0 at once. Otherwise count each distinct label, take the largest count, "
        "and work out what share of the rows it leaves.",
    ),
)

gini = exercises.add(
    "gini",
    points=3,
    hints=(
        "Two rows both have a given label with probability share × share. They differ unless that happens.",
        "Gini = 1 - the sum of the squared shares, which is also the sum of share × (1 - share).",
        "If there are no rows, return 0 at once. Otherwise count each distinct label, and divide by the number "
        "of rows. Square each share, add up the squares, and subtract the total from 1.",
    ),
)


def _check_measure(exercise: Declared, of_two: float, of_three: float, of_words: float) -> None:
    @exercise.check
    def two_classes(measure: Callable) -> None:
        """Five rows of one label and two of another."""
        expect(measure(np.array([1, 1, 0, 1, 0, 1, 1])), of_two)

    @exercise.check
    def three_classes(measure: Callable) -> None:
        """There can be more than two labels."""
        expect(measure(np.array([0, 1, 1, 2, 1, 0, 1])), of_three)

    @exercise.check
    def words(measure: Callable) -> None:
        """Labels can be words."""
        expect(measure(np.array(["elm", "oak", "oak", "oak"])), of_words)

    @exercise.check
    def pure(measure: Callable) -> None:
        """A pure node has no impurity."""
        expect(measure(np.array([-1, -1, -1])), 0)

    @exercise.check
    def empty(measure: Callable) -> None:
        """An empty node has no impurity."""
        expect(measure(np.array([], dtype=int)), 0)


_check_measure(misclassification_error, 0.285714, 0.428571, 0.25)
_check_measure(gini, 0.408163, 0.571429, 0.375)

node_impurity = exercises.add(
    "node_impurity",
    points=2,
    allowed=ALLOWED,
    hints=(
        "Look at the criterion, and hand the labels to the measure that it names.",
        "Two of the measures are your own functions. For entropy, scipy needs the labels' counts and `base=2`.",
        "Write an `if` for each criterion, comparing strings with `==`, and `return` in every branch. In the "
        "entropy branch, count the distinct labels first.",
    ),
)


def fresh(criterion: str) -> str:
    """An equal string that is not the same object, so that comparing with `is` fails here as it would in use."""
    return "".join(list(criterion))


@node_impurity.check
def by_entropy(node_impurity: Callable) -> None:
    """The criterion "entropy" gives bits."""
    expect(node_impurity(np.array([0, 1, 1, 2, 1, 0, 1]), "entropy"), 1.378783)


@node_impurity.check
def by_entropy_of_words(node_impurity: Callable) -> None:
    """Entropy works on words too."""
    expect(node_impurity(np.array(["elm", "oak", "oak", "oak"]), "entropy"), 0.811278)


@node_impurity.check
def by_gini(node_impurity: Callable) -> None:
    """The criterion "gini" gives the Gini impurity."""
    expect(node_impurity(np.array([0, 1, 1, 2, 1, 0, 1]), fresh("gini")), 0.571429)


@node_impurity.check
def by_error(node_impurity: Callable) -> None:
    """The criterion "misclassification" gives the share of errors."""
    expect(node_impurity(np.array([0, 1, 1, 2, 1, 0, 1]), fresh("misclassification")), 0.428571)


@node_impurity.check
def empty_node(node_impurity: Callable) -> None:
    """An empty node has no entropy."""
    expect(node_impurity(np.array([], dtype=int), "entropy"), 0)


plot_impurity_curves = exercises.add(
    "plot_impurity_curves",
    points=3,
    allowed=ALLOWED,
    hints=(
        "With two classes, one number describes a node: if a share p is positive, then 1 - p is negative.",
        "Put the two shares p and 1 - p into each of the three formulas. scipy takes shares as well as counts.",
        "Make the shares with `np.linspace`, and build three lists of heights from them. (Or make nodes of 100 "
        "labels with 0, 1, 2... positive rows, and use `node_impurity`.) Call `ax.plot` three times, then "
        "label the axes.",
    ),
)


def _heights_are(plot: Callable, share: float, *wanted: float) -> None:
    heights = [np.interp(share, curve.x, curve.y) for curve in curves(plot(), at_least=20)]
    require(len(heights) >= 3, "It has fewer than three curves of 50 points or more.", seen="too few")
    for name, height in zip(("entropy", "Gini", "misclassification error"), wanted, strict=True):
        problem = f"At x = {share}, no curve has the height of {name}, {height:.2f}."
        require(np.isclose(heights, height, atol=0.01).any(), problem, seen=np.sort(heights).round(2))


@plot_impurity_curves.check
def left_side(plot: Callable) -> None:
    """The three curves are right where one row in five is positive."""
    _heights_are(plot, 0.2, 0.722, 0.32, 0.2)


@plot_impurity_curves.check
def right_side(plot: Callable) -> None:
    """The three curves are right where three rows in four are positive."""
    _heights_are(plot, 0.75, 0.811, 0.375, 0.25)


@plot_impurity_curves.check
def labelled(plot: Callable) -> None:
    """Both axes are labelled."""
    require_labels(plot())


def _add_thousand_rows(name: str, formula: str) -> None:
    exercises.add(
        name,
        points=0.6,
        # Tighter than usual, because the gains are tiny. Rounding each step to three decimals can put the
        # third off by one, so it can be no tighter.
        tolerance=0.0012,
        hints=(
            "Measure each node by its own shares. Then let each child count as much as its share of the rows.",
            f"{formula} Gain = parent - (left share × left child + right share × right child).",
            "The parent's shares are out of 1000 rows, and the left child's out of its own 800. The right child "
            "is pure. Weight the children by their sizes out of 1000, add, and subtract from the parent.",
        ),
    )


_add_thousand_rows("thousand_rows_entropy", "Entropy = the sum of p × log2(1/p).")
_add_thousand_rows("thousand_rows_gini", "Gini = 1 - the sum of the squared shares.")
_add_thousand_rows("thousand_rows_error", "Error = 1 - the largest share.")

split_gain = exercises.add(
    "split_gain",
    points=4,
    allowed=ALLOWED,
    hints=(
        "Follow your tables: the parent, each child, the weighted children, and then the difference.",
        "Gain = impurity(parent) - (n_left / n) × impurity(left) - (n_right / n) × impurity(right).",
        "Join the two arrays to get the parent. Call `node_impurity` on all three nodes, passing the criterion "
        "on each time. Weight each child by its length over the parent's length, and subtract.",
    ),
)


def _seven_and_four() -> tuple[np.ndarray, np.ndarray]:
    return np.array([1, 1, 1, 0, 1, 1, 1]), np.array([0, 1, 0, 0])


@split_gain.check
def gini_gain(split_gain: Callable) -> None:
    """Each child counts in proportion to its size."""
    expect(split_gain(*_seven_and_four(), "gini"), 0.170602)


@split_gain.check
def error_gain(split_gain: Callable) -> None:
    """The gain in misclassification error is the share of the rows that the split puts right."""
    expect(split_gain(*_seven_and_four(), "misclassification"), 0.181818)


@split_gain.check
def entropy_gain(split_gain: Callable) -> None:
    """The gain in entropy is in bits, for any number of labels."""
    left, right = np.array(["oak", "ash"]), np.array(["elm", "elm", "oak", "elm", "elm"])
    expect(split_gain(left, right, "entropy"), 0.577406)


@split_gain.check
def empty_child(split_gain: Callable) -> None:
    """Sending every row the same way gains nothing."""
    expect(split_gain(np.array([0, 1, 1, 1]), np.array([], dtype=int), "gini"), 0)


plot_split_chord = exercises.add(
    "plot_split_chord",
    points=2.5,
    allowed=ALLOWED,
    hints=(
        "You need three points: one for each child, and one for their average, weighted by size.",
        "A child is at (share of 1s, impurity). The dot is at (the parent's share of 1s, weighted children).",
        "Find each child's mean and its `node_impurity`. Give `ax.plot` a list of the two x values and a list "
        'of the two y values. Then weight both by the children\'s sizes, and plot that point with "o".',
    ),
)


def require_chord(drawing: Drawing, *ends: tuple[float, float]) -> None:
    lines = [curve for curve in curves(drawing) if curve.style == "line"]
    x, y = np.transpose(sorted(ends))
    found = any(
        np.allclose([line.x[0], line.x[-1], *line.y], [*x, *np.interp(line.x, x, y)], atol=0.001)
        for line in lines
    )
    seen = [np.round([line.x[0], line.y[0], line.x[-1], line.y[-1]], 3) for line in lines]
    require(
        found, f"It has no straight line from ({x[0]:.3f}, {y[0]:.3f}) to ({x[1]:.3f}, {y[1]:.3f}).", seen
    )


def require_dot(drawing: Drawing, wanted: tuple[float, float]) -> None:
    # A long line is a curve or a finely drawn chord, and its points are not dots.
    marked = [series for series in drawing.series if series.style == "points" or len(series.x) <= 3]
    points = [point for series in marked for point in zip(series.x, series.y, strict=True)]
    found = any(np.allclose(point, wanted, atol=0.001) for point in points)
    seen = [np.round(series.x + series.y, 3) for series in marked if len(series.x) == 1]
    require(found, f"It has no dot at ({wanted[0]:.3f}, {wanted[1]:.3f}).", seen)


@plot_split_chord.check
def chord(plot: Callable) -> None:
    """The chord runs from one child's point to the other's."""
    require_chord(plot(*_seven_and_four(), "entropy"), (6 / 7, 0.591673), (0.25, 0.811278))


@plot_split_chord.check
def dot(plot: Callable) -> None:
    """The dot is at the parent's share, and at the height of the weighted children."""
    require_dot(plot(*_seven_and_four(), "gini"), (7 / 11, 0.292208))


exercises.add(
    "split_without_gain",
    points=0.25,
    hints=(
        "Think of the chord. When is there no gap between it and a curve that bends everywhere?",
        "The gain in entropy is 0 only when the chord shrinks to a point.",
        "For each option, work out the share of positive rows in each child, and compare it with the parent's.",
    ),
)


exercises.add(
    "own_split",
    points=6,
    hints=(
        "First write down the counts of all three nodes. The parent's are the sums of its children's.",
        "Gini is 1 minus the sum of the squared shares. A gain is the parent's impurity minus the weighted "
        "children.",
        "Take each node's shares out of its own rows, and weight each child by its share of the parent's rows. For"
        " the error, count the rows outside each child's commonest class.",
    ),
)
