"""Rarer edits of a call into a library. The library itself is asked what else could have been meant."""

import ast
import inspect
from collections.abc import Iterator
from difflib import get_close_matches

from treebook.tutor.syntax import Edits, Scope, call, called, changed, load, member, type_seen

_MOST_OPTIONS = 8
_CALCULATING = ("builtins", "collections", "heapq", "math", "numpy", "pandas", "scipy", "sklearn")
# Those that begin with "nan" would hide a fault on another line.
_NOT_CALCULATING = ("_", "set", "to", "save", "load", "read", "show", "plot", "test", "nan")
_PER_ROW = ("weights", "sample_weight", "p")
# These change where a result goes or how it is worked out, and never what it is.
_IDLE = ("inplace", "copy", "out", "subok", "overwrite_input", "verbose", "observed", "numeric_only")


def of(node: ast.expr, scope: Scope, arrays: list[ast.expr]) -> Edits:
    """`arrays` are those that the function has at hand there."""
    match node:
        case ast.Call(function):
            yield from _options(node, arrays)
            if isinstance(function, ast.Attribute):
                for name in _namesakes(function):
                    yield 2.4, "function", changed(node, func=changed(function, attr=name))
            yield from _chained(node, scope)
        case ast.Subscript(owner, key) if not isinstance(key, ast.Slice | ast.Tuple):
            if scope.sort(owner) == "dict" or hasattr(type_seen(owner), "loc"):
                yield 2.4, "case", call(member(owner, "get"), key, ast.Constant(0))
            for way in ("loc", "iloc") if hasattr(type_seen(owner), "loc") else ():
                yield 2, "index", changed(node, value=member(owner, way))
        case ast.Attribute(owner, name) if name in scope.variables:
            yield 1.9, "index", ast.Subscript(owner, load(name), ast.Load())


def _namesakes(method: ast.Attribute) -> list[str]:
    """Such as `sort_values` for `sort_index`."""
    kind = type_seen(method.value)
    library = str(getattr(kind, "__module__", None) or getattr(kind, "__name__", "")).partition(".")[0]
    if library not in _CALCULATING:
        return []
    names = [each for each in dir(kind) if not each.startswith(_NOT_CALCULATING) and each != method.attr]
    begin_alike = [each for each in names if each[:3] == method.attr[:3]]
    end_alike = [each for each in names if each[-3:] == method.attr[-3:] and each not in begin_alike]
    return [
        name for alike in (begin_alike, end_alike) for name in get_close_matches(method.attr, alike, 3, 0.5)
    ]


def _parameters(node: ast.Call) -> Iterator[inspect.Parameter]:
    try:
        parameters = list(inspect.signature(node.func.__dict__["callee"]).parameters.values())
    except (KeyError, TypeError, ValueError):
        return
    given = {each.arg for each in node.keywords}
    for at, each in enumerate(parameters):
        is_free = at >= len(node.args) or each.kind is each.KEYWORD_ONLY
        if is_free and each.default is not each.empty and each.name not in (*given, *_IDLE):
            yield each


def _options(node: ast.Call, arrays: list[ast.expr]) -> Edits:
    def with_option(name: str, value: ast.expr, arguments: list[ast.expr]) -> ast.expr:
        return changed(node, args=arguments, keywords=[*node.keywords, ast.keyword(name, value)])

    for each in list(_parameters(node))[:_MOST_OPTIONS]:
        values = (
            [0, 1] if each.name in ("axis", "ddof") else [not each.default] * isinstance(each.default, bool)
        )
        for value in values:
            if value != each.default:
                yield 2.5, "arguments", with_option(each.name, ast.Constant(value), node.args)
        for keyword in (
            node.keywords if each.name[:3] in (one.arg and one.arg[:3] for one in node.keywords) else ()
        ):
            renamed = [changed(one, arg=each.name) if one is keyword else one for one in node.keywords]
            yield 1.8, "arguments", changed(node, keywords=renamed)
        for values_at_hand in arrays if each.name in _PER_ROW else ():
            yield 2.1, "arguments", with_option(each.name, values_at_hand, node.args)
        if len(node.args) > 1:
            yield 2.5, "arguments", with_option(each.name, node.args[-1], node.args[:-1])


def _chained(node: ast.Call, scope: Scope) -> Edits:
    match node:
        case ast.Call(ast.Attribute(ast.Call(ast.Attribute(start) as first) as inner) as second):
            sooner = changed(node, func=changed(second, value=start))
            yield 2.1, "order", changed(inner, func=changed(first, value=sooner))
        case ast.Call(ast.Name() as function, [whole]) if scope.sort(whole) in ("array", "list"):
            if called(node) == "len" or scope.is_function(called(node)):
                mapped = call(member(whole, "map"), function)
                each = (
                    mapped if hasattr(type_seen(whole), "map") else call("list", call("map", function, whole))
                )
                yield 2.9, "arguments", each
