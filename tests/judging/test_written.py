"""The marker gets whatever the student wrote, and nothing that the lesson did."""

import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_cases import ANSWER_HEADING, ANSWER_PLACEHOLDER, each_lesson, key
from treebook_grader.copying.traces import take_traces
from treebook_grader.grading.written import answers_for_marker
from treebook_grader.work import Cell, Work
from typed_students import COLAB_BADGE, DEEPNOTE_FOOTER, KAGGLE_START, PARAGRAPHS

KEY = key("01_entropy")
GIVEN = list(KEY.edition.cells)
AT = next(at for at, cell in enumerate(GIVEN) if cell.id == "entropy_written")
WORDS = "It's the shares that matter, not the *names* of outcomes."


def text_of(cells, staff=KEY, **work):
    return "".join(each.text for each in answers_for_marker(Work(staff.stem, tuple(cells), **work), staff))


def edited(at, change, **others):
    return [*GIVEN[:at], replace(GIVEN[at], source=change(GIVEN[at].source), **others), *GIVEN[at + 1 :]]


def answered(text, **others):
    return edited(AT, lambda _: f"{ANSWER_HEADING}\n\n{text}", **others)


def without_ids(cells):
    return [Cell(cell.kind, cell.source) for cell in cells]


def merged(cells):
    made = []
    for cell in cells:
        if made and cell.kind == made[-1].kind == "markdown":
            made[-1] = replace(made[-1], source=f"{made[-1].source}\n\n{cell.source}")
        else:
            made.append(cell)
    return made


def split(cells):
    parts = (
        (cell, cell.source.split("\n\n") if cell.kind == "markdown" else [cell.source]) for cell in cells
    )
    return [Cell(cell.kind, text) for cell, texts in parts for text in texts]


def as_script(cells):
    lines = (("# " * (cell.kind != "code") + line) for cell in cells for line in cell.source.split("\n"))
    return [Cell("code", "\n".join(lines))]


def repointed(cells):
    return [replace(cell, source=cell.source.replace("*2 points,", "*5 points,")) for cell in cells]


ACCIDENTS = [list, without_ids, merged, split, repointed, lambda cells: merged(without_ids(repointed(cells)))]
CODE_AT = next(at for at, cell in enumerate(GIVEN) if cell.id == "entropy_answer")
PLACES = {
    "beside the prompt": edited(AT, lambda text: f"{text} {WORDS}"),
    "without the heading": edited(AT, lambda _: WORDS),
    "made raw": answered(WORDS, kind="raw"),
    "made code": answered(WORDS, kind="code"),
    "in the question": edited(AT - 1, lambda text: text.replace("\n\n*2", f" {WORDS}\n\n*2")),
    "after the points": edited(AT - 1, lambda text: f"{text} {WORDS}"),
    "in the recap": edited(AT + 1, lambda text: f"{WORDS}\n{text}"),
    "a comment below": [*GIVEN[: AT + 1], Cell("code", f"# {WORDS}"), *GIVEN[AT + 1 :]],
    "a comment in an exercise": edited(CODE_AT, lambda text: f"{text}  # {WORDS}"),
    "a comment in a check": edited(CODE_AT + 1, lambda text: f"{text}\n# {WORDS}"),
    **{f"{kind} at the end": [*GIVEN, Cell(kind, WORDS)] for kind in ("markdown", "raw", "code")},
    "printed": [*GIVEN, Cell("code", f'print("{WORDS}")')],
    "at the top": [Cell("markdown", WORDS), *GIVEN],
}


@each_lesson
def test_an_untouched_notebook_has_no_answer_in_any_edition(lesson):
    for staff in key(lesson.stem).editions.values():
        assert [text_of(accident(staff.edition.cells), staff) for accident in [*ACCIDENTS, as_script]] == [
            ""
        ] * 7


@pytest.mark.parametrize("place", PLACES)
def test_an_answer_is_found_anywhere(place):
    for accident in ACCIDENTS:
        text = text_of(accident(PLACES[place]))
        assert WORDS in text and len(text) < len(WORDS) + 100
    assert WORDS in text_of(as_script(PLACES[place]))


@given(
    st.lists(st.sampled_from(["No.", "**Yes**", "* a", "# b", "$x$", "\n", "\n\n", " ", "是"]), min_size=1)
)
def test_the_answer_cell_alone_is_given_unaltered(parts):
    text = "".join(parts).strip()
    if not text.startswith("* a") or text.count("*") != 2:
        assert text_of(answered(text)) == text


def test_a_quotation_from_the_lesson_is_kept():
    quoted = max(GIVEN[AT - 1].source.split("\n"), key=len)
    assert text_of(answered(f"{quoted}\n\nNo.")) == f"{quoted}\n\nNo."


def test_an_answer_between_the_prompts_stars_is_read_without_them():
    assert text_of(edited(AT, lambda text: text.replace(ANSWER_PLACEHOLDER, "*Shares.*"))) == "Shares."


def test_what_stands_elsewhere_follows_the_answer_and_says_where_it_was():
    text = text_of([*answered("See the end."), Cell("raw", WORDS)])
    assert re.fullmatch(rf"See the end\.\n\n.*raw.*Recap.*\n\n{re.escape(WORDS)}", text)


def test_code_and_its_short_comments_are_left_out_unless_the_answer_points_to_them():
    def with_code(text):
        cells = answered(text)
        cells[CODE_AT] = Cell("code", "def entropy(p):\n    # print(p)\n    return 0  # skip the zeros")
        return text_of([*cells, Cell("code", "%matplotlib inline\nfor x in y: print(x, 'bits')")])

    assert with_code("Shares.") == "Shares."
    assert "skip the zeros" in with_code("See my comment.") and "print" not in with_code("See my comment.")


LONG = " ".join(PARAGRAPHS[:2])
NO_PROSE = {
    "a table": Cell("code", KEY.edition.cell("surprise_by_hand_answer").source.replace("...", "4")),
    "a form": Cell("code", 'loaded_die = "b"  # @param ["a", "b", "c", "d"]'),
    "a docstring": Cell("code", f'def entropy(p):\n    """{LONG}"""\n    return 0'),
    "a message": Cell("code", f'def helper(p):\n    raise ValueError("{LONG}")'),
    "a badge": Cell("markdown", COLAB_BADGE),
    "a badge in markdown": Cell("markdown", "[![Open](https://example.org/a.svg)](https://example.org)"),
    "a footer": Cell("markdown", DEEPNOTE_FOOTER),
    "a heading": Cell("markdown", "# New Section"),
    "a rule": Cell("markdown", "---"),
    "our words, respelled": Cell("markdown", GIVEN[0].source.replace("tosses a", "toses a")),
}


@pytest.mark.parametrize("what", NO_PROSE)
@pytest.mark.parametrize("at", [0, AT + 2, len(GIVEN)])
def test_code_and_boilerplate_are_no_answer(what, at):
    assert text_of([*GIVEN[:at], NO_PROSE[what], *GIVEN[at:]]) == ""


def test_a_name_is_shown_with_an_answer_but_is_none():
    name = Cell("markdown", "Name: Made Up")
    assert text_of([name, *GIVEN]) == ""
    assert re.fullmatch(r"No\.\n\n.*markdown.*\n\nName: Made Up", text_of([name, *answered("No.")]))


@pytest.mark.parametrize(
    "code",
    [
        "# {0}\ndef entropy(p):\n    return 0",
        "def entropy(p):\n    return 0\n    # {0}",
        "def entropy(p):\n    # Written answer: {0}\n    return 0",
        "entropy([0.99, 0.01])  # {0}",
        'h = 0.08\nprint(f"{0} {{h}}")',
    ],
)
def test_an_answer_in_the_students_code_is_found(code):
    assert LONG in text_of([*GIVEN, Cell("code", code.format(LONG))])


def test_a_short_paragraph_of_an_answer_in_comments_is_not_lost():
    assert "# No.\n" in text_of([*GIVEN, Cell("code", f"# No.\n\n# {LONG}\n0.99 * 0.01")])


def test_an_editors_boilerplate_is_no_sign_of_copying():
    cells = [
        Cell("markdown", COLAB_BADGE),
        Cell("code", KAGGLE_START),
        *GIVEN,
        Cell("markdown", DEEPNOTE_FOOTER),
    ]
    assert [trace.kind for trace in take_traces(cells, KEY).found] == ["whole"]


def test_a_picture_in_a_reference_link_comes_along():
    [found] = answers_for_marker(
        Work(KEY.stem, tuple(answered("![][1]\n\n[1]: a.png")), {"a.png": b"\2"}), KEY
    )
    assert found.text == "![][1]\n\n[1]: attachment:a.png"
    assert found.attachments == {"a.png": "data:image/png;base64,Ag=="}


def test_a_header_or_a_sentence_that_the_instructor_changed_is_not_the_students():
    earlier = Cell("markdown", "A sentence that the lesson once had.")
    assert not text_of(
        [Cell("markdown", "Due Friday", "treebook_header"), replace(earlier, id=earlier.digest), *GIVEN]
    )


def test_pictures_come_along_each_under_its_own_name():
    link = "![](attachment:image.png)"
    cells = [
        *answered(link, attachments={"image.png": "data:image/png;base64,AA=="}),
        Cell("markdown", f"{link} ![](figs/a.png)", attachments={"image.png": "data:image/png;base64,AQ=="}),
    ]
    [found] = answers_for_marker(Work(KEY.stem, tuple(cells), {"figs/a.png": b"\2"}), KEY)
    assert [picture[-4:] for picture in found.attachments.values()] == ["AA==", "AQ==", "Ag=="]
    assert all(f"(attachment:{name})" in found.text for name in found.attachments)
