"""The operators that change, move or add a statement."""

import ast
import builtins
from collections.abc import Iterator
from itertools import product
from typing import Any

from treebook.checking.statements import root_of
from treebook.tutor import syntax
from treebook.tutor.mixups import ARITHMETIC
from treebook.tutor.syntax import Edits, Scope, Site, called, changed, code, is_remark, name_of, names_in

Block = list[ast.stmt]

_LOOPS = (ast.For, ast.While)
_NESTING = (ast.For, ast.While, ast.If)
_TARGETS = (ast.Name, ast.Subscript, ast.Attribute)
_DROPPED = (ast.Assign, ast.AugAssign, ast.Expr, ast.If, ast.Break, ast.Continue, ast.Assert)


def change_statement(node: ast.stmt, site: Site, scope: Scope) -> Edits:
    """Turn a statement into one that is taken for it, or drop it."""
    match node:
        case ast.Assign([target], value) if isinstance(target, _TARGETS):
            for op, cost in [(ast.Add(), 0.6), (ast.Sub(), 0.9), (ast.Mult(), 1.4), (ast.Div(), 1.8)]:
                yield cost + 1.2 * (not site.in_loop), "update", ast.AugAssign(target, op, value)
            if isinstance(target, ast.Subscript) and isinstance(target.slice, ast.Name):
                yield 1.1, "order", _assign(changed(target, slice=value), target.slice)
            if isinstance(target, ast.Attribute):
                yield 1, "brackets", ast.Expr(code("A(B)", changed(target, ctx=ast.Load()), value))
            if isinstance(value, _TARGETS):
                yield 1.2, "order", _assign(value, changed(target, ctx=ast.Load()))
            if isinstance(value, ast.UnaryOp) and isinstance(value.op, ast.UAdd):
                yield 0, "update", ast.AugAssign(target, ast.Add(), value.operand)
            if isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute):
                in_place = called(value) in ("append", "sort", "remove", "extend", "reverse", "shuffle")
                yield 0.4 if in_place else 3.5, "unkept", ast.Expr(value)
        case ast.AugAssign(target, op, value):
            yield 1.2, "update", _assign(target, value)
            for other, cost in ARITHMETIC.get(type(op), {}).items():
                yield cost + 0.1, "operator", changed(node, op=other())
            yield 1.8, "order", _assign(target, ast.BinOp(value, op, changed(target, ctx=ast.Load())))
            yield 2, "copy", _assign(target, ast.BinOp(changed(target, ctx=ast.Load()), op, value))
        case ast.Expr(ast.Call(ast.Name("print"), [*_, last])):
            yield 0.5 + site.in_loop, "return", ast.Return(last)
        case ast.Expr(ast.Compare(left, [ast.Eq()], [right])) if isinstance(left, _TARGETS):
            yield 0, "operator", _assign(left, right)
        case ast.Expr(value):
            yield 0.4 + 2 * site.in_loop, "return", ast.Return(value)
            owner = getattr(getattr(value, "func", None), "value", None)
            for part in [getattr(value, "left", None), owner, *getattr(value, "args", [])[:1]]:
                if isinstance(part, _TARGETS) and root_of(part) in scope.variables:
                    cost = 2.8 if called(value) == "append" and part is owner else 0.8
                    yield cost, "unkept", _assign(part, value)
        case ast.Break():
            yield 0.6, "flow", ast.Continue()
        case ast.Continue():
            yield 0.9, "flow", ast.Break()
        case ast.Pass() | ast.Return() if site.in_loop:
            cost = 0.9 if isinstance(node, ast.Pass) else 1.1
            yield from ((cost, "flow", each) for each in (ast.Continue(), ast.Break()))
        case ast.If(test, body, []) | ast.While(test, body, []):
            yield 2.2, "flow", (ast.While if isinstance(node, ast.If) else ast.If)(test, body, [])
        case ast.Raise():
            yield 0.5, "extra", ast.Pass()
    match node:
        case ast.Return(ast.Call(ast.Name("print"), [*_, last])):
            yield 0, "return", ast.Return(last)
        case _ if isinstance(node, _DROPPED):
            yield 2.6, "extra", ast.Pass()


def move_statements(node: ast.stmt, site: Site, scope: Scope) -> Edits:
    """Move statements of its blocks past each other, or into or out of a loop or an `if`."""
    for field in ("body", "orelse"):
        block = getattr(node, field, [])
        for at, each in enumerate(block):
            for cost, kind, new, line in () if is_remark(each) else _moves(block[:at], each, block[at + 1 :]):
                yield cost, kind, changed(node, **{field: new}), line


def _moves(before: Block, node: ast.stmt, after: Block) -> Iterator[tuple[float, str, Block, int]]:
    if not isinstance(node, _NESTING):
        if after and not isinstance(after[0], (*_LOOPS, ast.Return)):
            yield 2.5, "place", [*before, after[0], node, *after[1:]], node.lineno
        return
    shy = 0.4 * isinstance(node, ast.If)
    for cost, moved, rest, goes_first in _taken_out(node):
        parts = [*moved, rest] if goes_first else [rest, *moved]
        yield cost + shy, "place", [*before, *parts, *after], moved[0].lineno
    for at, earlier in enumerate(before):
        for depth, grown in enumerate(_with_first(node, earlier) if isinstance(earlier, ast.Assign) else ()):
            yield 1.2 + 0.6 * depth, "place", [*before[:at], *before[at + 1 :], grown, *after], earlier.lineno
    for count, last in enumerate(after[:3], 1):
        if not isinstance(last, ast.Return) or isinstance(node, ast.If):
            for depth, grown in enumerate(_with_last(node, after[:count])):
                cost = 0.6 + 0.4 * count + 0.3 * depth + shy
                yield cost, "place", [*before, grown, *after[count:]], after[0].lineno
    if isinstance(node, ast.If) and node.orelse:
        cost = 1.6 if isinstance(node.orelse[0], ast.If) else 2.4
        yield cost, "flow", [*before, changed(node, orelse=[]), *node.orelse, *after], node.orelse[0].lineno
    elif isinstance(node, ast.If) and after and isinstance(after[0], ast.If):
        yield 2.2, "flow", [*before, changed(node, orelse=after[:1]), *after[1:]], after[0].lineno


def _taken_out(node: Any) -> Iterator[tuple[float, Block, ast.stmt, bool]]:
    """Yield a cost, statements from inside `node`, what is left of it, and whether they go before it."""
    field = "orelse" if node.orelse else "body"
    block = getattr(node, field)
    for count in range(1, min(len(block), 4)):
        cost = 0.2 if isinstance(block[-1], ast.Return) and isinstance(node, _LOOPS) else 0.9
        yield cost + 0.2 * count, block[-count:], changed(node, **{field: block[:-count]}), False
    for at, inner in enumerate(node.body if isinstance(node, _LOOPS) and len(node.body) > 1 else ()):
        if isinstance(inner, ast.Assign):
            yield 1.6 if at else 0.9, [inner], changed(node, body=node.body[:at] + node.body[at + 1 :]), True
    for at, inner in enumerate(block):
        for cost, moved, left, goes_first in _taken_out(inner) if isinstance(inner, _NESTING) else ():
            if goes_first or inner is block[-1]:
                yield cost + 0.4, moved, syntax.replaced(node, (field, at), left), goes_first


def _with_first(loop: ast.stmt, moved: ast.stmt) -> Iterator[ast.stmt]:
    """Yield a loop with a statement at its start, and then at the start of each loop within it."""
    if isinstance(loop, _LOOPS):
        yield changed(loop, body=[moved, *loop.body])
        for at, inner in enumerate(loop.body):
            yield from (syntax.replaced(loop, ("body", at), grown) for grown in _with_first(inner, moved))


def _with_last(node: Any, moved: Block) -> Iterator[ast.stmt]:
    """Yield a loop or an `if` with statements at its end, and then at the end of the one that ends it."""
    field = "orelse" if node.orelse else "body"
    *others, last = getattr(node, field)
    if not isinstance(last, ast.Return | ast.Break | ast.Continue | ast.Raise):
        yield changed(node, **{field: [*others, last, *moved]})
    if isinstance(last, _NESTING):
        yield from (changed(node, **{field: [*others, grown]}) for grown in _with_last(last, moved))


def add_return(node: ast.FunctionDef, site: Site, scope: Scope) -> Edits:
    """Return each variable, from a function whose last statement returns nothing."""
    *others, last = node.body
    if not (isinstance(last, ast.Return) and last.value):
        kept = others if isinstance(last, ast.Raise | ast.Pass | ast.Return) else node.body
        final = max(each.lineno for each in ast.walk(last) if isinstance(each, ast.stmt))
        for name, first_line in scope.variables.items():
            ended = changed(node, body=[*kept, ast.Return(code("A", name))])
            yield 0.7 if first_line else 1.5, "return", ended, final


def add_beginning(node: ast.FunctionDef, site: Site, scope: Scope) -> Edits:
    """Give a variable its first value, an empty input a result of its own, or each call a fresh default."""
    first = next((each for each in node.body if not is_remark(each)), node).lineno
    grown = {root_of(each.target) for each in ast.walk(node) if isinstance(each, ast.AugAssign)}
    unknown = names_in(node) - {*scope.variables, *scope.outer, *vars(builtins)}
    for name, blank in product(sorted((grown | unknown) - {*scope.parameters, ""}), ("0", "[]", "()")):
        yield 1.5, "before", changed(node, body=[_assign(code("A", name), code(blank)), *node.body]), first
    for name, blank in product(scope.parameters, ("0", "[]")):
        is_empty = code("A == 0" if scope.sort(name) == "number" else "len(A) == 0", name)
        guard = ast.If(is_empty, [ast.Return(code(blank))], [])
        yield 1.7, "guard", changed(node, body=[guard, *node.body]), first
    defaults = [*enumerate(node.args.defaults)]
    for argument, (at, value) in zip(node.args.args[::-1], defaults[::-1], strict=False):
        if isinstance(value, ast.List | ast.Dict | ast.Set | ast.Call):
            # A recursion still passes its own on.
            fresh = ast.If(code("A is None", argument.arg), [_assign(code("A", argument.arg), value)], [])
            unset = syntax.replaced(node, ("args", "defaults", at), ast.Constant(None))
            yield 0, "default", changed(unset, body=[fresh, *node.body]), value.lineno


def add_update(node: ast.If | ast.While, site: Site, scope: Scope) -> Edits:
    """Move a counter that never moves, replace a best value, or empty a buffer."""

    def ending(cost: float, statement: ast.stmt, line: int = node.body[-1].lineno) -> Any:
        return cost, "stale", changed(node, body=[*node.body, statement]), line

    for test in ast.walk(node.test):
        if isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE):
            for mine, other in [(test.left, test.comparators[0]), (test.comparators[0], test.left)]:
                if isinstance(mine, ast.Name) and isinstance(node, ast.While):
                    step = ast.AugAssign(changed(mine, ctx=ast.Store()), ast.Add(), ast.Constant(1))
                    yield ending(2, step, node.lineno)
                elif isinstance(mine, ast.Name) and not isinstance(other, ast.Constant):
                    yield ending(1.7, _assign(mine, other))
    for start in site.above[0].body if isinstance(node, ast.If) and site.in_loop else ():
        match start:
            case ast.Assign([ast.Name(name)], ast.Constant() | ast.List([])):
                yield ending(2.6 if name in names_in(node.test) else 3, start)


def change_filter(node: ast.comprehension, site: Site, scope: Scope) -> Edits:
    """Drop a comprehension's conditions, or have it keep only what is positive."""
    if node.ifs:
        yield 2.3, "condition", changed(node, ifs=[]), node.ifs[0].lineno
    elif name := name_of(node.target):
        yield 3, "case", changed(node, ifs=[code("A > 0", name)]), node.iter.lineno


def _assign(target: ast.expr, value: ast.expr) -> ast.stmt:
    return ast.Assign([changed(target, ctx=ast.Store())], value)
