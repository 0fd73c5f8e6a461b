"""The known mistakes of 09_forest_regression. Those in a single tree have a module of their own."""

from treebook.authoring import Mistakes

from . import mistakes_tree

mistakes = Mistakes()
mistakes.all += mistakes_tree.mistakes.all

SQUARED = (
    "This is the mean squared error. Take its square root, as `rmse` does, to get back to the units of y."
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
    "The trees stop before their rows are all told apart. Pass a `max_depth` that can never be reached, "
    "however many rows there are, and check the order of the arguments.",
    *({"n_tried, len(y), rng": f"n_tried, {depth}, rng"} for depth in (3, 10, 20)),
    {"n_tried, len(y), rng": "len(y), n_tried, rng"},
)
mistakes.add(
    "regression_forest",
    "none_for_depth",
    "Some argument is missing or has the wrong type. If you passed None as `max_depth`, the tree cannot count "
    "down from it: pass a number that can never be reached.",
    {"n_tried, len(y), rng": "n_tried, None, rng"},
    {"n_tried, len(y), rng": "n_tried, rng"},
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
mistakes.add(
    "out_of_bag_error",
    "needs_two_judges",
    "Rows that only one tree missed are left out. One tree is enough to predict a row.",
    {"voters > 0": "voters > 1"},
)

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
mistakes.add(
    "permutation_importances",
    "never_negative",
    "A fall in the error is turned into a rise, or into 0. Keep the sign: it shows that the column did not help.",
    {"np.array(rises)": "np.abs(rises)"},
    {"np.array(rises)": "np.maximum(rises, 0)"},
)
mistakes.add(
    "permutation_importances",
    "resampled",
    "The column is drawn with replacement, so some values repeat and others vanish. A shuffle keeps them all "
    "and changes only their order: use `rng.permutation`.",
    {"rng.permutation(X[:, column])": "rng.choice(X[:, column], len(X))"},
)
mistakes.add("permutation_importances", "squared", SQUARED, {" - baseline": " ** 2 - baseline**2"})
