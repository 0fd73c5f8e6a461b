import io
import json
import re
import zipfile
from pathlib import Path

from nbformat import validate

from folders import ONE, THREE, column, download, notebook, run
from gradebooks.gradebook_samples import ADA
from marking_samples import grade, published, result
from treebook_grader.results import Receipt, Student


def sent_back(files):
    download(files)
    run("grade submissions.zip")
    zips = Path("graded").glob("upload/feedback-*.zip")
    return {name: data for path in zips for name, data in unzipped(path.read_bytes()).items()}


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def page(student, lesson=ONE):
    return Path(f"graded/feedback/{student}/{lesson}.html").read_bytes()


def test_canvas_gets_a_valid_notebook_with_the_page_but_not_its_style_sheet():
    sent = json.loads(sent_back({ADA["canvas"]: notebook()})[ADA["canvas"]])
    validate(sent)
    content = re.search(r"(?s)<main>(.*)</main>", page("4101").decode())[1]
    assert sent["cells"][0]["outputs"][0]["data"] == {"text/html": f"<div>{content}</div>"}


def test_canvas_gets_a_zip_for_a_zip_with_every_lesson_in_it():
    download({f"{lesson}.ipynb": notebook(1, lesson) for lesson in (ONE, THREE)}, "own.zip")
    name = "quillada_4101_880021_hw.zip"
    assert unzipped(sent_back({name: Path("own.zip").read_bytes()})[name]) == {
        f"feedback-{lesson}.html": page("4101", lesson) for lesson in (ONE, THREE)
    }


def test_canvas_gets_only_comments_for_a_script(tmp_path):
    code = "if a <b>:\n    é"
    grade(
        tmp_path,
        {Receipt(Student("4101", "quillada", "canvas"), return_name="q_4101_8_hw.py"): result(code=code)},
    )
    published(tmp_path)
    [script] = unzipped((tmp_path / "upload/feedback-canvas.zip").read_bytes()).values()
    assert all(line.startswith("#") for line in script.decode().splitlines())
    assert "# if a <b>:\n#     é\n" in script.decode() and b"font-size" not in script


def test_nothing_where_nothing_can_go_back():
    files = {
        "quillada_4101_880021_hw.pdf": "%PDF",
        "marlowcy_4103_text.html": "<html>",
        "bo.ipynb": notebook(),
    }
    assert sent_back(files) == {}
    assert column("status") == {"4101": "needs_review", "4103": "needs_review", "bo": "graded"}


def test_moodle_gets_a_folder_per_participant():
    assert sent_back({ADA["moodle"]: notebook()}) == {
        f"Ada Quill_7301_assignsubmission_file/feedback-{ONE}.html": page("7301")
    }


def test_a_moodle_group_gets_its_page_under_the_downloads_own_number(tmp_path):
    grade(tmp_path, {Receipt(Student("52", "Heron", "moodle"), return_name="../Heron_52"): result()})
    published(tmp_path)
    found = unzipped((tmp_path / "upload/feedback-moodle.zip").read_bytes())
    assert list(found) == [f"-Heron_52_assignsubmission_file/feedback-{ONE}.html"]
