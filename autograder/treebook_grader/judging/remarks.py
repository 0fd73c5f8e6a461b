"""Finding the words in a code cell: its comments, its long strings, and lines that are not Python at all."""

import ast
import keyword
import re
import warnings
from collections.abc import Callable, Iterator
from itertools import groupby

# A cell that holds prose does not parse, so this asks less than Python's own tokenizer.
_COMMENT_OR_STRING = re.compile(
    r"""(?P<comment>\#.*)|'''[\s\S]*?(?:'''|\Z)|\"\"\"[\s\S]*?(?:\"\"\"|\Z)|(?<![^\W_rbfRBF])(?:"[^"\n]*"|'[^'\n]*')"""
)
_TWO_WORDS = re.compile(r"(?<!\w)(?=([^\W\d]\w*+) ++([^\W\d]\w*+))")
_NO_SPACES = re.compile(r"[^\x00-\u2e7f]{4}")
_COMMAND = re.compile(r"\s*(?:[%!?]|(?:pip3?|conda|cd|ls|run) )")
_STRING_WORDS = 6
_LONGEST_CODE = 20_000


def comments(source: str) -> list[str]:
    return [found["comment"] for found in _COMMENT_OR_STRING.finditer(source) if found["comment"]]


def in_code(source: str, is_given: Callable[[str], bool]) -> Iterator[str]:
    """Each run of lines that hold the student's own words, as it was typed."""
    lines = source.split("\n")
    wordy: set[int] = set()
    bare, at, end = [], 0, 0
    for found in _COMMENT_OR_STRING.finditer(source):
        at += source.count("\n", end, found.start())
        text, last = found[0], at + found[0].count("\n")
        bare.append(source[end : found.start()] + '""' + "\n" * (last - at))
        if found["comment"]:
            words = text.lstrip("#").strip()
            if re.search(r"\w", words) and not (
                is_given(text) or is_given(words) or _is_disabled_code(words)
            ):
                wordy.add(at)
        elif len(text.split()) >= _STRING_WORDS or text[:3] in ('"""', "'''") or _NO_SPACES.search(text):
            wordy.update(range(at, last + 1))
        at, end = last, found.end()
    code = "".join([*bare, source[end:]]).split("\n")
    wordy.update(at for at, line in enumerate(code) if _is_prose(line))
    for is_own, run in groupby(enumerate(lines), lambda line: line[0] in wordy and not is_given(line[1])):
        if is_own and re.search(r"\w", text := "\n".join(line for _, line in run).strip("\n")):
            yield text


def has_python(text: str) -> bool:
    """Whether any of it would be lost or garbled if it were shown as markdown."""
    return any(
        line.lstrip().startswith("#") or not _is_prose(line) for line in text.split("\n") if line.strip()
    )


def is_python(text: str) -> bool:
    return _parsed(re.sub(r"\A#+ (?=def |\w+ *=)", "", text)) is not None


def fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}\n{text}\n{fence}"


def _is_prose(line: str) -> bool:
    """In Python, two names never stand side by side unless one is a keyword."""
    pairs = _TWO_WORDS.findall(line)
    has_pair = any(
        not any(keyword.iskeyword(word) or word in ("match", "case") for word in pair) for pair in pairs
    )
    return (has_pair or bool(_NO_SPACES.search(line))) and not _COMMAND.match(line)


def _is_disabled_code(words: str) -> bool:
    if words.startswith(("%%", "In[", "!", "-*-", "coding:")):
        return True
    is_code_like = bool(re.search(r"[(\[=]|^(?:import|from|return|raise) ", words))
    return is_code_like and (_parsed(words) or _parsed(f"{words} pass")) is not None


def _parsed(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text) if len(text) <= _LONGEST_CODE else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
