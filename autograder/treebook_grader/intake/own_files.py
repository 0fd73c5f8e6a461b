"""The modules, notebooks and data that a student handed in beside the notebook, and that it may need."""

import json
import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import PurePosixPath

from treebook_grader.intake.entries import KIT_NAME, MEGABYTE, Unreadable
from treebook_grader.intake.inspection import Candidate
from treebook_grader.limits import Limits

# Any other file, such as a second notebook or a picture, comes along only if the work names it.
ALWAYS = {".py", ".csv", ".tsv", ".json", ".npy", ".npz", ".data", ".dat"}


def own_files(
    chosen: Candidate, candidates: Sequence[Candidate], limits: Limits
) -> tuple[dict[str, bytes], list[Candidate]]:
    """The files by path from the notebook's folder, and the candidates that they came from."""
    assert chosen.notebook
    waiting: dict[PurePosixPath, Candidate] = {}
    for each in sorted(candidates, key=lambda each: _distance(each, chosen)):
        if each.entry is not chosen.entry and not each.entry.is_folder:
            for place in _paths(each, chosen):
                waiting.setdefault(place, each)
    files: dict[str, bytes] = {}
    sources: list[Candidate] = []
    room = limits.own_files_mb * MEGABYTE
    text = "\n".join(cell.source for cell in chosen.notebook.cells)
    while waiting and len(files) < limits.own_files:
        named = (path for path in waiting if _is_named(path, text))
        path = next(named, None) or next((each for each in waiting if each.suffix.lower() in ALWAYS), None)
        if path is None:
            break
        source = waiting.pop(path)
        clashes = any(str(folder) in files for folder in path.parents) or any(
            name.startswith(f"{path}/") for name in files
        )
        if not clashes and (content := _content(source, room)) is not None:
            files[str(path)] = content
            sources.append(source)
            room -= len(content)
            if source.notebook:
                text += "\n".join(cell.source for cell in source.notebook.cells)
    return files, sources


def _distance(each: Candidate, chosen: Candidate) -> tuple:
    """Where two files would have one path, the nearer counts, and then the later."""
    return (
        each.handin is not chosen.handin,
        each.handin.attempt != chosen.handin.attempt,
        not each.place.is_relative_to(chosen.place.parent),
        datetime.max - each.handin.attempt,
        -each.handin.serial,
        len(each.place.parts),
    )


def _paths(each: Candidate, chosen: Candidate) -> list[PurePosixPath]:
    """A file outside the notebook's folder is put below it, so that no path leads out."""
    shared = next(folder for folder in chosen.place.parents if each.place.is_relative_to(folder))
    path = each.place.relative_to(shared)
    if not path.name or ".." in path.parts or KIT_NAME.fullmatch(path.parts[0].removesuffix(".py")):
        return []
    # Canvas and browsers number a file whose name they have seen before.
    as_written = re.sub(r"(?<=.)(?:-\d+| ?\(\d+\))(?=\.\w+$)", "", path.name)
    return [path.with_name(as_written), path] if each.handin.serial else [path]


def _is_named(path: PurePosixPath, text: str) -> bool:
    if path.suffix in (".py", ".ipynb"):
        return path.stem in text and bool(re.search(rf"\b{re.escape(path.stem)}\b", text))
    return path.name in text


def _content(source: Candidate, room: float) -> bytes | None:
    if source.notebook and not source.notebook.is_script:
        # Without outputs or ids, so that running it again does not change the submission's digest.
        unrun: dict[str, object] = {"outputs": [], "execution_count": None}
        cells = [
            {"cell_type": cell.kind, "source": cell.source, "metadata": {}}
            | (unrun if cell.kind == "code" else {})
            for cell in source.notebook.cells
        ]
        content = json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).encode()
        return content if len(content) <= room else None
    try:
        return source.entry.read() if source.entry.size <= room else None
    except Unreadable:
        return None
