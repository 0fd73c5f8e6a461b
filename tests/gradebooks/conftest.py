import re
from html import unescape
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

from folders import download, judged, put, run  # noqa: F401
from gradebooks.gradebook_samples import saved
from treebook_grader.gradebooks.roster import read_roster


@pytest.fixture
def roster_of():
    return lambda content: read_roster(saved(content))


@pytest.fixture
def upload_for():
    """Grades a download with the export as its roster. Gives the upload file, if any, and the report's notes."""
    weeks = count()

    def grade(export, files, settings="", options="", written=False):
        out = Path(f"week{next(weeks)}")
        put("treebook.toml", f"written = {str(written).lower()}\n{settings}")
        download(files)
        run(f"grade submissions.zip --roster {saved(export)} --out {out} {options}")
        listed = (
            (out / "report.html").read_text("utf-8").partition('id="notes"')[2].partition("</section>")[0]
        )
        notes = list(map(unescape, re.findall(r"<li [^>]*>(.*)</li>", listed)))
        return SimpleNamespace(notes=notes, path=next(out.glob("upload/upload-*"), None), out=out)

    return grade
