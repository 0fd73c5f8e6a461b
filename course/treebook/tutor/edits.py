"""Every small edit of a function, the likeliest slips first."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from treebook.tutor import expression_edits, insertions, statement_edits, substitutions
from treebook.tutor.ingredients import Ingredients
from treebook.tutor.substitutions import Pantry
from treebook.tutor.syntax import NUMPY, Function, Path, Scope, found_at, placed, replaced, walk, words_in

# What to look at, for each kind of edit. None of these may say what to write.
KINDS = {
    "operator": "Look at its operators.",
    "sign": "Look at its signs.",
    "order": "Look at the order of its parts.",
    "brackets": "Look at its brackets, and at what is worked out first.",
    "comparison": "Look at the comparison.",
    "condition": "Look at the condition, and ask when it holds.",
    "name": "Look at the names that it uses. Is each the one that you mean?",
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
    "default": "Look at the default values, which are made once and shared by all calls.",
}


@dataclass(frozen=True, eq=False)
class Edit:
    # How unlikely a slip it undoes, from 0 to about 4.
    cost: float
    kind: str
    line: int
    path: Path
    new: Any

    def apply(self, function: Function) -> Any:
        """The edited function, ready to compile. `function` is left as it was."""
        return replaced(function, self.path, placed(self.new, self.line))

    def words(self, function: Function) -> tuple[frozenset[str], frozenset[str]]:
        """Those that it brings in, and those that it takes out."""
        old, new = words_in(found_at(function, self.path)), words_in(self.new)
        return new - old - {NUMPY}, old - new

    def overlaps(self, other: "Edit") -> bool:
        return all(mine == theirs for mine, theirs in zip(self.path, other.path, strict=False))


def small_edits(
    function: Function, sorts: Mapping[str, str] | None = None, outer: Mapping[str, str] | None = None
) -> list[Edit]:
    """`sorts` and `outer` are as in Scope. An edited function may fail to compile, or never end."""
    scope = Scope.of(function, sorts or {}, outer or {})
    edits = []
    for node, path, above in walk(function):
        if isinstance(node, ast.expr) and path and not any(map(_only_shows, above)):
            edits += [
                Edit(cost, kind, node.lineno, path, new)
                for cost, kind, new in expression_edits.of(node, path, above, scope)
            ]
        edits += [
            Edit(cost, kind, line, (*path, *below), new)
            for cost, kind, line, below, new in statement_edits.of(node, above, scope)
        ]
    return sorted(edits, key=lambda edit: edit.cost)


def rarer_edits(
    function: Function, sorts: Mapping[str, str], outer: Mapping[str, str], ingredients: Ingredients
) -> list[Edit]:
    """Far more than `small_edits`, and each less likely. They need a noted run."""
    pantry, edits = Pantry(function, Scope.of(function, sorts, outer), ingredients), []
    # Where nothing is worked out, one step could be the whole answer.
    if not any(isinstance(node, ast.Call | ast.BinOp | ast.For | ast.While) for node, _, _ in walk(function)):
        return []
    for node, path, above in walk(function):
        if any(map(_only_shows, (*above, node))):
            continue
        if isinstance(node, ast.expr) and path and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            role = next(step for step in reversed(path) if isinstance(step, str))
            edits += [
                Edit(cost, kind, node.lineno, path, new)
                for cost, kind, new in substitutions.of(node, role, above, pantry)
            ]
        edits += [
            Edit(cost, kind, line, (*path, *below), new)
            for cost, kind, line, below, new in insertions.of(node, above, pantry)
        ]
    return edits


def _only_shows(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Call(ast.Name("print"))) | ast.Raise() | ast.JoinedStr():
            return True
    return False
