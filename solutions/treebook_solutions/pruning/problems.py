"""The by-hand problems of 10_pruning: cut a tree's weakest link, and find a gain ratio."""

from math import log2

from treebook.problems import Dice, Entry, Problems, Sheet, Slip, figures, table
from treebook_solutions.bits_by_hand import entropy_of

problems = Problems()

ALL_LEAVES = Slip("all_leaves", "That divides by all the branch's leaves. It adds one fewer than it has.")
NOT_DIVIDED = Slip(
    "not_divided", "That is the whole saving. Divide it by the number of leaves that the branch adds."
)
NOT_CUT = Slip(
    "not_cut", "That is A's strength before the cut. The node that was cut now counts as one leaf."
)
OTHER_CUT = Slip("other_cut", "That cuts the stronger of the two. The weakest link has the least strength.")
EQUAL_GROUPS = Slip(
    "equal_groups", "That holds only for groups of one size. Use the entropy of their shares."
)
UPSIDE_DOWN = Slip("upside_down", "That is upside down. Divide the gain by the split information.")

# Each question's two children, from the root down. Any other name is a leaf.
Shape = dict[str, str]


def leaves(shape: Shape, node: str, cut: str = "") -> list[str]:
    if node == cut or node not in shape:
        return [node]
    return [leaf for child in shape[node] for leaf in leaves(shape, child, cut)]


def strength(
    shape: Shape, costs: dict[str, int], node: str, cut: str = ""
) -> tuple[float, str, dict[Slip, float]]:
    below = leaves(shape, node, cut)
    saving, added = costs[node] - sum(costs[leaf] for leaf in below), len(below) - 1
    total = " + ".join(str(costs[leaf]) for leaf in below)
    working = (
        f"The leaves under {node} are {', '.join(below)}. So ({costs[node]} - ({total})) / ({len(below)} - 1)"
    )
    slips = {ALL_LEAVES: saving / len(below)} | ({NOT_DIVIDED: saving} if added > 1 else {})
    return saving / added, working, slips


def ask(dice: Dice, sheet: Sheet, shape: Shape, subject: str, column: str) -> None:
    costs = {leaf: dice.integer(0, 9) for leaf in leaves(shape, "A")}
    for node in reversed(shape):
        saving = dice.integer(12, 30) if node == "A" else dice.integer(1, 12)
        costs[node] = sum(costs[child] for child in shape[node]) + saving
    sizes, gain = dice.split(dice.choice((20, 40, 50)), 3, least=3), dice.integer(25, 70) / 100
    first, second, *_ = ranked = sorted(shape, key=lambda node: strength(shape, costs, node)[0])
    sheet.require(first in "BC", strength(shape, costs, second)[0] - strength(shape, costs, first)[0] > 0.2)
    sheet.require(ranked[-1] == "A", max(sizes) > 2 * min(sizes))
    sheet.say(
        f"A tree predicts {subject}. Its root is A. The table gives the training mistakes that each node would "
        "make as a leaf.",
        table(
            ("node", "its children", "mistakes as a leaf"),
            [(node, " and ".join(shape.get(node, "")) or "none", costs[node]) for node in sorted(costs)],
        ),
        f"In another table, the column `{column}` splits {sum(sizes)} rows into groups of {sizes[0]}, {sizes[1]} "
        f"and {sizes[2]}. Its information gain is {figures(gain)} bits.",
    )
    of_b, of_c = (sheet.part(f"The link strength of {node}.", *strength(shape, costs, node)) for node in "BC")
    weaker, stronger = ("B", "C") if of_b <= of_c else ("C", "B")
    value, working, slips = strength(shape, costs, "A", weaker)
    slips |= {NOT_CUT: strength(shape, costs, "A")[0], OTHER_CUT: strength(shape, costs, "A", stronger)[0]}
    sheet.part(
        "One of those two is the weakest link, and is cut. The link strength of A after that.",
        value,
        f"{weaker} is weaker, and becomes a leaf. {working}",
        slips,
    )
    value, working, bit_slips = entropy_of(sizes)
    split = sheet.part(
        f"The split information of `{column}`, in bits.", value, working, {**bit_slips, EQUAL_GROUPS: log2(3)}
    )
    sheet.part(
        f"The gain ratio of `{column}`.",
        gain / split,
        f"{figures(gain)} / {figures(split)}",
        {UPSIDE_DOWN: split / gain},
    )


@problems.form("own_pruning")
def one_above_the_other(dice: Dice, sheet: Sheet) -> None:
    ask(dice, sheet, {"A": "BD", "B": "CE", "C": "FG", "D": "HI"}, "which seeds will sprout", "soil")


@problems.form("own_pruning")
def deep_on_the_left(dice: Dice, sheet: Sheet) -> None:
    ask(dice, sheet, {"A": "BC", "B": "DE", "C": "FG", "D": "HI"}, "which loans are repaid", "region")


@problems.form("own_pruning")
def deep_on_the_right(dice: Dice, sheet: Sheet) -> None:
    ask(dice, sheet, {"A": "BC", "B": "DE", "C": "FG", "G": "HI"}, "which flights are delayed", "airline")


@problems.chain
def parcels(entry: Entry) -> None:
    kept = entry("reduced_error_by_hand", "mistakes if D is kept", 4)
    as_leaf = entry("reduced_error_by_hand", "mistakes if D is a leaf", 2)
    entry("reduced_error_by_hand", "mistakes if B is kept", 1 + min(kept, as_leaf))
