"""Running one of our own notebooks in a real kernel, and keeping outputs that are the same on every run."""

import os
import tempfile
from pathlib import Path

from nbclient import NotebookClient
from nbformat import NotebookNode

_LIVE_WIDGET = "application/vnd.jupyter.widget-view+json"


def execute(notebook: NotebookNode, folder: Path | None = None, allow_errors: bool = False) -> NotebookNode:
    """Fill in the outputs."""
    # A backend chosen for the calling process would stop the kernel from showing figures.
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    metadata = notebook.metadata.copy()
    with tempfile.TemporaryDirectory() as scratch:
        client = NotebookClient(notebook, timeout=600, record_timing=False, store_widget_state=False)
        client.allow_errors = allow_errors
        client.coalesce_streams = True
        if os.name == "posix":
            client.config.KernelManager.update(transport="ipc", ip=str(Path(scratch) / "kernel"))
        client.execute(cwd=str(folder or scratch), env=environment)
    notebook.metadata = metadata
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            # A saved widget has no kernel behind it, so its still picture is shown instead.
            output.get("data", {}).pop(_LIVE_WIDGET, None)
    return notebook
