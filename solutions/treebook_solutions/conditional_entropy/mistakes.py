"""The known mistakes in the code of 03_conditional_entropy, added to those made by hand."""

from .mistakes_by_hand import mistakes

__all__ = ["mistakes"]

SCIPY_NATS = "This is in nats, which is what `scipy.stats.entropy` gives unless you pass `base=2`."
BASE_BY_POSITION = (
    "`scipy.stats.entropy` took your 2 for a second distribution, and compared the two. The base must be "
    "given by name: `base=2`."
)
LABELS_AS_WEIGHTS = (
    "`scipy.stats.entropy` was given the labels themselves, and took them for counts. It does no counting: "
    "find how often each label occurs, and pass that."
)
NOT_UNPACKED = (
    "With `return_counts=True`, `np.unique` returns two arrays: the distinct labels, then their counts. "
    "scipy needs the second one alone."
)
TWO_CLASSES = (
    "It assumes that the labels are 0 and 1. Count every distinct label that occurs, whatever it is."
)
TIES_DROPPED = (
    "Equal numbers are counted only once, as happens in a `set` or as a dictionary's keys. Labels or groups that "
    "tie are still separate: keep a term for each."
)

COUNTING = "_, counts = np.unique(y[x == value], return_counts=True)"
mistakes.add("group_entropy", "nats", SCIPY_NATS, {", base=2": ""})
mistakes.add("group_entropy", "base_by_position", BASE_BY_POSITION, {"base=2": "2"})
mistakes.add("group_entropy", "labels_as_weights", LABELS_AS_WEIGHTS, {COUNTING: "counts = y[x == value]"})
mistakes.add(
    "group_entropy",
    "counts_not_unpacked",
    NOT_UNPACKED,
    {"_, counts": "counts"},
    {"_, counts": "counts, _"},
)
mistakes.add(
    "group_entropy",
    "all_rows",
    "This is the entropy of the whole of y. Keep only the rows where x equals the value before you count.",
    {"y[x == value]": "y"},
)
mistakes.add(
    "group_entropy",
    "columns_swapped",
    "The columns are mixed up. The mask comes from comparing x with the value, and it selects from y.",
    {"y[x == value]": "x[y == value]"},
    {"y[x == value]": "y[y == value]"},
    {"y[x == value]": "x[x == value]"},
)
mistakes.add(
    "group_entropy",
    "weighted_early",
    "The entropy is multiplied by the group's share of the rows. Leave that to `conditional_entropy`.",
    {"base=2)": "base=2) * np.mean(x == value)"},
)
mistakes.add(
    "group_entropy",
    "shares_of_all_rows",
    "The counts are divided by the length of the whole column. Shares inside a group are out of the group's "
    "own size; scipy sees to that if you give it the counts.",
    {"scipy.stats.entropy(counts, base=2)": "-np.sum(counts / len(y) * np.log2(counts / len(y)))"},
)
mistakes.add(
    "group_entropy",
    "two_classes",
    TWO_CLASSES,
    {COUNTING: "counts = [np.sum(y[x == value] == 0), np.sum(y[x == value] == 1)]"},
    {COUNTING: "counts = [np.sum(y[x == value] == 1), np.sum(y[x == value] != 1)]"},
)
mistakes.add(
    "group_entropy",
    "bincount",
    "`np.bincount` can only count integers from 0 up. `np.unique` with `return_counts=True` counts anything.",
    {COUNTING: "counts = np.bincount(y[x == value])"},
)
mistakes.add("group_entropy", "ties_dropped", TIES_DROPPED, {"entropy(counts": "entropy(list(set(counts))"})

WEIGHTS, TOTAL = "sizes / len(x)", "np.sum(sizes / len(x) * entropies)"
GROUPING = "values, sizes = np.unique(x, return_counts=True)"
mistakes.add("conditional_entropy", "nats", SCIPY_NATS, {TOTAL: f"{TOTAL} * np.log(2)"})
mistakes.add(
    "conditional_entropy",
    "unweighted",
    "The groups' entropies are added as they are. Multiply each by its group's share of the rows first. "
    "(`len` of a mask is the length of the whole column; `np.sum` counts the rows that it keeps.)",
    {f"{WEIGHTS} * ": ""},
)
mistakes.add(
    "conditional_entropy",
    "plain_mean",
    "Every group counts equally here, however few rows it has. Weight each by its share of the rows.",
    {TOTAL: "np.mean(entropies)"},
)
mistakes.add(
    "conditional_entropy",
    "sizes_for_shares",
    "The weights do not add up to 1. Divide each group's size by the number of rows in the whole column.",
    {WEIGHTS: "sizes"},
    {WEIGHTS: "sizes / len(values)"},
)
mistakes.add(
    "conditional_entropy",
    "length_of_where",
    "Every group is weighted as if it had one row. `np.where` returns its row numbers inside a tuple, whose "
    "`len` is 1. To count a group's rows, add up its mask with `np.sum`.",
    {WEIGHTS: "len(np.where(x == values[0])) / len(x)"},
)
mistakes.add(
    "conditional_entropy",
    "reversed",
    "This is H(X|Y). The second argument, x, makes the groups; the entropy is that of y inside each.",
    {GROUPING: f"y, x = x, y\n    {GROUPING}"},
)
mistakes.add(
    "conditional_entropy",
    "every_row",
    "The loop visits every row of x, so a group is added once for each of its rows. Visit each distinct value "
    "once: `np.unique(x)` lists them.",
    {WEIGHTS: "sizes**2 / len(x)"},
)
mistakes.add(
    "conditional_entropy",
    "one_group",
    "Only one group's term comes back. Add to the total with `+=`, and `return` after the loop, not inside it.",
    {TOTAL: f"({WEIGHTS} * entropies)[0]"},
    {TOTAL: f"({WEIGHTS} * entropies)[-1]"},
)
mistakes.add(
    "conditional_entropy",
    "two_groups",
    "It assumes that x makes two groups. There is a group for every distinct value of x, whatever it is.",
    {GROUPING: "values, sizes = [0, 1], np.array([np.sum(x == 0), np.sum(x == 1)])"},
    {TOTAL: f"np.sum(({WEIGHTS} * entropies)[:2])"},
)
mistakes.add(
    "conditional_entropy",
    "gain_for_entropy",
    "This is how much entropy x removes. The exercise asks how much is left, so there is nothing to subtract.",
    {TOTAL: f"scipy.stats.entropy(np.unique(y, return_counts=True)[1], base=2) - {TOTAL}"},
)
mistakes.add("conditional_entropy", "ties_dropped", TIES_DROPPED, {TOTAL: f"sum(set({WEIGHTS} * entropies))"})

BEFORE, LEFT = "scipy.stats.entropy(counts, base=2)", "conditional_entropy(y, x)"
mistakes.add(
    "mutual_information",
    "nats",
    "H(Y) is in nats, which is what `scipy.stats.entropy` gives unless you pass `base=2`. Both terms must be "
    "in bits.",
    {", base=2": ""},
    {f"{BEFORE} - {LEFT}": f"({BEFORE} - {LEFT}) * np.log(2)"},
)
mistakes.add("mutual_information", "base_by_position", BASE_BY_POSITION, {"base=2": "2"})
mistakes.add("mutual_information", "labels_as_weights", LABELS_AS_WEIGHTS, {"entropy(counts": "entropy(y"})
mistakes.add(
    "mutual_information",
    "subtracted_backwards",
    "The subtraction is backwards. The gain is the entropy before x is known, less the entropy after.",
    {f"{BEFORE} - {LEFT}": f"{LEFT} - {BEFORE}"},
)
mistakes.add(
    "mutual_information",
    "added",
    "The two entropies are added. What you learn is the difference between them.",
    {f"- {LEFT}": f"+ {LEFT}"},
)
mistakes.add(
    "mutual_information",
    "arguments_swapped",
    "It subtracts H(X|Y) from H(Y). Both terms must be about y: pass y first to `conditional_entropy`.",
    {LEFT: "conditional_entropy(x, y)"},
)
mistakes.add(
    "mutual_information",
    "entropy_of_x",
    "It starts from the entropy of x. Both terms must be about y, so count the labels of y.",
    {"np.unique(y": "np.unique(x"},
)
mistakes.add(
    "mutual_information",
    "parent_taken_as_one",
    "It subtracts from 1 bit, which is H(Y) only for two equally common labels. Work out H(Y) from y.",
    {BEFORE: "1"},
)
mistakes.add(
    "mutual_information",
    "two_classes",
    TWO_CLASSES,
    {"entropy(counts": "entropy([np.sum(y == 0), np.sum(y == 1)]"},
)
mistakes.add(
    "mutual_information", "ties_dropped", TIES_DROPPED, {"entropy(counts": "entropy(list(set(counts))"}
)
mistakes.add(
    "mutual_information",
    "counts_not_unpacked",
    NOT_UNPACKED,
    {"_, counts": "counts"},
    {"_, counts": "counts, _"},
)

SORTING, SCORE = "sorted(gains, key=lambda name: gains[name], reverse=True)", "mutual_information(y, x)"
mistakes.add(
    "rank_columns",
    "smallest_first",
    "The least telling column comes first. The best has the largest mutual information, which is the smallest "
    "conditional entropy. `reverse=True` turns `sorted` round.",
    {", reverse=True": ""},
    {SCORE: "conditional_entropy(y, x)"},
)
mistakes.add(
    "rank_columns",
    "sorted_by_name",
    "The names are sorted alphabetically. Give `sorted` a `key` that looks up each name's score.",
    {SORTING: "sorted(gains, reverse=True)"},
    {SORTING: "sorted(gains)"},
)
mistakes.add(
    "rank_columns",
    "sorted_by_column",
    "If the error says that an array's truth value is ambiguous, whole columns are being compared: `columns.get` "
    "gives a name's array, not its score. Put each name's mutual information in a new dictionary, and sort by that.",
    {SORTING: "sorted(columns, key=columns.get)"},
    {SORTING: "sorted(columns, key=columns.get, reverse=True)"},
)
mistakes.add(
    "rank_columns",
    "not_sorted",
    "The names are in the order in which they came. `sorted` makes a new list: return that one.",
    {SORTING: "list(gains)"},
)
mistakes.add(
    "rank_columns",
    "scores_returned",
    "The scores are in the result. They only decide the order: return a list of the names alone.",
    {SORTING: "sorted(gains.values(), reverse=True)"},
    {SORTING: f"[(name, gains[name]) for name in {SORTING}]"},
    {SORTING: f"[(gains[name], name) for name in {SORTING}]"},
    {SORTING: "gains"},
)
mistakes.add(
    "rank_columns",
    "only_the_best",
    "Only the best column's name comes back. Return a list of all the names, in order.",
    {SORTING: f"{SORTING}[0]"},
)
mistakes.add(
    "rank_columns",
    "ties_lost",
    "One of two tied columns is lost. A dictionary keeps one entry per key, so make the names the keys, not "
    "the scores.",
    {SORTING: f"list({{gains[name]: name for name in {SORTING}}}.values())"},
)
mistakes.add(
    "rank_columns",
    "own_entropy",
    "Columns are ranked by their own entropy. A column can vary a lot and still say nothing about y: score it "
    "by its mutual information with y.",
    {SCORE: "mutual_information(x, x)"},
)
mistakes.add(
    "rank_columns",
    "reversed_conditioning",
    "Columns are ranked by H(X|Y), which favours those that hardly vary. Score each by what it tells about y.",
    {SCORE: "-conditional_entropy(x, y)"},
)
