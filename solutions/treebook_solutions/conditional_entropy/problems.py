"""The by-hand problems of 03_conditional_entropy: from counts to mutual information."""

from math import log2

from treebook.problems import Dice, Entry, Problems, Sheet, Slip, figures, table
from treebook_solutions.bits_by_hand import bits, entropy_of, gain, is_uneven, logarithm_slips, weighted

from . import answers

problems = Problems()

OUT_OF_ALL = Slip(
    "out_of_all", "The shares were taken out of all the rows. Take them out of the group's own rows."
)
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


def ask_gain(sheet: Sheet, target: str, told: str, groups: dict[str, list[int]]) -> None:
    """`groups` holds the counts of the target's two labels, by the words for each mixed group."""
    mixed = {words: counts for words, counts in groups.items() if all(counts)}
    whole, sizes = (
        [sum(column) for column in zip(*groups.values(), strict=True)],
        list(map(sum, groups.values())),
    )
    sheet.require(len(mixed) == 2, *map(is_uneven, [whole, *mixed.values()]))
    sheet.require(bits(whole) - weighted(sizes, list(map(bits, groups.values())))[0] > 0.05)
    before, entropies = sheet.part(f"H({target}), in bits.", *entropy_of(whole)), {}
    for words, counts in mixed.items():
        value, working, slips = entropy_of(counts)
        slips[OUT_OF_ALL] = sum(count / sum(sizes) * log2(sum(sizes) / count) for count in counts)
        entropies[words] = sheet.part(f"H({target} | {words}).", value, working, slips)
    after = sheet.part(
        f"H({target} | {told}).", *weighted(sizes, [entropies.get(words, 0) for words in groups])
    )
    sheet.part(f"The mutual information I({target}; {told}).", *gain(before, after))


@problems.form("own_gain")
def three_soils(dice: Dice, sheet: Sheet) -> None:
    soils, pure = ("clay", "sand", "peat"), dice.integer(0, 2)
    counts = [[dice.integer(2, 14), 0 if place == pure else dice.integer(1, 12)] for place in range(3)]
    sheet.say(
        "A gardener planted bulbs in three soils, and counted how many flowered.",
        table(
            ("soil", "flowered: yes", "flowered: no"), [(s, *c) for s, c in zip(soils, counts, strict=True)]
        ),
    )
    ask_gain(sheet, "flowered", "soil", {f"soil = {s}": c for s, c in zip(soils, counts, strict=True)})


@problems.form("own_gain")
def in_words(dice: Dice, sheet: Sheet) -> None:
    linked, plain = [dice.integer(8, 30), dice.integer(2, 9)], [dice.integer(2, 12), dice.integer(10, 40)]
    sheet.say(
        f"Of {sum(linked) + sum(plain)} emails, {linked[0] + plain[0]} are spam. Of the {sum(linked)} emails that "
        f"hold a link, {linked[0]} are spam. The others hold no link."
    )
    ask_gain(sheet, "spam", "link", {"link = yes": linked, "link = no": plain})


@problems.form("own_gain")
def looking_back(dice: Dice, sheet: Sheet) -> None:
    late, on_time = ([dice.integer(2, 25) for _ in range(2)] for _ in range(2))
    sheet.say(
        "A pupil noted how they travelled to school and how they arrived. You are told how they arrived, and "
        "want to know how they travelled.",
        table(
            ("travel", "arrival: late", "arrival: on time"), zip(("bus", "bike"), late, on_time, strict=True)
        ),
    )
    ask_gain(sheet, "travel", "arrival", {"arrival = late": late, "arrival = on time": on_time})


@problems.chain
def five_observations(entry: Entry) -> None:
    whole, even, uneven = (
        entry("five_observations_groups", *each) for each in answers.five_observations_groups.items()
    )
    left = entry("five_observations_gain", "H(Y|X)", 2 / 5 * even + 3 / 5 * uneven)
    entry("five_observations_gain", "I(Y;X)", whole - left)
