"""Read a notebook, or its .py export, into cells. Nothing is validated that grading does not need."""

import json
import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any

from treebook_grader.intake.entries import LARGEST_READ_MB, MEGABYTE, Entry, Unreadable, decode
from treebook_grader.limits import Limits
from treebook_grader.work import IGNORED, NOTEBOOK_FORMAT, Cell

# What a file is that starts so.
OTHER_FORMATS = {
    rb"%PDF": "a PDF",
    rb"PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf": "an office document or an archive",
    rb"\x89PNG|\xff\xd8\xff": "a picture",
    rb"Rar!": "a RAR archive (only zip archives are opened)",
    rb"7z\xbc\xaf|\x1f\x8b": "a 7z or gzip archive (only zip archives are opened)",
    rb"version https://git-lfs": "a Git LFS pointer",
    rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype|html|head|body|p|div|meta)\b": "a web page",
}
# Of a cell's outputs only the panels of `check` are kept, within these limits.
LONGEST_PANEL, MOST_PANELS = 100_000, 50
# Inside a JSON string these quotes would be escaped, so this is always a key.
OUTPUTS_START, LONGEST_START = re.compile(rb'"(?:outputs|widgets)"\s{0,20}:\s{0,20}(?=[\[{])'), 64
UP_TO_A_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|"[^"]*+")*+')
# Also a notebook with a line or two above it, which is damaged and no script.
JSON_START = re.compile(r'\s*[{\[]|(?:.*\n){1,3}\{\s*"cells"')
CONFLICT_START, CONFLICT_END = (re.compile(f"^{sign}{{7}}(?: |$)", re.MULTILINE) for sign in "<>")


@dataclass(frozen=True)
class Notebook:
    cells: tuple[Cell, ...]
    # The lesson that the metadata names, which may be stale.
    stamp: str = ""
    is_json: bool = False
    python: str = ""


def read_bounded(entry: Entry, limits: Limits) -> bytes:
    """Return the file's bytes. A large one loses its outputs, so that a runaway print loop costs no memory."""
    if entry.size > limits.notebook_mb * MEGABYTE:
        raise Unreadable(
            f"The file is {entry.size / MEGABYTE:.1f} MB, over the limit of {limits.notebook_mb:g} MB "
            "(notebook_mb). Clearing its outputs makes a notebook small."
        )
    if entry.size <= 4 * MEGABYTE:
        return entry.read()
    is_json = entry.head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    kept = bytearray()
    with entry.open() as stream:
        for piece in without_outputs(stream) if is_json else iter(lambda: stream.read(MEGABYTE), b""):
            kept += piece
            if len(kept) > LARGEST_READ_MB * MEGABYTE:
                raise Unreadable(f"Even without outputs, the file is over the limit of {LARGEST_READ_MB} MB.")
    return bytes(kept)


def without_outputs(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield the notebook's JSON in pieces, with null for its widgets' state and for all outputs but checks'."""
    pending = b""
    while True:
        if start := OUTPUTS_START.search(pending):
            yield pending[: start.end()]
            value, pending = _read_value(pending[start.end() :], stream)
            yield value if b"treebook-" in value else b"null"
        elif chunk := stream.read(MEGABYTE):
            yield pending[:-LONGEST_START]
            pending = pending[-LONGEST_START:] + chunk
        else:
            yield pending
            return


def _read_value(chunk: bytes, stream: IO[bytes]) -> tuple[bytes, bytes]:
    """Return the list or object with which `chunk` starts, or nothing if it is long, and what was read beyond."""
    depth, carried, read = 0, b"", b""
    while chunk:
        is_short = len(read) <= LONGEST_PANEL
        read += chunk if is_short else b""
        chunk = carried + chunk
        # With escapes blanked out, every quote opens or closes a string.
        plain = chunk.replace(b"\\\\", b"__").replace(b'\\"', b"__")
        at = 0
        while (run := UP_TO_A_BRACKET.match(plain, at)) and plain[run.end() : run.end() + 1] not in b'"':
            at = run.end() + 1
            depth += 1 if plain[run.end()] in b"[{" else -1
            if not depth:
                value = read[: len(read) - len(chunk[at:])]
                return value if is_short and len(value) <= LONGEST_PANEL else b"", chunk[at:]
        is_in_string = run is not None and run.end() < len(plain)
        carried = (b'"' if is_in_string else b"") + (b"\\" if plain.endswith(b"\\") else b"")
        chunk = stream.read(MEGABYTE)
    return b"", b""


def other_format(head: bytes) -> str:
    """Say what a file that starts so is, if it is known not to be a notebook."""
    kinds = (kind for start, kind in OTHER_FORMATS.items() if re.match(start, head))
    return next((f"The file is {kind}, not a notebook." for kind in kinds), "")


def parse(data: bytes) -> Notebook:
    """Return the cells of a notebook or a script. Raises Unreadable with the cause."""
    if cause := other_format(data):
        raise Unreadable(cause)
    text = decode(data)
    if "\0" in text:
        raise Unreadable("The file holds binary data, not a notebook.")
    if not text.strip():
        raise Unreadable("The file is empty.")
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    _refuse_conflicts(text)
    if not JSON_START.match(text):
        # This loads the kit and jupytext, which a class of notebooks never needs.
        from treebook_grader.intake.scripts import script_cells

        return Notebook(script_cells(text))
    document = _load_json(text)
    ours, language = (_field(document.get("metadata"), key, {}) for key in ("treebook", "language_info"))
    if (format := _field(ours, "format", 0)) > NOTEBOOK_FORMAT:
        raise Unreadable(f"The notebook is in format {format}, of a newer treebook. Upgrade to grade it.")
    python = re.match(r"[23]\.[0-9]{1,3}(?:\.[0-9]{1,3})?", _field(language, "version", ""))
    cells = tuple(map(_cell, document["cells"]))
    return Notebook(cells, _field(ours, "lesson", ""), is_json=True, python=python[0] if python else "")


def unrun_notebook(cells: Sequence[Cell]) -> bytes:
    """Return a notebook without outputs or ids, so that running it again does not change a submission's digest."""
    unrun: dict[str, dict] = {"code": {"outputs": [], "execution_count": None}}
    nodes = [{"cell_type": c.kind, "source": c.source, "metadata": {}} | unrun.get(c.kind, {}) for c in cells]
    return json.dumps({"cells": nodes, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).encode()


def _refuse_conflicts(text: str) -> None:
    if "<<<<<<<" in text and CONFLICT_START.search(text) and CONFLICT_END.search(text):
        raise Unreadable("The file holds the markers of an unresolved merge conflict (<<<<<<<).")


def _load_json(text: str) -> Any:
    try:
        document = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        if error.msg.startswith("Unterminated") or re.fullmatch(r"[\w\\.+-]*\s*", text[error.pos :]):
            cause = "The notebook is cut off (truncated): it was not saved or uploaded completely."
            raise Unreadable(cause) from error
        raise Unreadable(f"The notebook is damaged: it is not valid JSON at line {error.lineno}.") from error
    except (ValueError, RecursionError) as error:
        raise Unreadable("The notebook is damaged: its JSON cannot be read.") from error
    match document:
        case {"cells": list()}:
            return document
        case {"worksheets": _}:
            raise Unreadable("The notebook is in the old format 3. Open it in Jupyter, and save it again.")
    raise Unreadable("The file is JSON, but not a notebook: it has no cells.")


def _field(value: Any, key: str, default: Any) -> Any:
    """Return what an object has under a key, if that has the type of the default. Editors write all sorts."""
    found = value.get(key) if isinstance(value, dict) else None
    return found if isinstance(found, type(default)) else default


def _cell(raw: Any) -> Cell:
    if (kind := _field(raw, "cell_type", "")) not in ("code", "markdown", "raw"):
        raise Unreadable("The notebook is damaged: one of its cells has no known type.")
    source, metadata = _text(raw.get("source") or ""), raw.get("metadata")
    if kind == "code":
        _refuse_conflicts(source)  # Notebook-aware merge tools put the markers inside cells.
    id, label = _field(raw, "id", "") or _field(metadata, "id", ""), ""  # Colab keeps it in the metadata.
    match metadata:
        case {"nbgrader": {"grade_id": str(grade_id)}}:
            label = _text(grade_id)
        case {"otter": {"ignore": True}}:
            label = IGNORED
        case {"tags": list(tags)} if IGNORED in tags:
            label = IGNORED
    return Cell(kind, source, _text(id), _pictures(raw), _panels(raw) if raw.get("outputs") else "", label)


def _panels(cell: Any) -> str:
    """Join the plain text of the panels among a cell's outputs, with a form feed between two."""
    shown = (_field(output, "data", {}).get("text/plain") for output in _field(cell, "outputs", []))
    texts = (_text(map(str, each) if isinstance(each, list) else str(each)) for each in shown if each)
    panels = [text for text in texts if text.startswith(("✓", "✗", "○")) and len(text) <= LONGEST_PANEL]
    return "\f".join(panels[-MOST_PANELS:])


def _pictures(cell: Any) -> dict[str, str]:
    """Return data URLs that hold nothing but a picture's type and base64."""
    pictures = {}
    for name, bundle in _field(cell, "attachments", {}).items():
        for kind, content in bundle.items() if isinstance(bundle, dict) else ():
            if re.fullmatch(r"image/[a-z0-9.+-]+", kind) and isinstance(content, str | list):
                text = _text(content)
                is_plain_svg = text.lstrip().startswith("<")
                encoded = b64encode(text.encode()).decode() if is_plain_svg else "".join(text.split())
                if re.fullmatch(r"[A-Za-z0-9+/=]+", encoded):
                    pictures[_text(name)] = f"data:{kind};base64,{encoded}"
    return pictures


def _text(lines: Any) -> str:
    try:
        text = lines if isinstance(lines, str) else "".join(lines)
    except TypeError as error:
        raise Unreadable("The notebook is damaged: one of its cells does not hold text.") from error
    # JSON can spell half of a surrogate pair, which no file could later be written with.
    return text.replace("\r\n", "\n").encode(errors="replace").decode()
