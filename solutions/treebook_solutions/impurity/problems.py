"""The by-hand problems of 05_impurity: one split, scored by a curved impurity and by the error."""

from collections.abc import Callable, Sequence

from treebook.problems import Dice, Entry, Problems, Sheet, Slip, figures, table
from treebook_solutions.bits_by_hand import (
    REVERSED,
    UNWEIGHTED,
    Slips,
    entropy_of,
    gini_of,
    is_uneven,
    weighted,
)

from . import answers

problems = Problems()

RAREST = Slip(
    "rarest", "A leaf gets wrong every row outside its commonest class, not only those of its rarest."
)
ACCURACY = Slip("accuracy", "That is the share that the children get right. The error is the rest.")


def ask_split(
    sheet: Sheet,
    criterion: str,
    measure: Callable[[Sequence[int]], tuple[float, str, Slips]],
    *children: list[int],
) -> None:
    parent, sizes = [sum(column) for column in zip(*children, strict=True)], list(map(sum, children))
    sheet.require(all(map(is_uneven, [parent, *children])))
    before, *sides = (
        sheet.part(f"The {criterion} of the {node}.", *measure(counts))
        for node, counts in zip(("parent", "left child", "right child"), [parent, *children], strict=True)
    )
    after, working, _ = weighted(sizes, sides)
    sheet.require(before - after > 0.04)
    slips: Slips = {UNWEIGHTED: [before - sum(sides), before - sum(sides) / 2], REVERSED: after - before}
    sheet.part(
        f"The gain of the split, by {criterion}.", before - after, f"{figures(before)} - ({working})", slips
    )

    total, wrong = sum(parent), [sum(counts) - max(counts) for counts in children]
    error, mended = sum(wrong) / total, total - max(parent) - sum(wrong)
    slips = {UNWEIGHTED: (wrong[0] / sizes[0] + wrong[1] / sizes[1]) / 2, ACCURACY: 1 - error}
    slips |= {RAREST: sum(map(min, children)) / total} if parent[2:] else {}
    verdict = f"a gain of {mended}/{total}" if mended else "no gain at all"
    working = (
        f"As leaves, the children get {wrong[0]} and {wrong[1]} rows wrong. The parent gets {total - max(parent)}, "
        f"so the error sees {verdict}. The weighted children are {sum(wrong)}/{total}"
    )
    sheet.part("The weighted children, by misclassification error.", error, working, slips)


@problems.form("own_split")
def three_classes(dice: Dice, sheet: Sheet) -> None:
    left, right = (dice.split(dice.integer(10, 40), 3) for _ in range(2))
    sheet.say(
        "A question about the shape of the leaves splits a node of trees into two children.",
        table(("child", "oak", "elm", "ash"), [("left", *left), ("right", *right)]),
    )
    ask_split(sheet, "Gini impurity", gini_of, left, right)


@problems.form("own_split")
def by_entropy(dice: Dice, sheet: Sheet) -> None:
    left, right = (dice.split(dice.integer(12, 60), 2, least=2) for _ in range(2))
    sheet.say(
        "A question about income splits a node of loans into two children. Measure entropy in bits.",
        table(("child", "repaid", "not repaid"), [("left", *left), ("right", *right)]),
    )
    ask_split(sheet, "entropy", entropy_of, left, right)


@problems.form("own_split")
def the_rest_go_right(dice: Dice, sheet: Sheet) -> None:
    left, right = (dice.split(dice.integer(30, 150), 2, least=4) for _ in range(2))
    sheet.say(
        f"A node holds {sum(left) + sum(right)} patients, of whom {left[0] + right[0]} are ill and the others well. "
        f"A test sends {sum(left)} patients to the left child, and {left[0]} of those are ill. The rest go right."
    )
    ask_split(sheet, "Gini impurity", gini_of, left, right)


@problems.chain
def thousand_rows(entry: Entry) -> None:
    for name in ("thousand_rows_entropy", "thousand_rows_gini", "thousand_rows_error"):
        parent, left = (entry(name, node, getattr(answers, name)[node]) for node in ("parent", "left child"))
        entry(name, "gain", parent - entry(name, "weighted children", 0.8 * left))


# Squares that are kept to three decimals make the left child 0.218, and the weighted children 0.174.
problems.rounds_to("thousand_rows_gini", {"gain": 0.006})
