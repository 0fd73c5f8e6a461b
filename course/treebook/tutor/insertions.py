"""Rarer edits of statements: one that is missing or far from its place, and names that are mixed up along a line."""

import ast
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from treebook.tutor.statement_edits import Block, Edits
from treebook.tutor.substitutions import Pantry
from treebook.tutor.syntax import Path, call, is_remark, load, names_in, replaced, walk

_SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return)
_LEAVING = (ast.Return, ast.Break, ast.Continue, ast.Raise)


def of(node: Any, above: tuple[Any, ...], pantry: Pantry) -> Edits:
    if isinstance(node, _SIMPLE):
        yield from (
            (cost, kind, node.lineno, (), new) for cost, kind, new in _mixed_names(node, above, pantry)
        )
    if isinstance(node, ast.If | ast.While):
        for cost, test in _clauses(node.test, (*above, node), pantry):
            yield cost, "case", node.lineno, ("test",), test
    if isinstance(node, ast.If) and node.orelse and node.orelse[0].col_offset > node.col_offset:
        yield from _narrower_else(node, above[0])
    if isinstance(node, ast.comprehension) and not node.ifs:
        for name in names_in(node.target):
            if pantry.scope.may_be(load(name), "number"):
                yield 3, "case", node.iter.lineno, ("ifs",), [_is_positive(load(name))]
    if isinstance(node, ast.stmt):
        in_loop = any(isinstance(each, ast.For | ast.While) for each in (*above, node))
        for field in ("body", "orelse"):
            block = getattr(node, field, [])
            edits = [*_moved(block), *(_added(node, block, above, pantry) if in_loop and block else ())]
            yield from ((cost, kind, line, (field,), new) for cost, kind, line, new in edits)
    if isinstance(node, ast.FunctionDef):
        yield from _early_ends(node, pantry)


def _is_positive(value: ast.expr) -> ast.expr:
    return ast.Compare(value, [ast.Gt()], [ast.Constant(0)])


def _is_zero(name: str, pantry: Pantry) -> ast.expr | None:
    sort = pantry.scope.sorts.get(name, "")
    if sort in ("array", "list", "dict", "text", "table", "matrix", "number"):
        amount = load(name) if sort == "number" else call("len", load(name))
        return ast.Compare(amount, [ast.Eq()], [ast.Constant(0)])
    return None


def _mixed_names(node: ast.stmt, above: tuple[Any, ...], pantry: Pantry) -> Iterator[tuple[float, str, Any]]:
    scope = pantry.scope
    uses: list[tuple[Any, Path]] = [
        (each, path)
        for each, path, _ in walk(node)
        if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load) and each.id in scope.variables
    ][:12]
    for (one, here), (other, there) in combinations(uses, 2):
        if one.id != other.id and here[:-1] != there[:-1]:
            swapped = replaced(replaced(node, here, other), there, one)
            yield 2 if scope.sort(one) == scope.sort(other) else 3.6, "order", swapped
    for name in sorted({each.id for each, _ in uses}):
        paths = [path for each, path in uses if each.id == name]
        for piece in pantry.at_hand(node.lineno, (*above, node)) if len(paths) > 1 else ():
            if (
                isinstance(piece.node, ast.Name)
                and piece.text != name
                and piece.sort == scope.sorts.get(name)
            ):
                renamed = node
                for path in paths:
                    renamed = replaced(renamed, path, load(piece.text))
                yield 2.6, "name", renamed


def _clauses(test: ast.expr, above: tuple[Any, ...], pantry: Pantry) -> Iterator[tuple[float, ast.expr]]:
    # A recursion that lacks one of its ends is a common sight.
    is_an_end = isinstance(above[-1].body[-1], ast.Return) and pantry.scope.name in names_in(above[0])
    for name in pantry.scope.parameters:
        if is_zero := _is_zero(name, pantry):
            yield 1.7 if is_an_end else 3.2, ast.BoolOp(ast.Or(), [is_zero, test])
    for piece in pantry.at_hand(test.lineno, above):
        if isinstance(piece.node, ast.Name) and piece.text in names_in(test):
            is_unset = ast.Compare(piece.node, [ast.Is()], [ast.Constant(None)])
            yield 3.2, ast.BoolOp(ast.Or(), [is_unset, test])


def _narrower_else(node: ast.If, function: ast.AST) -> Edits:
    """An `else` that should have been an `elif`."""
    first = node.orelse[0].lineno
    # The tree does not say where the word stands, unless there is only one line for it.
    line = first - (first - (node.body[-1].end_lineno or 0) == 2)
    tests = [each for each in ast.walk(function) if isinstance(each, ast.Compare) and each.lineno < first]
    for test in tests[-6:]:
        yield 2.2, "case", line, ("orelse",), [ast.If(test, node.orelse, [])]


def _moved(block: Block) -> Iterator[tuple[float, str, int, Block]]:
    """Past several neighbours, where `statement_edits` goes past one."""
    for at, node in enumerate(block):
        rest = [*block[:at], *block[at + 1 :]]
        if not is_remark(node) and not isinstance(node, _LEAVING):
            for to in range(max(at - 4, 0), min(at + 5, len(block))):
                is_tried = to in (at, at + 1) and isinstance(node, _SIMPLE)
                if to != at and not is_tried and not (to and isinstance(rest[to - 1], _LEAVING)):
                    yield 3.1 + 0.1 * abs(to - at), "place", node.lineno, [*rest[:to], node, *rest[to:]]


def _added(
    node: Any, block: Block, above: tuple[Any, ...], pantry: Pantry
) -> Iterator[tuple[float, str, int, Block]]:
    """Inside a loop: a variable that is not started afresh or brought up to date, or a step that lacks its `if`."""
    scope, function = pantry.scope, (*above, node)[0]
    end = len(block) - isinstance(block[-1], _LEAVING)
    line = block[max(end - 1, 0)].lineno
    loop = next(each for each in (*above, node) if isinstance(each, ast.For | ast.While))
    assigned = {
        name for each in block for target in getattr(each, "targets", ()) for name in names_in(target)
    }
    starts = [each for each in function.body if isinstance(each, ast.Assign) and each.lineno < loop.lineno]
    changing = {
        each.id for each in ast.walk(loop) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
    }
    for start in starts:
        target = start.targets[0]
        if not isinstance(target, ast.Name) or target.id in assigned:
            continue
        if target.id in changing:
            yield 2.7, "stale", line, [*block[:end], start, *block[end:]]
        steps: list[tuple[float, ast.stmt]] = [
            (2.8 + 0.5 * (target.id in changing), ast.Assign([target], piece.node))
            for piece in pantry.at_hand(block[-1].lineno + 1, (*above, node))
            if piece.text in changing - {target.id} and scope.may_be(target, piece.sort)
        ]
        if scope.sorts.get(target.id) == "number":
            steps.append((3.2, ast.AugAssign(target, ast.Add(), ast.Constant(1))))
        yield from ((cost, "stale", line, [*block[:end], step, *block[end:]]) for cost, step in steps)
    for at, step in enumerate(block):
        used = (
            names_in(step.value) if isinstance(step, ast.Assign | ast.AugAssign | ast.Expr) else frozenset()
        )
        for piece in pantry.pieces:
            is_entry = isinstance(piece.node, ast.Name | ast.Subscript) and piece.sort == "number"
            if is_entry and piece.names <= used and piece.names & changing:
                guarded = ast.If(_is_positive(piece.node), block[at:], [])
                yield 3.2 - 0.01 * at, "case", step.lineno, [*block[:at], guarded]


def _early_ends(function: ast.FunctionDef, pantry: Pantry) -> Edits:
    first = next((each for each in function.body if not is_remark(each)), function)
    for name in pantry.scope.parameters:
        if is_zero := _is_zero(name, pantry):
            early = ast.If(is_zero, [ast.Return(ast.Constant(0))], [])
            yield 3.4, "case", first.lineno, ("body",), [early, *function.body]
