"""An exercise whose answer is a function, which checks and hidden tests call."""

import ast
import inspect
import re
import textwrap
from typing import Any

from treebook.exercises import CODE_TOLERANCE, Exercise, Kind, Reference
from treebook.judging.answers import Answers
from treebook.judging.diagnosis import Diagnosis
from treebook.judging.tests import Tests
from treebook.judging.trials import best_trial
from treebook.verdict import Advice, Examination, Line, Verdict


class Function(Kind):
    name = "function"
    described = "a function"
    is_code = returns_value = takes_inputs = True
    tolerance = CODE_TOLERANCE

    def recognises(self, reference: Reference) -> bool:
        return reference.parameters is not None

    def stub(self, exercise: Exercise, reference: Reference) -> str:
        function = ast.parse(reference.source).body[0]
        assert isinstance(function, ast.FunctionDef)
        return stub_of(function)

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
        function, lines = ast.parse(reference.source).body[0], reference.source.split("\n")
        assert isinstance(function, ast.FunctionDef)
        if statement := ast.get_docstring(function) or "":
            del lines[function.body[0].lineno - 1 : function.body[0].end_lineno]
        signature = next(line for line in ast.unparse(function).split("\n") if line.startswith("def "))
        # Its lines may break before a parameter or the arrow, and nowhere else.
        pieces = re.split(r"(?<=\()|(?<=, )(?=\w+[:=])|(?=-> )", signature)
        return {"kind": "code", "signature": pieces, "statement": statement, "answer": "\n".join(lines)}

    def wrong_source(self, name: str, reference: Reference, way: Any) -> str:
        """A way is a wrong function, or the replacements that make one of the answer."""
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


def stub_of(function: ast.FunctionDef, with_decorators: bool = False) -> str:
    """Write a function's signature and docstring, with a prompt in place of its body."""
    returns = f" -> {ast.unparse(function.returns)}" if function.returns else ""
    lines = [f"@{ast.unparse(each)}" for each in function.decorator_list if with_decorators]
    lines.append(f"def {function.name}({ast.unparse(function.args)}){returns}:")
    unrounded = " Do not round the result." if "float" in returns else ""
    body = f"{docstring_of(function)}# Replace the next line with your code.{unrounded}\nraise NotImplementedError"
    return "\n".join([*lines, textwrap.indent(body, "    ")])


def docstring_of(node: ast.FunctionDef | ast.ClassDef) -> str:
    """Write its docstring as lines of code, or "" if it has none."""
    docstring = ast.get_docstring(node) or ""
    closing = '\n"""' if "\n" in docstring else '"""'
    return docstring and '"""' + docstring.replace("\\", "\\\\") + f"{closing}\n"


KIND = Function()
