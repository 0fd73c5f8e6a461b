"""The known mistakes of 09_forest_regression."""

from treebook_grader.keys import Mistakes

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
SQUARED = (
    "This is the mean squared error. Take its square root, as `rmse` does, to get back to the units of y."
)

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

COLUMNS = "    columns = X"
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
mistakes.add(
    "variance_cut",
    "position_for_column",
    "It returns the winner's position in `features`. Return the column's number in X.",
    {"int(list(features)[column])": "int(column)"},
)
mistakes.add(
    "variance_cut",
    "all_columns",
    "It searches every column of X. Search only those listed in `features`.",
    {COLUMNS: f"    features = range(X.shape[1])\n{COLUMNS}"},
)
mistakes.add(
    "variance_cut",
    "one_column",
    "Only one of the listed columns counts. Set up the best so far before both loops, and return after both.",
    {COLUMNS: f"    features = features[:1]\n{COLUMNS}"},
    {COLUMNS: f"    features = features[-1:]\n{COLUMNS}"},
)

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

APART, TEN, ENDLESS = (
    "10 independent trees",
    "10 trees with correlation 0.3",
    "endless trees with correlation 0.3",
)
mistakes.add(
    "variance_of_average",
    "no_floor",
    "Only the part that the trees do not share is averaged away. The shared part stays, however many there are.",
    {TEN: 40, ENDLESS: 0},
)
mistakes.add(
    "variance_of_average",
    "squared_again",
    "400 is already the variance σ². Do not square it again, and do not take its root.",
    {APART: 16000, TEN: 59200, ENDLESS: 48000},
    {APART: 2, TEN: 7.4, ENDLESS: 6},
)
mistakes.add(
    "variance_of_average",
    "whole_variance_shrunk",
    "The second term has lost its factor 1 - ρ. Only what is left after the shared part is divided by B.",
    {TEN: 160},
)

MEAN = "np.mean([tree.predict(X) for tree in forest], axis=0)"
mistakes.add(
    "average_prediction",
    "mean_over_rows",
    "It averages over the rows. Each row needs its own mean, taken across the trees.",
    {"axis=0": "axis=1"},
    {", axis=0": ""},
)
mistakes.add(
    "average_prediction",
    "wrong_divisor",
    "The trees' predictions are added up, but not divided by the number of trees.",
    {"np.mean": "np.sum"},
    {MEAN: "sum(tree.predict(X) for tree in forest) / len(X)"},
)
mistakes.add(
    "average_prediction",
    "picks_one",
    "It picks one tree's prediction, as a vote or a median would. Take the mean of them all.",
    {"np.mean": "np.median"},
    {"np.mean": "np.min"},
    {MEAN: "forest[0].predict(X)"},
)

DRAW = "rng.integers(len(y), size=len(y))"
mistakes.add(
    "regression_forest",
    "trees_only",
    "It returns the trees alone. Return the list of samples too, after a comma.",
    {"return forest, samples": "return forest"},
)
mistakes.add(
    "regression_forest",
    "without_replacement",
    "Each sample holds every row once, so no row is ever left out. Draw with replacement.",
    {DRAW: "rng.permutation(len(y))"},
)
mistakes.add(
    "regression_forest",
    "sample_size",
    "A bootstrap sample has as many draws as the table has rows. Keep all of them, repeats included.",
    {"size=len(y)": "size=round(0.632 * len(y))"},
    {DRAW: f"np.unique({DRAW})"},
)
mistakes.add(
    "regression_forest",
    "one_sample",
    "All the trees share one sample. Draw a new one for each tree, inside the loop.",
    {f"[{DRAW} for _ in range(n_trees)]": f"[{DRAW}] * n_trees"},
)
mistakes.add(
    "regression_forest",
    "other_rows",
    "A tree is not grown on the sample that is stored for it. Draw once for each tree, keep those row numbers, "
    "and use them on both X and y.",
    {"X[rows], y[rows]": "X, y"},
    {"in samples]": f"in [{DRAW} for _ in samples]]"},
)
mistakes.add(
    "regression_forest",
    "shallow_trees",
    "The trees stop before their rows are all told apart. Pass a `max_depth` that can never be reached, and "
    "check the order of the arguments.",
    {"n_tried, len(y), rng": "n_tried, 3, rng"},
    {"n_tried, len(y), rng": "len(y), n_tried, rng"},
)

mistakes.add(
    "plot_forest_growth",
    "single_trees",
    "Each point scores one tree alone. The point at k should score the average of the first k trees.",
    {"forest[:k]": "forest[k - 1 : k]"},
)
mistakes.add(
    "plot_forest_growth",
    "no_x_values",
    "The points are numbered from 0. Give `ax.plot` the numbers of trees first, starting at 1.",
    {"ax.plot(sizes, ": "ax.plot("},
)
mistakes.add(
    "plot_forest_growth",
    "stops_short",
    "The whole forest has no point. `range` stops before its upper limit, so go one further.",
    {"len(forest) + 1": "len(forest)"},
)

mistakes.explain(
    "mansion_price",
    a="No threshold lies beyond the largest training area, so every question about area gets the same answer "
    "for both houses. They reach the same leaves. A forest cannot carry a trend beyond its data, as a line does.",
    b="That is what a line would do. A tree has no slope: each leaf holds one number, a mean of training prices.",
    c="Being unusual does not send a row back to the root. It answers each question and reaches a leaf, like "
    "any other row.",
    d="A cut asks only whether a value is at most some threshold, and any number can answer that. The forest "
    "gives a price, with no warning.",
)

SCORE = "rmse(y[judged], totals[judged] / voters[judged])"
mistakes.add(
    "out_of_bag_error",
    "in_the_bag",
    "Each row is predicted by the trees that did see it. Use those whose sample lacks it.",
    {"~np.isin": "np.isin"},
)
mistakes.add(
    "out_of_bag_error",
    "all_trees",
    "Every tree predicts every row, so this is the training error. Leave out the trees that saw the row.",
    {SCORE: "rmse(y, predictions.mean(axis=0))"},
)
mistakes.add(
    "out_of_bag_error",
    "trees_scored_alone",
    "Each tree is scored alone, which measures a tree and not the forest. Average each row's predictions first, "
    "and measure the error afterwards.",
    {SCORE: "np.mean([rmse(y[out], each[out]) for each, out in zip(predictions, unseen)])"},
    {SCORE: "np.sqrt(np.mean((predictions - y)[unseen] ** 2))"},
)
mistakes.add(
    "out_of_bag_error",
    "divides_by_all_trees",
    "Each row's total is divided by the size of the whole forest. Divide by the number of trees that missed it.",
    {"voters[judged])": "len(forest))"},
)
mistakes.add(
    "out_of_bag_error",
    "row_without_judges",
    "A row that every tree saw has no prediction, and it spoils the result. Leave it out of both lists.",
    {SCORE: "rmse(y, totals / voters)"},
    {SCORE: "rmse(y, totals / np.maximum(voters, 1))"},
    {SCORE: "rmse(y, [total / count for total, count in zip(totals.tolist(), voters.tolist())])"},
)
mistakes.add("out_of_bag_error", "squared", SQUARED, {SCORE: f"{SCORE} ** 2"})

SHUFFLE = "shuffled[:, column] = rng.permutation(X[:, column])"
mistakes.add(
    "permutation_importances",
    "no_baseline",
    "These are the errors after shuffling, or their ratios. Subtract the error with nothing shuffled.",
    {" - baseline": ""},
    {" - baseline": " / baseline"},
)
mistakes.add(
    "permutation_importances",
    "sign",
    "The subtraction is the wrong way round. A column that matters makes the error rise, so its entry is positive.",
    {"np.array(rises)": "-np.array(rises)"},
)
mistakes.add(
    "permutation_importances",
    "stays_shuffled",
    "A column stays shuffled while the later ones are tried. Start from a new `X.copy()` for each column: "
    "a plain `=` only gives the same table a second name.",
    {"X.copy()": "X"},
)
mistakes.add(
    "permutation_importances",
    "whole_rows",
    "Whole rows are shuffled, which spoils every column at once. Shuffle the values of one column only.",
    {SHUFFLE: "shuffled = rng.permutation(X)"},
)
mistakes.add(
    "permutation_importances",
    "nothing_shuffled",
    "The forest never sees a shuffled column. `rng.permutation` returns a new array: store it in the copy's "
    "column, and predict from the copy.",
    {SHUFFLE: "rng.permutation(shuffled[:, column])"},
)
mistakes.add("permutation_importances", "squared", SQUARED, {" - baseline": " ** 2 - baseline**2"})
