"""What is done once for many workers must make no difference to any of them."""

import matplotlib.pyplot as plt
import pytest
from cycler import cycler

from treebook.checking.drawing import capture, keep_spares
from treebook_grader.limits import Limits
from treebook_grader.running.cell_records import CellToRun
from treebook_grader.running.preloading import libraries_for
from treebook_grader.running.runner import Runner


def test_a_forked_server_confines_its_workers_and_leaves_its_trunk_serving(sandbox, run):
    before = run("import os\ndef f(): return os.getppid()")
    with Runner(Limits(), trunk=sandbox) as branch:
        branch.self_check()
        with branch.open([("cell", "import os\ndef f(): return os.getppid()")], {"f": "function"}) as session:
            server = session.call("f")
        assert branch.launcher._server is None
    assert server != before.call("f")
    assert not branch.launcher.folder.exists()


@pytest.mark.parametrize("style", [{}, {"axes.prop_cycle": cycler(linestyle=["None"], marker=["o"])}])
def test_a_spare_figure_gives_the_drawing_that_a_new_one_does(style):
    def plot(ax):
        ax.plot([0, 1], [2, 3])
        plt.xlabel("through pyplot")

    keep_spares(1)
    with plt.rc_context(style):
        on_spare, on_new = capture(plot), capture(plot)
    assert on_spare == on_new and on_new.x_label == "through pyplot"
    assert on_new.series[0].style == ("points" if style else "line")


GROW = "def grow():\n    from sklearn import tree"


@pytest.mark.parametrize(
    ("cells", "libraries"),
    [
        ([(GROW, "given"), ("growth = 1", "own")], []),
        ([(GROW, "given"), ("trees = map(grow, [])", "own")], ["sklearn.tree"]),
        ([(GROW, "own")], ["sklearn.tree"]),
        ([(f"import scipy\n{GROW}", "given")], ["scipy.special", "sklearn.tree"]),
    ],
)
def test_a_slow_library_is_loaded_beforehand_unless_nothing_can_reach_its_import(cells, libraries):
    assert libraries_for([CellToRun("cell", *cell) for cell in cells]) == libraries
