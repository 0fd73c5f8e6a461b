"""Cutting a cell into statements that can run, and fail, one by one."""

import __future__

import ast
import linecache
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from types import CodeType
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

from treebook.checking.names import Names, names_in
from treebook.checking.stubs import is_stub_statement
from treebook_grader.running.cell_records import CellToRun

# Annotations are never evaluated, so one that names a deleted import costs nothing.
_FLAGS = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT | __future__.annotations.compiler_flag
# These cell magics wrap ordinary Python. Any other means that the cell is in another language.
_WRAPPING_MAGIC = re.compile(r"^[ \t]*%%(time|timeit|capture|prun|debug|python3?)\b.*$", re.MULTILINE)
_FOREIGN_CELL = re.compile(r"(\s*#.*\n)*\s*%%(?!writefile)\w")
_TIMED_LINE = re.compile(r"^([ \t]*(?:[\w, ]+=[ \t]*)?)%time[ \t]+", re.MULTILINE)
# Jupyter takes these as magics even without the %.
_BARE_MAGIC = re.compile(r"^(?=(pip3?|conda|mamba|uv|cd|ls|run|matplotlib) +[\w./~-])", re.MULTILINE)
_STARTS_STATEMENT = re.compile(r"^(?!(?:else|elif|except|finally)\b)(?=[^\s#)\]}])", re.MULTILINE)
_UNFINISHED = re.compile(r"never closed|unterminated triple|unexpected EOF")
_MEANT_TO_DEFINE = re.compile(r"^[ \t]*(?:async +)?(?:def|class) +(\w+)", re.MULTILINE)
_MEANT_TO_ASSIGN = re.compile(r"\s*(\w+(?: *, *\w+)*) *(\[.*\])? *(?::[^=\n]+)?=(?!=)")
_MEANT_TO_IMPORT = re.compile(r"\s*(?:from +\S+ +)?import +(.*)")
_LONGEST_JOIN = 300
_UNREADABLE = "Python cannot read this code"
_ipython = TransformerManager()

Parsed = tuple[str, ast.Module | SyntaxError]


@dataclass(eq=False)
class Statement:
    """A top-level statement, or a block of text that was meant as one."""

    text: str
    names: Names
    # One or the other. The code of an expression gives its value.
    code: CodeType | None = None
    error: SyntaxError | None = None
    # The `if ready(...):` that it stands under.
    guard: object = None
    # The exercise that it checks, if that is all that it does.
    checks: str = ""
    cell: CellToRun = CellToRun("", "")  # noqa: RUF009
    # The cell's position, and the statement's within the cell.
    order: tuple[int, int] = (0, 0)

    @property
    def key(self) -> str:
        return "{}.{}".format(*self.order)

    @property
    def is_stub(self) -> bool:
        node = self.names.node
        return (
            self.names.definitions[node.name]
            if isinstance(node, ast.FunctionDef)
            else is_stub_statement(node)
        )

    @property
    def first_line(self) -> str:
        return self.text.partition("\n")[0]


@cache
def parse_cell(source: str) -> list[Statement]:
    """Give a cell's statements, not yet placed in a notebook. A fork server keeps those of the handed-out cells."""
    statements = []
    for text, parsed in _pieces(re.sub(r"\r\n?", "\n", source).lstrip("\ufeff")):
        if isinstance(parsed, SyntaxError):
            statements.append(Statement(text.strip(), _intended(text), error=parsed))
            continue
        filename, lines = f"<cell #{len(linecache.cache)}>", [f"{line}\n" for line in text.split("\n")]
        linecache.cache[filename] = (len(text), None, lines, filename)
        statements += [_compiled(node, guard, lines, filename) for node, guard in _flatten(parsed.body)]
    return statements


def _compiled(node: ast.stmt, guard: object, lines: list[str], filename: str) -> Statement:
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
    text = "".join(lines[first - 1 : node.end_lineno])
    text = (textwrap.dedent(text) if node.col_offset else text).strip()
    # Its lines may hold another statement too, or a string that keeps them from being dedented.
    is_alone = not node.col_offset and (";" not in text or hasattr(node, "body"))
    statement = Statement(text, Names(), guard=guard)
    tree, mode = (
        (ast.Expression(node.value), "eval")
        if isinstance(node, ast.Expr)
        else (ast.Module([node], []), "exec")
    )
    try:
        statement.names = names_in(node, text if is_alone else ast.unparse(node))
        statement.code = compile(tree, filename, mode, _FLAGS, dont_inherit=True)
    except SyntaxError as error:
        statement.error = error
    except RecursionError:
        return Statement(text, _intended(text), error=SyntaxError(_UNREADABLE))
    match node:
        case ast.Expr(ast.Call(ast.Name("check") | ast.Attribute(attr="check"), [subject])):
            statement.checks = str(getattr(subject, "id", "") or getattr(subject, "value", ""))
    return statement


def _pieces(source: str) -> Iterator[Parsed]:
    """Yield the whole cell if it parses. Otherwise yield each top-level block alone, so that an error costs one."""
    if isinstance(parsed := _parse(source), ast.Module):
        yield source, parsed
        return
    source = _BARE_MAGIC.sub("%", _TIMED_LINE.sub(r"\1", _WRAPPING_MAGIC.sub("", source)))
    if _FOREIGN_CELL.match(source):
        return
    text, parsed = _parse_ipython(source)
    if isinstance(parsed, ast.Module):
        yield text, parsed
        return
    blocks = _STARTS_STATEMENT.split(textwrap.dedent(source) + "\n")
    while blocks:
        while blocks[0].startswith("@") and len(blocks) > 1 and not _MEANT_TO_DEFINE.search(blocks[0]):
            blocks[:2] = [blocks[0] + blocks[1]]
        (text, parsed), taken = _parse_ipython(blocks[0]), 1
        # A string or a bracket may run on through lines that look like new statements.
        for length, joined in enumerate(accumulate(blocks[:_LONGEST_JOIN]), 1):
            if isinstance(longer := _parse(joined), ast.Module):
                text, parsed, taken = joined, longer, length
            if isinstance(longer, ast.Module) or not _UNFINISHED.search(longer.msg):
                break
        del blocks[:taken]
        # A line that was indented by mistake is lost, but not the finished statement above it.
        if isinstance(parsed, IndentationError) and parsed.msg == "unexpected indent" and parsed.lineno:
            head = "\n".join(text.split("\n")[: parsed.lineno - 1])
            good = _parse(head)
            if isinstance(good, ast.Module) and good.body and not hasattr(good.body[-1], "body"):
                yield head, good
                text = text.removeprefix(head)
        yield text, parsed


def _parse(text: str) -> ast.Module | SyntaxError:
    try:
        return ast.parse(text)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError):
        return SyntaxError(_UNREADABLE)


def _parse_ipython(text: str) -> Parsed:
    if isinstance(parsed := _parse(text), SyntaxError):
        with suppress(Exception):
            again = _parse(translated := _ipython.transform_cell(text))
            # A magic is not the error to report, if there is another.
            if isinstance(again, ast.Module) or "get_ipython" in translated:
                return translated, again
    return text, parsed


def _flatten(body: list[ast.stmt], guard: ast.If | None = None) -> Iterator[tuple[ast.stmt, ast.If | None]]:
    """Yield the statements with their guards, taking apart what should not stand or fall as one."""
    for node in body:
        match node:
            case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
                yield from _flatten(node.body, guard)
            case ast.If(test) if _asks_ready(test):
                yield from _flatten(node.body, guard or node)
                yield from _flatten(node.orelse, guard)
            case ast.Import(aliases) | ast.ImportFrom(names=aliases):
                for alias in aliases:
                    single: Any = copy(node)
                    single.names = [alias]
                    yield single, guard
            case _:
                yield node, guard


def _asks_ready(test: ast.expr) -> bool:
    match test:
        case ast.Call(ast.Name("ready") | ast.Attribute(attr="ready")):
            return True
        case ast.BoolOp(ast.And(), parts):
            return any(map(_asks_ready, parts))
    return False


def _intended(text: str) -> Names:
    """Guess what code that does not parse was meant to bind."""
    names = Names(definitions=dict.fromkeys(_MEANT_TO_DEFINE.findall(text), False))
    names.binds.update(names.definitions)
    # The lines of a function bind nothing outside it. Those under `if` or `for` do.
    lines = [] if re.match(r"\s*(@|(async|def|class)\b)", text) else text.split("\n")
    for line in lines:
        if assignment := _MEANT_TO_ASSIGN.match(line):
            (names.changes if assignment[2] else names.binds).update(re.findall(r"\w+", assignment[1]))
        elif imported := _MEANT_TO_IMPORT.match(line):
            names.binds.update(re.findall(r"(\w+)\s*(?:,|$)", imported[1]))
    return names
