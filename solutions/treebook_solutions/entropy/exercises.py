"""The exercises of 01_entropy."""

from collections.abc import Callable

import numpy as np

from treebook.authoring import Exercises
from treebook.checking.expect import curves, expect, require, require_labels

exercises = Exercises()

exercises.add(
    "surprise_by_hand",
    points=0.5,
    hints=(
        "An event of probability p is as surprising as one out of 1/p equally likely messages.",
        "One of n equally likely messages carries log2(n) bits, so an event carries log2(1/p) bits.",
        "Write down each row's p. Turn it into n = 1/p. Ask which power of 2 gives n; where n is not a "
        "power of 2, divide ln(n) by ln(2).",
    ),
)

information_content = exercises.add(
    "information_content",
    points=2,
    hints=(
        "Do for any p what you have just done by hand. The rarer the event, the larger the result.",
        "I(p) = log2(1/p), which is the same as minus log2(p).",
        "One line is enough. `np.log2` takes the base-2 logarithm; mind the sign, and `return` the result.",
    ),
)


@information_content.check
def halving(information_content: Callable) -> None:
    """An event of probability 1/8 takes three halvings to single out."""
    expect(information_content(0.125), 3)


@information_content.check
def rare_event(information_content: Callable) -> None:
    """A rare event carries many bits, and not always a whole number of them."""
    expect(information_content(0.03), 5.058894)


@information_content.check
def likely_event(information_content: Callable) -> None:
    """A likely event carries less than one bit."""
    expect(information_content(0.8), 0.321928)


exercises.add(
    "coin_entropies",
    points=0.75,
    hints=(
        "Entropy is the average surprise, with each outcome counted as often as it happens.",
        "H = P(heads) × I(heads) + P(tails) × I(tails), where I = log2(1/p). A term with p = 0 is 0.",
        "For each coin, make a table like the weather's: a row per side, and columns p, log2(1/p) and their "
        "product. Add up the last column.",
    ),
)

entropy = exercises.add(
    "entropy",
    points=4,
    hints=(
        "Weight each outcome's information by its probability, and add up. Impossible outcomes are left out.",
        "H = the sum of p × log2(1/p) over every p that is greater than 0.",
        "Start a total at 0. For each p in the array, skip it if it is 0, and otherwise add p times its "
        "information content. Return the total. Without a loop: select the positive entries with a mask, "
        "then multiply and sum.",
    ),
)


@entropy.check
def four_equal_outcomes(entropy: Callable) -> None:
    """Four equally likely outcomes have 2 bits."""
    expect(entropy(np.array([0.25, 0.25, 0.25, 0.25])), 2)


@entropy.check
def skewed_coin(entropy: Callable) -> None:
    """A skewed coin has less than 1 bit."""
    expect(entropy(np.array([0.85, 0.15])), 0.609840)


@entropy.check
def three_outcomes(entropy: Callable) -> None:
    """Each outcome counts in proportion to its probability."""
    expect(entropy(np.array([0.6, 0.3, 0.1])), 1.295462)


@entropy.check
def impossible_outcome(entropy: Callable) -> None:
    """An outcome of probability 0 adds nothing."""
    expect(entropy(np.array([0.2, 0.0, 0.8])), 0.721928)


plot_coin_entropy = exercises.add(
    "plot_coin_entropy",
    points=2,
    hints=(
        "A plot is two lists of the same length: many coins along x, and the entropy of each along y.",
        "A coin with probability p of heads has the distribution [p, 1 - p]. Your `entropy` does the rest.",
        "Make the x values with `np.linspace`. For each, build its two-entry array and call `entropy`. Give "
        "both lists to `ax.plot`, then call `ax.set_xlabel` and `ax.set_ylabel`.",
    ),
)


def _height_is(plot: Callable, heads: float, bits: float) -> None:
    drawn = curves(plot(), at_least=20)
    require(drawn, "It has no curve of 50 points or more.", seen="no curve")
    heights = [np.interp(heads, curve.x, curve.y) for curve in drawn]
    nearest = min(heights, key=lambda height: abs(height - bits))
    problem = f"At x = {heads} its height is {nearest:.2f}, but it should be {bits:.2f}."
    require(abs(nearest - bits) < 0.01, problem, seen=round(nearest, 2))


@plot_coin_entropy.check
def left_side(plot: Callable) -> None:
    """A coin that shows heads one time in five has 0.72 bits."""
    _height_is(plot, 0.2, 0.722)


@plot_coin_entropy.check
def right_side(plot: Callable) -> None:
    """A coin that shows heads three times in four has 0.81 bits."""
    _height_is(plot, 0.75, 0.811)


@plot_coin_entropy.check
def labelled(plot: Callable) -> None:
    """Both axes are labelled."""
    require_labels(plot())


exercises.add(
    "loaded_die",
    points=0.25,
    hints=(
        "Would you rather bet on the fair die or on the loaded one? Entropy measures how hard the bet is.",
        "With n possible outcomes, 0 <= H <= log2(n). Think about when each end is reached.",
        "Look at your coin curve: what happens as you move away from the fair coin in either direction? "
        "Then try a loaded die of your own in `entropy`.",
    ),
)

label_entropy = exercises.add(
    "label_entropy",
    points=4,
    hints=(
        "The labels are outcomes, not probabilities. First find what share of the rows each label has.",
        "A label that occurs c times among n rows has probability c / n. Those shares are a distribution.",
        "Count each distinct label (`np.unique` with `return_counts=True`, or a dictionary). Divide the counts "
        "by the number of rows. Pass the resulting array to your `entropy`.",
    ),
)


@label_entropy.check
def two_classes(label_entropy: Callable) -> None:
    """Three rows of one label and one of another are a 0.75/0.25 coin."""
    expect(label_entropy(np.array([0, 0, 1, 0])), 0.811278)


@label_entropy.check
def three_classes(label_entropy: Callable) -> None:
    """There can be more than two labels."""
    expect(label_entropy(np.array([2, 0, 1, 2, 1, 2])), 1.459148)


@label_entropy.check
def tied_counts(label_entropy: Callable) -> None:
    """Labels that are equally common each have their own share."""
    expect(label_entropy(np.array([1, 0, 2, 0, 1])), 1.521928)


@label_entropy.check
def words(label_entropy: Callable) -> None:
    """Labels can be words."""
    expect(label_entropy(np.array(["oak", "elm", "oak", "oak", "oak", "oak"])), 0.650022)


@label_entropy.check
def negative_labels(label_entropy: Callable) -> None:
    """A label's value does not matter, only how often it occurs."""
    expect(label_entropy(np.array([-1, 7, 7, -1, 7, 7, -1])), 0.985228)


@label_entropy.check
def pure(label_entropy: Callable) -> None:
    """With only one label there is no uncertainty."""
    expect(label_entropy(np.array([1, 1, 1])), 0)


exercises.add(
    "own_entropy",
    points=4.5,
    hints=(
        "Turn the three outcomes into probabilities that sum to 1. Everything else comes from those.",
        "A surprise is log2(1/p), or ln(1/p) / ln(2). Entropy adds up p × surprise over the outcomes.",
        "Make a table like the weather's, with columns p, surprise and their product. Its middle column answers "
        "a to c, and its total answers d. For e, read the recap below, and recall the two rainy days.",
    ),
)
