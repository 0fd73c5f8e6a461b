"""Pictures of questions, surprise and distributions."""

from collections.abc import Mapping, Sequence

import numpy as np

from treebook.plots.style import BLUE, INK, RED, draw_blocks, new_axes, titled_panels
from treebook.plots.trees import draw_branch, lay_out, write


def draw_questions(messages: Sequence[str], target: str) -> None:
    """The tree of yes/no questions that halve `messages`, with the way to `target` in bold."""

    def halve(some: Sequence[str], path: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
        if middle := len(some) // 2:
            return halve(some[:middle], (*path, "no")) | halve(some[middle:], (*path, "yes"))
        return {some[0]: path}

    ax, paths = new_axes(7.5, 3.2), halve(messages, ())
    x, depth = lay_out(list(paths.values())), max(map(len, paths.values()))
    for path in sorted(filter(None, x)):
        bold = {"color": BLUE, "lw": 3, "zorder": 2} if paths[target][: len(path)] == path else {}
        write(ax, *draw_branch(ax, x, path, 0.5, marker="o", ms=4, **bold), path[-1], color=INK)
    for message, path in paths.items():
        weight = "bold" if message == target else "normal"
        ax.text(x[path], -len(path) - 0.12, message, ha="center", va="top", size=12, weight=weight)
    ax.set_yticks(-np.arange(depth), [f"question {number + 1}" for number in range(depth)])
    ax.set(xticks=[], ylim=(-depth - 0.5, 0.2))
    ax.set_title(f'Asking "is it in the right half?" until only {target} remains')
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)


def draw_surprise_blocks(names: Sequence[str], probabilities: Sequence[float], bits: Sequence[float]) -> None:
    """A block per outcome, as wide as its probability and as tall as its information."""
    ax = new_axes(6.4, 3.4)
    draw_blocks(ax, names, probabilities, bits)
    average = np.dot(probabilities, bits)
    ax.axhline(average, color=RED, linestyle="--")
    ax.text(0.01, average + 0.06, f"average height: {average:g} bits", color=INK)
    ax.set(xlabel="probability, laid end to end", ylabel="information (bits)")


def draw_groups(groups: Mapping[str, np.ndarray], bits: Sequence[float]) -> None:
    """A bar chart of each group's labels, titled with the entropy given for it."""
    names = np.unique(np.concatenate(list(groups.values())))
    titled = {
        f"{name}: {abs(value):.2f} bits": groups[name] for name, value in zip(groups, bits, strict=True)
    }
    for ax, labels in titled_panels(titled, "share of rows", width=10.4, height=2.4):
        ax.bar(names, [np.mean(labels == name) for name in names], color=BLUE)
        ax.set_ylim(0, 1.05)
        ax.tick_params(labelsize=9)
