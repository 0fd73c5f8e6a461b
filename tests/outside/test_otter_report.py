"""What results.json says, and to whom."""

import json
import re
import zipfile

import pytest

from classroom import by_name, hand_in, with_cells
from course_cases import COURSE, completed, key
from course_settings import course_with, limits_table
from otter_route import build, grading_with, is_held, scores_in, zipped
from treebook_grader.outside.otter_route import grading, packing

STEM = "01_entropy"
WHOLE = json.dumps(completed(STEM))


@pytest.fixture(scope="module")
def autograder(tmp_path_factory):
    return build(tmp_path_factory.mktemp("zip"), STEM)


@pytest.fixture(scope="module")
def grade(autograder, tmp_path_factory):
    def grade(notebook=None, files=None, users=()):
        folder = tmp_path_factory.mktemp("upload") / "submission"
        folder.mkdir()
        folder.with_name("submission_metadata.json").write_text(json.dumps({"users": users}))
        if notebook:
            hand_in(folder / "work.ipynb", notebook)
        for name, content in (files or {}).items():
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return report_on(folder)

    # As in a container with less memory than the course allows.
    with grading_with(autograder, course_with(limits_table(memory_mb=268)).settings.limits) as report_on:
        yield grade


def before_publication(report):
    return report["output"], [test for test in report["tests"] if test["visibility"] == "visible"]


def for_staff(report):
    return "".join(test["output"] for test in report["tests"] if test["visibility"] == "hidden")


def test_hidden_outcomes_and_points_do_not_show_before_publication(grade):
    right = key(STEM).sources["entropy"]
    wrong_when_long = right.replace(
        "    possible =", "    if len(probabilities) > 4: return 0\n    possible ="
    )
    good, bad = grade(completed(STEM)), grade(completed(STEM, {"entropy": wrong_when_long}))
    assert bad["score"] < good["score"]
    assert before_publication(bad) == before_publication(good)
    assert not any({"score", "max_score"} & set(test) for test in before_publication(good)[1])
    assert good["stdout_visibility"] == "hidden"


def test_a_pasted_picture_leaves_room_for_the_words(grade):
    report = grade(completed(STEM, written=f"![plot](data:image/png;base64,{'QUJD' * 9_000})\n\nMy words."))
    answer = before_publication(report)[1][-1]
    assert answer["output"].endswith(")\n\nMy words.") and len(answer["output"]) < 100


def test_students_text_is_plain_storable_and_bounded(grade):
    written = "<img src=x onerror=alert(1)> \0 \ud800 " + "long " * 100_000
    report = grade(with_cells(completed(STEM, written=written), "raise ValueError('<b>\\0')"))
    assert {report[f"{part}_format"] for part in ("output", "test_output", "test_name")} == {"text"}
    assert not any(name.endswith("format") for test in report["tests"] for name in test)
    answer = before_publication(report)[1][-1]
    assert answer["output"].startswith("<img src=x onerror=alert(1)>")
    assert "score" not in answer
    stored = json.dumps(report, ensure_ascii=False).encode()
    assert b"\\u0000" not in stored
    assert len(stored) < 50_000


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({}, "No notebook"),
        ({"01_entropy.pdf": "%PDF-1.7"}, "PDF"),
        ({"cut.ipynb": WHOLE[: len(WHOLE) // 2]}, "cut.ipynb: "),
        ({"01_entropy.ipynb": json.dumps(completed("00_start"))}, "00_start"),
    ],
)
def test_work_that_cannot_be_graded_says_so_at_once(grade, files, reason):
    report = grade(files=files)
    _, [first] = before_publication(report)
    assert is_held(report) and reason in first["output"]


def test_the_lessons_notebook_is_found_in_a_zip_among_others(grade, tmp_path):
    inside = {"course/mine.ipynb": WHOLE, "course/00_start.ipynb": json.dumps(completed("00_start"))}
    report = grade(files={"all.zip": zipped(tmp_path / "all.zip", inside).read_bytes()})
    assert "all.zip/course/mine.ipynb" in report["output"]
    assert all(test["status"] == "passed" for test in report["tests"])


def test_points_lost_to_the_containers_memory_are_held(grade):
    greedy = (
        key(STEM).sources["entropy"].replace("    possible =", "    np.empty(70_000_000)\n    possible =")
    )
    report = grade(completed(STEM, {"entropy": greedy}))
    assert is_held(report) and "268 MB" in for_staff(report)


@pytest.mark.parametrize(
    ("stated", "limit"), [("max", 268), (2**63 - 4096, 268), (1024 << 20, 524), (2 << 30, 1024)]
)
def test_the_memory_limit_fits_the_container(stated, limit, tmp_path, monkeypatch):
    (tmp_path / "memory.max").write_text(f"{stated}\n")
    monkeypatch.setattr(grading, "MEMORY_FILES", [tmp_path / "absent", tmp_path / "memory.max"])
    assert (
        grading.fitted(COURSE.settings.limits) == course_with(limits_table(memory_mb=limit)).settings.limits
    )


def test_a_zip_made_on_a_mac_still_asks_for_the_linux_libraries(monkeypatch):
    installed = packing._installed
    monkeypatch.setattr(
        packing, "_installed", lambda name: installed(name.replace("pyseccomp", "not-installed"))
    )
    assert any(line.startswith("pyseccomp>=") for line in packing.pinned_requirements())


def test_work_in_doubt_is_held_with_its_cause_and_the_students_own_files_are_used(grade, grade_notebook):
    notebook = completed(STEM, {"entropy": "from mytools import entropy"})
    report = grade(notebook)
    assert (report["score"], scores_in(report)) == (0, {})
    assert is_held(report) and " entropy" in report["output"]
    assert "mytools" in str(before_publication(report)) and "label_entropy: " in for_staff(report)
    doubt = by_name(grade_notebook(notebook))["entropy"].doubt
    to_student = [
        report["output"],
        *(test["output"] for test in report["tests"] if test["visibility"] != "hidden"),
    ]
    assert doubt and doubt in for_staff(report) and doubt not in "".join(to_student)
    assert report["extra_data"]["treebook"]["reason"] not in "".join(to_student)
    tools = "from math import log2\ndef entropy(ps): return -sum(p * log2(p) for p in ps if p)"
    assert grade(notebook, {"mytools.py": tools})["score"] == key(STEM).lesson.max_score


def test_a_doubt_does_not_give_away_a_hidden_outcome(grade):
    hidden_only = "    if len(probabilities) > 4: import mytools\n    possible ="
    bad = grade(
        completed(STEM, {"entropy": key(STEM).sources["entropy"].replace("    possible =", hidden_only)})
    )
    assert bad["extra_data"]["treebook"]["status"] == "needs_review" and re.search(
        r"(?m)^entropy: .*\d\. \w", for_staff(bad)
    )
    assert before_publication(bad) == before_publication(grade(completed(STEM)))


def test_a_zip_holds_no_other_lessons_answers_tests_or_checks(autograder, tmp_path):
    names, forest = (
        zipfile.ZipFile(each).namelist() for each in (autograder, build(tmp_path, "09_forest_regression"))
    )
    assert len(set(names)) == len(names)
    lessons = {name.split("/")[2] for name in names if name.startswith("staff/treebook_solutions/")}
    assert {name for name in lessons if not name.endswith(".py")} == {"entropy"}
    assert {name.split("/")[3] for name in names if "/treebook/lessons/" in name} == {
        "__init__.py",
        "entropy",
    }
    assert not [name for name in names if "forest" in name or "/study/" in name]
    assert {"staff/treebook_solutions/forest_cases.py", "kit/treebook/forest_checks.py"} <= set(forest)


def test_own_numbers_are_judged_only_after_publication_and_a_strangers_id_is_flagged(grade):
    [name] = key(STEM).drawn_names
    guess = dict.fromkeys(key(STEM).lesson.exercises[name].entries, 123.0)
    users = [{"email": "ada@example.org", "name": "Ada"}]
    right = grade(completed(STEM, id="ada"), users=users)
    wrong = grade(completed(STEM, {name: f"{name} = {guess}"}, id="bo"), users=users)
    assert scores_in(wrong)[name] == 0 < scores_in(right)[name]
    assert str(before_publication(wrong)).replace("`bo`", "`ada`") == str(before_publication(right))
    assert re.search(rf"{name} .*\bbo\b", for_staff(wrong)) and not for_staff(right)
    assert "student_id" in str(before_publication(grade(completed(STEM, id=""))))
