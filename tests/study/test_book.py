"""The book, used in a real browser with no network."""

import json
import re
import shutil
from math import prod

import ipywidgets
import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from classroom import command
from course_cases import COURSE, course_in
from own_lessons import STEM, own_course
from treebook.explorers.frame import slider
from treebook.panels import with_code
from treebook_grader.building.book.chapters import Chapter
from treebook_grader.building.book.frames import MOST_FRAMES, stops_of
from typed_cells import checked

HUFFMAN = "02_huffman"
MORE = r"""
## Far out

An **orbit** is the path of a planet. Its out-of-plane tilt is small, unlike a tree in `02_huffman`.

$$\text{the length of a year} = \text{the distance from the Sun}^{3/2} \times \text{one year} + 0 \times 1234$$

```python
import matplotlib.pyplot as plt

from treebook.explorers.frame import explore, slider

explore(lambda a, b: plt.figure(figsize=(1, 1), label=f"{a} and {b}"), slider("a", 1, 3, 2), slider("b", 5, 6, 6))
```
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teaching")
    own_course(folder)
    with (folder / "lessons" / STEM / "lesson.md").open("a") as lesson:
        lesson.write(MORE)
    return course_in(folder, f"lessons = {[HUFFMAN, STEM]}")


def lessons_named(printed):
    """The command names a lesson when it has to run it, and in each warning."""
    return sorted(re.findall(rf"\b(?:{HUFFMAN}|{STEM})\b", printed))


@pytest.fixture(scope="module")
def book(course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    assert lessons_named(command("book", folder, cwd=course.root)) == [HUFFMAN, STEM]
    return folder


@pytest.fixture
def visit(book, browser):
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("requestfailed", lambda request: "ABORTED" in request.failure or faults.append(request.url))

    def visit(name):
        page.goto((book / f"{name}.html").as_uri())
        return page

    yield visit
    page.close()
    assert not faults


def test_a_choice_is_judged_and_remembered_and_hints_come_one_at_a_time(visit):
    page = visit(HUFFMAN)
    box = page.locator("[data-name=spot_the_prefix_code]")
    for shown in (1, 2, 3):
        expect(box.locator(".hint:visible")).to_have_count(shown)
        box.locator(".hint summary").nth(shown - 1).click()
    for letter, mood in (("a", "wrong"), ("c", "right")):
        box.locator(f"[value={letter}]").check()
        page.keyboard.press("Enter")
        expect(box.locator(f".verdict.{mood}")).to_be_visible()
    expect(box.locator(".reasons")).to_be_hidden()
    page.reload()
    expect(box).to_have_class("exercise done")
    expect(visit("index").locator(f"[id='{HUFFMAN}'] .tally")).to_contain_text("1 of ")


def test_another_problem_has_other_numbers_and_its_own_working(visit):
    box = visit(HUFFMAN).locator("[data-name=own_code]")
    first = box.locator(".question").inner_text()
    box.locator(".another").click()
    assert box.locator(".question").inner_text() != first and "|" not in first
    box.locator(".answer > summary").click()
    results = box.locator(".working p > strong:last-child").all_inner_texts()
    for field, result in zip(box.locator(".entry input").all(), results, strict=True):
        field.fill(result.replace(".", ","))
    field.press("Enter")
    expect(box.locator(".verdict.right")).to_be_visible()


def test_an_instructors_explorer_shows_the_frame_of_each_position(visit):
    page = visit(STEM)
    picture = page.locator(".explorer img")
    expect(picture).to_have_attribute("alt", "2 and 6")
    for name, key, frame in (
        ("a", "End", "3 and 6"),
        ("b", "ArrowLeft", "3 and 5"),
        ("a", "Home", "1 and 5"),
    ):
        page.get_by_role("slider", name=name).press(key)
        expect(picture).to_have_attribute("alt", frame)
    assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0


def test_an_instructors_lesson_has_links_a_glossary_a_search_and_a_notebook(visit, book):
    page = visit(STEM)
    assert "Jupiter" in page.inner_text("article") and "ready" not in page.text_content("article")
    expect(page.locator(f"article a[href='{HUFFMAN}.html']")).to_have_count(1)
    notebook = nbformat.read(book / page.locator("a[download]").first.get_attribute("href"), 4)
    assert notebook.metadata.treebook.lesson == STEM
    page.locator("a.term", has_text="orbit").click()
    expect(page.locator(":target math").first).to_be_visible()
    page.locator("[name=q]").fill("out-of-plane")
    page.keyboard.press("Enter")
    expect(page.locator("#results mark")).to_have_text(["out-of-plane"] * 2)
    assert page.locator(f"#results a[href='{STEM}.html#far-out']").count() == 1


def test_a_formula_breaks_only_on_a_phone_and_no_page_is_too_wide(visit):
    page = visit(STEM)
    last_top = (
        "pieces => pieces.at(-1).getBoundingClientRect().top - pieces[0].getBoundingClientRect().bottom"
    )
    assert page.locator("div.math math").evaluate_all(last_top) < 0
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.locator("div.math math").evaluate_all(last_top) >= 0
    for name in ("index", "glossary-a-z", STEM, HUFFMAN):
        assert visit(name).evaluate("document.documentElement.scrollWidth") <= 390
    expect(page.locator(".cut > pre[tabindex='0']:visible").first).to_be_visible()


def test_a_second_build_runs_nothing_and_drops_a_lesson_that_has_left(course, book, tmp_path):
    shutil.copytree(book, tmp_path, dirs_exist_ok=True)
    (tmp_path / "mine.html").touch()
    (course.root / "fewer.toml").write_text(f"lessons = {[HUFFMAN]}")
    assert not lessons_named(command("book", tmp_path, "--settings", "fewer.toml", cwd=course.root))
    assert not list(tmp_path.rglob(f"{STEM}*")) and (tmp_path / "mine.html").exists()
    assert not (course.root / "handed-out").exists()


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert str(tmp_path) in command("book", tmp_path, ok=False, cwd=tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"


@pytest.fixture(scope="module")
def judging_page(browser, book):
    page = browser.new_page()
    page.add_script_tag(path=book / "static" / "numbers.js")
    return page


def test_the_page_judges_every_table_and_known_slip_as_the_notebook_does(judging_page):
    chapters = [Chapter(key, COURSE.stems, []) for key in COURSE]
    tasks = [(chapter.key, block["task"]) for chapter in chapters for block in chapter.exercises]
    fixed = [(key, task) for key, task in tasks if task["kind"] == "numbers"]
    assert fixed
    for key, task in fixed:
        exercise, problem = key.lesson.exercises[task["name"]], task["problems"][0]
        right = getattr(key.reference, exercise.name)
        is_table, names = isinstance(right, dict), [entry["name"] for entry in problem["entries"]]
        ways = [right, *(way for mistake in key.mistakes.of(exercise.name) for way in mistake.ways)]
        answers = [
            [round(float(value) + off, places) for value in ((right | way).values() if is_table else [way])]
            for way in ways
            for off, places in ((0, 4), (0, 2), (0.00123, 6), (0.00171, 6), (-0.00063, 6))
        ]
        typed = [dict(zip(names, map(str, numbers), strict=True)) for numbers in answers]
        judged = judging_page.evaluate("([p, all]) => all.map(each => judge(p, each))", [problem, typed])
        for numbers, page in zip(answers, judged, strict=True):
            review = checked(exercise.name, {exercise.name: numbers if is_table else numbers[0]})
            passed = [line.passed for line in review.lines] or [review.passed]
            assert [state == "right" for state in page["states"].values()] == passed, (exercise.name, numbers)
            known = {mistake.advice for mistake in key.mistakes.of(exercise.name)}
            assert {with_code(advice) for advice in known if advice in review.advice.text} == {
                each["text"] for each in page["advice"]
            } & set(map(with_code, known)), (exercise.name, numbers)


def test_the_page_reads_numbers_and_sums_and_nothing_else(judging_page):
    read = {
        " 0,25 ": 0.25,
        "−.5": -0.5,
        "3 / 8": 0.375,
        "-2^2": -4,
        "LOG2(8)×(1+1)": 6,
        "1e-3": 0.001,
        "25%": 0.25,
    }
    refused = ["", "1 2", "1/0", "(1", "ln 2", "alert(1)", "constructor", "1,000.5", "2+"]
    values = judging_page.evaluate("all => JSON.stringify(all.map(evaluate))", [*read, *refused])
    assert json.loads(values) == [*read.values(), *[None] * len(refused)]


@pytest.mark.parametrize("stem", COURSE.stems)
def test_a_supplied_lesson_keeps_its_exercises_and_loses_its_plumbing(stem):
    chapter = Chapter(COURSE[stem], COURSE.stems, [])
    tasks = [block["task"] for block in chapter.exercises]
    assert [task["name"] for task in tasks if task["kind"] != "written"] == COURSE[stem].names
    assert all(task["options"].keys() == task["reasons"].keys() for task in tasks if task["kind"] == "choice")
    blocks = [block for section in chapter.sections for block in section.blocks]
    text = " ".join(block.get("text") or block.get("code", "") for block in blocks)
    assert not re.findall(
        r"(?i)ready\(|`check|hint\(|instructor|your id\b|th(?:is|e) cell|hidden test|\[\[\w+:", text
    )
    assert chapter.needs or stem == COURSE.stems[0]


@given(st.lists(st.tuples(st.integers(1, 300), st.floats(0, 1)), min_size=1, max_size=4))
def test_an_explorer_has_few_enough_frames_and_starts_where_the_notebook_does(ranges):
    controls = [slider("n", 0, high, round(high * start)) for high, start in ranges]
    controls += [ipywidgets.Checkbox(), ipywidgets.Dropdown(options=[("one", 1), ("two", 2)])]
    stops = stops_of(controls)
    assert prod(map(len, stops)) <= MOST_FRAMES and stops[-2:] == [[False, True], [1, 2]]
    assert all(
        each.value in values and values == sorted(set(values))
        for each, values in zip(controls, stops, strict=True)
    )
