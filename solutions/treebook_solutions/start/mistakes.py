"""The known mistakes of 00_start."""

from treebook.authoring import Mistakes

mistakes = Mistakes()

mistakes.add(
    "raffle_average",
    "plain_mean",
    "That is halfway between the prizes, as if they were equally likely. Weight each by its chance.",
    6.5,
)
mistakes.add(
    "raffle_average", "swapped", "The chances are swapped: it is the large prize that is the rarer.", 23 / 3
)
mistakes.add(
    "raffle_average", "one_prize", "That counts only one of the prizes. Add a term for the other.", 10 / 3, 2
)
mistakes.add(
    "raffle_average",
    "rounded",
    "Close, but rounded too far. Keep three decimals in every step, the chances included.",
    5.3,
    5,
    5.31,
    5.28,
    5.1,
)

mistakes.explain(
    "edited_cell",
    a="Python does not read the screen. It knows nothing of an edit until that cell is run.",
    b="Nothing is wrong as far as Python can tell, so there is no error to warn you.",
    c="Python keeps one value for each name, so there are never two answers to compare.",
    d="A name keeps its value until a cell that sets it is run. When a check seems to ignore your change, run "
    "the answer's cell again.",
)

DOUBLED, COUNT, TOTAL = "np.mean(ages * 2)", "np.sum(ages > 3)", "np.sum(ages[ages > 3])"
mistakes.add(
    "array_guesses",
    "repeated_list",
    "A list times 2 is repeated, but an array times 2 has each of its entries doubled.",
    {DOUBLED: 5},
)
mistakes.add("array_guesses", "or_equal", "`>` is strict: 3 is not greater than 3.", {COUNT: 4, TOTAL: 23})
mistakes.add(
    "array_guesses",
    "mask_or_entries",
    "A comparison alone gives True and False, and their sum is a count. Only in square brackets does it pick "
    "out the ages themselves.",
    {COUNT: 20, TOTAL: 3},
)

SHARE = "np.sum(labels == label) / len(labels)"
mistakes.add(
    "share_of",
    "equal_shares",
    "It gives every label the same share, whichever one is asked for. Count how often this label occurs.",
    {SHARE: "1 / len(set(labels))"},
)
mistakes.add(
    "share_of",
    "count_for_share",
    "It returns a count. Divide by the number of entries to get a share.",
    {" / len(labels)": ""},
)
mistakes.add(
    "share_of",
    "length_of_mask",
    "A mask has an entry, True or False, for every label, so its `len` is the whole array's. Sum it to count.",
    {"np.sum": "len"},
)
mistakes.add(
    "share_of",
    "wrong_total",
    "The count is divided by the wrong thing. `labels` is the array and `label` is one word: you need the "
    "number of entries in the array.",
    {"len(labels)": "len(label)"},
    {"len(labels)": "len(set(labels))"},
)

mistakes.add(
    "plot_squares", "doubled", "`x * 2` doubles. A power is written with two stars.", {"x**2": "x * 2"}
)
mistakes.add(
    "plot_squares",
    "swapped_axes",
    "The curve is on its side. `ax.plot` takes the values across first, and the heights second.",
    {"x, x**2": "x**2, x"},
)
mistakes.add(
    "plot_squares",
    "no_x_values",
    "The points stand at 0, 1, 2..., as they do when `ax.plot` is given the heights alone. Its first argument "
    "should be `x`.",
    {"x, x**2": "x**2"},
)
