import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from course_cases import key
from treebook.explorers.trial import check_as
from treebook_solutions.start import array_guesses, raffle_average, share_of


def test_the_raffle_is_a_weighted_average():
    assert raffle_average == approx(np.average([10, 3], weights=[1, 2]))


def test_each_guess_is_what_numpy_gives():
    names = {"np": np, "ages": np.array([4, 9, 2, 7, 3])}
    assert array_guesses == {expression: eval(expression, names) for expression in array_guesses}


@given(st.lists(st.sampled_from("abc"), min_size=1), st.sampled_from("abcd"))
def test_a_share_agrees_with_pandas(labels, label):
    shares = pd.Series(labels).value_counts(normalize=True)
    assert share_of(np.array(labels), label) == approx(shares.get(label, 0))


def test_the_hasty_attempt_passes_one_check_and_gets_advice(capsys):
    check_as("share_of", lambda labels, label: 1 / len(set(labels)))
    shown = capsys.readouterr().out
    assert "1 of 3" in shown
    assert any(each.advice in shown for each in key("00_start").mistakes.of("share_of"))
