"""The lessons in examples/ build, and right, oddly right and wrong answers to each get what they deserve."""

import shutil
from pathlib import Path

import pytest

from classroom import by_name, command
from course_cases import completed, course_in

EXAMPLES = Path(__file__).parents[2] / "examples"

ODD_NEIGHBOURS = """
from collections import Counter

class BadK(ValueError):
    pass

class Neighbours(object):
    def __init__(self, k=3):
        super().__init__()
        if k <= 0:
            raise BadK(k)
        self.k = k
    def fit(self, X, y):
        print("fitting")
        self.pairs = list(zip(X.tolist(), y.tolist()))
        return self
    def predict(self, X):
        for row in X:
            near = sorted(self.pairs, key=lambda pair: math.dist(pair[0], row))[: self.k]
            yield max(sorted(Counter(label for _, label in near).items()), key=lambda item: item[1])[0]
import math
"""
ODD_ACCURACIES = """
def accuracies(X, y, X_test, y_test, ks):
    guesses = (Neighbours(k=k).fit(X, y).predict(X_test) for k in ks)
    return tuple(sum(a == b for a, b in zip(each, y_test)) / len(y_test) for each in guesses)
"""
ODD_BARS = """
def plot_accuracies(ax, ks, scores):
    for at, score in enumerate(scores):
        plt.barh(at, score)
    plt.yticks(range(len(ks)), ks)
    plt.show()
"""
ODD_DESCENT = """
def descend(gradient, start, rate=0.1, steps=100, callback=lambda w: None):
    if steps == 0:
        return list(start)
    w = start - gradient(start) * rate
    callback(pd.Series(w))
    return descend(gradient, w, rate, steps - 1, callback)
import pandas as pd
"""
ODD_GRADIENT = """
class squared_error_gradient:
    def __init__(self, X, y):
        self.A, self.b = X.T.dot(X) / len(X), y.dot(X) / len(X)
    def __call__(self, w):
        return 2 * (self.A @ w - self.b)
"""
ODD_RENTALS = {
    "missing": "missing = len(rentals) - rentals.rides.count()",
    "counted": "counted = rentals[rentals.rides.notnull()].sort_values('rides')",
    "typical": "typical = {}\nfor name, rows in counted.groupby('station'):\n    typical[name] = rows.rides.quantile()",
    "rain_ratio": "m = counted.groupby(['weather', 'station']).rides.median()\nrain_ratio = m['rain'].div(m['dry'])",
    "odd_value": "odd_value = 'An Anomaly.'",
    "moved": "moved = 'C and A'",
}
WRONG_HELPER = "self.k = self.count(k)\n\n    @staticmethod\n    def count(k):\n        return k + 1"
ODDLY_RIGHT = {
    "bike_rentals": ODD_RENTALS,
    "k_neighbours": {"Neighbours": ODD_NEIGHBOURS, "accuracies": ODD_ACCURACIES, "plot_accuracies": ODD_BARS},
    "gradient_descent": {"descend": ODD_DESCENT, "squared_error_gradient": ODD_GRADIENT},
}
# The lesson, the exercise, a replacement in its answer, the score, and a part of the line that is blamed.
WRONG = [
    ("bike_rentals", "typical", ("median", "mean"), 1.0, "mean"),
    ("bike_rentals", "rain_ratio", ('"] / by', '"] - by'), 1.0, "- by_weather"),
    ("bike_rentals", "odd_value", ("outlier", "maximum"), 0, ""),
    ("bike_rentals", "moved", (', "c"', ""), 1.0, ""),
    ("k_neighbours", "Neighbours", ("argmax", "argmin"), 1.0, "argmin"),
    ("k_neighbours", "Neighbours", ("if k < 1", "super().__init__()\n        if k < 0"), 1.38, "k < 0"),
    ("k_neighbours", "Neighbours", ("self.k = k", WRONG_HELPER), 1.0, "k + 1"),
    ("k_neighbours", "Neighbours", ("ValueError(", "TypeError("), 1.38, ""),
    ("k_neighbours", "plot_accuracies", ("ks], scores", "ks], sorted(scores)"), 1.0, "sorted"),
    ("gradient_descent", "descend", ("w - rate", "w + rate"), 1.0, "w + rate"),
    ("gradient_descent", "descend", ("w = w - rate", "w -= rate"), 1.0, "w -= rate"),
    ("gradient_descent", "squared_error_gradient", ("w - y", "w + y"), 1.0, "w + y"),
]


@pytest.fixture(scope="module")
def graded(tmp_path_factory, grade_as_usual):
    """Give each student's exercises by name, after building the examples."""
    folder = shutil.copytree(EXAMPLES, tmp_path_factory.mktemp("examples") / "course")
    command("build", "--no-run", cwd=folder)
    course = course_in(folder)
    assert set(course.stems) == set(course.own) == set(ODDLY_RIGHT)
    students = {("right", key.stem): (key, {}) for key in course}
    students |= {("odd", key.stem): (key, ODDLY_RIGHT[key.stem]) for key in course}
    students |= {("empty", key.stem): (key, dict.fromkeys(key.names)) for key in course}
    for stem, name, change, *_ in WRONG:
        assert change[0] in course[stem].sources[name]
        students[name, change] = course[stem], {name: course[stem].sources[name].replace(*change)}
    return {
        who: grade_as_usual(completed(key, answers), key.stem, course)
        for who, (key, answers) in students.items()
    }


@pytest.mark.parametrize("stem", ODDLY_RIGHT)
def test_right_answers_earn_everything_and_stubs_nothing(graded, stem):
    for who in ("right", "odd"):
        assert [
            (each.name, each.observation)
            for each in graded[who, stem].automatic
            if each.score < each.max_score
        ] == []
    assert not any(each.attempted or each.score for each in graded["empty", stem].automatic)


@pytest.mark.parametrize(("stem", "name", "change", "score", "blamed"), WRONG)
def test_a_wrong_answer_is_shown_its_line(graded, stem, name, change, score, blamed):
    result = by_name(graded[name, change])[name]
    assert result.score == score
    assert blamed in result.line


def test_a_person_scores_what_builds_on_a_wrong_class(graded):
    results = by_name(graded["Neighbours", ("argmax", "argmin")])
    assert [name for name, each in results.items() if each.doubt] == ["accuracies"]
