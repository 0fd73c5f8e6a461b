"""Which global names a statement reads, calls, binds and changes."""

import ast
from dataclasses import dataclass, field

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass
class Names:
    # Each read with the attributes that follow it: ("np", "random", "choice").
    paths: set[tuple[str, ...]] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)
    binds: set[str] = field(default_factory=set)
    # Changed in place: `gains["sleep"] = 0` or `gains.update(...)`.
    changes: set[str] = field(default_factory=set)
    loop_variables: set[str] = field(default_factory=set)
    # Each name bound by `def` or `class`, and whether it is an untouched stub.
    definitions: dict[str, bool] = field(default_factory=dict)
    # Each name bound by an import, and what it stands for.
    imports: dict[str, str] = field(default_factory=dict)
    # Dotted names reached through an import inside a function.
    imported_inside: set[str] = field(default_factory=set)
    declared_global: set[str] = field(default_factory=set)
    has_code: bool = False
    has_star: bool = False

    @property
    def reads(self) -> set[str]:
        return {path[0] for path in self.paths}


def names_in(node: ast.AST) -> Names:
    names = Names()
    _visit(node, names)
    return names


def _visit(node: ast.AST, names: Names) -> None:
    if isinstance(node, ast.Name):
        if isinstance(node.ctx, ast.Load):
            names.paths.add((node.id,))
        elif isinstance(node.ctx, ast.Store):
            names.binds.add(node.id)
    elif isinstance(node, ast.Constant):
        pass
    elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load) and (path := _dotted(node)):
        names.paths.add(path)
    elif isinstance(node, (*_FUNCTIONS, ast.Lambda, ast.ClassDef, *_COMPREHENSIONS)):
        _visit_scope(node, names)
    elif isinstance(node, ast.AnnAssign):
        if node.value:
            _visit(node.target, names)
            _visit(node.value, names)
    else:
        _note(node, names)
        for child in ast.iter_child_nodes(node):
            if child._fields:
                _visit(child, names)


def _note(node: ast.AST, names: Names) -> None:
    match node:
        case ast.Call(func=ast.Name(name)):
            names.calls.add(name)
        case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
            names.changes.update(_root(node))
        case ast.Expr(ast.Call(func=ast.Attribute() as method)):
            names.changes.update(_root(method))
        case ast.AugAssign(target=ast.Name(name)):
            names.paths.add((name,))
        case ast.For(target=target):
            names.loop_variables |= names_in(target).binds
        case ast.Global(declared):
            names.declared_global.update(declared)
        case ast.ExceptHandler(name=str(name)):
            names.binds.add(name)
        case ast.Import(aliases):
            for alias in aliases:
                package = alias.name.partition(".")[0]
                names.imports[alias.asname or package] = alias.name if alias.asname else package
            names.binds.update(names.imports)
        case ast.ImportFrom(module, aliases):
            names.has_star |= aliases[0].name == "*"
            names.imports |= {alias.asname or alias.name: f"{module}.{alias.name}" for alias in aliases}
            names.binds.update(names.imports)


def _visit_scope(node: ast.AST, outer: Names) -> None:
    inner = Names()
    outside: list[ast.AST | None] = []
    inside: list[ast.AST] = []
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        outer.binds.add(node.name)
        outer.definitions[node.name] = outer.definitions.get(node.name, True) and _is_stub(node)
        outside += node.decorator_list
        inside += node.body
    if isinstance(node, (*_FUNCTIONS, ast.Lambda)):
        outer.has_code = True
        outside += [*node.args.defaults, *node.args.kw_defaults]
        inner.binds |= {part.arg for part in ast.iter_child_nodes(node.args) if isinstance(part, ast.arg)}
    if isinstance(node, ast.Lambda):
        inside.append(node.body)
    elif isinstance(node, ast.ClassDef):
        outside += node.bases
    elif isinstance(node, _COMPREHENSIONS):
        outside.append(node.generators[0].iter)
        inside += ast.iter_child_nodes(node)
    for part in filter(None, outside):
        _visit(part, outer)
    for part in inside:
        _visit(part, inner)

    # A method does not see the names of its class.
    local = set() if isinstance(node, ast.ClassDef) else inner.binds - inner.declared_global
    outer.paths |= {path for path in inner.paths if path[0] not in local}
    outer.calls |= inner.calls - local
    outer.has_code |= inner.has_code
    outer.imported_inside |= inner.imported_inside | {
        ".".join([inner.imports[root], *rest]) for root, *rest in inner.paths if root in inner.imports
    }


def _is_stub(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> bool:
    return not isinstance(node, ast.ClassDef) and all(map(_is_filler, node.body))


def _is_filler(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return True
        case ast.Return(ast.Constant(value)):
            return value is ...
    return False


def _dotted(node: ast.expr) -> tuple[str, ...]:
    attributes: list[str] = []
    while isinstance(node, ast.Attribute):
        attributes.insert(0, node.attr)
        node = node.value
    return (node.id, *attributes) if isinstance(node, ast.Name) else ()


def _root(node: ast.AST) -> list[str]:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return [node.id] if isinstance(node, ast.Name) else []
