"""Each problem is solved from its printed question alone, with a calculator that keeps three decimals."""

import math
import re
from collections import Counter

import matplotlib.pyplot as plt
import pytest

from treebook.problems import Slip
from treebook_grader.study import practice
from treebook_solutions import bits_by_hand
from treebook_solutions.adaboost import problems as boosting
from typed_cells import displayed

SEEDS = range(25)


def cells(question):
    rows = [line.strip("|").split("|") for line in question.splitlines() if line.startswith("|")]
    return [[cell.strip() for cell in row] for row in rows[:1] + rows[2:]]


def bits(counts, log):
    shares = [round(count / sum(counts), 3) for count in counts]
    return sum(round(p * round(-log(p), 3), 3) for p in shares)


def solve_coin(question, log=math.log2):
    heads, tosses = map(int, re.search(r"heads (\d+) times in (\d+)", question).groups())
    return {"entropy": bits([heads, tosses - heads], log)}


def solve_table(question, log=math.log2, weighted=True):
    rows = cells(question)[1:]
    parent = bits(Counter(label for _, label in rows).values(), log)
    groups = [Counter(label for value, label in rows if value == each) for each in dict(rows)]
    after = sum(
        (group.total() / len(rows) if weighted else 1) * bits(group.values(), log) for group in groups
    )
    return {"entropy": parent, "conditional": after, "gain": parent - after}


def solve_boosting(question, half=0.5, normalised=True):
    table = {name: row for name, *row in cells(question)}
    feature, side, threshold = re.search(r"\+1 where (x\d) (.) ([\d.]+),", question).groups()
    positive = [(float(value) <= float(threshold)) == (side == "≤") for value in table[feature]]
    wrong = [guess != (label == "+1") for guess, label in zip(positive, table["label"], strict=True)]
    points = list(zip(table["point"], map(float, table["weight"]), wrong, strict=True))
    error = sum(weight for _, weight, missed in points if missed)
    alpha = round(half * math.log((1 - error) / error), 3)
    new = {name: round(weight * math.exp(alpha if missed else -alpha), 3) for name, weight, missed in points}
    z = sum(new.values())
    asked = re.search(r"weights of (.) and (.)", question).groups()
    return {
        "error": error,
        "alpha": alpha,
        "z": z,
        **{name: new[name] / (z if normalised else 1) for name in asked},
    }


SOLVERS = {"coin": solve_coin, "table": solve_table, "boosting": solve_boosting}


@pytest.mark.parametrize("kind", SOLVERS)
def test_honest_working_is_right_and_agrees_with_the_steps(kind, capsys):
    for seed in SEEDS:
        problem = practice(kind, seed)
        answers = SOLVERS[kind](repr(problem))
        assert problem.verdict(**answers).mood == problem.verdict(*answers.values()).mood == "right", seed
        problem.steps()
        in_bold = map(float, re.findall(r"\*\*([\d.]+)\*\*", capsys.readouterr().out))
        assert list(in_bold) == pytest.approx(list(answers.values()), abs=0.005)


@pytest.mark.parametrize(
    ("kind", "slip", "mistake"),
    [
        ("coin", {"log": math.log}, "nats"),
        ("coin", {"log": math.log10}, "base_ten"),
        ("table", {"log": math.log}, "nats"),
        ("table", {"weighted": False}, "unweighted"),
        ("boosting", {"half": 1}, "no_half"),
        ("boosting", {"half": -0.5}, "upside_down"),
        ("boosting", {"normalised": False}, "not_normalised"),
    ],
)
def test_a_slip_is_named(kind, slip, mistake):
    slips = [*vars(bits_by_hand).values(), *vars(boosting).values()]
    advice = [each.advice for each in slips if isinstance(each, Slip) and each.id == mistake]
    for seed in SEEDS:
        problem = practice(kind, seed)
        panel = problem.verdict(**SOLVERS[kind](repr(problem), **slip))
        assert panel.mood == "wrong" and any(each in panel.advice for each in advice), seed


@pytest.mark.parametrize("kind", SOLVERS)
def test_problems_are_fresh_and_a_seed_repeats_one(kind):
    fresh = [practice(kind) for _ in range(6)]
    assert len({repr(problem).partition("\n")[2] for problem in fresh}) > 2
    assert repr(practice(kind, fresh[0].seed)) == repr(fresh[0])


def test_the_printed_call_judges_the_problem_just_shown(capsys):
    earlier, question = practice("coin"), repr(practice("coin"))
    call = re.search(r"```python\n(.*)", question)[1].replace("...", str(solve_coin(question)["entropy"]))
    exec(call, {"practice": practice, "problem": earlier})
    assert capsys.readouterr().out.startswith("✓ 1 of 1")


def test_answers_may_be_checked_a_few_at_a_time():
    problem = practice("table", 1)
    panel = problem.verdict(entropy=solve_table(repr(problem))["entropy"], gain=...)
    assert (panel.mood, [line.passed for line in panel.lines]) == ("waiting", [True, False, False])


@pytest.mark.parametrize(
    ("in_order", "by_name", "mood"),
    [
        ((), {}, "waiting"),
        ((...,), {}, "waiting"),
        (("many",), {}, "wrong"),
        ((0.1, 0.2), {}, "waiting"),
        ((0.1,), {"entropy": 0.2}, "waiting"),
        ((), {"bits": 0.2}, "waiting"),
    ],
)
def test_an_odd_answer_is_explained(in_order, by_name, mood):
    panel = displayed(practice("coin", 1).check, *in_order, names={}, **by_name)
    assert panel.mood == mood
    assert ('practice("coin", 1).check(entropy=...)' if mood == "waiting" else "number") in repr(panel)


def test_a_boosting_problem_shows_one_figure_and_leaves_none_open(monkeypatch):
    shown, figures = [], plt.get_fignums()
    monkeypatch.setattr("IPython.core.display_functions.print", shown.append, raising=False)
    practice("boosting", 1)._ipython_display_()
    page, picture = shown
    assert "| weight" in page._repr_markdown_() and picture.data.startswith(b"\x89PNG")
    assert plt.get_fignums() == figures


@pytest.mark.parametrize(
    ("kind", "seed", "words"), [("dice", None, "'coin', .*'table'"), ("coin", -1, "seed")]
)
def test_bad_arguments_are_explained(kind, seed, words):
    with pytest.raises(ValueError, match=words):
        practice(kind, seed)
