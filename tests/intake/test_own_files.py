import json
import re

import pytest

from course_cases import COURSE
from intake.intake_samples import ENTROPY, ID3, KIT, cells, notebook, saved, under, write, zipped
from treebook_grader.intake.collect import find_work

WORK = saved([*cells(), ("code", "import mytools\n%run extra.ipynb")])
TOOLS = "def double(x):\n    return 2 * x\n"


def test_what_lies_beside_the_notebook_comes_with_it(handed_in, work_of):
    own = {
        "hw.ipynb": WORK,
        "mytools.py": TOOLS,
        "data/a.csv": "a",
        "extra.ipynb": saved([("code", "a = 1")]),
    }
    unused = {"Untitled.ipynb": saved([]), "photo.png": "", "timestamp.txt": ""}
    ada, bo = handed_in(under("ada/hw1", own | unused | KIT) | {"bo.ipynb": WORK})
    files = work_of(ada).files
    assert sorted(files) == ["data/a.csv", "extra.ipynb", "mytools.py"]
    assert json.loads(files["extra.ipynb"])["cells"][0]["source"] == "a = 1"
    assert not any("mytools" in note for note in ada.receipt.notes)
    assert work_of(bo).files == {} and ada.full_digest != bo.full_digest


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("ada_41_880_hw.ipynb", "ada_41_881_mytools-1.py"),
        ("ada_41_880_hw.ipynb", "ada_41_881_more.zip"),
        ("Ada_41_assignsubmission_file_hw.ipynb", "Ada_41_assignsubmission_file_mytools.py"),
        ("HW_ada_attempt_2030-03-04-21-15-07_hw.ipynb", "HW_ada_attempt_2030-03-04-21-15-07_mytools.py"),
        ("41-9 - Ada - Mar 4, 2030 915 PM - hw.ipynb", "41-9 - Ada - Mar 4, 2030 916 PM - mytools.py"),
        ("ada/hw.ipynb", "ada/tools.zip"),
    ],
)
def test_a_further_attachment_has_the_students_name_for_it(from_folder, first, second, work_of):
    content = zipped({"mytools.py": TOOLS}) if second.endswith(".zip") else TOOLS
    [submission] = from_folder({first: WORK, second: content})
    assert work_of(submission).files["mytools.py"] == TOOLS.encode()


@pytest.mark.parametrize("limit", [{"own_files": 1}, {"own_files_mb": 0.001}])
def test_within_the_limits_what_the_work_names_comes_first(from_folder, limit, work_of):
    [submission] = from_folder(
        under("ada", {"hw.ipynb": WORK, "a.csv": "1" * 1040, "mytools.py": TOOLS}), **limit
    )
    assert list(work_of(submission).files) == ["mytools.py"]


def test_one_students_folder(tmp_path):
    write(tmp_path, {"hw.ipynb": notebook(), "mytools.py": TOOLS})
    found = find_work(tmp_path, ENTROPY, COURSE)
    assert (found.file, list(found.work.files)) == ("hw.ipynb", ["mytools.py"])
    other = find_work(tmp_path, ID3, COURSE)
    assert other.work is None and re.findall(r"\d\d_\w+", other.problem) == [ID3, ENTROPY]
