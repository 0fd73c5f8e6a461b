"""Inputs for each exercise. Visible checks and hidden tests compare a student's results with the answer's."""

import numpy as np

from treebook.authoring import HiddenTests

tests = HiddenTests()


@tests.inputs("vector_length")
def vectors(rng: np.random.Generator, size: int) -> tuple:
    return (rng.normal(size=size).round(2),)
