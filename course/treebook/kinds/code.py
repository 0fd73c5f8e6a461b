"""Exercises whose answer is code that tests call: a function, a class, a plot or a computed variable."""

import ast
import copy
import inspect
import pickle
import re
import textwrap
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, MutableMapping, Sequence
from contextlib import contextmanager, suppress
from string import ascii_letters
from typing import Any

import numpy as np

from treebook.authoring import Generated
from treebook.checking.calls import local
from treebook.checking.drawing import Drawing, ReusedFigure, capture
from treebook.checking.experiments import RUNS, Experiment
from treebook.checking.helpers import form_of
from treebook.checking.literals import as_code
from treebook.checking.outcomes import run_check
from treebook.checking.parsing import nodes_in
from treebook.checking.plain import leaves, plain
from treebook.checking.variables import as_function, entangled, steps_behind
from treebook.exercises import CODE_TOLERANCE, Check, Exercise, Item, Kind, Reference
from treebook.judging.answers import Answer, Answers
from treebook.judging.diagnosis import Diagnosis
from treebook.judging.tests import Tests
from treebook.judging.trials import best_trial
from treebook.kinds import kinds
from treebook.verdict import Advice, Examination, Line, Verdict

_MODEL_METHODS, _MOST_ROWS = ("predict", "predict_proba", "transform"), 60


class Function(Kind):
    name = "function"
    described = "a function"
    is_code = returns_value = is_definition = True
    tolerance = CODE_TOLERANCE

    def recognises(self, reference: Reference) -> bool:
        return reference.parameters is not None

    def stub(self, exercise: Exercise, reference: Reference) -> str:
        return _stub_of(_definition(reference))

    def seal(self, exercise: Exercise, reference: Reference) -> dict[str, Any]:
        """Note the types in which the right answer gives its results to the visible checks."""
        results, has_form = [], self.is_definition and self.returns_value

        def noted(*arguments: Any, **keywords: Any) -> Any:
            results.append(copy.deepcopy(result := reference.value(*arguments, **keywords)))
            return result

        for check in exercise.checks if has_form else ():
            run_check(exercise, check, local(noted))
        return {"form": form_of(results) if has_form else None}

    def solution(self, reference: Reference) -> list[str]:
        return [f"```python\n{reference.source}\n```"]

    def read(self, value: Any) -> str | None:
        """Give nothing for a function, and the type of anything else."""
        return None if callable(value) else type(value).__name__

    def examine(self, exercise: Exercise, answers: Answers, tests: Tests) -> Examination:
        if other_type := answers.answer(exercise).value:
            line = Line(f"`{exercise.name}` is a function.", False, f"It is now of type {other_type}.")
            advice = Advice("name_reused", "Give that variable another name, and run the `def` cell again.")
            return Verdict(0, "0 of 1 visible checks pass.", (line,), line.observation, advice)
        return Diagnosis(best_trial(exercise, answers, tests))

    def task(self, exercise: Exercise, reference: Reference, stub: str) -> dict[str, Any]:
        """Set a skeleton or a class as its stub, and a bare function as its signature and docstring."""
        if reference.parameters is None or stub != self.stub(exercise, reference):
            return {"kind": "code", "stub": stub, "answer": reference.source}
        function, lines = _definition(reference), reference.source.split("\n")
        if statement := ast.get_docstring(function) or "":
            del lines[function.body[0].lineno - 1 : function.body[0].end_lineno]
        signature = next(line for line in ast.unparse(function).split("\n") if line.startswith("def "))
        # Its lines may break before a parameter or the arrow, and nowhere else.
        pieces = re.split(r"(?<=\()|(?<=, )(?=\w+[:=])|(?=-> )", signature)
        return {"kind": "code", "signature": pieces, "statement": statement, "answer": "\n".join(lines)}

    def wrong_source(self, name: str, reference: Reference, way: Any) -> str:
        """Write a wrong function, or make one of the answer by replacements."""
        if callable(way):
            return textwrap.dedent(inspect.getsource(way)).replace(f"{way.__name__}(", f"{name}(").strip()
        source = reference.source
        for old, new in way.items():
            if old not in source:
                raise ValueError(
                    f"A mistake in {name} replaces {old!r}, which the answer does not hold. Fix either."
                )
            source = source.replace(old, new)
        return source


class Class(Function):
    """Experiments use it."""

    name = "class"
    described = "a class"
    returns_value = False

    def recognises(self, reference: Reference) -> bool:
        return isinstance(reference.value, type)

    def stub(self, exercise: Exercise, reference: Reference) -> str:
        """Keep its attributes, and the signatures of all but its private methods."""
        node = _definition(reference)
        members = [_docstring_of(node).rstrip()]
        for each in node.body[bool(members[0]) :]:
            if not isinstance(each, ast.FunctionDef):
                members.append(ast.unparse(each))
            elif each.name.endswith("__") or not each.name.startswith("_"):
                members.append(_stub_of(each, with_decorators=True))
        node.body = [ast.Pass()]
        body = textwrap.indent("\n\n".join(filter(None, members)) or "pass", "    ")
        return ast.unparse(node).removesuffix("    pass") + body


class Plot(Function):
    """Its checks see a `Drawing`."""

    name = "plot"
    described = "a function that draws on its first parameter, `ax`"
    precedence = 1
    returns_value = False
    subject, result_type, added_arguments = "drawing", Drawing, ("plt.gca()",)
    imports, slow_libraries, verb = "import matplotlib.pyplot as plt\n", ("matplotlib",), "drew"

    def recognises(self, reference: Reference) -> bool:
        return (reference.parameters or [])[:1] == ["ax"]

    def call(self, function: Callable[..., Any], *arguments: Any) -> Drawing:
        return capture(function, *arguments)

    @contextmanager
    def many_calls(self) -> Iterator[Callable[..., Drawing]]:
        from matplotlib import rc_context

        with rc_context(), ReusedFigure() as figure:
            yield figure.capture

    def remembering(self, function: Callable[..., Any], results: MutableMapping[bytes, Any]) -> Any:
        def draw(*arguments: Any) -> Any:
            if (call := pickle.dumps(arguments)) not in results:
                results[call] = function(*arguments)
            return results[call]

        return draw

    def search_tests(self, checks: list[Check], order: Iterable[int]) -> list[Any]:
        def all_at_once(plot: Callable[..., Any]) -> None:
            remembered = self.remembering(plot, {})
            for check in checks:
                check(remembered)

        return [all_at_once]

    def by_result(self, cases: Iterable[Item]) -> Iterable[Item]:
        return ()

    def may_be_answered_by(self, function: Callable[..., Any]) -> bool:
        return function.__code__.co_varnames[:1] == ("ax",)


class Variable(Function):
    """It is tested as a function that gives the value: see `treebook.checking.variables`."""

    name = "variable"
    described = "any other variable"
    precedence = 5
    is_definition = False
    subject, verb = "value", "is"

    def recognises(self, reference: Reference) -> bool:
        others = (kind for kind in kinds().values() if kind is not self)
        is_left = reference.value is not None and not any(kind.recognises(reference) for kind in others)
        return reference.is_computed or is_left or isinstance(reference.value, bool)

    def stub(self, exercise: Exercise, reference: Reference) -> str:
        names = " = ".join([exercise.name, *reference.companions])
        return f"{names} = ...  # Replace the dots with your code, in as many lines as you need."

    def is_of_sort(self, value: Any) -> bool:
        return True

    def fault(self, exercise: Exercise, reference: Reference) -> str:
        name, letters = exercise.name, [*leaves(plain(reference.value))]
        are_letters = letters and all(each in [*ascii_letters] for each in letters)
        if reference.is_computed or reference.options or not are_letters:
            return super().fault(exercise, reference)
        return f'{name} looks like a choice. In mistakes.py, add mistakes.explain("{name}", a="why", ...).'

    def wrong_source(self, name: str, reference: Reference, way: Any) -> str:
        """Write a wrong value, or make replacements in the answer's code."""
        if isinstance(way, dict) and all(isinstance(each, str) for each in way.values()):
            return super().wrong_source(name, reference, way)
        return f"{name} = {as_code(way)}"

    def default_tests(self, name: str, source: str, names: Mapping[str, Any]) -> list[Generated]:
        """Test it by its value, or a fitted model by what it makes of rows like those that it was fitted on."""

        def its_value(rng: np.random.Generator) -> Iterator[tuple[()]]:
            """It has the right value."""
            yield ()

        calls = [each for each in nodes_in(source) if isinstance(each, ast.Call) and each.args]
        fits = [each.args[0] for each in calls if getattr(each.func, "attr", "") == "fit"]
        methods = [each for each in _MODEL_METHODS if hasattr(names[name], each)]
        if not (fits and methods):
            return [Generated(its_value, (0,), None)]
        rows = eval(ast.unparse(fits[-1]), dict(names))
        rows = rows if hasattr(rows, "iloc") else np.asarray(rows)
        lines = [f"rows = {as_code(rows[:: len(rows) // _MOST_ROWS + 1])}"]
        results = [f"{name}.{each}(rows)" for each in methods]
        if hasattr(rows, "columns"):
            lines.append("rows = rows.apply(lambda column: column.array[rng.permutation(len(column))])")
            lines.append(f"rows = rows[list(getattr({name}, 'feature_names_in_', rows))]")
            # A scaler gives its columns in the order in which it was fitted on them.
            with suppress(AttributeError, ValueError):
                if "transform" in methods and list(names[name].get_feature_names_out()) == list(rows):
                    results[-1] = f"pd.DataFrame(np.asarray({results[-1]}), columns=rows.columns)"
        else:
            lines.append("rows = rng.permuted(rows, axis=0)")
        lines += [f"yield {each}" for each in results]
        code = f"def example({name}, rng):\n" + textwrap.indent("\n".join(lines), "    ")

        def new_rows(rng: np.random.Generator) -> Iterator[Experiment]:
            """It treats new rows as the right model does."""
            yield from (Experiment(code, seed, "value") for seed in rng.integers(2**32, size=RUNS).tolist())

        return [Generated(new_rows, (0,), None)]

    def working(self, name: str, run: Sequence[Any], exercises: Collection[str]) -> Any:
        steps, tangle = steps_behind(name, run, exercises), entangled(name, run, exercises)
        # The exercises whose cells changed the lesson's data before this was worked out from it.
        spoilers = [each for each in exercises if steps_behind(name, run, exercises, [each]) != steps]
        return steps, Answer("found", uses=frozenset({*tangle, *spoilers}), entangled=tangle)

    def tested(self, name: str, namespace: dict[str, Any], *history: Any) -> Any:
        return as_function(name, namespace, *history)

    def is_worth_searching(self, wrong_result: Any) -> bool:
        # Any wrong truth value is one edit from the right one.
        return not isinstance(wrong_result, bool)

    def needed_setup(self, setup: set[Item]) -> set[Item]:
        return setup

    def is_incidental(self, name: str, loop_variables: Collection[str]) -> bool:
        return False

    def call_text(self, name: str, arguments: Sequence[str]) -> str:
        return name


def _definition(reference: Reference) -> Any:
    return ast.parse(reference.source).body[0]


def _stub_of(function: ast.FunctionDef, with_decorators: bool = False) -> str:
    """Write a function's signature and docstring, with a prompt in place of its body."""
    returns = f" -> {ast.unparse(function.returns)}" if function.returns else ""
    lines = [f"@{ast.unparse(each)}" for each in function.decorator_list if with_decorators]
    lines.append(f"def {function.name}({ast.unparse(function.args)}){returns}:")
    unrounded = " Do not round the result." if "float" in returns else ""
    body = f"{_docstring_of(function)}# Replace the next line with your code.{unrounded}\nraise NotImplementedError"
    return "\n".join([*lines, textwrap.indent(body, "    ")])


def _docstring_of(node: ast.FunctionDef | ast.ClassDef) -> str:
    """Write its docstring as lines of code, or "" if it has none."""
    docstring = ast.get_docstring(node) or ""
    closing = '\n"""' if "\n" in docstring else '"""'
    return docstring and '"""' + docstring.replace("\\", "\\\\") + f"{closing}\n"


KINDS = [Function(), Class(), Plot(), Variable()]
