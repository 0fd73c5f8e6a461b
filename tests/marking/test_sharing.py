"""Splitting the work among markers, and merging what they send back."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from marking_samples import STEM, WRITTEN, grade, item, mark, published, result, save, stored, written_scores
from treebook_grader.cli import main
from treebook_grader.marking.marks_file import to_line

CLASS = {"ada": result("One."), "bo": result("Two."), "cy": result("Two."), "di": result("Three.")}


def run(out, *arguments, ok=True):
    done = CliRunner().invoke(main, ["mark", str(out), *map(str, arguments)], catch_exceptions=False)
    assert (done.exit_code == 0) == ok, done.output
    return done.output


def returned(path, *records):
    path.write_text("".join(map(to_line, records)), encoding="utf-8")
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
        for records in files:
            save(out, *records)
        return sorted(map(to_line, stored(out))), published(out)


@settings(max_examples=15)
@given(markers_files(), st.randoms())
def test_files_merge_in_any_order_and_twice_and_lose_nothing(files, random):
    lines, outcomes = merged(files)
    assert lines == sorted({to_line(record) for records in files for record in records})
    again = files + random.sample(files, 3)
    random.shuffle(again)
    assert merged(again) == (lines, outcomes)


def test_identical_answers_go_to_one_marker_who_sees_no_one_else(out):
    save(out, mark(CLASS["ada"], points=1, comment="For Ada."))
    assert "ana: " in run(out, "--split", "ana, bo,cy")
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
    run(out, "--split", "ana,bo")
    first = shares(out)
    grade(out, CLASS | {"ed": result("Late.")})
    assert f"{len(first['bo'])} with bo" in run(out, "--split", "cy,ana")
    assert shares(out) == first | {"cy": {"ed"}}
    (out / "marks/pages/bo.html").unlink()
    run(out, "--split", "ana")
    assert shares(out) == {"ana": set(CLASS), "cy": {"ed"}}


@pytest.mark.parametrize("names", ["", "ana,Ana", "ana,rubric"])
def test_names_that_would_mix_markers_up_are_refused(out, names):
    run(out, "--split", names, ok=False)
    assert not (out / "marks/pages").exists()


def test_a_conflict_is_named_and_held_and_the_rest_counts(out, tmp_path):
    ana = returned(
        tmp_path / "a", mark(CLASS["ada"], points=1, gave="1 of 2"), mark(CLASS["di"], student="di", points=2)
    )
    bo = returned(tmp_path / "b", mark(CLASS["ada"], by="bo", points=2, gave="2 of 2"))
    assert "ada, entropy_written: ana gave 1 of 2; bo gave 2 of 2" in run(out, "--merge", ana, bo)
    assert "nothing new" in run(out, "--merge", ana)
    assert {id: row["final_score"] for id, row in published(out).items()} == {
        "ada": "",
        "bo": "",
        "cy": "",
        "di": "8",
    }


def test_a_file_as_windows_saves_it_is_read_the_same(out, tmp_path):
    line = to_line(mark(CLASS["ada"], points=1.5, comment="Très\u2028bien \ud83d"))
    (tmp_path / "a").write_bytes(line.replace("\n", "\r\n\r\n").encode("utf-8-sig", "backslashreplace"))
    run(out, "--merge", tmp_path / "a")
    assert written_scores(out)["ada"] == "1.5"
    assert stored(out)[0].comment == "Très\u2028bien \ud83d"


GOOD = to_line(mark(CLASS["ada"], points=1))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no marks"),
        (GOOD + GOOD[:50], "line 2: this is not a whole mark"),
        ("<!DOCTYPE html><html>", "Download my marks"),
        ("[1]", "line 1: this is not a mark"),
        (GOOD.replace('"points": 1.0', '"points": NaN'), "points"),
        (GOOD.replace('"points": 1.0', '"points": 5'), "5 for ada is not between 0 and 2"),
        (GOOD.replace(STEM, "02_huffman"), "another week's"),
        (GOOD.replace('"ada"', '"zed"'), "another class's"),
        (GOOD.replace('"format": 3', '"format": 99'), "newer treebook"),
    ],
    ids=range(9),
)
def test_one_bad_file_is_named_and_none_is_taken_in(out, tmp_path, text, message):
    (tmp_path / "good").write_text(GOOD)
    (tmp_path / "bad").write_text(text)
    said = run(out, "--merge", tmp_path / "good", tmp_path / "bad", ok=False)
    assert message in said and str(tmp_path / "bad") in said
    assert not stored(out)


def test_mark_says_when_nothing_was_graded(tmp_path):
    assert "holds no results" in run(tmp_path, ok=False)


def test_a_marker_who_repriced_an_item_is_named(out, tmp_path):
    save(out, first := item("a", 1, by="rubric"))
    said = run(out, "--merge", returned(tmp_path / "a", item("a", 0.75, "bo", [first])))
    assert re.search(r"bo .*Item a.* 1 .* 0\.75", said)


def test_marking_loads_neither_nbgrader_nor_pandas():
    script = "import sys, treebook_grader.cli.mark; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert {"treebook_grader.marking", "nbgrader", "pandas"} & set(loaded.split()) == {
        "treebook_grader.marking"
    }
