"""Recognising a known text by its words alone, whatever a formatter or an export has done to the rest."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import chain

# So many words in a row are not shared by chance.
WORD_RUN = 5
_WORD = re.compile(
    r"[A-Za-z0-9+/=]{80,}"  # Embedded data is one word.
    r"|(?P<item>\d\d?\\?\.(?!\S))"  # Formatters renumber lists, so this is no word.
    r"|[\u3040-\u9fff]{1,2}"  # Chinese and Japanese have no spaces, so two characters stand for a word.
    r"|(?P<number>\d*\.?\d+)|[^\W_\d]+(?:['\u2019][^\W_\d]+)?"
)

Token = tuple[str, re.Match[str]]
Words = tuple[str, ...]


def words(text: str) -> list[Token]:
    """Return each word or number in one spelling, with where it stands. `4` and `4.0` are the same."""
    return [
        (f"{float(word[0]):.12g}" if word["number"] else word[0].casefold().replace("\u2019", "'"), word)
        for word in _WORD.finditer(text)
        if not word["item"]
    ]


@lru_cache(maxsize=8192)
def spelled(text: str) -> Words:
    """Return the words alone. A class shares most of its lines, so each is spelled once."""
    if "\n" in text:
        return tuple(chain.from_iterable(map(spelled, text.split("\n"))))
    return tuple(word for word, _ in words(text))


def blocks(text: str) -> set[Words]:
    """Return the words of each line and of each paragraph. One or the other survives any reformatting."""
    return set(map(spelled, [*text.split("\n"), *re.split(r"\n\s*\n", text)])) - {()}


class KnownText:
    """Some texts, indexed so that their lines can be told from other lines."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.wholes = set(map(spelled, texts)) - {()}
        self.blocks = {block for text in texts for block in blocks(text)}
        self.lines = {line.strip() for text in texts for line in text.split("\n")}
        self._runs = {run for whole in self.wholes for run in _runs(whole)}
        self._between = {run[:2] + run[3:]: run[2] for run in sorted(self._runs)}

    # Students who use the same editor have the same reformatted cells.
    @lru_cache(maxsize=1024)  # noqa: B019
    def known_lines(self, text: str) -> list[bool]:
        """Say of each line whether all its words are known. A line without words goes with its paragraph."""
        lines = [spelled(line) for line in text.split("\n")]
        stream = self._respelled(list(chain.from_iterable(lines)))
        starts = [at for at, run in enumerate(_runs(stream)) if run in self._runs]
        covered = set().union(*(range(at, at + WORD_RUN) for at in starts))
        # A few words can agree by chance, so a short line must be as typed unless known text is around it.
        is_loose = bool(covered) or tuple(stream) in self.blocks
        known: list[bool] = []
        start, in_paragraph = 0, False
        for number, (line, typed) in enumerate(zip(lines, text.split("\n"), strict=True), 1):
            in_paragraph = bool(line or (in_paragraph and typed.strip()))
            if line:
                is_known = line in self.blocks if is_loose else typed.strip() in self.lines
                is_known |= covered.issuperset(range(start, start + len(line)))
                known += [is_known] * (number - len(known))
            elif in_paragraph:
                known.append(known[-1])
            start += len(line)
        return known + [bool(known and known[-1])] * (len(lines) - len(known))

    def holds(self, text: str) -> bool:
        return spelled(text) in self.wholes or all(self.known_lines(text))

    def removed_from(self, text: str) -> str:
        """Return the other lines. A changed line is kept whole, unless words were only added to its end."""
        pairs = zip(text.split("\n"), self.known_lines(text), strict=True)
        kept = (self._addition(line) for line, is_known in pairs if not (is_known and line.strip()))
        return "\n".join(kept).strip("\n")

    def _addition(self, line: str) -> str:
        found = words(line)[:200]
        start = tuple(word for word, _ in found)
        end = next((end for end in range(len(start) - 1, WORD_RUN, -1) if start[:end] in self.blocks), 0)
        return re.sub(r"^[^\w\s]*\s*", "", line[found[end - 1][1].end() :]) if end else line

    def _respelled(self, stream: list[str]) -> list[str]:
        """Undo the work of a spelling checker: a word that is nearly the known one between its neighbours."""
        for at, run in enumerate(list(_runs(stream))):
            known = run[2] if run in self._runs else self._between.get(run[:2] + run[3:], run[2])
            if known != run[2] and known.isalpha() and SequenceMatcher(None, known, run[2]).ratio() > 0.7:
                stream[at + 2] = known
        return stream


def _runs(stream: Sequence[str]) -> Iterable[Words]:
    return zip(*(stream[step:] for step in range(WORD_RUN)), strict=False)
