"""The by-hand problems of 03_conditional_entropy."""

from treebook.problems import Dice, Problems, Sheet, Slip, figures, table
from treebook_solutions.bits_by_hand import bits, entropy_of, gain, logarithm_slips, weighted

problems = Problems()

STORIES = (
    ("weather", ("sun", "rain", "fog"), "cycled"),
    ("day", ("Monday", "Friday", "Sunday"), "late"),
    ("soil", ("clay", "sand", "peat"), "flowered"),
    ("bait", ("worm", "fly", "bread"), "caught"),
)


@problems.form("table")
def short_table(dice: Dice, sheet: Sheet) -> None:
    attribute, values, target = dice.choice(STORIES)
    groups = [dice.split(size, 2, least=0) for size in dice.split(dice.integer(7, 12), dice.integer(2, 3))]
    rows = [
        (value, label)
        for value, (yes, no) in zip(values, groups, strict=False)
        for label in ["yes"] * yes + ["no"] * no
    ]
    columns, sizes = list(zip(*groups, strict=True)), list(map(sum, groups))
    sheet.require(all(map(sum, columns)))
    sheet.say(
        table((attribute, target), dice.shuffled(rows)),
        f"Work out, in bits, the entropy H({target}), the conditional entropy H({target} | {attribute}), "
        f"and the information gain of splitting on {attribute}.",
    )
    before = sheet.part("", *entropy_of(list(map(sum, columns))), name="entropy")
    left, working, slips = weighted(sizes, list(map(bits, groups)))
    swapped = Slip(
        "swapped",
        f"That is the entropy of {attribute} given {target}. Group the rows by {attribute} instead.",
    )
    slips |= {**logarithm_slips(left), swapped: sum(sum(each) * bits(each) for each in columns) / len(rows)}
    listed = [(value, *group, figures(bits(group))) for value, group in zip(values, groups, strict=False)]
    grouped = table((attribute, "yes", "no", "entropy"), listed)
    working = f"Group the rows by {attribute}.\n\n{grouped}\n\nWeight each group by its share: {working}"
    after = sheet.part("", left, working, slips, name="conditional")
    sheet.require(before - after > 0.03)
    sheet.part("", *gain(before, after), name="gain")
