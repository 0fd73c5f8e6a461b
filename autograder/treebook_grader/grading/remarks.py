"""Finding the words in a code cell: its comments, its long strings, and lines that are not Python at all."""

import ast
import keyword
import re
from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import groupby

from treebook.checking.parsing import HEADING_MARK, parse
from treebook_grader.grading.known_text import KnownText, Words, spelled

# The fewest words that are taken for a sentence, and for more than a remark on the student's code in its cell.
SENTENCE, PARAGRAPH = 6, 15
_NAMES_THE_QUESTION = re.compile(r"(?i)written (answer|question)|own words")
# A cell that holds prose does not parse, so this asks less than Python's own tokenizer.
_COMMENT_OR_STRING = re.compile(
    r"""\#.*|'''[\s\S]*?(?:'''|\Z)|\"\"\"[\s\S]*?(?:\"\"\"|\Z)|(?<![^\W_rbfRBF])(?:"[^"\n]*"|'[^'\n]*')"""
)
# What is left of a line that only stores or shows a string.
_ONLY_TEXT = re.compile(r'(?:\w+ *=)?(?:[\w.]*+\(|r?""|[)\s])*+')
_TWO_WORDS = re.compile(r"(?<!\w)(?=([^\W\d]\w*+) ++([^\W\d]\w*+))")
_NO_SPACES = re.compile(r"[^\x00-\u2e7f]{4}")
_COMMAND = re.compile(r"\s*(?:[%!?]|(?:pip3?|conda|cd|ls|run) )")
_KEYWORDS = {*keyword.kwlist, "match", "case"}
_LONGEST_CODE = 20_000


def remarks_in(
    source: str, given: KnownText, given_code: Container[Words] = (), is_answer: bool = False
) -> Iterator[tuple[str, bool, bool]]:
    """Yield each run of lines with words that are not `given`, whether it is at code, and whether it stands apart.

    At code means above or beside it. Apart means that it is more than a part of the code around it.
    `given_code` holds `code_in` of each cell that was handed out, and `is_answer` is for an exercise's cell.
    """
    lines, (said, code) = source.split("\n"), _words_and_code(source)
    if given.lines.issuperset(line.strip() for line, words in zip(lines, said, strict=True) if words):
        return
    # The second finds our sentence in a line whose code has changed, such as the key of a filled-in table.
    is_given = list(map(max, given.known_lines(source), given.known_lines("\n".join(said))))
    last_code = max((at for at, line in enumerate(code) if line), default=-1)
    has_own_code = last_code >= 0 and spelled("\n".join(code)) not in given_code
    for is_own, run in groupby(range(len(lines)), lambda at: bool(said[at]) and not is_given[at]):
        place = list(run)
        typed, own = ("\n".join(each[at] for at in place).strip("\n") for each in (lines, said))
        if is_own and (length := len(spelled(own))):
            is_at_code = place[0] < last_code or (has_own_code and place[0] == last_code)
            if is_at_code and (is_answer or typed[0].isspace()):
                is_apart = not typed[0].isspace() and own.split() == typed.split() and length >= 2 * PARAGRAPH
            else:
                is_apart = length >= (PARAGRAPH if has_own_code else SENTENCE)
            yield typed, is_at_code, is_apart or bool(_NAMES_THE_QUESTION.search(own))


def code_in(source: str) -> Words:
    """Return the names and numbers of the code, without its comments and strings."""
    return spelled("\n".join(_words_and_code(source)[1]))


def has_python(text: str) -> bool:
    """Say whether any of the text would be lost or garbled if it were shown as markdown."""
    lines = filter(str.strip, text.split("\n"))
    return any(line.lstrip().startswith("#") or not _is_prose(line) for line in lines)


def is_python(text: str) -> bool:
    """Say whether the text parses, also after Jupyter has made its first line a heading."""
    return len(text) <= _LONGEST_CODE and isinstance(parse(HEADING_MARK.sub("", text)), ast.Module)


@lru_cache(maxsize=512)
def _words_and_code(source: str) -> tuple[list[str], list[str]]:
    """Return what each line says in words, and its code with the strings emptied."""
    said = [""] * (source.count("\n") + 1)
    bare, at, end = [], 0, 0
    for found in _COMMENT_OR_STRING.finditer(source):
        at += source.count("\n", end, found.start())
        text, is_comment = found[0], found[0].startswith("#")
        is_long = len(text.split()) >= SENTENCE or text[:3] in ('"""', "'''") or _NO_SPACES.search(text)
        bare += [source[end : found.start()], "" if is_comment else '""' if is_long else "0"]
        bare.append("\n" * text.count("\n"))
        if not _is_disabled_code(text.lstrip("# ")) if is_comment else is_long:
            for step, part in enumerate(text.split("\n")):
                said[at + step] += f" {part}"
        at, end = at + text.count("\n"), found.end()
    code = "".join([*bare, source[end:]]).split("\n")
    for at, line in enumerate(source.split("\n")):
        if _is_prose(code[at]):
            said[at], code[at] = line, ""
    return said, ["" if _ONLY_TEXT.fullmatch(line) else line for line in code]


@lru_cache(maxsize=4096)
def _is_prose(line: str) -> bool:
    """Say whether two names stand side by side, as in Python they never do unless one is a keyword."""
    has_pair = any(map(_KEYWORDS.isdisjoint, _TWO_WORDS.findall(line)))
    return (has_pair or bool(_NO_SPACES.search(line))) and not _COMMAND.match(line)


def _is_disabled_code(comment: str) -> bool:
    is_code_like = bool(re.search(r"[(\[=]|^(?:import|from|return|raise) ", comment))
    return comment[:1] in ("%", "!") or (is_code_like and any(map(is_python, [comment, f"{comment} pass"])))
