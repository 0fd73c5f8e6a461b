"""Putting a lesson's pictures into its text, since Colab shows neither an attachment nor a file beside a notebook."""

import base64
import posixpath
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

from treebook_grader.lessons.folders import picture_type

_PARSER = MarkdownIt("commonmark", {"store_labels": True})
# Addresses are wanted as they were typed.
_PARSER.normalizeLink = str  # type: ignore[method-assign, assignment]
_IMG = re.compile(r"""<img\b[^>]*?\ssrc\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.IGNORECASE)
_EMBEDDED = re.compile(r"data:image/[\w+.-]+;base64,[\w+/=]+")


def local_pictures(text: str, lesson: str) -> dict[str, str]:
    """The address of each picture file that `text` shows, with its label if `lesson` defines it under one."""
    found: dict[str, str] = {}
    if "![" in text or "<img" in text.lower():
        references: dict[str, Any] = {}
        _PARSER.parse(f"{text}\n\n{lesson}", references)
        blocks = _PARSER.parse(text, references)
        for token in (each for block in blocks for each in block.children or [block]):
            if token.type == "image":
                found[str(token.attrs["src"])] = token.meta.get("label", "")
            elif token.type.startswith("html"):
                found |= {"".join(groups): "" for groups in _IMG.findall(token.content)}
    return {src: label for src, label in found.items() if not re.match(r"(?i)https?:|data:|//", src)}


def with_pictures(text: str, lesson: str, files: Mapping[str, bytes]) -> str:
    """Return `text`, a part of `lesson`, with a data URL for each picture that is among the `files`."""
    for src, label in local_pictures(text, lesson).items():
        name = posixpath.normpath(unquote(urlsplit(src).path))
        if name in files and picture_type(name):
            url = f"data:{picture_type(name)};base64,{base64.b64encode(files[name]).decode()}"
            place = rf"""(?i:(!\[(?:[^\[\]]|\[.*?\])*\]\(|\]:|src\s*=)(\s*[<"']?)){re.escape(src)}(?=[\s)>"']|$)"""
            text = re.sub(place, rf"\g<1>\g<2>{url}", text)
            # A cell does not see a label that another cell defines.
            if label and src in local_pictures(text, lesson):
                text += f"\n\n[{label}]: {url}"
    return text


def without_pictures(text: str) -> str:
    return _EMBEDDED.sub("", text)
