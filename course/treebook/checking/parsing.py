"""Parsing a cell, which may hold IPython's magics or be no Python at all."""

import ast
import re
import warnings
from contextlib import suppress
from functools import cache

UNREADABLE = "Python cannot read this code"
# The keys 1 to 6 put this before a code cell's first line as they make it markdown.
HEADING_MARK = re.compile(r"\A#+ (?=(?:def|class|import|from) \w|\w+ *=)")
_DEFINITION = re.compile(r"^(?:(?:def|class) ++(\w++)|(\w++) *+(?::[^=\n]*+)?=(?!=))", re.MULTILINE)
# These cell magics wrap ordinary Python.
_WRAPPING_MAGIC = re.compile(r"^[ \t]*+%%(time|timeit|capture|prun|debug|python3?)\b.*$", re.MULTILINE)
_TIMED_LINE = re.compile(r"^([ \t]*+(?:[\w, ]++=[ \t]*+)?)%time[ \t]+", re.MULTILINE)
# Jupyter takes these as magics even without the %.
_BARE_MAGIC = re.compile(r"^(?=(pip3?|conda|mamba|uv|cd|ls|run|matplotlib) +[\w./~-])", re.MULTILINE)
_MAGIC = re.compile(r"^([ \t]*+)(?:%%?[a-z]|![^=\n]).*", re.MULTILINE)

Parsed = tuple[str, ast.Module | SyntaxError]


def parse(text: str) -> ast.Module | SyntaxError:
    """Give the tree of plain Python, or the error in it. Nothing is raised, and nothing warned of."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError):
        return SyntaxError(UNREADABLE)


def parse_ipython(text: str) -> Parsed:
    """Give the text with each magic as the call that IPython makes of it, and its tree or error."""
    if isinstance(tree := parse(text), SyntaxError):
        # Only magics need IPython, which is slow to import.
        from IPython.core.inputtransformer2 import TransformerManager

        with suppress(Exception):
            blank = "\n" * (len(text) - len(text.lstrip("\n")))
            again = parse(translated := blank + TransformerManager().transform_cell(text))
            # A magic is not the error to report, if there is another.
            if isinstance(again, ast.Module) or "get_ipython" in translated:
                return translated, again
    return text, tree


def parse_cell(source: str) -> Parsed:
    """Give a cell as Python on the same lines, and its tree or error."""
    tree = parse(source)
    return (source, tree) if isinstance(tree, ast.Module) else parse_ipython(unwrapped(source))


@cache
def parsed(source: str) -> list[ast.stmt]:
    """Give a cell's top-level nodes, or none if it cannot be run."""
    return getattr(parse_cell(source)[1], "body", [])


def nodes_in(source: str) -> list[ast.AST]:
    """List all the nodes of a cell, or none if it cannot be run."""
    return [node for statement in parsed(source) for node in ast.walk(statement)]


def unwrapped(source: str) -> str:
    """Take out the magics that only wrap Python, and give the others their %."""
    return _BARE_MAGIC.sub("%", _TIMED_LINE.sub(r"\1", _WRAPPING_MAGIC.sub("", source)))


def without_magics(source: str) -> str:
    """Put `pass` in the place of each magic, and keep the code that one times. This needs no IPython."""
    return _MAGIC.sub(r"\1pass", _TIMED_LINE.sub(r"\1", source))


def defined_in(text: str) -> list[str]:
    """List the names that its unindented lines define or assign, whether or not it parses."""
    return [function or variable for function, variable in _DEFINITION.findall(text)]
