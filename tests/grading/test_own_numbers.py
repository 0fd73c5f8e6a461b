"""Problems on a student's own numbers: what the handout shows, and how the answers are judged."""

import json
import re
from dataclasses import replace

import pytest
from IPython.core.interactiveshell import InteractiveShell

from classroom import cells_in, command
from course_cases import COURSE, ROOT, completed, course_in
from treebook import check, show_problem
from treebook.verdict import Verdict
from treebook_grader.grading.error_carried_forward import follow
from treebook_grader.grading.notebook import stored_result
from treebook_grader.grading.own_numbers import ShownProblems
from treebook_grader.policy.own_numbers_in_class import ClassNumbers
from treebook_grader.results import Grade, LessonResult, Receipt, Student
from treebook_grader.work import Cell
from typed_cells import displayed

STEM, NAME = "01_entropy", "own_entropy"
KEY, SEEDED = COURSE[STEM], COURSE.with_settings(seed=7302946158)[STEM]
POINTS = KEY.lesson.exercises[NAME].points
OLD = next(each for each in KEY.editions.values() if each.edition.format == 1)


def cells_of(id, key=KEY, without=()):
    return [cell for cell in cells_in(completed(key, id=id)) if cell.id not in without]


def answers(id, key=KEY):
    return {part: round(value, 3) for part, value in key.batch.problem_for(NAME, id).answers.items()}


def answer_source(name, values):
    return f"{name} = {json.dumps(values, indent=4)}"


def judged(cells, values, key=KEY):
    """Every exercise but the drawn one arrives with full marks."""
    key = key.for_notebook(cells)
    shown_problems = ShownProblems(key, cells)
    results = tuple(
        stored_result(
            each,
            verdict := shown_problems.judge(each, values) if each.kind.name == "own_numbers" else Verdict(1),
            verdict.doubt,
        )
        for each in key.lesson.automatic.values()
    )
    status = "needs_review" if any(each.doubt for each in results) else "graded"
    return LessonResult(
        STEM, status, key.lesson.max_score, exercises=results, own_numbers=shown_problems.record(results)
    )


def own(result):
    return next(each for each in result.automatic if each.name == NAME)


def as_a_class(results):
    grades = [Grade(Receipt(Student(id)), result) for id, result in results.items()]
    seen = ClassNumbers(grades)
    return {grade.receipt.student.id: seen.checked(grade).result for grade in grades}


def honest(*ids, key=KEY, grader=KEY):
    return {id: judged(cells_of(id, key), answers(id, key), grader) for id in ids}


def shown(id):
    return displayed(show_problem, NAME, KEY.batch.draw(NAME), names={"student_id": id})


def after_a_handout(folder):
    """The lesson, in a course that has handed it out."""
    (folder / "treebook.toml").write_text("seed = 0")
    command("handout", "out", "--lesson", STEM, "--standalone", cwd=folder)
    return course_in(folder)[STEM]


@pytest.mark.parametrize(
    ("typed", "id"), [("ann", "ann"), (" A nn\u200b", "ann"), (4101, "4101"), ("Żo", "żo")]
)
def test_the_kit_shows_the_problem_that_the_grader_judges(typed, id):
    assert shown(typed)["text/markdown"].endswith(KEY.batch.problem_for(NAME, id).question)


@pytest.mark.parametrize("typed", ["", " ", ..., None])
def test_without_an_id_the_kit_asks_for_one(typed):
    assert shown(typed).mood == "waiting" and "student_id" in shown(typed).advice


def test_check_says_the_same_of_right_and_wrong_numbers():
    right, wrong, partly = (
        displayed(check, NAME, names={"student_id": "ann", NAME: values})
        for values in (answers("ann"), answers("bo"), {**answers("ann"), "c": ...})
    )
    assert right == wrong and (right.mood, partly.mood) == ("waiting", "wrong")
    assert [line.label for line in partly.lines if not line.passed] == ["c"]


def test_the_handout_holds_neither_answers_nor_the_seed():
    files = {name.rpartition("/")[2]: content for name, content in SEEDED.kit_files.items()}
    assert "problems.py" not in files and json.loads(files["lesson.json"])["exercises"][NAME]["sealed"] == {}
    assert b"7302946158" not in b"".join(files.values()) + SEEDED.edition.as_json().encode()
    assert files["questions.json"] != KEY.kit_files["treebook/lessons/entropy/questions.json"]
    assert answers("ann") != answers("ann", SEEDED)


def test_a_slip_is_named_and_costs_once():
    problem = KEY.batch.problem_for(NAME, "ann")
    slip = {"a": problem.answers["a"] * 0.693147}
    result = own(judged(cells_of("ann"), {n: p.value for n, p in follow(problem.solve, slip).items()} | slip))
    assert (result.score, result.mistake, result.doubt) == (round(POINTS * 0.8, 2), "nats", "")
    assert "follows" in result.observation and problem.steps[0] in result.working


def test_a_decimal_comma_is_named_as_in_any_table():
    result = own(judged(cells_of("ann"), answers("ann") | {"e": [0, 5]}))
    assert (result.score, result.mistake) == (round(POINTS * 0.8, 2), "decimal_comma")


@pytest.mark.parametrize("number", [0, 1, -3, 1e300, float("nan")])
def test_one_number_everywhere_earns_nothing(number):
    result = own(judged(cells_of("ann"), dict.fromkeys("abcde", number)))
    assert (result.score, result.doubt) == (0, "")


def test_a_lost_seed_costs_nothing():
    results = as_a_class(honest("ann", "bo", key=SEEDED))
    assert [(each.status, own(each).score, own(each).flags) for each in results.values()] == 2 * [
        ("graded", POINTS, ())
    ]


@pytest.mark.parametrize(
    ("cells", "worked", "score"),
    [
        pytest.param(cells_of("bo"), answers("ann"), POINTS, id="id changed"),
        pytest.param(cells_of(""), answers("ann"), POINTS, id="id emptied"),
        pytest.param(cells_of("", without=["student_id"]), dict.fromkeys("abcde", 7), 0, id="no id, no fit"),
        pytest.param(
            cells_of("ann", without=[f"{NAME}_problem"]), answers("ann", SEEDED), None, id="no draw"
        ),
    ],
)
def test_work_on_an_unknown_problem_goes_to_a_person(cells, worked, score):
    result = judged(cells, worked)
    assert result.status == "needs_review" and own(result).doubt and score in (None, own(result).score)


def test_a_second_id_below_a_friends_goes_to_a_person():
    result = judged([*cells_of("ann"), Cell("code", "student_id = 'bo'")], answers("ann"))
    assert (result.status, own(result).score, result.own_numbers.typed_id) == ("needs_review", POINTS, "bo")


@pytest.mark.parametrize("stem", [key.stem for key in COURSE if key.drawn_names])
def test_three_right_parts_survive_a_mended_id(stem):
    key = COURSE[stem]
    [name] = key.drawn_names
    right = key.batch.problem_for(name, "anm").answers
    typed = {part: round(value if part in "abc" else 1.37 * value + 0.21, 3) for part, value in right.items()}
    before, after = (
        ShownProblems(key, cells_of(id, key)).judge(key.lesson.exercises[name], typed)
        for id in ("anm", "ann")
    )
    assert (before.score(5), before.doubt) == (3, "") and after.score(5) >= 3 and after.doubt


@pytest.mark.parametrize(
    ("typed", "is_flagged"),
    [
        *((id, False) for id in ("bo.lee", "BoLee", "bo_lee", "bo.lee@uni.edu", "42", "0000042", "Lee, Bo")),
        *((id, True) for id in ("bo.lee.", "bo..lee", "b.olee", "0bolee", "#42", "0" * 30 + "42", "4-2")),
    ],
)
def test_an_id_cannot_be_padded_to_pick_a_problem(typed, is_flagged):
    grade = Grade(Receipt(Student("0042", "Lee, Bo", "canvas", ("bo.lee@uni.edu",))), honest(typed)[typed])
    strangers = [Grade(Receipt(Student(id)), honest("x")["x"]) for id in "cdefgh"]
    for others in ([], strangers):
        assert bool(own(ClassNumbers([grade, *others]).checked(grade).result).flags) == is_flagged


def test_the_notebook_says_at_once_that_a_new_id_means_a_new_problem(capsys):
    shell = InteractiveShell.instance()

    def run(source):
        shell.run_cell(source).raise_error()
        return capsys.readouterr().out

    def is_complete():
        return run(f"print(ready({NAME!r}))").endswith("True\n")

    show = KEY.edition.cell(f"{NAME}_problem").source
    try:
        for source in (
            f"from treebook import begin, ready, show_problem; begin({KEY.stem!r})",
            "student_id = 'anm'",
            show,
        ):
            run(source)
        assert not run(answer_source(NAME, answers("anm"))) and is_complete()
        assert "`anm`" in run("student_id = 'ann'") and not run("pass")
        run(show), run(answer_source(NAME, answers("anm")))
        assert not is_complete()
        assert not run("student_id = ' Anm'") and is_complete()
        run("student_id = 'ann'"), run(answer_source(NAME, answers("ann")))
        assert is_complete()
    finally:
        InteractiveShell.clear_instance()


def test_missing_shared_and_foreign_ids_are_flagged():
    results = as_a_class(
        {
            **honest("ann", "0042"),
            "bo": honest("ann")["ann"],
            "cy": honest("cyy")["cyy"],
            "di": judged(cells_of(""), dict.fromkeys("abcde", ...)),
        }
    )
    named = {
        id: [re.findall(r"\b(?:ann|bo|cyy?|di)\b", flag) for flag in own(result).flags]
        for id, result in results.items()
    }
    assert named == {
        "ann": [["ann", "bo"]],
        "0042": [],
        "bo": [["ann", "ann"], ["ann", "ann"]],
        "cy": [["cyy"]],
        "di": [[]],
    }
    assert own(results["cy"]).score == POINTS


def test_a_notebook_of_another_year_goes_to_a_person():
    results = as_a_class(honest("ann", key=SEEDED, grader=SEEDED) | honest("bo", grader=SEEDED))
    assert [each.status for each in results.values()] == ["graded", "needs_review"]


@pytest.mark.parametrize("kinds", [("code",), ("markdown",), ("code", "markdown")])
def test_stripping_a_new_notebook_does_not_make_it_an_old_one(kinds):
    new_only = ("treebook_begin", "student_id", NAME, f"{NAME}_problem", f"{NAME}_answer")
    for key, cells in ((KEY, cells_of("ann", without=new_only)), (OLD, OLD.edition.cells)):
        kept = [
            replace(cell, id="") for cell in cells if cell.kind in kinds and "own numbers" not in cell.source
        ]
        assert KEY.for_notebook(kept).edition.format == key.edition.format


def test_a_script_of_two_functions_is_of_todays_edition():
    cells = [
        replace(KEY.edition.cell(f"{name}_answer"), source=KEY.sources[name], id="")
        for name in ("information_content", "entropy")
    ]
    assert KEY.for_notebook(cells) is KEY


def test_an_old_notebook_stands_only_in_a_class_that_was_handed_it(tmp_path):
    def statuses(results):
        return [each.status for each in as_a_class(results).values()]

    old = judged(OLD.edition.cells, None)
    assert old.max_score == KEY.lesson.max_score and NAME not in [each.name for each in old.automatic]
    assert statuses({"x": old, "y": old, **honest("ann")}) == ["graded"] * 3
    assert statuses({"x": old, **honest("ann", "bo")}) == ["needs_review", "graded", "graded"]
    assert statuses({"x": old}) == ["graded"]
    old = judged(OLD.edition.cells, None, after_a_handout(tmp_path))
    assert statuses({"x": old}) == ["needs_review"] and statuses({"x": old, "y": old}) == ["graded"] * 2


@pytest.mark.parametrize("name", ["label_entropy", NAME])
def test_an_exercise_that_may_never_have_been_set_is_in_doubt(name, tmp_path):
    def doubted(cells, key=KEY):
        key = key.for_notebook(cells)
        return [each for each in key.lesson.automatic if key.doubt_about(each, cells)]

    skipped = COURSE.with_settings(skip=(name,))[STEM].edition.cells
    assert doubted(skipped) == [name]
    assert doubted(cells_of("ann", without=(name, f"{name}_answer"))) == []
    assert doubted(skipped, after_a_handout(tmp_path)) == []


def test_it_can_be_skipped_or_given_other_points():
    skipped = COURSE.with_settings(skip=(NAME,))[STEM]
    assert not any(
        "student_id" in cell.source or "own numbers" in cell.source for cell in skipped.edition.cells
    )
    assert not any(name.endswith("questions.json") for name in skipped.kit_files)
    assert (
        own(judged(cells_of("ann"), answers("ann"), COURSE.with_settings(points={NAME: 9})[STEM])).score == 9
    )


def test_a_whole_notebook_is_graded_under_any_seed_and_a_mistyped_entry_costs_itself(grade_notebook):
    table = answer_source(NAME, answers("ann", SEEDED)).replace('"b": ', '"b": oops + ')
    coins = 'coin_entropies = {\n"fair coin": 1\n"0.7/0.3 coin": 0,881,\n"two-headed coin": 0,\n}'
    notebook = completed(SEEDED, {NAME: table, "coin_entropies": coins}, id="ann")
    result = grade_notebook(notebook, seed=SEEDED.settings.seed)
    lost = {each.name: each for each in result.automatic if each.score < each.max_score}
    assert {name: round(each.score / each.max_score, 2) for name, each in lost.items()} == {
        "coin_entropies": 0.67,
        NAME: 0.8,
    }
    assert "NameError" in lost[NAME].observation and lost["coin_entropies"].mistake == "decimal_comma"
    assert (result.status, result.own_numbers.typed_id) == ("graded", "ann")


def authors_lesson(folder, change=("", ""), **more):
    """The example of the manual."""
    manual = (ROOT / "docs" / "own-numbers.md").read_text(encoding="utf-8")
    prose, forms = re.search(r"````markdown\n(.*?)````.*?```python\n(.*?)```", manual, re.DOTALL).groups()
    files = {"lesson.md": f"# Neighbours\n\n{prose}", "answers.py": "", "problems.py": forms.replace(*change)}
    (folder / "lessons/neighbours").mkdir(parents=True)
    for name, text in (files | more).items():
        (folder / "lessons/neighbours" / name).write_text(text, encoding="utf-8")
    return course_in(folder, 'lessons = ["neighbours"]')


@pytest.mark.parametrize(
    ("helper", "mean_is_right", "status"),
    [
        ("from math import hypot  # A comment.", False, "graded"),
        ("def hypot(x, y): return x + y + 0.5", True, "needs_review"),
    ],
)
def test_a_batch_is_known_by_its_problems(tmp_path, helper, mean_is_right, status):
    def lesson(folder, source, remark):
        change = ("from math import hypot", f"from .lengths import hypot{remark}")
        return authors_lesson(folder, change, **{"lengths.py": source})["neighbours"]

    name, before = "own_distances", lesson(tmp_path / "before", "from math import hypot", "")
    typed = before.batch.problem_for(name, "ann").answers | ({} if mean_is_right else {"c": 99})
    after = lesson(tmp_path / "after", helper, "" if mean_is_right else "  # A comment.")
    result = ShownProblems(after, cells_of("ann", before)).judge(after.lesson.exercises[name], typed)
    assert bool(result.doubt) == (status == "needs_review")


@pytest.mark.parametrize("stem", [key.stem for key in COURSE if key.drawn_names])
def test_a_format_2_notebook_still_names_its_problem(stem):
    key, [name] = COURSE[stem], COURSE[stem].drawn_names
    [released] = [edition for edition in key.recorded if edition.format == 2]
    cells = [*released.cells, Cell("code", 'student_id = "ann"')]
    typed = key.batch.problem_for(name, "ann").answers | {"e": -77}
    shown_problems = ShownProblems(COURSE.with_settings(seed=5)[stem].for_notebook(cells), cells)
    result = shown_problems.judge(key.lesson.exercises[name], typed)
    assert (shown_problems.key.edition.format, result.score(5), result.doubt) == (2, 4, "")


def test_an_author_can_write_one(tmp_path):
    key = authors_lesson(tmp_path)["neighbours"]
    command("build", "--no-run", cwd=tmp_path)
    assert key.lesson.exercises["own_distances"].entries == ("a", "b", "c")
    assert b"Its neighbours are at" in key.kit_files["treebook/lessons/neighbours/questions.json"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            ("ADDED: sum(distances)", "ADDED: sum(distances) / 2"),
            "line 11: two_neighbours",
        ),
        (("hypot(x, y)", "hypo(x, y)"), "line 17: NameError"),
    ],
)
def test_an_authors_error_names_its_line(tmp_path, change, words):
    assert words in command("build", "--no-run", ok=False, cwd=authors_lesson(tmp_path, change).root)
