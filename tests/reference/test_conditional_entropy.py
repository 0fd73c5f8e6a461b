import numpy as np
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.metrics import mutual_info_score

from treebook import load
from treebook_solutions.conditional_entropy import (
    conditional_entropy,
    five_observations_gain,
    five_observations_groups,
    group_entropy,
    mutual_information,
    rank_columns,
)

rows = st.lists(st.tuples(st.integers(-1, 2), st.integers(-1, 2)), min_size=1, max_size=30).map(np.array)


def test_the_five_observations():
    x, y = np.array([(0, 1), (1, 1), (1, 0), (1, 1), (0, 0)]).T
    by_hand = [*five_observations_groups.values(), *five_observations_gain.values()]
    in_code = [
        mutual_information(y, y),
        group_entropy(y, x, 0),
        group_entropy(y, x, 1),
        conditional_entropy(y, x),
        mutual_information(y, x),
    ]
    assert by_hand == approx([0.9710, 1, 0.9183, 0.9510, 0.0200], abs=5e-5)
    assert in_code == approx(by_hand, abs=1e-6)


@given(rows)
def test_conditional_entropy_obeys_the_chain_rule(rows):
    y, x = rows.T
    both, of_x = (np.unique(part, axis=0, return_counts=True)[1] for part in (rows, x))
    assert conditional_entropy(y, x) == approx(
        scipy.stats.entropy(both, base=2) - scipy.stats.entropy(of_x, base=2)
    )


@given(rows)
def test_mutual_information_agrees_with_scikit_learn_both_ways_and_is_not_negative(rows):
    y, x = rows.T
    gain = mutual_information(y, x)
    assert gain == approx(mutual_info_score(y, x) / np.log(2))
    assert gain == approx(mutual_information(x, y))
    assert gain >= -1e-12


def test_play_tennis_is_ranked_as_scikit_learn_would():
    table = load("play_tennis")
    columns = {name: table[name].to_numpy(dtype=str) for name in table}
    y = columns.pop(table.columns[-1])
    assert rank_columns(y, columns) == sorted(columns, key=lambda name: -mutual_info_score(y, columns[name]))
