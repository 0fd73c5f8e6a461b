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


def imported(folder):
    nodes = [node for path in folder.rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    names = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return {name.partition(".")[0] for name in names}


@pytest.mark.parametrize("layer", range(len(LAYERS) - 1))
def test_imports_point_one_way(layer):
    names = imported(ROOT / LAYERS[layer])
    assert names and not names & {later.partition("/")[2] for later in LAYERS[layer + 1 :]}


def test_the_answers_do_not_use_scikit_learn():
    assert "sklearn" not in imported(ROOT / LAYERS[2])
