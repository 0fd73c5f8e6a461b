"""File names made from ids that students may have chosen."""

import re
from collections import Counter
from collections.abc import Iterable
from hashlib import sha256

LONGEST_NAME_BYTES = 120
UNSAFE = re.compile(r'[<>:"/\\|?*~]|^[.\s-]|[.\s]$')
RESERVED_ON_WINDOWS = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)", re.IGNORECASE)


def safe_name(student_id: str) -> str:
    """One path component: the id itself when harmless, or else its harmless part and a hash of the whole."""
    is_harmless = (
        student_id.isprintable()
        and 0 < len(student_id.encode()) <= LONGEST_NAME_BYTES
        and not UNSAFE.search(student_id)
        and not RESERVED_ON_WINDOWS.match(student_id)
    )
    return student_id if is_harmless else _hashed(student_id)


def safe_names(student_ids: Iterable[str]) -> dict[str, str]:
    """The same for a whole class, in which `Ada` and `ada` must differ on disks that ignore case too."""
    names = {student_id: safe_name(student_id) for student_id in student_ids}
    counts = Counter(name.casefold() for name in names.values())
    return {each: name if counts[name.casefold()] == 1 else _hashed(each) for each, name in names.items()}


def _hashed(student_id: str) -> str:
    # No harmless id holds a tilde, so this is never another student's own name.
    readable = re.sub(r"\W+", "_", student_id)[:24]
    return f"{readable or '_'}~{sha256(student_id.encode(errors='surrogatepass')).hexdigest()[:12]}"
