"""How typed answers are read."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_cases import key
from treebook import check, hint
from treebook.checking.seals import accepted_ranges, allowance, fits, open_text, seal_number, seal_text
from typed_cells import checked, displayed

COINS = "coin_entropies"


def coins(biased):
    return {"coin_entropies": {"fair coin": 1, "0.7/0.3 coin": biased, "two-headed coin": -0.0}}


@pytest.mark.parametrize(
    "typed", [0.881, 0.8813, 0.882, 0.88, "0.881", "0,881", Fraction(881, 1000), np.float32(0.881)]
)
def test_a_number_may_be_written_in_any_usual_way(typed):
    assert checked(COINS, coins(typed)).passed


@pytest.mark.parametrize(
    "typed", [0.9, 0.87, 0.884, float("nan"), float("inf"), 10**400, "high", "1/0", (0, 881), ...]
)
def test_a_wrong_entry_costs_its_share_and_the_value_is_not_shown(typed):
    assert checked(COINS, coins(typed)).share == pytest.approx(2 / 3)
    panel = displayed(check, COINS, names=coins(typed))
    assert "0.881" not in repr(panel) + panel._repr_html_()


@pytest.mark.parametrize("shape", [pd.Series, lambda table: list(table.values())])
def test_a_table_may_be_a_series_or_a_list(shape):
    assert checked(COINS, {"coin_entropies": shape(coins(0.881)["coin_entropies"])}).passed


@pytest.mark.parametrize(
    ("typed", "right"), [("b", True), (" (B) ", True), ("a", False), (["a", "b"], False)]
)
def test_a_choice_is_one_letter(typed, right):
    assert checked("loaded_die", {"loaded_die": typed}).passed == right


@given(st.floats(-1e6, 1e6), st.floats(-0.999, 0.999), st.floats(5, 1e6))
def test_a_seal_accepts_what_is_near_and_nothing_far(value, near, far):
    seal = seal_number("salt", value, 0.0015)
    assert fits("salt", value + near * allowance(value, 0.0015), seal)
    assert not fits("salt", value + far * 0.0015, seal) and not fits("salt", value - far * 0.0015, seal)


@given(st.floats(-100, 100), st.floats(-0.008, 0.008), st.sampled_from([2, 3, 4]))
def test_the_books_ranges_accept_what_a_seal_accepts(value, error, decimals):
    typed, ranges = round(value + error, decimals), accepted_ranges(value, 0.0015)
    if min(abs(typed - edge) for edge in ranges[0]) > 1e-7:
        is_in_range = any(low <= typed <= high for low, high in ranges)
        assert fits("salt", typed, seal_number("salt", value, 0.0015)) == is_in_range


@given(st.text())
def test_sealed_text_opens(text):
    assert open_text("salt", seal_text("salt", text)) == text


def test_hints_come_one_step_at_a_time(capsys):
    hint("entropy", 2)
    printed = capsys.readouterr().out
    assert [step in printed for step in key("01_entropy").lesson.exercises["entropy"].hints] == [
        False,
        True,
        False,
    ]
    assert 'hint("entropy", 3)' in printed


def test_a_mistyped_name_gets_a_suggestion():
    with pytest.raises(ValueError, match="'entropy'"):
        hint("entorpy")


def test_each_slip_in_a_table_is_tied_to_its_entry():
    table = {"fair coin": 0.693, "0.7/0.3 coin": 0.885, "two-headed coin": 1}
    lines = checked(COINS, {"coin_entropies": table}).advice.text.splitlines()
    advice = {line.split("`")[1]: line for line in lines}
    known = key("01_entropy").mistakes.of(COINS)
    named = {entry: [each.id for each in known if each.advice in line] for entry, line in advice.items()}
    assert named == {
        "fair coin": ["nats"],
        "0.7/0.3 coin": [],
        "two-headed coin": ["probability_for_entropy"],
    }
    assert "close" in advice["0.7/0.3 coin"] and "close" not in checked(COINS, coins(0.75)).advice.text
