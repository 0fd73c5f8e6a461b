"""The by-hand problems of 04_cross_entropy: what a prediction costs, as a code and as a loss."""

from collections.abc import Sequence
from math import exp, log2

from treebook.problems import Dice, Entry, Problems, Sheet, Slip, figures, table
from treebook_solutions.bits_by_hand import entropy_of, logarithm_slips

problems = Problems()

SWAPPED = Slip(
    "swapped", "The two are swapped. The truth gives the weights, and the prediction goes in the logarithm."
)
KL_REVERSED = Slip("kl_reversed", "KL is the cross-entropy minus the entropy, so it is never negative.")
DIVIDED = Slip("divided", "A bit is 0.6931 nats, so multiply by ln 2. This was divided by it.")
SUMMED = Slip("summed", "That is the sum over the rows. Divide it by their number.")
SIGMOID_SIGN = Slip(
    "sigmoid_sign", "The sigmoid has exp(-score) in it. This used exp(score), and gives 1 - p."
)
WRONG_LABEL = Slip("wrong_label", "A row with label 0 costs the surprise of 1 - p, not that of p.")
ERROR_REVERSED = Slip("error_reversed", "The error is p minus the label, not the label minus p.")
UPHILL = Slip("uphill", "That step goes uphill. Subtract rate × slope from the weight.")
NO_EXP = Slip("no_exp", "That is the score's share of the scores. Raise e to each score first.")
FAVOURITE = Slip("favourite", "That is the model's favourite class. The loss looks at the true label.")


def cross_entropy(true: Sequence[int], predicted: Sequence[int]) -> tuple[float, str]:
    """With its working. Both are in per cent."""
    pairs = [(often / 100, believed / 100) for often, believed in zip(true, predicted, strict=True)]
    working = " + ".join(f"{figures(often)} × log2(1/{figures(believed)})" for often, believed in pairs)
    return sum(often * -log2(believed) for often, believed in pairs), working


@problems.form("own_loss")
def wrong_forecast(dice: Dice, sheet: Sheet) -> None:
    true, predicted = dice.split(100, 3, least=8), dice.split(100, 3, least=8)
    sheet.say(
        "A model predicts how a team's matches end. The season shows how they really do.",
        table(("result", "win", "draw", "loss"), [("true, in %", *true), ("predicted, in %", *predicted)]),
    )
    (paid, working), (swapped, other_working) = cross_entropy(true, predicted), cross_entropy(predicted, true)
    paid = sheet.part(
        "The cross-entropy, in bits.", paid, working, {**logarithm_slips(paid), SWAPPED: swapped}
    )
    nats = paid * 0.693147
    sheet.part("The same in nats.", nats, f"{figures(paid)} × ln 2", {DIVIDED: paid / 0.693147})
    floor = sheet.part("The bits that a perfect prediction would cost.", *entropy_of(true))
    sheet.require(paid - floor > 0.08)
    working = f"{figures(paid)} - {figures(floor)}"
    sheet.part("The KL divergence, in bits.", paid - floor, working, {KL_REVERSED: floor - paid})
    asks = "The cross-entropy, in bits, if the truth and the prediction changed places."
    sheet.part(asks, swapped, other_working, logarithm_slips(swapped))


@problems.form("own_loss")
def logistic_step(dice: Dice, sheet: Sheet) -> None:
    weight, features = dice.integer(3, 9) / 10, [dice.integer(2, 20) / 10, dice.integer(2, 20) / 10]
    sheet.require(features[0] != features[1])
    sheet.say(
        f"A logistic model has one weight, w = {weight}, and its score is w × feature. It is trained on two rows.",
        table(("row", "feature", "label"), [("first", features[0], 1), ("second", features[1], 0)]),
    )
    chances = []
    for row, feature in zip(("first", "second"), features, strict=True):
        p = 1 / (1 + exp(-weight * feature))
        score = figures(weight * feature)
        working = f"The score is {weight} × {feature} = {score}, so 1 / (1 + exp(-{score}))"
        chances.append(
            sheet.part(f"The {row} row's p, its probability of label 1.", p, working, {SIGMOID_SIGN: 1 - p})
        )
    first, second = chances
    loss = (-log2(first) - log2(1 - second)) / 2
    slips = {**logarithm_slips(loss), SUMMED: 2 * loss, WRONG_LABEL: (-log2(first) - log2(second)) / 2}
    working = f"The labels were given {figures(first)} and {figures(1 - second)}, and the mean surprise is "
    working += f"({figures(-log2(first))} + {figures(-log2(1 - second))}) / 2"
    sheet.part("The logistic loss, in bits.", loss, working, slips)
    slope = ((first - 1) * features[0] + second * features[1]) / 2
    sheet.require(abs(slope) > 0.05)
    working = "The errors are p - label, so "
    working += f"({figures(first - 1)} × {features[0]} + {figures(second)} × {features[1]}) / 2"
    slope = sheet.part(
        "The slope: the mean of error × feature.", slope, working, {ERROR_REVERSED: -slope, SUMMED: 2 * slope}
    )
    asks, working = (
        "The weight after one step with a learning rate of 0.5.",
        f"{weight} - 0.5 × ({figures(slope)})",
    )
    sheet.part(asks, weight - 0.5 * slope, working, {UPHILL: weight + 0.5 * slope})


@problems.form("own_loss")
def softmax_rows(dice: Dice, sheet: Sheet) -> None:
    rows = {row: [dice.integer(1, 20) / 10 for _ in range(3)] for row in ("first", "second")}
    labels = dict(zip(rows, dice.shuffled(range(3)), strict=False))
    sheet.say(
        "A softmax model gives each row a score for each of the classes 0, 1 and 2.",
        table(
            ("row", "score 0", "score 1", "score 2", "label"),
            [(row, *rows[row], labels[row]) for row in rows],
        ),
    )
    costs = []
    for row, scores in rows.items():
        powers, label = [exp(score) for score in scores], labels[row]
        p = powers[label] / sum(powers)
        sheet.require(p > 0.2)
        slips = {NO_EXP: scores[label] / sum(scores)}
        slips |= {FAVOURITE: max(powers) / sum(powers)} if scores[label] < max(scores) else {}
        working = f"Raise e to each score: {figures(powers[label])} / ({' + '.join(map(figures, powers))})"
        p = sheet.part(f"The probability that the {row} row gives to its label.", p, working, {**slips})
        costs.append(
            sheet.part(
                "What that row costs, in bits.", -log2(p), f"-log2({figures(p)})", logarithm_slips(-log2(p))
            )
        )
    working = f"({figures(costs[0])} + {figures(costs[1])}) / 2 × ln 2"
    loss = sum(costs) / 2 * 0.693147
    asks = "The softmax loss of the two rows as a library reports it, in nats."
    sheet.part(asks, loss, working, {SUMMED: 2 * loss, DIVIDED: sum(costs) / 2 / 0.693147})


@problems.chain
def one_label(entry: Entry) -> None:
    in_bits = entry("one_label_costs", "label True, in bits", -log2(0.7))
    entry("one_label_costs", "label True, in nats", in_bits * 0.693147)
