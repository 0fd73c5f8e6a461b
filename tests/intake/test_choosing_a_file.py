import pytest

from intake.intake_samples import ENTROPY, ID3, cells, handout, notebook, saved, summary, under, zipped

MONDAY, TUESDAY = (f"51-9 - Ada Quill - Mar {day}, 2030 915 PM" for day in (4, 5))
SCRIPT = "\n\n".join(source for kind, source in cells() if kind == "code")
FOREIGN = saved([("code", "print('another course')")])


@pytest.mark.parametrize(
    ("winner", "loser", "why"),
    [
        (("a.ipynb", notebook(answered=1)), ("01_entropy.ipynb", notebook(answered=0)), "untouched"),
        (("a.ipynb", notebook()), ("z.ipynb", notebook(answered=2)), "fewer exercises"),
        (("a.ipynb", notebook()), ("01_entropy.py", SCRIPT), "before a script"),
        (("a.py", SCRIPT), ("01_entropy.ipynb", notebook(answered=0)), "untouched"),
        (("01_entropy.ipynb", notebook()), ("01_entropy_old.ipynb", notebook(mark="2")), "handed out"),
        (("hw-10.ipynb", notebook()), ("hw-9.ipynb", notebook(mark="2")), "sorts earlier"),
        (("b.ipynb", notebook()), ("a.ipynb", notebook()), "same cells"),
        (("a.ipynb", notebook()), ("01_entropy.pdf", "%PDF"), "a PDF"),
        (("a.ipynb", notebook()), ("copy.ipynb", notebook()[:900]), "cut off"),
        (("a.ipynb", notebook()), ("Untitled.ipynb", FOREIGN), "No lesson"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_rule_and_its_note(from_folder, winner, loser, why):
    [submission] = from_folder(under("ada", dict([winner, loser])))
    assert (submission.receipt.file, submission.problem) == (f"ada/{winner[0]}", "")
    [note] = submission.receipt.notes
    assert note.startswith(f"Passed over ada/{loser[0]}.") and why in note


def test_the_latest_attempt_wins_even_with_fewer_answers(from_zip):
    files = {f"{MONDAY}/hw.ipynb": notebook(), f"{TUESDAY}/hw.ipynb": notebook(answered=1)}
    assert summary(from_zip(files)) == [("51", ENTROPY, f"{TUESDAY}/hw.ipynb")]


def test_a_later_untouched_copy_does_not_win(from_zip):
    files = {f"{MONDAY}/hw.ipynb": notebook(), f"{TUESDAY}/hw.ipynb": notebook(answered=0)}
    assert summary(from_zip(files)) == [("51", ENTROPY, f"{MONDAY}/hw.ipynb")]


@pytest.mark.parametrize(
    "content", ["", notebook()[:900], "%PDF", FOREIGN], ids=["empty", "cut", "pdf", "foreign"]
)
def test_an_unreadable_latest_attempt_needs_review(from_zip, content):
    [submission] = from_zip({f"{MONDAY}/hw.ipynb": notebook(), f"{TUESDAY}/hw.ipynb": content})
    assert (submission.lesson, submission.receipt.file) == (ENTROPY, f"{TUESDAY}/hw.ipynb")
    assert submission.problem and MONDAY in submission.receipt.notes[0]


def test_an_unreadable_earlier_attempt_is_only_noted(from_zip):
    [submission] = from_zip({f"{MONDAY}/hw.ipynb": "", f"{TUESDAY}/hw.ipynb": notebook()})
    assert (submission.problem, submission.receipt.notes) == (
        "",
        (f"Passed over {MONDAY}/hw.ipynb. The file is empty.",),
    )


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
    assert submission.receipt.notes == (f"Passed over {first}/hw/01.ipynb. It is an earlier export.",)


def test_notes_are_capped(from_folder):
    [submission] = from_folder(
        {"ada/hw.ipynb": notebook()} | {f"ada/{number}.png": "" for number in range(20)}
    )
    assert submission.receipt.notes[12:] == ("Passed over 8 more.",)
