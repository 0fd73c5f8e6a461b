"""A table that does not run is read entry by entry."""

import pytest

from treebook.judging.by_hand import as_number

TABLE = 'bits = {{\n    "H(Y)": 1,  # fair\n    {}\n    "it\'s 1/4, or so": (1 +\n        half),\n}}\nprint("x": 3)'


@pytest.fixture
def read(run):
    def entries(source):
        answer = run("half = 0.5", source, bits="table").answers["bits"]
        return {key: as_number(value) for key, value in answer.value.items()}

    return entries


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ('"a: b": log2(3),', None),
        ('"a: b": 0,881,', None),
        ('"a: b": 0,071,', None),
        ('"a: b": 1 / 0,', None),
        ('"a: b": 0.88 bits,', None),
        ('"a: b": (1 + 2,', None),
        ('"a: b": 1 + 2),', None),
        ('"a: b": ,', None),
        ('"a: b": 3 × 2,', None),
        ('"a: b: 0.5,', None),
        ('(b": 0.5,', None),
        ('x"a: b": 0.881,', 0.881),
        ('"a: b"\n    : 0.881,,', 0.881),
        ('"a: b": {"c": 2}["c"]', 2),
        ('"a: b": 0.881', 0.881),
        ('"a: b": 0.881,,', 0.881),
        ('"a: b" = 0.881,', 0.881),
        ('"a: b" 0.881;', 0.881),
    ],
)
def test_a_slip_costs_at_most_its_entry(read, line, value):
    entries = read(TABLE.format(line))
    assert (entries["H(Y)"], entries.get("a: b"), entries["it's 1/4, or so"]) == (1, value, 1.5)
    assert "x" not in entries


def test_entries_may_share_a_line(read):
    assert read('bits = {"a": 1, "b": 0,5, "c": 3 "d": 4}') == {"a": 1, "b": None, "c": 3, "d": 4}
    assert read('bits = {"a": 1, "b": oops, "c": 3}') == {"a": 1, "b": None, "c": 3}


@pytest.mark.parametrize("source", ["bits = table()", 'bits = {"a": oops}', "bits = {"])
def test_with_no_entry_to_save_the_error_stands(run, source):
    assert run(source, bits="table").answers["bits"].state == "broken"
