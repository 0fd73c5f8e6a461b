"""The hidden tests of 02_huffman."""

import heapq
import string
from collections.abc import Callable, Sequence
from functools import wraps

import numpy as np
from numpy.random import Generator

from treebook.authoring import HiddenTests
from treebook.checking.calls import Kept
from treebook.checking.expect import require
from treebook_solutions.extremes import (
    FINE,
    LOOKALIKES,
    VERY_MANY,
    Cases,
)

from . import answers as reference
from .exercises import require_codewords, require_prefix_code

tests = HiddenTests()

LETTERS = "abcdefghijklmnopqrstuvwxyz"
# Symbols that overlap, so that a merged group cannot be named by joining its members' names.
WORDS = ("a", "b", "ab", "ba", "aba", "bb", " ", "0", "01")
# Over 256 characters, among them all that code might take for separators or patterns.
ALPHABET = string.printable + "".join(map(chr, range(0xC0, 0x168))) + "木🌳"


def pick(rng: Generator, items: Sequence[str], count: int) -> list[str]:
    return [items[place] for place in rng.permutation(len(items))[:count]]


def distinct_counts(rng: Generator, size: int, low: int = 1, high: int = 100) -> list[int]:
    return rng.choice(np.arange(low, high), size, replace=False).tolist()


def shares(symbols: Sequence[str], counts: Sequence[int]) -> dict[str, float]:
    total = sum(counts)
    return {symbol: count / total for symbol, count in zip(symbols, counts, strict=True)}


def uneven_code(rng: Generator, symbols: Sequence[str]) -> dict[str, str]:
    """A random prefix code with one codeword of a single bit, so that three symbols never share a length."""
    words = pick(rng, "01", 2)
    while len(words) < len(symbols):
        parent = words.pop(rng.integers(1, len(words)))
        words += [parent + "0", parent + "1"]
    return dict(zip(symbols, words, strict=True))


def fixed_length_code(rng: Generator, symbols: Sequence[str]) -> dict[str, str]:
    """Three bits for each of up to seven symbols: no codeword is short, and some branches are unused."""
    return dict(zip(symbols, pick(rng, [f"{word:03b}" for word in range(8)], len(symbols)), strict=True))


def chain_code(symbols: Sequence[str]) -> dict[str, str]:
    """Each codeword is a bit longer than the one before, so they outgrow any integer type."""
    return {symbol: "0" * place + "1" for place, symbol in enumerate(symbols)}


def text_of(rng: Generator, symbols: Sequence[str], extra: int) -> str:
    """Every symbol occurs, and `extra` more characters repeat some of them."""
    characters = [*symbols, *(symbols[place] for place in rng.integers(len(symbols), size=extra))]
    return "".join(pick(rng, characters, len(characters)))


def awkward_characters(rng: Generator) -> list[str]:
    letter = pick(rng, LETTERS, 1)[0]
    return pick(rng, ["0", "1", " ", ",", letter, letter.upper()], 6)


def reversed_order(code: dict[str, str]) -> dict[str, str]:
    return dict(reversed(code.items()))


@tests.inputs("expected_length")
def same_order(rng: Generator) -> Cases:
    """Each codeword's length counts in proportion to its symbol's probability."""
    rare, common = sorted(distinct_counts(rng, 2))
    for counts in [*(distinct_counts(rng, size) for size in (3, 4, 9)), [common, *[rare] * 4], [rare] * 3]:
        symbols = pick(rng, LETTERS, len(counts))
        yield shares(symbols, counts), uneven_code(rng, symbols)


@tests.inputs("expected_length")
def any_order(rng: Generator) -> Cases:
    """Probabilities and codewords are matched by symbol, whatever the order and however many there are."""
    for size in (3, 5, 8):
        symbols = pick(rng, WORDS, size)
        yield shares(symbols, sorted(distinct_counts(rng, size))), reversed_order(uneven_code(rng, symbols))
    symbols = pick(rng, WORDS, 5)
    yield shares(symbols, [1, 3, 1, 2, 3]), fixed_length_code(rng, symbols)
    yield {"a": 1.0}, {"a": "01"}


@tests.inputs("expected_length")
def long_codewords(rng: Generator) -> Cases:
    """There can be hundreds of symbols, and the rarest count too, with their long codewords."""
    symbols = [*LOOKALIKES.tolist(), *(f"word {number}" for number in range(290))]
    for counts in (distinct_counts(rng, 304, 1, 999), [10**9, *rng.integers(1, 9, 303).tolist()]):
        yield shares(symbols, counts), reversed_order(chain_code(symbols))


def _letter_messages(rng: Generator) -> Cases:
    """Each letter goes with its own codeword, in order, whatever the lengths of the codewords."""
    for size in (3, 2, 5, 14):
        letters = pick(rng, LETTERS, size)
        yield text_of(rng, letters, size), uneven_code(rng, letters)
    letters = pick(rng, LETTERS, 5)
    yield text_of(rng, letters, 4), fixed_length_code(rng, letters)


def _awkward_messages(rng: Generator) -> Cases:
    """Digits, capitals, punctuation and spaces are kept just as they stand."""
    for start, end in (("", ""), ("", ""), (" ", "  "), ("\n", "\n")):
        characters = awkward_characters(rng) + ["\n"] * (end == "\n")
        yield start + text_of(rng, characters, 6) + end, uneven_code(rng, characters)


def _short_messages(rng: Generator) -> Cases:
    """A message may repeat one codeword, or hold a single one, or none."""
    code = uneven_code(rng, pick(rng, LETTERS, 5))
    one, other = pick(rng, list(code), 2)
    for text in (one + other, one * 3, other, ""):
        yield text, code
    yield one * 2, {one: "0"}


def _long_messages(rng: Generator) -> Cases:
    """A text may have thousands of characters of any kind, and a codeword may be very long."""
    characters = pick(rng, ALPHABET, len(ALPHABET))
    yield text_of(rng, characters[:70], 0), chain_code(characters[:70])
    # The long text has few different characters, since an answer may try every codeword at every place.
    for symbols, extra in ((characters, 0), (characters[:8], VERY_MANY)):
        yield text_of(rng, symbols, extra), uneven_code(rng, symbols)


def _encoded(messages: Callable[[Generator], Cases]) -> Callable[[Generator], Cases]:
    @wraps(messages)
    def encoded(rng: Generator) -> Cases:
        for text, code in messages(rng):
            yield reference.encode(text, code), code

    return encoded


for _messages in (_letter_messages, _awkward_messages, _short_messages, _long_messages):
    tests.inputs("encode")(_messages)
    tests.inputs("decode")(_encoded(_messages))


def _require_lightest(
    two_rarest: Callable, names: Sequence[str], numbers: Sequence[float], kind: type = dict
) -> None:
    weights = kind(zip(names, map(float, numbers), strict=True))
    got = two_rarest(weights)
    is_pair = isinstance(got, list) and len(got) == len(set(got) & set(names)) == 2
    require(is_pair, "It should be a list of two different names.")
    require(
        sorted(weights[name] for name in got) == sorted(numbers)[:2], "Another name has a smaller weight."
    )


@tests.of("two_rarest")
def probabilities_in_any_place(two_rarest: Callable, rng: Generator) -> None:
    """The two smallest probabilities are found wherever they stand."""
    names = sorted(pick(rng, LETTERS, 4))
    for ranks in ([2, 0, 3, 1], [3, 2, 1, 0], [0, 1, 2, 3], [1, 3, 2, 0], [0, 2, 1, 3]):
        counts = np.sort(distinct_counts(rng, 4))[ranks]
        _require_lightest(two_rarest, names, (counts / counts.sum()).tolist())


@tests.of("two_rarest")
def counts_of_any_size(two_rarest: Callable, rng: Generator) -> None:
    """There can be two names or many, and their weights can be large."""
    for size in (5, 2, 7, 9, 8):
        _require_lightest(two_rarest, pick(rng, WORDS, size), distinct_counts(rng, size, 2, 500))


@tests.of("two_rarest")
def tied_weights(two_rarest: Callable, rng: Generator) -> None:
    """With a tie for first or second place, two different names of the least weight are chosen."""
    low, middle, high = (count / 100 for count in sorted(distinct_counts(rng, 3)))
    for numbers in ([high, low, middle, low], [middle, high, middle, low], [high, low, low, low], [low] * 3):
        _require_lightest(two_rarest, sorted(pick(rng, LETTERS, len(numbers))), numbers)


@tests.of("two_rarest")
def close_weights(two_rarest: Callable, rng: Generator) -> None:
    """The slightest difference decides, among tiny weights and huge ones, and among hundreds of names."""
    for scale in (1e-12, 1e-3, 1e24):
        for ranks in ([3, 2, 0, 1], [0, 1, 3, 2]):
            _require_lightest(
                two_rarest, sorted(pick(rng, LETTERS, 4)), [scale * (1 + 1e-8 * rank) for rank in ranks]
            )
    _require_lightest(two_rarest, LOOKALIKES.tolist(), distinct_counts(rng, len(LOOKALIKES)))
    _require_lightest(two_rarest, ALPHABET, [*distinct_counts(rng, len(ALPHABET) - 2, 3, 999), 1, 2])


@tests.of("two_rarest")
def leaves_weights(two_rarest: Callable, rng: Generator) -> None:
    """It leaves weights unchanged."""
    for size in (3, 5):
        _require_lightest(two_rarest, pick(rng, LETTERS, size), distinct_counts(rng, size), Kept)


def least_total_bits(counts: Sequence[int]) -> int:
    """Each merge costs one bit for every occurrence beneath it. Whole numbers keep ties exact."""
    heap, total = sorted(counts), 0
    while len(heap) > 1:
        merged = heapq.heappop(heap) + heapq.heappop(heap)
        heapq.heappush(heap, merged)
        total += merged
    return total


def _require_least(code: dict[str, str], symbols: Sequence[str], counts: Sequence[int]) -> None:
    used = sum(count * len(code[symbol]) for symbol, count in zip(symbols, counts, strict=True))
    least, total = least_total_bits(counts), sum(counts)
    excess = f"{(used - least) / total:.3g} more than the best code"
    require(used == least, f"It takes {used / total:.4f} bits a symbol, which is {excess}.")


def _require_optimal(huffman_code: Callable, symbols: Sequence[str], counts: Sequence[int]) -> None:
    code = huffman_code(shares(symbols, counts))
    require_prefix_code(code, symbols)
    _require_least(code, symbols, counts)


def _telling_counts(rng: Generator) -> list[list[int]]:
    """Counts with no ties, on which each of the simpler ways of making a code wastes bits."""
    # One symbol against four: halving from the top pairs it with another, and a chain is too deep.
    lopsided = [int(rng.integers(226, 240)), *distinct_counts(rng, 4, 100, 110)]
    doubling = [int(rng.integers(10, 14)) * 2**power for power in range(6)]
    return [
        rng.permutation(counts).tolist() for counts in (distinct_counts(rng, 4, 21, 40), lopsided, doubling)
    ]


@tests.of("huffman_code")
def best_lengths(huffman_code: Callable, rng: Generator) -> None:
    """The codewords are as long as those of a best code."""
    for counts in _telling_counts(rng):
        symbols = pick(rng, LETTERS, len(counts))
        code = huffman_code(shares(symbols, counts))
        require_codewords(code, symbols)
        require(len(set(code.values())) == len(code), "Two symbols have the same codeword.")
        require(
            sum(0.5 ** len(word) for word in code.values()) <= 1, "No prefix code has such short codewords."
        )
        _require_least(code, symbols, counts)


@tests.of("huffman_code")
def small_and_large_alphabets(huffman_code: Callable, rng: Generator) -> None:
    """From two symbols to many, it is a prefix code and no other is shorter on average."""
    for counts in [*_telling_counts(rng), *(distinct_counts(rng, size, 1, 5000) for size in (2, 3, 11, 26))]:
        _require_optimal(huffman_code, pick(rng, LETTERS, len(counts)), counts)


@tests.of("huffman_code")
def ties(huffman_code: Callable, rng: Generator) -> None:
    """It is a best prefix code when symbols or merged groups have equal probabilities."""
    # Totals that are powers of two make the ties exact in floating point.
    exact = [[1, 1, 2, 4], [1, 1, 2, 2, 2], [1, 1, 1, 1, 2, 2, 4, 4]]
    for counts in [*exact, [1] * int(rng.integers(5, 8)), rng.integers(1, 4, 10).tolist()]:
        _require_optimal(huffman_code, pick(rng, LETTERS, len(counts)), rng.permutation(counts).tolist())


@tests.of("huffman_code")
def longer_symbols(huffman_code: Callable, rng: Generator) -> None:
    """It is a best prefix code when symbols have several characters, even if one is part of another."""
    for counts in _telling_counts(rng):
        _require_optimal(huffman_code, pick(rng, WORDS[2:], len(counts)), counts)
    # The first two are merged first, and any usual way of joining their names gives another symbol's.
    symbols = [*WORDS, *(separator.join(pair) for separator in "+_- ,|" for pair in ("ab", "ba"))]
    _require_optimal(huffman_code, symbols, sorted(distinct_counts(rng, len(symbols), 30, 59)))


@tests.of("huffman_code")
def extreme_alphabets(huffman_code: Callable, rng: Generator) -> None:
    """It is a best prefix code with near ties, with probabilities under 1e-9, and with hundreds of symbols."""
    # In the last two, the first merged group is lighter than a rival by a hair, and then heavier.
    unit = int(rng.integers(10**7, 2 * 10**7))
    near_ties = [[unit + (place == lead) for place in range(3)] for lead in range(3)]
    near_ties += [[2 * unit, 3 * unit, 4 * unit, 5 * unit + lead] for lead in (1, -1)]
    # Beside one common symbol, the rest are told apart only in the tenth decimal.
    dwarfed = [10**12, *distinct_counts(rng, 8, 100, 999)]
    doubling = rng.permutation([2**power for power in range(40)]).tolist()
    for counts in (*near_ties, dwarfed, doubling, distinct_counts(rng, len(ALPHABET), 1, 5000)):
        _require_optimal(huffman_code, pick(rng, ALPHABET, len(counts)), counts)


@tests.inputs("character_shares")
def letter_shares(rng: Generator) -> Cases:
    """Each letter of a text gets its share, whether there is one different letter or many."""
    for size, extra in ((3, 4), (1, 2), (6, 17), (1, 0)):
        yield text_of(rng, pick(rng, LETTERS, size), extra)


@tests.inputs("character_shares")
def sign_shares(rng: Generator) -> Cases:
    """Capitals, digits, punctuation and spaces have shares of their own."""
    for start, extra, end in (("", 3, " "), ("  ", 11, "\n")):
        yield start + text_of(rng, awkward_characters(rng), extra) + end


@tests.inputs("character_shares", tolerance=FINE)
def long_texts(rng: Generator) -> Cases:
    """In a long text, even a character that occurs once has its share."""
    yield text_of(rng, LETTERS, 12_000) + text_of(rng, ALPHABET, 0)
