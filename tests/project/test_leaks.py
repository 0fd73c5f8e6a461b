"""What a handout must not hold, and what it must: no answers, every picture, and a seed of the course's own."""

import base64
import inspect
import json
import pkgutil
from importlib import import_module
from pathlib import Path

import pytest

import treebook
from course_cases import COURSE
from folders import put, run
from treebook_grader.building.leaks import exercises_solved, given_helpers
from treebook_grader.lessons.loading import load_course, own_files

PROSE = Path("lessons/mine/lesson.md")
PICTURE = bytes(range(256))
URL = f"data:image/png;base64,{base64.b64encode(PICTURE).decode()}"
ENTROPY = """\
def spread(items):
    shares = np.array(list(Counter(items).values())) / len(items)
    return -np.sum(shares * np.log2(shares))
"""


@pytest.fixture
def lesson(tmp_path, monkeypatch):
    """Starts a lesson, and gives a function that adds to its prose and returns the first new line's number."""
    monkeypatch.chdir(tmp_path)
    put("treebook.toml", 'lessons = ["01_entropy"]\n')
    run("new mine")

    def add(text):
        before = PROSE.read_text(encoding="utf-8") + "\n"
        put(PROSE, f"{before}{text}\n")
        return before.count("\n") + 1

    return add


def sources(path):
    return "\n".join("".join(cell["source"]) for cell in json.loads(Path(path).read_bytes())["cells"])


def test_nothing_that_students_get_answers_an_exercise():
    names = [each.name for each in pkgutil.walk_packages(treebook.__path__, "treebook.")]
    modules = [import_module(name) for name in names if not name.startswith("treebook.lessons")]
    members = [
        (module, each) for module in modules for each in vars(module).values() if inspect.isfunction(each)
    ]
    helpers = [each for module, each in members if each.__module__ == module.__name__]
    helpers += [each for key in COURSE for each in given_helpers(key)]
    planted = COURSE["01_entropy"].reference.label_entropy
    assert exercises_solved([*helpers, planted], COURSE) == [(planted, "01_entropy.label_entropy")]


def test_given_code_that_answers_another_lesson_is_refused_until_that_exercise_is_skipped(lesson):
    line = lesson(f"```python\nimport numpy as np\nfrom collections import Counter\n{ENTROPY}```")
    said = run("handout out --lesson mine", ok=False)
    assert f"lesson.md, line {line + 3}:" in said and "01_entropy.label_entropy" in said
    assert not Path("out").exists()
    put("treebook.toml", 'lessons = ["01_entropy", "mine"]\nskip = ["label_entropy"]\n')
    run("handout out --lesson mine")


def test_a_helper_that_never_returns_does_not_stop_the_build(lesson):
    lesson("```python\ndef endless(n, *others):\n    while n != 'never':\n        pass\n```")
    put("treebook.toml", 'lessons = ["mine"]\n')
    run("build --no-run")


@pytest.mark.parametrize(
    "block",
    [
        "```python\nx = 1\n### BEGIN SOLUTION\n```",
        "```python\n\n### BEGIN HIDDEN TESTS\n```",
        "```python\nx = 1\ny = 2  # SOLUTION NO PROMPT\n```",
        "```python\nx = 1\ny = 2  # solution\n```",
        "```py\nx = 1\n    #begin solution\n```",
        "Why?\n\n=== BEGIN MARK SCHEME ===",
        "Why?\n\n**SOLUTION:** Because.",
    ],
)
def test_another_tools_marker_is_refused_at_its_line(lesson, block):
    line = lesson(block)
    assert f"lesson.md, line {line + 2}:" in run("build --no-run", ok=False)


def test_ordinary_words_and_worked_blocks_are_no_markers(lesson):
    lesson("## Solution\n\n```python\n# Solution of the equation, with a hidden test\nx = 1\n```")
    lesson('```python tags=["solution"]\nx = 2  # SOLUTION\n```')
    run("build --no-run")


@pytest.mark.parametrize("option", ["", "--standalone"])
def test_pictures_reach_the_student(lesson, option):
    for name in ("a.png", "figures/b c.PNG"):
        put(PROSE.parent / name, "").write_bytes(PICTURE)
    shown = [
        '![A [first] tree](./a.png "a.png")',
        "![](<figures/b c.PNG>) ![](figures/b%20c.PNG)",
        '<img width="200"\n src="a.png">',
        "![By label][tree]",
    ]
    lesson("\n\n".join([*shown, "`![](code.png)` ![](https://example.org/c.png)", "```python\nx = 1\n```"]))
    lesson("[tree]: a.png")
    run(f"handout out --lesson mine {option}")
    assert sources("out/mine.ipynb").count(URL) == 5
    assert own_files(load_course(), ["mine"])["lessons/mine/a.png"] == PICTURE


@pytest.mark.parametrize("text", ["![](gone.png)", "<img src=gone.png>", "![](../a.png)", "![](answers.py)"])
def test_a_missing_picture_stops_the_handout_and_not_the_grading(lesson, text):
    put("lessons/a.png", "")
    line = lesson(f"Look:\n{text}")
    assert f"lesson.md, line {line + 1}:" in run("handout out --lesson mine", ok=False)
    assert load_course()["mine"].edition.cells


def test_the_first_handout_draws_a_seed_and_keeps_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("handout first --lesson 01_entropy")
    course = load_course()
    run("handout second --lesson 01_entropy --standalone")
    assert load_course().settings.seed == course.settings.seed != 0
    draw = course["01_entropy"].batch.draw("own_entropy")
    assert all(draw in sources(f"{name}/01_entropy.ipynb") for name in ("first", "second"))
    put("treebook.toml", "seed = 0")
    assert load_course().settings.seed == 0


@pytest.mark.parametrize("evidence", ["out/00_start.ipynb", "handed-out/00_start/edition.json"])
def test_a_course_that_has_handed_out_under_0_keeps_it(tmp_path, monkeypatch, evidence):
    monkeypatch.chdir(tmp_path)
    put(evidence, COURSE["00_start"].edition.as_json())
    run("handout out --lesson 01_entropy --standalone")
    assert load_course().settings.seed == 0


def test_a_hidden_line_stays_hidden_when_its_marks_stand_at_lines_of_no_exercise(lesson):
    lesson('```python\nrows = np.arange(9)\n```\n\n```python exercise="spread"\n```')
    answers = PROSE.with_name("answers.py")
    hidden = "### BEGIN SOLUTION\n{}\n### END SOLUTION\n".format
    text = "rows = np.arange(9)\n" + hidden("before = 1\ntop = rows.max()\nafter = 2")
    put(answers, answers.read_text() + text + "low = rows.min()\n" + hidden("spread = top - low"))
    run("handout out --lesson mine")
    assert "rows.min()" in sources("out/mine.ipynb") and "rows.max()" not in sources("out/mine.ipynb")


def test_a_function_in_a_students_module_may_not_answer_an_exercise(lesson):
    put(
        PROSE.with_name("plots.py"),
        "import numpy as np\n\nTWO = [2]\nnorm = lambda v: np.linalg.norm(v, *TWO)\n",
    )
    assert "plots.py, line 4:" in run("build --no-run", ok=False)
