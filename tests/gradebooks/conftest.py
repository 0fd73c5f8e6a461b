import shutil
from types import SimpleNamespace

import pytest

from treebook_grader.files import write_all
from treebook_grader.gradebooks.roster import read_roster
from treebook_grader.gradebooks.upload import filled_gradebook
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
        files, notes = filled_gradebook(people, roster, grades, columns or {})
        write_all(out, files)
        return SimpleNamespace(notes=notes, path=next(out.glob("*"), None))

    return write
