"""Bytes to text."""

import chardet

# What editors and spreadsheets save. With fewer to choose from, one accent in a short file is read better.
UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32")
WINDOWS = ("cp874", "cp932", "cp949", "big5", "gb18030", *(f"cp{page}" for page in range(1250, 1259)))
ENCODINGS = (*UNICODE, *WINDOWS, "iso8859-9", "mac-roman")


def decode(data: bytes) -> str:
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)
    return data.decode(found["encoding"] or "utf-8", errors="replace")
