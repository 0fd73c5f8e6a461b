"""The entropy, conditional entropy and information gain of a small table."""

import numpy as np

from treebook_grader.study.pages import table
from treebook_grader.study.problems.bits import logarithm_slips
from treebook_grader.study.problems.problem import Slip, Task
from treebook_solutions.entropy import entropy

STORIES = (
    ("weather", ("sun", "rain", "fog"), "cycled"),
    ("day", ("Monday", "Friday", "Sunday"), "late"),
    ("soil", ("clay", "sand", "peat"), "flowered"),
    ("bait", ("worm", "fly", "bread"), "caught"),
)
LABELS = ("yes", "no")


def draw(rng: np.random.Generator) -> Task:
    attribute, values, target = STORIES[rng.integers(len(STORIES))]
    # A row for each value of the attribute, and a column for each label.
    counts = np.zeros((int(rng.integers(2, 4)), 2), dtype=int)
    while not (7 <= counts.sum() <= 12 and counts.sum(axis=0).all() and counts.sum(axis=1).all()):
        counts = rng.integers(0, 6, counts.shape)
    rows = [(values[v], LABELS[label]) for (v, label), count in np.ndenumerate(counts) for _ in range(count)]
    total, sizes = len(rows), counts.sum(axis=1)
    parent, children = _bits(counts.sum(axis=0)), np.array([_bits(group) for group in counts])
    conditional = sizes @ children / total
    answers = {"entropy": parent, "conditional": conditional, "gain": parent - conditional}

    def with_conditional(value: float) -> dict[str, float]:
        return {"conditional": value, "gain": parent - value}

    unweighted = (
        "The groups were not weighted. Multiply each group's entropy by its share of the rows, then add."
    )
    swapped = f"That is the entropy of {attribute} given {target}. Group the rows by {attribute} instead."
    groups = [
        (value, *group, f"{size}/{total}", f"{bits:.4f}")
        for value, group, size, bits in zip(values, counts, sizes, children, strict=False)
    ]
    weighted = " + ".join(f"{share} × {bits}" for *_, share, bits in groups)
    yes, no = counts.sum(axis=0)
    return Task(
        question=[
            table((attribute, target), [rows[place] for place in rng.permutation(total)]),
            f"Work out, in bits, the entropy H({target}), the conditional entropy H({target} | {attribute}), "
            f"and the information gain of splitting on {attribute}.",
        ],
        answers=answers,
        slips=[
            *logarithm_slips(answers),
            *(
                Slip("unweighted", unweighted, with_conditional(each))
                for each in (children.sum(), children.mean())
            ),
            Slip(
                "swapped",
                swapped,
                {"conditional": sum(each.sum() * _bits(each) for each in counts.T) / total},
            ),
            Slip(
                "gain_reversed",
                "The gain is the entropy before the split minus the entropy after it, so it is never negative.",
                {"gain": conditional - parent},
            ),
        ],
        steps=[
            f"Of the {total} rows, {yes} say yes and {no} say no. So H({target}) = -{yes}/{total} × "
            f"log2({yes}/{total}) - {no}/{total} × log2({no}/{total}) = **{parent:.4f}**.",
            f"Group the rows by {attribute}, and find each group's entropy in the same way.\n\n"
            + table((attribute, *LABELS, "share of rows", "entropy"), groups),
            f"Weight each group by its share: H({target} | {attribute}) = {weighted} = **{conditional:.4f}**.",
            f"The gain is what the split removes: {parent:.4f} - {conditional:.4f} = **{answers['gain']:.4f}**.",
        ],
    )


def _bits(counts: np.ndarray) -> float:
    # abs turns a pure group's -0.0 into 0.0.
    return abs(entropy(counts / counts.sum()))
