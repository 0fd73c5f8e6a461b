"""The by-hand problems of 01_entropy: three surprises, their average, and what that average is good for."""

from collections.abc import Sequence
from math import log2

from treebook.problems import Dice, Problems, Sheet, Slip, figures, table
from treebook_solutions.bits_by_hand import ONE_TERM, bits, bits_working, logarithm_slips, terms

problems = Problems()

WEIGHTED = Slip(
    "weighted",
    "This was multiplied by the probability. That belongs to the average; one event counts in full.",
)
UNWEIGHTED = Slip(
    "unweighted", "The surprises were not weighted. Multiply each by how often it happens, then add."
)
PER_OUTCOME = Slip("divided", "The probabilities already make the sum an average. Do not divide it by 3.")
AS_IF_EVEN = Slip("as_if_even", "log2(3) is the entropy of three equally likely outcomes, and these are not.")
WHOLE_BITS = Slip(
    "whole_bits", "Over a long message a fraction of a bit counts. Multiply the entropy itself."
)
CEILING = Slip("ceiling", "Entropy is largest when all three are equally likely. It is then log2(3) bits.")
MULTIPLIED = Slip("multiplied", "The probabilities of independent events multiply, so their surprises add.")


def surprises_and_entropy(
    sheet: Sheet, events: Sequence[str], counts: Sequence[int], source: str
) -> tuple[list[float], float]:
    total, surprises = sum(counts), []
    sheet.require(len(set(counts)) == 3, total not in [2 * count for count in counts])
    for event, count in zip(events, counts, strict=True):
        p = count / total
        working = f"p = {count}/{total} = {figures(p)}, and -log2({figures(p)})"
        slips = {**logarithm_slips(-log2(p)), WEIGHTED: p * -log2(p)}
        surprises.append(sheet.part(f"The surprise, in bits, of {event}.", -log2(p), working, slips))
    pairs = [(count / total, surprise) for count, surprise in zip(counts, surprises, strict=True)]
    average = sum(p * surprise for p, surprise in pairs)
    entropy = sheet.part(
        f"The entropy of {source}.",
        average,
        "Weight each surprise by its probability: "
        + " + ".join(f"{figures(p)} × {figures(i)}" for p, i in pairs),
        {UNWEIGHTED: [sum(surprises), sum(surprises) / 3], PER_OUTCOME: average / 3, AS_IF_EVEN: log2(3)},
    )
    return surprises, entropy


@problems.form("own_entropy")
def message(dice: Dice, sheet: Sheet) -> None:
    percents, days = dice.split(100, 3, least=8), dice.integer(11, 30)
    skies = ("clear", "cloudy", "wet")
    sheet.say(
        f"On a mountain, {percents[0]}% of days are clear, {percents[1]}% are cloudy and the rest are wet. Take "
        "each day to be independent of the others. A weather station radios down which it was."
    )
    _, entropy = surprises_and_entropy(
        sheet, [f"a {sky} day" for sky in skies], percents, "one day's weather"
    )
    sheet.part(
        f"The least number of bits, on average, that the station needs for every {days} days.",
        days * entropy,
        f"Entropy is the least average number of bits for a day, so {days} × {figures(entropy)}",
        {WHOLE_BITS: 2 * days, AS_IF_EVEN: days * log2(3)},
        tolerance=0.15,
    )


@problems.form("own_entropy")
def column(dice: Dice, sheet: Sheet) -> None:
    total = dice.choice([40, 50, 125, 200, 250])
    counts, birds = dice.split(total, 3, least=total // 10), ("robin", "wren", "finch")
    sheet.say(
        "Each row of a data set is one visit to a bird table. Its column `bird` has these labels, and you pick "
        "one row at random.",
        table(("label", *birds), [("rows", *counts)]),
    )
    _, entropy = surprises_and_entropy(sheet, [f"finding a {bird}" for bird in birds], counts, "the column")
    sheet.require(log2(3) - entropy > 0.05)
    sheet.part(
        "How many bits short that is of the largest entropy that three labels can have.",
        log2(3) - entropy,
        f"Three equally likely labels have log2(3) = 1.585 bits, and 1.585 - {figures(entropy)}",
        {CEILING: [3 - entropy, 2 - entropy]},
    )


@problems.form("own_entropy")
def spinner(dice: Dice, sheet: Sheet) -> None:
    total = dice.choice([20, 25, 40, 50])
    sectors, colours = dice.split(total, 3, least=total // 10), ("red", "blue", "white")
    twice, once = dice.shuffled(range(3))[:2]
    sheet.say(
        f"A spinner has {total} equal sectors. Of these, {sectors[0]} are red, {sectors[1]} are blue and the "
        "rest are white."
    )
    each, _ = surprises_and_entropy(
        sheet, [f"spinning {colour}" for colour in colours], sectors, "one spin's colour"
    )
    sheet.part(
        f"The surprise of three spins that come up {colours[twice]}, then {colours[once]}, then {colours[twice]}.",
        2 * each[twice] + each[once],
        f"Independent surprises add: 2 × {figures(each[twice])} + {figures(each[once])}",
        {MULTIPLIED: each[twice] * each[twice] * each[once]},
        tolerance=0.015,
    )


@problems.form("coin")
def bent_coin(dice: Dice, sheet: Sheet) -> None:
    tosses = dice.integer(10, 200)
    counts = dice.split(tosses, 2, least=tosses // 14 + 1)
    sheet.say(
        f"A bent coin lands heads {counts[0]} times in {tosses}. What is the entropy of one toss, in bits?"
    )
    surprises = sum(log2(tosses / count) for count in counts)
    slips = {**logarithm_slips(bits(counts)), ONE_TERM: terms(counts), UNWEIGHTED: [surprises, surprises / 2]}
    working = f"Weight each side's surprise by its probability, and add: {bits_working(counts)}"
    sheet.part("", bits(counts), working, slips, name="entropy")
