"""What a notebook defines, checks and is called: all that recognising its lesson goes by."""

import ast
import re
import warnings
from dataclasses import dataclass, field
from functools import lru_cache
from textwrap import dedent

from treebook.checking.stubs import is_stub_statement
from treebook_grader.intake.notebooks import Notebook
from treebook_grader.work import Cell

LONGEST_PARSED = 100_000
KIT_CALL = re.compile(r"""^[ \t]*+(?:treebook\.)?(check|begin)\(\s*+["']([\w-]+)["']""", re.MULTILINE)
KIT_IMPORT = re.compile(r"^(?:import|from) treebook\b", re.MULTILINE)
DEFINITION = re.compile(r"^(?:def (\w++) *\(|(\w++) *+(?::[^=\n]*+)?=(?!=))", re.MULTILINE)
# nbconvert wraps a cell that starts with %%time in a call, with its code as a string.
WRAPPED = re.compile(r"""get_ipython\(\)\.run_cell_magic\('\w+', '[^']*', ['"](.*)['"]\)""")


@dataclass(frozen=True)
class Statement:
    defines: tuple[str, ...]
    lines: int = 1
    header: str = ""
    is_stub: bool = False


@dataclass
class Outline:
    stamp: str
    statements: list[Statement] = field(default_factory=list)
    imports_kit: bool = False
    begun: set[str] = field(default_factory=set)
    checked: set[str] = field(default_factory=set)
    titles: set[str] = field(default_factory=set)
    defined: set[str] = field(default_factory=set)
    answered: set[str] = field(default_factory=set)


def outline_of(notebook: Notebook) -> Outline:
    outline = Outline(notebook.stamp)
    for cell in notebook.cells:
        if cell.kind == "markdown":
            outline.titles.update(map(plain, re.findall(r"(?m)^# (.+)", cell.source)))
        if cell.kind == "code":
            outline.imports_kit |= bool(KIT_IMPORT.search(cell.source))
            for function, name in KIT_CALL.findall(cell.source):
                (outline.checked if function == "check" else outline.begun).add(name)
        outline.statements += _statements(cell)
    for statement in outline.statements:
        outline.defined.update(statement.defines)
        if not statement.is_stub:
            outline.answered.update(statement.defines)
    return outline


def plain(title: str) -> str:
    return " ".join(re.findall(r"\w+", title.casefold()))


def _statements(cell: Cell) -> tuple[Statement, ...]:
    """A stray key turns an answer's cell into Markdown or raw text, or puts a heading's mark before it."""
    source = cell.source
    if cell.kind != "code":
        source = re.sub(r"\A#+ (?=def \w+\(|\w+ = )", "", source)
        if not DEFINITION.search(source):
            return ()
    if (parsed := (_cached if len(source) < 4000 else _parsed)(source)) is not None:
        return parsed
    if cell.kind == "code" or cell.id.endswith("_answer") or source.startswith("def "):
        names = tuple(function or value for function, value in DEFINITION.findall(source))
        return (Statement(names, source.count("\n") + 1),)
    return ()


def _parsed(source: str) -> tuple[Statement, ...] | None:
    """None for what this Python cannot read."""
    if len(source) > LONGEST_PARSED:
        return None
    if wrapped := WRAPPED.fullmatch(source):
        source = wrapped[1].replace("\\n", "\n").replace("\\'", "'")
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(dedent(re.sub(r"(?m)^[%!].*", "", source))).body
        return tuple(_statement(node) for node in body if not isinstance(node, ast.Import | ast.ImportFrom))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


# Most cells are the same in every notebook of a class.
_cached = lru_cache(maxsize=4096)(_parsed)


def _statement(node: ast.stmt) -> Statement:
    lines = (node.end_lineno or node.lineno) - node.lineno + 1
    if isinstance(node, ast.FunctionDef):
        header = f"{node.name}({', '.join(each.arg for each in node.args.args)})"
        return Statement((node.name,), lines, header, is_stub_statement(node))
    parts = ast.walk(node) if isinstance(node, ast.Assign | ast.AnnAssign) else ()
    names = tuple(each.id for each in parts if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store))
    return Statement(names, lines, is_stub=is_stub_statement(node))
