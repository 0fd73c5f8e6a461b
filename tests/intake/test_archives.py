import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from intake.intake_samples import ENTROPY, SMALL, UNSAFE, WORK, link, notebook, summary, zipped


def with_header_byte(archive, offset, value):
    """Changes a field of the first member's entry in the zip's directory."""
    at = archive.index(b"PK\x01\x02") + offset
    return archive[:at] + bytes([value]) + archive[at + 1 :]


@pytest.mark.parametrize(
    ("archive", "cause"),
    [
        *UNSAFE,
        pytest.param(with_header_byte(zipped(WORK), 8, 1), "password", id="password"),
        pytest.param(with_header_byte(zipped(WORK), 10, zipfile.ZIP_LZMA), "compression", id="lzma"),
        pytest.param(with_header_byte(zipped(WORK), 25, 0), "damaged", id="understated size"),
        pytest.param(zipped({"a": zipped({"b": zipped({"c": zipped(WORK)})})}), "deep", id="nested"),
    ],
)
def test_a_students_bad_zip_stops_only_that_student(handed_in, archive, cause):
    ada, bo = handed_in({"ada.zip": archive, "bo.ipynb": notebook()}, **SMALL)
    assert cause in ada.problem
    assert (bo.lesson, bo.problem) == (ENTROPY, "")


def test_zips_inside_a_zip_share_its_allowance(from_folder):
    inner = zipped({str(number): "" for number in range(12)})
    [submission] = from_folder({"ada/all.zip": zipped({"a.zip": inner, "b.zip": inner})}, **SMALL)
    assert "archive_files" in submission.problem


def test_one_huge_notebook_does_not_stop_a_download(from_zip):
    ada, bo = from_zip({"ada.ipynb": " " * (4 << 20), "bo.ipynb": notebook()}, **SMALL)
    assert "notebook_mb" in ada.problem and not bo.problem


def test_the_links_in_a_virtual_environment_are_harmless(from_folder):
    archive = zipped(WORK | {link("env/bin/python"): "/usr/bin/python", "env/pyvenv.cfg": ""})
    assert summary(from_folder({"ada.zip": archive, "bo.zip": zipped(WORK)}))[0] == (
        "ada",
        ENTROPY,
        "ada.zip/hw.ipynb",
    )


def test_names_from_macos_and_windows(from_zip, from_folder):
    unflagged = zipped({"zoe__.ipynb": notebook(), "bo\\hw.ipynb": notebook()}).replace(
        b"zoe__", "zoe\u0308".encode()
    )
    assert [each.receipt.student.id for each in from_folder({"submissions.zip": unflagged})] == ["bo", "zoë"]


@settings(
    max_examples=80,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.integers(0, len(zipped(WORK)) - 1), st.integers(0, 255))
def test_no_damaged_byte_in_a_students_zip_stops_the_batch(from_folder, at, value):
    archive = bytearray(zipped(WORK))
    archive[at] = value
    ada, bo = from_folder({"ada.zip": bytes(archive), "bo.ipynb": notebook()})
    assert ada.problem or ada.full_digest == bo.full_digest
