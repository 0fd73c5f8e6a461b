import pytest

from intake.intake_samples import ENTROPY, ID3, cells, handout, notebook, saved, summary, under, write, zipped

MONDAY, TUESDAY = (f"51-9 - Ada Quill - Mar {day}, 2030 915 PM" for day in (4, 5))
SCRIPT = "\n\n".join(source for kind, source in cells() if kind == "code")
FOREIGN = saved([("code", "print('another course')")])


@pytest.mark.parametrize(
    ("winner", "loser", "why"),
    [
        (("a.ipynb", notebook(answered=1)), ("01_entropy.ipynb", notebook(answered=0)), "untouched"),
        (("a.ipynb", notebook()), ("z.ipynb", notebook(answered=2)), "fewer"),
        (("a.ipynb", notebook()), ("01_entropy.py", SCRIPT), "script"),
        (("a.py", SCRIPT), ("01_entropy.ipynb", notebook(answered=0)), "untouched"),
        (("01_entropy.ipynb", notebook()), ("01_entropy_old.ipynb", notebook(mark="2")), "handed"),
        (("hw-10.ipynb", notebook()), ("hw-9.ipynb", notebook(mark="2")), "sorts"),
        (("b.ipynb", notebook()), ("a.ipynb", notebook()), "cells"),
        (("a.ipynb", notebook()), ("01_entropy.pdf", "%PDF"), "PDF"),
        (("a.ipynb", notebook()), ("copy.ipynb", notebook()[:900]), "truncated"),
        (("a.ipynb", notebook()), ("Untitled.ipynb", FOREIGN), "lesson"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_rule_and_its_note(from_folder, winner, loser, why):
    [submission] = from_folder(under("ada", dict([winner, loser])))
    assert (submission.receipt.file, submission.problem) == (f"ada/{winner[0]}", "")
    [note] = submission.receipt.notes
    assert why in note.partition(f"ada/{loser[0]}")[2]


@pytest.mark.parametrize(
    ("content", "lesson", "answered", "has_problem"),
    [
        (notebook(answered=1), ENTROPY, 1, False),
        (notebook(answered=0), ENTROPY, 0, False),
        (notebook()[:900], ENTROPY, 0, True),
        ("%PDF", "", 0, True),
    ],
    ids=["emptier", "untouched", "cut", "pdf"],
)
def test_every_attempt_is_handed_over_with_its_evidence(from_zip, content, lesson, answered, has_problem):
    submissions = from_zip({f"{MONDAY}/hw.ipynb": notebook(), f"{TUESDAY}/hw.ipynb": content})
    assert {
        each.receipt.submitted_at: (each.lesson, each.answered, bool(each.problem)) for each in submissions
    } == {
        "2030-03-04T21:15:00": (ENTROPY, 3, False),
        "2030-03-05T21:15:00": (lesson, answered, has_problem),
    }


@pytest.mark.parametrize(("second", "uploads"), [("hw-1", [880, 992]), ("draft", [992])])
def test_on_canvas_a_repeated_name_starts_another_attempt(from_folder, second, uploads):
    files = {"ada_41_880_hw.ipynb": notebook(), f"ada_41_991_{second}.ipynb": notebook(answered=1)}
    assert [each.upload for each in from_folder(files | {"ada_41_992_hw.pdf": "%PDF"})] == uploads


def test_two_downloads_in_one_command_are_two_attempts(tmp_path, collect_paths, work_of):
    old = {"ada_41_880_hw.ipynb": notebook()}
    new = {"ada_41_990_hw.ipynb": notebook(answered=1), "ada_41_991_data.csv": "a"}
    write(tmp_path, {"old.zip": zipped(old), "new.zip": zipped(new)})
    submissions = collect_paths(tmp_path / "old.zip", tmp_path / "new.zip")
    assert [(each.upload, each.answered, list(work_of(each).files)) for each in submissions] == [
        (880, 3, []),
        (991, 1, ["data.csv"]),
    ]


@pytest.mark.parametrize(("content", "lesson"), [(notebook(ID3)[:900], ID3), ("", "")], ids=["cut", "empty"])
def test_a_broken_notebook_that_may_be_another_lesson_has_its_own_row(from_folder, content, lesson):
    submissions = from_folder({"ada/one.ipynb": notebook(), "ada/two.ipynb": content})
    assert set(summary(submissions)) == {("ada", ENTROPY, "ada/one.ipynb"), ("ada", lesson, "review")}


@pytest.mark.parametrize("name", ["mine.ipynb", "mine.pdf"])
def test_an_untouched_copy_is_not_graded_in_place_of_unreadable_work(from_folder, name):
    submissions = from_folder({"ada/01_entropy.ipynb": notebook(answered=0), f"ada/{name}": "%PDF"})
    assert summary(submissions) == [("ada", ENTROPY, "review")]


def test_a_handout_whose_one_worked_notebook_is_cut_off(from_folder):
    files = under("ada", handout() | {"06_id3.ipynb": notebook(ID3)[:900]})
    assert summary(from_folder(files)) == [("ada", ID3, "review")]


def test_one_file_can_serve_two_lessons(from_folder):
    submissions = from_folder({"ada.ipynb": saved(cells(ENTROPY) + cells(ID3))})
    assert summary(submissions) == [("ada", ENTROPY, "ada.ipynb"), ("ada", ID3, "ada.ipynb")]


def test_the_latest_otter_export_is_graded_and_its_pickle_left_alone(from_folder):
    def export(answered):
        return zipped(
            {"hw/01.ipynb": notebook(answered=answered), "__zip_filename__": "x", ".OTTER_LOG": b"\x80"}
        )

    first, second = (f"ada/01_2030_03_0{day}T21_15_07_123456.zip" for day in (4, 5))
    [submission] = from_folder({first: export(3), second: export(2)})
    assert submission.receipt.file == f"{second}/hw/01.ipynb"
    [note] = submission.receipt.notes
    assert f"{first}/hw/01.ipynb" in note and "export" in note


def test_notes_are_capped(from_folder):
    [submission] = from_folder(
        {"ada/hw.ipynb": notebook()} | {f"ada/{number}.png": "" for number in range(20)}
    )
    *named, rest = submission.receipt.notes
    assert [".png" in note for note in named] == [True] * 12 and " 8 " in rest
