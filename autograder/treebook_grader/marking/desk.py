"""What an open marking page asks for. It follows the folder, in which other markers and regrades may write."""

import secrets
import time
from collections.abc import Callable, Sequence
from threading import RLock
from typing import Any

from treebook_grader.batch.store import INDEX, Store
from treebook_grader.marking import merging
from treebook_grader.marking.ledger import Ledger
from treebook_grader.marking.marks import open_folder
from treebook_grader.marking.pages import answer_html, item_markup, work_of
from treebook_grader.marking.pile import Pile, read_pile
from treebook_grader.marking.records import Mark, Record
from treebook_grader.marking.seen import Seen, remember

# A page that has been silent for longer has been closed.
PRESENT_SECONDS = 8


class Desk:
    def __init__(self, store: Store, write_reports: Callable[[], object]) -> None:
        self.folder = open_folder(store)
        self.write_reports = write_reports
        self._store = store
        self._pile: tuple[str, Pile] | None = None
        self._seen: dict[str, Seen] = {}
        # Records in the order in which this server met them. A page says how many of them it has.
        self._met: dict[str, Record] = {}
        self._run = secrets.token_hex(4)
        self._places: dict[str, tuple[float, str]] = {}
        self._saving, self._loading = RLock(), RLock()

    def work(self) -> dict[str, Any]:
        version, pile = self.pile()
        with self._saving:
            records = self._meet()
        work = work_of(pile, Ledger(records), self._seen, drawn=False)
        return work | {"version": version, "cursor": [self._run, len(records)]}

    def pile(self) -> tuple[str, Pile]:
        with self._loading:
            version = self._version()
            if self._pile is None or self._pile[0] != version:
                pile = read_pile(self._store)
                self._seen = remember(self.folder, (part for paper in pile.papers for part in paper.parts))
                self._seen |= pile.workings()
                self._pile = version, pile
            return self._pile

    def sync(
        self, records: Sequence[Record], cursor: tuple[str, int], page: str, place: str
    ) -> dict[str, Any]:
        """Saves a page's records, and tells it of everyone else's and of which answers they have open."""
        merging.check_ranges(records, "The mark was refused")
        with self._saving:
            if records:
                self.folder.add(records)
            met, now = self._meet(), time.monotonic()
            self._places[page] = now, place
            taken = [
                at
                for other, (when, at) in self._places.items()
                if other != page and now - when < PRESENT_SECONDS
            ]
        news = met[cursor[1] if cursor[0] == self._run else 0 :]
        marked = {record.answer for record in news if isinstance(record, Mark)} & self._seen.keys()
        return {
            "answers": {digest: {"text": self._seen[digest].text} for digest in marked},
            "records": [record.fields() for record in news],
            "markup": item_markup(news),
            "cursor": [self._run, len(met)],
            "version": self._version(),
            "taken": taken,
        }

    def drawn(self, digests: Sequence[str]) -> dict[str, str]:
        return {digest: answer_html(self._seen[digest]) for digest in digests if digest in self._seen}

    def merge(self, returned: Sequence[tuple[str, bytes]]) -> list[str]:
        _, pile = self.pile()
        with self._saving:
            return merging.merge(returned, pile, self.folder)

    def _meet(self) -> list[Record]:
        self._met.update((record.id, record) for record in self.folder.records())
        return list(self._met.values())

    def _version(self) -> str:
        index = (self._store.folder / INDEX).stat()
        return f"{index.st_mtime_ns} {index.st_size}"
