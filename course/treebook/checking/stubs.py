"""What counts as an answer that has not been begun. The kit and the grader both ask here."""

import ast
import dis
import inspect
import textwrap
import zlib
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from treebook.checking.names import functions_in

# What a skeleton raises in each hidden part. The `gap_digest` of the skeleton follows it.
GAP = "to be written:"


def is_stub(answer: Any) -> bool:
    """Say whether this is a function or class that does nothing, `...`, None, or a table of those two."""
    if not (isinstance(answer, type) or inspect.isfunction(answer)):
        return _is_blank(answer)
    # A notebook keeps the text of each method, and none of a class as a whole.
    functions, written = functions_in(answer), list[ast.stmt]()
    for function in functions:
        with suppress(OSError, SyntaxError, TypeError):
            written += ast.parse(textwrap.dedent(inspect.getsource(function))).body[:1]
    if written:
        return _is_skeleton(written) or all(map(is_stub_statement, written))
    # No text was kept, so go by all that they load.
    steps = [step for each in functions for step in dis.get_instructions(each)]
    loaded = [step.argval for step in steps if "LOAD" in step.opname or "CONST" in step.opname]
    return bool(functions) and all(each in (None, ..., "NotImplementedError") for each in loaded)


def is_stub_statement(statement: ast.AST) -> bool:
    """Say whether this `def` or assignment gives its name a stub."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef) and _is_skeleton([statement]):
        return True
    match statement:
        case ast.FunctionDef(body=body) | ast.AsyncFunctionDef(body=body):
            return all(map(_is_filler, body))
        case ast.ClassDef(body=body):
            methods = [each for each in body if isinstance(each, ast.FunctionDef)]
            return bool(methods) and all(map(is_stub_statement, methods))
        case ast.Assign(value=value) | ast.AnnAssign(value=value):
            return value is None or _spells_blank(value)
    return False


def gap_digest(definitions: Iterable[ast.AST]) -> str:
    """Digest the statements and names in these functions or their class, whatever the layout or version of Python."""
    nodes = [node for each in definitions for node in ast.walk(each)]
    bodies = [one for node in nodes if isinstance(node, ast.FunctionDef) for one in node.body]
    inner = [node for each in bodies for node in ast.walk(each)]
    words = [node.id for node in inner if isinstance(node, ast.Name)]
    statements = [node for node in inner if isinstance(node, ast.stmt) and not isinstance(node, ast.Expr)]
    words += [type(node).__name__ for node in statements]
    return f"{zlib.crc32(' '.join(sorted(words)).encode()):08x}"[:6]


def _is_skeleton(definitions: list[ast.stmt]) -> bool:
    """Say whether they are a skeleton as it was handed out. It carries its own digest, so this needs no lesson."""
    texts = [node.value for each in definitions for node in ast.walk(each) if isinstance(node, ast.Constant)]
    gaps = {text for text in texts if isinstance(text, str) and text.startswith(GAP)}
    return bool(gaps) and gaps == {f"{GAP} {gap_digest(definitions)}"}


def _is_filler(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None):
            return True
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return True
        case ast.Return(ast.Constant(value)):
            return _is_blank(value)
    return False


def _spells_blank(value: ast.expr) -> bool:
    match value:
        case ast.Dict(values=items) | ast.List(items) | ast.Tuple(items):
            return all(map(_spells_blank, items))
    return isinstance(value, ast.Constant) and _is_blank(value.value)


def _is_blank(value: Any, room: int = 3) -> bool:
    if type(value) in (dict, list, tuple) and room:
        return all(_is_blank(item, room - 1) for item in (value.values() if type(value) is dict else value))
    return value is None or value is ...
