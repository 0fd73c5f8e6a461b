"""Breaking long formulas, which MathJax would let run off the side of a phone."""

import re
from collections.abc import Iterator
from itertools import pairwise

# In ems: what fits in a notebook or the book in a window 390 pixels wide.
ROOM = 18

_CODE_OR_MATHS = re.compile(
    r"(?ms)^ *(```|~~~).*?^ *\1|^(?: {4}|\|)[^\n]*|(`+).*?\2|\\\$"
    r"|\$\$(?P<display>.+?)\$\$|\$(?P<inline>[^\s$](?:[^$\n]|\n(?!\n))*?)(?<=\S)\$(?!\d)"
)
_TOKEN = re.compile(r"(?s)\\(?:text|operatorname|mathrm)\{[^{}]*\}|\\[a-zA-Z]+|\\.|\S")
_RELATIONS = {"=", "<", ">", r"\le", r"\ge", r"\leq", r"\geq", r"\approx", r"\leftarrow", r"\to"}
_SIGNS = {"+", "-"}
_GAPS = {r"\quad": 1.0, r"\qquad": 2.0}
_OPENING, _CLOSING = {"{", "(", "[", r"\left", r"\{"}, {"}", ")", "]", r"\right", r"\}"}
_WIDTHS = {
    **dict.fromkeys([*_RELATIONS, *_SIGNS, r"\times", r"\log", r"\exp", r"\cdots"], 1.3),
    **dict.fromkeys([r"\sum", r"\prod"], 1.5),
    **dict.fromkeys([r"\left", r"\right", r"\bar", r"\hat", r"\,"], 0.15),
    **dict.fromkeys("().,", 0.35),
    **_GAPS,
}


def with_short_lines(markdown: str) -> str:
    """A long displayed formula gets several lines. A long one in a sentence is cut into pieces that can wrap."""

    def rewritten(found: re.Match[str]) -> str:
        tex = found["display"] or found["inline"]
        # An author who lays a formula out is left alone.
        if not tex or re.search(r"\\\\|\\begin|\\tag|%", tex) or len(lines := _lines(tex.strip())) == 1:
            return found[0]
        if found["inline"]:
            return " ".join(f"${'{}' * bool(at)}{line}$" for at, line in enumerate(lines))
        rows = " \\\\\n".join("&" + r"\quad " * _carries_on(line, at) + line for at, line in enumerate(lines))
        return f"$$\\begin{{aligned}}\n{rows}\n\\end{{aligned}}$$"

    return _CODE_OR_MATHS.sub(rewritten, markdown)


def width(tex: str) -> float:
    """An estimate, in ems."""
    return _row(iter(_TOKEN.findall(tex)))


def _carries_on(line: str, at: int) -> bool:
    return bool(at) and _TOKEN.findall(line)[0] in _RELATIONS | _SIGNS


def _lines(tex: str, breaks: tuple[set[str], ...] = (set(_GAPS), _RELATIONS, _SIGNS)) -> list[str]:
    """Cut at the first kind of break, and at later kinds only in a piece that is still too long."""
    if width(tex) <= ROOM or not breaks:
        return [tex]
    lines: list[str] = []
    for piece in _pieces(tex, breaks[0]):
        first, *rest = _lines(piece, breaks[1:])
        if lines and width(joined := f"{lines[-1]} {first}") <= ROOM:
            lines[-1] = joined
        else:
            lines.append(re.sub(r"^(\\q?quad\b\s*)+", "", first))
        lines += rest
    return [trimmed for line in lines if (trimmed := re.sub(r"(\s*\\q?quad)+$", "", line))]


def _pieces(tex: str, breaks: set[str]) -> list[str]:
    starts, depth, previous = [0], 0, "="
    for token in _TOKEN.finditer(tex):
        depth += (token[0] in _OPENING) - (token[0] in _CLOSING)
        if not depth and token[0] in breaks and previous not in {*_RELATIONS, *_SIGNS, *_GAPS, "^", "_"}:
            starts.append(token.start())
        previous = token[0]
    return [" ".join(tex[start:end].split()) for start, end in pairwise([*starts, len(tex)])]


def _row(tokens: Iterator[str]) -> float:
    total = 0.0
    while (token := next(tokens, "}")) != "}":
        total += _item(token, tokens)
    return total


def _item(token: str, tokens: Iterator[str]) -> float:
    if token == "{":
        return _row(tokens)
    if token in ("^", "_"):
        return 0.7 * _item(next(tokens, ""), tokens)
    if token in (r"\frac", r"\tfrac", r"\dfrac"):
        return 0.3 + max(_item(next(tokens, ""), tokens) for _ in range(2))
    if token.endswith("}") and "{" in token:
        return 0.46 * (len(token.partition("{")[2]) - 1)
    return _WIDTHS.get(token, 0.75 if token.isupper() else 0.52)
