import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeClassifier

from course_cases import key, loses_points
from treebook import Cut, Leaf, Split, load
from treebook.plots.trees import draw_tree
from treebook_solutions import id3 as answers
from treebook_solutions.id3 import best_attribute, column_entropy, cut_back, id3, information_gain, predict
from treebook_solutions.id3.tests_cases import Case, judge

HABITS = ["sleep", "homework_due", "understood"]
ROOMMATE = pd.DataFrame(
    {
        "sleep": ["Low", "Medium", "High", "High", "Low", "Medium", "Low", "Low"],
        "homework_due": ["Yes", "No", "No", "Yes", "Yes", "No", "No", "No"],
        "understood": ["No", "No", "No", "No", "Yes", "Yes", "No", "No"],
        "attended": ["Yes", "Yes", "Yes", "No", "No", "No", "Yes", "No"],
    }
)


def tables(values):
    row = st.tuples(*[st.integers(0, values - 1)] * 3, st.integers(0, 2))
    return st.lists(row, min_size=1, max_size=20).map(lambda rows: pd.DataFrame(rows, columns=list("abcy")))


def accuracy(tree, table, target):
    return np.mean([predict(tree, row) == row[target] for row in table.to_dict("records")])


def test_the_roommates_root():
    found = [column_entropy(ROOMMATE.attended), *(information_gain(ROOMMATE, h, "attended") for h in HABITS)]
    assert found == approx([1, 0, 0.0488, 0.3113], abs=5e-5)
    assert list(answers.roommate_gains.values()) == approx(found, abs=1e-6)
    assert best_attribute(ROOMMATE, HABITS, "attended") == "understood"
    assert HABITS["abc".index(answers.roommate_root)] == "understood"


def test_the_roommates_mixed_branch():
    rows = ROOMMATE[ROOMMATE.understood == "No"]
    found = [column_entropy(rows.attended), *(information_gain(rows, h, "attended") for h in HABITS[:2])]
    assert found == approx([0.9183, 0.1258, 0.0441], abs=5e-5)
    assert list(answers.roommate_branch.values()) == approx(found, abs=1e-6)


def test_the_roommates_tree_reaches_the_best_fit():
    tree = id3(ROOMMATE, HABITS, "attended")
    assert (tree.attribute, tree.branches["No"].attribute) == ("understood", "sleep")
    assert accuracy(tree, ROOMMATE, "attended") == answers.roommate_best_fit == 7 / 8


def test_play_tennis():
    tennis, weather = load("play_tennis"), ["outlook", "humidity", "windy", "temperature"]
    assert column_entropy(tennis.play) == approx(0.9403, abs=5e-5)
    gains = [information_gain(tennis, name, "play") for name in weather]
    assert gains == approx([0.2467, 0.1518, 0.0481, 0.0292], abs=5e-5)
    assert id3(tennis, weather, "play").branches == {
        "overcast": Leaf("yes"),
        "rainy": Split("windy", {False: Leaf("yes"), True: Leaf("no")}, "yes"),
        "sunny": Split("humidity", {"high": Leaf("no"), "normal": Leaf("yes")}, "no"),
    }


def test_the_smell_of_mushrooms():
    assert information_gain(load("mushroom"), "odor", "class") == approx(0.9061, abs=5e-5)


def test_stopping_at_zero_gain_loses_xor():
    xor = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 1, 1, 0]})
    assert id3(xor, ["a", "b"], "y") in (Leaf(0), Leaf(1))


@given(tables(4))
def test_entropy_and_gain_agree_with_scipy_and_scikit_learn(table):
    assert column_entropy(table.y) == approx(scipy.stats.entropy(table.y.value_counts(), base=2))
    assert information_gain(table, "a", "y") == approx(
        mutual_info_score(table.a, table.y) / np.log(2), abs=1e-9
    )


@given(tables(2))
def test_the_root_gains_as_much_as_scikit_learns(table):
    theirs = DecisionTreeClassifier(criterion="entropy", max_depth=1, random_state=0)
    nodes = theirs.fit(table[list("abc")].to_numpy(), table.y.to_numpy()).tree_
    left = (
        nodes.impurity[1:] @ nodes.n_node_samples[1:] / len(table)
        if nodes.node_count > 1
        else nodes.impurity[0]
    )
    root = best_attribute(table, list("abc"), "y")
    assert information_gain(table, root, "y") == approx(nodes.impurity[0] - left, abs=1e-9)


@given(tables(3))
def test_the_tree_satisfies_the_judge_and_fits_no_worse_as_it_deepens(table):
    tree = id3(table, list("abc"), "y")
    judge(tree, Case(table.to_dict("records"), list("abc"), "y"), defaults=True)
    fits = [accuracy(cut_back(tree, depth), table, "y") for depth in range(4)]
    assert fits == sorted(fits)
    assert cut_back(tree, 3) == tree


@pytest.mark.parametrize(
    ("options", "texts"),
    [
        ({}, {"X[:, 1] ≤ 2.5?", "X[:, 0] ≤ 1,500?", "0.3333", "123,457", "a"}),
        ({"feature_names": ["area", "rooms"], "max_depth": 1}, {"rooms ≤ 2.5?", "0.3333", "…"}),
        ({"grown": 2}, {"X[:, 1] ≤ 2.5?", "0.3333", "?"}),
    ],
)
def test_a_drawn_tree_names_its_nodes(options, texts):
    draw_tree(Cut(1, 2.5, Leaf(1 / 3), Cut(0, 1500.0, Leaf(123456.7), Leaf("a"))), **options)
    drawn = {text.get_text().strip() for text in plt.gca().texts}
    plt.close()
    assert drawn == texts | {"yes", "no"}


@pytest.mark.parametrize("place", [0, -1])
def test_stopping_at_the_gain_of_one_listed_attribute_loses_points(place):
    staff = key("06_id3")
    source = staff.sources["id3"].replace("(table, best, target)", f"(table, attributes[{place}], target)")
    assert all(
        loses_points(staff.lesson.exercises["id3"], staff.define("id3", source), seed) for seed in range(3)
    )
