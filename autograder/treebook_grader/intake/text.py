"""Bytes to text."""

from charset_normalizer import from_bytes


def decode(data: bytes) -> str | None:
    """The text with Unix line ends, or None for bytes that are not text."""
    # Code and base64 look like noise to the detector, so it chooses among what editors write, at any noise.
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"], threshold=10).best()
    return None if match is None else str(match).replace("\r\n", "\n").replace("\r", "\n")
