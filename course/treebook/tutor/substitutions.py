"""Edits for the slips that no table foresees. They are made of the function's own parts and the lesson's ingredients.

There are thousands, so they come after the others, and only where a run showed that the new value would fit.
"""

import ast
import builtins
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any

from treebook.tutor import library_edits
from treebook.tutor.ingredients import Ingredients
from treebook.tutor.syntax import (
    NUMPY,
    Edits,
    Function,
    Scope,
    call,
    called,
    changed,
    function_of,
    load,
    member,
    names_in,
    walk,
)

_LARGEST_PIECE = 8
_BY_ANY = [(ast.Mult(), 0), (ast.Div(), 0.3), (ast.Add(), 0.3), (ast.Sub(), 0.4)]
_BY_A_COUNT = [(ast.Mult(), 1), (ast.Div(), 0), (ast.Add(), 0.8), (ast.Sub(), 0.9)]
_REUSABLE = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.BinOp, ast.Compare)
_NUMERIC = ("number", "array", "matrix")
_ROWS = ("array", "matrix", "list")
# For each sort of value, the steps that are often left out or taken for one another.
_USUAL = {
    "number": "abs np.sqrt np.exp np.log2 np.log int float np.sign",
    "array": "np.sum np.mean np.abs np.sqrt np.exp np.log2 np.log np.unique np.sort np.sign len np.max np.min "
    "np.argmax np.argmin np.argsort np.cumsum np.all np.any list",
    "matrix": "np.sum np.mean np.abs np.exp np.log2 len",
    "list": "np.array sum len np.unique sorted set np.mean max min tuple all any",
    "dict": "len dict sorted list",
    "set": "len sorted list",
    "text": "len list",
}


@dataclass(frozen=True)
class Piece:
    node: Any
    text: str
    sort: str
    names: frozenset[str]


@dataclass
class Pantry:
    """What can be put into one function."""

    function: Function
    scope: Scope
    ingredients: Ingredients
    _at_hand: dict[tuple[int, Any], list[Piece]] = field(default_factory=dict)

    @cached_property
    def pieces(self) -> list[Piece]:
        """Its variables, their fields and lengths, and its short expressions."""
        scope, found = self.scope, []
        for name in scope.variables:
            sort = scope.sorts.get(name, "")
            found += [
                (load(name), sort),
                *[(call("len", load(name)), "number")] * (sort in (*_ROWS, "text", "dict", "table")),
            ]
            found += [(call("sum", load(name)), "number")] * (sort == "list")
            found += [(member(load(name), each), "") for each in sort.partition("record of ")[2].split()]
        for name, counter in [
            *product(scope.parameters, scope.pickers),
            *product(scope.variables, scope.unread),
        ]:
            if scope.sorts.get(name) in ("array", "list") and scope.sorts.get(counter) == "number":
                found.append((ast.Subscript(load(name), load(counter), ast.Load()), "number"))
        for node, path, _ in walk(self.function):
            if (
                isinstance(node, _REUSABLE)
                and path[-1] != "func"
                and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
            ):
                is_own = not names_in(node).isdisjoint(scope.variables)
                found += [(node, scope.sort(node))] * (is_own and _is_short(node))
        by_text = {
            ast.unparse(node): (node, sort) for node, sort in sorted(found, key=lambda each: bool(each[1]))
        }
        return [Piece(node, text, sort, names_in(node)) for text, (node, sort) in by_text.items()]

    @cached_property
    def _passing_names(self) -> set[str]:
        """Those that live only inside a comprehension or a lambda."""
        nodes = [node for node, _, _ in walk(self.function)]
        targets = [each.target for each in nodes if isinstance(each, ast.For)]
        targets += [target for each in nodes if isinstance(each, ast.Assign) for target in each.targets]
        return {*self.scope.variables} - {*self.scope.parameters}.union(*map(names_in, targets))

    def at_hand(self, line: int, above: tuple[Any, ...]) -> list[Piece]:
        """The pieces whose variables have values by then."""
        statement = next((each for each in reversed(above) if isinstance(each, ast.stmt)), above[0])
        if (line, statement) not in self._at_hand:
            here = frozenset() if hasattr(statement, "body") else names_in(statement)
            unset = {
                name
                for name, first_line in self.scope.variables.items()
                if (name not in here if name in self._passing_names else first_line >= line)
            }
            self._at_hand[line, statement] = [each for each in self.pieces if each.names.isdisjoint(unset)]
        return self._at_hand[line, statement]

    def functions(self, sort: str, arguments: int) -> Iterator[tuple[float, str]]:
        """Those that might take a value of this sort first, spelt as in Ingredients."""
        scope = self.scope
        lessons = [
            name for name, count in self.ingredients.functions if count + (name[0] == ".") == arguments
        ]
        helpers = [name for name, kind in scope.outer.items() if kind == function_of(arguments)][:8]
        usual = _USUAL.get(sort, "").split() * (arguments == 1)
        costs = dict.fromkeys(usual, 3.6) | dict.fromkeys(helpers, 3.5) | dict.fromkeys(lessons, 3.2)
        for name, cost in costs.items():
            if name != scope.name and ("." in name or name in scope.outer or name in vars(builtins)):
                yield cost, name


def of(node: ast.expr, role: str, above: tuple[Any, ...], pantry: Pantry) -> Edits:
    at_hand = pantry.at_hand(node.lineno, above)
    if isinstance(node, ast.Constant) and node.value == 0 and isinstance(above[-1], ast.Assign):
        for length in (each.node for each in at_hand if called(each.node) == "len"):
            yield 2.9, "type", call(member(load(NUMPY), "zeros"), length)
    if isinstance(node, ast.Constant):
        for value in pantry.ingredients.constants:
            if value != node.value and isinstance(value, str) == isinstance(node.value, str):
                yield 2.8, "constant", ast.Constant(value)
    if role != "func":
        arrays = [each.node for each in at_hand if each.sort in ("array", "list")]
        yield from library_edits.of(node, pantry.scope, arrays)
    if node.__dict__.get("is_mask") and not isinstance(node, ast.Compare | ast.UnaryOp):
        yield 2.2, "condition", ast.UnaryOp(ast.Invert(), node)
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant):
        for cost, name in pantry.functions(pantry.scope.sort(node.value), 1):
            yield cost - 0.6, "index", _applied(name, [node.value], [])
    if role == "iter":
        for ends in [(None, ast.Constant(-1)), (ast.Constant(1), None)]:
            yield 2.2, "range", ast.Subscript(node, ast.Slice(*ends, None), ast.Load())
    if isinstance(node, ast.Call):
        yield from _other_calls(node, above, pantry)
    sort = pantry.scope.sort(node)
    if role == "func" or not (sort or isinstance(node, ast.Slice)):
        return
    yield from _other_entries(node, role, sort, at_hand, pantry.scope)
    yield from _other_pieces(node, sort, at_hand, pantry.scope)
    if not isinstance(node, ast.Constant | ast.Slice) and not names_in(node).isdisjoint(
        pantry.scope.variables
    ):
        late = 0.3 * (not _is_term(role, above[-1]))
        for cost, name in pantry.functions(sort, 1):
            if called(node) != name.rpartition(".")[2] != called(above[-1]):
                yield cost + late, "missing", _applied(name, [node], [])
    if role == "args" and sort == "number" and pantry.scope.is_function(called(above[-1])):
        yield from ((2.7, "constant", ast.Constant(each)) for each in (None, math.inf))
    if sort in _NUMERIC and isinstance(node, ast.Call | ast.Subscript) and role in ("left", "right"):
        yield 3.3, "missing", ast.BinOp(node, ast.Pow(), ast.Constant(2))
    if sort in _NUMERIC and _is_term(role, above[-1]):
        yield from _with_operand(node, at_hand, pantry.scope)


def _is_short(node: ast.AST) -> bool:
    return sum(isinstance(each, ast.expr) for each in ast.walk(node)) <= _LARGEST_PIECE


def _is_term(role: str, parent: ast.AST) -> bool:
    if isinstance(parent, ast.BinOp):
        return isinstance(parent.op, ast.Add | ast.Sub) or (
            role == "right" and isinstance(parent.op, ast.Div)
        )
    is_whole = role == "value" and isinstance(parent, ast.stmt | ast.DictComp | ast.keyword)
    return is_whole or role in ("elt", "elts", "args", "iter")


def _applied(name: str, arguments: list[ast.expr], keywords: list[ast.keyword]) -> ast.expr:
    owner, dot, last = name.rpartition(".")
    if dot and not owner:
        return ast.Call(member(arguments[0], last), arguments[1:], keywords)
    return ast.Call(member(load(NUMPY), last) if dot else load(name), arguments, keywords)


def _other_pieces(node: ast.expr, sort: str, at_hand: list[Piece], scope: Scope) -> Edits:
    if not _is_short(node):
        return
    text, names = ast.unparse(node), names_in(node) & {*scope.variables}
    is_atom = isinstance(node, ast.Name | ast.Constant)
    for piece in at_hand:
        is_variable = isinstance(piece.node, ast.Name)
        if piece.text == text or (is_atom and is_variable):
            continue
        # It may be the very thing with a step left out, as `i` is for `rows[i]`.
        is_akin = bool(names & piece.names)
        if isinstance(piece.node, ast.Subscript) and ast.unparse(piece.node.slice) == text:
            cost = 2.0
        elif piece.sort in (sort, "") or (isinstance(node, ast.Slice) and piece.sort in ("array", "number")):
            cost = 3.4 - 0.4 * is_variable - 0.4 * is_akin
        elif is_akin and names <= piece.names:
            cost = 3.6
        else:
            continue
        cost -= 0.9 * (not piece.names.isdisjoint(scope.unread))
        yield cost, "index" if isinstance(node, ast.Slice) else "name", piece.node


def _other_entries(node: ast.expr, role: str, sort: str, at_hand: list[Piece], scope: Scope) -> Edits:
    """A key or a position where its entry was meant, or the whole where a part was."""

    def entry(whole: ast.expr, *keys: ast.expr) -> ast.expr:
        return ast.Subscript(whole, ast.Tuple(list(keys), ast.Load()) if keys[1:] else keys[0], ast.Load())

    is_name, is_position = isinstance(node, ast.Name), called(node).startswith("arg")
    for piece in (each for each in at_hand if isinstance(each.node, ast.Name)):
        if is_name and role != "slice" and sort == "text" and piece.sort in ("table", "dict"):
            yield 2.6, "index", entry(piece.node, node)
        if (is_position or (is_name and role != "slice" and sort == "number")) and piece.sort in _ROWS:
            yield 2.2 if is_position else 3.5, "index", entry(piece.node, node)
        if is_name and sort in _ROWS and piece.sort == "number" and role in ("args", "iter"):
            yield (
                2.3 if piece.text in scope.counters else 3.3,
                "range",
                entry(node, ast.Slice(None, piece.node, None)),
            )
        if isinstance(node, ast.Slice) and piece.sort in _ROWS and piece.text in scope.parameters:
            yield 2.8, "index", call(member(load(NUMPY), "arange"), call("len", piece.node))
    if sort == "array" and role in ("left", "right"):
        yield 2.9, "index", entry(node, ast.Slice(None, None, None), ast.Constant(None))


def _with_operand(node: ast.expr, at_hand: list[Piece], scope: Scope) -> Edits:
    """A factor, a divisor or a term that was left out."""
    if isinstance(node, ast.Constant) and not node.value:
        return
    operands: list[tuple[float, ast.expr]] = [(3.4, ast.Constant(2)), (3.5, ast.Constant(1))]
    operands += [(3.1, ast.Constant(each)) for each in scope.numbers if each > 2][:2]
    for piece in at_hand:
        is_given = piece.names <= {"len", *scope.parameters}
        if isinstance(piece.node, ast.Attribute) and piece.node.attr not in scope.attributes:
            operands.append((2.6, piece.node))
        elif piece.sort == "number" and (isinstance(piece.node, ast.Name) or called(piece.node) == "len"):
            operands.append((2.9 if is_given else 3.5, piece.node))
        elif piece.sort == "array" and isinstance(piece.node, ast.Name):
            operands.append((3.7, piece.node))
    for cost, operand in operands:
        # A count is most often divided by, and a 1 added.
        ways = _BY_A_COUNT if called(operand) == "len" else _BY_ANY
        for op, more in ways[2:] if getattr(operand, "value", None) == 1 else ways:
            yield cost + more, "missing", ast.BinOp(node, op, operand)
    if scope.sort(node) == "array":
        yield 3.2, "missing", ast.BinOp(node, ast.Div(), call(member(load(NUMPY), "sum"), node))


def _other_calls(node: ast.Call, above: tuple[Any, ...], pantry: Pantry) -> Edits:
    scope, name, given = pantry.scope, called(node), {each.arg for each in node.keywords}
    owner = getattr(node.func, "value", None)
    is_method = owner is not None and not names_in(owner).isdisjoint(scope.variables)
    arguments = [owner, *node.args] if owner and is_method else node.args
    for cost, other in pantry.functions(scope.sort(arguments[0]), len(arguments)) if arguments else ():
        if other.rpartition(".")[2] != name:
            yield cost - 0.4, "function", _applied(other, arguments, node.keywords)
    for taker, option, value in pantry.ingredients.options:
        if option not in given:
            more = [*node.keywords, ast.keyword(option, ast.Constant(value))]
            yield 2 if taker == name else 4.2, "arguments", changed(node, keywords=more)
    if name not in ("len", "append", "int", "float", "abs", "isinstance"):
        for piece in pantry.at_hand(node.lineno, above):
            if isinstance(piece.node, ast.Name) and piece.text not in names_in(node):
                yield 3.8, "arguments", changed(node, args=[*node.args, piece.node])
            if piece.sort == "array" and name in ("plot", "scatter"):
                yield 2, "arguments", changed(node, args=[piece.node, *node.args])
        texts = [each for each in pantry.ingredients.constants if isinstance(each, str)]
        yield from (
            (3.6, "arguments", changed(node, args=[*node.args, ast.Constant(each)])) for each in texts
        )
