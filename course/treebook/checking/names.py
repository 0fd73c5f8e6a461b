"""Which global names a statement reads, calls, binds and changes."""

import ast
import dis
import inspect
import symtable
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType, FunctionType
from typing import Any

from treebook.checking.stubs import is_stub_statement


@dataclass
class Names:
    node: ast.AST = field(default_factory=ast.Pass)
    # When it is run, or when a function that it defines is called.
    reads: set[str] = field(default_factory=set)
    binds: set[str] = field(default_factory=set)
    # Changed in place: `gains["sleep"] = 0` or `gains.update(...)`.
    changes: set[str] = field(default_factory=set)
    loop_variables: set[str] = field(default_factory=set)
    # Each name bound by `def` or `class`, and whether it is an untouched stub.
    definitions: dict[str, bool] = field(default_factory=dict)
    # Whether it defines a function, and whether running it calls one.
    has_code: bool = False
    has_call: bool = False
    # Whether it binds names that it does not spell out, as `import *` and `%run` do.
    has_star: bool = False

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


def names_in(node: ast.stmt, text: str) -> Names:
    """Work out a statement's names. `text` is the source of `node` and of nothing else."""
    names = Names(node)
    _note(node, names)
    try:
        scope = symtable.symtable(f"from __future__ import annotations\n{text}", "", "exec")
        names.reads |= _globals_read(scope)
    except SyntaxError:
        names.reads |= {path[0] for path in names.paths}
    return names


def _globals_read(scope: symtable.SymbolTable) -> set[str]:
    is_top = not isinstance(scope, symtable.Function | symtable.Class)
    own = {
        one.get_name() for one in scope.get_symbols() if one.is_referenced() and (is_top or one.is_global())
    }
    return own.union(*map(_globals_read, scope.get_children()))


def _note(node: ast.AST, names: Names) -> None:
    """Add to `names` what running it does. The bodies of its functions are not run."""
    parts = list(ast.iter_child_nodes(node))
    match node:
        case ast.Name(name, ast.Store()) | ast.ExceptHandler(name=str(name)):
            names.binds.add(name)
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            names.binds.add(name)
            names.definitions[name] = names.definitions.get(name, True) and is_stub_statement(node)
            names.has_code = True
            names.has_call |= bool(node.decorator_list)
            parts = [] if isinstance(node, ast.ClassDef) else [*node.args.defaults]
        case ast.Lambda():
            names.has_code, parts = True, []
        case ast.comprehension(iter=source, ifs=conditions):
            parts = [source, *conditions]
        case ast.AnnAssign(target, value=value):
            parts = [target, value] if value else []
        case ast.Call(ast.Name("exec")) | ast.Call(
            ast.Attribute(attr="run_line_magic"), [ast.Constant("run"), _]
        ):
            names.has_call = names.has_star = True
        case ast.Call():
            names.has_call = True
        case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
            names.changes.update(_root(node))
        case ast.Expr(ast.Call(func=ast.Attribute() as method)):
            names.changes.update(_root(method))
        case ast.AugAssign(target=ast.Name(name)):
            names.reads.add(name)
        case ast.For(target=target):
            names.loop_variables |= {part.id for part in ast.walk(target) if isinstance(part, ast.Name)}
        case ast.alias(name, alias):
            names.has_star |= name == "*"
            names.binds.add(alias or name.partition(".")[0])
    for part in parts:
        if part._fields and not isinstance(part, ast.Constant):
            _note(part, names)


def _dotted(node: ast.AST) -> tuple[str, ...]:
    attributes: list[str] = []
    while isinstance(node, ast.Attribute):
        attributes.insert(0, node.attr)
        node = node.value
    return (node.id, *attributes) if isinstance(node, ast.Name) else ()


def _root(node: ast.AST) -> list[str]:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return [node.id] if isinstance(node, ast.Name) else []


def functions_in(answer: Any) -> list[FunctionType]:
    """List a class's own methods, or else the function itself, without their decorators."""
    members = vars(answer).values() if isinstance(answer, type) else [answer]
    bare = (inspect.unwrap(each.fget if isinstance(each, property) else each) for each in members)  # type: ignore[arg-type]
    return [each for each in bare if inspect.isfunction(each) and _is_written(each, answer)]


def _is_written(function: FunctionType, answer: Any) -> bool:
    """Say whether the class's author wrote it, unlike the methods that a dataclass or a library adds."""
    return not isinstance(answer, type) or (
        function.__module__ == answer.__module__ and "__create_fn__" not in function.__code__.co_qualname
    )


def globals_of(answer: Any) -> dict[str, Any]:
    """Give the namespace in which a function or a class was written."""
    return next((each.__globals__ for each in functions_in(answer)), {})


def names_used(function: Callable[..., Any]) -> set[str]:
    """Give the global names that a function or class mentions, itself or through others of its notebook."""
    home, names, functions = globals_of(function), set[str](), functions_in(function)
    for each in functions:
        loaded = {step.argval for step in steps_in(each.__code__) if step.opname == "LOAD_GLOBAL"} - names
        names |= loaded
        helpers = (one for name in loaded if callable(home.get(name)) for one in functions_in(home[name]))
        functions += [one for one in helpers if one.__globals__ is home]
    return names


def steps_in(code: CodeType, after: int = -1) -> Iterator[dis.Instruction]:
    """List the instructions past an offset, with those of the functions and comprehensions that they make."""
    for step in (step for step in dis.get_instructions(code) if step.offset > after):
        yield step
        if isinstance(step.argval, CodeType):
            yield from steps_in(step.argval)
