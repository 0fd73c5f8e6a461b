"""Bytes to text."""

import chardet

# What editors and spreadsheets save. With fewer to choose from, one accent in a short file is read better.
UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32")
WINDOWS = ("cp874", "cp932", "cp949", "big5", "gb18030", *(f"cp{page}" for page in range(1250, 1259)))
# With ASCII among them, most files are settled at once, and not by statistics.
ENCODINGS = ("ascii", *UNICODE, *WINDOWS, "iso8859-9", "mac-roman")


def decode(data: bytes) -> tuple[str, str]:
    """The text, and the name of its encoding if that is a guess: nothing in a file says which code page it is in."""
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)
    encoding = found["encoding"] or "utf-8"
    text = data.decode(encoding, errors="replace")
    return text, "" if text.isascii() or encoding.lower() in UNICODE else encoding
