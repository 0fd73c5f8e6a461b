"""Answers to 06_id3."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import entr

from treebook import Leaf, Split


def predict(tree: Leaf | Split, row: dict) -> Any:
    """The label that the tree gives to one row.

    tree is a Split or a lone Leaf. row is a plain dict that holds a value for
    every attribute the tree asks about. Values and labels are strings or
    integers. If a Split has no branch for the row's value, the answer is that
    Split's default.
    """
    if isinstance(tree, Leaf):
        return tree.label
    value = row[tree.attribute]
    if value not in tree.branches:
        return tree.default
    return predict(tree.branches[value], row)


roommate_gains = {
    "entropy of attended": 1.0,
    "gain of sleep": 1 - (4 / 8 * 1 + 2 / 8 * 1 + 2 / 8 * 1),
    "gain of homework_due": 1 - (3 / 8 * 0.918296 + 5 / 8 * 0.970951),
    "gain of understood": 1 - (6 / 8 * 0.918296 + 2 / 8 * 0),
}

roommate_root = "c"

roommate_branch = {
    "entropy of the mixed branch": 0.918296,
    "the larger gain": 0.918296 - (3 / 6 * 0.918296 + 1 / 6 * 0 + 2 / 6 * 1),
    "the smaller gain": 0.918296 - (2 / 6 * 1 + 4 / 6 * 0.811278),
}

roommate_best_fit = 7 / 8


def column_entropy(column: pd.Series) -> float:
    """The entropy, in bits, of a column of a table. Give a list or an array as
    pd.Series(labels).
    """
    counts = column.value_counts(sort=False).to_numpy()
    nats = entr(counts / counts.sum()).sum()
    return nats / np.log(2)


def information_gain(table: pd.DataFrame, attribute: str, target: str) -> float:
    """The bits of entropy that asking about one column removes from another.

    table has at least one row; attribute and target name two of its columns.
    Each of the two holds strings or integers, with any number of different
    values and no gaps. Other columns may have gaps. The rows may have been
    picked from a larger table, so they need not be numbered 0, 1, 2...
    """
    values, labels = table[attribute].to_numpy(), table[target]
    groups = [labels[values == value] for value in np.unique(values)]
    remaining = sum(len(group) / len(labels) * column_entropy(group) for group in groups)
    return column_entropy(labels) - remaining


def best_attribute(table: pd.DataFrame, attributes: list[str], target: str) -> str:
    """The name, out of attributes, of the column with the largest information
    gain about target.

    attributes is a list of one or more column names, and may leave some of the
    table's columns out. If several tie, even at a gain of 0, any of them is
    right.
    """
    return max(attributes, key=lambda attribute: information_gain(table, attribute, target))


def commonest_label(table: pd.DataFrame, target: str) -> Any:
    """The label that occurs most often in the column named target. If several
    tie, any of them is right.

    table has at least one row, and its labels are strings or integers.
    """
    label, _ = Counter(table[target]).most_common(1)[0]
    return label


def id3(table: pd.DataFrame, attributes: list[str], target: str) -> Leaf | Split:
    """The tree that ID3 grows to predict target, asking only about attributes
    (a list, perhaps empty).

    table is as for information_gain. Return a Leaf with the commonest label if
    the labels are all the same, or no attribute is left, or the best gain is at
    most 1e-12. Otherwise return a Split on the best attribute, with one branch
    for each of its values in these rows, and with the commonest label of these
    rows as its default. In any tie, of gains or of labels, either choice is
    right.
    """
    # 1. The three cases that return a Leaf. Call the best attribute `best`.
    ### BEGIN SOLUTION
    majority = commonest_label(table, target)
    if len(set(table[target])) == 1 or not attributes:
        return Leaf(majority)
    best = best_attribute(table, attributes, target)
    if information_gain(table, best, target) <= 1e-12:
        return Leaf(majority)
    ### END SOLUTION
    # 2. A new list, since other branches still need the old one.
    others = [attribute for attribute in attributes if attribute != best]
    # 3. Grow a tree for each value of the best attribute, and return the Split.
    ### BEGIN SOLUTION
    branches = {value: id3(rows, others, target) for value, rows in table.groupby(best)}
    return Split(best, branches, majority)
    ### END SOLUTION


lamp_remedy = "a"


def cut_back(tree: Leaf | Split, depth: int) -> Leaf | Split:
    """A new tree like this one, in which no path asks more than depth
    questions.
    """
    if isinstance(tree, Leaf):
        return tree
    if depth == 0:
        return Leaf(tree.default)
    branches = {value: cut_back(subtree, depth - 1) for value, subtree in tree.branches.items()}
    return Split(tree.attribute, branches, tree.default)


depth_to_keep = "b"
