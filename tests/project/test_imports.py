import ast
import re
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

from course_cases import COURSE, ROOT

# Each package may import only those before it.
LAYERS = [
    "data/treebook_data",
    "course/treebook",
    "solutions/treebook_solutions",
    "autograder/treebook_grader",
]


def modules_imported(path):
    """Full names. `from a import b` gives a.b, since b may be a module."""
    package = ".".join(path.relative_to(ROOT).parts[1:-1])
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def imported(place):
    paths = [place] if place.suffix == ".py" else place.rglob("*.py")
    return {name.partition(".")[0] for path in paths for name in modules_imported(path)}


@pytest.mark.parametrize("layer", range(len(LAYERS) - 1))
def test_imports_point_one_way(layer):
    names = imported(ROOT / LAYERS[layer])
    assert names and not names & {later.partition("/")[2] for later in LAYERS[layer + 1 :]}


@cache
def import_graph():
    """Each module of the kit and the engine, with those of them that it imports. The kit's front door is left out."""
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts[1:]).removesuffix(".__init__"): path
        for layer in LAYERS[1::2]
        for path in (ROOT / layer).rglob("*.py")
        if "templates" not in path.parts and not path.is_relative_to(ROOT / LAYERS[1] / "lessons")
    }
    del paths["treebook"]

    def module_of(name):
        return name if name in paths or not name else module_of(name.rpartition(".")[0])

    return {name: {*map(module_of, modules_imported(path))} - {"", name} for name, path in paths.items()}


def test_no_files_import_each_other_in_a_circle():
    graph = import_graph()
    assert graph and set(TopologicalSorter(graph).static_order()) == graph.keys()


@pytest.mark.parametrize(("package", "heading"), [("treebook", "The kit"), ("treebook_grader", "The engine")])
def test_each_part_imports_only_those_above_it_in_the_docs(package, heading):
    section = (ROOT / "docs/architecture.md").read_text(encoding="utf-8").split(f"\n## {heading}\n")[1]
    first_column = "".join(re.findall(r"^\| (`.*?) \|", section.split("\n## ")[0], re.MULTILINE))
    order = re.findall(r"`(\w+)(?:/|\.py)`", first_column)
    parts = [
        (name.split(".")[1], other.split(".")[1])
        for name, others in import_graph().items()
        for other in others
        if name.startswith(f"{package}.") and other.startswith(f"{package}.") and "__main__" not in name
    ]
    assert {part for pair in parts for part in pair} <= set(order)
    assert not {(part, other) for part, other in parts if order.index(other) > order.index(part)}


def test_only_the_last_three_lessons_use_scikit_learn():
    parts = (ROOT / LAYERS[2]).iterdir()
    users = {part.name for part in parts if "sklearn" in imported(part)}
    assert users == {"pruning", "gradient_boosting", "in_practice"}


def test_the_grader_and_the_checks_name_no_supplied_lesson_or_record():
    # "Cut the line" and "Split a cell" begin sentences, and name no record.
    named = re.compile("|".join([*COURSE.stems, r"\b(Leaf|Split|Cut|Stump)s?\b(?! (an?|the|at) )"]))
    folders = [ROOT / "autograder", ROOT / "course/treebook/checking", ROOT / "course/treebook/tutor"]
    assert all(folder.is_dir() for folder in folders)
    assert not [
        f"{path.relative_to(ROOT)}: {found[0]}"
        for folder in folders
        for path in folder.rglob("*")
        if path.is_file() and path.suffix != ".woff2" and "__pycache__" not in path.parts
        for found in named.finditer(path.read_text(encoding="utf-8"))
    ]
