"""Several questions that a person marks, several options, short texts and quiz items, on the pandas example."""

import json
from dataclasses import replace
from pathlib import Path

import nbformat
import pytest

from classroom import command
from course_cases import completed, course_in
from treebook_grader.grading.written import answers_for_marker
from treebook_grader.marking.rubric import first_items
from treebook_grader.results import Grade, Receipt, Student
from treebook_grader.work import Cell, Work
from typed_cells import judged

EXAMPLES = Path(__file__).parents[2] / "examples"
COURSE = course_in(EXAMPLES)
KEY = COURSE["bike_rentals"]
WORDS = {
    "why_median": "A single festival lifts the average.",
    "fill_or_drop": "Zero would claim an empty station.",
    "causes": "Wet days happen to be the cold ones.",
}
PLOT = "rentals.plot.scatter('temperature', 'rides')\nplt.title('Mine')"


def typed(**answers):
    return [replace(cell, source=answers.get(cell.id, cell.source)) for cell in KEY.edition.cells]


def under_headings(**answers):
    return typed(**{name: f"**Your written answer**\n\n{text}" for name, text in answers.items()})


def without_ids(cells):
    return [replace(cell, id="") for cell in cells]


def joined(cells):
    """As an editor that runs neighbouring text cells together."""
    made = []
    for cell in without_ids(cells):
        if made and made[-1].kind == cell.kind == "markdown":
            cell = Cell("markdown", f"{made.pop().source}\n\n{cell.source}")
        made.append(cell)
    return made


def found(cells):
    return {each.name: each.text for each in answers_for_marker(Work(KEY.stem, tuple(cells)), KEY)}


@pytest.mark.parametrize("saved", [list, without_ids, joined])
@pytest.mark.parametrize("written", [typed, under_headings])
def test_each_question_gets_its_own_answer(saved, written):
    cells = [replace(cell, source=PLOT) if cell.id == "scatter" else cell for cell in written(**WORDS)]
    assert found(saved(cells)) == {**WORDS, "scatter": f"```\n{PLOT}\n```"}
    assert not any(found(saved(typed())).values())


@pytest.mark.parametrize("others", [{}, {"fill_or_drop": "See above.", "causes": "Answered in Q1"}])
def test_answers_that_share_one_cell_reach_every_marker(others):
    texts = found(typed(why_median="\n\n".join(WORDS.values()), **others))
    assert all(WORDS[name] in texts[name] for name in WORDS) and not texts["scatter"]


def test_an_answer_in_an_odd_place_reaches_a_marker():
    assert WORDS["causes"] in found([Cell("raw", WORDS["causes"]), *typed(why_median="Yes.")])["causes"]
    assert PLOT in found([*typed(), Cell("code", PLOT)])["scatter"]
    at = [cell.id for cell in typed()].index("scatter") + 1
    assert (
        found(without_ids([*typed()[:at], Cell("code", PLOT), *typed()[at:]]))["scatter"]
        == f"```\n{PLOT}\n```"
    )


def test_a_marker_sees_what_code_prints_and_draws(grade):
    codes = [
        KEY.questions["scatter"].source,
        f"print('first')\n{PLOT}\nplt.show()\nfig, ax = plt.subplots()\nax.plot([1, 2])\nrentals.shape",
        "plt.plot(rentals['nothing'])",
    ]

    def seen(code):
        notebook = completed(KEY)
        at = next(at for at, cell in enumerate(notebook.cells) if cell.id == "scatter")
        notebook.cells[at].source = code
        notebook.cells.insert(at - 1, nbformat.v4.new_code_cell("plt.figure()\nprint('scratch')"))
        return grade(notebook, KEY.stem, COURSE).manual[2]

    one, two, broken = map(seen, codes)
    assert [len(each.attachments) for each in (one, two, broken)] == [1, 2, 0]
    assert "first\n(60, 5)" in two.text and "scratch" not in two.text and "KeyError" in broken.text


def test_each_question_has_its_own_rubric():
    points = {}
    for item in first_items([KEY.sheet], []):
        points.setdefault(item.question, []).append(item.points)
    assert points == {"why_median": [1, 1], "fill_or_drop": [1, 1], "scatter": [1, 1], "causes": [2, 1]}


def test_settings_reach_each_question_by_name():
    key = COURSE.with_settings(skip=("fill_or_drop", "counted"), points={"causes": 6})[KEY.stem]
    assert {name: each.points for name, each in key.lesson.manual.items()} == {
        "why_median": 2,
        "scatter": 2,
        "causes": 6,
    }
    assert not key.edition.cell("fill_or_drop_question")
    # A later variable builds on it, so it is given.
    assert KEY.sources["counted"] in [cell.source for cell in key.edition.cells]


def verdict(name, value, **options):
    return judged(KEY, name, {name: value}, **options)


@pytest.mark.parametrize(
    ("name", "value", "share", "in_doubt"),
    [
        *(("moved", value, 1, False) for value in ({"c", "a"}, ("A", "C"), "a and c", "ac", ["(a)", "c."])),
        ("moved", ["a"], 0.5, False),
        ("moved", list("abc"), 0.5, False),
        *(("moved", value, 0, False) for value in (list("abcd"), "b", ["a", "e"], 3)),
        *(("odd_value", value, 1, False) for value in ("An Outlier.", " extreme-value ", "anomaly")),
        *(("odd_value", value, 0, True) for value in ("outliar", "it is an outlier")),
        *(("odd_value", value, 0, False) for value in ("maximum", "mode", 900)),
    ],
)
def test_options_and_texts_are_read_as_people_type_them(name, value, share, in_doubt):
    given = verdict(name, value, hidden=True)
    assert (given.share, bool(given.doubt)) == (share, in_doubt)


def test_a_quiz_item_tells_nothing_before_it_is_graded():
    facts = json.loads(KEY.kit_files["treebook/lessons/bike_rentals/lesson.json"])
    assert facts["exercises"]["moved"]["sealed"] == {}
    assert verdict("moved", "ac", hidden=True, sealed={}).passed
    assert verdict("moved", ["a", "c"]) == verdict("moved", ["b"])
    assert not verdict("moved", ["z"]).passed


def lesson(folder, **files):
    (folder / "lessons/own").mkdir(parents=True)
    (folder / "treebook.toml").write_text('lessons = ["own"]')
    for name, text in files.items():
        (folder / "lessons/own" / ("lesson.md" if name == "prose" else f"{name}.py")).write_text(text)
    return folder


def region(marker, text="Why?"):
    return f"\n<!-- #region {marker} -->\n{text}\n<!-- #endregion -->\n"


def test_a_lesson_of_questions_alone_needs_no_answers_file(tmp_path, grade_as_usual):
    prose = (
        "# Essays\n" + region('question="one"', "Why is it so?") + region('question="two"', "And when not?")
    )
    command("build", "--no-run", cwd=lesson(tmp_path, prose=prose))
    course = course_in(tmp_path)
    grade = Grade(Receipt(Student("ada")), grade_as_usual(completed(course["own"]), "own", course))
    assert (grade.score, grade.final_score, grade.final_max_score) == (0, None, 4)
    assert replace(grade, marks=replace(grade.marks, scores={"one": 2})).final_score is None
    assert replace(grade, marks=replace(grade.marks, scores={"one": 2, "two": 1})).final_score == 3


PLACED = '# Own\n\n```python exercise="f"\n```\n'
BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
INPUTS = "from treebook.authoring import *\ntests = HiddenTests()\n"
INPUTS += "@tests.inputs('f')\ndef some(rng, size):\n    return rng.normal(),"
QUIZ = "from treebook.authoring import *\nexercises = Exercises()\nexercises.add('f', quiz=True)"


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"prose": "# Own\n" + 2 * region('tags=["question"]')}, "lesson.md, line 8"),
        (
            {"prose": "# Own\n" + region('question="a"') + '```python answer="b"\nx = 1\n```'},
            "lesson.md, line 7",
        ),
        (
            {
                "prose": "# Own\n"
                + region('question="a"')
                + '```python answer="a"\nx = 1\n```\n```python\nx + 1\n```'
            },
            "lesson.md, line 10",
        ),
        ({"answers": f"def f(x):\n    {BEGIN}\n    return x + 1\n"}, "answers.py, line 2"),
        ({"answers": f"def f(x):\n    return (x\n    {BEGIN}\n    + 1)\n    {END}"}, "answers.py, line 3"),
        (
            {"answers": f"def f(x):\n    y = x  # SOLUTION\n    {BEGIN}\n    return y + 1\n    {END}"},
            "answers.py, line 2",
        ),
        ({"answers": "def f(x):\n    return x + 1", "exercises": QUIZ}, "exercises.py, line 3"),
    ],
)
def test_what_cannot_work_is_refused_at_its_line(tmp_path, files, place):
    others = {"prose": PLACED, "tests": INPUTS} if "answers" in files else {}
    assert place in command("build", "--no-run", ok=False, cwd=lesson(tmp_path, **others, **files))
