import shutil
from types import SimpleNamespace

import pytest

from treebook_grader.gradebooks.roster import read_roster
from treebook_grader.gradebooks.upload import write_upload
from treebook_grader.people.index import People


@pytest.fixture
def roster_of(tmp_path):
    def read(content):
        (tmp_path / "export").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_roster(tmp_path / "export")

    return read


@pytest.fixture
def upload_for(tmp_path, roster_of):
    def write(content, grades, columns=None):
        roster = roster_of(content)
        people = People([[grade.receipt.student for grade in grades]], roster)
        shutil.rmtree(out := tmp_path / "out", ignore_errors=True)
        notes = write_upload(people, roster, grades, out, columns or {})
        return SimpleNamespace(notes=notes, path=next(out.glob("*"), None))

    return write
