import numpy as np
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from treebook_solutions.entropy import coin_entropies, entropy, information_content, label_entropy

counts = st.lists(st.integers(0, 50), min_size=1, max_size=12).filter(any).map(np.array)


def test_the_three_coins():
    assert list(coin_entropies.values()) == approx([1, 0.8813, 0], abs=5e-5)
    assert [entropy(np.array([p, 1 - p])) for p in (0.5, 0.7, 1)] == approx([1, 0.8813, 0], abs=5e-5)


@given(st.integers(1, 1000))
def test_one_of_n_messages_is_log_n_bits(n):
    assert information_content(1 / n) == approx(np.log2(n))
    assert entropy(np.full(n, 1 / n)) == approx(np.log2(n))


@given(counts)
def test_entropy_agrees_with_scipy_and_is_at_most_that_of_the_uniform(counts):
    bits = entropy(counts / counts.sum())
    assert bits == approx(scipy.stats.entropy(counts, base=2))
    assert 0 <= bits <= np.log2(len(counts)) + 1e-12


@given(counts)
def test_label_entropy_agrees_with_scipy(counts):
    labels = np.repeat(np.arange(len(counts)), counts).astype(str)
    assert label_entropy(labels) == approx(scipy.stats.entropy(counts, base=2))
