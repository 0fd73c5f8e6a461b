"""Splitting the work among markers, and merging what they send back."""

import json
import re
import subprocess
import sys
import tempfile
from operator import itemgetter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classroom import rows
from marking_samples import (
    STEM,
    WRITTEN,
    grade,
    item,
    line,
    mark,
    marking,
    published,
    result,
    save,
    stored,
    written_scores,
)

CLASS = {"ada": result("One."), "bo": result("Two."), "cy": result("Two."), "di": result("Three.")}


def returned(path, *records):
    path.write_text("".join(map(line, records)), encoding="utf-8")
    return path


@pytest.fixture
def out(tmp_path):
    return grade(tmp_path / "week1", CLASS)


@st.composite
def markers_files(draw):
    """Each marker starts from the same item, and replaces only what they have seen."""
    seed, sent = item("a", 1, by="rubric"), []
    for by in ("ana", "bo", "cy"):
        own, last = [seed], {"item": [seed]}
        for target in draw(st.lists(st.sampled_from(["item", "ada", "bo"]), max_size=4)):
            points, replaces = draw(st.sampled_from([0, 0.5, 1])), last.get(target, [])
            if target == "item":
                own.append(item("a", points, by, replaces))
            else:
                items = draw(st.sampled_from([(), ("a",)]))
                own.append(mark(result(), WRITTEN, target, by, replaces, points=points, items=items))
            last[target] = own[-1:]
        sent += [own[: draw(st.integers(1, len(own)))], own]
    return sent


def merged(files):
    with tempfile.TemporaryDirectory() as folder:
        out = grade(Path(folder), {"ada": result(), "bo": result()})
        marking(out, "--merge", *(returned(out / f"{at}.jsonl", *each) for at, each in enumerate(files)))
        return sorted(stored(out), key=itemgetter("id")), rows(out / "grades.csv")


@settings(max_examples=15)
@given(markers_files(), st.randoms())
def test_files_merge_in_any_order_and_twice_and_lose_nothing(files, random):
    lines, outcomes = merged(files)
    assert lines == sorted(
        map(json.loads, {line(record) for records in files for record in records}), key=itemgetter("id")
    )
    again = files + random.sample(files, 3)
    random.shuffle(again)
    assert merged(again) == (lines, outcomes)


def test_identical_answers_go_to_one_marker_who_sees_no_one_else(out):
    save(out, mark(CLASS["ada"], points=1, comment="For Ada."))
    assert "ana.html" in marking(out, "--split", "ana, bo,cy")
    pages = [page.read_text(encoding="utf-8") for page in (out / "marks/pages").iterdir()]
    shares = [[id for id in CLASS if f"{id.title()} Made-up" in page] for page in pages]
    assert sorted(shares) == [["ada"], ["bo", "cy"], ["di"]]
    assert sum("For Ada." in page for page in pages) == sum("Three." in page for page in pages) == 1


def shares(out):
    pages = {page.stem: page.read_text(encoding="utf-8") for page in (out / "marks/pages").iterdir()}
    return {
        name: {id for id in [*CLASS, "ed"] if f"{id.title()} Made-up" in page} for name, page in pages.items()
    }


def test_a_second_split_leaves_unmerged_answers_with_their_markers(out):
    marking(out, "--split", "ana,bo")
    first = shares(out)
    grade(out, CLASS | {"ed": result("Late.")})
    assert re.search(rf"\b{len(first['bo'])}\D+\bbo\b", marking(out, "--split", "cy,ana"))
    assert shares(out) == first | {"cy": {"ed"}}
    (out / "marks/pages/bo.html").unlink()
    marking(out, "--split", "ana")
    assert shares(out) == {"ana": set(CLASS), "cy": {"ed"}}


@pytest.mark.parametrize(
    ("names", "fact"), [("", "ana,bo,cy"), ("ana,Ana", "twice"), ("ana,rubric", "rubric")]
)
def test_names_that_would_mix_markers_up_are_refused(out, names, fact):
    assert fact in marking(out, "--split", names, ok=False)
    assert not (out / "marks/pages").exists()


def test_a_conflict_is_named_and_held_and_the_rest_counts(out, tmp_path):
    ana = returned(
        tmp_path / "a", mark(CLASS["ada"], points=1, gave="1 of 2"), mark(CLASS["di"], student="di", points=2)
    )
    bo = returned(tmp_path / "b", mark(CLASS["ada"], by="bo", points=2, gave="2 of 2"))
    assert re.search(r"ada.*entropy_written.*ana\D*1\D*2.*bo\D*2\D*2", marking(out, "--merge", ana, bo))
    before = stored(out)
    assert (
        re.search(rf"(?m)^{re.escape(str(ana))}\D+$", marking(out, "--merge", ana)) and stored(out) == before
    )
    assert {id: row["final_score"] for id, row in published(out).items()} == {
        "ada": "",
        "bo": "",
        "cy": "",
        "di": "8",
    }


def test_a_file_as_windows_saves_it_is_read_the_same(out, tmp_path):
    text = line(mark(CLASS["ada"], points=1.5, comment="Très\u2028bien \ud83d"))
    (tmp_path / "a").write_bytes(text.replace("\n", "\r\n\r\n").encode("utf-8-sig", "backslashreplace"))
    marking(out, "--merge", tmp_path / "a")
    assert written_scores(out)["ada"] == "1.5"
    assert stored(out)[0]["comment"] == "Très\u2028bien \ud83d"


GOOD = line(mark(CLASS["ada"], points=1))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", r"^\D*marks\.$"),
        (GOOD + GOOD[:50], r"\b2\b.*UTF-8"),
        ("<!DOCTYPE html><html>", "Download my marks"),
        ("[1]", r"\b1\b.*kind"),
        (GOOD.replace('"points": 1.0', '"points": NaN'), "points"),
        (GOOD.replace('"points": 1.0', '"points": 5'), r"5\D*ada\D*0\D*2"),
        (GOOD.replace(STEM, "02_huffman"), "02_huffman"),
        (GOOD.replace('"ada"', '"zed"'), "student"),
        (GOOD.replace('"format": 3', '"format": 99'), "newer"),
    ],
    ids=range(9),
)
def test_one_bad_file_is_named_and_none_is_taken_in(out, tmp_path, text, message):
    (tmp_path / "good").write_text(GOOD)
    (tmp_path / "bad").write_text(text)
    said = marking(out, "--merge", tmp_path / "good", tmp_path / "bad", ok=False)
    assert re.search(message, said.partition(str(tmp_path / "bad"))[2])
    assert not stored(out)


def test_mark_says_when_nothing_was_graded(tmp_path):
    assert re.search(rf"{re.escape(str(tmp_path))}.*treebook grade", marking(tmp_path, ok=False))


def test_a_marker_who_repriced_an_item_is_named(out, tmp_path):
    save(out, first := item("a", 1, by="rubric"))
    said = marking(out, "--merge", returned(tmp_path / "a", item("a", 0.75, "bo", [first])))
    assert re.search(r"bo .*Item a.* 1 .* 0\.75", said)


def test_marking_loads_neither_nbgrader_nor_pandas():
    script = "import sys, treebook_grader.cli.mark; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert {"treebook_grader.marking", "nbgrader", "pandas"} & set(loaded.split()) == {
        "treebook_grader.marking"
    }
