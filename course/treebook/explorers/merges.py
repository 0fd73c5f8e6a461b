"""A Huffman code's tree going up, merge by merge."""

from collections import Counter
from collections.abc import Callable

import matplotlib.pyplot as plt

from treebook.checking.calls import local
from treebook.explorers.frame import explore, slider
from treebook.plots.codes import draw_nodes, fork_totals, visible
from treebook.plots.style import RED, draw_bars, new_panels


def explore_merges(huffman_code: Callable[..., dict[str, str]], text: str) -> None:
    """Replay the code that the student's `huffman_code` gives the characters of a short text."""
    counts = Counter(text)
    code = local(huffman_code)({symbol: count / len(text) for symbol, count in counts.items()})
    totals = fork_totals(code, counts)
    forks, weights = list(totals), totals | {word: counts[symbol] for symbol, word in code.items()}

    def draw(merges: int) -> None:
        tree, bars = new_panels(2, width=8.6, height=3.8)
        # Fixed margins keep the tree still while the groups' names grow.
        plt.gcf().set_layout_engine(None)
        plt.subplots_adjust(left=0.01, right=0.98, top=0.91, bottom=0.14, wspace=0.22)
        made = forks[:merges]
        groups = [node for node in (*code.values(), *made) if not node or node[:-1] not in made]
        members, leaves = dict.fromkeys(sorted(groups, key=weights.__getitem__), ""), {}
        for symbol, word in code.items():
            group = next(group for group in groups if word.startswith(group))
            members[group] += visible(symbol)
            leaves[word] = f"{visible(symbol)}: {counts[symbol]}\n{word.removeprefix(group)}"
        draw_nodes(tree, leaves, {fork: str(totals[fork]) for fork in made})
        tree.set_title("Each symbol's count, and its codeword so far")
        drawn = draw_bars(bars, list(members.values()), [weights[group] for group in members])
        for bar, group in zip(drawn, members, strict=True):
            if group and group[:-1] == forks[merges]:
                bar.set(facecolor="white", edgecolor=RED, hatch="///")
        bars.set(xlabel="weight (characters)", xlim=(0, 1.1 * len(text)), ylim=(len(code) - 0.5, -0.5))
        bars.locator_params(axis="x", integer=True)
        bars.set_title("The two hatched groups merge next" if len(groups) > 1 else "One group is left")

    explore(draw, slider("merges", 0, len(forks), 0))
