"""What an instructor does to a course: starting, editing, skipping, building and handing out."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from classroom import by_name, command
from course_cases import COURSE, completed, each_lesson
from treebook.problems import Sheet
from treebook_grader.lessons.loading import load_course, own_files

OWN_COURSE = Path(__file__).parents[1] / "own_course"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(
        shutil.copytree(OWN_COURSE, tmp_path / "mine", ignore=shutil.ignore_patterns("__pycache__"))
    )
    return Path.cwd()


def change(path, old, new):
    text = Path(path).read_text(encoding="utf-8") if old else ""
    assert old in text
    Path(path).write_text(text.replace(old, new, 1), encoding="utf-8")


def sources(path):
    return ["".join(cell["source"]) for cell in json.loads(Path(path).read_bytes())["cells"]]


@pytest.fixture
def grade(grade_as_usual):
    return lambda notebook, course: grade_as_usual(notebook, notebook.metadata.treebook.lesson, course)


def test_a_new_lesson_is_small_builds_and_joins_a_listed_course(folder):
    change("treebook.toml", "", 'header = "lessons = [of week 1]"\nlessons = ["01_entropy"]  # so far\n')
    command("new", "neighbours")
    assert len(list((folder / "lessons/neighbours").iterdir())) == 3
    assert load_course().stems == ("01_entropy", "neighbours")
    assert "neighbours" in command("build", "neighbours", "--no-run")
    assert sources("build/course/neighbours.ipynb")[0] == "lessons = [of week 1]"
    assert "lessons/neighbours" in command("new", "neighbours", ok=False)


@pytest.mark.parametrize("name", ["../up", "two words", "entropy", "01_entropy", "class", "7"])
def test_a_name_that_cannot_serve_is_refused(folder, name):
    command("new", name, ok=False)
    assert [path.name for path in (folder / "lessons").iterdir()] == ["orbits"]


MISTAKE = "from treebook.authoring import Mistakes\nmistakes = Mistakes()\nmistakes.add('predict', "
TEST = "tests = HiddenTests()\nfrom treebook.authoring import expect\n@tests.of('predict')\ndef earth(predict, rng):\n"


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("answers.py", "def predict(planet):", "def predict(planet)", "answers.py, line 10: SyntaxError"),
        ("answers.py", "planet.distance**", "planet.radius**", "answers.py, line 12: AttributeError"),
        (
            "answers.py",
            "**1.5",
            '* float("nan")',
            "answers.py, line 10: predict",
        ),
        ("lesson.md", '"predict"', '"predicts"', "lesson.md, line 25: .*predicts"),
        ("lesson.md", "# How", "How", "lesson.md, line 1: .*#"),
        (
            "lesson.md",
            "### Ex",
            '<!-- #region tags=["solution"] -->\n### Ex',
            "lesson.md, line 23: .*region",
        ),
        (
            "tests.py",
            "from .answers",
            "from answers",
            "`from .answers import",
        ),
        ("tests.py", '("predict")', '("predic")', "tests.py, line 9: .*'predic'"),
        ("tests.py", '@tests.inputs("predict")', "", "answers.py, line 10: predict.*inputs"),
        ("tests.py", "rng.uniform(0.1", "rng.uniformly(0.1", "tests.py, line 11: AttributeError"),
        (
            "tests.py",
            "tests = HiddenTests()",
            f"{TEST}    expect(predict(Planet('', 1)), 2)",
            "tests.py, line 10:",
        ),
        ("tests.py", "tests = HiddenTests()", f"{TEST}    pass", "tests.py, line 8: .*predict"),
        (
            "mistakes.py",
            "",
            MISTAKE + "'a', 'Advice.', {'1.5': '(3 / 2)'})",
            "mistakes.py, line 3: .*visible",
        ),
        (
            "mistakes.py",
            "",
            MISTAKE + "'a', 'Advice.', {'2.5': '2'})",
            "mistakes.py, line 3: .*predict",
        ),
        ("answers.py", "return min(", "min(", "answers.py, line 15: planet_with_year"),
        ("tests.py", "planets(rng, size)", "planets(size)", "tests.py, line 9: TypeError"),
        ("exercises.py", "", "points = 3", "exercises.py, line 1: .*Exercises"),
    ],
)
def test_an_authors_error_gets_its_file_and_line_and_nothing_is_built(folder, file, old, new, said):
    change(f"lessons/orbits/{file}", old, new)
    assert re.search(said, command("build", "--no-run", ok=False))
    assert re.search(said, command("handout", "week1", "--lesson", "orbits", ok=False))
    assert not (folder / "build").exists() and not (folder / "week1").exists()


@pytest.mark.parametrize("way", ["2", "{'Mras': 2}"])
def test_a_tables_mistake_must_name_its_entries(folder, way):
    change("lessons/orbits/answers.py", "def predict", "years = {'Mars': 1.88}\n\n\ndef predict")
    change("lessons/orbits/lesson.md", "A planet", '```python exercise="years"\n```\n\nAny planet')
    change("lessons/orbits/mistakes.py", "", MISTAKE.replace("predict", "years") + f"'a', 'Advice.', {way})")
    assert "mistakes.py, line 3: years" in command("build", "--no-run", ok=False)


def test_a_slip_without_advice_is_refused():
    with pytest.raises(TypeError, match="Slip"):
        Sheet().part("The mean.", 2, slips={"halved": 3})


def test_a_record_that_students_are_not_given_stops_the_build(folder):
    change("lessons/orbits/lesson.md", '```python given="Planet"\n```', "")
    assert re.search("lesson.md, line 15: .*Planet", command("build", "--no-run", ok=False))


def test_a_name_that_is_defined_too_late_stops_the_build_when_it_runs(folder):
    change(
        "lessons/orbits/lesson.md",
        '```python given="Planet"',
        '```python\nPlanet\n```\n\n```python given="Planet"',
    )
    assert "NameError: name 'Planet'" in command("build", ok=False)


INTERRUPTED = """
import os, signal
from nbformat.v4 import new_code_cell, new_notebook
from treebook_grader.building.trial_runs import Kernel

signal.signal(signal.SIGINT, signal.default_int_handler)
cell = new_code_cell(f"import os, time; time.sleep(0.2); os.kill({os.getpid()}, 2); time.sleep(60)")
try:
    with Kernel() as kernel:
        kernel.execute(new_notebook(cells=[cell]))
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_ctrl_c_while_a_notebook_runs_is_a_plain_interrupt():
    done = subprocess.run([sys.executable, "-c", INTERRUPTED], capture_output=True, text=True, timeout=50)
    assert (done.stdout, "Traceback" in done.stderr) == ("interrupted\n", False)


def test_a_lesson_that_fails_its_proof_leaves_no_kernel_running(folder):
    before = set(psutil.Process().children())
    change(
        "lessons/orbits/lesson.md", '```python given="Planet"', '# BEGIN SOLUTION\n\n```python given="Planet"'
    )
    assert "lesson.md, line" in command("build", ok=False)
    assert set(psutil.Process().children()) <= before and not Path("build").exists()


def test_a_cell_that_needs_an_answer_must_wait_for_it(folder):
    path = Path("lessons/orbits/lesson.md")
    text = path.read_text(encoding="utf-8") + "\n```python\n"
    path.write_text(text + 'print(predict(Planet("Earth", 1)))\n```\n', encoding="utf-8")
    line = text.count("\n") + 1
    assert f"lesson.md, line {line}: NotImplementedError" in command("build", ok=False)


def test_a_week_is_added_to_a_handout_that_keeps_its_work_and_holds_no_other_lesson(folder):
    command("handout", "out", "--lesson", "01_entropy")
    change("out/01_entropy.ipynb", "raise NotImplementedError", "return 'mine'")
    command("handout", "out", "--lesson", "orbits", "--lesson", "01_entropy")
    assert "return 'mine'" in "".join(sources("out/01_entropy.ipynb"))
    assert {path.parent.name for path in folder.glob("out/treebook/lessons/*/*.json")} == {
        "entropy",
        "orbits",
    }
    kit = "".join(path.read_text(encoding="utf-8") for path in folder.glob("out/treebook/**/*.py"))
    assert "label_entropy" in kit and "random_forest" not in kit and "huffman_code" not in kit
    assert "lessons" in command("handout", "lessons", ok=False) and not list(folder.glob("lessons/*.ipynb"))


def test_hidden_data_goes_where_the_lesson_is_graded_and_not_to_students(folder):
    Path("lessons/orbits/hidden_data").mkdir()
    Path("lessons/orbits/hidden_data/comets.csv").write_text("name\nHalley\n")
    change("lessons/orbits/tests.py", "tests = HiddenTests()", 'tests = HiddenTests()\nload("comets")')
    command("handout", "out", "--lesson", "orbits")
    assert [path.name for path in folder.glob("out/treebook/lessons/**/*.csv")] == ["planets.csv"]
    assert "lessons/orbits/hidden_data/comets.csv" in own_files(load_course(), ["orbits"])


def test_an_exercise_that_trains_a_model_is_given_longer(grade_under):
    endless = "def flag_patients(known, new):\n    while True:\n        pass"
    others = dict.fromkeys(COURSE["12_in_practice"].parameters)
    notebook = completed("12_in_practice", others | {"flag_patients": endless})
    result = grade_under(notebook, "12_in_practice", call_cpu_seconds=0.25)
    assert " 1 s " in by_name(result)["flag_patients"].observation


def test_a_notebook_from_before_an_edit_is_graded_on_what_it_asked(folder, grade):
    command("handout", "out", "--lesson", "orbits")
    before = completed(load_course()["orbits"])
    change("lessons/orbits/answers.py", "def predict", "earth_year = 1\n\n\ndef predict")
    change("lessons/orbits/lesson.md", "A planet", '```python exercise="earth_year"\n```\n\nAny planet')
    course = load_course()
    old, new = grade(before, course), grade(completed(course["orbits"], {"earth_year": None}), course)
    assert [(one.max_score, sum(each.score for each in one.automatic)) for one in (old, new)] == [
        (4, 4),
        (6, 4),
    ]


def test_an_edited_lesson_replaces_the_original(folder):
    command("edit", "01_entropy")
    change("lessons/01_entropy/lesson.md", "A friend tosses", "Your lecturer tosses")
    command("handout", "out", "--lesson", "01_entropy")
    assert "Your lecturer tosses" in sources("out/01_entropy.ipynb")[0]


def test_a_skipped_exercise_is_left_out_or_given(folder, grade):
    change("treebook.toml", "", 'skip = ["plot_coin_entropy", "entropy"]')
    course = load_course()
    key = course["01_entropy"]
    text = "\n".join(cell.source for cell in key.edition.cells)
    assert "plot_coin_entropy" not in text and key.sources["entropy"] in text and '("entropy")' not in text
    result = grade(completed(key), course)
    full = COURSE["01_entropy"].lesson
    assert by_name(result).keys() == full.automatic.keys() - {"plot_coin_entropy", "entropy"}
    wanted = full.max_score - full.points["entropy"] - full.points["plot_coin_entropy"]
    assert result.max_score == pytest.approx(wanted) == sum(each.score for each in result.automatic)
    # To a course with no record of that edition, a given answer is not the student's own.
    doubted = [each.name for each in grade(completed(key), COURSE).automatic if each.doubt]
    assert doubted == ["entropy", "plot_coin_entropy"]


@each_lesson
def test_whatever_is_skipped_no_cell_waits_for_it_or_uses_it_undefined(lesson):
    for name in lesson.automatic:
        cells = COURSE.with_settings(skip=[name])[lesson.stem].edition.cells
        checked = [cell.id for cell in cells if cell.id in lesson.automatic]
        assert checked == [each for each in lesson.automatic if each != name]
        code = [cell.source for cell in cells if cell.kind == "code" and not cell.id.endswith("_answer")]
        trees = [compile(text, name, "exec") for text in code]
        is_given = any(text.startswith((f"def {name}(", f"class {name}(", f"{name} = ")) for text in code)
        assert is_given or not any(name in tree.co_names for tree in trees), name
        assert not any(f'ready("{name}"' in text or f', "{name}"):' in text for text in code), name


def test_a_name_that_two_lessons_share_must_be_qualified(folder):
    change("treebook.toml", "", "[points]\npredict = 5")
    assert '"06_id3.predict"' in command("build", ok=False)
    change("treebook.toml", "predict", "orbits.predict")
    course = load_course()
    assert course["orbits"].lesson.points["predict"] == 5
    assert course["06_id3"].lesson.points == COURSE["06_id3"].lesson.points


@each_lesson
def test_alone_a_lesson_points_at_no_other(lesson):
    assert COURSE[lesson.stem].parts == COURSE.with_settings(lessons=COURSE.stems)[lesson.stem].parts
    text = " ".join(part.text for part in COURSE.with_settings(lessons=[lesson.stem])[lesson.stem].parts)
    others = [stem for stem in COURSE.stems if stem != lesson.stem]
    pointers = [*others, *(f"lesson {stem[:2]}" for stem in others), "last lesson", "next lesson"]
    assert not [words for words in pointers if words in " ".join(text.split())]


@pytest.mark.parametrize(
    ("others", "text"), [("", "One. Three.\n| last |"), ('"00_start"', "One. Two. Three!\n| row |\n| last |")]
)
def test_a_pointer_that_goes_leaves_no_gap(folder, others, text):
    pointers = "One. [[00_start: Two.]] Three[[00_start: ! || .]]\n[[00_start: | row |]]\n| last |"
    change("lessons/orbits/lesson.md", "\n", f"\n\n{pointers}\n")
    change("treebook.toml", "", f'lessons = ["orbits", {others}]')
    command("handout", "out", "--lesson", "orbits")
    assert f"\n\n{text}\n" in sources("out/orbits.ipynb")[0]


@pytest.mark.parametrize("end", [b"\r\n", b"\r"])
def test_other_line_ends_give_the_same_lesson(folder, end):
    before, prose = load_course()["orbits"].edition.digest, Path("lessons/orbits/lesson.md")
    prose.write_bytes(b"\xef\xbb\xbf" + prose.read_bytes().replace(b"\n", end))
    assert load_course()["orbits"].edition.digest == before
