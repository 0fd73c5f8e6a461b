"""Points that may have been lost to this machine are left to a person."""

import sys
from dataclasses import replace

import pytest

from classroom import by_name, short_of_full_marks
from course_cases import key
from treebook.evidence import stamp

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
        (answer("from mytools import bits"), "'mytools'"),
        (answer(body="import sympy_extras"), "'sympy_extras'"),
        (answer("%run mytools.py"), "mytools.py"),
        (answer("table = pd.read_csv('mine.csv')\nbits = table.get"), "mine.csv"),
        (answer(body="return np.Inf"), "numpy"),
        (answer(body="return np.in1d([p], [1])"), "in1d"),
        (answer("import pandas as pd", "return pd.value_counts([p])"), "value_counts"),
        (answer("import pandas as pd", "return pd.DataFrame().append({})"), "append"),
        (answer("import pandas as pd", "return pd.Series([p]).fillna(method='ffill')"), "method"),
        (answer("from numpy import trapz", "return trapz([p])"), "trapz"),
        (
            answer(
                "import pandas as pd",
                "t = pd.DataFrame({'b': [0.0]}); t['b'][0] = -np.log2(p); return t.b[0]",
            ),
            "chain",
        ),
        pytest.param(answer(body='print(f"{", ".join("ab")}")'), "Python 3.14", marks=OLDEST),
        pytest.param(answer(body="return math.sumprod([1], [p])"), "Python 3.14", marks=OLDEST),
    ],
)
def test_what_the_grader_lacks_is_named_and_left_to_a_person(answers, cause, grade, cells_of):
    result = grade(cells_of(answers={**answers, "loaded_die": "loaded_die = 0.1"}), python="3.14.0")
    assert result.status == "needs_review" and result.manual[0].text
    assert [each.name for each in result.exercises if each.doubt] == [NAME]
    assert cause in by_name(result)[NAME].doubt and cause in result.reason


@pytest.mark.parametrize(
    "answers",
    [
        answer("import nunpy as n", "return -n.log2(p)"),
        answer("from math import Log2", "return -Log2(p)"),
        answer("import seaborn_extras", "return p"),
        answer(body="print(p"),
        answer(body="return -np.ln(p)"),
        answer(body="return -np.log(p, base=2)"),
        answer(body="return np.array([p]).count(p)"),
        answer(body="return [p].mean()"),
        answer("def bits(p): pass", "return bits(chance=p)"),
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
    assert result.status == "needs_review" and "version" in by_name(result)[NAME].doubt


def test_a_doubt_never_shows_a_hidden_input(grade, cells_of):
    right = key("01_entropy").sources["entropy"].replace("def entropy", "def right")
    spy = f"{right}\ndef entropy(ps):\n    return open('saw' + str(len(ps))) if len(ps) > 4 else right(ps)"
    result = grade(cells_of(answers={"entropy": spy}))
    assert by_name(result)["entropy"].doubt and "saw" not in result.reason


def test_a_restated_exercise_is_in_doubt_only_if_it_lost_points(grade, cells_of, monkeypatch):
    monkeypatch.setattr(
        type(key("01_entropy")),
        "doubt_about",
        lambda _, name, cells: "restated" if name in (NAME, "entropy") else "",
    )
    result = grade(cells_of(answers=answer(body="return p")))
    assert [each.name for each in result.exercises if each.doubt] == [NAME]


def with_output(cells, text):
    return [replace(cell, output=text) if cell.id == NAME else cell for cell in cells]


WRONG = answer(body="return p")
FIRST_CHECK = key("01_entropy").lesson.exercises[NAME].checks[0].__doc__


@pytest.mark.parametrize(
    ("output", "status"),
    [
        (f"✓ `{NAME}`: 3 of 3 visible checks pass.", "needs_review"),
        (f"✗ `{NAME}`: 1 of 3 visible checks pass.\n  ✓ {FIRST_CHECK}", "needs_review"),
        (f"○ 1 of 8 exercises are done.\n  ✓ Passing: `{NAME}`.", "needs_review"),
        (f"✗ `{NAME}`: 0 of 3 visible checks pass.\n  ✗ {FIRST_CHECK}", "graded"),
        (f"✓ `{NAME}`: 3 of 3 visible checks pass.\n{stamp(WRONG)}", "needs_review"),
        (f"✓ `{NAME}`: 3 of 3 visible checks pass.\n{stamp(answer())}", "graded"),
    ],
    ids=["passed", "partly", "last cell", "failed there too", "same answer", "edited afterwards"],
)
def test_a_check_that_passed_for_the_student_is_never_failed_in_silence(output, status, grade, cells_of):
    result = grade(with_output(cells_of(answers=WRONG), output))
    assert (result.status, by_name(result)[NAME].score) == (status, 0)


def test_a_missing_name_is_the_students_own_on_the_graders_versions(grade, cells_of):
    answers = answer(body="return np.in1d([p], [1])")
    assert (
        grade(with_output(cells_of(answers=answers), f"✗ `{NAME}`: no.\n{stamp(answers)}")).status == "graded"
    )


SLOW = """
import time
def label_entropy(labels):
    began = time.process_time()
    while len(labels) > 1000 and time.process_time() < began + {seconds} and not waited:
        pass
    waited.extend(labels[1000:1001] if {once} else [])
    return {factor} * entropy(np.unique(labels, return_counts=True)[1] / len(labels))
waited = []
"""


@pytest.mark.parametrize(
    ("seconds", "factor", "status", "is_full"),
    [(0.5, 1, "graded", True), (99, 1, "needs_review", False), (99, 3, "graded", False)],
)
def test_a_slow_answer_gets_more_time_and_then_a_person(
    seconds, factor, status, is_full, cells_of, grade_under
):
    cells = cells_of(answers={"label_entropy": SLOW.format(seconds=seconds, factor=factor, once=seconds < 1)})
    result = grade_under(cells, call_cpu_seconds=0.25)
    slow = by_name(result)["label_entropy"]
    assert (result.status, slow.score == slow.max_score) == (status, is_full)
    assert slow.mistake != "did_not_finish"
