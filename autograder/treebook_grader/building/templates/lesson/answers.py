"""The answers. Students never get this file."""

import numpy as np


def vector_length(vector: np.ndarray) -> float:
    """The Euclidean length of a 1-D array of at least one number."""
    return np.sqrt(np.sum(vector**2))
