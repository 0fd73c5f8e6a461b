"""A student's function with all that it reaches, from which edited versions are made and run in safety."""

import __future__

import ast
import builtins
import contextlib
import copy
import inspect
import linecache
import math
import operator
import random
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache, partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from treebook.checking.calls import Crash, invoke
from treebook.checking.experiments import experiment_in, print_if_observed
from treebook.checking.names import functions_in, globals_of
from treebook.checking.sizes import size
from treebook.exercises import Kind
from treebook.tutor import guards
from treebook.tutor.meter import LARGEST_COUNT, BudgetSpent, Meter
from treebook.tutor.syntax import NUMPY, RECORD, Function, called, changed

UNFINISHED = "Unfinished"
_MADE = "__made__"
_MOST_LINES, _MOST_NOTES = 200, 300
# The work of making a version, of compiling a line, of copying and reading back a call, and of a table in one.
_VERSION_WORK, _LINE_WORK, _CALL_WORK, _TABLE_WORK, _TABLE_STRIDE = 150, 40, 90, 400, 30
# An experiment's own code is not metered. One that draws, or drives scikit-learn, is far slower.
_EXPERIMENT_WORK, _SLOW_EXPERIMENT_WORK = 500, 20_000
_SORTS: dict[Any, str] = {int | float | np.number: "number", str: "text", list | tuple: "list", dict: "dict"}
_SORTS |= {pd.Series: "array", pd.DataFrame: "table"}


@dataclass(eq=False)
class StudentFunction:
    """One function of the student's, as it was written."""

    name: str
    node: Function
    filename: str
    # What a noted run showed: the lines that ran, and the sort of each variable.
    lines_run: set[int] = field(default_factory=set)
    sorts: dict[str, str] = field(default_factory=dict)
    # Its guarded code, once that has been compiled.
    compiled: CodeType | None = None

    @property
    def numbers(self) -> range:
        return range(self.node.lineno, (self.node.end_lineno or 0) + 1)

    def line(self, number: int) -> str:
        return linecache.getline(self.filename, number).strip()


Changes = Mapping[StudentFunction, Function]


class Program(contextlib.ExitStack):
    """Use it in a `with`. Versions work on their own copies of the notebook's variables."""

    def __init__(
        self, function: Callable[..., Any], kind: Kind | None = None, seconds: float = math.inf
    ) -> None:
        super().__init__()
        self.function = inspect.unwrap(function)
        self.namespace: dict[str, Any] = globals_of(function)
        self.meter = Meter(kind.slow_libraries if kind else (), seconds)
        self.reports = guards.reports_to(self.meter)
        # False once a version has had to use something of the notebook's that could not be copied.
        self.is_contained = True
        self.parts: list[StudentFunction] = []
        # The helpers that are never edited, so that their results may be remembered.
        self.steady: Collection[str] = ()
        # The attributes of the classes that a version has changed, to be put back before the next and at the end.
        self.classes: dict[type, dict[str, Any]] = {}
        self._part_of: dict[CodeType, StudentFunction | None] = {}
        self.is_own_class = cache(self._is_own_class)
        self._calls = kind.many_calls() if kind else contextlib.nullcontext(operator.call)
        # A class has a part for each method, of which the first stands for it.
        self.own = [part for each in functions_in(function) if (part := self.part(each))]
        self.answer = next(iter(self.own), None)

    def __enter__(self) -> "Program":
        self.enter_context(guards.isolated())
        self.callback(self._restore_classes)
        self._call: Callable[..., Any] = self.enter_context(self._calls)
        return self

    def version(
        self, changes: Changes, guarded: bool = True, noted: bool = False, copies: bool = True
    ) -> Callable[..., Any]:
        """Give the edited function as `calls.local` would. A guarded one crashes when `meter`'s allowance ends.

        A noted one records in each part which lines run, and of what sort the variables and expressions are.
        """
        self._restore_classes()
        self.meter.work += _VERSION_WORK
        space, meter = _Namespace(self, changes, guarded, noted), self.meter
        for part in self.parts if noted else ():
            part.lines_run.clear()

        def run(*arguments: Any) -> Any:
            function = space.adopt(self.function)
            return meter.sized(meter.call(function, *arguments)) if guarded else function(*arguments)

        def call(*arguments: Any) -> Any:
            tables = sum(isinstance(each, pd.DataFrame) for each in arguments)
            meter.stride = _TABLE_STRIDE if tables else 1
            meter.work += _CALL_WORK + _TABLE_WORK * tables + size(arguments) / 10
            try:
                if not (experiment := experiment_in(arguments)):
                    given = copy.deepcopy(arguments) if copies else arguments
                    return invoke(partial(self._call, run), given, None, space)
                is_slow = meter.slow_libraries or "sklearn" in experiment.code
                meter.work += _SLOW_EXPERIMENT_WORK if is_slow else _EXPERIMENT_WORK
                try:
                    function = space.adopt(self.function)
                except Exception as error:  # Not every edit compiles.
                    raise Crash(type(error).__name__) from None
                return invoke(function, arguments, None, space)
            except BudgetSpent:
                raise Crash(UNFINISHED) from None

        return call

    @property
    def text(self) -> str:
        """The code of the answer and of all that it reaches by name. Empty if the answer's is lost."""
        for part in self.parts:
            for node in ast.walk(part.node):
                if isinstance(node, ast.Name) and callable(value := self.namespace.get(node.id)):
                    self.part(inspect.unwrap(value))
        return "\n".join(ast.unparse(part.node) for part in self.parts) if self.answer else ""

    def seed(self) -> None:
        """Have code that draws on the shared generators do the same in every search."""
        random.seed(0)
        np.random.seed(0)

    def part(self, function: Any) -> StudentFunction | None:
        """Read one of the notebook's functions. Gives None for one from elsewhere, or one whose text is lost."""
        if not self.is_own(function):
            return None
        if (code := function.__code__) not in self._part_of:
            node = _read(code) if code.co_freevars in ((), ("__class__",)) else None
            self.parts += [StudentFunction(code.co_name, node, code.co_filename)] if node else []
            self._part_of[code] = self.parts[-1] if node else None
        return self._part_of[code]

    def outer_names(self) -> dict[str, str]:
        """Give the notebook's names, as a Scope takes them."""

        def sort(value: Any) -> str:
            if isinstance(value, type) and is_dataclass(value):
                return f"record {len(fields(value))}"
            if self.is_own(value):
                return f"function {value.__code__.co_argcount}"
            return "module" if isinstance(value, ModuleType) else "data"

        return {name: sort(value) for name, value in self.namespace.items() if not name.startswith("_")}

    def is_own(self, value: Any) -> bool:
        return isinstance(value, FunctionType) and value.__globals__ is self.namespace

    def _is_own_class(self, kind: type) -> bool:
        return globals_of(kind) is self.namespace or kind.__module__ == self.namespace.get("__name__")

    def _restore_classes(self) -> None:
        while self.classes:
            kind, attributes = self.classes.popitem()
            for name, value in attributes.items():
                if vars(kind).get(name) is not value:
                    setattr(kind, name, value)


class _Namespace(dict[str, Any]):
    """One version's global names. Each is copied from the notebook when it is first read."""

    def __init__(self, program: Program, changes: Changes, guarded: bool, noted: bool) -> None:
        super().__init__(_STAND_INS | program.reports | {guards.NOTE: self._note, guards.SEEN: self._see})
        self._program, self._changes, self._guarded, self._noted = program, changes, guarded, noted
        self._copies: dict[int, Any] = {}
        self._notes, self._expressions = 0, list[ast.expr]()

    def __missing__(self, name: str) -> Any:
        namespace = self._program.namespace
        value = self[name] = self.adopt(namespace[name]) if name in namespace else vars(builtins)[name]
        return value

    def adopt(self, value: Any) -> Any:
        """Give this version's own copy of something of the notebook's."""
        if id(value) not in self._copies:
            self._copies[id(value)] = value
            try:
                self._copies[id(value)] = self._lend(value) if isinstance(value, type) else self._copy(value)
            except BaseException:
                # Otherwise the next call would be given the notebook's own.
                del self._copies[id(value)]
                raise
        return self._copies[id(value)]

    def _lend(self, kind: type) -> type:
        """Put this version's methods into one of the notebook's classes, whose objects must stay its own."""
        program = self._program
        members = program.classes.setdefault(kind, dict(vars(kind))) if program.is_own_class(kind) else {}
        for name, member in members.items():
            if program.part(member) or (type(member) in (list, dict, set) and not name.startswith("_")):
                setattr(kind, name, self.adopt(member))
            elif isinstance(member, staticmethod | classmethod) and program.part(member.__func__):
                setattr(kind, name, type(member)(self.adopt(member.__func__)))
            elif isinstance(member, property) and program.part(member.fget):
                setattr(kind, name, member.getter(self.adopt(member.fget)))
        return kind

    def _copy(self, value: Any) -> Any:
        program, function = self._program, inspect.unwrap(value) if callable(value) else None
        # The grader's own wrapper round a helper has to stay on.
        if getattr(value, "__globals__", {}).get("__name__", "").startswith("treebook."):
            return value
        if part := program.part(function):
            exec(self._code(part), self, self)
            made = self._copies[id(value)] = self.pop(_MADE)
            vars(made).update(self.adopt(vars(function)) if vars(function) else {})
            is_steady = part.name in program.steady and part is not program.answer
            is_usual = self._guarded and not self._noted and {*self._changes} <= {program.answer}
            return program.meter.remembering(part.name, made) if is_steady and is_usual else made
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

    def _code(self, part: StudentFunction) -> CodeType:
        """Compile the statement that defines this version of a function, under the name _MADE."""
        is_usual = self._guarded and not self._noted and part not in self._changes
        if is_usual and part.compiled:
            return part.compiled
        node: Any = self._changes.get(part, part.node)
        self._program.meter.work += _LINE_WORK * len(part.numbers)
        node = guards.showing(node, self._expressions) if self._noted else node
        node = guards.guarded(node) if self._guarded else node
        node = guards.noting(node, self._program.parts.index(part)) if self._noted else node
        if isinstance(node, ast.Lambda):
            name = ast.copy_location(ast.Name(_MADE, ast.Store()), node)
            node = ast.copy_location(ast.Assign([name], node), node)
        module = ast.Module([changed(node, name=_MADE, decorator_list=[])], [])
        code = compile(module, part.filename, "exec", __future__.annotations.compiler_flag, dont_inherit=True)
        part.compiled = code if is_usual else part.compiled
        return code

    def _note(self, number: int, line: int, variables: Mapping[str, Any]) -> None:
        part = self._program.parts[number]
        self._notes += 1
        is_news = self._notes < _MOST_NOTES or line not in part.lines_run
        for name, value in variables.items() if is_news else ():
            sort, before = _sort(value), part.sorts.get(name, "")
            # A variable that walks a tree is several kinds of record in turn.
            if sort.startswith(RECORD) and before.startswith(RECORD):
                sort = RECORD + " ".join(sorted({*sort.split()[2:], *before.split()[2:]}))
            if value is not None:
                part.sorts[name] = sort
        part.lines_run.add(line)

    def _see(self, number: int, value: Any) -> Any:
        facts = vars(self._expressions[number])
        if "sort" not in facts and value is not None:
            facts.update(sort=_sort(value), is_float=isinstance(value, float), callee=value)
        return value


def _read(code: CodeType) -> Function | None:
    """Parse the text of a function, if Python still has it."""
    lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :][: _MOST_LINES + 1]
    depths = [len(line) - len(text) if (text := line.lstrip())[:1] not in "#" else math.inf for line in lines]
    # It ends before some line that is indented no deeper. Inside a text or brackets, such a line does not parse.
    for end, depth in enumerate([*depths[1:], 0][: min(len(lines), _MOST_LINES)], 1):
        with contextlib.suppress(SyntaxError, ValueError, RecursionError):
            if depth <= depths[0]:
                tree = ast.parse(("if 1:\n" if depths[0] else "") + "".join(lines[:end]))
                break
    else:
        return None
    ast.increment_lineno(tree, code.co_firstlineno - 1 - bool(depths[0]))
    if code.co_name == "<lambda>":
        found: list[Any] = [node for node in ast.walk(tree) if isinstance(node, ast.Lambda)]
    else:
        found = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)][:1]
    if [getattr(each, "name", "<lambda>") for each in found] != [code.co_name]:
        return None
    # A method is compiled apart from its class, where `super()` has to be told of both.
    for node in ast.walk(tree) if code.co_freevars else ():
        if isinstance(node, ast.Call) and called(node) == "super" and not node.args:
            names = code.co_qualname.split(".")[-2], code.co_varnames[0]
            node.args = [ast.copy_location(ast.Name(name, ast.Load()), node) for name in names]
    return next(iter(found), None)


def _sort(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return "matrix" if value.ndim > 1 else "array"
    if hasattr(type(value), "__dataclass_fields__"):
        return RECORD + " ".join(sorted(value.__dataclass_fields__))
    return next((sort for kind, sort in _SORTS.items() if isinstance(value, kind)), type(value).__name__)


def _refuse(*_arguments: Any) -> None:
    raise RuntimeError("a trial run cannot do this")


_STAND_INS = {NUMPY: np, "__name__": "__main__", "print": print_if_observed, "open": guards.harmless_open}
_STAND_INS |= dict.fromkeys(["display", "breakpoint"], lambda *_arguments, **_keywords: None)
_STAND_INS |= dict.fromkeys(["input", "exit", "quit", "get_ipython"], _refuse)
