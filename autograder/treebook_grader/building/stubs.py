"""An exercise's empty answer, assembled from parts that hold no answer."""

import ast
import textwrap

from treebook.exercises import Exercise


def stub(exercise: Exercise, reference: str) -> str:
    if exercise.kind == "number":
        return f"{exercise.name} = ...  # Replace the dots with your number."
    if exercise.kind == "choice":
        letters = ", ".join(f'"{letter}"' for letter in exercise.entries)
        return f"{exercise.name} = ...  # Replace the dots with one of {letters}."
    if exercise.kind == "table":
        return "\n".join(
            [f"{exercise.name} = {{", *(f'    "{entry}": ...,' for entry in exercise.entries), "}"]
        )
    function = ast.parse(reference).body[0]
    assert isinstance(function, ast.FunctionDef) and function.returns is not None
    docstring = ast.get_docstring(function)
    if docstring is None:
        raise ValueError(f"{exercise.name} needs a docstring: it is the statement of the exercise.")
    signature = f"def {exercise.name}({ast.unparse(function.args)}) -> {ast.unparse(function.returns)}:"
    closing = '\n"""' if "\n" in docstring else '"""'
    unrounded = " Do not round the result." * ("float" in ast.unparse(function.returns))
    prompt = f"# Replace the next line with your code.{unrounded}"
    body = f'"""{docstring}{closing}\n{prompt}\nraise NotImplementedError'
    return f"{signature}\n{textwrap.indent(body, '    ')}"
