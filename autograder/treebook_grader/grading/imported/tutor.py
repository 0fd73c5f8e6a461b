"""Finding the cells behind an imported assignment's test, and the line on which one small edit makes it pass."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Set
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from treebook.checking.parsing import parse, without_magics
from treebook.checking.pictures import fenced
from treebook.checking.statements import Statement
from treebook.tutor.edits import KINDS, Edit, small_edits
from treebook.tutor.syntax import replaced, walk
from treebook.verdict import Advice
from treebook_grader.grading.imported.run import NotebookRun, otter_check
from treebook_grader.imported.assignment import Question
from treebook_grader.running.watching import Budget

_LONGEST_CELL = 20_000
# For one answer: how many edits are tried, and for how many seconds of the worker's computing.
_MOST_TRIES, _SECONDS = 400, 1.5
_SECONDS_IN_ALL = 10
# An edited cell may take this many times as long as it did, and at least so many seconds.
_SLOWER, _LEAST_SECONDS = 5, 0.04
_WORD = re.compile(r"[^\W\d]\w*")


class Sources(NamedTuple):
    """The names that a test reaches, the steps that give them their values, and which of those are the student's."""

    names: set[str]
    steps: set[int]
    own: set[int]


def sources_of(run: NotebookRun, question: Question) -> Sources:
    """Follow the names that a question's test reads back through the steps before it."""
    at = run.position(question)
    # A doctest is inside a string, so each word of it counts. It may be run from within the answer's cell.
    words = set(_WORD.findall(question.test_file.replace("\\n", " ")))
    texts = [step.source for step in run.steps[: at + bool(words)]]
    # `plt.plot()` looks like a change to `plt`, which would tie every cell to every other.
    modules = set(re.findall(r"(?m)^import .*?(\w+) *(?:#.*)?$", "\n".join(texts)))
    needed, found, count = words or set(_names(run.steps[at].source).reads), set[int](), -1
    while count < (count := len(found)):
        for step, names in enumerate(map(_names, texts)):
            if names.has_star or needed & (names.binds | names.changes - modules):
                found.add(step)
                needed |= names.reads
    return Sources(needed, found, {step for step in found if run.steps[step].is_own})


def find_lines(run: NotebookRun, failing: Set[Question]) -> Iterator[tuple[Question, Advice]]:
    """Yield advice for the `failing` tests. A line that was handed out is never edited.

    The tests of one answer are those that need the same names from the same last cell. All of them must pass.
    """
    answers = defaultdict[tuple[int, frozenset[str]], dict[Question, Sources]](dict)
    for question in (each for each in run.questions.values() if each.rubric is None):
        is_attempted = question in failing or run.result(question).passes(question)
        if is_attempted and (sources := sources_of(run, question)).own:
            last = max(sources.own)
            answers[last, frozenset(sources.names & _names(run.steps[last].source).binds)][question] = sources
    proven = {last for (last, _), tests in answers.items() if failing.isdisjoint(tests)}
    given = {line for slot in run.master.slots if slot.role != "locked" for line in _lines(slot.cell.source)}
    run.worker.budget, faulty = Budget(_SECONDS_IN_ALL), dict[int, str]()
    for (last, _), tests in answers.items():
        suspects = {at for sources in tests.values() for at in sources.own} - proven | {last}
        # A helper whose faulty line is known must not be blamed at another.
        cleared = {line for at in faulty.keys() - {last} for line in _lines(run.steps[at].source)}
        spared = given | cleared.difference(faulty.values())
        if failing & tests.keys() and (found := _search(run, tests, suspects, spared)):
            at, edit = found
            line = faulty[at] = _lines(run.steps[at].source)[edit.line - 1]
            pointer = f"One small change at this line would make it pass:\n{fenced('python', line)}\n"
            advice = Advice(pointer=pointer + KINDS[edit.kind], line=line)
            yield from ((question, advice) for question in failing & tests.keys())


def _search(
    run: NotebookRun, tests: dict[Question, Sources], suspects: set[int], spared: set[str]
) -> tuple[int, Edit] | None:
    """Give the likeliest edit of a suspect step, at a line that is not `spared`, which makes the tests pass."""
    steps, done, spent = run.steps, run.done, 0.0
    names = {name for each in tests.values() for name in each.names}
    sources = {at for each in tests.values() for at in each.steps}
    turns = [*((at, None) for at in sources), *((run.position(each), each) for each in tests)]
    turns.sort(key=lambda turn: turn[0])
    seconds = [0 if ran.timed_out else ran.seconds for ran in done]

    def passes(edited: int, tree: ast.AST) -> bool:
        nonlocal spent
        run.worker.ask(("rewind", edited, names), run.worker.seconds)
        for at, question in (turn for turn in turns if turn[0] >= edited):
            source = ast.unparse(tree) if at == edited else steps[at].source
            source = otter_check(question.name) if question and question.test_file else source
            limit = _LEAST_SECONDS + _SLOWER * seconds[at]
            ran = run.worker.run(at, steps[at]._replace(source=source, shows=False), limit)
            spent += ran.seconds
            if ran.timed_out or (question and not ran.passes(question)):
                return False
        return True

    outer = {name: "data" for at in sources for name in _names(steps[at].source).binds}
    blamed = {done[at].origin for at in (*suspects, *map(run.position, tests))}
    candidates = [
        (edit.cost + 0.3 * (at < max(suspects)) - 0.3 * ((at, edit.line) in blamed), at, edit)
        for at in suspects
        if not done[at].is_fatal and sum(seconds[later] for later, _ in turns if later >= at) < _SECONDS / 3
        for edit in _edits(_names(steps[at].source).node, outer)
        if _lines(steps[at].source)[edit.line - 1] not in spared
    ]
    for _, at, edit in sorted(candidates, key=lambda each: each[:2])[:_MOST_TRIES]:
        tree: Any = _names(steps[at].source).node
        new = edit.apply(tree)
        # Earlier tries may have changed an object, so it counts only if the cell as it stands still fails.
        if spent < _SECONDS and passes(at, new) and not passes(at, tree) and passes(at, new):
            return at, edit
    return None


def _edits(tree: ast.AST, outer: dict[str, str]) -> Iterator[Edit]:
    """Yield each edit of a cell's functions and methods, and then of its other statements."""
    inside: set[int] = set()
    for node, path, _ in walk(tree):
        if isinstance(node, ast.FunctionDef) and node.lineno not in inside:
            inside.update(range(node.lineno, (node.end_lineno or 0) + 1))
            yield from (replace(edit, path=path + edit.path) for edit in small_edits(node, {}, outer))
    if isinstance(tree, ast.Module):
        edits = small_edits(replaced(ast.parse("def cell(): pass").body[0], ("body",), tree.body), {}, outer)
        yield from (edit for edit in edits if edit.line not in inside and edit.kind != "return")


@lru_cache(maxsize=1024)
def _names(source: str) -> Statement:
    """Analyse a cell without its magics, on the same lines. Where it cannot be read, it may use any word in it."""
    tree = parse(plain := without_magics(source)) if len(source) <= _LONGEST_CELL else None
    with suppress(Exception):
        # What is nested too deep to be written out again is too deep for the edits.
        if isinstance(tree, ast.Module) and ast.unparse(tree):
            cell = Statement(tree, plain, is_alone=True)
            cell.has_star |= "%run" in source
            return cell
    cell = Statement()
    cell.reads = cell.binds = set(_WORD.findall(source))
    return cell


def _lines(source: str) -> list[str]:
    return [line.strip() for line in source.split("\n")]
