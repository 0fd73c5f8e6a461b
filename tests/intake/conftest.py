import pytest

from intake.intake_samples import SIGNATURES, limits_of, write, zipped
from treebook_grader.gradebooks.roster import read_roster
from treebook_grader.intake.collect import collect, waiting_work
from treebook_grader.people.index import People
from treebook_grader.results import Student


@pytest.fixture
def notes():
    return []


@pytest.fixture
def collect_paths(tmp_path, notes):
    def run(*paths, ignore=(), known=(), earlier=(), **limits):
        roster = (
            read_roster(write(tmp_path, {"roster.csv": "\n".join(["id", *known])}) / "roster.csv")
            if known
            else None
        )
        people = People([map(Student, earlier)], roster)
        submissions, notes[:] = collect(
            paths, SIGNATURES, limits_of(**limits), tmp_path / "scratch", ignore, people
        )
        return submissions

    return run


@pytest.fixture
def work_of(tmp_path):
    return lambda hand_in: waiting_work(hand_in, tmp_path / "scratch")


@pytest.fixture
def from_folder(tmp_path, collect_paths):
    return lambda files, **options: collect_paths(write(tmp_path / "class", files), **options)


@pytest.fixture
def from_zip(tmp_path, collect_paths):
    def run(files, name="download.zip", **options):
        return collect_paths(write(tmp_path, {name: zipped(files)}) / name, **options)

    return run


@pytest.fixture(params=["from_folder", "from_zip"])
def handed_in(request):
    """What holds for a folder holds for the same files in a zip."""
    return request.getfixturevalue(request.param)
