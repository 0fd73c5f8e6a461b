"""A cell's statements, and which global names each reads, calls, binds and changes."""

import ast
import symtable
import textwrap
import warnings
from collections.abc import Callable, Iterator
from copy import copy
from functools import cache, cached_property
from typing import Any, Self, TypeVar

from treebook.checking.parsing import parse_cell
from treebook.checking.stubs import is_stub_statement

AnyStatement = TypeVar("AnyStatement", bound="Statement")


class Statement:
    """A top-level statement. `text` is the lines that it stands on, and `is_alone` says that they parse as it alone.

    Without a `node` it is text that does not parse.
    """

    # Its cell's position, and that with its own within the cell.
    position, order = 0, (0, 0)
    # The `if ready(...):` that it stands under.
    guard: object = None

    def __init__(self, node: ast.AST | None = None, text: str = "", is_alone: bool = False) -> None:
        self.node, self.text, self._is_alone = node or ast.Pass(), text, is_alone
        self.binds: set[str] = set()
        # Changed in place: `gains["sleep"] = 0` or `gains.update(...)`.
        self.changes: set[str] = set()
        self.loop_variables: set[str] = set()
        # Each name bound by `def` or `class`, and whether it is an untouched stub.
        self.definitions: dict[str, bool] = {}
        # Whether it defines a function, and whether running it calls one.
        self.has_code = self.has_call = False
        # Whether it binds names that it does not spell out, as `import *` and `%run` do.
        self.has_star = False
        self._updated: set[str] = set()
        running = [self.node]
        for part in running:
            running += self._note(part)
        self.changes.discard("")

    @classmethod
    def all_in(cls, text: str, tree: ast.Module) -> Iterator[Self]:
        """Yield the statements of the `tree` of a text."""
        lines = text.split("\n")

        # Any number of statements may share their lines.
        @cache
        def between(first: int, last: int | None) -> tuple[str, int]:
            """Give these lines without their indent, and its width, or -1 if a string keeps it in place."""
            typed = "\n".join(lines[first - 1 : last])
            own = textwrap.dedent(typed) if typed[:1].isspace() else typed
            return own.strip(), -1 if own[:1].isspace() else len(typed) - len(typed.lstrip())

        for node, guard in _flatten(tree.body):
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            own, indent = between(first, node.end_lineno)
            is_alone = node.col_offset == indent and (";" not in own or hasattr(node, "body"))
            statement = cls(node, own, is_alone)
            statement.guard = guard
            yield statement

    def placed(self, position: int, at: int) -> Self:
        """Give a copy with this `order`, since the same text may stand in several cells."""
        twin = copy(self)
        # What it reads is worked out once for all copies.
        twin.position, twin.order, twin.reads = position, (position, at), self.reads
        return twin

    @property
    def source(self) -> str:
        """Code that runs it and nothing else, as it was typed if that can be."""
        return self.text if self._is_alone else ast.unparse(self.node)

    @property
    def is_stub(self) -> bool:
        node = self.node
        return self.definitions[node.name] if isinstance(node, ast.FunctionDef) else is_stub_statement(node)

    @property
    def defines(self) -> set[str]:
        """The names that it binds, unless they are merely a loop's or a display's own."""
        return set() if self.guard or isinstance(self.node, ast.If | ast.For | ast.While) else self.binds

    @cached_property
    def reads(self) -> set[str]:
        """The names that it reads when it is run, or when a function that it defines is called."""
        try:
            with warnings.catch_warnings(action="ignore"):
                scope = symtable.symtable(f"from __future__ import annotations\n{self.source}", "", "exec")
        except (SyntaxError, RecursionError):
            return {path[0] for path in self.paths}
        return self._updated | _globals_read(scope)

    @cached_property
    def parts(self) -> list[ast.AST]:
        """The nodes under `node`, and itself."""
        found = [self.node]
        # Several times quicker than ast.walk.
        for part in found:
            # All trees share their operators, and IPython's tracebacks give those a `parent`.
            for child in vars(part).values() if part._fields else ():
                if type(child) is list:
                    found += [each for each in child if isinstance(each, ast.AST)]
                elif isinstance(child, ast.AST) and child._fields:
                    found.append(child)
        return found

    @cached_property
    def paths(self) -> set[tuple[str, ...]]:
        """Each name, global or not, with the attributes that follow it: ("np", "random", "choice")."""
        return set(
            filter(None, (_dotted(one) for one in self.parts if type(one) in (ast.Name, ast.Attribute)))
        )

    @cached_property
    def calls(self) -> set[str]:
        called = (part.func for part in self.parts if isinstance(part, ast.Call))
        return {function.id for function in called if isinstance(function, ast.Name)} & self.reads

    def _note(self, node: ast.AST) -> list[ast.AST]:
        """Note what running a node does, and give its parts that run too. The bodies of functions do not."""
        parts = list(ast.iter_child_nodes(node))
        match node:
            case ast.Name(name, ast.Store()) | ast.ExceptHandler(name=str(name)):
                self.binds.add(name)
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                self.binds.add(name)
                self.definitions[name] = self.definitions.get(name, True) and is_stub_statement(node)
                self.has_code = True
                self.has_call |= bool(node.decorator_list)
                parts = [] if isinstance(node, ast.ClassDef) else [*node.args.defaults]
            case ast.Lambda():
                self.has_code, parts = True, []
            case ast.comprehension(iter=source, ifs=conditions):
                parts = [source, *conditions]
            case ast.AnnAssign(target, value=value):
                parts = [target, value] if value else []
            case ast.Call(ast.Name("exec")) | ast.Call(
                ast.Attribute(attr="run_line_magic"), [ast.Constant("run"), _]
            ):
                self.has_call = self.has_star = True
            case ast.Call():
                self.has_call = True
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                self.changes.add(root_of(node))
            case ast.Expr(ast.Call(func=ast.Attribute() as method)):
                self.changes.add(root_of(method))
            case ast.AugAssign(target=ast.Name(name)):
                self._updated.add(name)
            case ast.For(target=target):
                self.loop_variables |= {part.id for part in ast.walk(target) if isinstance(part, ast.Name)}
            case ast.alias(name, alias):
                self.has_star |= name == "*"
                self.binds.add(alias or name.partition(".")[0])
        return [part for part in parts if part._fields and not _is_only_read(part)]


@cache
def statements_in(source: str) -> list[Statement]:
    """Give a cell's statements, or none if it cannot be run."""
    text, tree = parse_cell(source)
    return [*Statement.all_in(text, tree)] if isinstance(tree, ast.Module) else []


def bound_by(*sources: str) -> set[str]:
    """Give the names that these cells bind."""
    return {name for source in sources for each in statements_in(source) for name in each.binds}


def reach(
    statement: AnyStatement, binder_of: Callable[[str], AnyStatement | None]
) -> tuple[set[str], list[AnyStatement]]:
    """Give the names that `statement` leads to, and itself with the statements that bound them."""
    names, statements = set[str](), [statement]
    for reached in statements:
        for name in sorted(reached.reads - names):
            names.add(name)
            if (binder := binder_of(name)) and binder not in statements:
                statements.append(binder)
    return names, statements


def _flatten(body: list[ast.stmt], guard: ast.If | None = None) -> Iterator[tuple[ast.stmt, ast.If | None]]:
    """Yield the statements with their guards, taking apart what should not stand or fall as one."""
    for node in body:
        match node:
            case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
                yield from _flatten(node.body, guard)
            case ast.If(test) if _asks_ready(test):
                yield from _flatten(node.body, guard or node)
                yield from _flatten(node.orelse, guard)
            case ast.Import(aliases) | ast.ImportFrom(names=aliases):
                for alias in aliases:
                    single: Any = copy(node)
                    single.names = [alias]
                    yield single, guard
            case _:
                yield node, guard


def _asks_ready(test: ast.expr) -> bool:
    match test:
        case ast.Call(ast.Name("ready") | ast.Attribute(attr="ready")):
            return True
        case ast.BoolOp(ast.And(), parts):
            return any(map(_asks_ready, parts))
    return False


def _is_only_read(node: ast.AST) -> bool:
    return type(node) is ast.Constant or (type(node) is ast.Name and type(node.ctx) is ast.Load)


def _globals_read(scope: symtable.SymbolTable) -> set[str]:
    is_top = not isinstance(scope, symtable.Function | symtable.Class)
    own = {
        one.get_name() for one in scope.get_symbols() if one.is_referenced() and (is_top or one.is_global())
    }
    return own.union(*map(_globals_read, scope.get_children()))


def _dotted(node: ast.AST) -> tuple[str, ...]:
    attributes: list[str] = []
    while isinstance(node, ast.Attribute):
        attributes.insert(0, node.attr)
        node = node.value
    return (node.id, *attributes) if isinstance(node, ast.Name) else ()


def root_of(node: ast.AST) -> str:
    """Give "a" for `a.b[0].c`, or "" if it begins with no name."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return getattr(node, "id", "")
