"""What a finished run amounts to: an answer for each wanted name, and the first causes of what failed."""

import ast
import builtins
import contextlib
import inspect
from collections.abc import Callable
from dataclasses import replace
from numbers import Number
from types import ModuleType
from typing import Any

from treebook.checking.libraries import imported_name, libraries_in
from treebook.judging.answers import Answer, RunProblem
from treebook_grader.running import wire
from treebook_grader.running.cell_records import LONGEST_SOURCE, MOST_PROBLEMS
from treebook_grader.running.worker import kernel
from treebook_grader.running.worker.bindings import Rank, is_students
from treebook_grader.running.worker.execution import Execution, FailedStatement, describe
from treebook_grader.running.worker.statements import Step
from treebook_grader.running.worker.tables import read_entries

_LARGEST_VALUE = 100_000
_NOT_CODE = (
    "Jupyter does not run this kind of cell, but it holds code that is needed, so it was graded as code"
)


def findings(run: Execution) -> list[Any]:
    """Give a `RunReport` as plain values: each wanted answer, what failed to run and what marked cells showed."""
    revived = [one.cell for one in run.statements if one.cell.role == "text"]
    problems = [RunProblem(cell.where, _NOT_CODE, "") for cell in revived]
    for cause in (_first_cause(run, failure) for failure in run.failures.values()):
        # An experiment on an exercise that was not attempted is no second mistake.
        met_a_stub = any(run.bindings.history[name] for name in run.wanted.keys() & cause.lacked)
        problems += [] if cause.excused or met_a_stub else [cause.problem]
    answers, shown = {}, {}
    for name in run.wanted:
        answer = _with_history(run, name, _answer(run, name))
        answers[name] = vars(answer) | {
            "source": answer.source[:LONGEST_SOURCE],
            "problem": answer.problem and _listed([answer.problem])[0],
            "lacks": _listed(_lacks(run, name, answer)),
        }
    for cell in (cell for cell in run.cells if cell.shows):
        text, figures = kernel.SCREEN.take(cell.where)
        failed = [str(one.problem) for one in run.failures.values() if one.statement.cell == cell]
        shown[cell.where] = ["\n".join([*failed, text]), figures]
    return [answers, _listed(problems), shown]


def _listed(problems: list[RunProblem]) -> list[dict[str, str]]:
    return [vars(one) | {"line": one.line[:300]} for one in list(dict.fromkeys(problems))[:MOST_PROBLEMS]]


def why_undefined(run: Execution, name: str) -> RunProblem | None:
    failure = _failure_to_bind(run, name)
    return _first_cause(run, failure).problem if failure else None


def steps_of(run: Execution, name: str) -> list[Step]:
    """List the statements that were run or tried, without later ones that reuse a variable's name."""
    last = _attempt_at(run, name)
    return [
        one
        for one in run.attempted
        if one.code and last and one.key not in run.stopped
        if one.order <= last.order or name not in one.binds
    ]


def _attempt_at(run: Execution, name: str) -> Step | None:
    """Give the statement that holds the student's attempt, whether or not it ran."""
    binding = run.bindings.answer(name)
    holder = binding if binding and binding.rank is Rank.ATTEMPT else _failure_to_bind(run, name)
    return holder.statement if holder else None


def _answer(run: Execution, name: str) -> Answer:
    kind, binding, attempt = run.wanted[name], run.bindings.answer(name), _attempt_at(run, name)
    # A variable whose statement raised is tested all the same, since the fault may be a helper's.
    was_run = attempt and attempt.code and attempt.key not in run.stopped
    if attempt and was_run and (working := kind.working(name, steps_of(run, name), run.wanted)):
        return _worked_out(run, attempt, *working)
    if attempt and not (binding and binding.rank is Rank.ATTEMPT):
        broken = replace(_found(run, attempt), state="broken", problem=why_undefined(run, name))
        if not kind.has_parts or attempt.key in run.stopped:
            return broken
        # Entries that were typed without indent have been cut into statements of their own.
        rest = [one.text for one in run.statements if one.cell == attempt.cell and one.order >= attempt.order]
        table = _read(run, name, attempt, lambda: read_entries(name, "\n".join(rest), run.namespace))
        return table if table.value else broken
    if binding and binding.rank is Rank.STUB:
        return Answer("not_attempted")
    is_imported = binding and binding.statement.has_star and binding.rank is Rank.INCIDENTAL
    if not binding or is_imported:
        return Answer("absent")
    statement, value = binding.statement, binding.value
    if not kind.is_definition:
        return _read(run, name, statement, lambda: kind.read(value))
    if not callable(value):
        return _broken(run, statement, f"TypeError: {name} should be a function, not {type(value).__name__}")
    answer = _found(run, statement)
    if name not in statement.definitions and is_students(value):
        with contextlib.suppress(OSError, TypeError):
            # It may come from a file of the student's.
            if (text := inspect.getsource(value).strip()) not in answer.source:
                answer = replace(answer, source=f"{answer.source}\n\n\n{text}")
    return replace(answer, libraries=tuple(sorted({*answer.libraries, *imported_name(value)})))


def _found(run: Execution, statement: Step, value: Any = None) -> Answer:
    uses, statements = run.bindings.reach(statement)
    source = "\n\n\n".join(one.text for one in statements if one is statement or one.has_code)
    libraries = libraries_in(statements, run.namespace)
    return Answer("found", value, source, frozenset(uses), tuple(libraries))


def _broken(run: Execution, statement: Step, cause: str) -> Answer:
    problem = RunProblem(statement.cell.where, cause, statement.first_line)
    return replace(_found(run, statement), state="broken", problem=problem)


def _read(run: Execution, name: str, statement: Step, read: Callable[[], Any]) -> Answer:
    """Read a value in a step of its own, since that can run the student's code, a generator for one."""
    if cause := run.stopped.get(step := f"value of {name}"):
        return _broken(run, statement, cause)
    run.announce(step)
    try:
        with kernel.students_turn():
            value = read()
        if len(wire.encode([[[value]]])) > _LARGEST_VALUE:
            raise ValueError(f"{name} is far too large to be the answer")
    except (Exception, SystemExit) as error:
        return _broken(run, statement, describe(error))
    return _found(run, statement, value)


def _worked_out(run: Execution, statement: Step, steps: list[Step], answer: Answer) -> Answer:
    """Describe an answer by the statements that work it out. Which libraries they use is the student's choice."""
    reached = [run.bindings.reach(one) for one in steps]
    code = dict.fromkeys(one.text for _, behind in reached for one in behind if one.definitions)
    source = "\n\n\n".join(["\n".join(step.text for step in steps), *code])
    uses = answer.uses.union(run.bindings.reach(statement)[0], *(names for names, _ in reached))
    return replace(answer, source=source, uses=uses)


def _with_history(run: Execution, name: str, answer: Answer) -> Answer:
    """Add the step at which the student saw the answer checked, if anything since could have changed it."""
    unspelt = {one.statement for one in run.bindings.history[name] if one.rank > Rank.STUB}
    spelt = [one for one in run.statements if name in one.binds or name in one.changes]
    attempts = unspelt.union(one for one in spelt if not one.is_stub)
    if not attempts:
        return answer
    # The lesson's own check counts. Without one below the answer, the student's, or else the end of its cell.
    first, reached = min(one.order for one in attempts), {name, *answer.uses}
    checks = [one for one in run.statements if one.checks == name and one.order > first]
    cell_end = [one for one in run.statements if one.position == first[0]][-1]
    moment = next(iter([one for one in checks if one.cell.checks == name] or checks), cell_end)
    later = [one for one in run.attempted if one.order > moment.order]
    data = _data_among(run, reached)
    changers = [one for one in later if one.binds & reached or one.changes & data]
    is_settled = not (changers or run.restored & reached) and all(_is_inert(run, one) for one in later)
    binding, earlier = run.bindings.answer(name), {one.text for one in attempts.difference(later)}
    if checks and binding and binding.statement in later and binding.statement.text not in earlier:
        changers, answer = [binding.statement], replace(answer, redone=True)
    changed_in = changers[0].cell.where if changers else ""
    return replace(answer, checked_at="" if is_settled else moment.key, changed_in=changed_in)


def _is_inert(run: Execution, statement: Step) -> bool:
    """Say whether it can do nothing but bind its names. When unsure, no: that costs only a second look."""
    if statement.error or statement.cell.role == "given":
        return True
    if statement.changes or not isinstance(
        statement.node, ast.FunctionDef | ast.Assign | ast.AnnAssign | ast.Expr
    ):
        return False
    if not statement.has_call:
        return True
    # So can an answer that is worked out with a library's functions from numbers.
    values = [
        run.namespace.get(name, builtins if hasattr(builtins, name) else None) for name in statement.reads
    ]
    is_arithmetic = all(isinstance(value, ModuleType | Number) for value in values)
    return is_arithmetic and bool(statement.binds) and statement.binds <= run.wanted.keys()


def _data_among(run: Execution, names: set[str]) -> set[str]:
    """Leave out the modules, since `plt.plot()` only looks like a change to `plt`."""
    return {name for name in names if not isinstance(run.namespace.get(name), ModuleType)}


def _lacks(run: Execution, name: str, answer: Answer) -> list[RunProblem]:
    """List the failures, for want of something, of statements that would have set a name that the answer needs."""
    reached = {name, *answer.uses}
    data, undefined = _data_among(run, reached), answer.uses.difference(run.namespace, vars(builtins))
    is_short = answer.state in ("absent", "not_attempted") or undefined
    causes = [
        _first_cause(run, failure).problem
        for one, failure in run.failures.items()
        if one.binds & reached or one.changes & data or (one.has_star and is_short)
    ]
    return [problem for problem in causes if problem.lack]


def _failure_to_bind(run: Execution, name: str) -> FailedStatement | None:
    """Find the last failed attempt to give `name` a value."""
    kind = run.wanted.get(name)

    def attempts(statement: Step) -> bool:
        if not kind:
            return name in statement.binds
        # `h = round(h, 2)` fails on an untouched stub without being an attempt.
        assigned = statement.binds - statement.reads - statement.loop_variables
        return name in assigned.union(statement.definitions if kind.is_definition else statement.changes)

    failures = [failure for one, failure in run.failures.items() if attempts(one)]
    return max(failures, key=lambda failure: failure.statement.order, default=None)


def _first_cause(run: Execution, failure: FailedStatement) -> FailedStatement:
    seen = [failure]
    for latest in seen:
        earlier = (_failure_to_bind(run, name) for name in sorted(latest.lacked))
        seen += [one for one in earlier if one and one not in seen][:1]
    return seen[-1]
