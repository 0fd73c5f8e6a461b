"""The supplied lessons, one folder each. `treebook_solutions.<topic>` gives a lesson's answers."""

# In the order of the course. A folder is named by its stem without the number, so that it can be imported.
STEMS = (
    "00_start",
    "01_entropy",
    "02_huffman",
    "03_conditional_entropy",
    "04_cross_entropy",
    "05_impurity",
    "06_id3",
    "07_adaboost",
    "08_random_forest",
    "09_forest_regression",
    "10_pruning",
    "11_gradient_boosting",
    "12_in_practice",
)
