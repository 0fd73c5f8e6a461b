"""The known mistakes of 07_adaboost. Those made by hand and in the stump search have modules of their own."""

from . import mistakes_search
from .mistakes_by_hand import (
    BACKWARDS,
    COUNTS_RIGHT,
    FORGETS,
    NO_HALF,
    NOT_NORMALISED,
    ONE_SIDED,
    OTHER_LOG,
    UPSIDE_DOWN,
    mistakes,
)

__all__ = ["mistakes"]

ERROR = "np.sum(weights[predictions != y])"
mistakes.add("weighted_error", "counts_right", COUNTS_RIGHT, {"!=": "=="})
mistakes.add(
    "weighted_error",
    "ignores_weights",
    "It counts the wrong rows as if all were equal. Add up their weights instead.",
    {ERROR: "np.mean(predictions != y)"},
    {ERROR: "np.sum(predictions != y)"},
)
mistakes.add(
    "weighted_error",
    "averaged",
    "The sum is divided by a number of rows. The weights are shares already, so their sum is the answer.",
    {ERROR: "np.mean(weights * (predictions != y))"},
    {"np.sum": "np.mean"},
)
mistakes.add(
    "weighted_error",
    "difference",
    "It subtracts labels from predictions, and -1 and +1 are 2 apart. Ask only whether they differ.",
    {ERROR: "weights @ abs(predictions - y)"},
    {ERROR: "weights @ (predictions - y)"},
)
mistakes.add(
    "weighted_error",
    "one_direction",
    "Only one kind of mistake is counted. A row is wrong whenever its prediction differs from its label.",
    {"!=": ">"},
    {"!=": "<"},
)

GUARD, ODDS = "error = max(error, 1e-10)", "(1 - error) / error"
mistakes.add("importance", "no_half", NO_HALF, {") / 2": ")"})
mistakes.add("importance", "other_log", OTHER_LOG, {"np.log": "np.log2"}, {"np.log": "np.log10"})
mistakes.add("importance", "upside_down", UPSIDE_DOWN, {ODDS: "error / (1 - error)"})
mistakes.add(
    "importance",
    "no_guard",
    "An error of 0 makes it divide by zero. Replace that error by a tiny number before you use the formula.",
    {GUARD: "pass"},
    {GUARD: "error = np.float64(error)"},
    {GUARD: "if error == 0: return np.inf"},
)
mistakes.add(
    "importance",
    "perfect_gets_little",
    "A perfect stump gets little or no say here, though it deserves the most. Treat its error as a tiny one.",
    {GUARD: "if error == 0: return 0"},
    {GUARD: "if error == 0: return 1"},
    {"max(error, 1e-10)": "max(error, 0.001)"},
)
mistakes.add(
    "importance",
    "small_error_altered",
    "Small errors are treated as if they were 0. Only an error of exactly 0 needs the guard.",
    {GUARD: "if error < 0.001: error = 1e-10"},
)
mistakes.add(
    "importance",
    "one_plus_error",
    "This takes (1 + error) / (1 - error), which gives worse stumps more say. The odds are right over wrong.",
    {ODDS: "(1 + error) / (1 - error)"},
)
mistakes.add(
    "importance",
    "brackets",
    "Python divides before it subtracts, so `1 - error / error` is 0. Put brackets round the top of the fraction.",
    {ODDS: "1 - error / error"},
    {ODDS: "1 - error / error", GUARD: "pass"},
)
mistakes.add(
    "importance",
    "large_error_altered",
    "Large errors are given special treatment. They need none: return what the formula gives, sign and all.",
    {"return np.log((1 - error) / error)": "return abs(np.log((1 - error) / error))"},
    {"max(error, 1e-10)": "min(max(error, 1e-10), 0.5)"},
)

FACTOR, RESULT = "np.exp(-alpha * y * predictions)", "return scaled / z, z"
mistakes.add("update_weights", "not_normalised", NOT_NORMALISED, {RESULT: "return scaled, z"})
mistakes.add("update_weights", "backwards", BACKWARDS, {"-alpha": "alpha"})
mistakes.add("update_weights", "forgets", FORGETS, {"weights * np.exp": "np.exp"})
mistakes.add(
    "update_weights",
    "one_sided",
    ONE_SIDED,
    {FACTOR: "np.exp(alpha * (y != predictions))"},
    {FACTOR: "np.exp(2 * alpha * (y != predictions))"},
    {FACTOR: "np.exp(-alpha * (y == predictions))"},
)
mistakes.add(
    "update_weights",
    "signs_outside",
    "The label and the prediction are outside the exponential, which makes some weights negative. They belong "
    "in the exponent, with alpha.",
    {FACTOR: "np.exp(-alpha) * y * predictions"},
    {FACTOR: "np.exp(-alpha) * y * predictions", RESULT: "return scaled, z"},
)
mistakes.add(
    "update_weights",
    "one_sign",
    "The exponent has only the label or only the prediction. It takes their product to tell right from wrong.",
    {"y * predictions": "y"},
    {"y * predictions": "predictions"},
)
mistakes.add(
    "update_weights",
    "z_after",
    "z comes out as 1, because it sums weights that are already normalised. Sum them after multiplying and "
    "before dividing.",
    {RESULT: "return scaled / z, np.sum(scaled / z)"},
    {"np.sum(scaled)": "np.sum(weights)"},
)
mistakes.add(
    "update_weights",
    "not_the_pair",
    "Return two things, the new weights first and then z, with a comma between them.",
    {RESULT: "return scaled / z"},
    {RESULT: "return z, scaled / z"},
)
mistakes.add(
    "update_weights",
    "z_from_error",
    "z comes from the shortcut 2 × sqrt(error × (1 - error)), which holds for one value of alpha only. Add up "
    "the multiplied weights.",
    {"np.sum(scaled)": "2 * np.sqrt((weights @ (y != predictions)) * (weights @ (y == predictions)))"},
)


mistakes.all += mistakes_search.mistakes.all

UPDATE, APPEND = (
    "weights, _z = update_weights(weights, y, predictions, alpha)",
    "ensemble.append((alpha, stump))",
)
EQUAL = "np.ones(len(y)) / len(y)"
mistakes.add(
    "adaboost",
    "weights_stand_still",
    "Every round repeats the first, so the weights never change. Make them once, before the loop, and store "
    "what `update_weights` returns in that same variable.",
    {UPDATE: "pass"},
)
mistakes.add(
    "adaboost",
    "learner_without_weights",
    "The stump search never sees the new weights, so it finds the same stump again. Pass it the current ones.",
    {"best_stump(X, y, weights)": f"best_stump(X, y, {EQUAL})"},
)
mistakes.add(
    "adaboost",
    "unweighted_alpha",
    "Alpha comes from the plain share of wrong rows. Measure the error with the weights that chose the stump.",
    {"weighted_error(weights, y, predictions)": "np.mean(predictions != y)"},
)
mistakes.add(
    "adaboost",
    "restarts",
    "Each update starts again from equal weights. It has to build on the weights of the round before.",
    {"update_weights(weights,": f"update_weights({EQUAL},"},
)
mistakes.add(
    "adaboost",
    "first_weights",
    "The first weights do not sum to 1. Each of the N rows starts at 1/N.",
    {EQUAL: "np.ones(len(y))"},
    # The error is then 1, and what follows depends on the style of the student's other functions.
    *(
        {EQUAL: "np.ones(len(y))", APPEND: f"if {trouble}: raise {error}\n        {APPEND}"}
        for trouble, error in [
            ("np.isnan(weights).any()", "AttributeError"),
            ("np.isnan(weights).any()", "UnboundLocalError"),
            ("np.isinf(alpha)", "ValueError"),
        ]
    ),
    {EQUAL: "np.ones(len(y)) / X.shape[1]"},
)
mistakes.add(
    "adaboost",
    "pair_for_weights",
    "`update_weights` returns a pair, and the whole pair is being used as the weights. Take it apart.",
    {"weights, _z =": "weights ="},
)
mistakes.add(
    "adaboost",
    "error_for_alpha",
    "The pairs hold each stump's error. Turn it into alpha with `importance`.",
    {APPEND: "ensemble.append((weighted_error(weights, y, predictions), stump))"},
)
mistakes.add(
    "adaboost",
    "pair_swapped",
    "Each pair is `(alpha, stump)`, in that order.",
    {"append((alpha, stump))": "append((stump, alpha))"},
)
mistakes.add(
    "adaboost",
    "round_count",
    "The list should have one pair for each round. Check the `range`, append inside the loop, and `return` after it.",
    {"range(rounds)": "range(1)"},
    {"range(rounds)": "range(1, rounds)"},
    {"range(rounds)": "range(rounds + 1)"},
)
mistakes.add(
    "adaboost",
    "stops_early",
    "It stops once the vote gets every training row right. Later rounds can still help on new rows, so go on.",
    {UPDATE: f"{UPDATE}\n        if all(boosted_predict(ensemble, X) == y): break"},
)
mistakes.add(
    "adaboost",
    "drops_perfect_stump",
    "It stops at a perfect stump without keeping it, which leaves nobody to vote. Append the pair first.",
    {APPEND: f"if all(predictions == y): break\n        {APPEND}"},
)

LABELS = "np.where(totals >= 0, 1, -1)"
mistakes.add(
    "boosted_predict",
    "equal_votes",
    "Every stump has the same say here. Multiply each one's predictions by its alpha.",
    {"alpha * stump": "stump"},
)
mistakes.add(
    "boosted_predict",
    "totals",
    "These are the totals of the vote. Turn each into a label, by its sign.",
    {LABELS: "totals"},
)
mistakes.add(
    "boosted_predict",
    "tie",
    "A total of exactly 0 should give +1. `np.sign` gives 0 there, and a test with `>` gives -1.",
    {LABELS: "np.sign(totals)"},
    {">=": ">"},
)
mistakes.add(
    "boosted_predict",
    "zero_for_minus_one",
    "The labels in this lesson are -1 and +1, not 0 and 1 or False and True.",
    {LABELS: "totals >= 0"},
)
mistakes.add(
    "boosted_predict",
    "one_stump",
    "Only one stump gets to vote. Add to the totals with `+=`, and `return` after the loop.",
    {"in ensemble)": "in ensemble[:1])"},
    {"in ensemble)": "in ensemble[-1:])"},
)
