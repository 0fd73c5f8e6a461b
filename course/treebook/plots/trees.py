"""Pictures of decision trees."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from treebook.plots.style import BLUE, GREY, INK, ORANGE, new_axes
from treebook.records import Cut, Leaf, Split

Node = Leaf | Split | Cut
# The answers given on the way from the root to a node.
Path = tuple[Any, ...]

FONT_SIZE = 9
INCHES_PER_LETTER = 0.08
# How far down its branch an answer is written.
ANSWER_PLACE = 0.58
QUESTION_BOX = {"boxstyle": "square,pad=0.35", "facecolor": "#DCEBF5", "edgecolor": BLUE}
LEAF_BOX = {"boxstyle": "round,pad=0.35,rounding_size=0.7", "facecolor": "white", "edgecolor": INK}
WAITING_BOX = {"facecolor": "white", "edgecolor": GREY, "linestyle": ":"}
NEWEST = {"facecolor": "#FCEFD1", "edgecolor": ORANGE, "linewidth": 3}
ANSWER_BOX = {"facecolor": "white", "edgecolor": "none", "pad": 1}


@dataclass(frozen=True)
class Box:
    """A node's place in the picture: `x` counts leaves from the left."""

    text: str
    is_leaf: bool
    path: Path
    x: float
    children: tuple["Box", ...]

    def walk(self) -> Iterator["Box"]:
        yield self
        for child in self.children:
            yield from child.walk()


def draw_tree(
    tree: Node,
    ax: Axes | None = None,
    *,
    feature_names: Sequence[str] | None = None,
    max_depth: int | None = None,
    title: str = "",
    grown: int | None = None,
) -> None:
    """Draw a tree from its root down: questions in square boxes, leaves in round ones.

    `feature_names` names the columns that a Cut asks about. Whatever lies more than `max_depth`
    questions down is shown as "…". With `grown`, only that many nodes are drawn, in depth-first order:
    the newest is marked, and branches that still wait for their node end in "?".
    """
    boxes = list(_lay_out(tree, feature_names, max_depth).walk())
    columns = sum(not box.children for box in boxes)
    depth = max(len(box.path) for box in boxes)
    if ax is None:
        width = min(max(columns * _column_inches(boxes), 4), 13)
        ax = new_axes(width, max(0.9 * depth, width / 6) + (1.0 if title else 0.7))
    finished = {box.path for box in boxes[:grown]}
    for number, box in enumerate(boxes[:grown], start=1):
        y = -len(box.path)
        for child in box.children:
            ax.plot([box.x, child.x], [y, y - 1], "-", color=GREY, lw=1, zorder=1)
            x = box.x + ANSWER_PLACE * (child.x - box.x)
            _write(ax, x, y - ANSWER_PLACE, str(child.path[-1]), ANSWER_BOX, "italic")
            if child.path not in finished:
                _write(ax, child.x, y - 1, " ? ", WAITING_BOX)
        # One letter is too narrow for a round box.
        text = f" {box.text} " if len(box.text) == 1 else box.text
        shape = LEAF_BOX if box.is_leaf else QUESTION_BOX
        _write(ax, box.x, y, text, {**shape, **NEWEST} if number == grown else shape)
    ax.set(xlim=(-0.6, columns - 0.4), ylim=(-depth - 0.3, 0.3), title=title or ax.get_title())
    ax.axis("off")


def _lay_out(tree: Node, names: Sequence[str] | None, max_depth: int | None) -> Box:
    columns = count()

    def place(node: Node, path: Path) -> Box:
        text, branches = _describe(node, names)
        if branches and len(path) == max_depth:
            text, branches = "…", {}
        children = tuple(place(child, (*path, answer)) for answer, child in branches.items())
        x = (children[0].x + children[-1].x) / 2 if children else next(columns)
        return Box(text, isinstance(node, Leaf), path, x, children)

    return place(tree, ())


def _describe(node: Node, names: Sequence[str] | None) -> tuple[str, dict[Any, Node]]:
    """A node's text, and its subtrees by answer."""
    if isinstance(node, Leaf):
        return _short(node.label), {}
    if isinstance(node, Split):
        return f"{node.attribute}?", dict(node.branches)
    if isinstance(node, Cut):
        name = f"X[:, {node.feature}]" if names is None else names[node.feature]
        return f"{name} ≤ {_short(node.threshold)}?", {"yes": node.left, "no": node.right}
    raise TypeError(f"A tree is made of Leaf, Split and Cut records, but this one holds {node!r}.")


def _short(value: Any) -> str:
    """A float to four significant figures, or to the unit if it is large; anything else as it prints."""
    if not isinstance(value, float | np.floating):
        return str(value)
    return f"{value:,.0f}" if abs(float(value)) >= 1000 else f"{value:.4g}"


def _column_inches(boxes: Sequence[Box]) -> float:
    """The width for each leaf that keeps every box and answer clear of its neighbours."""
    texts = [(len(box.text) + 3) / max(len(box.children), 1) for box in boxes]
    # Answers stand part of the way down their branches, where the branches are closer together.
    answers = [(len(str(box.path[-1])) + 1) / ANSWER_PLACE for box in boxes if box.path]
    return max(0.6, INCHES_PER_LETTER * max(texts + answers))


def _write(ax: Axes, x: float, y: float, text: str, box: dict[str, Any], style: str = "normal") -> None:
    ax.text(x, y, text, ha="center", va="center", size=FONT_SIZE, style=style, bbox=box, parse_math=False)
