"""Finding the cells behind an imported assignment's test, and the line on which one small edit makes it pass."""

import ast
import re
import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from treebook.checking.names import Names, names_in
from treebook.checking.pictures import fenced
from treebook.tutor.edits import KINDS, Edit, small_edits
from treebook.tutor.syntax import replaced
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


class QuestionTest(NamedTuple):
    """A question's test: the step that ran it, the names that it reaches, and the steps that they come from."""

    question: Question
    at: int
    needs: set[str]
    sources: set[int]


def trace_test(run: NotebookRun, question: Question) -> QuestionTest:
    """Follow the names that a question's test reads back to the steps that give them their values."""
    at = run.position(question)
    # A doctest is inside a string, so each word of it counts. It may be run from within the answer's cell.
    words = set(_WORD.findall(question.test_file.replace("\\n", " ")))
    test = QuestionTest(question, at, words or set(_read(run.steps[at].source)[1].reads), set())
    sources = [step.source for step in run.steps[: at + bool(words)]]
    # `plt.plot()` looks like a change to `plt`, which would tie every cell to every other.
    modules = set(re.findall(r"(?m)^import .*?(\w+) *(?:#.*)?$", "\n".join(sources)))
    waiting = {step: _read(source)[1] for step, source in enumerate(sources)}
    while found := [
        step
        for step, names in waiting.items()
        if names.has_star or test.needs & (names.binds | names.changes - modules)
    ]:
        test.sources.update(found)
        test.needs.update(*(waiting.pop(step).reads for step in found))
    return test


def find_lines(run: NotebookRun, attempted: Collection[str]) -> Iterator[tuple[str, Advice]]:
    """Yield advice for the failing tests among those `attempted`. A line that was handed out is never edited.

    The tests of one answer are those that need the same names from the same last cell. All of them must pass.
    """
    tests = {name: trace_test(run, run.questions[name]) for name in attempted}
    own = {name: {at for at in test.sources if run.steps[at].is_own} for name, test in tests.items()}
    failing = {name for name, test in tests.items() if not run.done[test.at].passes(test.question)}
    answers: dict[tuple[int, frozenset[str]], list[str]] = {}
    for name in filter(own.get, tests):
        last = max(own[name])
        answers.setdefault(
            (last, frozenset(tests[name].needs & _read(run.steps[last].source)[1].binds)), []
        ).append(name)
    proven = {last for (last, _), names in answers.items() if failing.isdisjoint(names)}
    given = {line for slot in run.master.slots if slot.role != "locked" for line in _lines(slot.cell.source)}
    run.worker.budget, faulty = Budget(_SECONDS_IN_ALL), dict[int, str]()
    for (last, _), names in answers.items():
        suspects = {at for name in names for at in own[name]} - proven | {last}
        # A helper whose faulty line is known must not be blamed at another.
        cleared = {line for at in faulty.keys() - {last} for line in _lines(run.steps[at].source)}
        spared = given | cleared.difference(faulty.values())
        if failing & {*names} and (found := _search(run, [tests[name] for name in names], suspects, spared)):
            at, edit = found
            line = faulty[at] = _lines(run.steps[at].source)[edit.line - 1]
            pointer = f"One small change at this line would make it pass:\n{fenced('python', line)}\n{KINDS[edit.kind]}"
            yield from ((name, Advice(pointer=pointer, line=line)) for name in failing.intersection(names))


def _search(
    run: NotebookRun, tests: Sequence[QuestionTest], suspects: set[int], spared: set[str]
) -> tuple[int, Edit] | None:
    """Give the likeliest edit of a suspect step that makes the tests pass."""
    steps, done, spent = run.steps, run.done, 0.0
    needs, sources = (
        {name for test in tests for name in test.needs},
        {at for test in tests for at in test.sources},
    )
    turns: list[tuple[int, Question | None]] = [(at, None) for at in sources]
    turns = sorted([*turns, *((test.at, test.question) for test in tests)], key=lambda turn: turn[0])
    seconds = [0 if ran.timed_out else ran.seconds for ran in done]

    def passes(edited: int, tree: ast.Module) -> bool:
        nonlocal spent
        run.worker.ask(("rewind", edited, needs), run.worker.seconds)
        for at, question in (turn for turn in turns if turn[0] >= edited):
            source = ast.unparse(tree) if at == edited else steps[at].source
            source = otter_check(question.name) if question and question.test_file else source
            ran = run.worker.run(
                at, steps[at]._replace(source=source, shows=False), _LEAST_SECONDS + _SLOWER * seconds[at]
            )
            spent += ran.seconds
            if ran.timed_out or (question and not ran.passes(question)):
                return False
        return True

    outer = {name: "data" for at in sources for name in _read(steps[at].source)[1].binds}
    blamed = {done[at].origin for at in (*suspects, *(test.at for test in tests))}
    candidates = [
        (edit.cost + 0.3 * (at < max(suspects)) - 0.3 * ((at, edit.line) in blamed), at, edit)
        for at in suspects
        if not done[at].is_fatal and sum(seconds[later] for later, _ in turns if later >= at) < _SECONDS / 3
        for edit in _edits(_read(steps[at].source)[0], outer)
        if _lines(steps[at].source)[edit.line - 1] not in spared
    ]
    for _, at, edit in sorted(candidates, key=lambda each: each[:2])[:_MOST_TRIES]:
        tree = _read(steps[at].source)[0]
        new = edit.apply(tree)  # type: ignore[arg-type]
        # Earlier tries may have changed an object, so it counts only if the cell as it stands still fails.
        if spent < _SECONDS and passes(at, new) and not passes(at, tree) and passes(at, new):
            return at, edit
    return None


def _edits(tree: ast.Module, outer: dict[str, str]) -> Iterator[Edit]:
    """Yield each edit of a cell's functions, methods and other statements."""
    inside: set[int] = set()
    for at, node in enumerate(tree.body):
        members = enumerate(node.body) if isinstance(node, ast.ClassDef) else ()
        for path, each in [
            (("body", at), node),
            *((("body", at, "body", index), one) for index, one in members),
        ]:
            if isinstance(each, ast.FunctionDef):
                inside.update(range(each.lineno, (each.end_lineno or 0) + 1))
                yield from (replace(edit, path=path + edit.path) for edit in small_edits(each, {}, outer))
    whole = replaced(ast.parse("def cell(): pass").body[0], ("body",), tree.body)
    edits = small_edits(whole, {}, outer) if tree.body else []
    yield from (edit for edit in edits if edit.line not in inside and edit.kind != "return")


@lru_cache(maxsize=1024)
def _read(source: str) -> tuple[ast.Module, Names]:
    """Parse a cell without its magics, on the same lines. Where it cannot be read, it may use any word in it."""
    plain = re.sub(
        r"(?m)^([ \t]*)(?:%%?[a-z]|![^=]).*", r"\1pass", re.sub(r"(?m)^([ \t]*)%time +", r"\1", source)
    )
    with (
        suppress(SyntaxError, ValueError, RecursionError, MemoryError),
        warnings.catch_warnings(action="ignore"),
    ):
        # What is nested too deep to be written out again is too deep for the edits.
        if len(source) <= _LONGEST_CELL and ast.unparse(tree := ast.parse(plain)):
            names = names_in(ast.If(ast.Constant(True), tree.body, []), plain)
            names.has_star |= "%run" in source
            return tree, names
    words = set(_WORD.findall(source))
    return ast.Module([], []), Names(reads=words, binds=words)


def _lines(source: str) -> list[str]:
    return [line.strip() for line in source.split("\n")]
