"""The known mistakes of 08_random_forest that concern its random draws, trees and forests."""

from treebook.authoring import Mistakes

mistakes = Mistakes()

MISSED, DISTINCT = "chance that the first row is never drawn", "expected number of distinct rows"
mistakes.add(
    "bootstrap_by_hand",
    "one_draw",
    "That is the chance that one draw misses the row. All five draws have to miss it.",
    {MISSED: 0.8, DISTINCT: 1},
)
mistakes.add(
    "bootstrap_by_hand",
    "large_table",
    "That is the limit for a very large table. Five rows are not there yet: work it out with N = 5.",
    {MISSED: 0.3679, DISTINCT: 3.1606},
)
mistakes.add(
    "bootstrap_by_hand",
    "in_for_out",
    "In and out are swapped. The first entry is about being left out, and the second counts the rows that are in.",
    {MISSED: 0.6723},
    {DISTINCT: 1.6384},
)
mistakes.add(
    "bootstrap_by_hand",
    "share_for_number",
    "That is the share of the rows that are in the sample. How many of the five rows is that?",
    {DISTINCT: 0.6723},
)

DRAW = "rng.integers(n, size=n)"
FIXED_SEED = (
    "Every call gives the same result. Draw from the `rng` that you are given; do not seed one of your own."
)
mistakes.add(
    "bootstrap_sample",
    "sample_size",
    "A bootstrap sample has exactly n draws, whatever n is. It holds only 63% of the rows because some draws "
    "repeat, and not because there are fewer draws. Keep the repeats.",
    {"size=n": "size=int(0.632 * n)"},
    {"size=n": "size=100"},
    {"size=n": "size=min(n, 100)"},
    {DRAW: f"np.unique({DRAW})"},
)
mistakes.add(
    "bootstrap_sample",
    "without_replacement",
    "Every row comes up exactly once, so this only shuffles the table. Draw with replacement.",
    {DRAW: "rng.permutation(n)"},
)
mistakes.add(
    "bootstrap_sample",
    "off_by_one",
    "The range is off by one. Rows are numbered from 0 to n - 1. numpy leaves out the upper limit that you give "
    "it, whereas `random.randint` includes it.",
    {"(n, ": "(n + 1, "},
    {"(n, ": "(n - 1, "},
    {"(n, ": "(1, n + 1, "},
)
mistakes.add(
    "bootstrap_sample", "one_draw", "It makes a single draw. Ask for n of them with `size`.", {", size=n": ""}
)
mistakes.add(
    "bootstrap_sample", "fixed_seed", FIXED_SEED, {"rng.integers": "np.random.default_rng(0).integers"}
)

SIZE = "int(np.sqrt(n_features))"
SUBSET = f"rng.permutation(n_features)[: {SIZE}]"
mistakes.add(
    "feature_subset",
    "with_replacement",
    "A column can come up twice, which leaves fewer to choose from. Rows are drawn with replacement, but "
    "columns without.",
    {SUBSET: f"rng.integers(n_features, size={SIZE})"},
)
mistakes.add(
    "feature_subset",
    "rounded_up",
    "The square root is rounded up or to the nearest whole number. Round it down.",
    {SIZE: "round(np.sqrt(n_features))"},
)
mistakes.add(
    "feature_subset",
    "all_features",
    "It offers every column, which would make the forest plain bagging. Keep only the square root of them.",
    {SIZE: "n_features"},
)
mistakes.add(
    "feature_subset",
    "float_size",
    "Something has the wrong type, most likely the size. A square root is a float, even after `np.floor`, and "
    "a size has to be an integer: convert it with `int`.",
    {SIZE: "np.floor(np.sqrt(n_features))"},
)
mistakes.add(
    "feature_subset",
    "same_columns",
    "Some columns are never chosen. Draw from all of them, using the `rng` that you are given.",
    {SUBSET: f"rng.permutation({SIZE})"},
    {"rng.permutation": "np.random.default_rng(0).permutation"},
    {"permutation(n_features)": "permutation(max(1, n_features - 1))"},
)

OFFER = "feature_subset(X.shape[1], rng)"
ONCE_PER_TREE = (
    "Each tree keeps to the columns that it began with. Some texts do that, but a random forest draws a new "
    "subset at every node, from all of the columns."
)
BAGGING = (
    "Every node can choose from all the columns, so this is bagging and not yet a random forest. Offer each node "
    "only a `feature_subset`."
)
mistakes.add(
    "grow_tree",
    "features_once_per_tree",
    ONCE_PER_TREE,
    {
        "Generator)": "Generator, features=None)",
        "    cut =": f"    features = {OFFER} if features is None else features\n    cut =",
        f"y, {OFFER}": "y, features",
        "left], rng)": "left], rng, features)",
    },
)
mistakes.add(
    "grow_tree", "bagging", BAGGING, {OFFER: "np.arange(X.shape[1])"}, {OFFER: "rng.permutation(X.shape[1])"}
)
mistakes.add(
    "grow_tree",
    "root_of_rows",
    "The subset is worked out from the number of rows. `len(X)` counts rows; the columns are `X.shape[1]`.",
    {"X.shape[1]": "len(X)"},
    {OFFER: "rng.permutation(X.shape[1])[: int(np.sqrt(len(X)))]"},
    {OFFER: "np.sort(rng.permutation(X.shape[1])[: int(np.sqrt(len(X)))])"},
)
mistakes.add(
    "grow_tree",
    "no_cut_left",
    "`best_cut` gives None when the rows cannot be parted. Test for that before you unpack its result.",
    {"if cut is None:": "if False:"},
)
mistakes.add(
    "grow_tree",
    "cuts_pure_nodes",
    "It goes on cutting rows that already agree. Test for a single label first, before you look for a cut.",
    {"(y == y[0]).all()": "len(y) == 1"},
)
mistakes.add(
    "grow_tree",
    "first_label",
    "When the rows cannot be parted, the leaf takes the first row's label. Take their `majority_vote`.",
    {"majority_vote(y)": "y[0]"},
)
mistakes.add(
    "grow_tree",
    "bare_label",
    "A path ends in a bare label, which has no `predict`. Wrap it in a `Leaf`.",
    {"Leaf(y[0])": "y[0]", "Leaf(majority_vote(y))": "majority_vote(y)"},
)
mistakes.add(
    "grow_tree",
    "sides_swapped",
    "The two subtrees have changed places. The left one is for the rows at or below the threshold.",
    {"<= threshold": "> threshold"},
)

ROWS, GROW = "rows = bootstrap_sample(len(y), rng)", "grow_tree(X[rows], y[rows], rng)"
LOOP = "for _ in range(n_trees):"
mistakes.add(
    "random_forest",
    "no_bootstrap",
    "Every tree is grown on all the rows. Give each one only the rows that a `bootstrap_sample` names.",
    {GROW: "grow_tree(X, y, rng)"},
)
mistakes.add(
    "random_forest",
    "one_sample",
    "All the trees share one sample. Draw a new one for each tree, inside the loop.",
    {f"{LOOP}\n        {ROWS}": f"{ROWS}\n    {LOOP}"},
)
mistakes.add(
    "random_forest",
    "sample_of_a_sample",
    "Each sample is drawn from the previous one, so the trees see fewer and fewer rows. Do not overwrite X and "
    "y: give the sampled rows names of their own.",
    {f"forest.append({GROW})": "X, y = X[rows], y[rows]\n        forest.append(grow_tree(X, y, rng))"},
    {f"forest.append({GROW})": "X[:], y[:] = X[rows], y[rows]\n        forest.append(grow_tree(X, y, rng))"},
)
mistakes.add(
    "random_forest",
    "small_samples",
    "The trees get fewer draws than the table has rows. Use the whole of each bootstrap sample.",
    {ROWS: f"{ROWS}[: round(0.632 * len(y))]"},
)
mistakes.add(
    "random_forest",
    "repeats_dropped",
    "The repeats are removed from each sample. Keep them: a row that was drawn twice should count twice when "
    "the tree chooses its cuts.",
    {ROWS: "rows = np.unique(bootstrap_sample(len(y), rng))"},
)
mistakes.add(
    "random_forest",
    "labels_misaligned",
    "The rows have lost their labels. Draw the row numbers once for each tree, and use them on both X and y.",
    {"y[rows]": "y"},
    {"y[rows]": "y[bootstrap_sample(len(y), rng)]"},
)
mistakes.add(
    "random_forest",
    "features_once_per_tree",
    ONCE_PER_TREE,
    {"X[rows]": f"X[rows] * np.isin(range(X.shape[1]), {OFFER})"},
    {"X[rows]": f"X[rows][:, {OFFER}]"},
)
# A grower of the student's own, which offers every column.
mistakes.add(
    "random_forest",
    "bagging",
    BAGGING,
    {
        "    forest = []": "    def grow_tree(X, y, rng):\n"
        "        if len(set(y)) == 1:\n"
        "            return Leaf(y[0])\n"
        "        feature, threshold = best_cut(X, y, range(X.shape[1]))\n"
        "        sides = X[:, feature] <= threshold, X[:, feature] > threshold\n"
        "        return Cut(feature, threshold, *(grow_tree(X[side], y[side], rng) for side in sides))\n"
        "    forest = []"
    },
)
mistakes.add(
    "random_forest",
    "early_return",
    "The list has the wrong number of trees. Append one in each pass of the loop, and return after the loop.",
    {"    return forest": "        return forest"},
    {"range(n_trees)": "range(1, n_trees)"},
)
