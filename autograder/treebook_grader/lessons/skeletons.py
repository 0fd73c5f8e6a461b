"""An answer in which only the lines between `### BEGIN SOLUTION` and `### END SOLUTION` are hidden."""

import ast
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from treebook.checking.parsing import nodes_in, parsed
from treebook.checking.statements import Statement
from treebook.checking.stubs import GAP, gap_digest

_MARK = re.compile(r"(?i)[ \t]*#+ *(BEGIN|END) SOLUTION[ #]*")
_UNPAIRED = "Each `### BEGIN SOLUTION` needs one `### END SOLUTION`, before the next begins."


class SourceLine(NamedTuple):
    text: str
    # The number of the line that begins its hidden part, or 0 if students get it.
    hidden_by: int


def read_lines(text: str, error: Callable[[int, str], Exception], first: int = 1) -> dict[int, SourceLine]:
    """Give the lines that are no marks, by number. Raises `error(line, problem)` at a mark without a partner."""
    lines, begun = {}, 0
    for number, line in enumerate(text.split("\n"), first):
        if not (mark := _MARK.fullmatch(line)):
            lines[number] = SourceLine(line, begun)
        elif mark[1].upper() == ("BEGIN" if begun else "END"):
            raise error(number, _UNPAIRED)
        else:
            begun = 0 if begun else number
    if begun:
        raise error(begun, _UNPAIRED)
    return lines


def joined(lines: Iterable[SourceLine]) -> str:
    return "\n".join(line.text for line in lines).strip()


def skeleton_of(lines: Sequence[SourceLine], name: str) -> str | None:
    """Write the student's cell, or give None if all or none of it is hidden. Raises ValueError if it cannot work."""
    if len({bool(line.hidden_by) for line in lines if line.text.strip()}) < 2:
        return None
    nodes = nodes_in("\n".join(line.text for line in lines))
    statements = [node for node in nodes if isinstance(node, ast.stmt)]
    given = [node for node in statements if not lines[node.lineno - 1].hidden_by]
    written: list[str] = []
    for is_hidden, run in groupby(enumerate(lines, 1), key=lambda numbered: numbered[1].hidden_by):
        texts = {number: line.text for number, line in run}
        written += _gap(statements, given, texts, name) if is_hidden else texts.values()
    text = "\n".join(written).strip()
    return text.replace(GAP, f"{GAP} {gap_digest(parsed(text)[:1])}") if GAP in text else text


def _gap(statements: list[ast.stmt], given: list[ast.stmt], hidden: dict[int, str], name: str) -> list[str]:
    """Write what stands in place of the `hidden` lines."""
    code = [number for number, text in hidden.items() if text.strip()[:1] not in ("", "#")]
    if not code:
        return []
    inside = [node for node in statements if node.lineno in hidden]
    first = next((node for node in inside if node.lineno == code[0]), None)
    end = max((node.end_lineno or 0 for node in inside), default=0)
    if not first or end != code[-1] or any(node.col_offset < first.col_offset for node in inside):
        raise ValueError("A hidden part must be whole statements of one block. Move its marks.")
    indent = hidden[first.lineno][: first.col_offset]
    prompt = f"{indent}# Replace the next line with your code."
    around = {type(node) for node in given if node.lineno < first.lineno <= (node.end_lineno or 0)}
    if ast.FunctionDef in around:
        return [prompt, f'{indent}raise NotImplementedError("{GAP}")']
    if ast.ClassDef in around:
        raise ValueError("In a class, put the marks inside each method that the student writes.")
    # These lines run as soon as the cell does, and an empty notebook must run to its end.
    bound = {each for node in inside for each in Statement(node).binds}
    if lacking := bound & {name for node in given if node.lineno > end for name in Statement(node).reads}:
        raise ValueError(f"Given lines use {min(lacking)}, which is hidden. Hide them too.")
    return [prompt, f"{indent}{name} = ..." if name in bound else f"{indent}pass"]
