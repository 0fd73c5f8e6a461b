"""Rewriting a function so that every loop, call and operator reports to a Meter first."""

import ast
from typing import Any

from treebook.tutor.syntax import called, changed, is_remark

# The guarded code finds its Meter, and whoever notes its lines and values, under these names.
METER, NOTE, SEEN = "__meter__", "__note__", "__seen__"

_OPERATORS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.Pow: "pow",
    ast.MatMult: "matmul",
    ast.LShift: "lshift",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
}
_GROWING = (ast.Mult, ast.Pow, ast.LShift)
_NEED_THEIR_FRAME = ("super", "locals", "vars", "globals", "dir", SEEN)
_LEAVES = (ast.Name, ast.Constant, ast.expr_context, ast.operator, ast.cmpop, ast.unaryop, ast.boolop)
_OPAQUE = (ast.JoinedStr, ast.pattern, ast.arguments, ast.alias)
_UNSHOWN = ("annotation", "returns", "decorator_list", "target")
_LOAD = ast.Load()


def guarded(node: Any) -> Any:
    """A node remembers its guarded form, so only the path to an edit is worked out again."""
    if isinstance(node, list):
        return [*map(guarded, node)]
    if not isinstance(node, ast.AST) or isinstance(node, _LEAVES):
        return node
    source, made = node.__dict__.get("guarded", (None, None))
    if source is not node:
        made = _guard(changed(node, **{name: guarded(value) for name, value in ast.iter_fields(node)}), node)
        node.__dict__["guarded"] = node, made
    return made


def noting(node: Any, part: int) -> Any:
    """Before each statement, it calls NOTE with `part`, the line and the variables."""
    if not isinstance(node, ast.stmt | ast.ExceptHandler):
        return node
    blocks = {}
    for field in ("body", "orelse", "handlers"):
        block = []
        for each in getattr(node, field, []):
            if isinstance(each, ast.stmt):
                facts = [_at(ast.Constant(fact), each) for fact in (part, each.lineno)]
                variables = _at(ast.Call(_at(ast.Name("locals", _LOAD), each), [], []), each)
                note = _at(ast.Call(_at(ast.Name(NOTE, _LOAD), each), [*facts, variables], []), each)
                block.append(_at(ast.Expr(note), each))
            block.append(noting(each, part))
        blocks[field] = block
    return changed(node, **blocks)


def showing(node: Any, written: list[ast.expr]) -> Any:
    """It passes the value of each expression through SEEN, with the number under which `written` holds that."""
    if isinstance(node, list):
        return [showing(each, written) for each in node]
    if not isinstance(node, ast.AST) or isinstance(node, _OPAQUE) or is_remark(node):
        return node
    inner = {name: showing(value, written) for name, value in ast.iter_fields(node) if name not in _UNSHOWN}
    if called(node) in _NEED_THEIR_FRAME:
        return node
    whole: Any = changed(node, **inner)
    is_read = isinstance(getattr(node, "ctx", _LOAD), ast.Load)
    if not isinstance(node, ast.expr) or isinstance(node, ast.Starred | ast.Slice) or not is_read:
        return whole
    written.append(node)
    number = _at(ast.Constant(len(written) - 1), node)
    return _at(ast.Call(_at(ast.Name(SEEN, _LOAD), node), [number, whole], []), node)


def _guard(node: Any, written: Any) -> Any:
    match node:
        case ast.For() | ast.While() | ast.FunctionDef():
            node.body = [_at(ast.Expr(_meter("step", node)), node), *node.body]
        case ast.comprehension():
            node.ifs = [_meter("step", node.iter), *node.ifs]
        case ast.Lambda():
            node.body = _at(ast.BoolOp(ast.And(), [_meter("step", node), node.body]), node)
        case ast.Call() if called(written) not in _NEED_THEIR_FRAME:
            whole = _meter("call", node, node.func, *node.args)
            whole.keywords = node.keywords
            return whole
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in _OPERATORS:
            if isinstance(op, _GROWING) or not (
                isinstance(left, ast.Constant) or isinstance(right, ast.Constant)
            ):
                return _meter("operate", node, _at(ast.Constant(_OPERATORS[type(op)]), node), left, right)
        case ast.AugAssign(target, op, value) if type(op) in _OPERATORS:
            # Reading the target a second time must not call anything a second time.
            if any(isinstance(each, ast.Call) for each in ast.walk(written.target)):
                node.value = _meter("sized", node, value)
            else:
                name = _at(ast.Constant(_OPERATORS[type(op)]), node)
                node.value = _meter("operand", node, name, changed(target, ctx=_LOAD), value)
        case ast.Attribute(owner, _, ast.Store() | ast.Del()):
            node.value = _meter("changeable", node, owner)
        case ast.Tuple(parts, ast.Load()) | ast.List(parts, ast.Load()):
            # Hashing or comparing a tuple that holds another twice doubles the work each time round a loop.
            if sum(not isinstance(part, ast.Constant) for part in parts) > 1:
                return (
                    node
                    if any(isinstance(part, ast.Slice) for part in parts)
                    else _meter("sized", node, node)
                )
    return node


def _meter(method: str, place: Any, *arguments: ast.expr) -> ast.Call:
    function = _at(ast.Attribute(_at(ast.Name(METER, _LOAD), place), method, _LOAD), place)
    return _at(ast.Call(function, list(arguments), []), place)


def _at(node: Any, place: Any) -> Any:
    node.lineno = node.end_lineno = place.lineno
    node.col_offset = node.end_col_offset = 0
    return node
