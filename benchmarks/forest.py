"""The reference random forest beside scikit-learn's on sonar: test error and CPU time.

    python benchmarks/forest.py [SPLITS]

Both grow 100 trees on the same random 90/10 splits, taking turns, on one thread. The time covers growing and
predicting. Exits with 1 unless the reference is within 3 points of scikit-learn's error in at most 5 times its time.
"""

import os
import sys
import time
from collections.abc import Callable

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import numpy as np
import sklearn
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import ShuffleSplit

from treebook import load
from treebook_solutions.random_forest import forest_predict, random_forest

TREES, SPLITS = 100, 100
MOST_POINTS, MOST_TIMES = 3, 5

Learner = Callable[[np.ndarray, np.ndarray, np.ndarray, int], np.ndarray]


def reference(X: np.ndarray, y: np.ndarray, unseen: np.ndarray, seed: int) -> np.ndarray:
    return forest_predict(random_forest(X, y, TREES, np.random.default_rng(seed)), unseen)


def library(X: np.ndarray, y: np.ndarray, unseen: np.ndarray, seed: int) -> np.ndarray:
    model = RandomForestClassifier(TREES, max_features="sqrt", n_jobs=1, random_state=seed)
    return model.fit(X, y).predict(unseen)


def measure(learners: list[Learner], splits: int) -> tuple[np.ndarray, np.ndarray]:
    """Test errors in per cent and CPU seconds, each with a row per learner and a column per split."""
    sonar = load("sonar")
    X, y = sonar.drop(columns="Class").to_numpy(dtype=float), sonar["Class"].to_numpy(dtype=str)
    errors, seconds = np.zeros((2, len(learners), splits))
    for learner in learners:
        # The first call pays for imports that happen late.
        learner(X, y, X, 0)
    for split, (train, test) in enumerate(ShuffleSplit(splits, test_size=0.1, random_state=0).split(X)):
        for row, learner in enumerate(learners):
            start = time.process_time()
            predictions = learner(X[train], y[train], X[test], split)
            seconds[row, split] = time.process_time() - start
            errors[row, split] = 100 * np.mean(predictions != y[test])
    return errors, seconds


def mean_and_error(values: np.ndarray) -> str:
    return f"{values.mean():.1f} ± {values.std(ddof=1) / np.sqrt(len(values)):.1f}"


def main(splits: int) -> int:
    errors, seconds = measure([reference, library], splits)
    print(f"{TREES} trees, {splits} splits; ± is the standard error over the splits.\n")
    print("| Forest | Test error (%) | CPU ms a forest |\n|---|---|---|")
    for row, name in enumerate(["reference", f"scikit-learn {sklearn.__version__}"]):
        print(f"| {name} | {mean_and_error(errors[row])} | {1000 * seconds[row].mean():.0f} |")
    gaps, times = errors[0] - errors[1], seconds[0].sum() / seconds[1].sum()
    print(f"\nDifference in error: {mean_and_error(gaps)} points (limit {MOST_POINTS}).")
    print(f"Time: {times:.2f} times scikit-learn's (limit {MOST_TIMES}).")
    return int(abs(gaps.mean()) > MOST_POINTS or times > MOST_TIMES)


if __name__ == "__main__":
    sys.exit(main(max(2, int(sys.argv[1])) if sys.argv[1:] else SPLITS))
