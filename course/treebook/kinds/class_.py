"""An exercise whose answer is a class, which experiments use."""

import ast
import textwrap

from treebook.exercises import Exercise, Reference
from treebook.kinds.function import Function, docstring_of, stub_of


class Class(Function):
    name = "class"
    described = "a class"
    returns_value = takes_inputs = False

    def recognises(self, reference: Reference) -> bool:
        return isinstance(reference.value, type)

    def stub(self, exercise: Exercise, reference: Reference) -> str:
        """Keep its attributes, and the signatures of all but its private methods."""
        node = ast.parse(reference.source).body[0]
        assert isinstance(node, ast.ClassDef)
        members = [docstring_of(node).rstrip()]
        for each in node.body[bool(members[0]) :]:
            if not isinstance(each, ast.FunctionDef):
                members.append(ast.unparse(each))
            elif each.name.endswith("__") or not each.name.startswith("_"):
                members.append(stub_of(each, with_decorators=True))
        node.body = [ast.Pass()]
        body = textwrap.indent("\n\n".join(filter(None, members)) or "pass", "    ")
        return ast.unparse(node).removesuffix("    pass") + body


KIND = Class()
