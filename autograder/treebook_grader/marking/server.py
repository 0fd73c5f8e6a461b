"""Serving the marking page to this machine, and only to whoever has its token."""

import json
import os
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from treebook_grader import files, markup
from treebook_grader.errors import UserError
from treebook_grader.marking import sharing
from treebook_grader.marking.marks import SubmissionsToMark
from treebook_grader.marking.marks_file import MarksLine
from treebook_grader.marking.pages import Json, news_of, page, work_of
from treebook_grader.results import Grade, LessonSheet
from treebook_grader.store.folder import Store

_PORTS_TO_TRY = 50
# A page that has been silent for longer has been closed.
_PRESENT_SECONDS = 8
_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "no-referrer",
}


class MarkingServer(ThreadingHTTPServer):
    """The state behind the open marking pages. It follows the folder, in which markers and regrades may write."""

    # On Windows this would let two servers share a port.
    allow_reuse_address = os.name != "nt"

    def __init__(
        self,
        store: Store,
        first_port: int,
        marker: str,
        write_reports: Callable[[], object],
        feedback_page: Callable[[Grade, LessonSheet | None], str],
    ) -> None:
        # Whatever is wrong with the folder is said now, and not in a browser.
        self._store, self._work = store, SubmissionsToMark(store)
        self._marker, self._write_reports, self._feedback_page = marker, write_reports, feedback_page
        # Records in the order in which this run met them. A page's cursor says how many of them it has.
        self._met: dict[str, MarksLine] = {}
        self._run = secrets.token_hex(4)
        # When each page last spoke, and which answer it had open.
        self._places: dict[str, tuple[float, str]] = {}
        self._meeting, self._loading = Lock(), Lock()
        # Only a killed server leaves its token, so that the next one takes over its open pages.
        self._token_file = path = self._work.folder.path / ".token"
        with files.locked(path.parent), files.replacing(path) as draft:
            self.token = (path.exists() and path.read_text("ascii", "ignore")) or secrets.token_hex(24)
            draft.touch(0o600)
            draft.write_text(self.token, "ascii")
        super().__init__(("127.0.0.1", first_port), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}/?token={self.token}"

    def server_bind(self) -> None:
        first = self.server_address[1]
        for port in range(first, min(first + _PORTS_TO_TRY, 2**16)):
            self.server_address = "127.0.0.1", port
            with suppress(OSError):
                return super().server_bind()
        raise UserError(f"No port is free from {first} on. Choose another with --port.")

    def server_close(self) -> None:
        super().server_close()
        self._token_file.unlink(missing_ok=True)

    def get(self, path: str, query: dict[str, str]) -> str:
        """Return the marking page, or a student's feedback with the marks as they stand."""
        work = self._current()
        if path != "/feedback":
            return page(self._start(), work.folder, self._marker, self.token)
        for owner, grade, _ in work.submissions:
            if owner.lesson == query["lesson"] and query["student"] in owner.ids:
                marks = work.marks_now()
                return self._feedback_page(marks.apply(grade, owner), marks.sheets.get(owner.lesson))
        raise UserError(f"{query['student']} has no such work here any more.")

    def post(self, path: str, request: Json) -> object:
        match path:
            case "/sync":
                return self._sync(**request)
            case "/work":
                return self._start()
            case "/drawn":
                texts = self._work.texts
                return {key: markup.to_html(*texts[key]) for key in texts.keys() & request["digests"]}
            case "/merge":
                returned = [(name, text.encode()) for name, text in request["files"]]
                return sharing.merge(self._current(), returned)
            case "/reports":
                return self._write_reports()
        raise UserError("There is nothing at this address.")

    def _start(self) -> Json:
        """Return all that a page starts from."""
        work, met = self._current(), self._meet()
        shown = work_of(work.submissions, replace(work.marks, records=met), work.texts, drawn=False)
        return shown | {"version": work.version, "cursor": [self._run, len(met)]}

    def _sync(self, lines: str, cursor: Sequence[Any], page: str, place: str) -> Json:
        """Save a page's records, and tell it of everyone else's and of which answers they have open."""
        if records := sharing.read_sent(lines.encode(), "The mark was refused"):
            self._work.folder.add(records)
        (run, count), met, now = cursor, self._meet(), time.monotonic()
        self._places[page] = now, place
        others = [seen for other, seen in self._places.copy().items() if other != page]
        news = list(map(self._work.marks.follow, met[count:] if run == self._run else met))
        return news_of(news, self._work.texts) | {
            "cursor": [self._run, len(met)],
            "version": self._store.stamp(),
            "taken": [at for when, at in others if now - when < _PRESENT_SECONDS],
        }

    def _current(self) -> SubmissionsToMark:
        """Return the submissions, which are read again after a regrade."""
        with self._loading:
            if self._work.version != self._store.stamp():
                self._work = SubmissionsToMark(self._store)
            return self._work

    def _meet(self) -> list[MarksLine]:
        with self._meeting:
            self._met |= {record.id: record for record in self._work.folder.records()}
            return list(self._met.values())


class _Handler(BaseHTTPRequestHandler):
    server: MarkingServer
    timeout = 60

    def do_GET(self) -> None:
        try:
            status, kind, text = self._reply()
        except (UserError, OSError) as error:
            status, kind, text = HTTPStatus.CONFLICT, "text/plain", str(error)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            status, kind, text = HTTPStatus.BAD_REQUEST, "text/plain", f"Not understood: {error!r}."
        body = text.encode(errors="replace")
        headers = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body)), **_HEADERS}
        # The tab may have been closed.
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing, since a request's address holds the token."""

    def _reply(self) -> tuple[HTTPStatus, str, str]:
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        if not secrets.compare_digest(query.get("token", "").encode(), self.server.token.encode()):
            return HTTPStatus.FORBIDDEN, "text/plain", "Open the address that `treebook mark` printed last."
        if self.command == "GET":
            return HTTPStatus.OK, "text/html", self.server.get(url.path, query)
        if not 0 <= (length := int(self.headers["Content-Length"])) <= sharing.LARGEST_FILE:
            raise UserError(f"That {sharing.TOO_LARGE}")
        reply = self.server.post(url.path, json.loads(self.rfile.read(length)))
        return HTTPStatus.OK, "application/json", json.dumps(reply)
