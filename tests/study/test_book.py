import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from own_lessons import STEM, own_course
from treebook_grader.building.book import write_book
from treebook_grader.course.loading import Course
from treebook_grader.errors import UserError
from treebook_grader.settings import Settings

PATIENCE_MS = 150_000


def test_the_book_has_navigation_maths_and_search_without_a_network(tmp_path):
    assert write_book(tmp_path, Course(Settings(lessons=["00_start", "01_entropy"]))) == []
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium") or playwright.chromium.executable_path
        if not Path(chromium).exists():
            pytest.skip("Chromium is not installed.")
        page = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
        page.set_default_timeout(PATIENCE_MS)
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "index.html").as_uri())
        page.locator(".sidebar-tree").get_by_text("how uncertain is a coin").click()
        expect(page.locator("mjx-container svg").first).to_be_visible(timeout=PATIENCE_MS)
        assert page.locator(".cell_output img").count() >= 4
        alts = [image.get_attribute("alt") for image in page.locator(".cell_output img").all()]
        assert any("entropy (bits) against probability of heads" in alt for alt in alts)
        assert not any(".png" in alt for alt in alts)
        page.wait_for_load_state()
        page.locator("input.sidebar-search").fill("thermodynamics")
        page.keyboard.press("Enter")
        expect(page.locator("ul.search li a")).to_contain_text(["(Entropy)"], timeout=PATIENCE_MS)
        page.locator("ul.search li a").click()
        expect(page.locator("section:target")).to_contain_text("thermodynamics", timeout=PATIENCE_MS)
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert all(url.startswith("file:") for url in requests)


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(UserError, match="holds other files"):
        write_book(tmp_path, Course())
    assert (tmp_path / "index.html").read_text() == "mine"


def test_an_instructors_lesson_is_run_for_the_book(tmp_path):
    run = []
    assert write_book(tmp_path / "book", own_course(tmp_path / "teaching"), run.append) == []
    page = (tmp_path / "book" / f"{STEM}.html").read_text()
    assert run == [STEM] and "Jupiter" in page and "_images/" in page
    assert "coin" not in (tmp_path / "book" / "index.html").read_text()
