"""The known mistakes that the searches for a cut share, in 08_random_forest and 09_forest_regression."""

from treebook.authoring import Mistakes


def add_search_mistakes(mistakes: Mistakes, exercise: str) -> None:
    mistakes.add(
        exercise,
        "position_for_column",
        "It returns the winner's position in `features`. Return the column's number in X.",
        {"int(list(features)[column])": "int(column)"},
    )
    mistakes.add(
        exercise,
        "all_columns",
        "It searches every column of X. Search only those listed in `features`.",
        {"    columns = X": "    features = range(X.shape[1])\n    columns = X"},
    )
    mistakes.add(
        exercise,
        "one_column",
        "Only one of the listed columns counts. Set up the best so far before both loops, and return after both.",
        {"    columns = X": "    features = features[:1]\n    columns = X"},
        {"    columns = X": "    features = features[-1:]\n    columns = X"},
    )
    mistakes.add(
        exercise,
        "first_columns",
        "It searches columns 0, 1, 2 and so on, as many as `features` has entries. "
        "Loop over the entries themselves.",
        {"    columns = X": "    features = range(len(features))\n    columns = X"},
    )
    mistakes.add(
        exercise,
        "skips_a_gap",
        "The first or the last gap of a column is never tried. Check the ends of your loop: n distinct values have "
        "n - 1 gaps.",
        *(
            {"    if no_gap.all": f"    no_gap |= {outer}\n    if no_gap.all"}
            for outer in ("values[1:] == values[-1]", "values[:-1] == values[0]")
        ),
    )
    mistakes.add(
        exercise,
        "coarse_thresholds",
        "Its thresholds miss a narrow gap, as they do if you add a fixed step to a value or round them. Take each "
        "from the two values beside its gap, unrounded.",
        *(
            {"min((below + above) / 2, np.nextafter(above, below))": threshold}
            for threshold in ("below + 0.5", "round((below + above) / 2, 3)")
        ),
    )
