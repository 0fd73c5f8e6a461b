"""Choosing the slow libraries that a launcher imports before it starts a notebook's worker."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from treebook_grader.running.cell_records import CellToRun

# Each is imported once a notebook has the word that calls for it.
_PRELOADED_FOR = {
    "scipy": "scipy.special",
    "stats": "scipy.stats",
    "sklearn": "sklearn.tree",
    **{name: name for name in ("sklearn.ensemble", "sklearn.impute", "sklearn.inspection")},
}


def worth_preloading(code: str) -> list[str]:
    return [module for word, module in _PRELOADED_FOR.items() if word in code]


def libraries_for(cells: Sequence["CellToRun"]) -> list[str]:
    """Name the slow libraries that the cells may import. A given function that no cell names imports none."""
    code = "\n".join(cell.text for cell in cells)
    for cell in (cell for cell in cells if cell.role == "given"):
        defined = re.findall(r"(?m)^(?:def (\w+)|\S)", cell.text)
        if all(name and len(re.findall(rf"{name}\b", code)) == 1 for name in defined):
            code = code.replace(cell.text, "")
    return worth_preloading(code)
