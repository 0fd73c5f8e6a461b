"""The by-hand problems of 08_random_forest: votes, cuts, and the two kinds of chance."""

from math import isqrt

from treebook.problems import Dice, Entry, Problems, Sheet, Slip, figures, table
from treebook_solutions.bits_by_hand import gini_of, weighted

problems = Problems()

ONE_WAY = Slip("one_way", "The tree that is wrong can be any of the three. Add a term for each.")
THIRD_IGNORED = Slip(
    "third_ignored", "For exactly two, the third must be wrong: multiply by its chance of that."
)
UNANIMOUS = Slip("unanimous", "The vote is also right when just two trees are. Add that case.")
ONE_DRAW = Slip("one_draw", "That is one draw missing the row. Every one of the draws has to miss it.")
NO_REPLACEMENT = Slip(
    "no_replacement", "That is for drawing without replacement. Here a row may come up again."
)
IS_DRAWN = Slip("is_drawn", "That counts the samples that hold the row. The question is about the others.")
LEFT_OUT = Slip("left_out", "That is the number of rows left out. The distinct rows are the others.")
ROUNDED_UP = Slip("rounded_up", "The square root is rounded down.")
ONE_COLUMN = Slip("one_column", "That is the chance with one column on offer, but several are drawn.")
PLAIN_MEAN = Slip("plain_mean", "The two cases are not equally likely. Weight each by its chance.")


def ask_left_out(sheet: Sheet, rows: int, draws: int) -> float:
    miss = (rows - 1) / rows
    return sheet.part(
        f"To save time, a tree's sample is only {draws} draws, with replacement, from the {rows} rows. The chance "
        "that it lacks the first row.",
        miss**draws,
        f"Each of the {draws} draws must miss it: ({rows - 1}/{rows}) to the power {draws}",
        {ONE_DRAW: miss, IS_DRAWN: 1 - miss**draws, NO_REPLACEMENT: 1 - draws / rows},
    )


@problems.form("own_forest")
def unequal_voters(dice: Dice, sheet: Sheet) -> None:
    p, q, r = (percent / 100 for percent in dice.shuffled(range(55, 91))[:3])
    rows, draws = dice.integer(8, 25), dice.integer(3, 7)
    sheet.say(
        f"Three trees vote between two classes. They are right with probabilities {p}, {q} and {r}, independently "
        f"of one another. They are grown on samples from a table of {rows} rows."
    )
    three = sheet.part("The chance that all three are right.", p * q * r, f"{p} × {q} × {r}", tolerance=0.002)
    ways = [(p, q, 1 - r), (p, 1 - q, r), (1 - p, q, r)]
    chances = [first * second * third for first, second, third in ways]
    two = sheet.part(
        "The chance that exactly two are right.",
        sum(chances),
        "Any one of them may be the wrong one: " + " + ".join(" × ".join(map(figures, way)) for way in ways),
        {ONE_WAY: chances, THIRD_IGNORED: p * q + p * r + q * r},
    )
    sheet.part(
        "The chance that the vote is right.",
        three + two,
        f"{figures(three)} + {figures(two)}",
        {UNANIMOUS: three},
    )
    lacks = ask_left_out(sheet, rows, draws)
    asks, working = "The expected number of distinct rows in that sample.", f"{rows} × (1 - {figures(lacks)})"
    sheet.part(asks, rows * (1 - lacks), working, {LEFT_OUT: rows * lacks}, tolerance=0.02)


@problems.form("own_forest")
def one_cut(dice: Dice, sheet: Sheet) -> None:
    rows, draws, trees = dice.integer(9, 12), dice.integer(4, 8), 10 * dice.integer(3, 20)
    energies, labels = dice.shuffled(range(11, 100, 2))[:rows], [dice.integer(0, 1) for _ in range(rows)]
    threshold = sorted(energies)[dice.integer(2, rows - 4)] + 1
    sheet.say(
        f"Here are {rows} echoes, from mines (1) and rocks (0). A node tries the cut energy ≤ {threshold}.",
        table(("echo", *range(1, rows + 1)), [("energy", *energies), ("label", *labels)]),
    )
    sizes, impurities = [], []
    for side in ("left", "right"):
        here = [y for x, y in zip(energies, labels, strict=True) if (x <= threshold) == (side == "left")]
        counts = [here.count(1), here.count(0)]
        sheet.require(all(counts), counts[0] != counts[1])
        value, working, slips = gini_of(counts)
        sizes.append(len(here))
        working = f"{counts[0]} of its {len(here)} echoes are from mines, so {working}"
        impurities.append(sheet.part(f"The Gini impurity of the {side} side.", value, working, slips))
    sheet.part("The impurity of the cut.", *weighted(sizes, impurities))
    lacks = ask_left_out(sheet, rows, draws)
    asks = f"How many of {trees} such trees you expect to have been grown without that row."
    sheet.part(
        asks, trees * lacks, f"{trees} × {figures(lacks)}", {IS_DRAWN: trees * (1 - lacks)}, tolerance=0.5
    )


@problems.form("own_forest")
def one_good_column(dice: Dice, sheet: Sheet) -> None:
    columns, good, poor = dice.integer(10, 48), dice.integer(85, 98) / 100, dice.integer(55, 70) / 100
    sheet.require(isqrt(columns) ** 2 != columns)
    sheet.say(
        f"A table has {columns} columns, of which one is far the best. A forest has three trees, each of one cut, "
        f"and two classes. A tree is right with probability {good} if it was offered the best column, and {poor} if "
        "it was not. The trees are right or wrong independently of one another."
    )
    root = isqrt(columns)
    working = f"The square root of {columns}, rounded down"
    offered = sheet.part(
        "The number of columns that a node is offered.", root, working, {ROUNDED_UP: root + 1}
    )
    asks, working = "The chance that the best column is among them.", f"{figures(offered)} / {columns}"
    lucky = sheet.part(asks, offered / columns, working, {ONE_COLUMN: 1 / columns}, tolerance=0.002)
    p = sheet.part(
        "The chance that one tree is right.",
        lucky * good + (1 - lucky) * poor,
        f"{figures(lucky)} × {good} + {figures(1 - lucky)} × {poor}",
        {PLAIN_MEAN: (good + poor) / 2},
    )
    two = sheet.part(
        "The chance that exactly two of the trees are right.",
        3 * p * p * (1 - p),
        f"Any one of them may be the wrong one: 3 × {figures(p)}² × {figures(1 - p)}",
        {ONE_WAY: p * p * (1 - p), THIRD_IGNORED: 3 * p * p},
    )
    working = f"Add the chance that all three are: {figures(two)} + {figures(p)}³"
    sheet.part("The chance that the vote is right.", two + p * p * p, working, {UNANIMOUS: p * p * p})


@problems.chain
def five_rows(entry: Entry) -> None:
    lacks = entry("bootstrap_by_hand", "chance that the first row is never drawn", 0.8**5)
    entry("bootstrap_by_hand", "expected number of distinct rows", 5 * (1 - lacks))
