"""The known mistakes of 08_random_forest."""

import numpy as np

from treebook.authoring import Mistakes
from treebook_solutions.forest_mistakes import add_search_mistakes

from . import mistakes_chance
from .answers import cut_impurity

mistakes = Mistakes()

GOOD, POOR, COPIES = (
    "independent, each right with probability 0.7",
    "independent, each right with probability 0.4",
    "copies of one tree, right with probability 0.7",
)
mistakes.add(
    "three_voters",
    "unanimous_only",
    "That is the chance that all three are right. The vote is also right when exactly two are.",
    {GOOD: 0.343, POOR: 0.064},
)
mistakes.add(
    "three_voters",
    "exactly_two",
    "That is the chance that exactly two are right. Add the chance that all three are.",
    {GOOD: 0.441, POOR: 0.288},
)
mistakes.add(
    "three_voters",
    "one_order",
    "Any of the three trees can be the one that is wrong, so exactly two can be right in three ways.",
    {GOOD: 0.49, POOR: 0.16},
)
mistakes.add(
    "three_voters",
    "independent_copies",
    "Copies are not independent: they always give the same answer. When is their vote right?",
    {COPIES: 0.784},
    {COPIES: 0.343},
)

COUNTING = "labels, counts = np.unique(votes, return_counts=True)\n    return labels[np.argmax(counts)]"
BINCOUNT = (
    "`np.bincount` counts only integers from 0 up, and labels can also be negative or words. Use `np.unique`."
)
mistakes.add("majority_vote", "bincount", BINCOUNT, {COUNTING: "return np.bincount(votes).argmax()"})
mistakes.add(
    "majority_vote",
    "arithmetic_on_labels",
    "It adds or averages the labels, which works for one pair of labels at best. They are names: count them.",
    {COUNTING: "return np.mean(votes) > 0.5"},
    {COUNTING: "return sum(votes) > len(votes) / 2"},
    {COUNTING: "return round(np.mean(votes))"},
    {COUNTING: "return np.sign(np.sum(votes))"},
    {COUNTING: "return np.median(votes)"},
)
mistakes.add(
    "majority_vote",
    "position_for_label",
    "It returns the position of the largest count. Look up the label that stands at that position.",
    {"labels[np.argmax(counts)]": "np.argmax(counts)"},
)
mistakes.add(
    "majority_vote",
    "count_for_label",
    "It returns how many votes the winner has. Return the winning label itself.",
    {"labels[np.argmax(counts)]": "counts.max()"},
)
mistakes.add(
    "majority_vote",
    "largest_label",
    "It returns the largest label, not the most common one. `max` and `np.argmax` compare whatever you give "
    "them, so they have to be given the counts, and not the votes or the labels.",
    {"labels[np.argmax(counts)]": "max(labels)"},
    {COUNTING: "return votes[np.argmax(votes)]"},
)
mistakes.add(
    "majority_vote",
    "position_in_votes",
    "The position of the largest count refers to the distinct labels, but it was looked up among the votes.",
    {"labels[np.argmax": "votes[np.argmax"},
)

ELECTIONS = "np.array([majority_vote(votes[:, row]) for row in range(len(X))])"
mistakes.add(
    "forest_predict",
    "vote_per_tree",
    "It holds one vote for each tree, across the rows. Hold one for each row of X, across the trees.",
    {ELECTIONS: "np.array([majority_vote(each) for each in votes])"},
)
mistakes.add(
    "forest_predict",
    "no_vote",
    "It returns every tree's predictions. Reduce them to one label for each row with `majority_vote`.",
    {ELECTIONS: "votes"},
    {ELECTIONS: "votes.T"},
)
mistakes.add(
    "forest_predict",
    "one_tree",
    "Only one tree is heard. Collect all the trees' predictions before you return anything.",
    {ELECTIONS: "votes[0]"},
    {ELECTIONS: "votes[-1]"},
)
mistakes.add(
    "forest_predict",
    "averages_labels",
    "It adds or averages the trees' labels. Labels need not be numbers: take the `majority_vote`.",
    {ELECTIONS: "votes.mean(axis=0)"},
    {ELECTIONS: "votes.mean(axis=0).round()"},
    {ELECTIONS: "votes.mean(axis=0) > 0.5"},
    {ELECTIONS: "np.sign(votes.sum(axis=0))"},
)
mistakes.add(
    "forest_predict",
    "bincount",
    BINCOUNT,
    {"majority_vote(votes[:, row])": "np.bincount(votes[:, row]).argmax()"},
)
mistakes.add(
    "forest_predict",
    "array_of_floats",
    "The labels go into an array made for numbers, as from `np.zeros`. Collect them in a list, then convert it.",
    {"in forest])": "in forest], dtype=float)"},
)
mistakes.add(
    "forest_predict",
    "one_row_at_a_time",
    "An index does not fit its array. A tree's `predict` takes the whole 2-D table, not a single row. And "
    "in a table of predictions, check which index counts the trees and which the rows.",
    {"tree.predict(X)": "[tree.predict(row) for row in X]"},
)


def last_candidate(X: np.ndarray, y: np.ndarray, features: np.ndarray) -> tuple[int, float] | None:
    best, lowest = None, np.inf
    for feature in features:
        for threshold in np.unique(X[:, feature])[:-1]:
            if cut_impurity(X[:, feature], y, threshold) < lowest:
                best = feature, threshold
    return best


def every_value(X: np.ndarray, y: np.ndarray, features: np.ndarray) -> tuple[int, float] | None:
    cuts = [(feature, threshold) for feature in features for threshold in X[:, feature]]
    return min(cuts, key=lambda cut: cut_impurity(X[:, cut[0]], y, cut[1]))


mistakes.add(
    "best_cut",
    "highest_impurity",
    "It keeps the cut with the highest impurity. A gain should be large, but an impurity should be small.",
    {"impurity.argmin()": "np.where(no_gap, -1, impurity).argmax()"},
)
mistakes.add(
    "best_cut",
    "last_candidate",
    "It returns the last cut that it tried. Whenever a cut beats the lowest impurity, update the lowest too.",
    last_candidate,
)
mistakes.add(
    "best_cut",
    "between_equal_values",
    "It tries a threshold that leaves one side empty, or that falls between equal values. Take the column's "
    "distinct values, and try only the gaps between them.",
    every_value,
    {"values[:-1] == values[1:]": "values[:-1] > values[1:]", ", np.nextafter(above, below))": ", above)"},
)
mistakes.add(
    "best_cut",
    "needs_gain",
    "It gives None when no cut beats the parent. Start the lowest impurity at `np.inf`, so that any cut counts.",
    {
        "    gap, column =": "    if impurity.min() >= len(y) - (counts[:, -1, 0] ** 2).sum() / len(y):\n"
        "        return None\n    gap, column ="
    },
)

add_search_mistakes(mistakes, "best_cut")

mistakes.all += mistakes_chance.mistakes.all

mistakes.explain(
    "one_useful_column",
    a="Bagging offers the useful column at every node, so each tree starts with it. The trees are nearly "
    "copies, but they are copies of a very good tree.",
    b="A node misses the useful column nine times in ten. But a tree has many nodes, each with a new draw, so "
    "most trees come upon it sooner or later.",
    c="Nine trees in ten never see the useful column, and their guesses swamp the few that do. A new draw at "
    "each node gives every tree many chances, which is why forests draw in that way.",
    d="A vote only helps if its voters beat chance. Work out, for each recipe, how many of the trees ever get "
    "to see the useful column.",
)
