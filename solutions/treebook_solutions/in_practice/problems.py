"""The by-hand problems of 12_in_practice: a confusion matrix from scores, from counts and from rates."""

from treebook.problems import Dice, Problems, Sheet, Slip, figures, table

problems = Problems()

OF_THE_ILL = Slip("of_the_ill", "That is the recall. Precision is a share of the flagged patients.")
OF_THE_FLAGGED = Slip("of_the_flagged", "That is the precision. Recall is a share of the ill patients.")
NOT_OF_THE_HEALTHY = Slip("not_of_the_healthy", "The false positive rate is a share of the healthy patients.")
COSTS_SWAPPED = Slip("costs_swapped", "The dear error is the miss: an ill patient who is not flagged.")
ERRORS_COUNTED = Slip("errors_counted", "That is the number of errors. A miss costs more than a false alarm.")
TIES = Slip("ties", "A pair with equal scores counts as half.")
MISSED = Slip("missed", "Those are the ill patients who are missed. Recall is the share who are flagged.")


def ask_precision(sheet: Sheet, caught: float, false_alarms: float, ill: int) -> None:
    working = f"{figures(caught)} / ({figures(caught)} + {figures(false_alarms)})"
    precision = caught / (caught + false_alarms) if caught + false_alarms else 0
    sheet.part("The precision.", precision, working, {OF_THE_ILL: caught / ill})


def ask_recall(sheet: Sheet, caught: int, false_alarms: int, ill: int) -> None:
    slips = {OF_THE_FLAGGED: caught / (caught + false_alarms)}
    sheet.part("The recall.", caught / ill, f"{caught} / {ill}", slips)


def ask_rate(sheet: Sheet, caught: int, false_alarms: int, healthy: int) -> None:
    slips = {NOT_OF_THE_HEALTHY: false_alarms / (caught + false_alarms)}
    sheet.part("The false positive rate.", false_alarms / healthy, f"{false_alarms} / {healthy}", slips)


def ask_cost(sheet: Sheet, misses: float, false_alarms: float, miss_cost: int) -> float:
    return sheet.part(
        f"The cost, if a miss costs {miss_cost} and a false alarm costs 1.",
        miss_cost * misses + false_alarms,
        f"{miss_cost} × {figures(misses)} + {figures(false_alarms)}",
        {COSTS_SWAPPED: misses + miss_cost * false_alarms, ERRORS_COUNTED: misses + false_alarms},
    )


def ask_share(sheet: Sheet, paid: float, ill: int, miss_cost: int) -> None:
    sheet.part(
        "That cost divided by the cost of flagging nobody.",
        paid / (miss_cost * ill),
        f"{figures(paid)} / ({miss_cost} × {ill})",
    )


@problems.form("own_screening")
def from_scores(dice: Dice, sheet: Sheet) -> None:
    ill = [dice.integer(2, 9) for _ in range(dice.integer(3, 4))]
    healthy = [dice.integer(1, 7) for _ in range(dice.integer(5, 7))]
    threshold, miss_cost = dice.integer(3, 6), dice.integer(3, 12)
    patients = dice.shuffled([*(("yes", score) for score in ill), *(("no", score) for score in healthy)])
    caught, false_alarms = (sum(score >= threshold for score in group) for group in (ill, healthy))
    won = sum(one > other for one in ill for other in healthy)
    tied, pairs = sum(one == other for one in ill for other in healthy), len(ill) * len(healthy)
    sheet.require(0 < caught < len(ill), 0 < false_alarms < len(healthy), tied, 2 * won + tied > pairs)
    sheet.say(
        f"A model scores these patients, and flags those whose score is at least {threshold / 10}.",
        table(
            ("patient", *range(1, len(patients) + 1)),
            [("ill", *(is_ill for is_ill, _ in patients)), ("score", *(score / 10 for _, score in patients))],
        ),
    )
    ask_precision(sheet, caught, false_alarms, len(ill))
    ask_recall(sheet, caught, false_alarms, len(ill))
    ask_rate(sheet, caught, false_alarms, len(healthy))
    ask_cost(sheet, len(ill) - caught, false_alarms, miss_cost)
    sheet.part(
        "The AUC of the scores.",
        (won + tied / 2) / pairs,
        f"Pairs won: {won}. Pairs tied: {tied}. So ({won} + {tied} / 2) / {pairs}",
        {TIES: [won / pairs, (won + tied) / pairs]},
    )


@problems.form("own_screening")
def from_counts(dice: Dice, sheet: Sheet) -> None:
    caught, misses, false_alarms = dice.integer(14, 45), dice.integer(3, 12), dice.integer(15, 60)
    everyone, miss_cost, ill = 10 * dice.integer(25, 45), dice.integer(4, 12), caught + misses
    sheet.say(
        f"Of {everyone} patients, {ill} are ill. A model flags {caught + false_alarms} patients, "
        f"and {caught} of those are ill."
    )
    ask_precision(sheet, caught, false_alarms, ill)
    ask_recall(sheet, caught, false_alarms, ill)
    ask_rate(sheet, caught, false_alarms, everyone - ill)
    ask_share(sheet, ask_cost(sheet, misses, false_alarms, miss_cost), ill, miss_cost)


@problems.form("own_screening")
def from_rates(dice: Dice, sheet: Sheet) -> None:
    ill, healthy, miss_cost = 20 * dice.integer(2, 9), 100 * dice.integer(15, 49), dice.integer(8, 20)
    recall, rate = 5 * dice.integer(14, 19) / 100, dice.integer(2, 8) / 100
    sheet.say(
        f"A model has a recall of {recall} and a false positive rate of {rate}. "
        f"It is used on {ill + healthy} patients, of whom {ill} are ill."
    )
    caught = sheet.part(
        "The number of ill patients who are flagged.",
        recall * ill,
        f"{recall} × {ill}",
        {MISSED: (1 - recall) * ill},
    )
    false_alarms = sheet.part(
        "The number of false alarms.",
        rate * healthy,
        f"{rate} × {healthy}",
        {NOT_OF_THE_HEALTHY: rate * (ill + healthy)},
    )
    ask_precision(sheet, caught, false_alarms, ill)
    ask_share(sheet, ask_cost(sheet, ill - caught, false_alarms, miss_cost), ill, miss_cost)
