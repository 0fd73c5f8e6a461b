import pytest

from classroom import command
from course_cases import course_in
from treebook_grader.limits import Limits


def test_a_file_saved_on_windows_is_read(tmp_path):
    text = 'lessons = ["06_id3", "01_entropy"]\r\nseed = 7\r\n[points]\r\nid3 = 9\r\n[limits]\r\nmemory_mb = 512\r\n'
    (tmp_path / "treebook.toml").write_bytes(text.encode("utf-8-sig"))
    settings = course_in(tmp_path).settings
    assert (settings.lessons, settings.seed) == (("06_id3", "01_entropy"), 7)
    assert (settings.points, settings.limits.memory_mb) == ({"id3": 9}, 512)


def test_a_time_limit_is_never_shorter_than_can_be_measured():
    limits = Limits(call_cpu_seconds=0.02, cell_cpu_seconds=0.25)
    assert (limits.call_cpu_seconds, limits.cell_cpu_seconds) == (0.2, 0.25)


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("sead = 1", ["'sead'", "'seed'"]),
        ("[limits]\nmemory = 1", ["'limits.memory'", "'limits.memory_mb'"]),
        ("[points]\nentorpy = 1", ["'entorpy'", "'entropy'"]),
        ('lessons = ["1_entropy"]', ["'1_entropy'", "'01_entropy'"]),
        ('lessons = "01_entropy"', ["lessons:", "list"]),
        ("[points]\nentropy = -1", ["points.entropy:", " 0"]),
        ("[points]\nseed = 4", ["seed", "above"]),
        ("seed = ", ["TOML"]),
    ],
)
def test_a_fault_is_named(text, facts, tmp_path):
    (tmp_path / "course.toml").write_text(text)
    [line] = command("handout", "out", "--settings", "course.toml", ok=False, cwd=tmp_path).splitlines()
    assert all(fact in line for fact in ["course.toml", *facts])
