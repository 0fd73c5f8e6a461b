"""Finding the handed-out cells in a student's notebook, and laying out what is to be run."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property

from treebook_grader.imported.assignment import Slot
from treebook_grader.work import IGNORED, Cell

_FILLER = re.compile(r"YOUR \w+ HERE|raise NotImplementedError|^(?:import|from|%)")


@dataclass(frozen=True)
class Placed:
    """A cell of the student's, or a locked one in the author's words."""

    cell: Cell
    # The slot that it is, or that it was added to. None above the first.
    slot: int | None
    # Whether the student wrote any of it.
    is_own: bool = False
    # Whether it is the author's, and whether the student had deleted it.
    is_locked: bool = False
    is_restored: bool = False


@dataclass(frozen=True, eq=False)
class NotebookTemplate:
    """A notebook as students get it."""

    name: str
    slots: tuple[Slot, ...]

    def likeness(self, cells: Sequence[Cell], file_name: str) -> float:
        """Give the share of its text that the cells hold, and a quarter more each for its cells' ids and its name."""
        lines, labels = _lines(cells), {each.cell.label for each in self.slots} - {""}
        text = sum(map(len, self._lines & lines)) / sum(map(len, self._lines)) if self._lines else 0.25
        ids = len(labels & {cell.label for cell in cells}) / max(1, len(labels))
        is_named = self.name.removesuffix(".ipynb").casefold() in file_name.casefold()
        # Otter's first cell names the master, which tells this from another version of it.
        opened = {
            name for cell in cells for name in re.findall(r'otter\.Notebook\("(.+?\.ipynb)"', cell.source)
        }
        is_other = bool(opened) and self.name not in opened and not is_named
        return text + 0.25 * (max(ids, self.name in opened) + is_named - is_other)

    def answered(self, cells: Sequence[Cell]) -> int:
        """Count the slots at which the student has written something."""
        own = {each.slot for each in self.place(cells) if each.is_own}
        answers = sum(each.role == "answer" and at in own for at, each in enumerate(self.slots))
        return answers or int(any(at is None or self.slots[at].role != "header" for at in own))

    def place(self, cells: Sequence[Cell]) -> list[Placed]:
        """Give the cells in the student's order, with each locked one as the author wrote it, and none missing."""
        cells = [cell for cell in cells if cell.label != IGNORED]
        found = self._match(cells)
        placed, before, present = [], -1, set(found.values())
        for at, cell in enumerate(cells):
            has_content = bool(cell.source.strip() or cell.attachments)
            if at not in found:
                after = next((found[one] for one in range(at, len(cells)) if one in found), len(self.slots))
                is_own = has_content and cell.digest not in self._digests
                placed.append(Placed(cell, self._added_to(before, after, present), is_own))
                continue
            given = self.slots[before := found[at]]
            if given.role == "locked":
                placed.append(Placed(given.cell, before, is_locked=True))
            else:
                # nbgrader gives a cell its type back.
                kind = given.cell.kind if given.cell.label else cell.kind
                placed.append(
                    Placed(replace(cell, kind=kind), before, has_content and cell.digest != given.cell.digest)
                )
        for slot, given in enumerate(self.slots):
            if given.role == "locked" and slot not in present:
                above = [at for at, each in enumerate(placed) if each.slot is not None and each.slot < slot]
                placed.insert(
                    max(above, default=-1) + 1, Placed(given.cell, slot, is_locked=True, is_restored=True)
                )
        return placed

    def _match(self, cells: Sequence[Cell]) -> dict[int, int]:
        """Give the slot of each cell that is one, by position: by its grade_id, by its id, and then by its text."""
        slots = dict(enumerate(self.slots))
        labels = {cell.label: at for at, cell in enumerate(cells) if cell.label}
        ids = {cell.id: at for at, cell in enumerate(cells) if cell.id and not cell.label}
        found = {
            ids[one.cell.id]: at
            for at, one in slots.items()
            if one.role == "answer" and one.cell.id in ids and one.cell.label not in labels
        }
        found |= {labels[one.cell.label]: at for at, one in slots.items() if one.cell.label in labels}
        known = set(found.values())
        theirs = [found.get(at, cell.digest) for at, cell in enumerate(cells)]
        ours = [at if at in known else one.cell.digest for at, one in slots.items()]
        for start, first, size in SequenceMatcher(None, theirs, ours, autojunk=False).get_matching_blocks():
            found |= {start + step: first + step for step in range(size)}
        return found

    def _added_to(self, before: int, after: int, present: set[int]) -> int | None:
        """Give the slot of an unknown cell between two known ones: a missing answer, or else an answer beside it."""
        missing = [at for at in range(before + 1, after) if at not in present]
        beside = [at for at in (*missing, before, after) if 0 <= at < len(self.slots)]
        return next((at for at in beside if self.slots[at].role == "answer"), before if before >= 0 else None)

    @cached_property
    def _lines(self) -> set[str]:
        return _lines([each.cell for each in self.slots if each.role != "header"])

    @cached_property
    def _digests(self) -> set[str]:
        return {each.cell.digest for each in self.slots}


def _lines(cells: Sequence[Cell]) -> set[str]:
    """Give the lines that say something, without spaces, and cut so that no pasted picture outweighs them."""
    lines = (line for cell in cells for line in cell.source.splitlines() if not _FILLER.search(line))
    return {"".join(line.split())[:80] for line in lines} - {""}
