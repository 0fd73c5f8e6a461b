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
    assert isinstance(function, ast.FunctionDef)
    docstring = ast.get_docstring(function) or ""
    returns = f" -> {ast.unparse(function.returns)}" if function.returns else ""
    signature = f"def {exercise.name}({ast.unparse(function.args)}){returns}:"
    closing = '\n"""' if "\n" in docstring else '"""'
    unrounded = " Do not round the result." * ("float" in returns)
    prompt = f"# Replace the next line with your code.{unrounded}"
    statement = docstring and '"""' + docstring.replace("\\", "\\\\") + f"{closing}\n"
    body = f"{statement}{prompt}\nraise NotImplementedError"
    return f"{signature}\n{textwrap.indent(body, '    ')}"
