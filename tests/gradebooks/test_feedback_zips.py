import io
import json
import zipfile

import pytest
from nbformat import validate

from gradebooks.gradebook_samples import STUDENTS, grade
from treebook_grader.gradebooks.feedback_zip import feedback_zips
from treebook_grader.results import Student

PAGE = "<html><style>p {{}}</style><main><h1>{}</h1><pre>if a &lt;b&gt;:\n    é</pre></main></html>"
ADA = STUDENTS["canvas"][0]


@pytest.fixture
def members(tmp_path):
    def page(grade):
        (path := tmp_path / f"{grade.result.lesson}.html").write_text(
            PAGE.format(grade.result.lesson), "utf-8"
        )
        return path

    def write(grades):
        zips = dict(feedback_zips(grades, page)).values()
        return {name: data for each in zips for name, data in unzipped(each).items()}

    return write


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_canvas_gets_a_valid_notebook_for_a_notebook(members):
    name = "quillada_4101_880021_hw1.ipynb"
    notebook = json.loads(members([grade(ADA, return_name=name)])[name])
    validate(notebook)
    assert notebook["cells"][0]["outputs"][0]["data"] == {
        "text/html": "<div><h1>01_entropy</h1><pre>if a &lt;b&gt;:\n    é</pre></div>",
    }


def test_canvas_gets_a_zip_for_a_zip_with_every_lesson_in_it(members):
    grades = [grade(ADA, lesson=lesson, return_name="q_4101_8_hw.zip") for lesson in ("01_entropy", "06_id3")]
    assert unzipped(members(grades)["q_4101_8_hw.zip"]) == {
        f"feedback-{lesson}.html": PAGE.format(lesson).encode() for lesson in ("01_entropy", "06_id3")
    }


def test_canvas_gets_only_comments_for_a_script(members):
    script = members([grade(ADA, return_name="q_4101_8_hw.py")])["q_4101_8_hw.py"]
    assert script.decode() == "# 01_entropy\n# if a <b>:\n#     é\n"


def test_nothing_where_nothing_can_go_back(members):
    assert members([grade(ADA, None, return_name="q_4101_8_hw.pdf"), grade(ADA), grade(Student("bo"))]) == {}


def test_moodle_gets_a_folder_per_participant(members):
    assert members([grade(STUDENTS["moodle"][0], return_name="Ada Quill_7301")]) == {
        "Ada Quill_7301_assignsubmission_file/feedback-01_entropy.html": PAGE.format("01_entropy").encode()
    }


def test_a_moodle_group_gets_its_page_under_the_downloads_own_number(members):
    found = members([grade(Student("52", "Heron", "moodle"), return_name="../Heron_52")])
    assert list(found) == ["-Heron_52_assignsubmission_file/feedback-01_entropy.html"]
