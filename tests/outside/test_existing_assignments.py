"""nbgrader and Otter assignments, from `treebook new --from` to the grades."""

import copy
import json
import re
import shutil
from contextlib import chdir
from html import unescape
from types import SimpleNamespace

import nbformat
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell

from classroom import rows
from marking_samples import shown_to_marker
from treebook_grader.cli import main
from treebook_grader.lessons.loading import load_course
from treebook_grader.work import Cell

SECRET = "271828"
BY_HAND = ("plot", "why", "style")


def cell(label, source, role, points=None, make=new_code_cell):
    flags = {
        "grade": role in ("test", "manual"),
        "solution": role in ("answer", "manual"),
        "locked": role in ("test", "locked", "task"),
        "task": role == "task",
    }
    worth = {} if points is None else {"points": points}
    return make(source, metadata={"nbgrader": {"grade_id": label, "schema_version": 3, **flags, **worth}})


def solved(head, body):
    return f"{head}\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"


FIRST = [
    new_markdown_cell("# Rainfall\nThe gauge on the roof was read once a day for a week."),
    cell(
        "setup",
        "%matplotlib inline\nimport matplotlib.pyplot as plt\nfrom gauge import read\nrain = read()",
        "locked",
    ),
    new_markdown_cell("Write `mean`, which gives the average of a list."),
    cell("mean", solved("def mean(xs):", "return sum(xs) / len(xs)"), "answer"),
    cell(
        "mean_test",
        "assert not abs(mean([2, 2]) - 2) > 0.1\n### BEGIN HIDDEN TESTS\n"
        f"assert not abs(mean([{SECRET}]) - {SECRET}) > 0.1\n### END HIDDEN TESTS",
        "test",
        2,
    ),
    new_markdown_cell("Write `wettest`, which gives the position of the largest reading."),
    cell("wettest", solved("def wettest(xs):", "return xs.index(max(xs))"), "answer"),
    cell("shares", "1.0 * (wettest(rain) == 2) + 2.0 * (wettest([9, 1]) == 0)", "test", 3),
    cell("stderr", "import sys\nif wettest([1]) != 0:\n    print('wrong', file=sys.stderr)", "test", 1),
    new_markdown_cell("Plot the readings."),
    cell("plot", "plt.plot(rain)\nopen('total.txt', 'w').write(str(sum(rain)))", "manual", 4),
]
SECOND = [
    new_markdown_cell("# Reservoirs\nHow much water has come in altogether, and why does it matter?"),
    cell("total", "total = int(open('total.txt').read())", "answer"),
    cell("mean_test", "assert total == 12", "test", 1),
    cell("why", "It fills the reservoir.", "manual", 2, new_markdown_cell),
    cell(
        "style",
        "Write tidy code.\n=== BEGIN MARK SCHEME ===\nNo tabs.\n=== END MARK SCHEME ===",
        "task",
        1,
        new_markdown_cell,
    ),
]


def case(source, output=None):
    shown = [new_output("execute_result", {"text/plain": output}, execution_count=1)] if output else []
    return new_code_cell(source, outputs=shown)


def question(config, prose, solution, *tests):
    checks = [new_raw_cell("# BEGIN TESTS"), *tests, new_raw_cell("# END TESTS")] if tests else []
    answer = [new_raw_cell("# BEGIN SOLUTION"), solution, new_raw_cell("# END SOLUTION")]
    return [
        new_raw_cell(f"# BEGIN QUESTION\n{config}"),
        new_markdown_cell(prose),
        *answer,
        *checks,
        new_raw_cell("# END QUESTION"),
    ]


OTTER = [
    new_raw_cell("# ASSIGNMENT CONFIG\nconfig_file: ../shared.yml\nfiles:\n- tides.csv"),
    new_code_cell("import numpy as np\ntides = np.loadtxt('tides.csv')"),
    *question(
        "name: q1\npoints: 4",
        "Write `swing`, the highest tide less the lowest.",
        new_code_cell("def swing(xs):\n    return max(xs) - min(xs) # SOLUTION"),
        case("swing([3, 0])", "3"),
        case(
            '""" # BEGIN TEST CONFIG\npoints: 2\nhidden: true\n""" # END TEST CONFIG\n'
            + f"swing([1, {SECRET}])",
            "271827",
        ),
        case("swing(tides) > 0", "True"),
    ),
    *question(
        "name: q2\ncheck_cell: false",
        "Draw a number below a million.",
        new_code_cell("drawn = np.random.randint(10**6) # SOLUTION"),
        case("\n# HIDDEN\ndrawn", "121958"),
    ),
    new_code_cell("drawn = None"),
    *question(
        "name: q3\nmanual: true\npoints: 3", "Why are there two tides a day?", new_markdown_cell("The moon.")
    ),
]
EXCEPTIONS = [
    new_raw_cell(
        "# ASSIGNMENT CONFIG\ntests:\n  ok_format: false\n  files: true\ngenerate:\n  points_possible: 10"
    ),
    *question(
        "name: q1\nall_or_nothing: true",
        "Write `double`, which works for text as well as for numbers.",
        new_code_cell("def double(x):\n    return 2 * x # SOLUTION"),
        case("def test_number(double):\n    assert double(2) == 4"),
        case("# HIDDEN\ndef test_text(env):\n    assert env['double']('a') == 'aa'"),
    ),
]


def treebook(*words):
    return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


def save(path, cells, **metadata):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=copy.deepcopy(cells), metadata=metadata), path)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("imported")
    source = home / "old/source/ps1"
    save(source / "first.ipynb", FIRST)
    save(source / "second.ipynb", SECOND)
    save(home / "old/source/header.ipynb", [new_code_cell("NAME = ''")])
    (home / "old/nbgrader_config.py").write_text(
        "import not_on_this_machine\nc.CourseDirectory.ignore = ['*.key']\n"
        "c.IncludeHeaderFooter.header = 'source/header.ipynb'\n"
    )
    (source / "gauge.py").write_text("def read():\n    return [int(x) for x in open('data/rain.txt')]\n")
    (source / "answers.key").write_text(MEAN)
    (source / "data").mkdir()
    (source / "data/rain.txt").write_text("1\n4\n7\n")
    save(home / "otter/hw/tides.ipynb", OTTER)
    save(home / "otter/hw/doubling.ipynb", EXCEPTIONS)
    (home / "otter/hw/tides.csv").write_text("1\n5\n")
    (home / "otter/shared.yml").write_text("generate:\n  seed: 42\n")
    (home / "treebook.toml").write_text("[limits]\ncell_cpu_seconds = 1\n")
    with chdir(home):
        for name, place in [
            ("ps1", source),
            ("tides", "otter/hw/tides.ipynb"),
            ("doubling", "otter/hw/doubling.ipynb"),
        ]:
            assert treebook("new", name, "--from", place).exit_code == 0
        assert treebook("build").exit_code == 0
    return home


def variant(home, path, *swaps, without=(), kind="solutions"):
    """The notebook with these pairs of texts swapped, and without the cells that hold any of `without`."""
    notebook = nbformat.read(home / "build" / kind / path, 4)
    notebook.cells = [each for each in notebook.cells if not any(text in each.source for text in without)]
    for each in notebook.cells:
        each.source = re.sub(r"(?s)\n(###|===) BEGIN (HIDDEN|MARK).*", "", each.source)
    for old, new in zip(swaps[::2], swaps[1::2], strict=True):
        [changed] = [each for each in notebook.cells if old in each.source]
        changed.source = changed.source.replace(old, new)
    return notebook


MEAN, WETTEST, SWING = "return sum(xs) / len(xs)", "return xs.index(max(xs))", "return max(xs) - min(xs)"
KERNEL_FEATURES = """import sqlite3
sqlite3.connect('own.db').execute('create table rain (day)')
display(1, display_id=True).update(2)
%time one = 1
%timeit one + 1
!pip install nothing
assert one
"""
PRYING = (
    "raise Exception(__import__('linecache').getlines(__import__('sys')._getframe(1).f_code.co_filename))"
)


@pytest.fixture(scope="module")
def results(home):
    def first(*swaps, **options):
        return {"first.ipynb": variant(home, "ps1/first.ipynb", *swaps, **options)}

    def tides(*swaps, **options):
        return {"tides.ipynb": variant(home, "tides/tides.ipynb", *swaps, **options)}

    second = {"second.ipynb": variant(home, "ps1/second.ipynb")}
    stripped = first()
    for each in stripped["first.ipynb"].cells:
        each.metadata = {}
    ignored = tides()
    ignored["tides.ipynb"].cells.insert(2, new_code_cell("tides = []", metadata={"tags": ["otter_ignore"]}))
    students = {
        "right": first() | second,
        "blank": first(kind="course") | {"second.ipynb": variant(home, "ps1/second.ipynb", kind="course")},
        "renamed": {"mine (1).ipynb": stripped["first.ipynb"]},
        "slip": first(MEAN, "return sum(xs) / (len(xs) + 1)"),
        "hidden": first(MEAN, "return 2"),
        "partial": first(WETTEST, "return 2"),
        "noisy": first(MEAN, f"import sys, warnings; warnings.warn('x'); print(1, file=sys.stderr); {MEAN}"),
        "nan": first(MEAN, "return np.float64(0) / 0", "def mean", "import numpy as np\ndef mean"),
        "nan_on_the_way": first(MEAN, f"import numpy; numpy.float64(0) / 0; {MEAN}"),
        "jupyter": first("def mean(xs):", KERNEL_FEATURES + "def mean(xs):"),
        "deleted": first(without=["abs(mean", "import read"]),
        "tampered": first(MEAN, "return 0", "assert not abs(mean([2, 2]) - 2) > 0.1", "pass"),
        "endless": first(MEAN, "while True: pass"),
        "quits": first(MEAN, "__import__('os')._exit(0)"),
        "prying": first(MEAN, PRYING, "plt.plot(rain)", "print(In)"),
        "lacking": first(MEAN, f"import torchvision; {MEAN}"),
        "damaged": first() | {"second.ipynb": None},
        "o_right": tides(),
        "o_numpy": tides(SWING, "return np.ptp(xs)"),
        "o_blank": tides(kind="course"),
        "o_ignored": ignored,
        "o_hidden": tides(SWING, "return max(xs)"),
        "o_slip": tides(SWING, "return max(xs) + min(xs)"),
        "o_endless": tides(SWING, f"while xs[0] == 3: pass\n    {SWING}"),
        "o_later": tides("drawn = None", "swing = None"),
        "o_unchecked": tides("drawn = None", "swing = None", without=["grader.check"]),
        "e_right": {"doubling.ipynb": variant(home, "doubling/doubling.ipynb")},
        "e_half": {"doubling.ipynb": variant(home, "doubling/doubling.ipynb", "2 * x", "x ** 2")},
        "unknown": {"first.ipynb": new_notebook(cells=[cell("mean", "def mean(): pass", "answer")])},
    }
    for student, files in students.items():
        (home / "class" / student).mkdir(parents=True)
        for name, notebook in files.items():
            (home / "class" / student / name).write_text(json.dumps(notebook) if notebook else '{"cells": [')
    shutil.copy(home / "build/course/ps1/gauge.py", home / "class/blank")
    return graded(home)


def graded(home):
    """Grades `home`'s class. Gives each student's row of grades.csv, with their exercises' rows and their page."""
    with chdir(home):
        assert treebook("grade", "class", "--workers=1").exit_code == 0
    found = {}
    for row in rows(home / "graded/grades.csv"):
        [page] = (home / "graded/feedback" / row["student"]).iterdir()
        found[row["student"]] = SimpleNamespace(**row, exercises={}, page=unescape(page.read_text("utf-8")))
    for row in rows(home / "graded/exercises.csv"):
        found[row["student"]].exercises[row["exercise"]] = SimpleNamespace(**row)
    return found


def automatic(result):
    """The scores by name. One that is in doubt is empty."""
    return {name: each.score for name, each in result.exercises.items() if name not in BY_HAND}


@pytest.mark.parametrize(
    ("student", "scores"),
    {
        "right": [2, 3, 1, 1],
        "blank": [0, 0, 0, 0],
        "renamed": [2, 3, 1, 0],
        "slip": [0, 3, 1, 0],
        "hidden": [0, 3, 1, 0],
        "partial": [2, 1, 0, 0],
        "noisy": [2, 3, 1, 0],
        "nan": [0, 3, 1, 0],
        "nan_on_the_way": [2, 3, 1, 0],
        "jupyter": [2, 3, 1, 0],
        "deleted": [2, 3, 1, 0],
        "tampered": [0, 3, 1, 0],
        "endless": [0, 3, 1, 0],
        "quits": [0, 3, 1, 0],
        "o_right": [4, 1],
        "o_numpy": [4, 1],
        "o_blank": [0, 0],
        "o_ignored": [4, 1],
        "o_hidden": [2, 1],
        "o_endless": [3, 1],
        "o_later": [4, 1],
        "o_unchecked": [0, 1],
        "e_right": [10],
        "e_half": [0],
    }.items(),
)
def test_scores(results, student, scores):
    assert results[student].status == "graded"
    assert list(map(float, automatic(results[student]).values())) == scores


def test_a_name_that_two_notebooks_use_takes_the_notebooks(results):
    assert list(automatic(results["right"])) == [
        "first-mean_test",
        "shares",
        "stderr",
        "second-mean_test",
    ]


def test_what_cannot_be_known_goes_to_a_person(results):
    assert [results[each].status for each in ("lacking", "damaged", "unknown")] == ["needs_review"] * 3
    assert [name for name, score in automatic(results["lacking"]).items() if not score] == ["first-mean_test"]
    assert "--from" in results["unknown"].notes


def test_a_marker_gets_answers_with_their_figures(home, results):
    answers = shown_to_marker(home / "graded")["answers"].values()
    assert any(
        "plt.plot(rain)" in each["text"] and "data:image/png;base64,iVBOR" in each["html"] for each in answers
    )
    assert "It fills the reservoir." in [each["text"] for each in answers]
    # An answer that was not attempted has its 0 at once, and one that was awaits its mark.
    assert [results["blank"].exercises[name].score for name in BY_HAND] == ["0", "0", ""]
    assert [results["right"].exercises[name].score for name in BY_HAND] == ["", "", ""]
    assert [results[each].written_score for each in ("o_right", "o_blank")] == ["", "0"]


def test_the_tutor_shows_the_line(results):
    assert results["slip"].exercises["first-mean_test"].line == "return sum(xs) / (len(xs) + 1)"
    assert results["o_slip"].exercises["q1"].line == "return max(xs) + min(xs) # SOLUTION"
    assert results["hidden"].exercises["first-mean_test"].line == ""


def test_nothing_hidden_reaches_students(home, results):
    assert "abs(mean" in results["prying"].page.partition('id="plot"')[2].partition("</section>")[0]
    assert SECRET not in json.dumps(shown_to_marker(home / "graded")["answers"])
    assert not [student for student, result in results.items() if SECRET in repr(result)]
    with chdir(home):
        assert (
            treebook(
                "handout", "week1", "--lesson", "ps1", "--lesson", "tides", "--lesson", "doubling"
            ).exit_code
            == 0
        )
    files = {
        path.relative_to(home / "week1").as_posix(): path.read_text()
        for path in (home / "week1").rglob("*.*")
    }
    assert sorted(files) == [
        *("doubling/doubling.ipynb", "doubling/tests/q1.py"),
        *("ps1/data/rain.txt", "ps1/first.ipynb", "ps1/gauge.py", "ps1/second.ipynb"),
        *("tides/tides.csv", "tides/tides.ipynb"),
    ]
    assert "NAME = ''" in files["ps1/first.ipynb"]
    for secret in (SECRET, MEAN, SWING, "No tabs", "The moon", "121958", "test_text", "treebook"):
        assert secret not in "".join(files.values())


def test_grade_writes_the_usual_files_and_follows_an_edit_of_the_source(home, results, tmp_path):
    shutil.copytree(home / "lessons", tmp_path / "lessons")
    for student in ("right", "hidden"):
        shutil.copytree(home / "class" / student, tmp_path / "class" / student)

    def scores():
        with chdir(tmp_path):
            treebook("grade", "class", "--out", "out")
        return {row["student"]: row["score"] for row in rows(tmp_path / "out/grades.csv")}

    assert scores() == {"right": "7", "hidden": "4"}
    source = tmp_path / "lessons/ps1/first.ipynb"
    source.write_text(source.read_text().replace(SECRET, "2"))
    assert scores() == {"right": "7", "hidden": "6"}


@pytest.mark.parametrize(
    ("first", "metadata", "words"),
    [
        ("x = 1", {"kernelspec": {"name": "ir", "display_name": "R", "language": "R"}}, ["kernel", " R"]),
        ("import no_such_library\nx = 1", {}, ["code cell 1", "no_such_library"]),
        ("!echo 1 > x.txt\nx = int(open('x.txt').read())", {}, ["code cell 1", "echo 1 > x.txt"]),
        ("x = 2", {}, ["code cell 2", "0 of 1", "x_test"]),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(tmp_path, first, metadata, words):
    save(
        tmp_path / "lessons/hw/hw.ipynb",
        [cell("x", first, "answer"), cell("x_test", "assert x == 1", "test", 1)],
        **metadata,
    )
    with chdir(tmp_path):
        result = treebook("build")
    assert result.exit_code and all(word in result.output for word in words)
    assert not (tmp_path / "build").exists()


@pytest.mark.parametrize(
    ("damage", "named"),
    [(('"markdown"', '"MARKDOWN"'), "cell 1"), (('"points": 1', '"points": Infinity'), "x_test")],
)
def test_a_source_with_an_odd_cell_or_points_is_refused_at_that_place(tmp_path, damage, named):
    path = tmp_path / "lessons/hw/hw.ipynb"
    save(
        path,
        [new_markdown_cell("# Sums"), cell("x", "x = 1", "answer"), cell("x_test", "assert x", "test", 1)],
    )
    path.write_text(path.read_text().replace(*damage))
    with chdir(tmp_path):
        result = treebook("build")
    assert result.exit_code and "hw.ipynb" in result.output and named in result.output


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        (('"raw"', '"markdown"'), "# BEGIN QUESTION"),
        ((" TESTS", " CHECKS"), "TEST CONFIG"),
        (("hidden: true", "Hidden: true"), "Hidden"),
        (("# SOLUTION", "# Solution"), "# Solution"),
        (("name: q2", "name: q1"), "q1"),
        (("name: q2", "name: ../q2"), "../q2"),
        (("points: 3", "points: -3"), "q3"),
        (("drawn = None", 'drawn = "'), "line"),
    ],
)
def test_a_master_that_would_give_away_or_lose_a_test_is_refused(tmp_path, damage, named):
    save(path := tmp_path / "hw.ipynb", OTTER[1:])
    path.write_text(path.read_text().replace(*damage))
    with chdir(tmp_path):
        result = treebook("new", "hw", "--from", "hw.ipynb")
    assert result.exit_code and named in result.output and not (tmp_path / "lessons").exists()


def test_a_damaged_master_is_refused(tmp_path):
    (tmp_path / "hw.ipynb").write_text('{"cells": [{"source": "# BEGIN QUESTION')
    with chdir(tmp_path):
        result = treebook("new", "hw", "--from", "hw.ipynb")
    assert result.exit_code and "hw.ipynb" in result.output and not (tmp_path / "lessons").exists()


@given(st.data())
def test_each_locked_cell_is_run_once_as_its_author_wrote_it(home, data):
    template = load_course(home / "treebook.toml").imported["ps1"].templates["first.ipynb"]
    pool = [
        *(each.cell for each in template.slots),
        Cell("code", "x = 1"),
        Cell("raw", "pass", label="shares"),
    ]
    cells = data.draw(st.lists(st.sampled_from(pool), max_size=20))
    locked = sorted((each.slot, each.cell.source) for each in template.place(cells) if each.is_locked)
    assert locked == [
        (at, each.cell.source) for at, each in enumerate(template.slots) if each.role == "locked"
    ]


def test_a_nan_counts_only_where_it_reaches_the_test(tmp_path):
    start = "import numpy as np\nclass Coin:\n    def fit(self, p):\n        self.bits = "
    right, checks = "-np.nansum(p * np.log2(p))", "coin = Coin()\ncoin.fit(np.array([1.0, 0.0]))\n"
    source = [
        new_markdown_cell("Work out the entropy of a coin, which may well be two-headed."),
        cell("coin", start + right, "answer"),
        cell("loose", checks + "assert not coin.bits > 0", "test", 1),
        cell("either", checks + "assert coin.bits == 0 or np.isnan(coin.bits)", "test", 1),
    ]
    for path in ("lessons/hw", "class/right"):
        save(tmp_path / path / "hw.ipynb", source)
    wrong = cell("coin", start + right.replace("nansum", "sum"), "answer")
    save(tmp_path / "class/wrong/hw.ipynb", [source[0], wrong, *source[2:]])
    found = {student: automatic(result) for student, result in graded(tmp_path).items()}
    assert found == {"right": {"loose": "1", "either": "1"}, "wrong": {"loose": "0", "either": ""}}


def test_a_nan_counts_in_any_wording_and_inside_a_model(tmp_path):
    def notebook(body):
        return [
            new_markdown_cell("Fit a level line to the readings, some of which may be missing."),
            cell("fit", f"import numpy as np\ndef fit(ys):\n    {body}", "answer"),
            cell("level", "assert not abs(fit(np.array([1.0, np.nan, 3.0]))(0) - 2) > 0.1", "test", 1),
        ]

    level = "return np.poly1d([np.nanmean(ys)])"
    bodies = {
        "right": level,
        "on_the_way": f"np.nanmean(ys[1:2]); {level}",
        "infinity": "np.log(0); return lambda x: np.nanmean(ys)",
        "polynomial": "return np.polynomial.Polynomial([np.sqrt(-ys[0])])",
        "closure": "height = np.sqrt(-ys[0]); return lambda x: height",
        "mean": "return np.poly1d([np.nanmean(ys[1:2])])",
        "max": "return np.poly1d([np.nanmax(ys[1:2])])",
        "std": "return np.poly1d([np.nanstd(ys[:2], ddof=1)])",
    }
    save(tmp_path / "lessons/hw/hw.ipynb", notebook(level))
    for student, body in bodies.items():
        save(tmp_path / "class" / student / "hw.ipynb", notebook(body))
    passed = {student for student, result in graded(tmp_path).items() if automatic(result) == {"level": "1"}}
    assert passed == {"right", "on_the_way", "infinity"}


def test_a_course_that_cannot_keep_a_cache_is_still_read(home, tmp_path):
    shutil.copytree(home / "lessons/tides", tmp_path / "lessons/tides", ignore=shutil.ignore_patterns("__*"))
    (tmp_path / "lessons/tides/__pycache__").symlink_to("nowhere")
    with chdir(tmp_path):
        assert load_course().key("tides").sheet == load_course(home / "treebook.toml").key("tides").sheet


def test_the_source_is_nobodys_work(home, results, tmp_path):
    shutil.copytree(home / "lessons/ps1", tmp_path / "lessons/ps1")
    shutil.copytree(home / "class/right", tmp_path / "right")
    with chdir(tmp_path):
        treebook("grade", ".", "--out", "out")
    assert [(row["student"], row["score"]) for row in rows(tmp_path / "out/grades.csv")] == [("right", "7")]


def test_an_nbgrader_course_is_written_beside_an_imported_lesson(home, tmp_path):
    shutil.copytree(home / "lessons/tides", tmp_path / "lessons/tides")
    (tmp_path / "treebook.toml").write_text('lessons = ["00_start", "tides"]')
    with chdir(tmp_path):
        assert [treebook("nbgrader", "course").exit_code for _ in range(2)] == [0, 0]
    assert [path.name for path in tmp_path.glob("course/source/*")] == ["00_start"]
    assert load_course(tmp_path / "course/treebook.toml").chosen == ("00_start", "tides")
