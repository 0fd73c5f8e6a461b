"""What was handed out. A lesson can be edited afterwards, and notebooks of the earlier edition still come in."""

import ast
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from treebook.checking.parsing import defined_in, parse
from treebook.checking.statements import Statement, bound_by
from treebook.own_numbers import ID
from treebook_grader.digests import repr_digest
from treebook_grader.errors import UserError
from treebook_grader.lessons.opening import CLOSING_ID, imports_of, is_opening
from treebook_grader.lessons.upgrades import upgraded_edition
from treebook_grader.work import NOTEBOOK_FORMAT, Cell


@dataclass(frozen=True, eq=False)
class Edition:
    """A lesson's notebook as it was handed out.

    An exercise's answer cell has the id `<name>_answer`, and its check cell the id `<name>`.
    A question that a person marks has the id `<name>_question`, and the cell to answer in `<name>`.
    """

    stem: str
    cells: tuple[Cell, ...]
    # The author's points for each exercise that it had.
    points: dict[str, float]
    # A digest of each exercise's answer at the time.
    answers: dict[str, str]
    format: int = NOTEBOOK_FORMAT
    # Whether those points hold even after the author has changed them.
    keeps_points: bool = False
    # Whether an earlier release wrote it. This is found on loading, and not stored.
    is_outdated: bool = False

    @cached_property
    def digest(self) -> str:
        return repr_digest(([cell.digest for cell in self.cells], self.points))

    @cached_property
    def setup(self) -> list[Cell]:
        """The given cells that bind names: imports, data and helpers."""
        given = [cell for cell in self._given_code if _binds_names(cell.source) and cell.id != CLOSING_ID]
        # The grader has its own set-up cell, and needs only the lesson's imports from this one.
        imports = [imports_of(cell) for cell in given if is_opening(cell)]
        return [Cell("code", text) for text in imports if text] + given

    @cached_property
    def display(self) -> set[str]:
        """Digests of the given cells that only show something."""
        return {cell.digest for cell in self._given_code if cell not in self.setup}

    @cached_property
    def left_by_displays(self) -> set[str]:
        """The names that only those cells bind."""
        displays = [cell.source for cell in self._given_code if cell.digest in self.display]
        return bound_by(*displays) - bound_by(*(cell.source for cell in self.setup)) - self.points.keys()

    @cached_property
    def cell_digests(self) -> frozenset[str]:
        return frozenset(cell.digest for cell in self.cells)

    @cached_property
    def paragraphs(self) -> set[str]:
        return _paragraphs(self.cells)

    def cell(self, id: str) -> Cell | None:
        return next((cell for cell in self.cells if cell.id == id), None)

    def prose_above(self, name: str) -> str:
        """What the nearest prose above an exercise says of it: all from its last heading on."""
        ids = [cell.id for cell in self.cells]
        earlier = self.cells[: ids.index(f"{name}_answer")] if f"{name}_answer" in ids else ()
        lines = next((cell.source for cell in reversed(earlier) if cell.kind == "markdown"), "").split("\n")
        start = max((at for at, line in enumerate(lines) if line.startswith("#")), default=0)
        return "\n".join(lines[start:])

    def statement(self, name: str) -> str:
        """What an exercise asks: a function's signature and docstring, or else the prose above it."""
        stub = self.cell(f"{name}_answer")
        if stub and isinstance(function := ast.parse(stub.source).body[0], ast.FunctionDef):
            parameters = [parameter.arg for parameter in function.args.args]
            return f"{parameters} {' '.join((ast.get_docstring(function) or '').split())}"
        return " ".join(self.prose_above(name).split())

    def is_left_out(self, name: str, cells: Sequence[Cell]) -> bool:
        """Whether these cells hold most of the edition, but neither an exercise's check nor its statement."""
        kept, statement = _paragraphs(cells), _paragraphs([Cell("markdown", self.prose_above(name))])
        is_checked = any(re.search(rf"""["']{name}["']""", cell.source) for cell in cells)
        has_most = 2 * len(kept & self.paragraphs) > len(self.paragraphs)
        return has_most and not is_checked and not statement <= kept

    def as_json(self) -> str:
        cells = [[cell.kind, cell.source, cell.id] for cell in self.cells]
        stored = {name: value for name, value in asdict(self).items() if name != "is_outdated"}
        return json.dumps({**stored, "cells": cells}, ensure_ascii=False) + "\n"

    @property
    def _given_code(self) -> list[Cell]:
        answers = {ID, *(f"{name}_answer" for name in self.points)}
        answers |= {name for name in self.points if self.cell(f"{name}_question")}
        return [cell for cell in self.cells if cell.kind == "code" and cell.id not in answers]


def read_editions(folders: Iterable[Path]) -> list[Edition]:
    return [_read(path) for folder in folders for path in sorted(folder.glob("[!.]*.json"))]


def nearest(editions: Sequence[Edition], cells: Sequence[Cell]) -> Edition:
    """The edition of which these cells hold the most, so that deleting cells makes a notebook no other edition.

    Among those it is the one that lacks the fewest, and then the first. Scraps, such as a script of two
    functions, lack most of every edition, so what they lack says nothing.
    """
    digests, ids = {cell.digest for cell in cells}, {cell.id for cell in cells}
    paragraphs = _paragraphs(cells)
    assigned = {name for cell in cells for name in defined_in(cell.source)}
    scraps = len(editions[0].points) / 2

    def likeness(edition: Edition) -> tuple[int, int]:
        kept = sum(cell.digest in digests or cell.id in ids for cell in edition.cells)
        traces = kept + len(digests & edition.cell_digests) + len(assigned & edition.points.keys())
        return traces + len(paragraphs & edition.paragraphs), -len(edition.cells) if traces > scraps else 0

    return max(editions, key=likeness)


def _paragraphs(cells: Sequence[Cell]) -> set[str]:
    """Each paragraph's letters and digits, which survive formatters and exports."""
    return {paragraph for cell in cells for paragraph in _paragraphs_in(cell.source) if paragraph}


# A class shares most of its cells.
@lru_cache(maxsize=512)
def _paragraphs_in(source: str) -> list[str]:
    return [re.sub(r"[\W_]+", "", part) for part in re.split(r"\n\s*\n", source)]


def _read(path: Path) -> Edition:
    try:
        stored = upgraded_edition(json.loads(path.read_bytes()))
        if stored["format"] > NOTEBOOK_FORMAT:
            raise UserError(f"{path} was written by a newer treebook. Upgrade treebook to read it.")
        return Edition(**{**stored, "cells": tuple(Cell(*cell) for cell in stored["cells"])})
    except (ValueError, TypeError, KeyError):
        raise UserError(f"{path} is damaged. It records what was handed out: restore it.") from None


def _binds_names(source: str) -> bool:
    """Names bound under `if ready(...)` or in a loop belong to that display alone."""
    tree = parse(source)
    # One of IPython's magics may do anything.
    return isinstance(tree, SyntaxError) or any(each.defines for each in Statement.all_in(source, tree))
