"""The by-hand problems of 06_id3: choose the root, and then look down one of its branches."""

from collections import defaultdict
from itertools import product

from treebook.problems import Dice, Entry, Problems, Sheet, Slip, figures, table
from treebook_solutions.bits_by_hand import REVERSED, UNWEIGHTED, Slips, bits, entropy_of, is_uneven, weighted

from . import answers

problems = Problems()

WHAT_IS_LEFT = Slip(
    "what_is_left", "That is the entropy left after asking. Subtract it from the entropy before."
)
SMALLER_GAIN = Slip(
    "smaller_gain", "That branch belongs to the other attribute. The root has the larger gain."
)
ALL_ROWS = Slip(
    "all_rows", "Below the root only the branch's rows count, for the entropy before and for the shares."
)
ROOT_ALONE = Slip(
    "root_alone", "That is the error after the root's question alone. Each branch asks the other too."
)

# The numbers of yes and no, by the values of the two attributes.
Counts = dict[tuple[str, str], list[int]]


def grouped(counts: Counts, attribute: int) -> dict[str, list[int]]:
    groups: dict[str, list[int]] = defaultdict(lambda: [0, 0])
    for values, (yes, no) in counts.items():
        groups[values[attribute]][0] += yes
        groups[values[attribute]][1] += no
    return {value: group for value, group in groups.items() if sum(group)}


def gain_of(before: float, name: str, groups: dict[str, list[int]]) -> tuple[float, str, Slips]:
    entropies = list(map(bits, groups.values()))
    after, working, _ = weighted(list(map(sum, groups.values())), entropies)
    listed = " ".join(f"`{name}` = {value} has {yes} yes and {no} no." for value, (yes, no) in groups.items())
    slips: Slips = {WHAT_IS_LEFT: after, REVERSED: after - before}
    if len(set(map(sum, groups.values()))) > 1:
        slips[UNWEIGHTED] = before - sum(entropies) / len(entropies)
    return (
        before - after,
        f"{listed} Weight their entropies: {figures(before)} - ({working})",
        slips,
    )


def ask_root(
    sheet: Sheet, target: str, names: tuple[str, str], counts: Counts
) -> tuple[int, str, float, float]:
    """Returns the root, its largest branch, that branch's entropy and the other attribute's gain at the root.

    They follow from the student's own gains.
    """
    whole = [sum(column) for column in zip(*counts.values(), strict=True)]
    splits = [grouped(counts, attribute) for attribute in range(2)]
    largest = [max(groups, key=lambda value: sum(groups[value])) for groups in splits]
    # Most tables fail, so they are tried before any working is written.
    sheet.require(all(whole), is_uneven(whole))
    left = [sum(sum(group) * bits(group) for group in groups.values()) / sum(whole) for groups in splits]
    sheet.require(abs(left[0] - left[1]) > 0.03, bits(whole) - max(left) > 0.03)
    *others, widest = sorted(splits[left[1] < left[0]].values(), key=sum)
    sheet.require(all(widest), is_uneven(widest), sum(widest) not in map(sum, others))
    before = sheet.part(f"The entropy of `{target}`, in bits.", *entropy_of(whole))
    gains = [
        sheet.part(f"The gain of `{name}`.", *gain_of(before, name, each))
        for name, each in zip(names, splits, strict=True)
    ]
    root = int(gains[1] > gains[0])
    value, working, slips = entropy_of(splits[root][largest[root]])
    slips[SMALLER_GAIN] = bits(splits[1 - root][largest[1 - root]])
    working = f"`{names[root]}` gains more, and its largest branch is {largest[root]}. There, {working}"
    asks = "ID3 now chooses its root. The entropy in the branch that gets the most rows."
    return root, largest[root], sheet.part(asks, value, working, slips), gains[1 - root]


def ask_next_gain(sheet: Sheet, target: str, names: tuple[str, str], counts: Counts) -> None:
    root, branch, before, gain_at_root = ask_root(sheet, target, names, counts)
    inside = {values: each for values, each in counts.items() if values[root] == branch}
    value, working, slips = gain_of(before, names[1 - root], grouped(inside, 1 - root))
    sheet.require(value > 0.04)
    sheet.part(
        "The gain of the other attribute inside that branch.",
        value,
        working,
        {**slips, ALL_ROWS: gain_at_root},
    )


@problems.form("own_tree")
def counted(dice: Dice, sheet: Sheet) -> None:
    names, values = ("tide", "bait"), product(("high", "low"), ("worm", "fly"))
    counts = {pair: dice.split(dice.integer(2, 9), 2, least=0) for pair in values}
    sheet.say(
        "An angler counted the days with and without a catch, by tide and by bait.",
        table((*names, "caught: yes", "caught: no"), [(*pair, *each) for pair, each in counts.items()]),
    )
    ask_next_gain(sheet, "caught", names, counts)


@problems.form("own_tree")
def row_by_row(dice: Dice, sheet: Sheet) -> None:
    names = ("sunny", "weekend")
    days = [[dice.integer(0, 1) for _ in range(3)] for _ in range(dice.integer(11, 13))]
    sheet.say(
        "A café noted on which days its cake sold out. Each column is a day, 1 is yes and 0 is no.",
        table(("day", *range(1, len(days) + 1)), zip((*names, "sold out"), *days, strict=True)),
    )
    counts = {
        (str(x), str(y)): [days.count([x, y, 1]), days.count([x, y, 0])] for x, y in product((1, 0), (1, 0))
    }
    ask_next_gain(sheet, "sold out", names, counts)


@problems.form("own_tree")
def whole_tree(dice: Dice, sheet: Sheet) -> None:
    names, values = ("line", "hour"), product(("red", "green", "blue"), ("rush", "quiet"))
    counts = {pair: dice.split(dice.integer(2, 7), 2, least=0) for pair in values}
    sheet.say(
        "A commuter counted late trains, by line and by hour.",
        table((*names, "late: yes", "late: no"), [(*pair, *each) for pair, each in counts.items()]),
    )
    root, *_ = ask_root(sheet, "late", names, counts)
    wrong, total = list(map(min, counts.values())), sum(map(sum, counts.values()))
    sheet.require(sum(wrong))
    sheet.part(
        "The training error of the finished tree, as a share from 0 to 1.",
        sum(wrong) / total,
        "Trains that agree on both attributes reach the same leaf, which gets the rarer label wrong. So "
        f"({' + '.join(map(str, wrong))}) / {total}",
        {ROOT_ALONE: sum(map(min, grouped(counts, root).values())) / total},
    )


@problems.chain
def roommate(entry: Entry) -> None:
    for name in ("roommate_gains", "roommate_branch"):
        (first, entropy), *gains = getattr(answers, name).items()
        slip = entry(name, first, entropy) - entropy
        for each, gain in gains:
            entry(name, each, gain + slip)
