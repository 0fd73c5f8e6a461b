"""Pictures of questions, surprise and distributions."""

from collections.abc import Mapping, Sequence

import numpy as np

from treebook.plots.style import BLUE, GREY, INK, RED, new_axes, new_panels


def draw_questions(messages: Sequence[str], target: str) -> None:
    """The tree of yes/no questions that halve `messages`, with the way to `target` in bold."""
    ax = new_axes(7.5, 3.2)
    goal = messages.index(target)

    def descend(first: int, stop: int, depth: int) -> None:
        if stop - first == 1:
            weight = "bold" if first == goal else "normal"
            ax.text(first, -depth - 0.12, messages[first], ha="center", va="top", size=12, weight=weight)
            return
        middle = (first + stop) // 2
        for start, end, answer in ((first, middle, "no"), (middle, stop, "yes")):
            taken = start <= goal < end
            x = [(first + stop - 1) / 2, (start + end - 1) / 2]
            ax.plot(x, [-depth, -depth - 1], "o-", color=BLUE if taken else GREY, lw=3 if taken else 1, ms=4)
            box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
            ax.text(sum(x) / 2, -depth - 0.5, answer, ha="center", va="center", color=INK, size=9, bbox=box)
            descend(start, end, depth + 1)

    descend(0, len(messages), 0)
    depth = int(np.ceil(np.log2(len(messages))))
    ax.set_yticks(-np.arange(depth), [f"question {number + 1}" for number in range(depth)])
    ax.set(
        xticks=[],
        ylim=(-depth - 0.5, 0.2),
        title=f'Asking "is it in the right half?" until only {target} remains',
    )
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)


def draw_surprise_blocks(names: Sequence[str], probabilities: Sequence[float], bits: Sequence[float]) -> None:
    """A block per outcome, as wide as its probability and as tall as its information."""
    ax = new_axes(6.4, 3.4)
    edges = np.cumsum([0, *probabilities])
    ax.bar(edges[:-1], bits, probabilities, align="edge", color=BLUE, alpha=0.3, edgecolor=INK)
    for name, left, width, height in zip(names, edges, probabilities, bits, strict=False):
        ax.text(
            left + width / 2, height / 2, f"{name}\n{width:g} × {height:g}", ha="center", va="center", size=9
        )
    average = np.dot(probabilities, bits)
    ax.axhline(average, color=RED, linestyle="--")
    ax.text(0.01, average + 0.06, f"average height: {average:g} bits", color=INK)
    ax.set(xlabel="probability, laid end to end", ylabel="information (bits)", xlim=(0, 1))


def draw_groups(groups: Mapping[str, np.ndarray], bits: Sequence[float]) -> None:
    """A bar chart of each group's labels, titled with the entropy given for it."""
    names = np.unique(np.concatenate(list(groups.values())))
    panels = new_panels(len(groups), width=10.4, height=2.4)
    for ax, (title, labels), value in zip(panels, groups.items(), bits, strict=True):
        ax.bar(names, [np.mean(labels == name) for name in names], color=BLUE)
        ax.set(title=f"{title}: {abs(value):.2f} bits", ylim=(0, 1.05))
        ax.tick_params(labelsize=9)
    panels[0].set_ylabel("share of rows")
