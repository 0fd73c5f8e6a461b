"""Pictures of prefix codes as trees. A node is named by the bits that lead to it from the root."""

from collections import Counter
from collections.abc import Mapping

from matplotlib.axes import Axes

from treebook.plots.style import BLUE, GREY, INK, new_axes, titled_panels
from treebook.plots.trees import ANSWER_BOX, draw_branch, lay_out, write

LEAF_BOX = {"boxstyle": "round,pad=0.3", "facecolor": "#DCEBF5", "edgecolor": BLUE}
FORK_BOX = {"boxstyle": "circle,pad=0.25", "facecolor": "white", "edgecolor": INK}
# With more leaves than this, there is no room to spell out their codewords.
ROOMY = 10


def draw_code_tree(code: Mapping[str, str], title: str = "") -> None:
    """The tree of a prefix code, in which the way down to a symbol spells its codeword."""
    roomy = len(code) <= ROOMY
    depth = max(map(len, code.values()))
    ax = new_axes(min(1.0 * len(code) + 1, 11), min(0.7 * depth + 1, 5.6))
    leaves = {word: visible(symbol) + (f"\n{word}" if roomy else "") for symbol, word in code.items()}
    draw_nodes(ax, leaves, {word[:end]: "" for word in leaves for end in range(len(word))})
    ax.set_title(title)


def draw_merges(code: Mapping[str, str], counts: Mapping[str, int]) -> None:
    """A small Huffman code's tree going up, a panel for each fork, with the count beneath every node."""
    leaves = {word: f"{visible(symbol)}\n{counts[symbol]}" for symbol, word in code.items()}
    totals = [(fork, str(total)) for fork, total in fork_totals(code, counts).items()]
    steps = {f"merge {step}": dict(totals[:step]) for step in range(1, len(totals) + 1)}
    for ax, forks in titled_panels(steps, width=10.4, height=2.7):
        draw_nodes(ax, leaves, forks, with_bits=len(forks) == len(totals))
        if (place := ax.get_subplotspec()) and not place.is_first_col():
            ax.axvline(ax.get_xlim()[0], color=GREY, lw=1, linestyle=":")


def fork_totals(code: Mapping[str, str], counts: Mapping[str, int]) -> dict[str, int]:
    """The count beneath each fork of a code's tree, the smallest first."""
    totals = Counter[str]()
    for symbol, word in code.items():
        totals.update({word[:end]: counts[symbol] for end in range(len(word))})
    return {fork: totals[fork] for fork in sorted(sorted(totals), key=totals.__getitem__)}


def visible(symbol: str) -> str:
    return symbol.replace(" ", "␣")


def draw_nodes(ax: Axes, leaves: Mapping[str, str], forks: Mapping[str, str], with_bits: bool = True) -> None:
    """`leaves` and `forks` give each node's text. Leaves stand where they do in the whole tree."""
    x = lay_out(sorted(leaves))
    for child in sorted(node for node in x if node and node[:-1] in forks):
        on_branch = draw_branch(ax, x, child, 0.45)
        if with_bits:
            write(ax, *on_branch, child[-1], ANSWER_BOX | {"pad": 0.5}, size=8)
    for fork, text in forks.items():
        if text:
            write(ax, x[fork], len(fork), text, FORK_BOX)
        else:
            ax.plot(x[fork], -len(fork), "o", color=INK, ms=3)
    for word, text in leaves.items():
        write(ax, x[word], len(word), text, LEAF_BOX, size=12 if len(text) == 1 else 9)
    ax.set(xlim=(-0.8, len(leaves) - 0.3), ylim=(-max(map(len, leaves)) - 0.45, 0.35))
    ax.axis("off")


def draw_lengths(probabilities: Mapping[str, float], code: Mapping[str, str]) -> None:
    """A dot for each symbol: its codeword's length against its information content."""
    ax = new_axes()
    lengths = [len(code[symbol]) for symbol in probabilities]
    bits = range(min(lengths) - 1, max(lengths) + 2)
    halvings = [0.5**count for count in bits]
    ax.plot(halvings, bits, "--", color=GREY, label="length = information")
    ax.scatter(list(probabilities.values()), lengths, color=BLUE, label="one or more symbols")
    # On this scale, each halving of the probability is one step to the right.
    ax.set_xscale("log", base=2)
    ax.invert_xaxis()
    ax.set_xticks(halvings, [f"{count}\n1/{2**count}" for count in bits])
    ax.set(xlabel="information content (bits), above its probability", ylabel="codeword length (bits)")
    ax.legend()
