"""Points that may have been lost to this machine are left to a person."""

import sys

import pytest

from classroom import by_name, short_of_full_marks
from course_cases import key
from treebook_grader.course.answer_key import AnswerKey
from treebook_grader.running.worker.newer_syntax import is_newer

NAME = "information_content"
TOOLS = b"import math\ndef bits(p):\n    return -math.log2(p)\n"
OLDEST = pytest.mark.skipif(sys.version_info >= (3, 12), reason="this Python reads it")


def answer(above="", body="return bits(p)"):
    return {NAME: f"{above}\ndef {NAME}(p):\n    {body}"}


@pytest.mark.parametrize(
    ("answers", "files"),
    [
        (answer("from mytools import bits"), {"mytools.py": TOOLS}),
        (answer("%run lib/mytools"), {"lib/mytools.py": TOOLS}),
        ({NAME: "%run -i 'all mine.py'"}, {"all mine.py": TOOLS.replace(b"bits", NAME.encode())}),
        ({NAME: "from mine import *"}, {"mine.py": TOOLS.replace(b"bits", NAME.encode())}),
        (
            answer("base = int(open('data/base.txt').read())", "return -np.log(p) / np.log(base)"),
            {"data/base.txt": b"2"},
        ),
        (
            {},
            {
                "treebook/__init__.py": b"1 / 0",
                "treebook/lessons/entropy/lesson.json": b"[",
                "a": b"",
                "a/b": b"",
            },
        ),
    ],
)
def test_the_students_own_files_are_used(answers, files, grade, cells_of):
    result = grade(cells_of(answers=answers), files=files)
    assert not short_of_full_marks(result) and not result.problems


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        (answer("from mytools import bits"), "No module named 'mytools'"),
        (answer(body="import sympy_extras"), "No module named 'sympy_extras'"),
        (answer("%run mytools.py"), "mytools.py"),
        (answer("table = pd.read_csv('mine.csv')\nbits = table.get"), "mine.csv"),
        (answer(body="return np.Inf"), "library"),
        pytest.param(answer(body='print(f"{", ".join("ab")}")'), "newer Python", marks=OLDEST),
        pytest.param(answer(body="return math.sumprod([1], [p])"), "Python 3.14", marks=OLDEST),
    ],
)
def test_what_the_grader_lacks_is_named_and_left_to_a_person(answers, cause, grade, cells_of):
    result = grade(cells_of(answers={**answers, "loaded_die": "loaded_die = 0.1"}), python="3.14.0")
    assert result.status == "needs_review" and result.written.text
    assert [each.name for each in result.exercises if each.doubt] == [NAME]
    assert cause in by_name(result)[NAME].doubt and cause in result.reason


@pytest.mark.parametrize(
    "answers",
    [
        answer("import nunpy as n", "return -n.log2(p)"),
        answer("from math import Log2", "return -Log2(p)"),
        answer("import seaborn_extras", "return p"),
        answer(body='print(f"{p")'),
        answer(body="import treebook_solutions.entropy.answers as a; return a.missing"),
    ],
)
def test_the_students_own_slips_are_graded(answers, grade, cells_of):
    assert short_of_full_marks(grade(cells_of(answers=answers), python="3.14.0")) == {NAME}


@OLDEST
def test_newer_syntax_in_the_students_own_file_is_in_doubt_too(grade, cells_of):
    result = grade(
        cells_of(answers=answer("from mytools import *")), files={"mytools.py": b"type Bits = float"}
    )
    assert "newer Python" in by_name(result)[NAME].doubt


def test_a_doubt_never_shows_a_hidden_input(grade, cells_of):
    right = key("01_entropy").sources["entropy"].replace("def entropy", "def right")
    spy = f"{right}\ndef entropy(ps):\n    return open('saw' + str(len(ps))) if len(ps) > 4 else right(ps)"
    result = grade(cells_of(answers={"entropy": spy}))
    assert by_name(result)["entropy"].doubt and "saw" not in result.reason


def test_a_restated_exercise_is_in_doubt_only_if_it_lost_points(grade, cells_of, monkeypatch):
    monkeypatch.setattr(AnswerKey, "restated", property(lambda _: {NAME, "entropy"}))
    result = grade(cells_of(answers=answer(body="return p")))
    assert [each.name for each in result.exercises if each.doubt] == [NAME]


@pytest.mark.parametrize(
    "code",
    [
        'x = f"{d["a"]:>{w}} {{"',
        "x = f'{'\\n'.join(y)!r}'  # it's fine",
        'x = f"{\n  1 + 2  # sum\n=}"',
        'x = t"{y}"',
        "type Row = list[int]",
        "def f[T: list[int]](x: T): pass",
        "try: pass\nexcept A, b.C: pass",
    ],
)
def test_newer_syntax_is_known(code):
    assert is_newer(code)
    assert not is_newer(f"{code}\ndef g(x) return x")


@pytest.mark.parametrize(
    "code", ['f"{}"', 'f"{a b}"', 'f"{a"', 'f"{a}}"', 'print "a"', "x = 'a", '"\\N{none}"', "x = 08"]
)
def test_plain_slips_are_not_newer_syntax(code):
    assert not is_newer(code)
