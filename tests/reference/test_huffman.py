from itertools import permutations, product

import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from treebook.datasets import load_text
from treebook_solutions.huffman import (
    character_shares,
    decode,
    encode,
    expected_length,
    huffman_code,
    six_letter_costs,
    six_letter_lengths,
)
from treebook_solutions.huffman.tests import least_total_bits, shares

texts = st.text("abcdeAB01 ,é", max_size=60).filter(lambda text: len(set(text)) > 1)


def test_the_six_letters():
    probabilities = shares("abcdef", [45, 13, 12, 16, 9, 5])
    code = huffman_code(probabilities)
    assert {letter: len(word) for letter, word in code.items()} == six_letter_lengths
    assert expected_length(probabilities, code) == approx(2.24)
    assert list(six_letter_costs.values()) == approx([3, 2.24, 2.2199], abs=5e-5)


@given(st.lists(st.integers(1, 30), min_size=2, max_size=5))
def test_no_prefix_code_is_shorter(counts):
    # By Kraft's inequality, these are the lengths of all the prefix codes that could be best.
    least = min(
        sum(count * length for count, length in zip(counts, lengths, strict=True))
        for lengths in product(range(1, len(counts)), repeat=len(counts))
        if sum(0.5**length for length in lengths) <= 1
    )
    probabilities = shares("abcde"[: len(counts)], counts)
    assert expected_length(probabilities, huffman_code(probabilities)) == approx(least / sum(counts))
    assert least_total_bits(counts) == least


@given(texts | st.just(load_text("darwin")))
def test_a_text_comes_back_and_costs_within_a_bit_of_its_entropy(text):
    probabilities = character_shares(text)
    code = huffman_code(probabilities)
    bits = encode(text, code)
    entropy = scipy.stats.entropy(list(probabilities.values()), base=2)
    assert not any(long.startswith(short) for short, long in permutations(code.values(), 2))
    assert decode(bits, code) == text
    assert len(bits) / len(text) == approx(expected_length(probabilities, code))
    assert entropy - 1e-12 <= len(bits) / len(text) < entropy + 1


def test_the_passage_is_one_line():
    text = load_text("darwin")
    assert (
        text.startswith("It is interesting") and text.endswith("are being, evolved.") and text.isprintable()
    )


def test_an_unknown_passage_names_the_known_ones():
    with pytest.raises(ValueError, match="Choose from: darwin"):
        load_text("dickens")
