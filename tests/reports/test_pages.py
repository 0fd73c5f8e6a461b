"""The class report and a feedback page in a real browser, with hostile text in every place a student can write."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classroom import hand_in, mistaken, rows, with_cells
from course_cases import completed
from folders import run
from treebook_grader.reports.tables import as_text

STEM = "01_entropy"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.mark.xdist_group("browser")
def test_the_report_leads_to_feedback_and_students_text_stays_text(browser, tmp_path):
    hostile = completed(
        STEM, {"entropy": f"def entropy(p):\n    raise ValueError('`</code>{MARKUP}`')"}, MARKUP
    )
    hand_in(tmp_path / "class" / f"=1+1 #{MARKUP}.ipynb", with_cells(hostile, f"raise KeyError('{MARKUP}')"))
    copied = completed(STEM, {"entropy": mistaken(STEM, "entropy", "nats")})
    hand_in(tmp_path / "class" / "first.ipynb", copied)
    (tmp_path / "class" / "third.ipynb").write_text("%PDF-1.7")
    run(f"grade {tmp_path}/class --out {tmp_path}/out")
    run(f"grade {hand_in(tmp_path / 'later' / 'second.ipynb', copied)} --out {tmp_path}/out")
    assert rows(tmp_path / "out" / "grades.csv")[0]["student"].startswith("'=1+1")
    (pair,) = rows(tmp_path / "out" / "similar.csv")
    assert (pair["student_a"], pair["student_b"], pair["lesson"]) == ("first", "second", STEM)
    assert "second" not in (tmp_path / "out" / "feedback" / "first" / f"{STEM}.html").read_text("utf-8")

    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.resource_type))
    page.goto((tmp_path / "out" / "report.html").as_uri())
    assert "PDF" in page.locator("tr", has_text="third").first.inner_text()
    assert (
        page.locator(".topics > li", has=page.locator('[data-find-too^="nats "]'))
        .locator(".count strong")
        .inner_text()
        == "2"
    )
    assert page.locator("img").count() == 0
    page.click('a[href="similar.html"]')
    assert "identical" in page.locator("section", has_text="second").inner_text()
    page.go_back()
    page.click(".scores summary")
    page.get_by_role("link", name="=1+1").last.click()
    page.wait_for_selector("#entropy")
    assert page.locator("main").inner_text().count(MARKUP) >= 5
    assert page.locator("img").count() == 0 and set(requests) == {"document"}


@given(st.text(alphabet="=+-@\t\r\n a1'\"\x00"))
def test_no_cell_becomes_a_formula(text):
    assert as_text(text).isprintable() and not as_text(text).lstrip().startswith(tuple("=+-@"))
