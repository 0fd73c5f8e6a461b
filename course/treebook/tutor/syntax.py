"""Reading a function's syntax tree, and changing it by copying only the path to the change, which is cheap."""

import ast
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, TypeVar

Node = TypeVar("Node", bound=ast.AST)
# Field names and list positions, from the function down.
Path = tuple[str | int, ...]
Function = ast.FunctionDef | ast.Lambda
# What an operator yields: a cost, a kind, what to put in the place of its node, and the line if not the node's own.
Edits = Iterator[tuple[float, str, Any] | tuple[float, str, Any, int]]
# Under this name, whoever runs an edit supplies numpy.
NUMPY = "__numpy__"
# The sort of a record is this, followed by the names of its fields.
RECORD = "record of "

_NEVER_RUN = ("annotation", "returns", "decorator_list", "type_params", "ctx", "op", "ops")


def changed(node: Node, **fields: Any) -> Node:
    """Copy one node, with new values for some fields."""
    copy = node.__class__.__new__(node.__class__)
    copy.__dict__.update(node.__dict__, **fields)
    return copy


def replaced(tree: Any, path: Path, new: Any) -> Any:
    """Give the tree with `new` at the end of `path`."""
    if not path:
        return new
    step, rest = path[0], path[1:]
    if isinstance(step, int):
        return [*tree[:step], replaced(tree[step], rest, new), *tree[step + 1 :]]
    return changed(tree, **{step: replaced(getattr(tree, step), rest, new)})


def code(template: str, *parts: ast.expr | str) -> Any:
    """Build an expression, as in `code("len(A) == B", node, "count")`. A part that is a text is a name."""

    def filled(node: Any) -> Any:
        if isinstance(node, list):
            return [*map(filled, node)]
        if isinstance(node, ast.Name) and node.id in ("A", "B", "np"):
            part = NUMPY if node.id == "np" else parts["AB".index(node.id)]
            return ast.Name(part, ast.Load()) if isinstance(part, str) else part
        if isinstance(node, ast.AST):
            return type(node)(*[filled(getattr(node, field)) for field in node._fields])
        return node

    return filled(_template(template))


@cache
def _template(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def walk(node: ast.AST, path: Path = (), above: tuple[Any, ...] = ()) -> Iterator[tuple[Any, Path, Any]]:
    """Yield each node that runs, with its path and the nodes above it."""
    yield node, path, above
    for name, value in ast.iter_fields(node):
        if isinstance(value, ast.AST) and name not in _NEVER_RUN:
            yield from walk(value, (*path, name), (*above, node))
        elif isinstance(value, list) and name not in _NEVER_RUN:
            for index, item in enumerate(value):
                if isinstance(item, ast.AST) and not is_remark(item):
                    yield from walk(item, (*path, name, index), (*above, node))


def is_remark(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def name_of(node: Any) -> str:
    """Give the name that a node is, or "" for any other node."""
    return getattr(node, "id", "")


def called(node: ast.AST) -> str:
    """Give the last part of a called name: "log2" for `np.log2(p)`."""
    function = getattr(node, "func", None)
    return name_of(function) or getattr(function, "attr", "")


def names_in(node: ast.AST) -> frozenset[str]:
    return frozenset(each.id for each in ast.walk(node) if isinstance(each, ast.Name))


def is_short(node: ast.AST) -> bool:
    return sum(isinstance(each, ast.expr) for each in ast.walk(node)) <= 8


class Scope:
    """What the edits of one function may draw on.

    `sorts` has what a run showed of each variable, such as "number" or "array". `outer` has the global names that
    it could mean, each as "module", "data", "function 2" for one of two arguments, or "record 3" for three fields.
    """

    def __init__(self, function: Function, sorts: Mapping[str, str], outer: Mapping[str, str]) -> None:
        nodes = [node for node, _, _ in walk(function)]

        def each(kind: Any) -> list[Any]:
            return [node for node in nodes if isinstance(node, kind)]

        self.name, self.sorts, self.outer = getattr(function, "name", "<lambda>"), sorts, outer
        self.parameters = [argument.arg for argument in function.args.args]
        # Each with the line that first gives it a value.
        self.variables: dict[str, int] = {node.arg: 0 for node in each(ast.arg)}
        for node in sorted(each(ast.Name), key=lambda node: node.lineno):
            if isinstance(node.ctx, ast.Store) and node.id != "_":
                self.variables.setdefault(node.id, node.lineno)
        read = {node.id for node in each(ast.Name) if isinstance(node.ctx, ast.Load)}
        self.unread = [name for name in self.variables if name not in read]
        loops = each(ast.For | ast.comprehension)
        self.counters = sorted({name for loop in loops for name in names_in(loop.target)})
        # The variables that it uses to pick entries.
        self.pickers = sorted({name_of(node.slice) for node in each(ast.Subscript)} & {*self.variables})
        # Those that hold the best so far: an `if` compares them and then replaces them.
        steps = [(one.test, step) for one in each(ast.If) for step in one.body if type(step) is ast.Assign]
        self.bests = {name for test, step in steps for name in names_in(step.targets[0]) & names_in(test)}
        constants = [node.value for node in each(ast.Constant)]
        self.strings = sorted({text for text in constants if isinstance(text, str) and len(text) < 30})
        methods = {node.func for node in each(ast.Call)}
        self.attributes = sorted({node.attr for node in each(ast.Attribute) if node not in methods})
        # The short calls, entries and sums that a run came to, by their text.
        parts = [node for node in each(ast.Call | ast.Subscript | ast.BinOp) if hasattr(node, "sort")]
        self.parts = {ast.unparse(node): node for node in parts if is_short(node)}

    def is_function(self, name: str) -> bool:
        """Say whether it is one that the notebook defines."""
        return self.outer.get(name, "").startswith("function")

    def sort(self, node: ast.AST | str) -> str:
        """Give what a run showed of an expression or a variable, or "" if the run did not come to it."""
        name = node if isinstance(node, str) else name_of(node)
        return getattr(node, "sort", "") or self.sorts.get(name, "")

    def may_be(self, node: ast.AST | str, *sorts: str) -> bool:
        """Give False only if it was seen to be something else."""
        return self.sort(node) in ("", *sorts)

    def fields(self, node: ast.AST) -> list[str]:
        """Name the fields of the records that a variable was seen to hold."""
        return self.sort(name_of(node)).partition(RECORD)[2].split()

    def holding(self, *sorts: str, before: float = float("inf")) -> list[str]:
        """Name the variables that are set before a line and are of one of these sorts. "" is for the unseen."""
        names = [name for name, line in self.variables.items() if line < before]
        return [name for name in names if not sorts or self.sort(name) in sorts]


class Site:
    """Where a node stands in its function."""

    def __init__(self, path: Path, above: tuple[Any, ...]) -> None:
        self.above, self.parent = above, above[-1] if above else ast.AST()
        # The field of its parent that holds it, such as "args" or "test".
        self.role = next((step for step in reversed(path) if isinstance(step, str)), "")

    @property
    def in_loop(self) -> bool:
        return any(isinstance(each, ast.For | ast.While) for each in self.above)

    @property
    def is_operand(self) -> bool:
        return isinstance(self.parent, ast.BinOp | ast.Compare)

    @property
    def is_whole(self) -> bool:
        """Whether it is all that is assigned, returned or collected."""
        if self.role == "value":
            return isinstance(self.parent, ast.Assign | ast.AugAssign | ast.Return | ast.DictComp)
        return self.role == "elt" or (self.role == "args" and called(self.parent) == "append")
