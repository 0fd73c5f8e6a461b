"""The entropy of a bent coin."""

import numpy as np

from treebook_grader.study.problems.bits import logarithm_slips
from treebook_grader.study.problems.problem import Slip, Task
from treebook_solutions.entropy import information_content


def draw(rng: np.random.Generator) -> Task:
    tosses = int(rng.integers(10, 201))
    heads = round(tosses * rng.uniform(0.06, 0.94))
    p = np.array([heads, tosses - heads]) / tosses
    surprises = np.array([information_content(side) for side in p])
    terms = p * surprises
    answers = {"entropy": terms.sum()}
    one_side = "That counts one side of the coin only. Add a term for heads and a term for tails."
    unweighted = (
        "The two surprises were not weighted. Multiply each by how often that side comes up, then add."
    )
    return Task(
        question=[
            f"A bent coin lands heads {heads} times in {tosses}. What is the entropy of one toss, in bits?"
        ],
        answers=answers,
        slips=[
            *logarithm_slips(answers),
            *(Slip("one_side", one_side, {"entropy": term}) for term in terms),
            *(Slip("unweighted", unweighted, {"entropy": surprises.sum() / n}) for n in (1, 2)),
        ],
        steps=[
            f"Heads has probability {heads}/{tosses} = {p[0]:.4f}, and tails has the rest, {p[1]:.4f}.",
            f"The surprise of heads is -log2({p[0]:.4f}) = {surprises[0]:.4f} bits, and that of tails is "
            f"-log2({p[1]:.4f}) = {surprises[1]:.4f} bits.",
            f"Weight each surprise by its probability, and add: {p[0]:.4f} × {surprises[0]:.4f} + "
            f"{p[1]:.4f} × {surprises[1]:.4f} = **{terms.sum():.4f}** bits.",
        ],
    )
