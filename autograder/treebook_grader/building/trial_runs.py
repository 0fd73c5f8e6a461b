"""Running a lesson's two notebooks in a real kernel, as a student would, and grading the worked one."""

import asyncio
import os
import signal
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from nbclient import NotebookClient
from nbclient.util import run_sync
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from treebook.panels import STILL, WIDGET_VIEW
from treebook_grader.batch.jobs import Grader
from treebook_grader.batch.trusted import grade_trusted
from treebook_grader.building.notebooks import as_text, student_notebook, worked_notebook
from treebook_grader.building.proof import NOT_IN_THE_NOTEBOOK, error_in_cell
from treebook_grader.files import write_all
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.folders import PROSE
from treebook_grader.work import KERNEL

_TOO_EARLY = 'It fails before the exercises are done: put it under `if ready("name"):`.'
# Every notebook's first cell needs pandas. Collecting its objects at the end would take longer than a short lesson.
_WARM_UP = "exec('import atexit, gc, pandas; atexit.register(gc.freeze)', {})"


class Kernel:
    """A kernel for one notebook, in an empty `folder`. It starts at once, and boots while the caller works on."""

    def __init__(self) -> None:
        self._scratch = TemporaryDirectory()
        self.folder = Path(self._scratch.name, "notebook")
        self.folder.mkdir()
        client = NotebookClient(NotebookNode(), timeout=600, record_timing=False, store_widget_state=False)
        client.kernel_name, client.coalesce_streams = KERNEL["name"], True
        client.extra_arguments = [f"--IPKernelApp.code_to_run={_WARM_UP}"]
        if os.name == "posix":
            client.on_cell_start = _let_interrupt
            client.config.KernelManager.update(transport="ipc", ip=str(self.folder.with_name("kernel")))
        self._client, self._manager = client, client.create_kernel_manager()
        # A backend chosen for the calling process would stop the kernel from showing figures.
        environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
        client.start_new_kernel(cwd=str(self.folder), env=environment)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._manager.has_kernel:
            run_sync(self._manager.shutdown_kernel)(now=True)  # type: ignore[arg-type]
        self._scratch.cleanup()

    def execute(self, notebook: NotebookNode, allow_errors: bool = False) -> NotebookNode:
        """Run a notebook, and fill in outputs that are the same on every run. The kernel then ends."""
        metadata, client = notebook.metadata.copy(), self._client
        client.nb, client.allow_errors = notebook, allow_errors
        # Ctrl-C is still ours while it waits for the kernel here.
        client.start_new_kernel_client()
        client.execute()
        notebook.metadata = metadata
        for cell in (cell for cell in notebook.cells if "outputs" in cell):
            cell.outputs = [each for each in map(_without_widgets, cell.outputs) if each.get("data") != {}]
        return notebook


def _let_interrupt(**_: object) -> None:
    """Take Ctrl-C back from nbclient, which would end the kernel and then fail for want of it."""
    asyncio.get_running_loop().remove_signal_handler(signal.SIGINT)


def run_worked(
    key: AnswerKey, first: Sequence[str] = (), then_empty: bool = False, kernel: Kernel | None = None
) -> NotebookNode:
    """Run the code cells `first` and then the worked notebook, and return it. Raises AuthorError if a cell fails.

    With `then_empty` the student notebook must run too. It gets the same kernel, wiped, since a new one takes seconds.
    """
    notebook = worked_notebook(key)
    worked = [*map(new_code_cell, first), *notebook.cells]
    empty = [new_code_cell("get_ipython().reset()"), *student_notebook(key).cells] if then_empty else []
    notebook.cells = worked + empty
    with kernel or Kernel() as kernel:
        write_all(kernel.folder, key.kit_files)
        kernel.execute(notebook, allow_errors=True)
    for at, cell in enumerate(notebook.cells):
        for error in (output for output in cell.get("outputs", []) if output.output_type == "error"):
            remedy = NOT_IN_THE_NOTEBOOK if error.ename == "NameError" else "Fix that cell."
            problem = f"{error.ename}: {error.evalue[:200].rstrip('.')}."
            raise error_in_cell(key, cell.source, f"{problem} {remedy if at < len(worked) else _TOO_EARLY}")
    del notebook.cells[len(worked) :]
    return notebook


def require_full_marks(grader: Grader, key: AnswerKey, worked: NotebookNode) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, f"{key.stem}.ipynb")
        path.write_text(as_text(worked), encoding="utf-8")
        result = grade_trusted([path], grader)[0].result
    for each in (each for each in result.automatic if each.score < each.max_score):
        problem = f"Graded as a student's, {each.name} loses points. {each.message}"
        raise key.folder.error(PROSE, key.placed[each.name].line, problem)
    if result.status != "graded":
        raise key.folder.error(PROSE, None, f"The worked notebook cannot be graded. {result.reason}")


def _without_widgets(output: NotebookNode) -> NotebookNode:
    """A saved widget has no kernel behind it, so an explorer is left as its plain still picture."""
    data = output.get("data", {})
    if data.pop(WIDGET_VIEW, None) and not data.get("text/plain"):
        data.pop("text/plain", None)
    if STILL in data.get("text/html", ""):
        del data["text/html"]
    return output
