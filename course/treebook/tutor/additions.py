"""The operator that puts back a step that was left out. Many lines could make up for one, so these cost more."""

import ast
from collections.abc import Iterator

from treebook.tutor.syntax import Edits, Scope, Site, called, code, name_of

# A cost, a kind, and the step as `code` takes it: A is the expression, and B the name that follows, if any.
Steps = Iterator[tuple[float, str, str] | tuple[float, str, str, str]]

_LITERALS = (ast.Constant, ast.Slice, ast.Tuple, ast.Starred, ast.Lambda, ast.List, ast.Dict)
_MANY = ("array", "matrix", "list", "table")


def add_step(node: ast.expr, site: Site, scope: Scope) -> Edits:
    """Build a record of a value, or convert it, index it or calculate with it."""
    is_result = isinstance(site.parent, ast.Return)
    if is_result or (site.role == "value" and isinstance(site.parent, ast.Assign)):
        parts = node.elts if isinstance(node, ast.Tuple) else [node]
        for record, sort in scope.outer.items():
            if sort == f"record {len(parts)}" and called(node) != record:
                yield 1.7 if is_result else 2.8, "type", ast.Call(code("A", record), parts, [])
    if site.role in ("test", "ifs") and not isinstance(node, _LITERALS):
        yield 1.9, "condition", code("not A", node)
        if name_of(node):
            yield 1.2, "condition", code("A is not None", node)
    elif not isinstance(node, _LITERALS) and name_of(node) in ("", *scope.variables):
        for steps in (_conversions, _selections, _calculations):
            for cost, kind, template, *name in steps(node, site, scope):
                yield cost, kind, code(template, node, *name)


def _conversions(node: ast.expr, site: Site, scope: Scope) -> Steps:
    name, role, taker = name_of(node), site.role, called(site.parent)
    is_number, is_many = scope.may_be(node, "number"), scope.may_be(node, *_MANY)
    is_bound = role in ("slice", "lower", "upper") or taker in ("range", "integers", "randint", "arange")
    if is_number and (is_bound or called(node) == "len" or (name and role == "args" and scope.sorts)):
        cost = 1.8 if is_bound or taker == scope.name else 2.9
        yield from ((cost, "range", each) for each in ("A + 1", "A - 1"))
    if _gives_a_float(node) and (is_bound or role in ("value", "args")) and taker != "int":
        yield 2.2, "type", "int(A)"
    if name and role in ("value", "left", "right") and scope.sort(node) == "text":
        yield 2.3, "brackets", "[A]"
    if name and role == "slice" and is_many:
        yield 1.3, "index", "~A"
    if role == "iter":
        yield 1.5, "missing", "set(A)"
        yield from ((2.1, "missing", each) for each in ("sorted(A)", "enumerate(A)"))
        yield 2.2, "missing", "range(len(A))" if is_many else "range(A)"
    if name and scope.may_be(node, "dict") and role in ("iter", "args"):
        yield from ((1.6, "missing", each) for each in ("A.items()", "A.values()"))
    if name and not is_number and (site.is_whole or role == "args"):
        yield 0.7 if isinstance(site.parent, ast.Assign) else 3, "copy", "A.copy()"
    if name and is_many and getattr(site.parent, "attr", "") in ("count", "index", "remove"):
        yield 1.5, "type", "list(A)"


def _selections(node: ast.expr, site: Site, scope: Scope) -> Steps:
    name, is_part = name_of(node), site.is_whole or site.is_operand or site.role in ("args", "elts")
    if is_part and (scope.sort(name) != "number" if name else isinstance(node, ast.Subscript)):
        yield 2.7, "missing", "len(A)"
    if not (name and is_part):
        return
    if scope.may_be(node, *_MANY):
        for counter in scope.counters:
            if scope.variables.get(counter, 0) <= node.lineno and scope.may_be(counter, "number"):
                yield 2.6, "index", "A[B]", counter
        for picker in scope.pickers:
            if picker not in scope.counters and scope.variables[picker] < node.lineno:
                yield 1.8, "index", "A[B]", picker
    if scope.may_be(node, "dict"):
        yield from ((2.2, "index", "A[B]", key) for key in scope.counters)
    if scope.sort(node) == "number" and isinstance(site.parent, ast.Return):
        yield from ((1.2, "index", "B[A]", other) for other in scope.unread)
    for other in scope.holding("", "dict", "list", "array") if name in scope.counters else ():
        if other not in scope.counters:
            yield 1.5 if other in scope.unread else 2.8, "index", "B[A]", other
    yield from ((2, "missing", f"A.{field}") for field in scope.fields(node))
    if scope.may_be(node, "matrix"):
        yield 2.2, "missing", "A.T"
    if scope.may_be(node, "list") and (site.is_operand or site.role == "args"):
        yield 2.8, "type", "np.array(A)"


def _calculations(node: ast.expr, site: Site, scope: Scope) -> Steps:
    if type(node) in (ast.Compare, ast.ListComp, ast.DictComp) or not scope.may_be(node, "number", *_MANY):
        return
    name, role, parent = name_of(node), site.role, site.parent
    # Between lines that would do equally well, the one that calculates is the likelier place.
    shy, late = 0.3 * bool(name), 0.3 * (not isinstance(parent, ast.Return) and not site.is_operand)
    if site.is_whole or called(parent) == "exp":
        only_returns = isinstance(parent, ast.Return) and ast.BinOp not in map(type, ast.walk(node))
        yield (1.3 if called(node).startswith("log") else 1.9) + shy + 0.1 * only_returns, "sign", "-A"
    if site.is_whole or role == "args" or (site.is_operand and role == "right"):
        for other in scope.unread:
            yield 2.4 + late, "missing", "A * B", other
            yield 2.4 + 0.4 + late, "missing", "A / B", other
    is_term = role == "right" and isinstance(getattr(parent, "op", None), ast.Add | ast.Sub)
    is_term |= role == "value" and isinstance(parent, ast.AugAssign)
    if is_term or (role == "args" and called(parent) == "sum"):
        factors = scope.holding("number" if is_term else "array", before=node.lineno)
        yield from ((3, "missing", "B * A", other) for other in factors if other not in scope.unread)
    if name and (site.is_operand or site.is_whole):
        helpers = [other for other, sort in scope.outer.items() if sort == "function 1"][:8]
        yield from ((3.4, "missing", "B(A)", helper) for helper in helpers if helper != scope.name)
    if name and role == "elts" and scope.sort(node) == "number":
        yield 2.4, "missing", "1 - A"
    if site.is_whole or (role == "args" and isinstance(node, ast.BinOp)) or (site.is_operand and name):
        yield 3.3, "missing", "1 - A"
        yield 3.3 + shy, "missing", "A ** 2"
    if site.is_whole:
        if isinstance(node, ast.Subscript) or called(node) in ("set", "list"):
            yield from ((2.9, "missing", each) for each in ("np.unique(A)", "np.sort(A)", "sorted(A)"))
        if not _gives_a_float(node):
            yield 3.2, "type", "int(A)"
        # The notebook's own functions often give a pair.
        yield 2 if scope.is_function(called(node)) else 3.3, "index", "A[0]"
        yield from ((3.2 + late, "missing", one) for one in ("np.sum(A)", "np.sqrt(A)", "np.abs(A)", "A / 2"))
        yield from ((3.2 + late, "missing", "A / len(B)", other) for other in scope.parameters[:2])


def _gives_a_float(node: ast.expr) -> bool:
    """Say whether it gives a float even where the value is whole, and is wanted as a size or an index."""
    return called(node) in ("sqrt", "floor", "ceil") or type(getattr(node, "op", None)) in (ast.Div, ast.Pow)
