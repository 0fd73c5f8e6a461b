"""File names made from ids that students may have chosen."""

import re
from collections import Counter
from collections.abc import Iterable
from hashlib import sha256

from pathvalidate import is_valid_filename

LONGEST_NAME_BYTES = 120
# Legal, but hidden, or read as an option or a home folder.
AWKWARD = re.compile(r"~|^[.\s-]|[.\s]$")


def safe_names(student_ids: Iterable[str]) -> dict[str, str]:
    """Return a path component for each id: itself if harmless, or else its harmless part and a hash of the whole."""
    names = {id: id if _is_harmless(id) else _hashed(id) for id in student_ids}
    # `Ada` and `ada` must differ on disks that ignore case too.
    counts = Counter(name.casefold() for name in names.values())
    return {id: name if counts[name.casefold()] == 1 else _hashed(id) for id, name in names.items()}


def _is_harmless(student_id: str) -> bool:
    if not student_id.isprintable() or AWKWARD.search(student_id):
        return False
    return is_valid_filename(student_id, "universal", max_len=LONGEST_NAME_BYTES, fs_encoding="utf-8")


def _hashed(student_id: str) -> str:
    # No harmless id holds a tilde, so this is never another student's own name.
    readable = re.sub(r"\W+", "_", student_id)[:24]
    return f"{readable or '_'}~{sha256(student_id.encode(errors='surrogatepass')).hexdigest()[:12]}"
