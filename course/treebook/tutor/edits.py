"""Every small edit of a function, the likeliest slips first.

The costs, and the order of the operators among equal costs, decide which edits a budget reaches, and so half marks.
"""

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from treebook.tutor import additions, expression_edits, statement_edits
from treebook.tutor.syntax import Edits, Function, Path, Scope, Site, replaced, walk

# Each operator, with the nodes that it edits. VALUE stands for any expression that is read, and not called.
VALUE = "value"
OPERATORS: list[tuple[Any, Callable[[Any, Site, Scope], Edits]]] = [
    (ast.BinOp, expression_edits.change_arithmetic),
    (ast.BinOp, expression_edits.move_brackets),
    (ast.Compare, expression_edits.change_comparison),
    (ast.BoolOp | ast.UnaryOp, expression_edits.change_logic),
    (ast.Name, expression_edits.change_name),
    (ast.Constant, expression_edits.change_constant),
    (ast.Attribute, expression_edits.change_attribute),
    (ast.Call, expression_edits.change_arguments),
    (ast.Call, expression_edits.change_call),
    (ast.Subscript | ast.Slice, expression_edits.change_index),
    (ast.expr, expression_edits.change_collection),
    (VALUE, additions.add_step),
    (VALUE, expression_edits.use_other_value),
    (ast.stmt, statement_edits.change_statement),
    (ast.stmt, statement_edits.move_statements),
    (ast.FunctionDef, statement_edits.add_return),
    (ast.FunctionDef, statement_edits.add_beginning),
    (ast.If | ast.While, statement_edits.add_update),
    (ast.comprehension, statement_edits.change_filter),
]
# What to look at, for each kind of edit. None of these may say what to write.
KINDS = {
    "operator": "Look at its operators.",
    "sign": "Look at its signs.",
    "order": "Look at the order of its parts.",
    "brackets": "Look at its brackets, and at what is worked out first.",
    "comparison": "Look at the comparison.",
    "condition": "Look at the condition, and ask when it holds.",
    "name": "Look at the names that it uses. Is each the one that you mean?",
    "spelling": "Look at how its names are spelt.",
    "constant": "Look at the fixed values in it.",
    "range": "Look at where its counting starts and stops.",
    "index": "Look at which entries it picks.",
    "function": "Look at the functions that it calls. Does each do what you need here?",
    "arguments": "Look at what the call is given.",
    "extra": "Look for a step that does not belong.",
    "missing": "Look for a step that is missing.",
    "rounding": "Look at what it does to the decimals.",
    "exactness": "Ask whether rounding errors could change the outcome of this comparison.",
    "type": "Look at the type of the values that it makes or uses.",
    "copy": "Ask whether it works on the original or on a copy.",
    "update": "Ask what becomes of the value that the variable had before.",
    "unkept": "Ask what this line gives, and where that is kept.",
    "return": "Ask what the function hands back.",
    "flow": "Ask what runs next, and what is skipped.",
    "place": "Look at where it stands: inside or outside which loop or `if`, and before or after what?",
    "stale": "Ask which variables have to change here, and whether all of them do.",
    "case": "Ask whether there is a special case that has to be dealt with here.",
    "guard": "Ask whether there is a special case that has to be dealt with before it.",
    "default": "Look at the default values, which are made once and shared by all calls.",
    "line": "Say in words what this line has to do, and compare that with what it does.",
    "before": "Look for a step that is missing just before it.",
    "after": "Look for a step that is missing after it, and after anything indented under it.",
}
# The kinds that say that a step is missing beside the line.
GAPS = ("before", "after", "guard")
_SET = (ast.Store, ast.Del)


@dataclass(frozen=True, eq=False)
class Edit:
    # How unlikely a slip it undoes, from 0 to about 4.
    cost: float
    kind: str
    line: int
    path: Path
    new: Any

    def apply(self, function: Function) -> Any:
        """Give the edited function, ready to compile. `function` is left as it was."""
        ast.fix_missing_locations(ast.Expr(self.new, lineno=self.line, end_lineno=self.line))
        return replaced(function, self.path, self.new)


def small_edits(
    function: Function, sorts: Mapping[str, str] | None = None, outer: Mapping[str, str] | None = None
) -> list[Edit]:
    """List the edits, cheapest first. `sorts` and `outer` are as in Scope. An edit may not compile, or never end."""
    scope, edits = Scope(function, sorts or {}, outer or {}), []
    for node, path, above in walk(function):
        site, is_expression = Site(path, above), isinstance(node, ast.expr)
        if is_expression and (not path or any(map(_only_shows, above))):
            continue
        is_value = is_expression and site.role != "func" and type(getattr(node, "ctx", None)) not in _SET
        for nodes, operator in OPERATORS:
            if is_value if nodes is VALUE else isinstance(node, nodes):
                for cost, kind, new, *line in operator(node, site, scope):
                    edits.append(Edit(cost, kind, line[0] if line else node.lineno, path, new))
    # Any other edit of a line with a mistyped name would only get round that name.
    mistyped = {edit.line for edit in edits if edit.kind == "spelling"}
    edits = [edit for edit in edits if edit.kind == "spelling" or edit.line not in mistyped]
    return sorted(edits, key=lambda edit: edit.cost)


def _only_shows(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Call(ast.Name("print"))) | ast.Raise() | ast.JoinedStr():
            return True
    return False
