"""Pictures of decision trees, and the layout that all trees share. A node is named by its path from the root."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from treebook.plots.style import BLUE, GREY, INK, ORANGE, new_axes
from treebook.records import Cut, Leaf, Split

Node = Leaf | Split | Cut
# How far across each node stands, by its path.
Layout = dict[Any, float]

INCHES_PER_LETTER = 0.08
# How far down its branch an answer is written.
ANSWER_PLACE = 0.58
QUESTION_BOX = {"boxstyle": "square,pad=0.35", "facecolor": "#DCEBF5", "edgecolor": BLUE}
LEAF_BOX = {"boxstyle": "round,pad=0.35,rounding_size=0.7", "facecolor": "white", "edgecolor": INK}
WAITING_BOX = {"facecolor": "white", "edgecolor": GREY, "linestyle": ":"}
NEWEST = {"facecolor": "#FCEFD1", "edgecolor": ORANGE, "linewidth": 3}
ANSWER_BOX = {"facecolor": "white", "edgecolor": "none", "pad": 1}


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
    nodes = dict(_walk(tree, (), feature_names, max_depth))
    tips = [path for path, following in pairwise([*nodes, ()]) if len(following) <= len(path)]
    x, depth, shown = lay_out(tips), max(map(len, tips)), set(list(nodes)[:grown])
    if ax is None:
        width = min(max(len(tips) * _column_inches(nodes), 4), 13)
        ax = new_axes(width, max(0.9 * depth, width / 6) + (1.0 if title else 0.7))
    for number, (path, (text, box)) in enumerate(nodes.items(), start=1):
        if path and path[:-1] in shown:
            write(ax, *draw_branch(ax, x, path, ANSWER_PLACE), str(path[-1]), style="italic")
        if path in shown:
            # One letter is too narrow for a round box.
            text = f" {text} " if len(text) == 1 else text
            write(ax, x[path], len(path), text, box | NEWEST if number == grown else box)
        elif path[:-1] in shown:
            write(ax, x[path], len(path), " ? ", WAITING_BOX)
    ax.set(xlim=(-0.6, len(tips) - 0.4), ylim=(-depth - 0.3, 0.3), title=title or ax.get_title())
    ax.axis("off")


def lay_out(tips: Sequence[Any]) -> Layout:
    """Lay out the tree whose paths end at `tips`. Those stand at 0, 1, 2 and so on, and parents midway above."""
    x, below = Layout(), defaultdict(list)
    for column, tip in enumerate(tips):
        below[tip].append(float(column))
    for path in sorted({tip[:end] for tip in tips for end in range(len(tip) + 1)}, key=len, reverse=True):
        x[path] = (min(below[path]) + max(below[path])) / 2
        below[path[:-1]].append(x[path])
    return x


def draw_branch(ax: Axes, x: Layout, path: Any, share: float, **line: Any) -> tuple[float, float]:
    """Draw the line down to a node, and return the point that lies `share` of the way along it."""
    above, depth = x[path[:-1]], len(path) - 1
    ax.plot([above, x[path]], [-depth, -depth - 1], "-", **{"color": GREY, "lw": 1, "zorder": 1, **line})
    return above + share * (x[path] - above), depth + share


def write(
    ax: Axes, x: float, depth: float, text: str, box: Any = ANSWER_BOX, size: int = 9, **font: Any
) -> None:
    """Write a node's or a branch's text in a box."""
    ax.text(x, -depth, text, ha="center", va="center", size=size, bbox=box, parse_math=False, **font)


def _walk(node: Node, path: tuple, names: Sequence[str] | None, max_depth: int | None) -> Iterator[tuple]:
    """Each node's path with its text and box, in depth-first order."""
    if isinstance(node, Leaf):
        text, branches = _short(node.label), dict[Any, Node]()
    elif isinstance(node, Split):
        text, branches = f"{node.attribute}?", dict(node.branches)
    elif isinstance(node, Cut):
        name = f"X[:, {node.feature}]" if names is None else names[node.feature]
        text, branches = f"{name} ≤ {_short(node.threshold)}?", {"yes": node.left, "no": node.right}
    else:
        raise TypeError(f"A tree is made of Leaf, Split and Cut records, but this one holds {node!r}.")
    if branches and len(path) == max_depth:
        text, branches = "…", {}
    yield path, (text, LEAF_BOX if isinstance(node, Leaf) else QUESTION_BOX)
    for answer, child in branches.items():
        yield from _walk(child, (*path, answer), names, max_depth)


def _short(value: Any) -> str:
    """A float to four significant figures, or to the unit if it is large; anything else as it prints."""
    if not isinstance(value, float | np.floating):
        return str(value)
    return f"{value:,.0f}" if abs(float(value)) >= 1000 else f"{value:.4g}"


def _column_inches(nodes: Mapping[tuple, tuple[str, Any]]) -> float:
    """The width for each leaf that keeps every box and answer clear of its neighbours."""
    children = Counter(path[:-1] for path in nodes if path)
    texts = [(len(text) + 3) / max(children[path], 1) for path, (text, _) in nodes.items()]
    # Answers stand part of the way down their branches, where the branches are closer together.
    answers = [(len(str(path[-1])) + 1) / ANSWER_PLACE for path in nodes if path]
    return max(0.6, INCHES_PER_LETTER * max(texts + answers))
