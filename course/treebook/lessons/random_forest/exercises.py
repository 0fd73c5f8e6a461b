"""The exercises of 08_random_forest."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import default_rng

from treebook import forest_checks as forests
from treebook.authoring import Exercises
from treebook.checking.expect import expect, require
from treebook.forest_checks import all_at_once, indices, one_by_one, require_cut, require_every_index
from treebook.records import Cut, Leaf

exercises = Exercises()

WOODS = np.array(["ash", "elm", "oak", "yew"])


exercises.add(
    "three_voters",
    points=0.75,
    hints=(
        "The vote is right when all three trees are right, and also when exactly two are.",
        "For independent trees, P(all three) = p × p × p, and P(exactly two) = 3 × p × p × (1 - p).",
        "Add those two terms for the first two rows. For the last, ask whether copies can ever disagree.",
    ),
)

majority_vote = exercises.add(
    "majority_vote",
    points=2,
    hints=(
        "Labels are only names. Count them; do no arithmetic on them.",
        "The winner is the label with the largest count, even if it has under half of the votes.",
        "Get the distinct labels and their counts. Find the position of the largest count, and return the "
        "label at that position.",
    ),
)


@majority_vote.check
def three_labels(majority_vote: Callable) -> None:
    """The most common label wins, even with under half of the votes."""
    expect(majority_vote(np.array([2, 4, 9, 4, 9, 12, 4, 15, 20])), 4)


@majority_vote.check
def negative_votes(majority_vote: Callable) -> None:
    """Labels can be negative."""
    expect(majority_vote(np.array([1, -1, -1])), -1)


@majority_vote.check
def word_votes(majority_vote: Callable) -> None:
    """Labels can be words."""
    expect(majority_vote(np.array(["ash", "oak", "oak", "yew", "ash", "oak"])), "oak")


forest_predict = exercises.add(
    "forest_predict",
    points=2,
    hints=(
        "Hold one election for each row of X. The voters are the trees.",
        "Stack the trees' predictions into a table with a row per tree. Then column i holds the votes on row i.",
        "Call `tree.predict(X)` once for each tree, and make the list of results an array. Take the "
        "`majority_vote` of each of its columns, collect the winners in a list, and make that an array.",
    ),
)


def _three_trees(forest_predict: Callable, low: Any, high: Any) -> None:
    forest = [Cut(0, threshold, Leaf(low), Leaf(high)) for threshold in (1.5, 2.5, 4.5)]
    expect(forest_predict(forest, np.array([[1.0], [2], [3], [4], [5]])), [low, low, high, high, high])


@forest_predict.check
def outvoted(forest_predict: Callable) -> None:
    """On each row, two trees outvote the third."""
    _three_trees(forest_predict, 0, 6)


@forest_predict.check
def negative_leaves(forest_predict: Callable) -> None:
    """Leaves can hold negative labels."""
    _three_trees(forest_predict, 1, -1)


@forest_predict.check
def word_leaves(forest_predict: Callable) -> None:
    """Leaves can hold words."""
    _three_trees(forest_predict, "rock", "mine")


best_cut = exercises.add(
    "best_cut",
    points=3,
    hints=(
        "Try every gap between neighbouring values, in every listed column, and remember the best so far.",
        "A column's distinct values v0 < v1 < ... give the thresholds (v0 + v1) / 2, (v1 + v2) / 2 and so on. "
        "A single value gives none.",
        "Before any loop, set the best cut to None and the lowest impurity to `np.inf`. Loop over the features, "
        "and inside that over the column's thresholds. When `cut_impurity` beats the lowest, update both.",
    ),
)


@best_cut.check
def one_column(best_cut: Callable) -> None:
    """It finds the best gap in one column."""
    require_cut(best_cut, [[5, 1, 7, 3, 2, 6, 4]], [0, 0, 1, 0, 0, 1, 1], [0], [0, 3])


@best_cut.check
def listed_columns(best_cut: Callable) -> None:
    """It compares all the listed columns and no others, and gives the winner's number in X."""
    require_cut(best_cut, forests.FIVE_COLUMNS, list("RRRMMM"), forests.LISTED_COLUMNS, [3, 2])


@best_cut.check
def equal_values(best_cut: Callable) -> None:
    """Rows with equal values cannot be parted."""
    require_cut(best_cut, [[1, 1, 2, 2, 3, 3, 3, 3]], [0, 0, 0, 1, 0, 1, 1, 1], [0], [0, 2])
    require_cut(best_cut, [[4, 4, 4, 4]], [0, 0, 1, 1], [0], None)


@best_cut.check
def outer_gaps(best_cut: Callable) -> None:
    """The best cut can be in the first gap or in the last."""
    require_cut(best_cut, [[1, 2, 3, 4]], [0, 1, 1, 1], [0], [0, 1], steady=True)
    require_cut(best_cut, [[1, 2, 3, 4]], [0, 0, 0, 1], [0], [0, 3], steady=True)


@best_cut.check
def close_values(best_cut: Callable) -> None:
    """It can cut between two values that are very close."""
    require_cut(best_cut, [[0.02, 0.03712, 0.03714, 0.3]], [0, 0, 1, 1], [0], [0, 2], steady=True)


@best_cut.check
def no_gain(best_cut: Callable) -> None:
    """A cut that gains nothing still counts."""
    require_cut(best_cut, [[1, 1, 2, 2]], [0, 1, 0, 1], [0], [0, 2])


exercises.add(
    "bootstrap_by_hand",
    points=0.5,
    hints=(
        "To stay out of the sample, a row has to be missed by every one of the draws.",
        "One draw misses it with probability 1 - 1/N, and the N draws are independent.",
        "Multiply five misses together. One minus that is each row's chance of being in, and there are five rows.",
    ),
)

bootstrap_sample = exercises.add(
    "bootstrap_sample",
    points=2,
    hints=(
        "Roll an n-sided die n times. A number that has come up may come up again.",
        "There are n draws, each from 0 up to n - 1.",
        "One of the three methods of `rng` shown above does it in a single call. Which one allows repeats?",
    ),
)


@bootstrap_sample.check
def every_row(bootstrap_sample: Callable) -> None:
    """Four rows give four draws, and each of the rows 0 to 3 comes up sooner or later."""
    # A right answer misses some row with probability 4 * 0.75^(4 * 20) < 1e-9.
    rng = default_rng(1)
    require_every_index(lambda: indices(bootstrap_sample(4, rng.spawn(1)[0]), 4), 4, least=8, most=20)


@bootstrap_sample.check
def some_repeats(bootstrap_sample: Callable) -> None:
    """A large sample holds about 63% of the rows, and the next sample differs."""
    # By McDiarmid's inequality, a right answer is 0.1 away with probability under 5e-9.
    first, second = (indices(bootstrap_sample(1000, default_rng(seed)), 1000) for seed in (2, 3))
    share = len(set(second)) / 1000
    require(abs(share - 0.632) < 0.1, f"It holds {share:.0%} of the rows.", seen=share == 1)
    require(first != second, "Another generator gave the very same sample.", seen="same")


feature_subset = exercises.add(
    "feature_subset",
    points=2,
    hints=(
        "This time, deal cards instead of rolling a die: a column that has been chosen cannot be chosen again.",
        "The number to choose is floor(sqrt(n_features)). `int` rounds a positive number down.",
        "Work out how many to choose, as an integer. Then draw that many without replacement, or shuffle all "
        "the column numbers and keep the first few.",
    ),
)


@feature_subset.check
def square_root(feature_subset: Callable) -> None:
    """It chooses 4 of 16 columns, and 7 of 60."""
    for n_features, size in [(16, 4), (60, 7)]:
        chosen = feature_subset(n_features, default_rng(1))
        require(len(chosen) == size, f"Choose {size}.", len(chosen))


@feature_subset.check
def every_column(feature_subset: Callable) -> None:
    """No column is chosen twice, and each of them is chosen sooner or later."""
    rng = default_rng(2)

    def draw() -> list[int]:
        chosen = indices(feature_subset(9, rng.spawn(1)[0]), 3)
        require(len(set(chosen)) == 3, "It holds a column twice.", seen="repeat")
        return chosen

    # A right answer misses some column with probability 9 * (2/3)^55 < 2e-9.
    require_every_index(draw, 9, least=16, most=55)


grow_tree = exercises.add(
    "grow_tree",
    points=4,
    hints=(
        "Decide about one node only. Trust `grow_tree` itself to build the subtree for each side.",
        "A node is either `Leaf(label)` or `Cut(feature, threshold, left_subtree, right_subtree)`.",
        "If all the labels are equal, return a leaf. Draw a subset of the columns, and ask `best_cut`. If that "
        "gives None, return a leaf with the majority. Otherwise make a mask of the rows that go left, apply it "
        "and its opposite to both X and y, and grow a subtree from each part.",
    ),
)


@grow_tree.check
def pure_node(grow_tree: Callable) -> None:
    """Rows that all have one label make a leaf."""
    tree = grow_tree(np.array([[1.0], [2], [3]]), np.array([7, 7, 7]), default_rng(1))
    require(tree == Leaf(7), "It should be `Leaf(7)`.", seen=type(tree).__name__)


@grow_tree.check
def fits_its_rows(grow_tree: Callable) -> None:
    """It goes on cutting until every row gets its own label."""
    X, y = np.array([[4.0], [1], [6], [2], [5], [3]]), WOODS[[1, 0, 2, 0, 2, 1]]
    tree = grow_tree(X, y, default_rng(2))
    require(len(forests.leaf_labels(tree, X, y)) == 3, "Some label has no leaf.", seen="stops early")
    expect(tree.predict(X), y, "The tree's prediction")


@grow_tree.check
def equal_rows(grow_tree: Callable) -> None:
    """Rows that no cut can part make a leaf with their most common label."""
    tree = grow_tree(np.ones((4, 1)), WOODS[[0, 2, 2, 3]], default_rng(3))
    require(tree == Leaf("oak"), "It should be `Leaf('oak')`.")


@grow_tree.check
def subset_per_node(grow_tree: Callable) -> None:
    """Each node draws its own subset of the columns."""
    forests.require_new_subsets(one_by_one(grow_tree, default_rng(4)), WOODS)


@grow_tree.check
def best_column_hidden(grow_tree: Callable) -> None:
    """The best column is not always on offer, in a short table or in a long one."""
    for copies in (1, 4):
        forests.require_varied_roots(one_by_one(grow_tree, default_rng(5)), WOODS, best=2, copies=copies)


random_forest = exercises.add(
    "random_forest",
    points=3,
    hints=(
        "Each tree gets a new sample of the original rows. Your `grow_tree` already looks after the columns.",
        "An array of row numbers picks those rows out of X, repeats and all. The same array picks their labels.",
        "Start an empty list. Once for each tree: draw the row numbers, grow a tree on those rows of X and y, "
        "and append it. Leave X and y themselves as they are.",
    ),
)


@random_forest.check
def sample_per_tree(random_forest: Callable) -> None:
    """Each tree is grown on its own bootstrap sample of the rows, with their labels."""
    forests.require_own_samples(all_at_once(random_forest, default_rng(1)), WOODS[:3])


@random_forest.check
def subsets_within_trees(random_forest: Callable) -> None:
    """Within one tree, different nodes can use different columns."""
    forests.require_new_subsets(all_at_once(random_forest, default_rng(2)), WOODS)


@random_forest.check
def more_than_bagging(random_forest: Callable) -> None:
    """The trees do not all start with the best column."""
    forests.require_varied_roots(all_at_once(random_forest, default_rng(3)), WOODS, best=1, copies=15)


exercises.add(
    "one_useful_column",
    points=0.25,
    hints=(
        "A tree that never gets to ask about the useful column can only guess.",
        "One draw of 10 columns from 100 holds a given column with probability 1/10.",
        "For each recipe, count how many chances one tree gets to be offered that column. Then ask what share "
        "of the voters know anything.",
    ),
)


exercises.add(
    "own_forest",
    points=2.5,
    hints=(
        "Multiply the chances of independent things that must all happen, and add the chances of separate ways.",
        "A vote of three is right if three or exactly two are. One draw from n rows misses a given row with chance"
        " (n - 1) / n. Gini is 1 minus the sum of the squared shares.",
        "Each part repeats a worked example above: the three trees at 0.8, the cut at 2.5, the sample of three "
        "rows, or the best of sonar's 60 columns. Follow it with your numbers.",
    ),
)
