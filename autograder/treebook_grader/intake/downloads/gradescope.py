"""Gradescope: folders submission_9001/, and submission_metadata.yml to say whose they are."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import IO

from treebook_grader.errors import UserError
from treebook_grader.intake.entries import Entry, Unreadable, printable
from treebook_grader.intake.handins import Handin
from treebook_grader.intake.times import iso_time
from treebook_grader.results import Student

METADATA = "submission_metadata.yml"


def handins(entries: Sequence[Entry]) -> list[Handin]:
    by_name = {entry.name: entry for entry in entries}
    if METADATA not in by_name or not any(
        entry.is_folder and "submission_" in entry.name for entry in entries
    ):
        return []
    people: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    times: dict[str, str] = {}
    for path, value in _read(by_name[METADATA]):
        match path:
            case [folder, "submitters", number, key]:
                people[folder, number][key] = printable(value.strip())
            case [folder, "created_at"] | [folder, "created_at", "utc"]:
                times[folder] = iso_time(value)
    return [
        # A submission whose folder is absent is left to be reported as one without a notebook.
        Handin(
            _student(person, f"{folder}-{number}"),
            by_name.get(folder, by_name[METADATA]),
            times.get(folder, ""),
            group=folder if (folder, "2") in people else "",
        )
        for (folder, number), person in people.items()
    ]


def _student(person: dict[str, str], last_resort: str) -> Student:
    ids = [person[key] for key in ("sid", "email") if person.get(key, "") not in ("", "~", "null")]
    return Student(ids[0] if ids else last_resort, person.get("name", ""), "gradescope", tuple(ids[1:]))


def _read(metadata: Entry) -> Iterator[tuple[list[str], str]]:
    import yaml

    try:
        with metadata.open() as stream:
            yield from _scalars(stream)
    except (yaml.YAMLError, Unreadable) as error:
        raise UserError(
            f"{metadata.where} is damaged. Export the submissions from Gradescope again."
        ) from error


def _scalars(stream: IO[bytes]) -> Iterator[tuple[list[str], str]]:
    """Each value as text, with the keys that lead to it.

    The file holds every result of every attempt, so it is streamed. Loading would also read 0041 as 33.
    """
    import yaml

    path: list[str] = []
    counts: list[int] = []
    is_mapping: list[bool] = []
    anchors: dict[str | None, str] = {}
    for event in yaml.parse(stream, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        if isinstance(event, yaml.CollectionEndEvent):
            del path[-1], counts[-1], is_mapping[-1]
        if not isinstance(event, yaml.NodeEvent):
            continue
        if isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = event.value
        if counts:
            counts[-1] += 1
            is_key = is_mapping[-1] and counts[-1] % 2 == 1
            if is_key or not is_mapping[-1]:
                path[-1] = anchors.get(event.anchor, "").lstrip(":") if is_key else str(counts[-1])
            if not is_key and not isinstance(event, yaml.CollectionStartEvent):
                yield path, anchors.get(event.anchor, "")
        if isinstance(event, yaml.CollectionStartEvent):
            path.append("")
            counts.append(0)
            is_mapping.append(isinstance(event, yaml.MappingStartEvent))
