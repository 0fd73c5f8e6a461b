"""The known mistakes of 10_pruning."""

from treebook.authoring import Mistakes

mistakes = Mistakes()

ALL_LEAVES = (
    "This divides by all the branch's leaves. A cut still leaves one, so it adds one fewer than it has."
)
CHILDREN_ONLY = (
    "This compares the node with its two children only. The branch goes all the way down, so use every leaf "
    "below the node."
)

mistakes.add(
    "reduced_error_by_hand",
    "training_rows",
    "These are mistakes on the training rows, which never favour a cut. Count the validation rows.",
    {"mistakes if D is kept": 2, "mistakes if D is a leaf": 5},
)
mistakes.add(
    "reduced_error_by_hand",
    "not_bottom_up",
    "This counts the branch as it was at first. D was settled before B, so use what D has become.",
    {"mistakes if B is kept": 5},
)
mistakes.add(
    "reduced_error_by_hand",
    "tie_kept",
    "One question too many is left. When a leaf does just as well as the branch, the leaf wins.",
    {"leaves at the end": 4},
)
mistakes.add(
    "links_by_hand",
    "all_leaves",
    ALL_LEAVES,
    {"strength of D": 1.5, "strength of B": 1, "strength of A": 3.6},
)
mistakes.add("links_by_hand", "children_only", CHILDREN_ONLY, {"strength of B": 0, "strength of A": 13})
mistakes.add(
    "links_by_hand",
    "lowest_first",
    "This cut a question at the bottom. The weakest link is the one with the least strength, wherever it is.",
    {"strength of A after the first cut": 16 / 3},
)
mistakes.add(
    "links_by_hand",
    "not_divided",
    "That is the whole saving. A strength is the saving for each leaf that the branch adds, so divide.",
    {"strength of B": 3, "strength of A": 18, "strength of A after the first cut": 15},
)
mistakes.add(
    "links_by_hand",
    "stale",
    "That was A's strength before the cut. The cut node is now one leaf with its own cost, so count again.",
    {"strength of A after the first cut": 4.5},
)
mistakes.add("link_strength", "all_leaves", ALL_LEAVES, {"(len(costs) - 1)": "len(costs)"})
mistakes.add(
    "link_strength", "children_only", CHILDREN_ONLY, {"leaf_costs(fork)": "[fork.left.cost, fork.right.cost]"}
)
mistakes.add(
    "weakest_link",
    "bottom_only",
    "This looks only at Forks whose children are both Tips. A Fork higher up can be weaker than all below it.",
    {
        "min(link_strength(tree),": "min(link_strength(tree) if len(leaf_costs(tree)) == 2 else np.inf,",
    },
)
mistakes.add(
    "weakest_link",
    "no_case_for_a_tip",
    "The recursion reaches a Tip and asks for its strength, but a Tip has no link. Test for a Tip first, and "
    "return `np.inf` for it.",
    {"    if isinstance(tree, Tip):\n        return np.inf\n": ""},
)
mistakes.add(
    "weakest_link",
    "one_side",
    "This searches under only one child. A prediction follows one path, but the weakest link can be on either side.",
    {", weakest_link(tree.right)": ""},
    {"weakest_link(tree.left), ": ""},
)
mistakes.add(
    "weakest_link",
    "no_recursion",
    "This asks for the strength of each child. A child may be a Tip, which has none, or may hide a weaker link "
    "further down. Ask for each child's weakest link instead.",
    {
        "weakest_link(tree.left), weakest_link(tree.right)": "link_strength(tree.left), link_strength(tree.right)"
    },
)
mistakes.add(
    "prune",
    "top_down",
    "This judges a Fork with its whole unpruned branch, so weak twigs can drag a good question down with them. "
    "Prune the children first, and measure the strength of what is left.",
    {"link_strength(kept)": "link_strength(tree)"},
)
mistakes.add(
    "prune",
    "bottom_only",
    "This cuts only Forks whose children are both Tips. A whole branch can fail to pay even when its lowest "
    "question does pay, as B did among the parcels. Judge every Fork.",
    {"<= alpha": "<= alpha and len(leaf_costs(kept)) == 2"},
)
mistakes.add(
    "prune",
    "tie_kept",
    "When the strength equals alpha, the branch and the leaf score the same. The smaller tree wins that tie.",
    {"<= alpha": "< alpha"},
)
mistakes.add(
    "split_fold",
    "blocks",
    "This makes each fold a block of neighbouring rows. That is common too, but here the rows are dealt out in "
    "turn, like cards.",
    {
        "rows[rows % k != fold], rows[rows % k == fold]": "rows[rows * k // n != fold], rows[rows * k // n == fold]"
    },
)
mistakes.add(
    "split_fold",
    "trains_on_all",
    "The validation rows are among the training rows too, so the tree would be examined on rows that it has "
    "learnt. Leave them out.",
    {"rows[rows % k != fold]": "rows"},
)
mistakes.add(
    "gain_ratio",
    "label_entropy",
    "This divides by the entropy of the labels, which is the same for every column. The split information is "
    "the entropy of the column that is asked about.",
    {"gain_and_split(y, x)": "gain_and_split(x, y)"},
)
mistakes.add(
    "gain_ratio",
    "equal_groups",
    "The logarithm of the number of groups is the split information only when they are all the same size. "
    "Use the entropy of their shares.",
    {"/ split_information": "/ np.log2(len(set(x)))"},
)
mistakes.add(
    "unknown_outlook",
    "equal_pieces",
    "This gives each branch a third of the day. A branch's piece is its share of the training days.",
    1 / 3,
)
mistakes.add(
    "unknown_outlook",
    "ignores_the_rest",
    "That is the share of 'yes' among all the days. The humidity and the wind are known, so each piece can go on "
    "down to a leaf.",
    9 / 14,
)
