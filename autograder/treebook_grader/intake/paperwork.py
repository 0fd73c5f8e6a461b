"""Tell, from a name and a first few bytes, what may be work from what only lies beside it."""

import re

from treebook_grader.intake.entries import Entry, Unreadable

PAPERWORK_NAMES = {"index.html", "Makefile", "LICENSE", "README", "__zip_filename__", "nbgrader_config.py"}
PAPERWORK_SUFFIXES = {
    *(".md", ".txt", ".json", ".yml", ".yaml", ".toml", ".cfg", ".ini", ".lock", ".log", ".db", ".otter"),
    *(".csv", ".tsv", ".xls", ".xlsx", ".pyc"),
}
NOTEBOOK_START = re.compile(rb'[^{\w]{0,100}\{.*"(?:cells|nbformat|worksheets|kernelspec)"', re.DOTALL)


def is_paperwork(entry: Entry) -> bool:
    """A README, a roster, a receipt: lying loose in a class's folder, it is nobody's submission."""
    return not entry.is_folder and has_paperwork_name(entry) and not may_be_work(entry)


def has_paperwork_name(entry: Entry) -> bool:
    return entry.name in PAPERWORK_NAMES or entry.suffix in PAPERWORK_SUFFIXES


def may_be_work(entry: Entry) -> bool:
    if entry.name in PAPERWORK_NAMES:
        return False
    if re.search(r"(?i)\.(?:ipynb|py)(?:\.txt|\.json)?$", entry.name):
        return True
    try:
        head = entry.read(4096).replace(b"\0", b"")  # Enough to see through UTF-16.
    except Unreadable:
        return False
    is_script = entry.suffix in ("", ".txt") and re.search(
        rb"(?m)^(?:def \w+\(|from treebook |# %%|# In\[)", head
    )
    return bool(is_script or NOTEBOOK_START.match(head))
