"""The marking page and the report in Firefox, whose storage, history and keys differ from Chromium's."""

import pytest

from firefox import firefox, until
from marking_samples import SAVED, grade, marking, published, result, serving, written_scores

pytestmark = pytest.mark.xdist_group("firefox")


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("firefox")


@pytest.fixture(scope="module")
def browser_tab(downloads):
    with firefox(downloads) as tab:
        yield tab


@pytest.fixture
def tab(browser_tab):
    yield browser_tab
    browser_tab.open("about:blank")
    assert not browser_tab.errors


@pytest.fixture
def out(tmp_path):
    return grade(
        tmp_path / "week1", {"ada": result("$\\frac12$"), "bo": result("Bo's.", 1), "cy": result("Cy's.")}
    )


def test_a_class_is_marked_by_key_and_by_mouse(tab, out):
    with serving(out, "ana") as server:
        tab.open(server.address)
        tab.type("/ada\n")
        tab.element(".sheet mfrac")
        tab.type("1nVague\t-0,25\ncSay more.\t")
        tab.click("#list")
        tab.click("#students-table tbody tr:nth-child(2) button")
        tab.type("s1,5\t")
        tab.click("#saved button")
        until(lambda: tab.text("#status") == SAVED)
        tab.open(tab.evaluate("document.querySelector('.feedback').href"))
        assert tab.text(".score strong") == "4.5 of 8" and tab.text(".comment .prose") == "Say more."
    assert written_scores(out) == {"ada": "0.75", "bo": "1.5", "cy": ""}


def test_a_split_page_that_was_renamed_warns_and_takes_its_marks_from_a_file(tab, out, downloads):
    marking(out, "--split", "ana")
    page = out / "marks/pages/ana.html"
    copy = page.with_name("ana (1).html")
    copy.write_bytes(page.read_bytes())
    tab.open(page.as_uri())
    assert not tab.text("#empty.renamed")
    tab.type("f\n")
    tab.open(page.as_uri())
    assert tab.text("#done").startswith("1 of 3") and not tab.text("#empty")
    tab.click("#download")
    sent = downloads / "week1-marks-ana.jsonl"
    until(lambda: sent.exists() and sent.stat().st_size)

    tab.open(copy.as_uri())
    assert tab.text("#done").startswith("0 of 3") and "ana.html" in tab.text("#empty.renamed")
    tab.choose_file("#take", sent)
    until(lambda: tab.text("#done").startswith("1 of 3"))
    assert not tab.text("#empty")
    marking(out, "--merge", sent)
    assert sorted(written_scores(out).values()) == ["", "", "2"]


def test_the_reports_search_survives_back(tab, out):
    published(out)
    tab.open((out / "report.html").as_uri())
    tab.click(".search input")
    tab.type("bo made")
    tab.click(".students tbody tr:not([hidden]) a")
    tab.element("#entropy.wrong")
    tab.back()
    tab.element(".search input")
    until(lambda: tab.text(".students .id") == "bo")
    assert tab.evaluate("document.querySelector('.search input').value") == "bo made"
