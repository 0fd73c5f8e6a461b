"""nbgrader's real commands, in a course that the instructor already had."""

import csv
import json
import re
import shutil
from copy import deepcopy
from html import unescape
from types import SimpleNamespace

import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_notebook, new_output

from classroom import by_name
from course_cases import completed, key
from nbgrader_route import Course, enter_mark
from treebook_grader.cli import main

STEM, WRITTEN = "01_entropy", "entropy_written"
FILE = f"{STEM}.ipynb"
MARKUP = "</pre><script>alert(1)</script><img src=x onerror=alert(2)> ![a](b) $x$"
OWN_CONFIG = "c = get_config()\nc.LateSubmissionPlugin.penalty_method = 'zero'"
SLIP = key(STEM).mistakes.of("entropy")[0]
WRONG = key(STEM).wrong_source("entropy", SLIP.ways[0])
LACKING = completed(STEM, {"entropy": "from mytools import entropy"})


def hand_in(course, student, files, assignment=STEM, when="2030-01-01 10:00:00 UTC"):
    folder = course.root / "submitted" / student / assignment
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in {**files, "timestamp.txt": when, "submission_secret.txt": student}.items():
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))


def own_assignment():
    notebook = new_notebook(metadata=completed(STEM).metadata.copy())
    del notebook.metadata["treebook"]
    for name, source, more in (
        ("answer", "### BEGIN SOLUTION\nx = 2\n### END SOLUTION", {"solution": True, "grade": False}),
        ("test", "assert x == 2", {"solution": False, "grade": True, "points": 5}),
    ):
        nbgrader = {"grade_id": name, "locked": False, "task": False, "schema_version": 3, **more}
        notebook.cells.append(new_code_cell(source, metadata={"nbgrader": nbgrader}))
    return notebook


def accidents(course):
    pasted, stripped, markup = completed(STEM), completed(STEM), completed(STEM, written=MARKUP)
    pasted.cells += [deepcopy(cell) for cell in pasted.cells if cell.id.startswith("entropy")]
    for node in (stripped, *stripped.cells):
        node.metadata.clear()
    cell = next(cell for cell in markup.cells if cell.id == "entropy_answer")
    cell.source += f"\n    # {MARKUP}"
    cell.outputs = [new_output("display_data", {"text/html": MARKUP})]
    markup.cells.append(new_code_cell(f"raise ValueError({MARKUP!r})"))
    nosy = f"def entropy(probabilities):\n    raise ValueError(open({str(course.root / 'treebook.toml')!r}).read())"
    return {
        "pasted": {FILE: pasted},
        "stripped": {FILE: stripped},
        "script": {
            "work.py": "\n\n".join(key(STEM).sources[name] for name in ("information_content", "entropy"))
        },
        "truncated": {FILE: json.dumps(completed(STEM))[:9000]},
        "lacking": {FILE: LACKING},
        "markup": {FILE: markup, "page.html": MARKUP},
        "nosy": {FILE: completed(STEM, {"entropy": nosy}, written="")},
    }


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("week"), STEM)
    (course.root / "source" / "ps1").mkdir(parents=True)
    nbformat.write(own_assignment(), course.root / "source" / "ps1" / "one.ipynb")
    (course.root / "nbgrader_config.py").write_text(OWN_CONFIG)
    course.release()
    course.run("generate_assignment", "*", "--force")
    course.run("db", "assignment", "add", STEM, "--duedate", "2099-01-01 00:00:00 UTC")
    course.submit("renamed", {"mine.ipynb": json.dumps(completed(STEM, {"entropy": WRONG})).encode()})
    course.run("collect", STEM)
    for student, files in accidents(course).items():
        hand_in(course, student, files)
    hand_in(course, "late", {FILE: completed(STEM, written="")}, when="2099-02-01 00:00:00 UTC")
    hand_in(course, "pasted", {"one.ipynb": own_assignment()}, "ps1")
    course.run("db", "student", "add", "absent")
    log = course.run("autograde", "*")
    scores = course.scores()

    enter_mark(course.root, "renamed", STEM, WRITTEN, 1.5, comment="Give the numbers too.")
    enter_mark(course.root, "stripped", STEM, WRITTEN, 2)
    enter_mark(course.root, "renamed", STEM, "information_content", 0.5, extra=0.25)
    hand_in(
        course, "stripped", {FILE: completed(STEM, written="Second thoughts.")}, when="2030-01-02 10:00:00"
    )
    course.run("autograde", STEM)
    course.run("autograde", STEM, "--student", "renamed", "--force")
    course.run("generate_feedback", STEM)
    course.run("release_feedback", STEM)
    out = course.folder / "graded"
    graded = CliRunner().invoke(
        main, ["grade", str(course.root / "submitted"), "--out", str(out), "--workers=1"]
    )
    assert graded.exit_code == 0, graded.output
    return SimpleNamespace(course=course, log=log, scores=scores, export=course.export(), out=out)


def table(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def feedback(week, student):
    return (week.course.root / "feedback" / student / STEM / f"{STEM}.html").read_text()


def test_accidents_get_the_scores_that_treebook_grade_gives(week):
    ours = {
        (row["student"], row["exercise"]): float(row["score"])
        for row in table(week.out / "exercises.csv")
        if row["student"] != "lacking"
    }
    assert ours.pop(("renamed", "information_content")) == 0.75
    assert {
        place: score
        for place, score in week.scores.items()
        if place != ("renamed", "information_content") and place[0] != "lacking"
    } == ours
    full = key(STEM).lesson.exercises["entropy"].points
    assert [week.scores[student, "entropy"] for student in ("pasted", "stripped", "markup")] == [full] * 3
    assert week.scores["script", "information_content"] > 0
    assert week.scores["renamed", "entropy"] < full


def test_export_has_a_score_only_where_it_is_final(week):
    final = {student for student, row in week.export.items() if row["score"]}
    assert final == {"renamed", "script", "nosy", "late"}
    assert week.export["truncated"]["raw_score"] == week.export["absent"]["raw_score"] == ""
    assert re.search(r"truncated .*\(truncated\)", week.log)
    assert float(week.export["late"]["score"]) == 0 < float(week.export["late"]["raw_score"])


def test_marks_from_the_course_reach_our_reports(week):
    rows = {row["student"]: row for row in table(week.out / "grades.csv") if row["lesson"] == STEM}
    assert rows["renamed"]["written_score"] == "1.5"
    assert float(rows["renamed"]["final_score"]) == float(week.export["renamed"]["score"])
    assert "Give the numbers too." in (week.out / "feedback" / "renamed" / f"{STEM}.html").read_text()
    assert (rows["stripped"]["written_score"], rows["stripped"]["final_score"]) == ("2", "")
    assert re.search("changed.*marked", feedback(week, "stripped"))


def test_the_instructors_own_assignment_and_config_are_left_alone(week):
    root = week.course.root
    assert (root / "nbgrader_config.py").read_text().startswith(OWN_CONFIG + "\n")
    assert "YOUR CODE HERE" in (root / "release" / "ps1" / "one.ipynb").read_text()
    own = {
        row["student_id"]: row["score"] for row in table(root / "grades.csv") if row["assignment"] == "ps1"
    }
    assert (own["pasted"], own["absent"]) == ("5.0", "0.0")


def test_a_student_who_renamed_the_notebook_fetches_advice_and_comment(week):
    page = unescape(week.course.fetch_feedback("renamed").read_text())
    assert SLIP.advice in page
    assert "Give the numbers too." in page
    assert "not your grade yet" not in page
    assert "not your grade yet" in feedback(week, "truncated")


def test_a_student_learns_why_a_file_was_not_read_and_only_staff_why_a_score_is_in_doubt(
    week, grade_notebook
):
    doubt = max(re.findall(r"[\w ]+", by_name(grade_notebook(LACKING))["entropy"].doubt), key=len)
    for student, reason, is_told in [("truncated", "(truncated)", True), ("lacking", doubt, False)]:
        sheet = (week.course.root / "autograded" / student / STEM / FILE).read_text()
        assert (reason in unescape(sheet), reason in unescape(feedback(week, student))) == (True, is_told)


def test_the_rubric_is_for_the_marker_alone(week):
    root = week.course.root
    assert "Model answer" in (root / "autograded" / "pasted" / STEM / FILE).read_text()
    sent = [path for name in ("release", "feedback") for path in (root / name).rglob("*") if path.is_file()]
    assert len(sent) > 20
    assert [path for path in sent if re.search(rb"Model answer|Half the points", path.read_bytes())] == []


def test_students_markup_stays_text_and_their_code_cannot_read_the_course(week):
    page = feedback(week, "markup")
    assert unescape(page).count(MARKUP) >= 2
    assert not re.search(r"<script>alert|<img[^>]*src=\W?[xb]\b", page)
    assert list(week.course.root.glob("autograded/*/*/*.html")) == []
    assert "PermissionError" in feedback(week, "nosy")


def test_without_our_hook_nbgrader_neither_runs_the_code_nor_shows_the_rubric(week, tmp_path):
    bare = Course(tmp_path, STEM)
    shutil.copytree(
        week.course.root, bare.root, ignore=shutil.ignore_patterns("feedback", "nbgrader_config.py")
    )
    bare.run("generate_feedback", STEM, "--student", "late", fails=True)
    assert list(bare.root.glob("feedback/**/*.html")) == []
    assert "treebook-is-not-loaded" in bare.run("autograde", STEM, "--student", "late", "--force", fails=True)


def test_scores_from_before_a_change_of_points_are_not_exported(week, tmp_path):
    course = Course(tmp_path, STEM)
    shutil.copytree(week.course.root, course.root)
    with (course.root / "treebook.toml").open("a") as file:
        file.write(f"[points]\n{WRITTEN} = 4\n")
    course.run("autograde", STEM, "--student", "renamed", "--force")
    final = {student: float(row["score"]) for student, row in course.export().items() if row["score"]}
    assert final == {"renamed": float(week.export["renamed"]["score"]) + 1.5}


def test_an_override_that_a_regrade_rises_above_is_held_until_it_is_entered_again(week, tmp_path):
    course = Course(tmp_path, STEM)
    shutil.copytree(week.course.root, course.root)
    settings, full = course.root / "treebook.toml", key(STEM).lesson.points["entropy"]
    before = settings.read_text()

    def regrade(share):
        settings.write_text(f"near_miss_share = {share}\n{before}")
        course.run("autograde", STEM, "--student", "renamed", "--force")
        return course.scores()["renamed", "entropy"]

    override = regrade(0) + 0.25
    enter_mark(course.root, "renamed", STEM, "entropy", override)
    assert override < regrade(0.9) == pytest.approx(0.9 * full)
    assert course.export()["renamed"]["score"] == ""
    sheet = (course.root / "autograded" / "renamed" / STEM / FILE).read_text()
    # The override that lowered information_content stands, as its automatic score did not move.
    assert re.findall(r"changed[^`]*\*\* (`[^.]*)\.", sheet) == ["`entropy`"]
    enter_mark(course.root, "renamed", STEM, "entropy", full)
    gain = full - week.scores["renamed", "entropy"]
    assert float(course.export()["renamed"]["score"]) == float(week.export["renamed"]["score"]) + gain


def test_validate_works_from_the_released_kit_alone(week, tmp_path):
    course = week.course
    work = course.fetch("validating")
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "class NotInstalled:\n"
        "    def find_spec(self, name, path=None, target=None):\n"
        "        if name.startswith('treebook') and not path and not os.path.isdir(name):\n"
        "            raise ModuleNotFoundError(name)\n"
        "sys.meta_path.insert(0, NotInstalled())\n"
    )
    (work / "treebook" / "__init__.py").open("a").write("\nopen('kit-was-imported', 'w').close()\n")

    def failures(changes):
        notebook = nbformat.read(course.root / "release" / STEM / FILE, 4)
        answers = {cell.id: cell.source for cell in completed(STEM, changes).cells}
        # The cells that only draw take most of the time, and validate ignores their outcome.
        notebook.cells = [
            cell
            for cell in notebook.cells
            if cell.metadata.get("nbgrader") or re.search("import|student_id", cell.source)
        ]
        for cell in notebook.cells:
            cell.source = answers[cell.id]
        nbformat.write(notebook, work / FILE)
        printed = course.run(
            "validate", str(work / FILE), student="validating", environment={"PYTHONPATH": str(tmp_path)}
        )
        return re.findall(r'failed:\s+check\("(\w+)"\)', printed), printed

    failed, printed = failures({"entropy": WRONG, "information_content": None})
    assert {"entropy", "information_content"} <= set(failed)
    assert SLIP.advice in " ".join(printed.split())
    noisy = key(STEM).sources["entropy"].replace("    return", "    np.log2(0.0)\n    return")
    [drawn] = key(STEM).drawn_names
    guess = dict.fromkeys(key(STEM).lesson.exercises[drawn].entries, 123.0)
    assert "Success!" in failures({"entropy": noisy, drawn: f"{drawn} = {guess}"})[1]
    assert (work / "kit-was-imported").exists()
