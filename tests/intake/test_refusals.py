"""Paths that `treebook grade` refuses, each by its name and cause."""

from pathlib import Path

import pytest

from course_settings import limits_table
from folders import judged, put, run  # noqa: F401
from intake.intake_samples import SMALL, UNSAFE, notebook, write, zipped


def refusal(path, **limits):
    put("treebook.toml", limits_table(**limits))
    return run(f"grade {path}", ok=False).splitlines()[-1]


@pytest.mark.parametrize(("archive", "fact"), UNSAFE)
def test_an_unsafe_download_is_refused_and_nothing_is_unpacked(tmp_path, archive, fact):
    write(Path(), {"download.zip": archive})
    assert fact in refusal("download.zip", **SMALL).partition("download.zip")[2]
    assert {each.name for each in tmp_path.rglob("*.*")} - {".lock", ".partial"} == {
        "download.zip",
        "treebook.toml",
    }
    assert not list(tmp_path.rglob("x"))


@pytest.mark.parametrize("content", ["a: [", ""])
def test_damaged_gradescope_metadata_is_named(content):
    files = {"submission_metadata.yml": content, "submission_1/hw.ipynb": notebook()}
    write(Path(), {"download.zip": zipped(files)})
    assert "submission_metadata.yml" in refusal("download.zip")


def test_a_wrong_path_is_told_from_an_empty_one():
    absent = refusal("week1")
    put("week1/README.md", "")
    empty = refusal("week1")
    assert "week1" in absent and "week1" in empty and "submission" in empty and "submission" not in absent
