"""Variables, printed text, sparse matrices and images, in the grader and in a kernel; and what the build refuses."""

import linecache
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from classroom import by_name, command
from course_cases import completed, course_in
from treebook_grader.building import weak_tests
from typed_cells import judged, share

FOLDER = Path(__file__).parents[1] / "experiments_course"
COURSE = course_in(FOLDER)
KEY = COURSE["birds"]


def changed(name, old, new):
    assert old in KEY.sources[name]
    return {name: KEY.sources[name].replace(old, new)}


ODD = {
    "first_share": "first_share = 0.213",
    "doubled": "doubled = 0\nfor _ in range(2):\n    doubled += 10 / 47",
    "means": "means = birds.pivot_table(['bill_length_mm', 'body_mass_g'], 'species')[::-1]\nmeans.head()",
    "heaviest": "heaviest = 'Gentoo'",
    "is_big": "is_big = np.True_",
    "model": "from sklearn.pipeline import make_pipeline\nX = birds[['bill_length_mm', 'bill_depth_mm']].to_numpy()\n"
    "model = make_pipeline(LogisticRegression()).fit(X, birds.species.eq('Adelie'))",
    "report": "def report(values, unit='g'):\n    print(*(f'{round(v, 1)} {unit} ' for v in values), '', sep='\\n')",
    "filled": "def filled(matrix):\n    return [row.nnz for row in matrix]",
    "draw": "def draw(ax, grid, dots):\n    ax.figure.colorbar(ax.pcolormesh(grid))\n"
    "    for x, y in dots[::-1]:\n        ax.plot(x, y, 'o')",
}
# What a student wrote, and each exercise that loses points, with its score and a part of the line that is blamed.
CASES = {
    "odd": (ODD, {}),
    "a transposed helper": (
        changed("shares", "return counts /", "return counts.T /"),
        {"shares": (1, "counts.T")},
    ),
    "no helper": ({"shares": None}, {"shares": (0, "")}),
    "a wrong variable": (changed("first_share", "[0, 1]", "[0, 2]"), {"first_share": (1, "[0, 2]")}),
    "two mistakes": (
        changed("first_share", "[0, 1]", "[0, 2]") | changed("doubled", "2 *", "2 +"),
        {"first_share": (1, "[0, 2]"), "doubled": (1, "2 +")},
    ),
    "a branch on a wrong variable": (
        changed("first_share", "[0, 1]", "[0, 2]")
        | {"doubled": "if first_share < 9:\n    doubled = 2 * first_share\nelse:\n    doubled = 9"},
        {"first_share": (1, "[0, 2]")},
    ),
    "two statements on a line": (
        changed("first_share", "[0, 1]", "[0, 2]")
        | {"doubled": "doubled = 0\ndoubled += first_share; doubled += first_share"},
        {"first_share": (1, "[0, 2]")},
    ),
    "a table that crashes": (
        changed("means", 'birds.groupby("species")', "group(birds)"),
        {"means": (0, "")},
    ),
    "the data is overwritten": (
        changed("means", "groups =", "birds = birds[9:]\ngroups ="),
        {"means": (1, "[9:]")},
    ),
    "the data is spoilt later": (
        changed("heaviest", "idxmax()", "idxmax()\nbirds.drop(birds.index[:99], inplace=True)"),
        {},
    ),
    "columns in another order": (
        changed("model", '"bill_length_mm", "bill_depth_mm"', '"bill_depth_mm", "bill_length_mm"'),
        {},
    ),
    "a wrong text": (changed("heaviest", "idxmax", "idxmin"), {"heaviest": (1, "idxmin")}),
    "guesses": (
        {"is_big": "is_big = False", "doubled": "doubled = 1.4255"},
        {"is_big": (0, ""), "doubled": (0, "")},
    ),
    "another model": (
        changed("model", "fit(birds[[", "fit(np.log(birds.select_dtypes(float))[["),
        {"model": (1, "np.log")},
    ),
    "a fixed unit": (changed("report", "{unit}", "g"), {"report": (1.25, "")}),
    "a turned image": (changed("draw", "(grid)", "(grid.T)"), {"draw": (1, "grid.T")}),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory, grade_as_usual):
    command("build", "--no-run", cwd=shutil.copytree(FOLDER, tmp_path_factory.mktemp("work") / "course"))
    return {
        case: grade_as_usual(completed(KEY, answers), KEY.stem, COURSE)
        for case, (answers, _) in CASES.items()
    }


@pytest.mark.parametrize("case", CASES)
def test_each_mistake_is_charged_once_and_at_its_line(graded, case):
    lost = {name: each for name, each in by_name(graded[case]).items() if each.score < each.max_score}
    assert {name: each.score for name, each in lost.items()} == {k: v[0] for k, v in CASES[case][1].items()}
    assert all(CASES[case][1][name][1] in each.line for name, each in lost.items())
    assert graded[case].status == "graded"


def kernel(answers):
    """Run the lesson's cells as IPython would."""
    cells = [
        KEY.parts[1].text,
        KEY.sources["COUNTS"],
        *({name: KEY.sources[name] for name in KEY.names} | answers).values(),
    ]
    namespace = {"__name__": "__main__", "_ih": cells}
    for cell in cells:
        file = f"<cell {hash(cell)}>"
        linecache.cache[file] = (0, None, cell.splitlines(keepends=True), file)
        exec(compile(cell, file, "exec"), namespace)
    return namespace


@pytest.mark.parametrize(
    "case",
    ["a transposed helper", "two mistakes", "the data is spoilt later", "a branch on a wrong variable"],
)
def test_self_study_gives_the_graders_scores(graded, case):
    namespace = kernel(CASES[case][0])
    for name in ("first_share", "doubled", "is_big"):
        verdict, result = judged(KEY, name, namespace, hidden=True), by_name(graded[case])[name]
        assert (verdict.score(2), verdict.advice.line) == (result.score, result.line)


def test_a_hidden_experiment_reaches_neither_the_handout_nor_the_feedback(graded):
    assert not any(b"secret" in content for content in KEY.kit_files.values())
    assert "secret" not in repr(graded)


def test_an_example_can_be_pasted(graded):
    [code] = re.findall(
        r"```call\n(.*?)\n```", by_name(graded["a turned image"])["draw"].observation, re.DOTALL
    )
    *definitions, last = code.split("\n")
    namespace = kernel({})
    exec("\n".join(definitions), namespace)
    images, points = eval(last, namespace)
    assert (np.shape(images), len(points)) == ((1, 2, 3), 3)


def write_lesson(folder, exercises, answers, tests="", prose=""):
    lesson = shutil.copytree(FOLDER, folder / "course") / "lessons/birds"
    blocks = "".join(f'\n```python exercise="{name}"\n```\n' for name in exercises.split())
    (lesson / "lesson.md").write_text(f"# Birds\n\n```python\n{DATA}```\n{blocks}{prose}")
    (lesson / "answers.py").write_text(answers)
    (lesson / "tests.py").write_text(f"from treebook.authoring import *\ntests = HiddenTests()\n{tests}\n")
    return folder / "course"


def own_lesson(*files):
    return course_in(write_lesson(*files))


def refusal(*files):
    return command("build", "--no-run", ok=False, cwd=write_lesson(*files))


DATA = "import numpy as np\nrows = np.arange(10.0)\n"


def test_what_one_statement_unpacks_is_replaced_together_or_a_person_decides(tmp_path, grade_as_usual):
    answers = f"{DATA}head, tail = np.split(rows, [4])\ngap = tail.mean() - head.sum()\n"
    course = own_lesson(tmp_path, "head gap", answers)
    key = course["birds"]
    assert key.stubs["head"].startswith("head = tail = ...")
    cells = {"head": "head, tail = np.split(rows, [6])", "gap": key.sources["gap"]}
    renamed = {name: cell.replace("tail", "test") for name, cell in cells.items()}
    same, other = (grade_as_usual(completed(key, each), "birds", course) for each in (cells, renamed))
    assert (same.status, by_name(same)["gap"].score, other.status) == ("graded", 2, "needs_review")


def test_check_passes_a_variable_just_when_the_grader_does_and_tells_its_faults_apart():
    namespace = kernel({})
    means = namespace["means"]

    def complaint(value):
        [line] = judged(KEY, "means", namespace | {"means": value}).lines
        assert line.passed == (share(KEY, "means", value) == 1)
        return "" if line.passed else line.observation.rpartition(").")[2]

    assert not any(map(complaint, [means.iloc[::-1, ::-1], means.astype("float32"), means + 9e-6]))
    swapped = means.set_axis(means.index[::-1])
    wrong = [means.round(2), swapped, means.reset_index(), means[1:], means.iloc[:, :1], means + 1]
    assert len({*map(complaint, wrong)} - {""}) == len(wrong)


SAMPLE = "def sample(values, rng):\n    return rng.choice(values, 5)\n"
MAKER = "def sample(n):\n    return lambda x: n * x\n"
REFUSER = MAKER.replace("    return", "    if n < 0:\n        raise ValueError\n    return")
USE = "@tests.use('sample')\ndef test(sample, rng):\n    "
INPUTS = "@tests.inputs('sample')\ndef test(rng, size):\n    return "


@pytest.mark.parametrize(
    ("answer", "tests", "place", "remedy"),
    [
        (SAMPLE, INPUTS + "rng.random(size), rng.spawn(1)[0]", "tests.py, line 3", "@tests.of"),
        (SAMPLE, USE + "yield sample([1, 2, 3], rng=rng.spawn(1)[0])", "tests.py, line 3", "@tests.of"),
        (MAKER, INPUTS + "size", "answers.py, line 1", "@tests.use"),
        ("def sample(f):\n    return f(1)\n", INPUTS + "lambda x: x", "tests.py, line 3", "@tests.use"),
        (MAKER, USE + "yield sample(rng.random())", "tests.py, line 3", "attributes"),
        (REFUSER, USE + "yield raised(sample(-1))\n    yield sample(2)(3)", "tests.py, line 3", "raised("),
        ("sample = 'b'\n", "", "answers.py, line 1", "mistakes.explain"),
        (MAKER, USE + "return sample(2)(3)", "tests.py, line 3", "yields"),
        (MAKER, USE + "yield sample(2, 3)", "tests.py, line 3", "raised"),
        (MAKER, USE + "yield sample(2)(3)", "answers.py, line 1", "visible=True"),
        (
            MAKER,
            "from . import answers\n" + USE + "yield answers.sample(2)(3)",
            "tests.py, line 4",
            "answers.py",
        ),
        ("class sample:\n    pass\n", INPUTS + "size", "tests.py, line 3", "@tests.use"),
        ("import numpy as np\nsample = np.random.random(3)\n", "", "answers.py, line 2", "seed"),
    ],
)
def test_what_cannot_work_is_refused_at_its_line(tmp_path, answer, tests, place, remedy):
    said = refusal(tmp_path, "sample", answer, tests)
    assert place in said and remedy in said


def test_a_rubric_item_may_not_be_worth_more_than_its_question(tmp_path):
    prose = '\n<!-- #region question="a" -->\nWhy?\n<!-- #endregion -->\n'
    prose += '\n<!-- #region tags=["rubric"] -->\n- 30 points: all\n<!-- #endregion -->\n'
    assert re.search(r"lesson\.md, line \d+.* 30 ", refusal(tmp_path, "sample", "sample = 3\n", "", prose))


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("raise", "return", None),
        ("n * x", "x", None),
        ("return lambda x: n * x", "def f(x):\n        return n * x\n    return f(0)", "return f(0)"),
    ],
)
def test_examples_keep_lists_of_calls_and_all_that_follows_an_exception(tmp_path, old, new, line):
    test = (
        "yield raised(sample, -rng.random())\n    f = sample(rng.random())\n    yield [f(x) for x in (1, 2)]"
    )
    key = own_lesson(tmp_path, "sample", REFUSER, USE + test)["birds"]
    source, namespace = REFUSER.replace(old, new), {"__name__": "__main__"}
    linecache.cache[new] = (0, None, source.splitlines(keepends=True), new)
    exec(compile(source, new, "exec"), namespace)
    verdict = judged(key, "sample", namespace)
    assert verdict.share == 0
    assert line in (None, verdict.advice.line)


def test_the_author_hears_of_an_experiment_that_no_example_can_show(tmp_path):
    answer, test = "def sample(f):\n    return f(1)\n", "n = rng.random()\n    yield sample(lambda x: n * x)"
    key = own_lesson(tmp_path, "sample", answer, USE + test)["birds"]
    assert "visible=True" in next(weak_tests.report(key))


@pytest.mark.parametrize("kind", ["StandardScaler", "PCA"])
def test_a_transformer_may_be_fitted_on_its_columns_in_another_order(tmp_path, kind):
    head = "from sklearn.decomposition import PCA\nfrom sklearn.preprocessing import StandardScaler\n"
    head += "import pandas as pd\ntable = pd.DataFrame({'a': [1, 5, 2, 9], 'b': [3, 1, 4, 1]})\n"
    key = own_lesson(tmp_path, "sample", f"{head}sample = {kind}().fit(table)\n")["birds"]
    for columns, passes in (("table[['b', 'a']]", True), ("2 * table", False)):
        exec(f"{head}sample = {kind}().fit({columns})", names := {})
        assert (share(key, "sample", names["sample"]) == 1) == passes


@pytest.mark.parametrize(
    ("right", "typed", "earned"),
    [("overfitting", "Over-fitting", 1), ("cross-validation", "crossvalidation", 1), ("12", "1, 2", 0)],
)
def test_words_may_be_joined_or_apart_and_numbers_may_not(tmp_path, right, typed, earned):
    key = own_lesson(tmp_path, "sample", f"sample = {right!r}\n")["birds"]
    assert judged(key, "sample", {"sample": typed}).share == earned
