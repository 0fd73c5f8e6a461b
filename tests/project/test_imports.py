import ast

import pytest

from treebook_grader.building.generated import ROOT

# Each package may import only those before it.
LAYERS = [
    "data/treebook_data",
    "course/treebook",
    "solutions/treebook_solutions",
    "autograder/treebook_grader",
]


def imported(place):
    paths = [place] if place.suffix == ".py" else place.rglob("*.py")
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))]
    names = [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return {name.partition(".")[0] for name in names}


@pytest.mark.parametrize("layer", range(len(LAYERS) - 1))
def test_imports_point_one_way(layer):
    names = imported(ROOT / LAYERS[layer])
    assert names and not names & {later.partition("/")[2] for later in LAYERS[layer + 1 :]}


def test_only_the_lesson_on_scikit_learn_uses_it():
    parts = (ROOT / LAYERS[2]).iterdir()
    assert [part.name for part in parts if "sklearn" in imported(part)] == ["in_practice"]
