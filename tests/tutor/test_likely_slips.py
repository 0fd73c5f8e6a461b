"""Of the edits that would do, the one shown undoes a slip that a person makes, and the words fit it."""

import json
import re

import matplotlib.pyplot as plt
import pytest

from course_cases import key
from treebook_grader.running.replies import search_findings
from typed_cells import checked, notebook, typed


def reviewed(stem, name, source):
    return typed(stem, name, source).advice


@pytest.mark.parametrize(
    ("names", "divided", "line"),
    [("counts, values", "counts", "counts, values ="), ("values, counts", "values", "return")],
)
def test_the_names_tell_a_swapped_unpacking_from_a_wrong_name_further_down(names, divided, line):
    source = f"""def label_entropy(labels):
    {names} = np.unique(labels, return_counts=True)
    return entropy({divided} / len(labels))"""
    assert reviewed("01_entropy", "label_entropy", source).line.startswith(line)


@pytest.mark.parametrize("listed", [True, False])
def test_a_missing_idea_is_not_mended_by_a_new_formula(listed):
    result = typed(
        "01_entropy", "entropy", "def entropy(p):\n    return -np.sum(p * np.log2(p))", listed
    ).advice
    assert not result.line and result.mistake == ("log_of_zero" if listed else "not_a_number")


def test_a_mistake_is_not_named_for_one_label_that_it_shares_by_chance():
    source = """def best_attribute(table, attributes, target):
    gains = [information_gain(table, each, target) for each in attributes]
    return table.columns[np.argmax(gains)]"""
    result = reviewed("06_id3", "best_attribute", source)
    assert result.line.startswith("return") and result.mistake != "all_columns"


def test_unpacking_a_proper_none_is_not_put_down_to_a_missing_return():
    source = key("08_random_forest").sources["grow_tree"].replace("cut is None", "0")
    advice = typed("08_random_forest", "grow_tree", source, listed=False).advice.text
    assert "`is None`" in advice and "`return`" not in advice and "append" not in advice


def test_the_call_of_a_plot_can_be_pasted_where_plt_was_never_imported():
    source = key("01_entropy").sources["plot_coin_entropy"].replace("1 - p", "1 + p")
    names = notebook("01_entropy", source)
    names.pop("plt", None)
    exec(
        re.search(r"```call\n(.*?)```", checked("plot_coin_entropy", names).observation, re.S)[1],
        names,
    )
    assert plt.gca().lines
    plt.close("all")


def test_a_result_that_is_not_wrapped_in_its_record_is_found_and_so_is_which_of_two_lines():
    source = """def id3(table, attributes, target):
    common = commonest_label(table, target)
    if table[target].nunique() == 1 or not attributes:
        return Leaf(common)
    best = best_attribute(table, attributes, target)
    if information_gain(table, best, target) <= 1e-12:
        return Leaf(common)
    others = [each for each in attributes if each != best]
    return Split(best, {value: id3(rows, others, target) for value, rows in table.groupby(best)}, common)"""
    assert reviewed("06_id3", "id3", source.replace("Leaf(common)", "common", 1)).line == "return common"


def test_a_line_that_stands_twice_is_given_its_place():
    source = """def entropy(probabilities):
    bits = 0
    for p in probabilities[probabilities > 0]:
        bits -= p * np.log2(p)
    bits = 0
    return bits"""
    assert "second" in reviewed("01_entropy", "entropy", source).pointer
    for claimed, believed in [(2, 2), (3, 0)]:
        place = {"line": "bits = 0", "kind": "extra", "function": "entropy", "occurrence": claimed}
        claim = json.dumps({"fault": {"places": [place]}})
        assert search_findings(claim, source).fault.places[0].occurrence == believed


@pytest.mark.parametrize("both", ["y==1 & flags==1", "(flags == 1) & y == 1 & y > 0"])
def test_comparisons_joined_without_brackets_are_told_so(both):
    source = f"""def precision_recall(y, flags):
    hits = np.sum({both})
    return hits / max(1, flags.sum()), hits / max(1, y.sum())"""
    result = reviewed("12_in_practice", "precision_recall", source)
    assert result.line.startswith("hits =") and result.mistake == "comparisons_need_brackets"


@pytest.mark.parametrize("chosen", ["rng.choice(n, size=k, replace=False)", "rng.permutation(n)[:k]"])
def test_a_float_for_a_size_is_explained_at_the_line_that_makes_it(chosen):
    source = f"def feature_subset(n, rng):\n    k = np.floor(np.sqrt(n))\n    return {chosen}"
    result = reviewed("08_random_forest", "feature_subset", source)
    assert result.line.startswith("k =") and re.search("integer|whole", result.text)


@pytest.mark.parametrize(
    ("stem", "name", "body"),
    [
        ("01_entropy", "entropy", "(p):\n    p = p[p > 0]\n    bits = -np.log2(p)\n    return np.sum(bits)"),
        (
            "01_entropy",
            "label_entropy",
            "(y):\n    p = np.unique(y, return_counts=True)[1] / len(y)\n    return p",
        ),
        ("08_random_forest", "bootstrap_sample", "(n, rng):\n    return rng.integers(0, n)"),
    ],
)
def test_a_missing_factor_helper_or_size_is_found(stem, name, body):
    assert reviewed(stem, name, f"def {name}{body}").line.startswith("return")


def test_a_key_swapped_with_its_value_is_found_where_it_is_stored():
    source = """def character_shares(text):
    shares = {}
    for each in set(text):
        share = text.count(each) / len(text)
        shares[share] = each
    return shares"""
    assert reviewed("02_huffman", "character_shares", source).line == "shares[share] = each"


def test_an_argument_that_a_helper_lacks_is_found():
    source = """def conditional_entropy(y, x):
    return sum(np.mean(x == value) * group_entropy(y, value) for value in set(x))"""
    assert reviewed("03_conditional_entropy", "conditional_entropy", source).line.startswith("return")


def test_one_kind_of_node_for_another_is_not_called_a_wrong_shape():
    def mistake(got):
        source = f"def prune(tree, alpha):\n    return {got}"
        verdict = typed("10_pruning", "prune", source, listed=False)
        assert not verdict.passed
        return verdict.advice.mistake

    assert (
        mistake("Tip(tree.cost, tree.label)") != "wrong_shape"
        and mistake("[tree.cost, tree.label]") == "wrong_shape"
    )


def test_a_none_that_is_returned_is_not_put_down_to_a_missing_return():
    source = """def majority_vote(votes):
    winner, most = None, 0
    for vote in votes:
        if np.sum(votes == vote) < most:
            winner, most = vote, np.sum(votes == vote)
    return winner"""
    result = reviewed("08_random_forest", "majority_vote", source)
    assert result.line.startswith("if ") and "`return`" not in result.text


@pytest.mark.parametrize(("first", "mistake"), [("1 / 0", "division_by_zero"), ("-1", "")])
def test_advice_is_about_the_example_that_is_shown(first, mistake):
    shown = typed("01_entropy", "information_content", "def information_content(p):\n    return 7")
    p = re.search(r"information_content\((.*?)\)", shown.observation)[1]
    source = f"def information_content(p):\n    return {first} if p == {p} else [][0] if p < 0.5 else p"
    assert reviewed("01_entropy", "information_content", source).mistake == mistake


def test_a_constant_result_is_not_put_down_to_a_listed_mistake_that_the_line_does_not_bear_out():
    source = """def information_gain(table, attribute, target):
    gain = column_entropy(table[target])
    for _, rows in table.groupby(attribute):
        gain -= len(rows) / len(table) * column_entropy(table[target])
    return gain"""
    advice = reviewed("06_id3", "information_gain", source)
    assert advice.line.startswith("gain -=") and advice.mistake == "constant"


def test_an_unknown_keyword_is_not_taken_for_a_function_that_was_not_called():
    source = "def f():\n    return 1\ndef information_content(p):\n    return f(method=1)"
    assert reviewed("01_entropy", "information_content", source).mistake == "wrong_arguments"
