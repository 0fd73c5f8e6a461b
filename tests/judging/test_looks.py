"""What the student saw pass, passes."""

import re
from dataclasses import replace

import pytest

from classroom import by_name, cells_in, command, short_of_full_marks
from course_cases import key
from treebook_grader.running.session import Session
from treebook_grader.work import Cell

KEY = key("01_entropy")
IN_NATS = "def entropy(ps):\n    return -sum(p * np.log(p) for p in ps if p)"
WITH_UNIT = (
    "UNIT = {'base': 2}\ndef entropy(ps):\n    return -np.nansum(ps * np.log(ps)) / np.log(UNIT['base'])"
)


def with_cell(cells, id, **changes):
    return [replace(cell, **changes) if cell.id == id else cell for cell in cells]


@pytest.mark.parametrize(
    "later",
    [
        IN_NATS,
        "UNIT = {'base': 10}\ncoin_entropies = dict.fromkeys(coin_entropies, 7)\nloaded_die = 0",
        "alias = UNIT\nalias['base'] = 10\ncoin_entropies.clear()",
        "np.seterr(all='raise')",
        "np.nansum = np.nanmax",
        "del UNIT\nnp = None",
    ],
)
def test_a_later_cell_costs_nothing_and_is_pointed_out(later, grade, cells_of):
    result = grade(cells_of(answers={"entropy": WITH_UNIT}, end=[later]))
    assert not short_of_full_marks(result)
    assert "check" in by_name(result)["entropy"].observation and by_name(result)["entropy"].code.count("UNIT")
    assert "`entropy`" not in by_name(result)["label_entropy"].observation


@pytest.mark.parametrize(
    "spoil",
    [
        lambda cells: [Cell(cell.kind, cell.source) for cell in cells],
        lambda cells: [Cell("code", "\n".join(cell.source for cell in cells if cell.kind == "code"))],
        lambda cells: [cell for cell in cells if not cell.source.startswith('check("entropy")')],
    ],
    ids=["no ids", "one cell", "check deleted"],
)
def test_the_moment_of_the_check_is_found_without_its_cell(spoil, grade, cells_of):
    assert not short_of_full_marks(grade(spoil(cells_of(end=[IN_NATS, 'check("entropy")']))))


def test_a_better_answer_below_the_check_counts_and_is_pointed_out(grade, cells_of):
    result = grade(cells_of(answers={"entropy": IN_NATS}, end=[KEY.sources["entropy"]]))
    assert not short_of_full_marks(result)
    assert (
        by_name(result)["entropy"].observation
        and by_name(result)["entropy"].code == KEY.sources["entropy"].strip()
    )


def test_an_answer_that_was_right_only_in_between_earns_nothing(grade, cells_of):
    tries = [f"loaded_die = {KEY.reference.loaded_die}", 'check("loaded_die")', "loaded_die = 0.2"]
    assert short_of_full_marks(grade(cells_of(answers={"loaded_die": "loaded_die = 0.1"}, end=tries))) == {
        "loaded_die"
    }


@pytest.mark.parametrize(("answers", "end"), [({}, ["print(1)"]), ({"entropy": IN_NATS}, [])])
def test_no_second_look_is_taken_when_it_could_gain_nothing(answers, end, grade, cells_of, monkeypatch):
    monkeypatch.delattr(Session, "until")
    assert short_of_full_marks(grade(cells_of(answers=answers, end=end))) == set(answers)


def test_warnings_as_errors_do_not_reach_a_call_as_they_do_not_in_check(grade, cells_of):
    strict = f"import warnings\nwarnings.simplefilter('error')\n{WITH_UNIT}"
    assert (
        by_name(grade(cells_of(answers={"entropy": strict})))["entropy"].score == KEY.lesson.points["entropy"]
    )


@pytest.mark.parametrize(("kind", "mark", "id"), [("raw", "", "entropy_answer"), ("markdown", "## ", "")])
def test_an_answer_cell_that_was_turned_into_text_is_graded(kind, mark, id, grade, cells_of):
    cells = [
        Cell(kind, mark + cell.source, id) if cell.id == "entropy_answer" else cell
        for cell in with_cell(cells_of(written="", end=[IN_NATS]), "loaded_die_answer", kind=kind)
    ]
    result = grade(cells)
    assert not short_of_full_marks(result)
    assert len(result.problems) == 2
    assert "def entropy" not in result.manual[0].text


def test_an_old_try_that_was_turned_into_text_stays_text(grade, cells_of):
    result = grade([*cells_of(answers={"entropy": IN_NATS}), Cell("raw", KEY.sources["entropy"])])
    assert short_of_full_marks(result) == {"entropy"}


@pytest.fixture(scope="module")
def broken_kit(tmp_path_factory):
    """The set-up cell of a standalone notebook, with a kit that cannot be unpacked."""
    folder = tmp_path_factory.mktemp("standalone")
    command("handout", ".", "--lesson", KEY.stem, "--standalone", cwd=folder)
    cells = cells_in((folder / f"{KEY.stem}.ipynb").read_bytes())
    [source] = [cell.source for cell in cells if cell.id == "treebook_begin"]
    source, count = re.subn(r"[\w+/=]{1000,}", "not a zip", source)
    assert count == 1
    return source


@pytest.mark.parametrize("id", ["treebook_begin", ""])
def test_a_packed_kit_is_never_unpacked_but_lines_added_beside_it_run(id, broken_kit, grade, cells_of):
    packed = broken_kit.replace('"treebook" not in sys.modules', "True")
    packed = packed.replace("import sys", "import sys, math\nONE = math.log2(2)") + "\nTWO = int('2')"
    answer = {"information_content": "def information_content(p):\n    return -ONE * math.log(p, TWO)"}
    cells = [
        Cell("code", packed, id) if cell.id == "treebook_begin" else cell for cell in cells_of(answers=answer)
    ]
    result = grade(cells)
    assert not short_of_full_marks(result) and not result.problems


def test_a_helper_that_returns_a_list_for_an_array_does_not_cost_its_caller(grade, cells_of):
    right = key("07_adaboost").sources["update_weights"].replace("def update_weights", "def as_arrays")
    as_list = (
        f"{right}\ndef update_weights(*given):\n    new, z = as_arrays(*given)\n    return [list(new), z]"
    )
    result = grade(cells_of("07_adaboost", {"update_weights": as_list}), "07_adaboost")
    assert not short_of_full_marks(result)
    said = by_name(result)["adaboost"].observation
    assert [name for name in key("07_adaboost").names if f"`{name}`" in said] == ["update_weights"]
    assert "type" in said
