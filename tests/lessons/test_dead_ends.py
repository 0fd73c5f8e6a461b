"""A student who restarts, loses a cell or borrows a library is told what to do next."""

import json
import re
import sys

import matplotlib.pyplot as plt
import pytest
from hypothesis import given
from hypothesis import strategies as st
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

import typed_cells
from course_cases import committed, each_lesson, key
from own_lessons import own_course
from treebook import check
from treebook.evidence import saved_checks
from treebook.notebook import commands, kernel_answers, limits
from treebook.plots.style import new_axes, new_panels
from treebook_grader.grading.sources import sources_of
from treebook_grader.lessons.formulas import ROOM, width, with_short_lines
from treebook_grader.work import Work
from typed_cells import displayed

STEM = "01_entropy"


@pytest.fixture
def run(monkeypatch):
    """Runs a cell in a fresh shell, as JupyterLab would the cell of that id, and gives what it shows."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    monkeypatch.delenv("JPY_SESSION_NAME", raising=False)
    shell = InteractiveShell(config=Config({"HistoryManager": {"enabled": False}}))
    monkeypatch.setattr(InteractiveShell, "_instance", shell)

    def run(source, id=None, deleted=()):
        shell.parent_header = {"metadata": {"cellId": id or str(hash(source)), "deletedCells": deleted}}
        with capture_output() as shown:
            shell.run_cell(source, store_history=True)
        return "\n".join([shown.stdout, *(each.data["text/plain"] for each in shown.outputs)])

    yield run
    # pyplot may have hooked itself into this shell, and would look for it in a later test.
    plt.uninstall_repl_displayhook()


def given_cell(stem, words):
    return next(
        cell.source for cell in key(stem).edition.cells if cell.kind == "code" and words in cell.source
    )


def answer(run, stem, *names):
    """Only the set-up cell and these answers."""
    run(given_cell(stem, "import numpy"))
    for name in names:
        run(key(stem).sources[name], f"{name}_answer")


def test_a_helper_that_was_not_run_is_not_called_wrong(run):
    answer(run, STEM)
    assert "○ `entropy`" in run('check("entropy")')
    run("def entropy(ps): return sum(p * information_content(p) for p in ps if p > 0)")
    shown = run('check("entropy")')
    assert "○ `entropy`" in shown and 'show_original("information_content")' in shown
    assert "✗" not in shown and 'show_original("information_content")' in run('ready("entropy")')
    answer(run, STEM, "information_content")
    assert "✓ `entropy`" in run('check("entropy")')


def test_a_cell_waits_for_the_data_and_the_results_above_it(run):
    stem = "09_forest_regression"
    answer(run, stem, "rmse", *key(stem).parameters)
    shown = run(given_cell(stem, "draw_importances(column_names"))
    assert all(f"`{name}`" in shown for name in ("price_forest", "X_test")) and "`rises`" not in shown
    assert "○" in shown and "NameError" not in shown
    assert "○" in run(given_cell(stem, "three leaves"))
    assert "○" not in run('if ready("regression_tree"): print(mistyped)') + run("print(depth)")


@each_lesson
def test_every_answer_cell_and_given_name_can_be_shown_again(run, lesson):
    edition = key(lesson.stem).edition
    answer(run, lesson.stem)
    for name in lesson.automatic:
        assert edition.cell(f"{name}_answer").source in run(f'show_original("{name}")')
    everything = run("show_original()")
    assert all(cell.source in everything for cell in edition.cells if cell.id != "treebook_begin")
    assert "Worked answer" not in everything


def test_a_lost_cell_is_found_by_a_name_or_by_words(run):
    answer(run, "09_forest_regression")
    assert 'load("sacramento")' in run('show_original("X_train")')
    assert "| 900 | 1100 |" in run('show_original("a cut by hand")')
    assert "`X_train`" in run('show_original("X_trian")')
    assert 'show_original("regression_tree")' in run('check("regression_tree")')


@pytest.mark.parametrize(("step", "shown"), [('"2"', [2]), ("2.0", [2]), ("None", [])])
def test_a_hints_number_may_be_given_in_any_form(run, step, shown):
    answer(run, STEM)
    said, hints = run(f'hint("entropy", {step})'), key(STEM).lesson.exercises["entropy"].hints
    assert [number for number, text in enumerate(hints, 1) if text in said] == shown
    assert 'hint("entropy", ' in said


def test_the_last_cell_lists_what_is_open_and_what_is_defined_twice(run, tmp_path, monkeypatch):
    last = key(STEM).edition.cells[-1].source
    assert "○" in run(last) and "✓" not in run(last)
    for cell in key(STEM).worked_cells:
        if cell.id == "student_id" or cell.id.endswith("_answer") or "import numpy" in cell.source:
            run(cell.source, cell.id)
    shown = run(last)
    assert "✗" not in shown and "`.ipynb`" in shown and shown.count("  ✓ ") == 2

    run("def entropy(ps): return 0", "entropy_answer")
    shown = run(last)
    assert "✗ `entropy`: " in shown and shown.count("✗ `entropy`") == 1
    run(key(STEM).sources["entropy"], "scratch")
    assert "✗ `entropy` " in run(last)
    assert "✗" not in run(last, deleted=["scratch"])

    (tmp_path / "saved.ipynb").write_text(json.dumps(committed("course", STEM)))
    monkeypatch.setenv("JPY_SESSION_NAME", str(tmp_path / "saved.ipynb"))
    shown = run(last)
    assert shown.count("✗") == 2 and re.search(r"✗ .*`entropy`", shown)

    run(key(STEM).sources["entropy"], "entropy_answer")
    cells = [{"cell_type": cell.kind, "source": cell.source} for cell in key(STEM).edition.cells]
    cells += [
        {"cell_type": "code", "source": source}
        for source in (cell.source for cell in key(STEM).worked_cells if cell.kind == "code")
    ]
    cells.append({"cell_type": "markdown", "source": "A fair coin is hardest to guess."})
    (tmp_path / "saved.ipynb").write_text(json.dumps({"cells": cells}))
    assert "✗" not in run(last)


@pytest.mark.parametrize(
    ("name", "typed", "advice"),
    [
        ("edited_cell", "edited_cell = B", '`"b"`'),
        ("array_guesses", 'array_guesses = {\n    "mean": 10,5,\n}', "`10.5`"),
        ("share_of", "def share_of(labels, label)\n    return 0", "SyntaxError"),
        ("raffle_average", "print(1 / 0)\nraffle_average = 4", "ZeroDivisionError"),
    ],
)
def test_an_answer_whose_cell_ended_in_an_error_is_not_judged_by_its_old_value(run, name, typed, advice):
    answer(run, "00_start", name)
    run(typed)
    shown = run(f'check("{name}")')
    assert f"○ `{name}`" in shown and advice in shown and "False" in run(f'print(ready("{name}"))')
    run(key("00_start").sources[name] + "\nprint(1 / 0)")
    assert f"✓ `{name}`" in run(f'check("{name}")')


def test_hints_are_offered_once_and_only_by_a_lesson_that_has_them(tmp_path):
    for staff, count in [(key(STEM), 1), (own_course(tmp_path)["orbits"], 0)]:
        assert sum(cell.source.count('hint("') for cell in staff.edition.cells) == count


def test_a_lost_id_cell_comes_with_its_problem(run):
    answer(run, STEM)
    [own] = key(STEM).drawn_names
    assert 'student_id = ""' in run(f'show_original("{own}")')


ENDLESS = {
    "while total < 2:": "total = 0\n    while total < 2:\n        for p in ps:\n            total *= p",
    "while ps is not None:": "while ps is not None:\n        count_to(9999)",
    "while True:": "while True:\n        try:\n            count_to(10**6)\n        except:\n            pass",
    "for p in grown:": "grown = [0]\n    for p in grown:\n        grown.append(count_to(99))",
    "return entropy(ps)": "try:\n        return entropy(ps)\n    except RecursionError:\n        return entropy(ps)",
}
COUNT_TO = "\n\ndef count_to(n):\n    while n:\n        n -= 1\n\n"


@pytest.mark.parametrize("line", ENDLESS)
def test_an_answer_that_never_ends_is_stopped_at_its_loop(run, line, monkeypatch):
    monkeypatch.setattr(kernel_answers, "SECONDS", 0.3)
    monkeypatch.setattr(kernel_answers, "_SECONDS_AGAIN", 0.02)
    monkeypatch.setattr(commands, "SECONDS", 0.1)
    monkeypatch.setattr(limits, "_TICK", 0.01)
    # Python ignores an error in a finaliser. pytest's own hook would crash on one at the recursion limit.
    monkeypatch.setattr(sys, "unraisablehook", id)
    answer(run, STEM)
    run(f"{COUNT_TO}def entropy(ps):\n    {ENDLESS[line]}")
    assert f"`{line}`" in run('check("entropy")')
    assert "False" in run('print(ready("entropy"))')
    assert "✗ `entropy`" in run(key(STEM).edition.cells[-1].source)


def test_a_slow_right_answer_passes(run, monkeypatch):
    monkeypatch.setattr(limits, "_TICK", 0.001)
    answer(run, STEM, "information_content", "entropy")
    run("import time\nquick = entropy\ndef entropy(ps):\n    time.sleep(0.02)\n    return quick(ps)")
    assert "✓ `entropy`" in run('check("entropy")')


def test_the_grader_reads_which_checks_a_failing_panel_passed(run):
    answer(run, "00_start")
    run("def share_of(labels, label):\n    return 1 / len(set(labels))")
    [saved] = saved_checks([run('check("share_of")').strip()])
    first, second, *_ = (each.__doc__ for each in key("00_start").lesson.exercises["share_of"].checks)
    assert (saved.passed, saved.shows_passing(first), saved.shows_passing(second)) == (False, True, False)


def test_a_failing_panel_shows_one_example_before_its_folded_checks():
    panel = displayed(
        check, "entropy", names=typed_cells.notebook(STEM, "def entropy(ps):\n    return sum(ps) + 7")
    )
    assert panel._repr_html_().partition("<details")[0].count("entropy(np.array(") == 1


@each_lesson
def test_the_grader_never_runs_the_last_cell(lesson):
    staff = key(lesson.stem)
    assert staff.edition.cells[-1].id == "treebook_end"
    for cells in (staff.edition.cells, staff.edition.cells[:-1]):
        assert not [each for each in sources_of(Work(lesson.stem, cells), staff) if "check_all" in repr(each)]


@pytest.mark.parametrize(
    ("code", "flagged"),
    [
        ("import scipy.stats as s\ndef entropy(ps): return s.entropy(ps, base=2)", ["scipy.stats.entropy"]),
        (
            "def bits(ps):\n    from scipy.special import entr\n    return entr(ps).sum() / np.log(2)\n"
            "entropy = lambda ps: bits(ps)",
            ["scipy.special.entr"],
        ),
        ("import scipy.stats\ndef entropy(ps): return sum(-p * np.log2(p) for p in ps if p > 0)", []),
    ],
)
def test_check_warns_of_just_what_the_grader_flags(run, grade_notebook, code, flagged):
    answer(run, STEM)
    run(code)
    assert re.findall(r"`(scipy[\w.]+)`", run('check("entropy")')) == flagged
    notebook = committed("course", STEM)
    next(cell for cell in notebook.cells if cell.id == "entropy_answer").source = code
    graded = next(each for each in grade_notebook(notebook).automatic if each.name == "entropy")
    assert [flag.split()[-1] for flag in graded.flags] == flagged


def test_a_library_that_the_lesson_offers_draws_no_warning(run):
    stem = "03_conditional_entropy"
    answer(run, stem, *key(stem).parameters)
    assert "scipy" in "".join(key(stem).sources.values())
    assert "`scipy" not in run("from treebook import check_all; check_all()")


def test_a_figure_is_described_by_its_labels_unless_its_author_has_words(run):
    answer(run, STEM)
    ax = new_axes()
    ax.bar(["oak", "elm"], [1, 2], label="seen")
    ax.set(title="Trees", ylabel="count")
    ax.legend()
    said = run("import matplotlib.pyplot as plt; display(plt.gcf())")
    assert all(label in said for label in ("Bar", "Trees", "count", "oak", "elm", "seen"))
    ax.figure.set_label("Twice as many elms as oaks.")
    assert ax.figure.get_label() in run("import matplotlib.pyplot as plt; display(plt.gcf()); plt.close()")


def test_four_panels_stand_in_two_rows():
    assert [new_panels(count)[-1].get_subplotspec().get_geometry()[:2] for count in (3, 4)] == [
        (1, 3),
        (2, 2),
    ]


TERMS = st.sampled_from(["x_i", "-1", r"\frac{a + b}{c}", r"\left( p - q \right)", r"\text{a = b}", "e^{-t}"])


@given(st.lists(st.tuples(st.sampled_from(["=", "+", "-"]), TERMS), max_size=14))
def test_a_broken_formula_fits_and_says_the_same(terms):
    tex = " ".join(["y", *(f"{sign} {term}" for sign, term in terms)])
    pieces = [each.removeprefix("{}") for each in re.findall(r"\$(.+?)\$", with_short_lines(f"So ${tex}$."))]
    assert " ".join(pieces) == tex and all(width(piece) <= ROOM for piece in pieces)
    assert all(
        each.count("{") == each.count("}") and each.count("left") == each.count("right") for each in pieces
    )
    for text in (f"`${tex}$`", f"```\n$${tex}$$\n```", f"From $5 {tex} to $6."):
        assert with_short_lines(text) == text
