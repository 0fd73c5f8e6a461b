"""What the kit does between cells, once a notebook has begun. The grader runs no cells this way."""

from functools import cache, partial
from typing import Any

from IPython.display import display

from treebook import history
from treebook.catalogue import candidates
from treebook.originals import cells_of
from treebook.unrun import needs, not_run


@cache
def watch(shell: Any) -> None:
    shell.events.register("pre_run_cell", partial(_note, shell))
    shell.events.register("post_run_cell", partial(_explain, shell))
    shell.display_formatter.mimebundle_formatter.for_type_by_name("matplotlib.figure", "Figure", _in_words)


def _note(shell: Any, run: Any) -> None:
    history.note_run(run.raw_cell, getattr(shell, "parent_header", {}).get("metadata") or {})


def _explain(shell: Any, result: Any) -> None:
    """Follow a NameError with its cause, if the name is one that the lesson gives."""
    error = getattr(result, "error_in_exec", None)
    if type(error) is not NameError or not (name := error.name):
        return
    cells = cells_of(candidates(shell.user_ns)[0])
    # In the student's own code, a display's variable is more likely a name that they forgot to set.
    is_given = any(cell.source == result.info.raw_cell.strip() for cell in cells)
    if any(name in (cell.binds if is_given else cell.defines) for cell in cells):
        display(not_run(needs("This cell", [name]), [name], shell.user_ns))


def _in_words(figure: Any) -> dict[str, str]:
    from treebook.plots.wording import describe

    return {"text/plain": describe(figure)}
