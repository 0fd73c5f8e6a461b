"""The exercises of 00_start."""

from collections.abc import Callable

import numpy as np

from treebook.authoring import Exercises
from treebook.checking.drawing import Drawing
from treebook.checking.expect import close, curves, expect, require, require_labels, show

exercises = Exercises(written_points=0)

exercises.add(
    "raffle_average",
    points=0.2,
    # The prizes multiply the error in a chance that was cut to three decimals.
    tolerance=0.006,
    hints=(
        "The small prize comes up more often than the large one, so it should count for more in the average.",
        "Average = (chance of the first prize × that prize) + (chance of the second prize × that prize).",
        "Imagine three tickets that turn out exactly as the chances say. Add up their prizes and divide by 3.",
    ),
)

exercises.add(
    "edited_cell",
    points=0.1,
    hints=(
        "Think about the moment at which Python learns what a cell says.",
        "`check` looks up the exercise's name, just as any other line of Python would.",
        "Try it: change your raffle answer, run only its check, and see what happens. Then change it back.",
    ),
)

exercises.add(
    "array_guesses",
    points=0.3,
    hints=(
        "Work from the inside out, and write down the array that each step makes.",
        "A comparison makes an array of True and False. A sum counts True as 1. In square brackets, the same "
        "array picks out entries.",
        "Double each age, then average. Next write True or False under each age, and count the Trues. Last, "
        "add up the ages that have True under them.",
    ),
)

share_of = exercises.add(
    "share_of",
    points=3.4,
    hints=(
        "Find out how many entries are the label, and how many entries there are.",
        "Share = the number of matching entries / the number of all entries.",
        "Compare the array with the label to get a mask, and count its Trues; or count in a loop. Divide by "
        "the array's length, and `return` the result.",
    ),
)


@share_of.check
def even_split(share_of: Callable) -> None:
    """One of two entries is a half."""
    expect(share_of(np.array(["oak", "elm"]), "oak"), 0.5)


@share_of.check
def common_label(share_of: Callable) -> None:
    """A label that occurs more often has a larger share."""
    expect(share_of(np.array(["elm", "oak", "oak", "ash", "oak", "oak", "oak"]), "oak"), 0.714286)


@share_of.check
def absent_label(share_of: Callable) -> None:
    """A label that does not occur has a share of 0."""
    expect(share_of(np.array(["oak", "elm", "ash", "ash"]), "yew"), 0)


plot_squares = exercises.add(
    "plot_squares",
    points=2,
    hints=(
        "A curve needs two arrays of the same length: the places across, and the height at each.",
        "Python writes a power with `**`, and on an array it applies to every entry.",
        "Call `ax.plot` with `x` and then its squares. Then give `ax.set_xlabel` and `ax.set_ylabel` a few "
        "words each.",
    ),
)


def require_curve(drawing: Drawing, x: np.ndarray, y: list[float]) -> None:
    drawn = curves(drawing)
    require(drawn, "It has no curve.", seen="no curve")
    if not any(close([curve.x, curve.y], [x.tolist(), y]) for curve in drawn):
        first = drawn[0]
        problem = (
            f"Its curve has the heights {show(first.y)} at {show(first.x)}, but they should be {show(y)}"
        )
        require(False, f"{problem} at {show(x.tolist())}.", seen=[first.x, first.y])


@plot_squares.check
def heights(plot: Callable) -> None:
    """Above each x, the curve's height is its square."""
    x = np.array([-2, -0.5, 1, 2.5, 3])
    require_curve(plot(x), x, [4, 0.25, 1, 6.25, 9])


@plot_squares.check
def labelled(plot: Callable) -> None:
    """Both axes are labelled."""
    require_labels(plot(np.arange(5.0)))
