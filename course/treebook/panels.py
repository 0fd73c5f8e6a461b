"""The boxes in which a notebook shows a verdict or a hint, as HTML and as plain text."""

import html
import re
from dataclasses import dataclass
from typing import Literal

from treebook.checking.review import Line

Mood = Literal["right", "wrong", "waiting"]

_SIGNS = {"right": "✓", "wrong": "✗", "waiting": "○"}
_COLOURS = {"right": "#009E73", "wrong": "#D55E00", "waiting": "#888888"}


@dataclass(frozen=True, repr=False)
class Panel:
    mood: Mood
    heading: str
    lines: tuple[Line, ...] = ()
    advice: str = ""
    footer: str = ""

    def __repr__(self) -> str:
        rows = [f"{_SIGNS[self.mood]} {self.heading}"]
        for line in self.lines:
            rows.append(f"  {_sign(line)} {line.label}")
            rows += [f"      {line.observation}"] * bool(line.observation)
        return "\n".join(filter(None, [*rows, self.advice, self.footer]))

    def _repr_html_(self) -> str:
        parts = [f"<strong>{_SIGNS[self.mood]} {with_code(self.heading)}</strong>"]
        for line in self.lines:
            parts.append(_block(f"{_sign(line)} {with_code(line.label)}", "margin-left:1em"))
            parts += [_block(with_code(line.observation), "margin-left:2.2em")] * bool(line.observation)
        parts += [_block(with_code(self.advice), "margin-top:.5em;font-weight:500")] * bool(self.advice)
        parts += [_block(with_code(self.footer), "margin-top:.5em;opacity:.75")] * bool(self.footer)
        colour = _COLOURS[self.mood]
        style = f"border-left:4px solid {colour};background:{colour}14;padding:.5em .8em;line-height:1.5"
        return f'<div class="treebook-{self.mood} tex2jax_ignore" style="{style}">{"".join(parts)}</div>'


def with_code(text: str) -> str:
    """`text` as HTML, in which only backticks mean anything."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text))


def _sign(line: Line) -> str:
    return _SIGNS["right" if line.passed else "wrong"]


def _block(content: str, style: str) -> str:
    return f'<div style="white-space:pre-wrap;overflow-wrap:anywhere;{style}">{content}</div>'
