"""Visible checks that the build made by calling the answer on generated inputs."""

import math
import zlib
from collections.abc import Callable, Mapping
from typing import Any

from treebook.checking.calls import Crash
from treebook.checking.comparison import RULE, Rule, close
from treebook.checking.expect import Failure, expect_result, require
from treebook.checking.experiments import classes_raised, experiment_in
from treebook.checking.literals import from_code
from treebook.checking.plain import Opaque, is_number, leaves, plain
from treebook.checking.seals import fits, open_value, what_differs
from treebook.exercises import Check

TRUTH = "True or False, without quotes"


def check_of(example: Mapping[str, Any], names: Callable[[], Mapping[str, Any]]) -> Check:
    """Make the check of one example. `names` gives the lesson's records.

    An example has a `label`, its `arguments` as code, and perhaps a `tolerance`. It has its `result` as code,
    unless a hidden test asks for that very result. Then it has only the result's `sort`, and its checksum's `seal`
    or a variable's sealed `value`.
    """

    def check(function: Callable[..., Any]) -> None:
        arguments = from_code(example["arguments"], names())
        if "result" in example:
            wanted = plain(from_code(example["result"], names()))
            expect_call(function, arguments, wanted, RULE.get().but(example.get("tolerance")))
            return
        got = function(*arguments)
        is_truth = example["sort"] == TRUTH and is_number(got)
        require(is_truth or sort_of(got) == example["sort"], f"It should be {example['sort']}.")
        if "value" in example and not close(got, wanted := open_value(example["value"])):
            raise Failure(what_differs(got, wanted, RULE.get(), example["roundings"]))
        seal = example.get("seal")
        require(not seal or fits(example["arguments"], checksum(got), seal), "That is not right.")

    check.__doc__ = example["label"]
    vars(check)["withholds_result"] = "result" not in example
    return check


def expect_call(function: Callable[..., Any], arguments: tuple[Any, ...], wanted: Any, rule: Rule) -> None:
    """Fail unless a call gives `wanted`. Of an experiment each observation must be right, an exception too."""
    if not (experiment := experiment_in(arguments)):
        expect_result(function(*arguments), wanted, rule)
        return
    try:
        got = function(*arguments)
    except Crash as crash:
        got = list(crash.observed)
        # Where an exception is due, another one is a wrong value if it was raised on purpose.
        is_due = len(got) == len(wanted) > 0 and classes_raised(wanted[-1])
        if not (is_due and (_raises_alike(got[-1], wanted[-1]) or crash.line.startswith("raise"))):
            raise
    for seen, right, name in zip(got, wanted, experiment.names_of(len(wanted)), strict=False):
        if not _raises_alike(seen, right):
            expect_result(seen, right, rule, name)
    expect_result(len(got), len(wanted), Rule(), "The number of results")
    if not any(map(classes_raised, wanted)) and rule.ordered is not False and close(got, wanted, rule):
        # This tells whoever watches that the call has one right result.
        expect_result(got, wanted, rule)


def _raises_alike(seen: Any, right: Any) -> bool:
    """Say whether both are exceptions, and the one seen is of the right class or a subclass."""
    return not set(classes_raised(right)[:1]).isdisjoint(classes_raised(seen))


def checksum(value: Any) -> float:
    """Sum up a plain value, in a way that every right spelling and order of it has in common."""
    if is_number(value):
        return value
    parts = leaves(value)
    numbers = [each for each in parts if is_number(each) and abs(each) < 1e100]
    texts = [zlib.crc32(each.encode(errors="replace")) % 1000 for each in parts if isinstance(each, str)]
    return math.fsum([*numbers, *texts, len(parts)])


def sort_of(value: Any) -> str:
    """Say what every right spelling of a plain value has in common."""
    sorts = [(list | dict, "a collection of values"), (Opaque, "an object"), (int | float, "one number")]
    fitting = (words for kind, words in [*sorts, (str, "a string")] if isinstance(value, kind))
    return next(fitting, f"a {type(value).__name__}")
