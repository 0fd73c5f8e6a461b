"""The operators that change one expression."""

import ast
import builtins
import math
from difflib import get_close_matches
from typing import Any

from treebook.tutor.mixups import ARITHMETIC, COMPARISONS, OPTIONS, out_of_order, relatives, swaps
from treebook.tutor.syntax import Edits, Scope, Site, called, changed, code, is_short, name_of, names_in

_BUILTINS = vars(builtins)
_DRAWS = ("integers", "randint", "choice", "random", "uniform", "normal")


def change_arithmetic(node: ast.BinOp, site: Site, scope: Scope) -> Edits:
    """Take another operator, swap the operands, or leave one out."""
    left, op, right = node.left, type(node.op), node.right
    if op is ast.Add and scope.sort(left) == "array":
        yield 1.8, "operator", code("np.concatenate([A, B])", left, right)
    for other, cost in ARITHMETIC.get(op, {}).items():
        yield cost, "operator", changed(node, op=other())
    if op is not ast.Mult:
        yield 1.8 if op is ast.Add else 1.1, "order", changed(node, left=right, right=left)
    if isinstance(left, ast.UnaryOp):
        yield 2.1, "extra", changed(left, operand=right)
    for kept, dropped in [(left, right), (right, left)]:
        if not isinstance(kept, ast.Constant):
            yield (1.1, "constant", kept) if isinstance(dropped, ast.Constant) else (2.2, "extra", kept)


def move_brackets(node: ast.BinOp, site: Site, scope: Scope) -> Edits:
    """Work out this operator before one of its operands."""
    left, op, right = node.left, node.op, node.right
    if isinstance(left, ast.BinOp):
        yield 1.1, "brackets", changed(left, right=ast.BinOp(left.right, op, right))
    if isinstance(right, ast.BinOp):
        yield 1.1, "brackets", changed(right, left=ast.BinOp(left, op, right.left))
    if isinstance(left, ast.BinOp) and isinstance(right, ast.BinOp):
        middle = ast.BinOp(left.right, op, right.left)
        yield 1.8, "brackets", changed(left, right=changed(right, left=middle))
        yield 1.8, "brackets", changed(right, left=changed(left, right=middle))
    if isinstance(left, ast.UnaryOp):
        yield 1.5, "brackets", changed(left, operand=changed(node, left=left.operand))
    for side, part in [("left", left), ("right", right)]:
        match part:
            case ast.Call(_, [inner]):
                yield 1.7, "brackets", (inside := changed(part, args=[changed(node, **{side: inner})]))
                if side == "right" and isinstance(op, ast.Sub):
                    yield 2.4, "brackets", code("-A", inside)
            case ast.Call(ast.Attribute(inner) as method, []):
                whole = changed(method, value=changed(node, **{side: inner}))
                yield 1.7, "brackets", changed(part, func=whole)
            case ast.Subscript(_, ast.Name() as inner) if isinstance(right, ast.Constant):
                yield 1.7, "brackets", changed(part, slice=changed(node, left=inner))


def change_comparison(node: ast.Compare, site: Site, scope: Scope) -> Edits:
    """Take another comparison, or compare something else."""
    if regrouped := _compared_first(node):
        yield 0.3, "brackets", regrouped
    left, op, right = node.left, type(node.ops[0]), node.comparators[0]
    if len(node.ops) == 2:
        yield 1.2, "comparison", ast.Compare(left, node.ops[:1], [right])
        yield 1.2, "comparison", ast.Compare(right, node.ops[1:], node.comparators[1:])
        for at, old in enumerate(node.ops):
            for other, cost in COMPARISONS[type(old)].items():
                yield cost, "comparison", changed(node, ops=[*node.ops[:at], other(), *node.ops[at + 1 :]])
    if len(node.ops) > 1:
        return
    for other, cost in COMPARISONS[op].items():
        if op in (ast.In, ast.NotIn) and other in (ast.Eq, ast.NotEq) and scope.sort(right) == "text":
            # `in` looks for a part of a text, where an equal one was meant.
            cost = 0.5
        elif other in (ast.LtE, ast.GtE) and name_of(right) in scope.bests:
            # A search for the best is nearly always written with the strict comparison.
            cost += 0.5
        yield cost, "comparison", changed(node, ops=[other()])
    if vars(left).get("is_float") and isinstance(right, ast.Constant) and right.value == 0:
        # Rounding errors keep a float from being exactly 0.
        near = ast.LtE if op is ast.Eq else ast.Gt if op is ast.NotEq else op
        yield 1.25, "exactness", ast.Compare(left, [near()], [ast.Constant(1e-12)])
    if op in (ast.In, ast.NotIn):
        yield 2, "order", changed(node, left=right, comparators=[left])
    if op is ast.Eq and scope.sort(node) == "array":
        yield 2.2, "operator", code("A & B", left, right)
    is_literal = isinstance(right, ast.List | ast.Constant)
    if op in (ast.Is, ast.Eq) and is_literal and not scope.may_be(left, "number"):
        yield 2.2, "condition", code("len(A) == 0", left)
    if isinstance(left, ast.Call) and len(left.args) == 1 and called(left) != "len":
        yield 1.5, "brackets", changed(left, args=[changed(node, left=left.args[0])])


def _compared_first(node: ast.Compare) -> ast.expr | None:
    """Give `(a == 1) & (b == 1)` for `a == 1 & b == 1`, which Python reads as `a == (1 & b) == 1`."""

    def side(parts: list[ast.expr], ops: list[ast.cmpop]) -> ast.expr:
        whole = ast.Compare(parts[0], ops, parts[1:])
        return (_compared_first(whole) or whole) if ops else parts[0]

    operands = [node.left, *node.comparators]
    for at, each in enumerate(operands):
        if isinstance(each, ast.BinOp) and isinstance(each.op, ast.BitAnd | ast.BitOr):
            before, after = [*operands[:at], each.left], [each.right, *operands[at + 1 :]]
            return ast.BinOp(side(before, node.ops[:at]), each.op, side(after, node.ops[at:]))
    return None


def change_logic(node: ast.BoolOp | ast.UnaryOp, site: Site, scope: Scope) -> Edits:
    """Change or drop an `and`, an `or`, a `not` or a sign."""
    if isinstance(node, ast.BoolOp):
        is_and = isinstance(node.op, ast.And)
        yield 0.9, "condition", changed(node, op=ast.Or() if is_and else ast.And())
        yield 2, "operator", code("A & B" if is_and else "A | B", node.values[0], node.values[-1])
        yield from ((2.4, "condition", value) for value in node.values)
        yield 1.2, "order", changed(node, values=node.values[::-1])
        return
    yield 0.9, "sign" if isinstance(node.op, ast.USub) else "condition", node.operand
    if isinstance(node.op, ast.Not):
        yield 1.2, "condition", code("A is None", node.operand)
    if not isinstance(node.op, ast.Invert):
        yield 2.5, "operator", code("~A", node.operand)
    if isinstance(inner := node.operand, ast.BinOp):
        yield 1.5, "brackets", changed(inner, left=changed(node, operand=inner.left))


def change_name(node: ast.Name, site: Site, scope: Scope) -> Edits:
    """Spell a name as one that exists, or take another function or variable."""
    name, is_own = node.id, node.id in scope.variables
    if not is_own and name not in scope.outer and name not in _BUILTINS:
        if name.title() in ("True", "False", "None"):
            yield 0, "spelling", code(name.title())
        elif len(meant := get_close_matches(name, scope.variables, 2, 0.85)) == 1:
            yield 0, "spelling", code("A", meant[0])
        known = [*scope.variables, *scope.outer, "len", "sum", "range", "max", "min"]
        yield from ((0, "name", code("A", other)) for other in get_close_matches(name, known, 3, 0.5))
        for other in [name, *(other for _, other in relatives(name))] if site.role == "func" else ():
            yield 0.5, "name", code(f"np.{other}")
    if site.role == "func":
        for cost, other in relatives(name):
            is_builtin = name in _BUILTINS and other in _BUILTINS
            yield cost if is_builtin else cost + 0.3, "function", code(other if is_builtin else f"np.{other}")
        others = [other for other in scope.outer if scope.is_function(other) and other != name]
        yield from ((2.2, "function", code("A", other)) for other in others[:20] if scope.is_function(name))
    elif not is_own and scope.outer.get(name) == "module":
        if name == "math":
            yield 1.5, "function", code("np")
    elif not is_own and (name in ("np", "pd", "plt", "math") or name in _BUILTINS):
        if name == "int":
            yield 1, "type", code("float")
        yield from ((0.3, "name", code("A", one)) for one in get_close_matches(name, scope.variables, 2, 0.7))
    else:
        yield from _other_variables(node, site, scope)


def _other_variables(node: ast.Name, site: Site, scope: Scope) -> Edits:
    name, is_read, is_foreign = node.id, isinstance(node.ctx, ast.Load), node.id not in scope.variables
    # In a loop, a variable that is set further down has a value too.
    around = [each for each in site.above[1:] if isinstance(each, ast.stmt) and not isinstance(each, ast.If)]
    reach = max([node.lineno, *((each.end_lineno or 0) for each in around)])
    for other, first_line in scope.variables.items():
        if other != name and (first_line <= reach or not is_read):
            sorts = {scope.sort(name), scope.sort(other)}
            cost = 2.1 if "" in sorts else 1.6 if len(sorts) == 1 else 3
            cost -= 1.1 * ((other if is_read else name) in scope.unread)
            cost += 0.2 * (first_line > node.lineno) + 0.8 * (not is_read) - 1.2 * is_foreign
            yield max(cost, 0.3), "name", changed(node, id=other)
    if is_read and site.role in ("value", "right", "left", "comparators", "slice", "args"):
        if isinstance(site.parent, ast.Assign) and scope.may_be(node, "text"):
            yield 2, "name", ast.Constant("")
        if not isinstance(site.parent, ast.Attribute) and scope.may_be(node, "number"):
            yield from ((3.1, "name", ast.Constant(value)) for value in (0, 1))


def change_constant(node: ast.Constant, site: Site, scope: Scope) -> Edits:
    """Take another constant, or a variable."""
    value: Any = node.value
    others: dict[Any, float] = {0: 2.5} if value is None else {}
    if isinstance(value, bool):
        others = {not value: 0.9}
        yield from ((2.8, "constant", code("bool(A)", name)) for name in scope.variables)
    elif isinstance(value, int | float):
        others = {math.inf: 2, -math.inf: 2.1, 0.5: 2.4, 2: 2.2, -1: 1.9, 1e-12: 2.6, value / 2: 2.6}
        others |= {value + 1: 1.4, value - 1: 1.4} if isinstance(value, int) else {}
        others |= {-value: 1.5, 0: 1.3, 1: 1.3}
    elif isinstance(value, str):
        others = dict.fromkeys([*scope.strings[:8], ""], 1.6) | {value.lower(): 1, value.strip(): 1}
        others |= {"1": 1, "0": 1} if value in ("0", "1") else {}
        others |= {int(value): 1} if value in ("-1", "0", "1") else {}
    yield from ((cost, "constant", ast.Constant(other)) for other, cost in others.items() if other != value)
    if type(value) is int and value in (0, 1):
        yield from ((2.8, "type", ast.Constant(other)) for other in (float(value), str(value)))
    for name in scope.holding("", "text" if type(value) is str else "number", before=node.lineno + 1):
        yield 1 if name in scope.unread else 2.5, "constant", code("A", name)
    if type(value) is int and value > 1:
        yield from ((2.8, "constant", code("len(A)", name)) for name in scope.parameters)
    assignment = site.above[-2] if isinstance(site.parent, ast.Tuple) else site.parent
    if isinstance(assignment, ast.Assign) and names_in(assignment.targets[0]) & scope.bests:
        yield from ((0.8, "constant", ast.Constant(each)) for each in (-math.inf, math.inf))


def change_attribute(node: ast.Attribute, site: Site, scope: Scope) -> Edits:
    """Take another method or field, call it, or drop it."""
    for cost, other in relatives(node.attr):
        yield cost, "function" if site.role == "func" else "name", changed(node, attr=other)
    if site.role != "func" and node.attr in ("inf", "nan"):
        yield 1, "sign", code("-A", node)
        yield 1.5, "constant", ast.Constant(0)
    elif site.role != "func" and scope.outer.get(name_of(node.value)) != "module":
        fields = scope.fields(node.value)
        for other in dict.fromkeys([*fields, *scope.attributes]):
            if other != node.attr:
                yield 1.5 if other in fields else 2.3, "name", changed(node, attr=other)
        yield 1.5, "brackets", code("A()", node)
        yield 1.2 if node.attr == "T" else 2.3, "extra", node.value
        if node.attr in ("size", "shape"):
            yield 1.5, "function", code("len(A)", node.value)


def change_arguments(node: ast.Call, site: Site, scope: Scope) -> Edits:
    """Drop a call, or swap, drop or add its arguments."""
    name, arguments, keywords = called(node), node.args, node.keywords

    def with_option(option: str, value: ast.expr) -> ast.Call:
        return changed(node, keywords=[*keywords, ast.keyword(option, value)])

    cost, kind = (1.2 if name in ("int", "abs") else 2), "extra"
    if name in ("round", "around"):
        cost, kind = 0.3, "rounding"
    if arguments:
        yield cost, kind, arguments[0]
    if isinstance(node.func, ast.Attribute) and name_of(node.func.value) not in ("np", "math"):
        yield cost + 0.1, kind, node.func.value
    if not arguments and not keywords:
        yield 2.7, "brackets", node.func
    elif scope.sort(name_of(node.func)) == "function":
        yield 1.2, "return", node.func
    if 1 < len(arguments) < 6:
        for first, second, swapped in swaps(arguments):
            fit = _fit(node, swapped) - _fit(node, arguments)
            cost = 0.3 if fit > 0 else 2.2 if fit < 0 else 0.6 if out_of_order(first, second) else 1.35
            yield cost, "order", changed(node, args=swapped)
        together = ast.List(arguments, ast.Load())
        if name in ("concatenate", "hstack", "vstack", "column_stack", "array", "sum", "mean"):
            yield 1, "brackets", changed(node, args=[together])
        elif all(scope.sort(each) == "array" for each in arguments) and not scope.is_function(name):
            yield 2.3, "function", code("np.concatenate(A)", together)
    if name in ("max", "min", "sorted", "sort") and all(each.arg != "key" for each in keywords):
        yield 1.7, "arguments", with_option("key", code("lambda pair: pair[1]"))
        for table in scope.holding("dict"):
            yield 1.5, "arguments", with_option("key", code("A.get", table))
    for at in range(len(arguments) if len(arguments) > 1 or name == "pop" else 0):
        cost = 1.2 if isinstance(arguments[at], ast.Constant) else 3.2
        fewer = changed(node, args=arguments[:at] + arguments[at + 1 :])
        yield cost, "range" if name == "range" else "arguments", fewer
    for keyword in keywords:
        yield 1.3, "arguments", changed(node, keywords=[each for each in keywords if each is not keyword])
        for cost, other in relatives(keyword.arg or ""):
            renamed = [changed(each, arg=other) if each is keyword else each for each in keywords]
            yield cost, "arguments", changed(node, keywords=renamed)
    lacks_one = scope.outer.get(name_of(node.func)) == f"function {len(arguments) + len(keywords) + 1}"
    for at in range(len(arguments) + 1) if lacks_one else ():
        for other in scope.holding(before=node.lineno + 1):
            more = changed(node, args=[*arguments[:at], code("A", other), *arguments[at:]])
            yield 1.4 if at == len(arguments) else 1.8, "arguments", more
    if name in _DRAWS and all(each.arg != "size" for each in keywords):
        for count in scope.holding("number"):
            yield 1.9, "arguments", with_option("size", code("A", count))
    for takers, options in OPTIONS.items():
        for option, value in options if name in takers.split() else ():
            yield 1.7, "type" if option == "dtype" else "arguments", with_option(option, ast.Constant(value))
    if name in ("min", "max") or (isinstance(node.func, ast.Name) and name not in _BUILTINS):
        for unused in scope.unread:
            yield 1.6, "arguments", changed(node, args=[*arguments, code("A", unused)])


def _fit(node: ast.Call, arguments: list[ast.expr]) -> int:
    """Count the arguments that have the name of the parameter that they would go to."""
    callee = getattr(vars(node.func).get("callee"), "__code__", None)
    parameters = callee.co_varnames[: callee.co_argcount] if callee else ()
    return sum(name_of(each) == name for each, name in zip(arguments, parameters, strict=False))


def change_call(node: ast.Call, site: Site, scope: Scope) -> Edits:
    """Turn two calls inside out, mend a slip that belongs to one function, or move a call's brackets."""
    name, arguments = called(node), node.args
    match arguments:
        case [ast.Call(_, [innermost]) as inner]:
            yield 1.5, "order", changed(inner, args=[changed(node, args=[innermost])])
        case [ast.Call(ast.Attribute(innermost) as method, []) as inner]:
            yield 1.7, "order", changed(inner, func=changed(method, value=changed(node, args=[innermost])))
        case [only] if name in ("list", "set", "tuple"):
            yield 1.5, "brackets", code("[A]", only)
    match name, arguments:
        case "log" | "ln", [first, *_]:
            yield 0.6, "function", code("np.log2(A)", first)
        case "str", [pieces]:
            yield 1.5, "function", code("''.join(A)", pieces)
        case "plot" | "scatter", [_] | [_, ast.Constant()]:
            for across in scope.holding("", "array", "list", "range"):
                yield 0.8, "arguments", changed(node, args=[code("A", across), *arguments])
        # These two change the list and give None, where a new list was meant.
        case "sort", [] if isinstance(node.func, ast.Attribute):
            yield 0.8, "unkept", changed(node, func=code("sorted"), args=[node.func.value])
        case "reverse", [] if isinstance(node.func, ast.Attribute):
            yield 0.8, "unkept", code("list(reversed(A))", node.func.value)
        case "pop", []:
            yield 1, "arguments", changed(node, args=[ast.Constant(0)])
        case "range", [stop]:
            yield 2.2, "range", changed(node, args=[ast.Constant(1), stop])
            if isinstance(stop, ast.Call) and name_of(stop.func) == "len" and len(stop.args) == 1:
                yield 1.2, "extra", stop.args[0]
            else:
                yield 2, "function", changed(node, args=[code("len(A)", stop)])
        case "float", [ast.Constant("inf" | "-inf")]:
            yield 1, "sign", code("-A", node)
    match arguments:
        case [ast.BinOp(left, _, right) as operation]:
            yield 1.7, "brackets", changed(operation, left=changed(node, args=[left]))
            yield 1.9, "brackets", changed(operation, right=changed(node, args=[right]))
        case [ast.Compare(left) as comparison] if name == "len":
            yield 1, "brackets", changed(comparison, left=changed(node, args=[left]))
    if len(arguments) == 1 and name and name not in _BUILTINS:
        yield 3.3, "brackets", code("A[B]", node.func, arguments[0])


def change_index(node: ast.Subscript | ast.Slice, site: Site, scope: Scope) -> Edits:
    """Pick other entries, or pick them from something else."""
    if isinstance(node, ast.Slice):
        lower, upper, step = node.lower, node.upper, node.step
        ends = [(upper, lower, step), (None, upper, step), (lower, None, step)]
        ends += [(lower, step, upper), (lower, upper, None)] if step else []
        yield from ((1.5, "range", ast.Slice(*each)) for each in ends)
        if upper and not step:
            yield 1.7, "range", ast.Slice(lower, None, upper)
        if bool(lower) != bool(upper):
            yield 1.6, "range", ast.Slice(upper and code("-A", upper), lower and code("-A", lower), step)
        return
    if isinstance(node.ctx, ast.Load):
        yield 2.3, "index", node.value
        if not ast.unparse(node.slice).strip("(:, )"):
            yield 0.7, "copy", code("A.copy()", node.value)
        yield from ((1.2, "name", code("A", name)) for name in scope.counters if name in scope.unread)
        if not isinstance(node.slice, ast.Slice | ast.Tuple):
            yield 2.3, "index", node.slice
    match node.slice:
        case ast.Tuple([_, _] as axes):
            yield from ((2, "index", changed(node, slice=each)) for each in axes)
        case ast.Name() | ast.Constant() if scope.may_be(node.value, "matrix"):
            yield 1.7, "index", changed(node, slice=code("A, B", ast.Slice(), node.slice))
    if isinstance(node.value, ast.Attribute) and isinstance(node.slice, ast.Name | ast.Call):
        for name in scope.holding("list", "array", before=node.lineno):
            yield 2.2, "name", changed(node, value=code("A", name))
    if isinstance(inner := node.value, ast.Subscript):
        yield 1.4, "order", changed(node, value=changed(inner, slice=node.slice), slice=inner.slice)


def change_collection(node: ast.expr, site: Site, scope: Scope) -> Edits:
    """Swap two entries, or build another type of collection."""
    match node:
        case ast.Tuple(parts, ast.Store()) if 1 < len(parts) < 5:
            for first, second, swapped in swaps(parts):
                # With one of the two unread, to swap them here does what another name would do further down.
                cost = 0.8 if first in scope.unread or second in scope.unread else 1.3
                yield 0.1 if out_of_order(first, second) else cost, "order", changed(node, elts=swapped)
        case ast.Tuple(parts) | ast.List(parts) if 1 < len(parts) < 5:
            for first, second, swapped in swaps(parts):
                yield 0.4 if out_of_order(first, second, True) else 1.1, "order", changed(node, elts=swapped)
        case ast.List([]) | ast.Dict([]):
            yield 2, "type", code("{}" if isinstance(node, ast.List) else "[]")
        case ast.List([only], ast.Load()):
            yield 2, "brackets", only
            if scope.sort(only) == "number":
                yield 1.8, "missing", code("[A, 1 - A]", only)
        case ast.DictComp(key, value):
            yield 1, "order", changed(node, key=value, value=key)
        case ast.SetComp(element, generators):
            yield 1, "type", ast.ListComp(element, generators)
        case ast.GeneratorExp(element, generators) if called(site.parent) not in _BUILTINS:
            yield 1.5, "type", ast.ListComp(element, generators)


def use_other_value(node: ast.expr, site: Site, scope: Scope) -> Edits:
    """Put in its place something that the function works out elsewhere."""
    if getattr(node, "sort", "") and is_short(node) and (names := names_in(node) & {*scope.variables}):
        # Something akin, as `row[name]` is to `name`.
        for text, part in scope.parts.items():
            if scope.sort(part) == scope.sort(node) and names <= names_in(part) and text != ast.unparse(node):
                yield 3.3, "name", part
    if isinstance(site.parent, ast.BinOp) and not isinstance(node, ast.BinOp | ast.Call):
        # The variable that this line of a loop sets, if it does not build on its last value.
        match [each for each in site.above[1:] if isinstance(each, ast.For | ast.While | ast.Assign)]:
            case [*_, _, ast.Assign([ast.Name(name)], value)] if name not in names_in(value):
                yield 1.2, "name", code("A", name)
    if isinstance(node, ast.Slice | ast.BinOp | ast.Call | ast.Subscript | ast.Attribute):
        # What was worked out and never used was meant for somewhere.
        for name in (each for each in scope.holding(before=node.lineno) if each in scope.unread):
            fits = scope.may_be(node, scope.sort(name)) or site.role == "iter"
            yield 1.9 if fits else 3.2, "name", code("A", name)
