import contextlib
import json
import os
import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from treebook import Cut, Leaf, Split, load
from treebook.checking.calls import Crash
from treebook_grader.running import replies, scratch, wire
from treebook_grader.running.wire import Codec
from treebook_grader.running.worker.statements import steps_in

RECORDS = {"Leaf": Leaf, "Cut": Cut}
quick = settings(max_examples=80, derandomize=True, deadline=None, database=None)
text = st.text('aé\n"\\😀', max_size=4)
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | text
plain_values = st.recursive(
    scalars | st.just(...),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(scalars | st.tuples(scalars, scalars), inner, max_size=3)
        | st.builds(Leaf, inner)
        | st.sampled_from([[0.5] * 40, [[1, -(2**63)]] * 20, [2**63] * 40, [True] * 40, [1, 0.5] * 20])
        | st.builds(Cut, inner, inner, inner, inner)
    ),
    max_leaves=8,
)
tags = st.sampled_from(
    ["dict", "tuple", "named", "record", "entries", "numbers", "Timestamp", "array", "other"]
)
any_json = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(tags, inner, max_size=2),
    max_leaves=8,
)


@quick
@given(plain_values)
def test_plain_values_survive(value):
    assert repr(wire.decode(wire.encode(value), RECORDS)) == repr(value)


@quick
@given(any_json.map(lambda value: json.dumps(value).encode()) | st.binary(max_size=20))
def test_anything_is_either_garbled_or_a_plain_value(payload):
    with contextlib.suppress(wire.Garbled):
        value = wire.decode(payload, RECORDS)
        assert repr(wire.decode(wire.encode(value), RECORDS)) == repr(value)
        assert isinstance(replies.crash(payload, {}), Crash)


@pytest.mark.parametrize(
    "payload",
    [
        b"[" * 300 + b"]" * 300,
        b"[" * 100_000,
        b"9" * 5000,
        b'{"dict":[[[1]],[2]]}',
        b'{"record":["","Series",[[1.0],[],"line"]]}',
        b'{"record":["","Drawing",[[1],"","",[],[]]]}',
        json.dumps({"dict": [[n * (2**61 - 1) for n in range(500)], [0] * 500]}).encode(),
        b'{"numbers":[true,[1000000000,0],0]}',
        b'{"numbers":[true,[2],16]}\0' + bytes(8),
        b'{"entries":[[1,2],"Series",[0],null]}',
        b'{"entries":[[1],"Series",[[0]],null]}',
        b'{"entries":[[1],"DataFrame",null,null]}',
        b'{"entries":[[[1]],"DataFrame",null,["a","b"]]}',
        b'{"range":[0,1000000000000,1]}',
        pickle.dumps(Leaf(1)),
    ],
    ids=lambda payload: payload[:20],
)
def test_what_could_upset_a_check_is_refused(payload):
    with pytest.raises(wire.Garbled):
        wire.decode(payload)


def test_what_could_upset_a_report_is_made_harmless():
    assert wire.decode(b'["\\ud800"]') == ["?"]


@pytest.mark.parametrize("change", [{"state": "won"}, {"uses": [1]}, {"source": None}, {"state": "broken"}])
def test_a_misshapen_answer_is_refused(change):
    answer = {"state": "found", "value": 1, "source": "", "uses": [], "libraries": [], "problem": None}
    answer |= {"lacks": [], "checked_at": "", "changed_in": "", "redone": False, "entangled": []}

    def read(claimed):
        return replies.report(wire.encode([{"h": claimed}, [], {}]), ["h"])

    assert read(answer)[0]["h"].value == 1
    with pytest.raises(wire.Garbled):
        read(answer | change)


def through(value):
    return Codec().decode(Codec().encode(value))


@quick
@given(arrays.arrays(arrays.scalar_dtypes(), arrays.array_shapes(min_dims=0, min_side=0, max_side=3)))
def test_lent_arrays_are_exact(array):
    np.testing.assert_array_equal(through(array.T), array.T, strict=True)


@pytest.mark.parametrize(
    "value",
    [
        (1, [2.0], {3}, frozenset([4]), range(5), Counter("aab"), {(1, 2): None}),
        [np.float32(1), np.float64(1), np.bool_(True), np.str_("a"), np.array([None, "a"], object)],
        Split("a", {np.int64(1): Leaf("x")}, "x"),
    ],
)
def test_lent_values_are_exact(value):
    assert repr(through(value)) == repr(value)


def test_lent_tables_are_exact():
    table = load("penguins").iloc[::-40]
    table = table.assign(kind=table["species"].astype("category"), plain=table["species"].astype(object))
    table = table.assign(count=pd.array([None, *range(len(table) - 1)], "Int64"))
    for frame in (
        table,
        table.iloc[:0],
        table[[]],
        table.set_index(["species", "island"]),
        table.iloc[[0, 0]],
    ):
        pd.testing.assert_frame_equal(through(frame), frame)
    for series in (table.iloc[0], table["species"].value_counts(), table["kind"]):
        pd.testing.assert_series_equal(through(series), series)


def test_a_lender_never_builds_objects_from_raw_bytes():
    with pytest.raises(KeyError):
        Codec().decode(b'{"array":["O",[1],{"bytes":[8]}]}\0' + bytes(8))


@quick
@given(
    st.lists(
        st.sampled_from([*"()[]:=\n\n\n\"'%!?\\@#\0\f", "    ", "x", "def f", "if x", "%%time"]), max_size=12
    )
)
def test_no_text_keeps_the_statements_above_it_from_running(pieces):
    statements = steps_in("def g():\n    return 1\nfirst = 1\nend\n" + "".join(pieces))
    assert [one.binds for one in statements[:2] if one.code] == [{"g"}, {"first"}]


def test_a_scratch_folder_of_any_depth_is_measured_and_emptied(tmp_path, monkeypatch):
    folder, outside = tmp_path / "scratch", tmp_path / "outside"
    (outside / "kept").mkdir(parents=True)
    folder.mkdir()
    (folder / "link").symlink_to(outside)
    monkeypatch.chdir(folder)
    assert not scratch.exceeds(folder, 10**4)
    for _ in range(1100):
        Path("deeper").mkdir()
        os.chdir("deeper")
    assert scratch.exceeds(folder, 10**9)
    scratch.empty(folder)
    assert (list(folder.iterdir()), list(outside.iterdir())) == ([], [outside / "kept"])
