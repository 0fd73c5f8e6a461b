"""The known mistakes of 04_cross_entropy in the squared loss and in gradient descent."""

from treebook.authoring import Mistakes

mistakes = Mistakes()

NO_HALF = "This is the mean of the squared errors. Our loss is half of that."
UPHILL = (
    "The weights move uphill. An error is the prediction minus the true value, and rate × slope is subtracted "
    "from the weight."
)
SUMMED = "The rows are added up but not averaged. Divide by the number of rows."
NO_RATE = "The whole slope is subtracted. Multiply it by the learning rate first."
DOUBLED = "The step is twice too long. Other texts have a 2 in the slope, but the half in our loss has cancelled it."
SLOPES = "These are the slopes, or the changes. Go on to the new weights: each old weight minus rate × slope."
NO_FEATURE = (
    "Every weight moves by the same amount. For each weight, multiply the errors by that weight's feature."
)

mistakes.add("squared_loss", "no_half", NO_HALF, {" / 2": ""})
mistakes.add("squared_loss", "sum_for_mean", SUMMED, {"np.mean": "np.sum"}, {"np.mean": "np.sum", " / 2": ""})
mistakes.add(
    "squared_loss",
    "not_squared",
    "The errors are not squared. In Python a square is `** 2`; `* 2` only doubles.",
    {" ** 2": ""},
    {" ** 2": " * 2"},
    {"(predictions - y) ** 2": "y - predictions"},
    {"(predictions - y) ** 2": "abs(predictions - y)"},
)
mistakes.add(
    "squared_loss",
    "squared_at_wrong_time",
    "The square is in the wrong place. Subtract first, then square each error, and only then average.",
    {"np.mean((predictions - y) ** 2)": "np.mean(predictions - y) ** 2"},
    {"(predictions - y) ** 2": "predictions**2 - y**2"},
    {"(predictions - y) ** 2": "predictions - y**2"},
)
mistakes.add(
    "squared_loss",
    "two_rows",
    "It divides as if there were always two rows, as in the example. Use the length of the arrays.",
    {"np.mean": "np.sum", " / 2": " / 4"},
)
mistakes.add(
    "squared_loss",
    "brackets",
    "The total is multiplied by the number of rows: `total / 2 * n` means `(total / 2) * n`. Add brackets.",
    {"np.mean": "np.sum", " / 2": " / 2 * len(y)"},
)

LOSS = "loss before the step"


def weights(*values: float) -> dict[str, float]:
    return dict(zip(("new w0", "new w1", "new w2"), values, strict=True))


mistakes.add("two_house_step", "no_half", NO_HALF, {LOSS: 5})
mistakes.add("two_house_step", "uphill", UPHILL, weights(0.9, 1.75, -0.35))
mistakes.add(
    "two_house_step",
    "summed_or_doubled",
    "The step is twice too long. A slope is the mean over the two houses, not their sum, and has no factor 2.",
    weights(1.2, 2.5, 0.7),
    {LOSS: 5, **weights(1.2, 2.5, 0.7)},
    {LOSS: 10, **weights(1.2, 2.5, 0.7)},
)
mistakes.add("two_house_step", "no_rate", NO_RATE, weights(2, 4.5, 3.5))
mistakes.add("two_house_step", "no_feature", NO_FEATURE, {"new w1": 2.1, "new w2": 0.1})
mistakes.add(
    "two_house_step",
    "slopes_for_weights",
    SLOPES,
    weights(-1, -2.5, -3.5),
    {"new w0": 0.1, "new w1": 0.25},
    weights(-0.1, -0.25, -0.35),
)
mistakes.add(
    "two_house_step",
    "w0_left_out",
    "w0 is a weight like the others. It is part of each prediction, and it moves too: its feature is always 1.",
    {"new w0": 1},
    {LOSS: 4, **weights(1.2, 2.4, 0.6)},
)
mistakes.add(
    "two_house_step",
    "one_at_a_time",
    "The errors were worked out again after a weight had moved. In one step all the weights move at once: find "
    "the two errors with the old weights, and use those same errors for all three slopes.",
    {"new w1": 2.235, "new w2": 0.231},
    # The last slope can go astray in several ways once the errors have been recomputed.
    {"new w1": 2.235, "new w2": 0.31},
    {"new w1": 2.235, "new w2": 0.325},
    # In the order of the formula: w1, w2 and then w0.
    {"new w0": 1, "new w2": 0.25},
)

STEP = "weights - rate * slopes"
mistakes.add("gradient_step", "uphill", UPHILL, {"weights - rate": "weights + rate"})
mistakes.add("gradient_step", "sum_for_mean", SUMMED, {" / len(X)": ""})
mistakes.add("gradient_step", "no_rate", NO_RATE, {"rate * slopes": "slopes"})
mistakes.add("gradient_step", "doubled", DOUBLED, {"rate * slopes": "rate * 2 * slopes"})
mistakes.add(
    "gradient_step",
    "halved",
    "The step is half as long as it should be. The half belongs to the loss, and is not in the slope.",
    {"rate * slopes": "rate * slopes / 2"},
)
mistakes.add("gradient_step", "no_feature", NO_FEATURE, {"errors @ X / len(X)": "np.mean(errors)"})
mistakes.add(
    "gradient_step",
    "slopes_for_weights",
    SLOPES,
    {STEP: "slopes"},
    {STEP: "rate * slopes"},
    {STEP: "-rate * slopes"},
)
mistakes.add(
    "gradient_step",
    "divided_by_columns",
    "The sum is divided by the number of weights. It is a mean over the rows, so divide by the number of rows.",
    {"len(X)": "len(weights)"},
)
mistakes.add(
    "gradient_step",
    "rows_for_columns",
    "Rows and columns are mixed up. There is an error for each row and a weight for each column, so the errors "
    "must be paired with a column, `X[:, j]`.",
    {"errors @ X": "X @ errors"},
    {"errors @ X / len(X)": "np.mean(errors * X, axis=0)"},
    {"errors @ X / len(X)": "np.array([np.mean(errors * X[j]) for j in range(len(weights))])"},
)
mistakes.add(
    "gradient_step",
    "one_slope",
    "One slope is shared by all the weights, because the mean is taken over the whole table. Take a mean for "
    "each column, pairing the errors with `X[:, j]` and not with all of `X`.",
    {"errors @ X / len(X)": "np.mean(errors * X.T)"},
    {"errors @ X / len(X)": "np.mean(errors * X)"},
    {"errors @ X": "np.sum(errors * X)"},
    {"errors @ X / len(X)": "np.mean(errors @ X)"},
)
mistakes.add(
    "gradient_step",
    "errors_recomputed",
    "`errors` is treated as the true values. It already holds prediction minus truth, so use it as it is.",
    {"errors @ X": "(X @ weights - errors) @ X"},
)
mistakes.add(
    "gradient_step",
    "three_weights",
    "It expects three weights, as the houses have. There can be any number: loop over `range(len(weights))`.",
    {STEP: "np.array([weights[j] - rate * slopes[j] for j in range(3)])"},
)
