"""Telling code that a newer Python would read from code that none would.

Each later addition to the grammar is rewritten in the old one. If the code then parses, they were its only fault.
"""

import ast
import re

_STRING = re.compile(r"""(?i)((?<!\w)(?:[rbuft]|r[bft]|[bft]r))?('''|\"\"\"|'|")""")
_COMMENT = re.compile(r"#.*")
_REWRITES = {
    # 3.12: `type Row = ...` and `def f[T](...)`
    r"(?m)^(\s*)type +(\w+)(?:\[.*?\])?(?= *=)": r"\1\2",
    r"(?m)^(\s*(?:async +)?(?:def|class) +\w+) *\[.*?\](?= *[(:])": r"\1",
    # 3.14: `except A, B:`
    r"(?m)^(\s*except\*? +)([\w.]+(?: *, *[\w.]+)+) *:": r"\1(\2):",
}


def is_newer(text: str) -> bool:
    """For `text` that this Python cannot parse."""
    fields: list[str] = []
    try:
        code, _ = _code(text, 0, fields, in_field=False)
        for pattern, replacement in _REWRITES.items():
            code = re.sub(pattern, replacement, code)
        for each in [code, *(f"({field},)" for field in fields)]:
            ast.parse(each)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return code != text and (bool(fields) or code != _code(text, 0, [], in_field=False)[0])


def _code(text: str, at: int, fields: list[str], in_field: bool) -> tuple[str, int]:
    """The code from `at` on with its strings emptied, and where it ends. An f-string's code joins `fields`."""
    kept, depth = [], 0
    while at < len(text):
        if opening := _STRING.match(text, at):
            kept.append('""')
            at = _end_of_string(text, opening, fields)
        elif comment := _COMMENT.match(text, at):
            at = comment.end()
        elif in_field and not depth and text[at] in "}:!" and not text.startswith("!=", at):
            break
        else:
            depth += (text[at] in "([{") - (text[at] in ")]}")
            kept.append(text[at])
            at += 1
    return "".join(kept), at


def _end_of_string(text: str, opening: re.Match[str], fields: list[str]) -> int:
    """Since 3.12, the code in an f-string may hold any quotes, backslashes and line ends."""
    quote, at, open_fields = opening[2], opening.end(), 0
    has_fields = bool({"f", "t"} & set((opening[1] or "").lower()))
    while at < len(text) and (len(quote) == 3 or text[at] != "\n"):
        if text.startswith(quote, at):
            if open_fields:
                break
            return at + len(quote)
        pair = text[at : at + 2]
        if (pair[0] == "\\" and pair not in ("\\{", "\\}")) or (pair in ("{{", "}}") and not open_fields):
            at += 2
        elif has_fields and pair[0] == "{":
            field, at = _code(text, at + 1, fields, in_field=True)
            fields.append(field.rstrip().removesuffix("="))
            open_fields += 1
        else:
            open_fields -= has_fields and pair[0] == "}"
            at += 1
    raise SyntaxError("a string that never ends")
