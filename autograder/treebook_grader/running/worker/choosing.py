"""Which of a notebook's statements count as its code, and which of those are worth running."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from treebook.checking.parsing import HEADING_MARK
from treebook.exercises import Kind
from treebook_grader.running.cell_records import CellToRun
from treebook_grader.running.worker.statements import Step, steps_in

_UNPACKERS = {"sys", "base64", "tempfile", "zipfile"}
_BEGIN, _CAPITALISED = re.compile(r"(\w+\.)?begin\("), re.compile("[A-Z][A-Za-z]")
# Without those that can reach a variable which the code does not name.
_BUILTINS = {*vars(builtins), "display"} - {"eval", "get_ipython", "globals", "locals", "vars"}


def statements_of(position: int, cell: CellToRun) -> list[Step]:
    """Give the statements of the cell at `position`, as its role has them."""
    parsed = steps_in(HEADING_MARK.sub("", cell.text) if cell.role == "text" else cell.text)
    found = [one.placed(position, at) for at, one in enumerate(parsed)]
    for one in found:
        # A display is as if it stood under one `if ready(...):`.
        one.cell, one.guard = cell, cell if cell.role == "display" else one.guard
    if cell.role != "opening":
        return found
    # Its kit is never unpacked. The student may have added anything below `begin`, and definitions above.
    end = next((at + 1 for at, one in enumerate(found) if _BEGIN.match(one.text)), len(found))
    return [one for one in found[:end] if not _may_unpack(one)] + found[end:]


def _may_unpack(statement: Step) -> bool:
    defines = isinstance(statement.node, ast.Assign | ast.FunctionDef) and not statement.reads & _UNPACKERS
    return statement.has_call and not defines


def without_text(statements: Sequence[Step], wanted: Mapping[str, Kind]) -> list[Step]:
    """Drop the text cells, except those with code that the notebook needs and otherwise lacks.

    An old try that was turned into text on purpose is not needed, and so stays text.
    """
    code = [one for one in statements if one.cell.role != "text"]
    texts = groupby((one for one in reversed(statements) if one.cell.role == "text"), lambda one: one.cell)
    checked = {one.checks: one.order for one in reversed(statements) if one.checks in wanted}
    for cell in (list(group) for _, group in texts):
        is_missing = any(
            (name in wanted or any(name in one.reads for one in code))
            and name not in _attempted(one for one in code if one.order <= checked.get(name, one.order))
            for name in _attempted(cell)
        )
        # Prose does not parse, but an answer with a slip in it still starts with `def`.
        if is_missing and all(one.code or one.definitions for one in cell):
            code += cell
    return sorted(code, key=lambda one: one.order)


def _attempted(statements: Iterable[Step]) -> set[str]:
    return {name for one in statements if not one.is_stub for name in one.binds}


def needed(statements: Sequence[Step], wanted: Mapping[str, Kind]) -> set[Step]:
    """Find the statements that an answer may depend on. Under `if ready(...):`, no others are run."""
    in_the_open = {name for one in statements if not one.guard for name in one.binds}
    touching = defaultdict[str, list[Step]](list)
    for statement in statements:
        for name in statement.binds | statement.changes:
            touching[name].append(statement)
    pending = [
        statement
        for name, kind in wanted.items()
        for statement in touching[name]
        if not kind.is_definition or statement.has_code or not statement.guard
    ]
    found = set(pending)
    for user in pending:
        for name in user.reads - wanted.keys():
            for one in touching[name]:
                beside = one.guard is user.guard and (one.order < user.order or one.has_code)
                if one not in found and (not one.guard or beside or name not in in_the_open):
                    found.add(one)
                    pending.append(one)
    return found


def unused_setup(statements: Sequence[Step], wanted: Mapping[str, Kind]) -> set[Step]:
    """Find the given statements that work out or print the lesson's data, if no other statement names any of it.

    It is all of them or none, since they may share a random generator or change each other's values.
    """
    setup = {one for one in statements if one.cell.role == "given" and _only_computes(one)}
    data = {name for one in setup for name in one.binds}
    others = [one for one in statements if one not in setup]
    # A name that is bound nowhere may be a misspelt one of the data's.
    known = _BUILTINS.union(*(one.binds for one in others)) - data
    for one in others:
        is_unclear = one.error or one.has_star or isinstance(one.node, ast.Delete)
        if is_unclear or not one.reads <= known:
            return set()
    return setup.difference(*(kind.needed_setup(setup) for kind in wanted.values()))


def _only_computes(statement: Step) -> bool:
    if statement.has_code or statement.changes or not statement.reads:
        return False
    # A constant, or a class that a call makes, may be named by a test or by a line that the tutor borrows.
    if isinstance(statement.node, ast.Assign):
        return not any(_CAPITALISED.match(name) for name in statement.binds)
    return isinstance(statement.node, ast.Expr) and (
        not statement.has_call or statement.text.startswith("print(")
    )
