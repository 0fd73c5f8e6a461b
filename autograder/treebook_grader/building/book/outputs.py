"""Running a lesson for the book, and keeping what its cells show until its code changes."""

import base64
import io
import json
import shutil
from collections.abc import Callable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

import matplotlib
from PIL import Image

from treebook_grader.building.book import frames
from treebook_grader.building.book.prose import to_html
from treebook_grader.building.kit import data_files, kit_files
from treebook_grader.building.trial_runs import run_worked
from treebook_grader.digests import repr_digest
from treebook_grader.files import write
from treebook_grader.lessons.answer_key import AnswerKey

Output = dict[str, Any]
# Each code cell's source, with what it shows.
CellOutputs = list[tuple[str, list[Output]]]

FIGURES = "figures"
_LIST = "outputs.json"


def figures_folder(key: AnswerKey, site: Path) -> Path:
    """Give the folder for a lesson's outputs. Its name changes with whatever can change them, but not with prose."""
    code = [cell.source for cell in key.edition.cells if cell.kind == "code"]
    code += [part.text for part in key.parts if part.role == "code"]
    files = {name: content for name, content in kit_files([key]).items() if name.endswith(".py")}
    builders = [Path(path).read_bytes() for path in (__file__, frames.__file__)]
    facts = (code, key.module_text, files, key.folder.student_files, sorted(data_files().items()), builders)
    return site / FIGURES / key.stem / repr_digest((facts, matplotlib.__version__), 8)


def outputs_of(key: AnswerKey, folder: Path, announce: Callable[[str], None]) -> CellOutputs:
    """Return what the lesson's cells show. It is run, and its pictures are written, unless `folder` has them."""
    if not (folder / _LIST).exists():
        announce(key.stem)
        shutil.rmtree(folder.parent, ignore_errors=True)
        folder.mkdir(parents=True)
        setup = f"__import__('importlib').import_module({frames.__name__!r}).record_into({str(folder.resolve())!r})"
        cells = [cell for cell in run_worked(key, [setup]).cells[1:] if cell.cell_type == "code"]
        write(
            folder / _LIST, json.dumps([(cell.source, list(_shown(cell.outputs, folder))) for cell in cells])
        )
    return json.loads((folder / _LIST).read_bytes())


def _shown(outputs: list[Any], folder: Path) -> Iterator[Output]:
    address = "/".join(folder.parts[-3:])
    for output in outputs:
        data = output.get("data", {})
        text = data.get("text/plain", output.get("text", ""))
        if explorer := data.get(frames.EXPLORER):
            yield _picture(folder, address, *explorer.pop("first")) | {
                "explorer": {**explorer, "folder": address}
            }
        elif encoded := data.get("image/png") or data.get("image/jpeg"):
            name = f"{sha256(encoded.encode()).hexdigest()[:16]}.webp"
            Image.open(io.BytesIO(base64.b64decode(encoded))).save(folder / name, lossless=True)
            yield _picture(folder, address, name, "" if text.startswith("<") else text)
        # Neither a warning, which names files on this computer, nor one of the kit's panels.
        elif output.get("name") != "stderr" and 'class="treebook-' not in data.get("text/html", ""):
            markdown = data.get("text/markdown") or data.get("text/latex", "")
            markup = data.get("text/html") or data.get("image/svg+xml") or to_html(markdown)
            yield {"markup": markup} if markup else {"text": text}


def _picture(folder: Path, address: str, name: str, words: str) -> Output:
    with Image.open(folder / name) as picture:
        size = [round(pixels * 100 / frames.DPI) for pixels in picture.size]
    return {"picture": f"{address}/{name}", "alt": words, "size": size}
