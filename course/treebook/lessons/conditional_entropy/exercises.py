"""The exercises of 03_conditional_entropy."""

from collections.abc import Callable

import numpy as np

from treebook.authoring import Exercises
from treebook.checking.expect import expect, require

exercises = Exercises()

ALLOWED = ("scipy.stats.entropy",)
# Allows for shares such as 0.333, whose logarithms are then rounded too.
ROUNDED_SHARES = 0.0035

exercises.add(
    "five_observations_groups",
    points=0.75,
    tolerance=ROUNDED_SHARES,
    hints=(
        "All three are ordinary entropies of Y. They differ only in which rows you look at.",
        "H = the sum of p × log2(1/p), where each p is a share of the rows that you are looking at.",
        "For H(Y), count the 0s and 1s of Y in all five rows. For the others, first cross out the rows with "
        "the wrong X. Count Y in the rows that remain, and divide by how many remain.",
    ),
)

group_entropy = exercises.add(
    "group_entropy",
    points=3,
    allowed=ALLOWED,
    hints=(
        "x chooses the rows, and y supplies the labels whose entropy you want.",
        "H(Y | X = value) is the entropy of the counts of y's labels, in the rows where x equals value.",
        "Make a mask by comparing x with the value. Use it to select from y. Count each distinct label that "
        "is left, and give those counts to `scipy.stats.entropy`, with the base for bits.",
    ),
)


@group_entropy.check
def first_group(group_entropy: Callable) -> None:
    """Only the rows where x has the value count."""
    expect(group_entropy(np.array([1, 1, 0, 1, 0, 1, 1]), np.array([0, 0, 0, 1, 1, 0, 1]), 0), 0.811278)


@group_entropy.check
def three_labels(group_entropy: Callable) -> None:
    """A group can hold more than two labels."""
    y, x = np.array([3, 0, 1, 3, 1, 3, 0, 0, 1]), np.array([1, 1, 1, 1, 1, 1, 0, 2, 1])
    expect(group_entropy(y, x, 1), 1.448816)


@group_entropy.check
def group_of_words(group_entropy: Callable) -> None:
    """Both columns can hold words."""
    y = np.array(["tea", "tea", "milk", "tea", "milk", "tea", "tea"])
    expect(group_entropy(y, np.array(["am", "am", "am", "am", "pm", "am", "pm"]), "am"), 0.721928)


@group_entropy.check
def pure_group(group_entropy: Callable) -> None:
    """A pure group has no entropy, whatever the other rows hold."""
    expect(group_entropy(np.array([7, 7, 3, 7]), np.array([-1, -1, 4, 4]), -1), 0)


exercises.add(
    "five_observations_gain",
    points=0.5,
    tolerance=ROUNDED_SHARES,
    hints=(
        "Pick one of the five rows at random and look at its X. How often do you land in each group?",
        "H(Y|X) = P(X=0) × H(Y|X=0) + P(X=1) × H(Y|X=1), and I(Y;X) = H(Y) - H(Y|X).",
        "Make a table like the one for the sky: a row per value of X, with its share of the five rows, its "
        "entropy and their product. Add up the products. Then subtract that total from H(Y).",
    ),
)

conditional_entropy = exercises.add(
    "conditional_entropy",
    points=4,
    allowed=ALLOWED,
    hints=(
        "Each distinct value of x makes one group. Average the groups' entropies, counting big groups more.",
        "H(Y|X) = the sum, over the distinct values v of x, of (rows with x = v) / (all rows) × H(Y | X = v).",
        "Start a total at 0. For each distinct value of x, find the share of the rows that have it, multiply "
        "by your `group_entropy`, and add that on. Return the total after the loop.",
    ),
)


def _two_groups() -> tuple[np.ndarray, np.ndarray]:
    return np.array([0, 0, 0, 0, 1, 0, 1, 1, 1, 0, 0]), np.array([0, 0, 0, 0, 0, 1, 1, 1, 1, 0, 0])


def _three_groups() -> tuple[np.ndarray, np.ndarray]:
    return np.array([0, 1, 2, 2, 0, 1, 2, 0, 1]), np.array([0, 0, 0, 0, 1, 1, 1, 2, 2])


def _drinks() -> tuple[np.ndarray, np.ndarray]:
    y = np.array(["tea", "tea", "milk", "tea", "milk", "cocoa", "tea"])
    return y, np.array(["am", "am", "am", "am", "pm", "pm", "am"])


@conditional_entropy.check
def unequal_groups(conditional_entropy: Callable) -> None:
    """Each group counts in proportion to its size."""
    expect(conditional_entropy(*_two_groups()), 0.671529)


@conditional_entropy.check
def three_groups(conditional_entropy: Callable) -> None:
    """There can be more than two groups, and more than two labels."""
    expect(conditional_entropy(*_three_groups()), 1.417210)


@conditional_entropy.check
def groups_of_words(conditional_entropy: Callable) -> None:
    """Both columns can hold words."""
    expect(conditional_entropy(*_drinks()), 0.801377)


@conditional_entropy.check
def alike_groups(conditional_entropy: Callable) -> None:
    """Groups of the same size and the same entropy each count."""
    y, x = np.array([0, 0, 0, 1, 1, 1, 1, 0, 1]), np.array([0, 0, 0, 0, 1, 1, 1, 1, 2])
    expect(conditional_entropy(y, x), 0.721136)


@conditional_entropy.check
def nothing_left(conditional_entropy: Callable) -> None:
    """When x settles y, no entropy is left."""
    expect(conditional_entropy(np.array([1, 1, 1, 0]), np.array([5, 5, -2, 8])), 0)


mutual_information = exercises.add(
    "mutual_information",
    points=3,
    allowed=ALLOWED,
    hints=(
        "Compare your doubt about y before you see x with your doubt afterwards.",
        "I(Y;X) = H(Y) - H(Y|X), with both in bits.",
        "Count the labels in the whole of y, and get their entropy from scipy as you did for one group. "
        "Subtract your `conditional_entropy`, keeping y and x in the same order.",
    ),
)


@mutual_information.check
def some_information(mutual_information: Callable) -> None:
    """It is the entropy of y before x is known, less the entropy after."""
    expect(mutual_information(*_two_groups()), 0.274131)


@mutual_information.check
def information_in_words(mutual_information: Callable) -> None:
    """The columns can hold words, and more than two of them."""
    expect(mutual_information(*_drinks()), 0.577406)


@mutual_information.check
def tied_labels(mutual_information: Callable) -> None:
    """Labels can be equally common."""
    expect(mutual_information(np.array([0, 0, 0, 1, 1, 1]), np.array([0, 0, 1, 1, 1, 1])), 0.459148)


@mutual_information.check
def all_the_information(mutual_information: Callable) -> None:
    """A column that settles y gives all of the entropy of y, and no more."""
    expect(mutual_information(np.array([1, 1, 1, 0]), np.array([5, 5, -2, 8])), 0.811278)


@mutual_information.check
def no_information(mutual_information: Callable) -> None:
    """When every group has the same mix of labels, x tells nothing."""
    expect(mutual_information(np.array([0, 1, 1, 1, 0, 1, 1, 1]), np.array([0, 0, 0, 0, 1, 1, 1, 1])), 0)


exercises.add(
    "bus_route_given_delay",
    points=0.25,
    hints=(
        "The delay tells exactly as much about the route as the route tells about the delay.",
        "H(delay) - H(delay | route) = H(route) - H(route | delay).",
        "Use the two figures about the delay to find the mutual information. Knowing the delay removes that "
        "many bits from the entropy of the route. What is left?",
    ),
)

exercises.add(
    "large_gain_meaning",
    points=0.25,
    hints=(
        "Mutual information is worked out from counts of rows alone. What can counts show, and what can't they?",
        "H(Y|X) = H(Y) - I(Y;X). Work it out, and say in words what it measures.",
        "Try to break each option. Would the figure change if the two values of X swapped names? If X and Y "
        "swapped places? Is it measured in bits or in rows?",
    ),
)

rank_columns = exercises.add(
    "rank_columns",
    points=3,
    allowed=ALLOWED,
    hints=(
        "Give each column a score, and then sort the names by their scores.",
        "A column's score is its mutual information with y. The largest comes first.",
        "Loop over `columns.items()` and store each name's score in a new dictionary. Sort the names with "
        "that dictionary's `get` as the key. `sorted` puts the smallest first unless you tell it otherwise.",
    ),
)


@rank_columns.check
def best_first(rank_columns: Callable) -> None:
    """The names come back with the most telling column first."""
    columns = {
        "size": np.array([0, 0, 1, 1, 1, 1]),
        "age": np.array([0, 1, 1, 0, 1, 1]),
        "colour": np.array([1, 1, 1, 0, 0, 0]),
    }
    expect(rank_columns(np.array([0, 0, 0, 1, 1, 1]), columns), ["colour", "size", "age"])


@rank_columns.check
def variety_is_not_information(rank_columns: Callable) -> None:
    """A column is judged by what it tells about y, not by how varied it is."""
    columns = {
        "day": np.array([1, 2, 3, 1, 2, 2]),
        "town": np.array([4, 4, 4, 4, 4, 4]),
        "wind": np.array([0, 0, 1, 1, 1, 1]),
    }
    expect(rank_columns(np.array([0, 0, 0, 1, 1, 1]), columns), ["wind", "day", "town"])


@rank_columns.check
def tied_columns(rank_columns: Callable) -> None:
    """Columns that tie are both kept, in either order."""
    columns = {"left": np.array([0, 1, 0, 1]), "top": np.array([0, 0, 1, 1]), "right": np.array([0, 1, 0, 1])}
    names = rank_columns(np.array([0, 0, 1, 1]), columns)
    right = names in (["top", "left", "right"], ["top", "right", "left"])
    require(right, "It should be 'top', and then both of the others.", seen=len(names))


exercises.add(
    "own_gain",
    points=5.25,
    hints=(
        "What stands after the bar makes the groups. Inside each group, count the labels of what stands before it.",
        "H(Y | X) adds up each group's share of the rows times its entropy, and I(Y; X) = H(Y) - H(Y | X).",
        "Make a table like the sky's: a row for each group, with its counts, its entropy and its share of the "
        "rows. A pure group has entropy 0, but its rows still count in the total.",
    ),
)
