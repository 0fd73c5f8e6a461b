"""Ids and names: when two spellings are one, where an id stands in a file's name, and file names made of ids."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from itertools import combinations_with_replacement

from pathvalidate import FileNameValidator

WORD = re.compile(r"[^\W_]+")
# What may stand beside an id without making it somebody else's, as "marie" does with "ann".
VERSION_WORD = re.compile(
    r"(?i)(?:v|hw|homework|week|lab|lesson|assignment|copy|new|final|late|fixed|corrected|updated|revised"
    r"|again|resub\w*|redo|attempt|version)\d*|\d{1,2}"
)
MOST_WORDS, MOST_WORDS_IN_AN_ID = 24, 7
LONGEST_NAME_BYTES = 120
_FILE_NAMES = FileNameValidator(max_len=LONGEST_NAME_BYTES, fs_encoding="utf-8", platform="universal")
# Legal, but hidden, or read as an option or a home folder.
AWKWARD = re.compile(r"~|^[.\s-]|[.\s]$")


@lru_cache(maxsize=65536)
def normal_id(text: str) -> str:
    """Return the id without case, leading zeros, or the # and ' that keep zeros in a spreadsheet."""
    text = unicodedata.normalize("NFKC", text).strip().lstrip("#'").casefold()
    return (text.lstrip("0") or "0") if text.isdigit() else text


def id_forms(text: str) -> list[str]:
    """Return the normal id, and after it the login that an email address starts with."""
    normal = normal_id(text)
    return list(dict.fromkeys(filter(None, [normal, normal_id(normal.partition("@")[0])])))


@lru_cache(maxsize=65536)
def squash(text: str) -> str:
    """Return the letters and digits, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def name_words(name: str) -> list[str]:
    return [word for word in map(squash, re.split(r"[\s,._-]+", name)) if word]


def name_forms(name: str) -> list[str]:
    """Return the name's words joined in order and sorted. Look these up among the `name_spellings`."""
    words = name_words(name)
    return ["".join(words), "".join(sorted(words))]


def name_spellings(name: str) -> set[str]:
    """Return the name starting at each of its words, so that "Quill, Ada" is also "adaquill"."""
    words = name_words(name)[:8]
    return {*name_forms(name), *("".join(words[at:] + words[:at]) for at in range(len(words)))} - {""}


@dataclass(frozen=True)
class Span:
    """Neighbouring words of a file's name, with the separators between them."""

    text: str
    # How many words stand before it and after it.
    before: int
    after: int
    # Those of them that could make the file somebody else's.
    rest: tuple[str, ...]

    @property
    def places(self) -> set[int]:
        """Its place among the words, counted from each end."""
        return {self.before, -1 - self.after}

    def is_within(self, other: "Span") -> bool:
        return self != other and other.before <= self.before and other.after <= self.after


def spans(name: str) -> Iterator[Span]:
    """Yield each part of a name that could be an id, which may itself hold separators."""
    words = list(WORD.finditer(name))[:MOST_WORDS]
    telling = {at: word[0] for at, word in enumerate(words) if not VERSION_WORD.fullmatch(word[0])}
    for first, last in combinations_with_replacement(range(len(words)), 2):
        if last - first < MOST_WORDS_IN_AN_ID and (first < last or first in telling):
            rest = tuple(word for at, word in telling.items() if not first <= at <= last)
            yield Span(name[words[first].start() : words[last].end()], first, len(words) - last - 1, rest)


def safe_names(student_ids: Iterable[str]) -> dict[str, str]:
    """Return a path component for each id: itself if harmless, or else its harmless part and a hash of the whole."""
    names = {id: id if _is_harmless(id) else _hashed(id) for id in student_ids}
    # `Ada` and `ada` must differ on disks that ignore case too.
    counts = Counter(name.casefold() for name in names.values())
    return {id: name if counts[name.casefold()] == 1 else _hashed(id) for id, name in names.items()}


def _is_harmless(student_id: str) -> bool:
    if not student_id.isprintable() or AWKWARD.search(student_id):
        return False
    return _FILE_NAMES.is_valid(student_id)


def _hashed(student_id: str) -> str:
    # No harmless id holds a tilde, so this is never another student's own name.
    readable = re.sub(r"\W+", "_", student_id)[:24]
    return f"{readable or '_'}~{sha256(student_id.encode(errors='surrogatepass')).hexdigest()[:12]}"
