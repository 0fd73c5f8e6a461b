"""A skeleton hides only its marked parts, and counts as not attempted until one is filled in."""

import ast
import linecache
import re
from dataclasses import replace

import nbformat
import pytest

from classroom import by_name
from course_cases import completed, key
from treebook.checking.stubs import is_stub, is_stub_statement
from treebook_grader.copying.traces import take_traces
from treebook_grader.lessons.skeletons import read_lines, skeleton_of

KEY, NAME = key("02_huffman"), "huffman_code"
CLASS = """\
@dataclass
class Scaler:
    factor: float = 1

    def apply(self, x):
        return x * self.factor

    @property
    def inverse(self):
        ### BEGIN SOLUTION
        return 1 / self.factor
        ### END SOLUTION

    def fit(self, xs):
        # BEGIN SOLUTION
        self.factor = 1 / max(xs)
        # END SOLUTION
        return self"""


def is_blank(source, name):
    """As the grader sees it, and as a notebook's kernel does."""
    linecache.cache["<cell>"] = (len(source), None, source.splitlines(keepends=True), "<cell>")
    names = {"__name__": "__main__"}
    exec("from dataclasses import dataclass", names)
    exec(compile(source, "<cell>", "exec"), names)
    return is_stub_statement(ast.parse(source).body[0]), is_stub(names[name])


@pytest.mark.parametrize(
    ("stub", "name"),
    [(KEY.stubs[NAME], NAME), (skeleton_of([*read_lines(CLASS, None).values()], "Scaler"), "Scaler")],
)
def test_a_skeleton_is_blank_until_a_part_is_filled_in(stub, name):
    assert "SOLUTION" not in stub and "1 /" not in stub and "two_rarest" not in stub
    assert is_blank(stub, name) == is_blank(ast.unparse(ast.parse(stub)), name) == (True, True)
    assert is_blank(stub.replace("raise NotImplementedError", "print", 1), name) == (False, False)
    assert is_blank(stub.replace("raise Not", "x = 1; raise Not", 1), name) == (False, False)


def test_an_untouched_skeleton_earns_nothing_and_hides_no_answer(grade_notebook):
    untouched = by_name(grade_notebook(completed(KEY, {NAME: None}), KEY.stem))[NAME]
    assert (untouched.attempted, untouched.score) == (False, 0)
    notebook = completed(KEY)
    notebook.cells.append(nbformat.v4.new_code_cell(KEY.stubs[NAME]))
    answered = by_name(grade_notebook(notebook, KEY.stem))[NAME]
    assert answered.score == answered.max_score


def test_given_lines_are_no_sign_of_copying():
    begun = re.sub("raise .*", "first, second = two_rarest(weights)", KEY.stubs[NAME], count=1)
    cells = [
        replace(cell, source=begun) if cell.id == f"{NAME}_answer" else cell for cell in KEY.edition.cells
    ]
    assert [each.kind for each in take_traces(cells, KEY).found] == ["whole"]
