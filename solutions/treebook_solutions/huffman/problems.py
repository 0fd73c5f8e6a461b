"""The by-hand problems of 02_huffman: build the tree, and say what its code costs."""

from collections.abc import Sequence
from itertools import combinations
from math import log2

from treebook.problems import Dice, Entry, Problems, Sheet, Slip, figures, table
from treebook_solutions.bits_by_hand import Slips, entropy_of

from . import answers

problems = Problems()

KEEPS_GROWING = Slip(
    "keeps_growing", "The newest group has no right to the next merge. It waits if two others are lighter."
)
FORGETS_GROUP = Slip(
    "forgets_group", "A merged group goes back in the list, and may be one of the two lightest again."
)
UNWEIGHTED = Slip("unweighted", "The lengths were not weighted. Count each as often as its symbol is sent.")
NO_ROOT = Slip("no_root", "Every codeword is a bit short. The last merge, at the root, adds a bit too.")
FRACTION = Slip("fraction", "A fixed-length codeword has a whole number of bits: round log2(n) up.")
REVERSED = Slip("reversed", "The subtraction is the wrong way round: take the smaller cost from the larger.")
ORDINALS = ("first", "second", "third", "fourth")


def ask_merges(sheet: Sheet, weights: dict[str, int], asked: Sequence[int]) -> tuple[float, str, Slips]:
    """Returns the sum of weight × length, with its working and slips.

    A student who merges the wrong two groups is followed down their own tree.
    """
    groups: dict[tuple[str, ...], float] = {(symbol,): weight for symbol, weight in weights.items()}
    lengths, cost, has_waited, story = dict.fromkeys(weights, 0), 0.0, False, ""
    newest: tuple[str, ...] = ()
    for merge in range(1, len(weights)):
        order = sorted(groups, key=groups.__getitem__)
        pair = order[0], order[1]
        weight = groups[order[0]] + groups[order[1]]
        listed = ", ".join(figures(groups[group]) for group in order)
        lightest = " + ".join(figures(groups[group]) for group in pair)
        if merge in asked:
            singles = [groups[group] for group in order if len(group) == 1]
            wrong = {KEEPS_GROWING: groups[newest] + min(groups[each] for each in order if each != newest)}
            wrong |= {FORGETS_GROUP: singles[0] + singles[1]} if singles[1:] else {}
            slips = {slip: value for slip, value in wrong.items() if value != weight}
            has_waited |= KEEPS_GROWING in slips
            working = f"{story}The groups now weigh {listed}. The two lightest make {lightest}"
            asks = f"The weight of the group that the {ORDINALS[merge - 1]} merge makes."
            weight, story = sheet.part(asks, weight, working, {**slips}), ""
            pair = next(
                (two for two in combinations(order, 2) if sum(map(groups.__getitem__, two)) == weight), pair
            )
        else:
            story += f"Merge {lightest}. "
        del groups[pair[0]], groups[pair[1]]
        newest = pair[0] + pair[1]
        groups[newest], cost = weight, cost + weight
        lengths |= {symbol: lengths[symbol] + 1 for symbol in newest}
    total = sum(weights.values())
    sheet.require(has_waited, len(set(weights.values())) == len(weights))
    found = ", ".join(f"{symbol} {length}" for symbol, length in lengths.items())
    products = " + ".join(f"{weights[symbol]} × {length}" for symbol, length in lengths.items())
    working = f"A symbol gets a bit for each merge that it is in: {found}. So ({products})"
    return cost, working, {UNWEIGHTED: total * sum(lengths.values()) / len(lengths), NO_ROOT: cost - total}


def ask_expected_length(sheet: Sheet, percents: dict[str, int], asked: Sequence[int]) -> float:
    cost, working, slips = ask_merges(sheet, percents, asked)
    per_symbol: Slips = {slip: value / 100 for slip, value in slips.items() if not isinstance(value, list)}
    return sheet.part(
        "The expected length of Huffman's code, in bits.", cost / 100, f"{working} / 100", per_symbol
    )


@problems.form("own_code")
def against_entropy(dice: Dice, sheet: Sheet) -> None:
    percents = dict(zip(("bus", "car", "bike", "train", "foot"), dice.split(100, 5, least=6), strict=True))
    sheet.say(
        "A survey sends in how each person came to work. Build Huffman's tree, with these counts as weights.",
        table(("symbol", *percents), [("in every 100", *percents.values())]),
    )
    length = ask_expected_length(sheet, percents, (2, 3))
    entropy = sheet.part("The entropy, in bits.", *entropy_of([*percents.values()]), tolerance=0.008)
    sheet.require(length - entropy > 0.04)
    working = f"{figures(length)} - {figures(entropy)}"
    asks = "The bits that the code wastes on each symbol, compared with the entropy."
    sheet.part(asks, length - entropy, working, {REVERSED: entropy - length})


@problems.form("own_code")
def against_fixed_length(dice: Dice, sheet: Sheet) -> None:
    total = dice.integer(90, 240)
    counts = dict(zip("PQRSTUV", dice.split(total, 7, least=4), strict=True))
    sheet.say(
        "A text has only seven different letters. Build Huffman's tree, with their counts as weights.",
        table(("letter", *counts), [("count", *counts.values())]),
    )
    cost = sheet.part(
        "The number of bits in the whole text, in Huffman's code.", *ask_merges(sheet, counts, (2, 3, 4))
    )
    sheet.part(
        "How many bits that saves over the shortest fixed-length code.",
        3 * total - cost,
        f"Seven letters need 3 bits each, since 2 bits give only four codewords. So {total} × 3 - {figures(cost)}",
        {FRACTION: log2(7) * total - cost, REVERSED: cost - 3 * total},
        tolerance=0.1,
    )


@problems.form("own_code")
def against_a_rival(dice: Dice, sheet: Sheet) -> None:
    moves = ("north", "south", "east", "west", "lift", "drop")
    percents = dict(zip(moves, dice.split(100, 6, least=4), strict=True))
    rival = dice.shuffled(
        dice.choice([("00", "01", "100", "101", "110", "111"), ("00", "01", "10", "110", "1110", "1111")])
    )
    sheet.say(
        "A robot is sent six commands, in the old code below. Build Huffman's tree, with the counts as weights.",
        table(("command", *moves), [("in every 100", *percents.values()), ("old code", *rival)]),
    )
    length = ask_expected_length(sheet, percents, (3, 4))
    pairs = [(percent / 100, len(word)) for percent, word in zip(percents.values(), rival, strict=True)]
    old = sheet.part(
        "The expected length of the old code.",
        sum(share * bits for share, bits in pairs),
        " + ".join(f"{figures(share)} × {bits}" for share, bits in pairs),
        {UNWEIGHTED: sum(map(len, rival)) / 6},
    )
    sheet.require(old - length > 0.055)
    asks, saving = "The bits that Huffman's code saves on 500 commands, on average.", 500 * (old - length)
    sheet.part(
        asks, saving, f"500 × ({figures(old)} - {figures(length)})", {REVERSED: -saving}, tolerance=0.5
    )


@problems.chain
def six_letters(entry: Entry) -> None:
    percents = {"a": 45, "b": 13, "c": 12, "d": 16, "e": 9, "f": 5}
    lengths = {
        letter: entry("six_letter_lengths", letter, bits)
        for letter, bits in answers.six_letter_lengths.items()
    }
    entry(
        "six_letter_costs",
        "Huffman code",
        sum(percents[letter] * lengths[letter] for letter in lengths) / 100,
    )
