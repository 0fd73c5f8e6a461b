"""A variable as a function of no arguments, so that it is tested, repaired and retried like any other."""

import ast
import copy
import linecache
import re
import textwrap
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from treebook.checking.statements import AnyStatement, Statement
from treebook.checking.stubs import is_stub

# Ends a line that is ours and not the student's.
ADDED = "  # added"
_CHANGING = re.compile(r"inplace|\.(fit|append|sort|update)\(")


def steps_behind(
    name: str, steps: Sequence[AnyStatement], exercises: Collection[str], undone: Collection[str] = ()
) -> list[AnyStatement]:
    """Pick the statements that work out `name` from the other exercises and from what stands still in other cells.

    What the cells of the exercises in `undone` did to the lesson's data is left out.
    """
    home = next((step.position for step in reversed(steps) if name in step.binds), None)
    # In another cell, a bare call such as `table.head()` only shows something.
    steps = [
        step
        for step in steps
        if step.position == home or not isinstance(step.node, ast.Expr) or _CHANGING.search(step.source)
    ]
    answered = {step.position for step in steps if step.binds.intersection(exercises)}
    data = {each for step in steps if step.position not in answered for each in step.binds}
    skipped = {step.position for step in steps if step.binds.intersection(undone)} - {home}
    chosen, needed = [], {name}
    for step in reversed(steps):
        touched = step.binds | step.changes
        if isinstance(step.node, ast.Import | ast.ImportFrom) or step.definitions:
            needed -= step.binds
        elif touched & needed and not (step.position in skipped and touched & data):
            chosen.append(step)
            # A loop or an `if` may leave a name as it was.
            needed -= set() if hasattr(step.node, "body") else step.binds
            needed |= step.reads - (set(exercises) - {name})
    changed = {each for step in steps for each in step.changes}
    moving, kept = set(exercises), []
    for step in reversed(chosen):
        is_only = len({each.source for each in steps if step.binds & each.binds}) == 1
        is_still = is_only and not (step.reads & moving or step.binds & (changed | moving))
        if step.position == home or not is_still:
            kept.append(step)
            moving |= step.binds
    return kept


def entangled(name: str, steps: Sequence[Statement], exercises: Collection[str]) -> tuple[str, ...]:
    """Name the variables whose statements or cells made other names from which `name` is worked out."""
    own = steps_behind(name, steps, exercises)
    home = own[-1].position if own else None
    read = {each for step in own for each in step.reads}.difference(exercises)
    read -= {each for step in own for each in step.binds}
    made = [step for step in steps if isinstance(step.node, ast.Assign)]
    used = [step for step in made if step in own or step.binds & read]
    homes = {each: step for step in made for each in step.binds if each in exercises and each != name}
    return tuple(
        other
        for other, last in homes.items()
        if any(step is last or step.position == last.position != home for step in used)
    )


def as_function(
    name: str,
    namespace: dict[str, Any],
    run: Sequence[Statement] = (),
    exercises: Collection[str] = (),
    lent: Collection[str] = (),
    shields: Mapping[str, Any] | None = None,
) -> Any:
    """Make a function that gives a copy of the variable. It wraps one that runs the statements behind it again.

    Give that inner one where the value is missing, or was made without the helpers that are `lent` or shielded.
    """
    undone = [*lent, *(helper for helper, (_, copies, _) in (shields or {}).items() if copies)]
    steps = steps_behind(name, run, [*exercises, *lent], undone)
    body = textwrap.indent("\n".join([*(step.source for step in steps), f"return {name}{ADDED}"]), "    ")
    source, made = f"def {name}():\n{body}\n", dict[str, Callable[[], Any]]()
    filename, value = f"<{name} #{len(linecache.cache)}>", namespace.get(name)
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)

    def held() -> Any:
        try:
            return copy.deepcopy(value)
        except TypeError:
            return value

    # A value that was only typed in has no line to fix.
    if not steps or not (is_stub(value) or any(step.reads for step in steps)):
        return held
    try:
        exec(compile(source, filename, "exec"), namespace, made)
    except SyntaxError:  # Such as `import *`, which no function may hold.
        return held
    vars(held)["__wrapped__"] = made[name]
    return made[name] if lent or shields or is_stub(value) else held
