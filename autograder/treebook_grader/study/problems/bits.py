"""What the two kinds of entropy problem share."""

from collections.abc import Mapping

import numpy as np

from treebook_grader.study.problems.problem import Slip

_SCALINGS = (
    ("nats", "This is in nats: it used ln. For bits, divide by ln 2 = 0.6931.", np.log(2)),
    (
        "base_ten",
        "This used the base-10 logarithm, a calculator's `log` key. For bits, divide by 0.3010.",
        np.log10(2),
    ),
    (
        "sign",
        "The sign is the wrong way round. The logarithm of a probability is never positive: negate it.",
        -1,
    ),
)


def logarithm_slips(answers: Mapping[str, float]) -> list[Slip]:
    return [
        Slip(id, advice, {entry: value * factor for entry, value in answers.items()})
        for id, advice, factor in _SCALINGS
    ]
