"""A look at Python source that needs no parser, since students' cells hold magics and syntax errors."""

import re
from itertools import pairwise

# A string that is never closed runs to the end of its line or of the text, so one pass is enough.
STRING_OR_COMMENT = re.compile(
    r'''"""(?:[^"\\]++|\\.?|"(?!""))*+(?:"""|\Z)'''
    r"""|'''(?:[^'\\]++|\\.?|'(?!''))*+(?:'''|\Z)"""
    r"""|"(?:[^"\\\n]++|\\.?)*+"?|'(?:[^'\\\n]++|\\.?)*+'?|#[^\n]*+""",
    re.DOTALL,
)


def skeleton(source: str) -> str:
    """The code with its comments removed and its strings emptied."""
    return STRING_OR_COMMENT.sub(lambda token: "" if token[0].startswith("#") else '""', source)


def paragraphs(source: str) -> list[str]:
    """The runs of lines between blank lines, each with the blank lines after it. No string is cut."""
    masked = STRING_OR_COMMENT.sub(lambda token: "x" * len(token[0]), source)
    cuts = [0, *(gap.end() for gap in re.finditer(r"\n(?:[ \t]*+\n)++", masked)), len(source)]
    return [source[start:end] for start, end in pairwise(cuts) if source[start:end].strip()]
