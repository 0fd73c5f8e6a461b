"""What makes edited code safe to run: it reports every loop, call and operator to a Meter, and changes no file."""

import ast
import contextlib
import io
import logging
import os
import random
import sys
import threading
import warnings
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from treebook.tutor.meter import Meter
from treebook.tutor.syntax import called, changed, is_remark

# Guarded code finds whoever notes its lines and values under these names.
NOTE, SEEN = "__note__", "__seen__"

# By their names in `operator`. The first three can make something huge even with a constant.
_GROWING = {ast.Mult: "mul", ast.Pow: "pow", ast.LShift: "lshift"}
_ARITHMETIC = {ast.Add: "add", ast.Sub: "sub", ast.Div: "truediv", ast.MatMult: "matmul"}
_COMPARING = {ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}
_OPERATORS = _GROWING | _ARITHMETIC | _COMPARING
_NEED_THEIR_FRAME = ("super", "locals", "vars", "globals", "dir", SEEN)
_LEAVES = (ast.Name, ast.Constant, ast.expr_context, ast.operator, ast.cmpop, ast.unaryop, ast.boolop)
_NODES = {each for each in vars(ast).values() if isinstance(each, type) and issubclass(each, ast.AST)}
_BRANCHES = {each for each in _NODES if not issubclass(each, _LEAVES)}
_OPAQUE = (ast.JoinedStr, ast.pattern, ast.arguments, ast.alias)
_UNSHOWN = ("annotation", "returns", "decorator_list", "target")
_LOAD = ast.Load()
# Audit events, and the flags of `open`, that reach beyond the process.
_OF_OS = ("remove", "rename", "rmdir", "mkdir", "truncate", "chdir", "link", "symlink", "system", "fork")
_CHANGES = {*(f"os.{name}" for name in _OF_OS), "subprocess.Popen", "sqlite3.connect", "builtins.input"}
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
_isolated_threads: set[int] = set()


def reports_to(meter: Meter) -> dict[str, Any]:
    """Give the global names that guarded code calls. Plain names compile much sooner than attributes."""
    methods = {name: getattr(meter, name) for name in ("step", "call", "sized", "operand", "changeable")}
    methods |= {name: partial(meter.operate, name) for name in _OPERATORS.values()}
    return {f"__meter_{name}__": method for name, method in methods.items()}


def guarded(node: Any) -> Any:
    """Give the form of a tree that reports to a Meter. A node keeps it, so only the path to an edit is done again."""
    if type(node) is list:
        return [*map(guarded, node)]
    if type(node) not in _BRANCHES:
        return node
    facts = node.__dict__
    source, made = facts.get("guarded", (None, None))
    if source is not node:
        made = changed(node, **{name: guarded(facts[name]) for name in node._fields if name in facts})
        facts["guarded"] = node, (made := _guard(made, node))
    return made


def _guard(node: Any, written: Any) -> Any:
    match node:
        case ast.arg():
            node.annotation = None
        case ast.For() | ast.While() | ast.FunctionDef():
            node.body = [_at(ast.Expr(_meter("step", node)), node), *node.body]
        case ast.comprehension():
            node.ifs = [_meter("step", node.iter), *node.ifs]
        case ast.Lambda():
            node.body = _at(ast.BoolOp(ast.And(), [_meter("step", node), node.body]), node)
        case ast.Call() if called(written) not in _NEED_THEIR_FRAME:
            return changed(_meter("call", node, node.func, *node.args), keywords=node.keywords)
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in _OPERATORS:
            if type(op) in _GROWING or ast.Constant not in (type(left), type(right)):
                return _meter(_OPERATORS[type(op)], node, left, right)
        case ast.AugAssign(target, op, value) if type(op) in _OPERATORS:
            # Reading the target a second time must not call anything a second time.
            if ast.Call in map(type, ast.walk(written.target)):
                node.value = _meter("sized", node, value)
            else:
                node.value = _meter("operand", node, _OPERATORS[type(op)], changed(target, ctx=_LOAD), value)
        case ast.Attribute(owner, _, ast.Store() | ast.Del()):
            node.value = _meter("changeable", node, owner)
        case ast.Tuple(parts, ast.Load()) | ast.List(parts, ast.Load()) if ast.Slice not in map(type, parts):
            # Hashing or comparing a tuple that holds another twice doubles the work each time round a loop.
            if sum(not isinstance(part, ast.Constant) for part in parts) > 1:
                return _meter("sized", node, node)
    return node


def noting(node: Any, part: int) -> Any:
    """Give the form of a tree that calls NOTE before each statement, with `part`, the line and the variables."""
    if not isinstance(node, ast.stmt | ast.ExceptHandler):
        return node
    blocks: dict[str, list[Any]] = {"body": [], "orelse": [], "handlers": []}
    for field, block in blocks.items():
        for each in getattr(node, field, []):
            note = _at(ast.Expr(_call(NOTE, each, part, each.lineno, _call("locals", each))), each)
            block += [note, noting(each, part)] if isinstance(each, ast.stmt) else [noting(each, part)]
    return changed(node, **blocks)


def showing(node: Any, written: list[ast.expr]) -> Any:
    """Give the form of a tree that passes each value through SEEN, with its expression's position in `written`."""
    if isinstance(node, list):
        return [showing(each, written) for each in node]
    if not isinstance(node, ast.AST) or isinstance(node, _OPAQUE):
        return node
    if is_remark(node) or called(node) in _NEED_THEIR_FRAME:
        return node
    inner = {name: showing(value, written) for name, value in ast.iter_fields(node) if name not in _UNSHOWN}
    is_read = isinstance(getattr(node, "ctx", _LOAD), ast.Load)
    if not isinstance(node, ast.expr) or isinstance(node, ast.Starred | ast.Slice) or not is_read:
        return changed(node, **inner)
    written.append(node)
    return _call(SEEN, node, len(written) - 1, changed(node, **inner))


def _call(name: str, place: Any, *arguments: Any) -> Any:
    given = [each if isinstance(each, ast.expr) else _at(ast.Constant(each), place) for each in arguments]
    return _at(ast.Call(_at(ast.Name(name, _LOAD), place), given, []), place)


def _meter(method: str, place: Any, *arguments: Any) -> Any:
    return _call(f"__meter_{method}__", place, *arguments)


def _at(node: Any, place: Any) -> Any:
    node.lineno = node.end_lineno = place.lineno
    node.col_offset = node.end_col_offset = 0
    return node


@contextlib.contextmanager
def isolated() -> Iterator[None]:
    """Keep code from printing, drawing on the shared random generators or touching files."""
    _watch_files()
    with contextlib.ExitStack() as undo, warnings.catch_warnings(action="ignore"), np.errstate():
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state())
        undo.callback(logging.disable, logging.root.manager.disable)
        undo.callback(_isolated_threads.discard, threading.get_ident())
        _isolated_threads.add(threading.get_ident())
        logging.disable()
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            yield


def harmless_open(file: Any, mode: str = "r", *more: Any, **options: Any) -> Any:
    """Open a file, but so that what is written goes nowhere."""
    if set(mode) & set("wax+"):
        return io.BytesIO() if "b" in mode else io.StringIO()
    return open(file, mode, *more, **options)  # noqa: PTH123


@cache
def _watch_files() -> None:
    """Add the one audit hook, which is idle outside trial runs. Python cannot remove it."""

    def refuse(event: str, details: tuple[Any, ...]) -> None:
        is_change = _isolated_threads and (details[2] & _WRITING if event == "open" else event in _CHANGES)
        if is_change and threading.get_ident() in _isolated_threads:
            raise PermissionError("a trial run may not change files")

    sys.addaudithook(refuse)
