"""The first four lessons accept honest working in which every step, shares too, is rounded to three decimals."""

import math
from decimal import ROUND_HALF_UP, Decimal

import pytest

from typed_cells import checked

each_logarithm = pytest.mark.parametrize("log", [math.log2, math.log, math.log10])
each_order = pytest.mark.parametrize("convert_last", [False, True])


def three(number):
    return float(Decimal(f"{number:.9f}").quantize(Decimal("0.001"), ROUND_HALF_UP))


def in_bits(amount, log):
    return three(three(amount) / three(log(2)))


def entropy(shares, log, convert_last):
    shares = [three(share) for share in shares]
    if convert_last:
        return in_bits(sum(three(p * three(-log(p))) for p in shares), log)
    return three(sum(three(p * in_bits(-log(p), log)) for p in shares))


def assert_accepted(name, *values):
    assert checked(name, {name: list(values)}).passed, values


@pytest.mark.parametrize("small_prize_chance", [0.667, 0.666])
def test_the_raffle(small_prize_chance):
    assert_accepted("raffle_average", 0.333 * 10 + small_prize_chance * 3)


@each_logarithm
def test_surprise(log):
    assert_accepted("surprise_by_hand", *(in_bits(log(n), log) for n in (32, 4, 10, 1)))


@each_logarithm
@each_order
def test_coins(log, convert_last):
    bits = entropy([0.7, 0.3], log, convert_last)
    result = checked("coin_entropies", {"coin_entropies": [1, bits, 0]})
    # Dividing a rounded total by 0.301 more than triples its error, so that route is only told that it is close.
    assert "close" in result.advice.text if log is math.log10 and convert_last else result.passed


@each_logarithm
@each_order
def test_six_letters(log, convert_last):
    bits = entropy([0.45, 0.13, 0.12, 0.16, 0.09, 0.05], log, convert_last)
    assert_accepted("six_letter_costs", 3, 2.24, bits)


@each_logarithm
@each_order
def test_five_observations(log, convert_last):
    whole, even, uneven = (entropy([p, 1 - p], log, convert_last) for p in (3 / 5, 1 / 2, 2 / 3))
    assert_accepted("five_observations_groups", whole, even, uneven)
    left = three(0.4 * even) + three(0.6 * uneven)
    assert_accepted("five_observations_gain", left, whole - left)
