"""The boxes in which a notebook shows a verdict or a hint, as HTML and as plain text."""

import html
import re
import textwrap
from dataclasses import dataclass
from typing import Literal

from treebook.verdict import Line

Mood = Literal["right", "wrong", "waiting"]

# An explorer's two outputs are known by these: the type of its widget, and the class of its still picture.
WIDGET_VIEW, STILL = "application/vnd.jupyter.widget-view+json", "treebook-still"

_SIGNS = {"right": "✓", "wrong": "✗", "waiting": "○"}
_FENCED = re.compile(r"\n?^```(\w*)\n(.*?)\n```$\n?", re.DOTALL | re.MULTILINE)
_BLOCK = "margin:.3em 0;padding:.3em .6em;background:#8881;font-weight:400;overflow-x:auto;line-height:1.3"
_CELL = "padding:.1em .7em;text-align:right;border:0;border-bottom:1px solid #8884;white-space:nowrap"
_STEP = "text-align:left;white-space:pre;font-family:monospace;font-weight:400"
_LONGEST_OPEN_CODE = 200
_COLOURS = {"right": "#009E73", "wrong": "#D55E00", "waiting": "#888888"}


@dataclass(frozen=True, repr=False)
class Panel:
    """A box under a cell. Its parts are shown in the order of `_repr_html_`."""

    mood: Mood
    heading: str
    lines: tuple[Line, ...] = ()
    advice: str = ""
    footer: str = ""
    # For the grader, which reads the plain text: see treebook.evidence.
    stamp: str = ""
    example: str = ""
    # Lines that are shown only on a click.
    folded: tuple[Line, ...] = ()

    def __repr__(self) -> str:
        heading, texts = f"{_SIGNS[self.mood]} {self.heading}", map(as_text, (self.advice, self.example))
        rows = [heading, *map(_line_as_text, self.lines), *texts, *map(_line_as_text, self.folded)]
        return "\n".join(filter(None, [*rows, self.footer, self.stamp]))

    def _repr_html_(self) -> str:
        parts = [
            f"<strong>{_SIGNS[self.mood]} {with_code(self.heading)}</strong>",
            *map(_line_as_html, self.lines),
            _block(self.advice, "margin-top:.5em;font-weight:500"),
            _block(self.example, "margin-top:.5em"),
            _fold("Show every check", "".join(map(_line_as_html, self.folded))),
            _block(self.footer, "margin-top:.5em;opacity:.75"),
        ]
        colour = _COLOURS[self.mood]
        style = f"border-left:4px solid {colour};background:{colour}14;padding:.5em .8em;line-height:1.5"
        return f'<div class="treebook-{self.mood} tex2jax_ignore" style="{style}">{"".join(parts)}</div>'


def with_code(text: str) -> str:
    """Write `text` as HTML. In it only backticks mean anything: one for code, and three for a block."""
    prose, *rest = _FENCED.split(text)
    parts = [_inline(prose)]
    for kind, block, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        parts += [_fenced(kind, block), _inline(after)]
    return "".join(parts)


def as_text(text: str) -> str:
    """Indent the blocks instead of fencing them, for places that show no HTML."""
    return _FENCED.sub(lambda block: f"\n{textwrap.indent(block[2], '    ')}\n", text).strip("\n")


def _inline(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text))


def _fenced(kind: str, block: str) -> str:
    if kind == "table":
        return _table([[cell.strip() for cell in line.split("|")] for line in block.split("\n")], _CELL)
    if kind == "steps":
        rows = [[cell.rstrip() for cell in line.split("|")] for line in block.split("\n")]
        return _fold("Step through this call", _table(rows, f"{_CELL};{_STEP}"))
    wrap = "pre-wrap;overflow-wrap:anywhere" if kind == "call" else "pre"
    code = f'<code style="background:none;white-space:inherit">{html.escape(block)}</code>'
    shown = f'<pre style="{_BLOCK};white-space:{wrap}">{code}</pre>'
    return _fold("Show the call", shown) if kind == "call" and len(block) > _LONGEST_OPEN_CODE else shown


def _table(rows: list[list[str]], cell_style: str) -> str:
    cells = [
        "".join(f'<{tag} style="{cell_style}">{html.escape(cell)}</{tag}>' for cell in row)
        for number, row in enumerate(rows)
        for tag in ["td" if number else "th"]
    ]
    style = "display:block;overflow-x:auto;border-collapse:collapse;margin:.3em 0;font-size:90%"
    return f'<table style="{style}"><tr>{"</tr><tr>".join(cells)}</tr></table>'


def _line_as_text(line: Line) -> str:
    return f"  {_labelled(line)}\n{textwrap.indent(as_text(line.observation), ' ' * 6)}".rstrip()


def _line_as_html(line: Line) -> str:
    return _block(_labelled(line), "margin-left:1em") + _block(line.observation, "margin-left:2.2em")


def _labelled(line: Line) -> str:
    return f"{_SIGNS['right' if line.passed else 'wrong']} {line.label}"


def _fold(title: str, content: str) -> str:
    summary = f'<summary style="cursor:pointer;display:list-item">{title}</summary>'
    return f'<details style="margin-top:.3em">{summary}{content}</details>' if content else ""


def _block(text: str, style: str) -> str:
    wrapping = "white-space:pre-wrap;overflow-wrap:anywhere"
    return f'<div style="{wrapping};{style}">{with_code(text)}</div>' if text else ""
