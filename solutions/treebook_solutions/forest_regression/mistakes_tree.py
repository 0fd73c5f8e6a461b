"""The known mistakes of 09_forest_regression that concern variance, cuts and a single tree."""

from treebook.authoring import Mistakes
from treebook_solutions.forest_mistakes import add_search_mistakes

mistakes = Mistakes()

ALL, LEFT, SIDES, REDUCTION = (
    "variance of all five",
    "variance of the left side",
    "weighted variance of the two sides",
    "reduction",
)
SAMPLE_VARIANCE = (
    "The variance divides by one less than the number of rows, as pandas and many calculators do. Here it is a "
    "plain mean of the squared distances: divide by the number of rows."
)
UNWEIGHTED = "The two sides count equally here. Multiply each side's variance by its share of the rows."
DEVIATION = "This uses the standard deviation. The variance is its square: do not take the root."

mistakes.add(
    "price_cut_by_hand", "sample_variance", SAMPLE_VARIANCE, {ALL: 8.5, LEFT: 1, SIDES: 1.4, REDUCTION: 7.1}
)
mistakes.add(
    "price_cut_by_hand",
    "unweighted",
    UNWEIGHTED,
    {SIDES: 1.6667, REDUCTION: 5.1333},
    {SIDES: 0.8333, REDUCTION: 5.9667},
)
mistakes.add(
    "price_cut_by_hand", "deviation", DEVIATION, {ALL: 2.6077, LEFT: 0.8165, SIDES: 0.8899, REDUCTION: 1.7178}
)
mistakes.add(
    "price_cut_by_hand",
    "sum_of_squares",
    "The squared distances are added up but not averaged. Divide by the number of houses in the group.",
    {ALL: 34, LEFT: 2, SIDES: 2, REDUCTION: 32},
)
mistakes.add(
    "price_cut_by_hand",
    "parent_mean",
    "The sides are measured from the mean of all five. Each side predicts its own mean, so measure from that.",
    {LEFT: 4.6667, SIDES: 6.8, REDUCTION: 0},
)

mistakes.add(
    "variance_reduction",
    "sample_variance",
    SAMPLE_VARIANCE,
    {"np.var(y)": "np.var(y, ddof=1)", "left])": "left], ddof=1)"},
)
mistakes.add(
    "variance_reduction",
    "unweighted",
    UNWEIGHTED,
    {"np.mean(left)": "0.5"},
    {"(1 - share) * ": "", "share * ": ""},
)
mistakes.add("variance_reduction", "deviation", DEVIATION, {"np.var": "np.std"})
mistakes.add(
    "variance_reduction",
    "weights_swapped",
    "Each side has the other side's weight. The left variance goes with the share of rows that go left.",
    {"np.mean(left)": "np.mean(~left)"},
)
mistakes.add(
    "variance_reduction",
    "what_remains",
    "This is the variance that remains after the cut. Subtract it from the variance before the cut.",
    {"np.var(y) - ": "", "- (1 - share)": "+ (1 - share)"},
)

mistakes.add(
    "variance_cut",
    "smallest_reduction",
    "It keeps the smallest score. That was right for an impurity, but a reduction should be as large as possible.",
    {"reduction.argmax()": "np.abs(reduction).argmin()"},
)
mistakes.add(
    "variance_cut",
    "needs_gain",
    "It gives None when no cut reduces the variance. Start the best score below 0, so that any cut counts.",
    {"    gap, column =": "    if reduction.max() <= 0:\n        return None\n    gap, column ="},
)
add_search_mistakes(mistakes, "variance_cut")

OFFER = "rng.permutation(X.shape[1])[:n_tried]"
mistakes.add(
    "regression_tree",
    "leaf_not_mean",
    "A leaf holds one of its rows' values, or their median. The mean is what makes the squared error smallest.",
    {"y.mean()": "y[0]"},
    {"y.mean()": "np.median(y)"},
)
mistakes.add(
    "regression_tree",
    "too_deep",
    "It asks more questions than `max_depth` allows. Stop when it is 0, and pass one less to each subtree.",
    {"max_depth - 1": "max_depth"},
    {"max_depth == 0": "max_depth < 0"},
)
mistakes.add(
    "regression_tree",
    "too_shallow",
    "It stops one question early. A `max_depth` of 1 still allows one cut; only 0 forces a leaf.",
    {"max_depth == 0": "max_depth <= 1"},
)
mistakes.add(
    "regression_tree",
    "cuts_equal_values",
    "It goes on cutting rows whose values are all equal. Make a leaf of them before you look for a cut.",
    {" or (y == y[0]).all()": " or len(y) == 1"},
)
mistakes.add(
    "regression_tree",
    "no_cut_left",
    "`variance_cut` gives None when the rows cannot be parted. Test for that before you unpack its result.",
    {"if cut is None:": "if False:"},
)
mistakes.add(
    "regression_tree",
    "with_replacement",
    "A column can come up twice, which leaves fewer than `n_tried` to choose from. Rows are drawn with "
    "replacement, but columns without: `rng.choice` needs `replace=False`.",
    {OFFER: "rng.choice(X.shape[1], n_tried)"},
)
mistakes.add(
    "regression_tree",
    "fixed_columns",
    "Every node is offered the same columns. Draw `n_tried` of them at random, anew at each node.",
    {OFFER: "np.arange(X.shape[1])"},
    {OFFER: "np.arange(n_tried)"},
    {
        "Generator\n": "Generator, features=None\n",
        "    cut =": f"    features = {OFFER} if features is None else features\n    cut =",
        f"y, {OFFER}": "y, features",
        "- 1, rng)": "- 1, rng, features)",
    },
)
