"""The marking page, in a real browser."""

import errno
import json
import os
import random
import re
import signal
import subprocess
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect

from classroom import COMMAND, rows
from marking_samples import (
    SAVED,
    STEM,
    UNREADABLE,
    WRITTEN,
    feedback,
    grade,
    item,
    mark,
    marking,
    published,
    result,
    save,
    serving,
    stored,
    written_scores,
)
from treebook_grader.marking.outcomes import Ledger, answers_to_mark

pytestmark = pytest.mark.xdist_group("browser")
expect.set_options(timeout=60_000)
DOT = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="
CLASS = {
    "ada": result("Ada's."),
    "bo": result("The same."),
    "cy": result("The same.\n"),
    "di": result("Di's."),
}


@pytest.fixture
def out(tmp_path):
    return grade(tmp_path / "week1", CLASS)


@pytest.fixture
def server(out):
    with serving(out, "ana") as server:
        yield server


@pytest.fixture
def visit(browser):
    context, errors = browser.new_context(), []
    context.set_default_timeout(60_000)
    context.on("weberror", lambda error: errors.append(error.error))

    def visit(address):
        page = context.new_page()
        page.goto(address)
        return page

    visit.context = context
    yield visit
    context.close()
    assert not errors


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def type_in(page, text):
    for typed in re.split("(\t)", text):
        page.keyboard.press("Tab") if typed == "\t" else page.keyboard.type(typed)


def saved(page):
    expect(page.locator("#status")).to_have_text(SAVED)


def progress(page):
    return [int(each) for each in re.findall(r"\d+", page.inner_text("#done"))]


def find(page, student):
    press(page, "/")
    page.keyboard.insert_text(student)
    press(page, "Enter")


def test_two_keys_mark_an_answer_and_a_changed_item_rescores_all_who_got_it(out, server, visit):
    page = visit(server.address)
    expect(page.locator("#reference math").first).to_be_visible()
    for _ in range(3):
        key = {"Ada's.": "f", "The same.": "1", "Di's.": "0"}[page.inner_text(".sheet div").strip()]
        press(page, key, "Enter")
    expect(page.locator("#news")).to_contain_text("Ctrl-C")
    assert progress(page) == [4, 4]
    saved(page)
    assert written_scores(out) == {"ada": "2", "bo": "1", "cy": "1", "di": "0"}
    assert {(each["by"], each["at"][:2]) for each in stored(out) if each["kind"] == "mark"} == {("ana", "20")}

    page.get_by_role("button", name="Edit").first.click()
    page.fill("#item-points", "1,5")
    press(page, "Enter")
    expect(page.locator("#item-refusal")).to_contain_text(re.compile(r"\b1\D+0\D+2\b"))
    page.fill("#item-comment", "Shares it is.")
    page.fill("#item-points", "0,5")
    press(page, "Enter")
    with page.expect_response(re.compile("/reports")):
        page.click("#reports")
    expect(page.locator("#news")).to_contain_text("upload")
    assert [row["written_score"] for row in rows(out / "grades.csv")] == ["1.5", "0.5", "0.5", "0"]
    assert "Shares it is." in feedback(out, "cy")


def test_the_end_of_a_question_stays_on_its_last_answer_and_enter_opens_the_next(out, server, visit):
    grade(out, {"ada": result("Ada's."), "di": result("Di's.", 0, doubt="No such library.")})
    page = visit(server.address)
    press(page, "f", "Enter")
    last = page.inner_text(".sheet div")
    press(page, "f", "Enter")
    assert page.inner_text(".sheet div") == last
    press(page, "Enter")
    expect(page.locator("#view")).to_have_value(f"{STEM}/entropy")
    press(page, "a")
    saved(page)
    assert [row["final_score"] for row in published(out).values()] == ["8", "4"]


def test_a_typed_mark_is_understood_or_refused_and_can_be_undone(out, server, visit):
    page = visit(server.address)
    find(page, "bo")
    for typed in ("5", "-1", "2,01", "1,5,0", "1e0", "half"):
        page.fill("#score", typed)
        press(page, "Enter")
        expect(page.locator("#refusal")).to_contain_text(typed)
    assert not stored(out)
    page.fill("#score", "0,5")
    press(page, "Enter", "ArrowLeft", "f", "u", "n")
    type_in(page, "A new one\t0,25\n")
    page.get_by_role("button", name="Score by the items").click()
    saved(page)
    assert written_scores(out) == {"ada": "", "bo": "0.25", "cy": "", "di": ""}

    find(page, "cy")
    expect(page.locator("#answer")).to_contain_text(re.compile("identical.*0.25", re.S))
    press(page, "h")
    assert not re.search("Made-up|cy", page.inner_text("body") + page.input_value("#find"))
    press(page, "Enter")
    saved(page)
    assert written_scores(out)["cy"] == "0.25"


def test_an_exercise_is_overridden_and_work_that_needs_review_is_scored(out, server, visit):
    grade(out, {"ada": result("", 1), "cut": UNREADABLE, "di": result("", 0, doubt="No such library.")})
    page = visit(server.address)
    find(page, "ada")
    page.get_by_role("button", name="entropy 1/4").click()
    expect(page.locator("#answer")).to_contain_text(re.compile("def entropy.*Use log2", re.S))
    type_in(page, "s3\t0,5\n")
    find(page, "di")
    page.get_by_role("button", name="entropy ?/4").click()
    press(page, "a")
    find(page, "cut")
    page.get_by_role("button", name="Whole submission").click()
    type_in(page, "s6,9\tI read the PDF.")
    press(page, "Control+Enter")
    saved(page)
    assert [row["final_score"] for row in published(out).values()] == ["5.5", "6.9", "2"]
    assert "I read the PDF." in feedback(out, "cut")


def test_a_deduction_given_twice_is_no_mark_and_a_typed_score_outlasts_a_repricing(out, server, visit):
    save(out, item("off", -0.5, place=2))
    page = visit(server.address)
    find(page, "ada")
    press(page, "3", "3")
    find(page, "bo")
    type_in(page, "1s2\t")
    page.locator("#paper").click()
    find(page, "cy")
    press(page, "3")
    find(page, "di")
    press(page, "1")
    page.get_by_role("button", name="Edit").first.click()
    page.fill("#item-points", "0.5")
    press(page, "Enter")
    saved(page)
    assert written_scores(out) == {"ada": "", "bo": "2", "cy": "1.5", "di": "0.5"}
    press(page, "u")
    saved(page)
    assert written_scores(out) == {"ada": "", "bo": "2", "cy": "1.5", "di": "1"}


def test_settling_a_conflict_keeps_both_comments_and_a_good_copy_takes_one_key(out, server, visit):
    save(
        out, mark(CLASS["ada"], typed=1, comment="One."), mark(CLASS["ada"], by="bo", typed=2, comment="Two.")
    )
    save(out, mark(UNREADABLE, "", "di", typed=3))
    save(out, *(mark(UNREADABLE, name, "cy", points=1) for name in (WRITTEN, "surprise", "entropy")))
    grade(out, CLASS | {"cy": result(""), "di": result("")})
    page = visit(server.address)
    assert progress(page) == [0, 5]
    find(page, "cy")
    press(page, "d")
    find(page, "ada")
    press(page, "2")
    find(page, "di")
    page.get_by_role("button", name="Whole submission").click()
    press(page, "Enter")
    saved(page)
    assert [row["final_score"] for row in published(out).values()] == ["8", "", "6", "6"]
    assert re.search(r"(?s)One\..*Two\.", feedback(out, "ada"))


@contextmanager
def command(out, port):
    arguments = [*COMMAND, "mark", str(out), "--no-browser", f"--port={port}"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, re.search(r"http://127\.0\.0\.1:(\d+)\S+", process.stdout.readline())
        finally:
            process.kill()


def test_no_mark_is_lost_to_a_killed_server(out, visit):
    with command(out, 0) as (_, address):
        page = visit(address[0])
        find(page, "ada")
        press(page, "1")
        saved(page)
    find(page, "di")
    press(page, "f")
    expect(page.locator("#trouble")).not_to_be_empty()
    expect(page.locator("#status.bad")).to_be_visible()
    with command(out, address[1]) as (process, _):
        saved(page)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0
    assert [row["written_score"] for row in rows(out / "grades.csv")] == ["1", "", "", "2"]


def test_no_mark_is_lost_to_a_tab_that_is_closed_while_the_disk_is_full(out, server, visit, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    page = visit(server.address)
    monkeypatch.setattr(os, "fsync", full)
    find(page, "ada")
    press(page, "1", "c")
    expect(page.locator("#trouble")).to_contain_text(re.compile(r"marks/\w+\.jsonl.*disk.*full"))
    type_in(page, "Half a thou")
    page.on("dialog", lambda dialog: dialog.accept())
    with page.expect_event("close"):
        page.close(run_before_unload=True)
    page = visit(server.address)
    monkeypatch.undo()
    saved(page)
    assert written_scores(out)["ada"] == "1" and "Half a thou" in feedback(out, "ada")


def test_two_markers_keep_both_their_marks_and_settle_a_clash(out, server, visit):
    ana = visit(server.address)
    with serving(out, "bo") as second:
        bo = visit(second.address)
        find(ana, "ada")
        find(bo, "ada")
        press(ana, "1")
        expect(bo.locator("#news")).to_contain_text("ana")
        press(bo, "f", "Enter")
        expect(bo.locator(".give", has_text="ana")).to_be_visible()
        saved(bo)
        assert published(out)["ada"]["final_score"] == ""
        bo.locator(".give", has_text="ana").click()
        find(ana, "di")
        press(ana, "0")
        saved(ana)
        saved(bo)
    assert written_scores(out) == {"ada": "1", "bo": "", "cy": "", "di": "0"}


def test_a_mark_given_during_a_regrade_is_for_the_answer_that_was_on_show(out, server, visit):
    page = visit(server.address)
    find(page, "ada")
    grade(out, CLASS | {"ada": result("Ada's second try.")})
    expect(page.locator("#news button")).to_be_visible()
    press(page, "f")
    saved(page)
    assert published(out)["ada"]["final_score"] == ""
    page.click("#news button")
    expect(page.locator(".pair .sheet")).to_contain_text(["Ada's.", "Ada's second try."])
    press(page, "Enter")
    saved(page)
    assert published(out)["ada"]["final_score"] == "8"


def test_a_split_page_works_from_a_file_with_no_network(out, visit, tmp_path):
    markup = (
        "</script><img src=x onerror=window.hit=1> $\\frac12$ ![a](attachment:a) ![b](http://example.org/b)"
    )
    grade(out, {"ada": result(markup, a=DOT), "bo": result(markup + "!", a=DOT)})
    marking(out, "--split", "ana,bo")
    visit.context.set_offline(True)
    requests = []
    visit.context.on("request", lambda request: requests.append(request.url))
    for name, key in (("ana", "1"), ("bo", "f")):
        page = visit((out / f"marks/pages/{name}.html").as_uri())
        expect(page.locator(".sheet mfrac")).to_be_visible()
        assert page.locator(".sheet img").evaluate("picture => [picture.naturalWidth, window.hit]") == [
            1,
            None,
        ]
        press(page, key, "Enter")
        page.close()
        page = visit((out / f"marks/pages/{name}.html").as_uri())
        expect(page.locator("#status")).to_contain_text("not yet downloaded")
        with page.expect_download() as download:
            page.click("#download")
        download.value.save_as(tmp_path / name)
    assert all(url.startswith("file:") for url in requests)
    sent = [str(tmp_path / name) for name in ("bo", "ana", "bo")]
    marking(out, "--merge", *sent)
    assert sorted(row["written_score"] for row in rows(out / "grades.csv")) == ["1", "2"]


def test_an_item_that_two_markers_changed_is_settled_once_for_everyone(out, server, visit):
    first = item("a", 1)
    given = [mark(CLASS[id], student=id, items=("a",)) for id in ("ada", "di")]
    save(out, first, item("a", 0.5, "bo", [first]), item("a", 1.5, "cy", [first]), *given)
    page = visit(server.address)
    page.locator(".notice .give", has_text="+1.5").click()
    saved(page)
    assert written_scores(out) == {"ada": "1.5", "bo": "", "cy": "", "di": "1.5"}


def test_the_page_and_the_reports_work_out_the_same_score(server, visit):
    rng, cases, expected = random.Random(0), [], []

    def some_result():
        text, doubt = rng.choice(["", "a", "a", "a", "a"]), rng.choice(["", "", "", "Odd."])
        return result(text, rng.choice([0, 1.33, 3, 4]), f"# {text}", doubt, rng.choice([2, 3]))

    for _ in range(500):
        question = rng.choice([WRITTEN, "entropy"])
        records = [
            item(name, rng.choice([-0.5, 0, 2 / 3, 1.005])) for name in rng.choice(["ab"] * 5 + ["a", "aab"])
        ]
        for _ in range(rng.choice([1, 1, 2, 3, 5])):
            items, replaces = (
                tuple(rng.sample("ab", rng.randint(0, 2))),
                rng.sample(records[2:], len(records[2:]) // 2),
            )
            fields = {"points": rng.choice([None, 0, 1, 2]), "extra": rng.choice([0, 0, 0.5]), "items": items}
            fields |= {"typed": rng.choice([None, None, 1]), "deducts": rng.random() < 0.2}
            works = (rng.choice("xyz"),)
            records.append(mark(some_result(), question, replaces=replaces, works=works, **fields))
        part = next(each for each in answers_to_mark(some_result(), None) if each.name == question)
        ledger = Ledger(records)
        found = ledger.outcome(ledger.marks(["ada"], STEM), part)
        expected.append([found.score, found.hold, found.overtaken])
        shown = {
            "name": question,
            "outOf": part.out_of,
            "digest": part.digest,
            "automatic": part.automatic,
            "readAs": [],
        }
        cases.append([[each.model_dump() for each in records], shown | {"needsScore": part.needs_score}])
    script = """([cases, lesson]) => JSON.parse(cases).map(([records, part]) => {
        const ledger = new Ledger(records), found = outcome(ledger, ledger.marks(["ada"], lesson, part), part);
        return [found.score, found.hold, found.overtaken];
    })"""
    assert visit(server.address).evaluate(script, [json.dumps(cases), STEM]) == expected
    assert len({(hold, overtaken) for _, hold, overtaken in expected}) == 7


def test_the_server_is_on_this_machine_and_needs_its_token(out, server):
    assert server.server_address[0] == "127.0.0.1"
    assert (out / "marks/.token").stat().st_mode & 0o077 == 0
    home = server.address.partition("?")[0]
    for request in (Request(home), Request(f"{home}?token=wrong"), Request(f"{home}work", b"{}")):
        with pytest.raises(HTTPError, match="403"):
            urlopen(request)
