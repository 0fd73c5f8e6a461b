"""Only `kinds/` tells one kind of exercise from another, and only the upgrades tell one format from another."""

import ast
import re
from collections import defaultdict

import pytest

from course_cases import ROOT
from treebook.kinds import kinds
from treebook.kinds.code import Plot

CLASSES = "|".join({type(kind).__name__ for kind in kinds().values()})
UPGRADES = ("store/upgrading.py", "lessons/upgrades.py")


def lone_flags(some_kinds):
    """The flags that are true of one kind only. A quiz item counts with its plain kind."""
    holders = defaultdict(set)
    for kind in some_kinds:
        for name in dir(kind):
            if not name.startswith("_") and getattr(kind, name) is True:
                holders[name].add(type(kind))
    return {name for name, classes in holders.items() if len(classes) == 1}


def asks_the_kind(node):
    match node:
        case ast.Compare(left=left, comparators=others):
            sides = [ast.unparse(each) for each in (left, *others)]
            label = r"(.*\.)?kind\.(name|described|subject|verb|__class__.*)|type\((.*\.)?kind\).*"
            return any(re.fullmatch(label, side) for side in sides)
        case ast.Match(subject=subject):
            return ast.unparse(subject).endswith(("kind.name", "exercise.kind"))
        case ast.Call(func=ast.Name("isinstance"), args=[value, classes]):
            is_named = ast.unparse(value) == "kind" and re.search(rf"\b({CLASSES})\b", ast.unparse(classes))
            return bool(is_named) or ast.unparse(value).endswith(".kind")
        case ast.Subscript(value=ast.Call(func=ast.Name("kinds")), slice=ast.Constant()):
            return True
    return False


def asks_the_format(node):
    """To refuse a newer format, with `>`, is no branch on an old one."""
    if not isinstance(node, ast.Compare) or isinstance(node.ops[0], ast.Gt):
        return False
    stamp = r".*\.format|.*\['format'\]|\w+_FORMAT"
    return any(re.fullmatch(stamp, ast.unparse(side)) for side in (node.left, *node.comparators))


def lines_that(asks, but):
    paths = [*(ROOT / "autograder").rglob("*.py"), *(ROOT / "course/treebook").rglob("*.py")]
    assert len(paths) > 100
    return [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for path in paths
        if not any(map(path.match, but))
        for node in ast.walk(ast.parse(path.read_bytes()))
        if asks(node)
    ]


def test_every_flag_is_shared_by_several_kinds():
    assert lone_flags(kinds().values()) == set()


def test_a_flag_of_one_kind_is_found():
    class Flagged(Plot):
        draws = True

    assert lone_flags([*kinds().values(), Flagged()]) == {"draws"}


def test_only_the_kinds_ask_which_kind_an_exercise_is():
    assert lines_that(asks_the_kind, but=["kinds/*.py"]) == []


def test_only_the_upgrades_ask_which_format_was_stored():
    assert lines_that(asks_the_format, but=UPGRADES) == []


@pytest.mark.parametrize(
    ("asks", "code"),
    [
        (asks_the_kind, "exercise.kind.name == 'plot'"),
        (asks_the_kind, "'plot' != kind.name"),
        (asks_the_kind, "kind.subject in ('value', 'drawing')"),
        (asks_the_kind, "type(exercise.kind) is Plot"),
        (asks_the_kind, "isinstance(kind, Plot | Variable)"),
        (asks_the_kind, "kind is kinds()['plot']"),
        (asks_the_kind, "match exercise.kind.name:\n case 'plot': pass"),
        (asks_the_format, "began_as.edition.format < today.edition.format"),
        (asks_the_format, "stored['format'] == 1"),
        (asks_the_format, "format < RESULTS_FORMAT"),
    ],
)
def test_each_way_of_asking_is_found(asks, code):
    assert any(map(asks, ast.walk(ast.parse(code))))
