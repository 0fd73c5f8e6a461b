"""Repairs made of other right answers' lines, the step-by-step table, and what neither may give away."""

import ast
import json
import random
import re
import shutil

import pytest

from classroom import by_name, hand_in, rows, treebook
from course_cases import COURSE, completed, course_in
from treebook.tutor.borrowing import hunks, listing_of, patched
from treebook.tutor.edits import KINDS
from treebook_grader.grading.classmates import right_answers_in
from treebook_grader.results import ExerciseResult, LessonResult
from typed_cells import typed

FILES = {
    "lesson.md": '# Tallies\n\n### Exercise: peaks\n\n```python exercise="peaks"\n```\n',
    "answers.py": '''def peaks(heights):
    """The heights that are greater than all before them, in order."""
    found = []
    for height in heights:
        if not found or height > found[-1]:
            found.append(height)
    return found
''',
    "tests.py": """from treebook.authoring import HiddenTests

tests = HiddenTests()


@tests.inputs("peaks")
def nothing(rng):
    yield ([],)
    yield ([int(rng.integers(9))],)


@tests.inputs("peaks")
def walks(rng, size):
    return (rng.integers(1, 3 * size, size + 2).tolist(),)
""",
    "other_answers/prefixes.py": """def peaks(values):
    kept = []
    for at in range(len(values)):
        if all(secret < values[at] for secret in values[:at]):
            kept.append(values[at])
    return kept
""",
}
RIGHT = """def peaks(xs):
    out = []
    for x in xs:
        if len(out) == 0 or x > out[-1]:
            out.append(x)
    return out"""
BY_POSITION = """def peaks(xs):
    out = []
    for i in range(len(xs)):
        if xs[i] > xs[i - 1]:
            out.append(xs[i])
    return out"""
# Only a classmate has the line that this one needs.
POPPING = """def peaks(xs):
    out = []
    while len(xs) > 0:
        top = max(xs)
        out = [top] + out
        xs = xs[1:-1:2]
    return out"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    for name, text in FILES.items():
        (root / "lessons/tallies" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "lessons/tallies" / name).write_text(text)
    (root / "treebook.toml").touch()
    return root


@pytest.fixture(scope="module")
def course(folder):
    return course_in(folder)


@pytest.fixture
def graded(course, grade_as_usual):
    def grade(source):
        return by_name(grade_as_usual(completed(course["tallies"], {"peaks": source}), "tallies", course))[
            "peaks"
        ]

    return grade


def steps(text):
    block = text.partition("```steps")[2].partition("\n```")[0].split("\n")[2:]
    return [tuple(cell.strip() for cell in row.split("|")) for row in block]


@pytest.mark.parametrize(
    ("source", "line"),
    [
        (RIGHT.replace("out.append(x)", "out += x"), "out += x"),
        (RIGHT.replace("    out = []\n", ""), "for x in xs:"),
        (RIGHT.replace("xs", "lst").replace("in lst", "in list"), "for x in list:"),
        (BY_POSITION.replace("xs[i] > xs[i - 1]", "all(xs[i] for x in xs)"), "if all(xs[i] for x in xs):"),
    ],
)
def test_one_line_from_right_earns_half_and_shows_only_the_students_code(graded, source, line):
    result = graded(source)
    assert (result.score, result.line) == (1, line) and "secret" not in result.message


def test_a_one_line_answer_is_lent_only_to_a_student_who_has_nearly_written_it(grade_as_usual):
    def score(value):
        source = f"def character_shares(t):\n    return {{c: {value} for c in sorted(set(t))}}"
        return by_name(grade_as_usual(completed("02_huffman", {"character_shares": source}), "02_huffman"))[
            "character_shares"
        ].score

    assert score("t.index(c) / 26") == 1 and score("max(ord(c) * 2 + 7, abs(hash(c) % 5 - 9), 3.5)") == 0


def test_a_typo_does_not_hide_a_second_slip(graded):
    source = """def peaks(xs):
    out = []
    for x in xs:
        is_peak = true
        for y in out:
            if y > x:
                is_peak = False
        if is_peak:
            out.append(x)
    return out"""
    result = graded(source)
    assert result.score < 1 and "\nis_peak = true\n" in result.advice and "\nif y > x:\n" in result.advice


@pytest.mark.parametrize(
    "body", ["return xs", "out = []\n    return out", "for x in xs:\n        y = x\n    return []"]
)
def test_an_answer_that_does_little_is_not_finished_for_it(graded, body):
    result = graded(f"def peaks(xs):\n    {body}")
    assert result.score < 1 and not result.line


def test_an_ordinary_input_is_stepped_through_to_its_error(graded):
    result = graded(RIGHT.replace("len(out) == 0 or ", "").replace("return out", "return out[0]"))
    first = ast.literal_eval(result.observation.split("`")[1].removeprefix("peaks"))[0]
    assert steps(result.observation) == [
        ("out = []", "out = []"),
        ("for x in xs:", f"x = {first}"),
        ("if x > out[-1]:", "IndexError"),
    ]


def test_a_docstring_is_no_step():
    source = 'def information_content(p):\n    """In bits.\n    """\n    q = 1 - p\n    return q'
    shown = steps(typed("01_entropy", "information_content", source).observation)
    assert [line for line, _ in shown] == ["q = 1 - p", "return q"]


def test_stepping_is_short_and_does_not_use_up_an_iterator():
    source = """def information_content(p):
    turns = iter(range(40))
    total = 0
    for turn in turns:
        total += 1
    return total"""
    shown = steps(typed("01_entropy", "information_content", source).observation)
    assert len(shown) == 16 and shown[8][0] == "…"
    assert [line for line, _ in shown[-3:]] == ["total += 1", "for turn in turns:", "return total"]
    assert [re.findall(r"\d+", effect) for _, effect in shown[-3:]] == [["40"], [], ["40"]]


def test_no_steps_are_shown_of_a_run_that_ends_otherwise():
    source = "calls = []\ndef information_content(p):\n    calls.append(p)\n    return len(calls)"
    assert not steps(typed("01_entropy", "information_content", source).observation)


def test_stepping_shows_nothing_that_was_kept_from_a_hidden_input(graded):
    result = graded("seen = []\ndef peaks(xs):\n    calls = len(seen)\n    seen.append(xs)\n    return []")
    assert steps(result.observation)[0] == ("calls = len(seen)", "calls = 0")


def test_classmates_add_a_line_and_no_points_in_any_order_of_commands(course, folder, tmp_path):
    right = POPPING.replace("xs[1:-1:2]", "xs[: xs.index(top)]")
    for name, source in [("ann", POPPING), ("bo", right)]:
        hand_in(tmp_path / "class" / name / "work.ipynb", completed(course["tallies"], {"peaks": source}))
    shutil.copytree(tmp_path / "class/ann", tmp_path / "early/ann")

    def ann(paths, out):
        treebook("grade", tmp_path / paths, "--out", tmp_path / out, "--workers", 1, cwd=folder)
        return next(row for row in rows(tmp_path / out / "exercises.csv") if row["student"] == "ann")

    alone, later, together = ann("early", "stepwise"), ann("class", "stepwise"), ann("class", "at_once")
    assert (alone["line"], later["line"]) == ("", "xs = xs[1:-1:2]")
    assert later == together and later["score"] == alone["score"] and "index" not in json.dumps(later)


def test_other_answers_are_not_among_the_files_that_students_get(course):
    assert course["tallies"].folder.other_answers and all(key.folder.other_answers for key in COURSE)
    assert not any(b"secret" in content for content in course["tallies"].kit_files.values())


@pytest.mark.parametrize("seed", range(5))
def test_the_hunks_of_two_listings_turn_one_into_the_other(seed):
    rng = random.Random(seed)
    lines = [
        line for source in (RIGHT, BY_POSITION, POPPING) for line in listing_of(ast.parse(source).body[0])
    ]
    for _ in range(100):
        old, new = (tuple(rng.choices(lines, k=rng.randrange(9))) for _ in range(2))
        assert patched(old, *hunks(old, new)) == new


def test_a_large_class_lends_from_a_pool_that_its_order_and_one_more_answer_hardly_change():
    def pool(numbers):
        answers = [ExerciseResult("f", 1, 1, code=f"def f(): return {n}") for n in numbers]
        return right_answers_in(LessonResult("x", "graded", exercises=(each,)) for each in answers)["f"]

    assert len(pool(range(1000))) == 300 and pool(range(1000)) == pool(reversed(range(1000)))
    assert len({*pool(range(1001))} - {*pool(range(1000))}) <= 1


def test_a_line_that_needs_two_changes_is_shown_once(grade_as_usual):
    line = "if link_strength(tree) <= alpha:"
    source = f"""def prune(tree, alpha):
    if isinstance(tree, Tip):
        return tree
    {line}
        return Tip(tree.cost, tree.label)
    left = prune(tree.left, alpha)
    right = prune(tree.right, alpha)
    return tree.with_children(left, right)"""
    result = by_name(grade_as_usual(completed("10_pruning", {"prune": source}), "10_pruning"))["prune"]
    assert (result.line, result.advice.count(line)) == (line, 1)


def test_a_line_that_a_repair_only_merges_is_not_called_needless(grade_as_usual):
    source = """def split_fold(n, k, fold):
    rows = np.arange(n)
    held = rows // (n // k) == fold
    return rows[~held], rows[held]"""
    notebook = completed("10_pruning", {"split_fold": source})
    result = by_name(grade_as_usual(notebook, "10_pruning"))["split_fold"]
    assert result.line == "held = rows // (n // k) == fold" and KINDS["extra"] not in result.advice
