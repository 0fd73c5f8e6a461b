from contextlib import ExitStack
from textwrap import dedent

import pytest

from treebook import Leaf, Split
from treebook_grader.limits import Limits
from treebook_grader.running.runner import Runner, can_sandbox

RECORDS = {"Leaf": Leaf, "Split": Split}
TIGHT = Limits(
    cell_cpu_seconds=0.3,
    call_cpu_seconds=0.3,
    wall_seconds=0.5,
    submission_cpu_seconds=4,
    memory_mb=200,
    disk_mb=2,
    processes=6,
    output_mb=1,
)


def _runner(limits):
    if not can_sandbox():
        pytest.skip("this machine has no sandbox")
    with Runner(limits) as runner:
        yield runner


@pytest.fixture(scope="session")
def sandbox():
    yield from _runner(Limits())


@pytest.fixture(scope="session")
def tight_sandbox():
    yield from _runner(TIGHT)


def _opener(runner):
    with ExitStack() as sessions:

        def open_cells(*cells, **wanted):
            labelled = [
                (f"cell {number}", dedent(cell) if cell.startswith("\n    ") else cell)
                for number, cell in enumerate(cells, 1)
            ]
            return sessions.enter_context(runner.open(labelled, wanted or {"f": "function"}, RECORDS))

        yield open_cells


@pytest.fixture
def run(sandbox):
    """`run(cell, ..., name=kind)` opens a notebook. Unless told otherwise, it wants the function `f`."""
    yield from _opener(sandbox)


@pytest.fixture
def run_tightly(tight_sandbox):
    yield from _opener(tight_sandbox)


@pytest.fixture
def run_unconfined():
    with Runner(TIGHT, "none") as runner:
        yield from _opener(runner)
