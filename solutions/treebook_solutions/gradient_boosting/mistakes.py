"""The known mistakes of 11_gradient_boosting."""

import numpy as np

from treebook.authoring import Mistakes

mistakes = Mistakes()

BACKWARDS = (
    "The residuals have the wrong sign. A residual is the truth minus the prediction: what is left to add."
)
NO_RATE = "The whole of each tree was added. A prediction moves by only the rate times the tree's value."
STALE = "A later tree was fitted to the first residuals. Work them out again from the new predictions in each round."
RATE_TWICE = "The rate has been built into the trees. Fit them to the whole residuals, and apply the rate when you add."
STEP = "model.rate * tree.predict(X)"

mistakes.add(
    "two_rounds_by_hand", "backwards", BACKWARDS, {"left leaf of tree 1": 3, "left leaf of tree 2": 1}
)
mistakes.add("two_rounds_by_hand", "no_rate", NO_RATE, {"prediction for A after round 1": 2.5})
mistakes.add("two_rounds_by_hand", "stale", STALE, {"left leaf of tree 2": -1.5})
mistakes.add(
    "two_rounds_by_hand",
    "mean_price",
    "That is the mean price of the leaf's houses. These trees learn residuals, so a leaf holds their mean.",
    {"left leaf of tree 1": 2.5},
    {"left leaf of tree 2": 4},
)

for name in ("ensemble_predict", "staged_errors"):
    mistakes.add(name, "no_rate", NO_RATE, {STEP: "tree.predict(X)"})
mistakes.add(
    "ensemble_predict",
    "averaged",
    "This averages the trees, as a forest would. Each boosted tree is a correction to the others, so add them up.",
    {STEP: STEP + " / len(model.trees)"},
)
mistakes.add(
    "ensemble_predict",
    "shrunk_start",
    "The rate shrinks only the trees. The start counts in full.",
    {"len(X), model.start": "len(X), model.rate * model.start"},
)
mistakes.add(
    "staged_errors",
    "no_start",
    "The first entry is missing. Entry 0 is the error of the start, before any tree is added.",
    {"[rmse(y, predictions)]": "[]"},
)
mistakes.add(
    "staged_errors",
    "each_alone",
    "Each tree is scored without those before it. Entry k is for the first k trees together.",
    {"predictions + model.rate": "model.start + model.rate"},
)

mistakes.add("gradient_boost", "backwards", BACKWARDS, {"y - predictions": "predictions - y"})
mistakes.add("gradient_boost", "stale", STALE, {"y - predictions": "y - start"})
mistakes.add("gradient_boost", "no_rate", NO_RATE, {"rate * tree": "tree"})
mistakes.add(
    "gradient_boost",
    "rate_twice",
    RATE_TWICE,
    {"y - predictions": "rate * (y - predictions)", "rate * tree": "tree"},
)
mistakes.add(
    "gradient_boost",
    "fits_the_prices",
    "The trees are learning y itself. Give each one what the model still gets wrong.",
    {"y - predictions": "y"},
)
mistakes.add(
    "gradient_boost",
    "last_tree_only",
    "The predictions hold only the latest tree. Add each tree to the running total, so that all of them count.",
    {"predictions + rate": "start + rate"},
)

mistakes.add(
    "trees_to_keep",
    "reads_everything",
    "This finds the lowest error of the whole list. Early stopping never reads what comes after it has given up.",
    {"k - best >= patience": "False"},
)
mistakes.add(
    "trees_to_keep",
    "where_it_stopped",
    "That is where the reading stopped. The last trees did not help, so go back to the lowest error.",
    {"return best": "return k"},
)
mistakes.add(
    "trees_to_keep",
    "beats_the_last",
    "Each error is compared with the one before it. To count as progress, it must beat the lowest so far.",
    {"errors[best]": "errors[max(k - 1, 0)]"},
)
mistakes.add(
    "trees_to_keep",
    "never_resets",
    "This counts every round that has failed. Only failures in a row count, so a new lowest error starts the "
    "count again.",
    {"k - best >= patience": "sum(errors[i] >= min(errors[:i]) for i in range(1, k + 1)) >= patience"},
)

mistakes.add(
    "boost_classifier",
    "share_for_score",
    "The start is a probability here. The model adds up scores, so start at the logarithm of the odds.",
    {"np.log(share / (1 - share))": "share"},
)
mistakes.add(
    "boost_classifier",
    "other_log",
    "The sigmoid undoes the natural logarithm, so the start needs `np.log`, and not base 2.",
    {"np.log(": "np.log2("},
)
mistakes.add(
    "boost_classifier",
    "no_sigmoid",
    "The scores were subtracted from the labels. Turn them into probabilities first.",
    {"sigmoid(scores)": "scores"},
)
mistakes.add(
    "boost_classifier",
    "hard_labels",
    "The probabilities were rounded to labels. A row that is right but unsure still has a residual.",
    {"sigmoid(scores)": "(scores > 0)"},
)
mistakes.add("boost_classifier", "no_rate", NO_RATE, {"rate * tree": "tree"})

mistakes.add(
    "step_by_hand",
    "no_half",
    "The best step has a half in front of the logarithm.",
    {"best step": np.log(9), "loss after the best step": 1},
)
mistakes.add(
    "step_by_hand",
    "sides_swapped",
    "The factors have changed places. A step raises the loss of the wrong rows, and lowers that of the right ones.",
    {"loss after a step of 0.5": 0.9 * np.exp(0.5) + 0.1 * np.exp(-0.5)},
)
