"""Bytes to text."""

from charset_normalizer import from_bytes

# Windows' Western code page comes last: valid UTF-8 can always be misread as it.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def decode(data: bytes) -> str:
    """The text, or a null character for bytes that are not text."""
    # Code and base64 look like noise to the library, so no amount of noise may rule an encoding out.
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=100, preemptive_behaviour=False)
    return next((str(each) for each in sorted(matches, key=lambda each: each.encoding == "cp1252")), "\0")
