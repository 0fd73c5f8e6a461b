"""A student's function with all that it reaches, from which edited versions are made and run in safety."""

import __future__

import ast
import builtins
import contextlib
import copy
import inspect
import linecache
import math
import random
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from functools import partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from treebook.checking.calls import Crash, invoke
from treebook.checking.drawing import ReusedFigure
from treebook.checking.experiments import experiment_in, print_if_observed
from treebook.checking.names import functions_in, globals_of
from treebook.checking.sizes import size
from treebook.tutor import guards
from treebook.tutor.isolation import harmless_open, isolated
from treebook.tutor.memory import Memory
from treebook.tutor.meter import LARGEST_COUNT, BudgetSpent, Meter
from treebook.tutor.syntax import NUMPY, Function, called, changed, function_of, record_with

UNFINISHED = "Unfinished"
_MADE = "__made__"
_MOST_LINES = 200
# The work of making a version, of compiling a line, of copying and reading back a call, and of a table in one.
_VERSION_WORK, _LINE_WORK, _CALL_WORK, _TABLE_WORK, _TABLE_STRIDE = 150, 40, 90, 400, 30
# An experiment's own code is not metered. One that draws, or drives scikit-learn, is far slower.
_EXPERIMENT_WORK, _SLOW_EXPERIMENT_WORK = 500, 20_000
_MOST_NOTES = 300
_RECORD = "record of "


@dataclass(eq=False)
class StudentFunction:
    """One function of the student's, as it was written."""

    name: str
    node: Function
    filename: str
    # What a noted run showed: the lines that ran, and the sort of each variable.
    lines_run: set[int] = field(default_factory=set)
    sorts: dict[str, str] = field(default_factory=dict)

    def line(self, number: int) -> str:
        return linecache.getline(self.filename, number).strip()

    def occurrence(self, number: int) -> int:
        """As in a Place."""
        numbers = range(self.node.lineno, (self.node.end_lineno or 0) + 1)
        alike = [each for each in numbers if self.line(each) == self.line(number)]
        return alike.index(number) + 1 if len(alike) > 1 and number in alike else 0


Changes = Mapping[StudentFunction, Function]


class Program(contextlib.ExitStack):
    """Use it in a `with`. Versions work on their own copies of the notebook's variables."""

    def __init__(self, function: Callable[..., Any], draws: bool = False, seconds: float = math.inf) -> None:
        super().__init__()
        self.function = inspect.unwrap(function)
        self.namespace: dict[str, Any] = globals_of(function)
        self.meter = Meter(draws, seconds)
        # False once a version has had to use something of the notebook's that could not be copied.
        self.is_contained = True
        self.parts: list[StudentFunction] = []
        # The helpers that are never edited, so that their results may be remembered.
        self.steady: Collection[str] = ()
        self.memory = Memory(self.meter)
        self._part_of: dict[CodeType, StudentFunction | None] = {}
        self._compiled: dict[StudentFunction, CodeType] = {}
        self._figure = ReusedFigure() if draws else None
        self._classes: dict[type, dict[str, Any]] = {}
        self._notes = 0
        self._shown: list[ast.expr] = []
        # A class has a part for each method, of which the first stands for it.
        self.own = [part for each in functions_in(function) if (part := self.part(each))]
        self.answer = next(iter(self.own), None)

    def __enter__(self) -> "Program":
        self.enter_context(isolated())
        self.callback(self._restore_classes)
        if self._figure:
            from matplotlib import rc_context

            self.enter_context(rc_context())
            self.enter_context(self._figure)
        return self

    def version(
        self, changes: Changes, guarded: bool = True, noted: bool = False, copies: bool = True
    ) -> Callable[..., Any]:
        """Like `calls.local` of the edited function. A guarded one crashes when `meter`'s allowance ends."""
        self._restore_classes()
        self.meter.work += _VERSION_WORK
        space = _LazyNamespace(self, changes, guarded, noted)
        if noted:
            self._notes = 0
            for part in self.parts:
                part.lines_run.clear()

        def run(*arguments: Any) -> Any:
            function = space.adopt(self.function)
            if not guarded:
                return function(*arguments)
            return self.meter.sized(self.meter.call(function, *arguments))

        def adopted() -> Any:
            try:
                return space.adopt(self.function)
            except Exception as error:  # Not every edit compiles.
                raise Crash(type(error).__name__) from None

        drawn = partial(self._figure.capture, run) if self._figure else run

        def call(*arguments: Any) -> Any:
            tables = sum(isinstance(each, pd.DataFrame) for each in arguments)
            self.meter.stride = _TABLE_STRIDE if tables else 1
            self.meter.work += _CALL_WORK + _TABLE_WORK * tables + size(arguments) / 10
            try:
                if experiment := experiment_in(arguments):
                    is_slow = self._figure or "sklearn" in experiment.code
                    self.meter.work += _SLOW_EXPERIMENT_WORK if is_slow else _EXPERIMENT_WORK
                    return invoke(adopted(), arguments, None, space)
                return invoke(drawn, copy.deepcopy(arguments) if copies else arguments, None, space)
            except BudgetSpent:
                raise Crash(UNFINISHED) from None

        return call

    @property
    def text(self) -> str:
        """Of the answer and of all that it reaches by name. Empty if the answer's is lost."""
        for part in self.parts:
            for node in ast.walk(part.node):
                if isinstance(node, ast.Name) and callable(value := self.namespace.get(node.id)):
                    self.part(inspect.unwrap(value))
        return "\n".join(ast.unparse(part.node) for part in self.parts) if self.answer else ""

    def seed(self) -> None:
        """So that code which draws on the shared generators does the same in every search."""
        random.seed(0)
        np.random.seed(0)

    def part(self, function: Any) -> StudentFunction | None:
        """None for a function from elsewhere, or one whose text is lost."""
        if not isinstance(function, FunctionType) or function.__globals__ is not self.namespace:
            return None
        code = function.__code__
        if code not in self._part_of:
            node = _read(code) if code.co_freevars in ((), ("__class__",)) else None
            part = self._part_of[code] = (
                StudentFunction(code.co_name, node, code.co_filename) if node else None
            )
            self.parts += [part] if part else []
        return self._part_of[code]

    def code(self, part: StudentFunction, changes: Changes, guarded: bool, noted: bool) -> CodeType:
        is_usual = guarded and not noted and part not in changes
        if is_usual and part in self._compiled:
            return self._compiled[part]
        node: Any = changes.get(part, part.node)
        self.meter.work += _LINE_WORK * ((part.node.end_lineno or 0) - part.node.lineno + 1)
        node = guards.showing(node, self._shown) if noted else node
        node = guards.guarded(node) if guarded else node
        node = guards.noting(node, self.parts.index(part)) if noted else node
        if isinstance(node, ast.Lambda):
            node = ast.copy_location(
                ast.Assign([ast.copy_location(ast.Name(_MADE, ast.Store()), node)], node), node
            )
        else:
            node = changed(node, name=_MADE, decorator_list=[])
        flags = __future__.annotations.compiler_flag
        code = compile(ast.Module([node], []), part.filename, "exec", flags, dont_inherit=True)
        if is_usual:
            self._compiled[part] = code
        return code

    def note(self, number: int, line: int, variables: Mapping[str, Any]) -> None:
        part = self.parts[number]
        self._notes += 1
        if self._notes < _MOST_NOTES or line not in part.lines_run:
            for name, value in variables.items():
                sort, before = _sort(value), part.sorts.get(name, "")
                # A variable that walks a tree is several kinds of record in turn.
                if sort.startswith(_RECORD) and before.startswith(_RECORD):
                    sort = _RECORD + " ".join(sorted({*sort.split()[2:], *before.split()[2:]}))
                if value is not None:
                    part.sorts[name] = sort
        part.lines_run.add(line)

    def see(self, number: int, value: Any) -> Any:
        facts = self._shown[number].__dict__
        if "sort" not in facts and value is not None:
            facts.update(sort=_sort(value), is_float=isinstance(value, float))
            if callable(value):
                facts["callee"] = value
        return value

    def outer_names(self) -> dict[str, str]:
        """The notebook's names, as a Scope takes them."""

        def sort(value: Any) -> str:
            if isinstance(value, type) and is_dataclass(value):
                return record_with(len(fields(value)))
            if self.is_own(value):
                return function_of(value.__code__.co_argcount)
            return "module" if isinstance(value, ModuleType) else "data"

        return {name: sort(value) for name, value in self.namespace.items() if not name.startswith("_")}

    def is_own(self, value: Any) -> bool:
        return isinstance(value, FunctionType) and value.__globals__ is self.namespace

    def lend_class(self, kind: type) -> dict[str, Any]:
        """Its attributes, which are put back before the next version and at the end."""
        return self._classes.setdefault(kind, dict(vars(kind)))

    def _restore_classes(self) -> None:
        while self._classes:
            kind, attributes = self._classes.popitem()
            for name, value in attributes.items():
                if vars(kind).get(name) is not value:
                    setattr(kind, name, value)


class _LazyNamespace(dict[str, Any]):
    """One version's global names. Each is copied from the notebook when it is first read."""

    def __init__(self, program: Program, changes: Changes, guarded: bool, noted: bool) -> None:
        super().__init__({guards.METER: program.meter, guards.NOTE: program.note, guards.SEEN: program.see})
        self[NUMPY] = np
        self.update(print=print_if_observed, display=_ignore, breakpoint=_ignore, open=harmless_open)
        self.update(input=_refuse, exit=_refuse, quit=_refuse, get_ipython=_refuse, __name__="__main__")
        self._program, self._how = program, (changes, guarded, noted)
        self._copies: dict[int, Any] = {}

    def __missing__(self, name: str) -> Any:
        namespace = self._program.namespace
        value = self[name] = self.adopt(namespace[name]) if name in namespace else vars(builtins)[name]
        return value

    def adopt(self, value: Any) -> Any:
        if id(value) not in self._copies:
            self._copies[id(value)] = value
            self._copies[id(value)] = self._copy(value)
        return self._copies[id(value)]

    def _copy(self, value: Any) -> Any:
        program = self._program
        if isinstance(value, type):
            is_own = globals_of(value) is program.namespace or value.__module__ == program.namespace.get(
                "__name__"
            )
            for name, member in program.lend_class(value).items() if is_own else ():
                if program.part(member) or (type(member) in (list, dict, set) and not name.startswith("_")):
                    setattr(value, name, self.adopt(member))
                elif isinstance(member, staticmethod | classmethod) and program.part(member.__func__):
                    setattr(value, name, type(member)(self.adopt(member.__func__)))
                elif isinstance(member, property) and program.part(member.fget):
                    setattr(value, name, member.getter(self.adopt(member.fget)))
            return value
        function = inspect.unwrap(value) if callable(value) else None
        # The grader's own wrapper round a helper has to stay on.
        if getattr(value, "__globals__", {}).get("__name__", "").startswith("treebook."):
            return value
        if part := program.part(function):
            exec(program.code(part, *self._how), self, self)
            made = self._copies[id(value)] = self.pop(_MADE)
            vars(made).update(self.adopt(vars(function)) if vars(function) else {})
            changes, guarded, noted = self._how
            is_steady = (
                part.name in program.steady and {*changes} <= {program.answer} and part is not program.answer
            )
            return program.memory.around(part.name, made) if is_steady and guarded and not noted else made
        if function or isinstance(value, ModuleType):
            program.is_contained &= not program.is_own(function)
            return value
        if type(value) is dict and len(value) < 50:
            return {key: self.adopt(item) for key, item in value.items()}
        if type(value) in (list, tuple) and len(value) < 50:
            return type(value)(map(self.adopt, value))
        if size(value) > LARGEST_COUNT or type(value).__module__.startswith("matplotlib"):
            raise OverflowError("this is too large to copy")
        program.meter.step(size(value) / 5 + 1)
        return copy.deepcopy(value)


def _read(code: CodeType) -> Function | None:
    lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :]
    try:
        block = inspect.getblock(lines)
        is_indented = block[0][0] in " \t"
        tree = ast.parse(("if 1:\n" if is_indented else "") + "".join(block))
    except Exception:  # The tokenizer's errors differ between versions of Python.
        return None
    ast.increment_lineno(tree, code.co_firstlineno - 1 - is_indented)
    if code.co_name == "<lambda>":
        found: list[Any] = [node for node in ast.walk(tree) if isinstance(node, ast.Lambda)]
    else:
        found = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)][:1]
    is_it = len(found) == 1 and getattr(found[0], "name", "<lambda>") == code.co_name
    # A method is compiled apart from its class, where `super()` has to be told of both.
    for node in ast.walk(tree) if is_it and code.co_freevars else ():
        if isinstance(node, ast.Call) and called(node) == "super" and not node.args:
            names = code.co_qualname.split(".")[-2], code.co_varnames[0]
            node.args = [ast.copy_location(ast.Name(name, ast.Load()), node) for name in names]
    return found[0] if is_it and len(block) <= _MOST_LINES else None


def _sort(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return "matrix" if value.ndim > 1 else "array"
    if hasattr(type(value), "__dataclass_fields__"):
        return _RECORD + " ".join(sorted(value.__dataclass_fields__))
    kinds: dict[Any, str] = {
        int | float | np.number: "number",
        str: "text",
        list | tuple: "list",
        dict: "dict",
    }
    kinds |= {pd.Series: "array", pd.DataFrame: "table"}
    return next((sort for kind, sort in kinds.items() if isinstance(value, kind)), type(value).__name__)


def _ignore(*_arguments: Any, **_keywords: Any) -> None:
    pass


def _refuse(*_arguments: Any) -> None:
    raise RuntimeError("a trial run cannot do this")
