"""A failed call in words and pictures: what went in, what came out, and what should have."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from treebook.checking.comparison import close, first_difference
from treebook.checking.drawing import Drawing
from treebook.checking.experiments import experiment_in
from treebook.checking.literals import show
from treebook.checking.outcomes import Outcome
from treebook.checking.pictures import MOST_ROWS, fenced, is_table, is_tree, picture, table
from treebook.checking.sizes import CONTAINERS, size

_LONGEST_IN_A_SENTENCE = 170


def is_ordinary(outcome: Outcome) -> bool:
    """Say whether a call is no edge case, such as an empty list or a count of 0."""
    given = [each for each in outcome.arguments or () if not isinstance(each, bool)]
    return all(each if isinstance(each, (int, str, dict, *CONTAINERS)) else size(each) for each in given)


def in_brief(outcome: Outcome) -> str:
    """Tell a failure in a few sentences."""
    subject, problem = f"`{outcome.call}`" if _fits_a_sentence(outcome) else "It", outcome.problem
    if (crash := outcome.crash) and not _is_told_in_words(outcome):
        message = f": {crash.message.rstrip('.')}" if crash.message else ""
        line = f", at the line `{crash.line}`" if crash.line else ""
        return f"{subject} ended in {crash.error}{message}{line}.{_should_give(outcome)}"
    if _is_told_in_words(outcome) or experiment_in(outcome.arguments):
        return problem
    if is_tree(outcome.result) or is_tree(outcome.wanted):
        only_differs = outcome.has_wanted and problem.startswith("It should be")
        return "It returned the wrong tree." if only_differs else problem
    if outcome.has_wanted and show(outcome.wanted) not in problem:
        problem += f" A right result is {show(outcome.wanted)}."
    if isinstance(outcome.result, Drawing) and outcome.result.series and not outcome.arguments:
        return problem
    return f"{subject} {_verb(outcome)} {show(outcome.result)}. {problem}".strip()


def in_full(outcome: Outcome) -> str:
    """Tell a failure with its tables and trees, and with a call to paste."""
    result, wanted = outcome.result, outcome.wanted
    is_pictured = _is_pictured(wanted) or _is_pictured(result)
    if _is_told_in_words(outcome) or (_fits_a_sentence(outcome) and not is_pictured):
        return in_brief(outcome)
    parts = [in_brief(outcome), *_given(outcome)]
    for last in outcome.comparisons[-1:] if is_table(wanted) else ():
        if last.got is result and not close(last.got, last.wanted, last.rule):
            # The two tables are shown below.
            parts[0] = first_difference(last.got, last.wanted, last.rule)
    if is_pictured and not outcome.crash:
        parts += [f"It {_verb(outcome)}:", picture(result, wanted) if outcome.has_wanted else picture(result)]
    if is_pictured and outcome.has_wanted:
        parts += ["A right result:", picture(wanted) if outcome.crash else picture(wanted, result)]
    return "\n".join([*parts, *_to_try(outcome)])


def without_result(outcome: Outcome) -> str:
    """Tell the failure of a call whose result may not be shown."""
    if _fits_a_sentence(outcome):
        return f"It fails on `{outcome.call}`.{_should_give(outcome)}"
    return "\n".join([f"It fails.{_should_give(outcome)}", *_given(outcome), *_to_try(outcome)])


def _is_told_in_words(outcome: Outcome) -> bool:
    """Say whether a property failed on a call and a result that are too large to read."""
    is_property = bool(outcome.problem) and not (outcome.crash or outcome.comparisons)
    return outcome.arguments is None or (is_property and not outcome.call and size(outcome.result) > 100)


def _is_pictured(value: Any) -> bool:
    return is_table(value) or is_tree(value)


def _verb(outcome: Outcome) -> str:
    return outcome.exercise.kind.verb if outcome.exercise else "returned"


def _should_give(outcome: Outcome) -> str:
    is_small = outcome.has_wanted and not is_tree(outcome.wanted)
    return f" It should give {show(outcome.wanted)}." if is_small else ""


def _imports(outcome: Outcome) -> str:
    return outcome.exercise.kind.imports if outcome.exercise and not experiment_in(outcome.arguments) else ""


def _to_try(outcome: Outcome) -> list[str]:
    code = _imports(outcome) + outcome.call
    is_worth_pasting = outcome.call and not outcome.call.isidentifier()
    return ["To try it, paste this into a cell:", fenced("call", code)] if is_worth_pasting else []


def _fits_a_sentence(outcome: Outcome) -> bool:
    arguments = outcome.arguments or ()
    if _imports(outcome) or experiment_in(arguments) or any(map(_is_pictured, arguments)):
        return False
    return 0 < len(outcome.call) <= _LONGEST_IN_A_SENTENCE and not {"`", "\n"} & {*outcome.call}


def _given(outcome: Outcome) -> Iterator[str]:
    """Show the arguments: tables and trees as pictures, a matrix with its vectors as one table, and then the rest."""
    arguments = outcome.arguments or ()
    names = outcome.exercise.sealed.get("parameters", []) if outcome.exercise else []
    if len(names) < len(arguments):
        names = [f"argument {n + 1}" for n in range(len(arguments))]
    given = dict(zip(names[-len(arguments) :], arguments, strict=False))
    for name, value in list(given.items()):
        if _is_pictured(value):
            yield f"It was given this `{name}`{_extent(value) if is_table(value) else ''}:"
            yield picture(given.pop(name))
        elif isinstance(value, np.ndarray) and value.ndim == 2 and value.size:
            columns = {f"{name}[:, {n}]": column for n, column in enumerate(given.pop(name).T.tolist())}
            # With as many rows as columns, there is no telling which of them a vector goes with.
            for key in list(given) if len(value) != len(columns) else ():
                if isinstance(given[key], np.ndarray) and given[key].shape == (len(value),):
                    columns[key] = given.pop(key).tolist()
            yield f"It was given these rows{_extent(value)}:"
            yield table(range(len(value)), [*columns.items()])
    values = [(name, one) for name, one in given.items() if not isinstance(one, np.random.Generator)]
    if rest := [f"`{name}` was {_value(one)}" for name, one in values if not experiment_in((one,))]:
        yield f"{', and '.join(rest)}."


def _extent(rows: Any) -> str:
    return f" ({len(rows):,} rows)" if len(rows) > MOST_ROWS else ""


def _value(value: Any) -> str:
    shown = show(value.tolist() if isinstance(value, np.ndarray) else value, 200)
    return shown + (f" ({len(value):,} entries)" if "..." in shown and hasattr(value, "__len__") else "")
