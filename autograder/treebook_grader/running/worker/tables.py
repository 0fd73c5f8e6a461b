"""Reading a by-hand table entry by entry when it does not run as a whole, so that one slip costs one entry."""

import ast
import re
from typing import Any

from treebook.checking.plain import plain
from treebook.judging.by_hand import UNREADABLE
from treebook_grader.running.worker.execution import describe

# A key in quotes and its colon. At the start of a line, a quote or the colon may be what was mistyped.
_KEY = re.compile(
    r"""(?m)^[ \t,]*(?:(["'])(?P<first>.*?)\1(?:\s*[:=])?|["'“]?(?P<mistyped>\w[^"'“”:\n]*)["'”]?[ \t]*:)"""
    r"""|(["'])(?P<further>[^"'\n]*)\4[ \t]*:"""
)
_STRING_OR_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|#.*""")
_LINE_END = re.compile(r",[ \t]*\n")
_LONGEST, _MOST_JOINED = 200, 12


def read_entries(name: str, source: str, namespace: dict[str, Any]) -> dict[str, Any] | None:
    """Give the table that `source` means to give `name`, or None if no entry can be read. This runs student code."""
    source = _STRING_OR_COMMENT.sub(r"\1", source)
    table = re.search(rf"(?ms)^[ \t]*{name}\b[^={{\n]*=\s*\{{(.*?)(?:\}}[ \t]*$|\Z)", source)
    keys = list(_KEY.finditer(body := table[1] if table else ""))[:_LONGEST]
    entries, is_read, done = {}, False, 0
    for at, key in enumerate(keys):
        if key.start() < done:
            continue
        # What looks like the next key may be a part of this value, and the next key may be too garbled to find.
        ends = [*(each.start() for each in keys[at + 1 : at + _MOST_JOINED]), len(body)]
        ends = sorted([*ends, *(each.end() for each in _LINE_END.finditer(body, key.end(), ends[0]))])
        texts = {end: body[key.end() : end].replace("\n", " ").strip(" \t,;\\") for end in ends[:_LONGEST]}
        done = next((end for end in texts if _is_expression(texts[end])), ends[0])
        label, text = key["first"] or key["mistyped"] or key["further"], texts[done]
        try:
            entries[label], is_read = plain(eval(text, namespace)), True
        except Exception as error:
            entries[label] = {UNREADABLE: text[:_LONGEST], "cause": describe(error)}
    return entries if is_read else None


def _is_expression(text: str) -> bool:
    try:
        return bool(ast.parse(text, mode="eval"))
    except (SyntaxError, ValueError):
        return False
