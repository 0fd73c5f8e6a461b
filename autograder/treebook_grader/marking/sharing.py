"""A page for each marker who works apart."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from treebook_grader import files
from treebook_grader.errors import UserError
from treebook_grader.marking.gradebook import MARKER
from treebook_grader.marking.ledger import Ledger, MarksFolder, file_name
from treebook_grader.marking.pages import page, session_of, work_of
from treebook_grader.marking.pile import Paper, Pile
from treebook_grader.marking.rubric import RUBRIC
from treebook_grader.marking.seen import remember


@dataclass(frozen=True)
class Share:
    marker: str
    page: Path
    papers: int
    awaiting: int


def split(pile: Pile, folder: MarksFolder, markers: Sequence[str]) -> list[Share]:
    _check_names(markers)
    ledger = Ledger(folder.records())
    seen = remember(folder, (part for paper in pile.papers for part in paper.parts))
    shares = []
    for marker, papers in zip(markers, deal(pile.papers, ledger, len(markers)), strict=True):
        path = folder.path / "pages" / f"{file_name(marker)}.html"
        work = work_of(replace(pile, papers=papers), ledger, seen, drawn=True)
        files.write(path, page(work, session_of(folder, marker)))
        shares.append(Share(marker, path, len(papers), sum(paper.awaits_marker(ledger) for paper in papers)))
    return shares


def deal(papers: Sequence[Paper], ledger: Ledger, hands: int) -> list[list[Paper]]:
    """Identical written answers go to one marker and count once. What awaits a mark is dealt first, so evenly."""
    alike: dict[tuple[str, str], list[Paper]] = defaultdict(list)
    for paper in papers:
        written = (part.digest for part in paper.parts if part.is_written and (part.text or part.attachments))
        alike[paper.lesson, next(written, f"only {paper.team[0]}")].append(paper)
    order = sorted(alike, key=lambda key: (not any(paper.awaits_marker(ledger) for paper in alike[key]), key))
    return [[paper for key in order[hand::hands] for paper in alike[key]] for hand in range(hands)]


def _check_names(markers: Sequence[str]) -> None:
    if not markers:
        raise UserError("--split needs the markers' names, as in --split ana,bo,cy.")
    counts = Counter(file_name(marker).casefold() for marker in markers)
    for marker in markers:
        if counts[file_name(marker).casefold()] > 1:
            raise UserError(f"--split names {marker} twice. Give each marker a name of their own.")
        if marker.casefold() in (RUBRIC, MARKER):
            raise UserError(f"A marker cannot be called {marker}: treebook signs some records so.")
