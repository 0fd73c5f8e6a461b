"""Turning an author's `@tests.use` into code that stands alone, and into examples that may be shown."""

import ast
import inspect
import io
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout, suppress
from types import ModuleType
from typing import Any

import numpy as np

from treebook.authoring import AuthoredExperiment, Generated
from treebook.checking.experiments import RUNS, Experiment
from treebook.checking.literals import as_code, is_writable
from treebook.checking.plain import SCALARS, Opaque, leaves, plain
from treebook.checking.sizes import size
from treebook.checking.statements import Statement
from treebook.exercises import Kind, label
from treebook_grader.lessons.folders import PACKAGE_PREFIX, LessonFolder

_SMALL_CONSTANT = 20
_LESSONS = (PACKAGE_PREFIX, "treebook_solutions")


def generator_of(
    folder: LessonFolder, used: AuthoredExperiment, name: str, kind: Kind, answer: Any
) -> Generated:
    """Make an experiment into a generator of calls, with a twin whose calls students may see."""
    pieces: dict[str, str] = {}
    try:
        has_data = _gather(used.function, pieces)
    except ValueError as error:
        problem = f"An experiment runs beside the student's answer. {error}."
        raise folder.error_in(used.function, problem) from None
    code, takes_rng = "\n\n\n".join(pieces.values()), len(inspect.signature(used.function).parameters) > 1
    subject = kind.subject

    def hidden(rng: np.random.Generator) -> Iterator[Experiment]:
        for seed in rng.integers(2**63, size=RUNS).tolist() if takes_rng else [None]:
            yield Experiment(code, seed, subject, is_hidden=True)

    def shown(rng: np.random.Generator) -> Iterator[Experiment]:
        for seed in rng.integers(1000, size=RUNS).tolist() if takes_rng else [None]:
            if used.visible:
                yield Experiment(code, seed, subject)
            elif seed is not None and not has_data:
                # What another seed leaves the same is scored, and so may not be shown.
                one, other = (_transcript(Experiment(code, seed + n, subject), name, answer) for n in (0, 1))
                if lines := _fresh(one, other):
                    body = textwrap.indent("\n".join(lines), "    ")
                    head = "from treebook.authoring import raised\n" if "yield raised(" in body else ""
                    yield Experiment(f"{head}def example({name}):\n{body}", None, subject)

    for each in (hidden, shown):
        each.__name__, each.__doc__ = used.function.__name__, label(used.function)
        vars(each)["written_as"] = used.function
    twin = Generated(shown, (0,), used.tolerance)
    return Generated(hidden, (0,), used.tolerance, twin, is_scored=takes_rng or not used.visible)


def _gather(function: Callable[..., Any], pieces: dict[str, str]) -> bool:
    """Add the code of all that `function` needs, and last its own. Say whether that includes a data set.

    Raises ValueError for a name that cannot be sent to where the student's answer is.
    """
    node: Any = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    node.decorator_list = [each for each in node.decorator_list if ".use(" not in ast.unparse(each)]
    home, has_data = vars(sys.modules[function.__module__]), False
    home = {**home, **(inspect.getclosurevars(function).nonlocals if inspect.isfunction(function) else {})}
    pieces[node.name] = ""
    for name in sorted(Statement(node).reads & home.keys()):
        value = home[name]
        module = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None) or ""
        if name in pieces or (name, module) in (("np", "numpy"), ("pd", "pandas")):
            continue
        is_ours = module.startswith(_LESSONS)
        if is_ours and (isinstance(value, ModuleType) or module.rpartition(".")[2].startswith("answers")):
            raise ValueError(f"`{name}` is of answers.py, which never goes where students' code runs")
        if module == "treebook.datasets":
            raise ValueError(f"`{name}` cannot read the lesson's files there. Call it at the top of tests.py")
        if isinstance(value, ModuleType):
            pieces[name] = f"import {module} as {name}" if module != name else f"import {name}"
        elif is_ours and getattr(value, "__name__", "") == name:
            has_data |= _gather(value, pieces)
        elif homes := [each for each in _packages(module) if vars(sys.modules[each]).get(name) is value]:
            pieces[name] = f"from {homes[0]} import {name}"
        elif is_writable(value):
            pieces[name] = f"{name} = {as_code(value)}"
            has_data |= size(value) > _SMALL_CONSTANT
        else:
            raise ValueError(f"`{name}` cannot be sent there. Make or import it inside the experiment")
    del pieces[node.name]
    pieces[node.name] = ast.unparse(node)
    return has_data


def _packages(module: str) -> list[str]:
    """List a library's module and the packages above it, the outermost first."""
    parts = [] if module.startswith(_LESSONS) else module.split(".")
    return [name for at in range(len(parts)) if (name := ".".join(parts[: at + 1])) in sys.modules]


class _Spy:
    """Stands for the right answer or for an object that came from it, and has a script write down each call."""

    def __init__(self, value: Any, code: str, script: "_Script") -> None:
        self._value, self._code, self._script = value, code, script

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise NotImplementedError
        return self._script.named(getattr(self._value, name), f"{self._code}.{name}")

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        script, step = self._script, f"step_{len(self._script.lines) + 1}"
        written = [script.code_of(each) for each in arguments]
        written += [f"{key}={script.code_of(each)}" for key, each in keywords.items()]
        script.raising = f"raised({', '.join([self._code, *written])})"
        result = self._value(*map(_bare, arguments), **{key: _bare(one) for key, one in keywords.items()})
        script.lines.append(f"{step} = {self._code}({', '.join(written)})")
        script.raising = ""
        return script.named(result, step)


class _Script:
    """The calls that an experiment has made, with its values written out."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.results: list[tuple[Any, str]] = []
        # The code that observes the last call, if it raised.
        self.raising = ""

    def named(self, value: Any, code: str) -> Any:
        is_object = callable(value) or any(isinstance(leaf, Opaque) for leaf in leaves(plain(value)))
        value = _Spy(value, code, self) if is_object or hasattr(value, "__dataclass_fields__") else value
        self.results.append((value, code))
        return value

    def code_of(self, value: Any) -> str:
        codes = [code for result, code in self.results if result is value and type(value) not in SCALARS]
        if not (codes or is_writable(value)):
            raise NotImplementedError
        return codes[-1] if codes else as_code(value)


def _bare(value: Any) -> Any:
    return value._value if isinstance(value, _Spy) else value


def _transcript(experiment: Experiment, name: str, answer: Any) -> list[str]:
    """Write down what an experiment does with the answer, as far as it passes values and yields what comes back.

    None of its own code is in this. A callback, or a library that looks into the answer, ends it.
    """
    script, end, used = _Script(), 0, 0
    with redirect_stdout(io.StringIO()), suppress(Exception):
        for value in experiment.start(_Spy(experiment.subject_of(answer), name, script)):
            # Equal counts or texts are one object, so those must come from a call since the last `yield`.
            older = [each for each in script.results[:used] if not isinstance(each[0], int | str | None)]
            code, used = _made_of(value, older + script.results[used:]), len(script.results)
            if isinstance(value, Exception):
                if not script.raising:
                    break
                code, script.raising = script.raising, ""
            if code:
                script.lines.append(f"yield {code}")
                end = len(script.lines)
    return [*script.lines, f"yield {script.raising}"] if script.raising else script.lines[:end]


def _made_of(value: Any, results: list[tuple[Any, str]]) -> str:
    """Write `value` if it is one of these results, or a list or tuple of them. Each result serves once."""
    for at in reversed(range(len(results))):
        if results[at][0] is value:
            return results.pop(at)[1]
    parts = [_made_of(each, results) for each in reversed(value)] if type(value) in (list, tuple) else []
    return f"[{', '.join(reversed(parts))}]" if parts and all(parts) else ""


def _fresh(lines: list[str], others: list[str]) -> list[str]:
    """Drop the observations that come before the first line in which two transcripts differ."""
    for at, (line, other) in enumerate(zip(lines, others, strict=False)):
        if line != other:
            return [each for each in lines[:at] if not each.startswith("yield ")] + lines[at:]
    return []
