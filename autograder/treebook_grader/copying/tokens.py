"""Reducing prose and code to what survives a disguise. No parser is used, since students' code may not parse."""

import builtins
import keyword
import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from hashlib import blake2b

from treebook_grader.grading.known_text import Token

# A string that is never closed runs to the end of its line or of the text, so one pass is enough.
STRING_OR_COMMENT = re.compile(
    r'''"""(?:[^"\\]++|\\.?|"(?!""))*+(?:"""|\Z)'''
    r"""|'''(?:[^'\\]++|\\.?|'(?!''))*+(?:'''|\Z)"""
    r"""|"(?:[^"\\\n]++|\\.?)*+"?|'(?:[^'\\\n]++|\\.?)*+'?|#[^\n]*+""",
    re.DOTALL,
)
# How comments and docstrings begin.
REMARKS = ("#", '"""', "'''")
# How many tokens of code in a row must agree before they count as shared.
CODE_RUN = 8

NUMBER = re.compile(r"(?<![\w.])(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_CODE = re.compile(
    rf"(?P<text>{STRING_OR_COMMENT.pattern})|(?P<import>^[ \t]*+(?:import|from)\b[^\n]*)"
    rf"|(?P<number>{NUMBER.pattern})|(?P<name>[^\W\d]\w*)|[-+*/<>=!]+|\S",
    re.DOTALL | re.MULTILINE,
)
_BUILTINS = frozenset(vars(builtins))
ANY_NAME = "name"


def shape(code: str, fixed: Collection[str] = ()) -> list[Token]:
    """Return the code without comments, docstrings, imports and layout, and with all chosen names alike."""
    tokens: list[Token] = []
    for match in _CODE.finditer(code):
        text, sort = match[0], match.lastgroup
        if sort == "import" or (sort == "text" and text.startswith(REMARKS)):
            continue
        if sort == "name" and not keyword.iskeyword(text):
            is_called = (text in _BUILTINS or text in fixed) and code.startswith("(", match.end())
            text = text if is_called or (tokens and tokens[-1][0] == ".") else ANY_NAME
        tokens.append(('""' if sort == "text" else text, match))
    return tokens


def runs(tokens: Sequence[Token], length: int) -> list[str]:
    """Return a digest of the run that starts at each token."""
    texts = [text for text, _ in tokens]
    return list(map(_digest, zip(*(texts[step:] for step in range(length)), strict=False)))


@lru_cache(maxsize=16384)
def _digest(run: tuple[str, ...]) -> str:
    return blake2b(" ".join(run).encode(errors="replace"), digest_size=5).hexdigest()
