"""Drop a notebook's outputs while it is read, so that a runaway print loop costs no memory."""

import re
from collections.abc import Iterator
from typing import IO

CHUNK = 1 << 20
# Inside a JSON string these quotes would be escaped, so this is always a key.
OUTPUTS_START = re.compile(rb'"(?:outputs|widgets)"\s{0,20}:\s{0,20}(?=[\[{])')
LONGEST_START = 64
UP_TO_A_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|"[^"]*+")*+')


def without_outputs(stream: IO[bytes]) -> Iterator[bytes]:
    """The notebook's JSON in pieces, with null for each cell's outputs and for the state of its widgets."""
    pending = b""
    while True:
        if start := OUTPUTS_START.search(pending):
            yield pending[: start.end()] + b"null"
            pending = _after_value(pending[start.end() :], stream)
        elif chunk := stream.read(CHUNK):
            yield pending[:-LONGEST_START]
            pending = pending[-LONGEST_START:] + chunk
        else:
            yield pending
            return


def _after_value(chunk: bytes, stream: IO[bytes]) -> bytes:
    """Reads past the list or object with which `chunk` starts, and returns what it read beyond."""
    depth, carried = 0, b""
    while chunk:
        chunk = carried + chunk
        # With escapes blanked out, every quote opens or closes a string.
        plain = chunk.replace(b"\\\\", b"__").replace(b'\\"', b"__")
        at = 0
        while (run := UP_TO_A_BRACKET.match(plain, at)) and plain[run.end() : run.end() + 1] not in b'"':
            at = run.end() + 1
            depth += 1 if plain[run.end()] in b"[{" else -1
            if not depth:
                return chunk[at:]
        is_in_string = run is not None and run.end() < len(plain)
        carried = b'"' * is_in_string + b"\\" * plain.endswith(b"\\")
        chunk = stream.read(CHUNK)
    return b""
