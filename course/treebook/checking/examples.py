"""Visible checks that the build made by calling the answer on generated inputs."""

from collections.abc import Callable, Mapping
from typing import Any

from treebook.checking.expect import expect
from treebook.checking.literals import from_code
from treebook.exercises import Check


def check_of(example: Mapping[str, str], names: Callable[[], Mapping[str, Any]]) -> Check:
    """An example has a `label`, and its `arguments` and `result` as code. `names` gives the lesson's records."""

    def check(function: Callable[..., Any]) -> None:
        expect(function(*from_code(example["arguments"], names())), from_code(example["result"], names()))

    check.__doc__ = example["label"]
    return check
