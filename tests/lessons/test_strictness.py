"""Plausible wrong answers that nobody listed, one of each kind, must lose points. Harmless smoothing must not."""

import pytest

from course_cases import COURSE, key, loses_points

SEEDED = "np.random.default_rng(7)"
# The exercise, some text of its answer, and what stands there instead.
WRONG = {
    "clipping": ("logistic_loss", "log2(of_true_label)", "log2(np.maximum(of_true_label, 1e-8))"),
    "coarse smoothing": ("information_content", "log2(p)", "log2(p + 1e-9)"),
    "rounding inside": (
        "best_attribute",
        "information_gain(table, attribute, target)",
        "round(information_gain(table, attribute, target), 4)",
    ),
    "a rounded tiny result": (
        "weighted_error",
        "np.sum(weights[predictions != y])",
        "np.sum(weights[predictions != y]).round(6)",
    ),
    "dropping the rare": ("entropy", "probabilities > 0", "probabilities > 1e-8"),
    "a cap on rows": ("majority_vote", "np.unique(votes,", "np.unique(votes[:2000],"),
    "a cap on classes": ("gini", "shares = counts /", "shares = np.sort(counts)[-100:] /"),
    "a cap on depth": ("regression_forest", "n_tried, len(y), rng", "n_tried, 50, rng"),
    "a nudged threshold": (
        "best_stump",
        "(values[:-1] + values[1:]) / 2, np.nextafter(values[1:], -np.inf)",
        "values[:-1] + 1e-9, np.inf",
    ),
    "one draw for two children": (
        "regression_tree",
        "    subtrees = [regression_tree(X[side], y[side], n_tried, max_depth - 1, rng)",
        "    seed = rng.integers(2**32)\n"
        "    subtrees = [regression_tree(X[side], y[side], n_tried, max_depth - 1, np.random.default_rng(seed))",
    ),
    "more columns below the root": ("regression_tree", "y[side], n_tried,", "y[side], X.shape[1],"),
    "a cut among equal values": ("variance_cut", "values[:-1] == values[1:]", "values[:-1] == values[-1:]"),
    "beating only a neighbour": (
        "majority_vote",
        "np.argmax(counts)",
        "max(i for i in range(len(counts)) if not i or counts[i] > counts[i - 1])",
    ),
    "a place in the wrong array": (
        "grow_tree",
        "majority_vote(y)",
        "y[np.unique(y, return_counts=True)[1].argmax()]",
    ),
    "a label cut to the array's width": ("share_of", "== label", "== np.full_like(labels, label)"),
    "one type for all columns": (
        "id3",
        "    majority =",
        "    if any(isinstance(table[name].iloc[0], str) for name in [*attributes, target]):\n"
        "        table = table.astype(str)\n    majority =",
    ),
    "no stop at the first error": ("trees_to_keep", "if k - best", "if best and k - best"),
    "a lost sign": ("gradient_boost", "np.mean(y)", "abs(np.mean(y))"),
    "another column's values": (
        "permutation_importances",
        "permutation(X[:, column])",
        "permutation(X[:, 0])",
    ),
    "learning from another table": (
        "flag_patients",
        "    forest.fit(",
        "    from treebook import load\n    known = load('thyroid')\n    forest.fit(",
    ),
    "a cap on candidates": (
        "best_stump",
        "np.unique(X[:, feature])",
        "np.unique(np.quantile(X[:, feature], np.linspace(0, 1, 101), method='lower'))",
    ),
    "a cap on trees": ("random_forest", "range(n_trees)", "range(min(n_trees, 100))"),
    "a cap on codewords": ("decode", "pending += bit", "pending = (pending + bit)[-32:]"),
    "an early stop": (
        "adaboost",
        "    return ensemble",
        "        if alpha > 4:\n            break\n    return ensemble",
    ),
    "a coarse threshold": ("id3", "target) <= 1e-12", "target) <= 1e-9"),
    "a fixed seed for rows": (
        "random_forest",
        "forest = []\n    for _ in range(n_trees):\n        rows = bootstrap_sample(len(y), rng)",
        f"forest, own = [], {SEEDED}\n    for _ in range(n_trees):\n        rows = bootstrap_sample(len(y), own)",
    ),
    "a fixed seed for columns": (
        "regression_forest",
        "    forest = [",
        f"    rng = {SEEDED}\n    forest = [",
    ),
    "a fixed shuffle": ("permutation_importances", "rng.permutation", f"{SEEDED}.permutation"),
    "a biased draw": (
        "bootstrap_sample",
        "rng.integers(n, size=n)",
        "np.minimum(rng.integers(n + 1, size=n), n - 1)",
    ),
    "underflow": (
        "softmax_loss",
        "np.mean(np.log2(of_true_label))",
        "np.log2(np.prod(of_true_label)) / len(y)",
    ),
    "overflow": ("label_entropy", "counts / len(labels)", "counts.astype(np.uint8) / len(labels)"),
    "single precision": ("best_cut", "X[:, list(features)]", "X[:, list(features)].astype(np.float32)"),
    "dropping rows with gaps": ("commonest_label", "table[target]", "table.dropna()[target]"),
    "a match on part of a name": ("id3", "attribute != best", "best not in attribute"),
    "ignoring case": ("share_of", "labels == label", "np.char.lower(labels) == label.lower()"),
    "strings of fixed width": (
        "forest_predict",
        "for tree in forest])",
        "for tree in forest]).astype('U32' if isinstance(forest[0].predict(X)[0], str) else int)",
    ),
    "a second dot": (
        "plot_split_chord",
        "    sizes =",
        "    ax.scatter(np.mean(np.append(left, right)), np.mean(heights))\n    sizes =",
    ),
    "a second curve": ("plot_squares", "ax.plot(x, x**2)", "ax.plot(x, x**2, x, x**3)"),
    "too few points": ("plot_coin_entropy", "101", "30"),
    "changing the input": (
        "two_rarest",
        "return sorted(weights, key=lambda name: weights[name])[:2]",
        "weights.pop(first := min(weights, key=weights.get))\n    return first, min(weights, key=weights.get)",
    ),
}
SMOOTHED = [
    ("information_content", "log2(p)", "log2(p + 1e-10)"),
    ("entropy", "probabilities[probabilities > 0]", "probabilities + 1e-10"),
    ("cross_entropy", "log2(predicted[happens])", "log2(np.clip(predicted[happens], 1e-10, 1 - 1e-10))"),
    ("logistic_loss", "log2(of_true_label)", "log2(of_true_label + 1e-10)"),
    ("update_weights", "scaled / z", "scaled / (z + 1e-10)"),
    ("adaboost", "y, predictions))", "y, predictions) + 1e-10)"),
]


def edited(name, old, new):
    [exercise] = [each.lesson.exercises[name] for each in COURSE if name in each.names]
    staff = key(exercise.lesson)
    assert old in staff.sources[name]
    return exercise, staff.define(name, staff.sources[name].replace(old, new))


@pytest.mark.parametrize("kind", WRONG)
def test_a_plausible_wrong_answer_loses_points(kind):
    assert loses_points(*edited(*WRONG[kind]), seed=0)


@pytest.mark.parametrize(("name", "old", "new"), SMOOTHED)
def test_slight_smoothing_loses_nothing(name, old, new):
    assert not loses_points(*edited(name, old, new), seed=0)
