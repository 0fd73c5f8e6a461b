"""Cutting a cell into statements that can run, and fail, one by one."""

import __future__

import ast
import linecache
import re
import textwrap
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from types import CodeType
from typing import Any

from treebook.checking.parsing import UNREADABLE, Parsed, parse, parse_cell, parse_ipython, unwrapped
from treebook.checking.statements import Statement
from treebook_grader.running.cell_records import CellToRun

# Annotations are never evaluated, so one that names a deleted import costs nothing.
_FLAGS = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT | __future__.annotations.compiler_flag
# A cell magic that does not wrap Python means that the cell is in another language.
_FOREIGN_CELL = re.compile(r"(\s*#.*\n)*\s*%%(?!writefile)\w")
_STARTS_STATEMENT = re.compile(r"^(?!(?:else|elif|except|finally)\b)(?=[^\s#)\]}])", re.MULTILINE)
_UNFINISHED = re.compile(r"never closed|unterminated triple|unexpected EOF")
_MEANT_TO_DEFINE = re.compile(r"^[ \t]*(?:async +)?(?:def|class) +(\w+)", re.MULTILINE)
_MEANT_TO_ASSIGN = re.compile(r"\s*(\w+(?: *, *\w+)*) *(\[.*\])? *(?::[^=\n]+)?=(?!=)")
_MEANT_TO_IMPORT = re.compile(r"\s*(?:from +\S+ +)?import +(.*)")
_LONGEST_JOIN = 300


class Step(Statement):
    """A statement that a worker runs, or a block of text that was meant as one."""

    # One or the other. The code of an expression gives its value.
    code: CodeType | None = None
    error: SyntaxError | None = None
    # The exercise that it checks, if that is all that it does.
    checks = ""
    cell = CellToRun("", "")

    @property
    def key(self) -> str:
        return "{}.{}".format(*self.order)

    @property
    def first_line(self) -> str:
        return self.text.partition("\n")[0]


@cache
def steps_in(source: str) -> list[Step]:
    """Give a cell's steps, not yet placed in a notebook. A fork server keeps those of the handed-out cells."""
    steps = []
    for text, parsed in _pieces(re.sub(r"\r\n?", "\n", source).lstrip("\ufeff")):
        if isinstance(parsed, SyntaxError):
            steps.append(_intended(text, parsed))
            continue
        filename, lines = f"<cell #{len(linecache.cache)}>", [f"{line}\n" for line in text.split("\n")]
        linecache.cache[filename] = (len(text), None, lines, filename)
        steps += [_compiled(step, filename) for step in Step.all_in(text, parsed)]
    return steps


def _compiled(step: Step, filename: str) -> Step:
    node: Any = step.node
    tree, mode = (
        (ast.Expression(node.value), "eval")
        if isinstance(node, ast.Expr)
        else (ast.Module([node], []), "exec")
    )
    try:
        step.reads  # noqa: B018  # Worked out here, so that a fork server keeps it.
        step.code = compile(tree, filename, mode, _FLAGS, dont_inherit=True)
    except SyntaxError as error:
        step.error = error
    except RecursionError:
        return _intended(step.text, SyntaxError(UNREADABLE))
    match node:
        case ast.Expr(ast.Call(ast.Name("check") | ast.Attribute(attr="check"), [subject])):
            step.checks = str(getattr(subject, "id", "") or getattr(subject, "value", ""))
    return step


def _pieces(source: str) -> Iterator[Parsed]:
    """Yield the whole cell if it parses. Otherwise yield each top-level block alone, so that an error costs one."""
    if "%%" in source and _FOREIGN_CELL.match(unwrapped(source)):
        return
    text, parsed = parse_cell(source)
    if isinstance(parsed, ast.Module):
        yield text, parsed
        return
    blocks = _STARTS_STATEMENT.split(textwrap.dedent(unwrapped(source)) + "\n")
    while blocks:
        while blocks[0].startswith("@") and len(blocks) > 1 and not _MEANT_TO_DEFINE.search(blocks[0]):
            blocks[:2] = [blocks[0] + blocks[1]]
        (text, parsed), taken = parse_ipython(blocks[0]), 1
        # A string or a bracket may run on through lines that look like new statements.
        for length, joined in enumerate(accumulate(blocks[:_LONGEST_JOIN]), 1):
            if isinstance(longer := parse(joined), ast.Module):
                text, parsed, taken = joined, longer, length
            if isinstance(longer, ast.Module) or not _UNFINISHED.search(longer.msg):
                break
        del blocks[:taken]
        # A line that was indented by mistake is lost, but not the finished statement above it.
        if isinstance(parsed, IndentationError) and parsed.msg == "unexpected indent" and parsed.lineno:
            head = "\n".join(text.split("\n")[: parsed.lineno - 1])
            good = parse(head)
            if isinstance(good, ast.Module) and good.body and not hasattr(good.body[-1], "body"):
                yield head, good
                text = text.removeprefix(head)
        yield text, parsed


def _intended(text: str, error: SyntaxError) -> Step:
    """Guess what code that does not parse was meant to bind."""
    step = Step(text=text.strip())
    step.error, step.definitions = error, dict.fromkeys(_MEANT_TO_DEFINE.findall(text), False)
    step.binds.update(step.definitions)
    # The lines of a function bind nothing outside it. Those under `if` or `for` do.
    lines = [] if re.match(r"\s*(@|(async|def|class)\b)", text) else text.split("\n")
    for line in lines:
        if assignment := _MEANT_TO_ASSIGN.match(line):
            (step.changes if assignment[2] else step.binds).update(re.findall(r"\w+", assignment[1]))
        elif imported := _MEANT_TO_IMPORT.match(line):
            step.binds.update(re.findall(r"(\w+)\s*(?:,|$)", imported[1]))
    return step
