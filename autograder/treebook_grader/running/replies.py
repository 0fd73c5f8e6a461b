"""Turning what a worker claims into records of the right shape, free of anything peculiar to this machine."""

import re
import sys
import tempfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, get_args

from pydantic import TypeAdapter, ValidationError

from treebook.checking.calls import Crash
from treebook.judging.answers import Answer, Lack, RunProblem
from treebook.tutor.edits import KINDS
from treebook.tutor.examination import Findings
from treebook.tutor.repairs import MOST_PLACES
from treebook.tutor.search import Place
from treebook.tutor.stepping import MOST_ROWS
from treebook_grader.running import wire
from treebook_grader.running.cell_records import (
    LONGEST_OUTPUT,
    LONGEST_SOURCE,
    MOST_FIGURES,
    MOST_PROBLEMS,
    CellOutput,
    MissingDependency,
    RunReport,
)
from treebook_grader.running.package_folders import KIT_PACKAGES, STAFF_PACKAGES, folders_of

_REPORT, _FINDINGS = TypeAdapter(RunReport), TypeAdapter(Findings)
_MOST_NAMES = 1000
_LONGEST_TEXT = 500
_ADDRESS = re.compile(r"(?<= at )0x[0-9a-fA-F]+|0x[0-9a-fA-F]{9,}")
_BASE64 = re.compile(r"[A-Za-z0-9+/=]+")
_SCRATCH = re.compile(r"treebook-\w+[\\/]+(worker-\d+|tmp\w+)$")


def report(payload: bytes, wanted: Collection[str]) -> RunReport:
    """Read what a worker says of the notebook that it has run."""
    try:
        claimed = _REPORT.validate_python(wire.decode(payload))
    except ValidationError:
        raise wire.Garbled from None
    if claimed.answers.keys() != {*wanted}:
        raise wire.Garbled
    answers = {name: _answer(claimed.answers[name]) for name in wanted}
    shown = {where: _output(output) for where, output in claimed.shown.items()}
    return RunReport(answers, [*map(_problem, claimed.problems[:MOST_PROBLEMS])], shown)


def result(payload: bytes, sort: type, records: Mapping[str, type]) -> Any:
    value = wire.decode(payload, records)
    if not isinstance(value, sort):
        raise wire.Garbled
    return value


def crash(payload: bytes, records: Mapping[str, type]) -> Crash:
    match wire.decode(payload, records):
        case [str(error), str(message), str(line), lack, *observed] if lack in get_args(Lack):
            raised = MissingDependency(error[:100], _neutral(message), line[:_LONGEST_TEXT])
            raised.lack, raised.observed = lack, observed
            return raised
    raise wire.Garbled


def search_findings(claimed: Any, source: str) -> Findings:
    """Read what a search found. Of its text, only the `steps` may be other than lines of the answer's own `source`."""
    try:
        found = _FINDINGS.validate_json(claimed)
    except ValidationError:
        return Findings()
    lines, words = [*map(str.strip, source.split("\n"))], {*re.findall(r"\w+", source), "<lambda>"}

    def own(place: Place) -> Place:
        if place.line not in lines or place.function not in words or place.kind not in KINDS:
            return Place("", place.kind if place.kind in KINDS else "line", "", place.words[:50])
        occurrence = place.occurrence if 0 < place.occurrence <= lines.count(place.line) > 1 else 0
        return Place(place.line[:_LONGEST_TEXT], place.kind, place.function, place.words[:50], occurrence)

    if fault := found.fault:
        places, rivals = (tuple(map(own, each[:MOST_PLACES])) for each in (fault.places, fault.rivals))
        fault = (
            replace(fault, places=places, rivals=tuple(one for one in rivals if one.line)) if places else None
        )
    rows = [(line[:_LONGEST_TEXT], _neutral(values)) for line, values in found.steps[:MOST_ROWS]]
    return replace(found, fault=fault, steps=rows)


def _answer(claimed: Answer) -> Answer:
    if (claimed.state == "broken") != (claimed.problem is not None):
        raise wire.Garbled
    return replace(
        claimed,
        source=claimed.source[:LONGEST_SOURCE],
        uses=frozenset(_names(sorted(claimed.uses))),
        libraries=_names(claimed.libraries),
        entangled=_names(claimed.entangled),
        problem=claimed.problem and _problem(claimed.problem),
        lacks=tuple(map(_problem, claimed.lacks[:MOST_PROBLEMS])),
        checked_at=claimed.checked_at[:100],
        changed_in=claimed.changed_in[:100],
    )


def _names(claimed: Sequence[str]) -> tuple[str, ...]:
    return tuple(name[:_LONGEST_TEXT] for name in claimed[:_MOST_NAMES])


def _problem(claimed: RunProblem) -> RunProblem:
    return RunProblem(
        claimed.where[:100], _neutral(claimed.cause), claimed.line[:_LONGEST_TEXT], claimed.lack
    )


def _output(claimed: CellOutput) -> CellOutput:
    if not all(map(_BASE64.fullmatch, claimed.pictures)):
        raise wire.Garbled
    pictures = tuple(f"data:image/png;base64,{each}" for each in claimed.pictures[:MOST_FIGURES])
    return CellOutput(_neutral(claimed.text, LONGEST_OUTPUT).strip("\n"), pictures)


def _neutral(text: str, longest: int = _LONGEST_TEXT) -> str:
    text = _ADDRESS.sub("0x...", text[:longest])
    return _our_paths().sub(lambda path: "." if _SCRATCH.search(path[0]) else Path(path[0]).name, text)


@cache
def _our_paths() -> re.Pattern[str]:
    """Paths into Python, the project or a scratch folder. One that the student typed is left alone."""
    packages = [folder.parent for folder in folders_of([*KIT_PACKAGES, *STAFF_PACKAGES, "numpy"])]
    roots = [Path(sys.prefix), Path(sys.base_prefix), *packages, Path(tempfile.gettempdir(), "treebook-")]
    spellings = {str(one) for root in roots for one in (root, root.resolve())}
    longest_first = sorted(spellings, key=len, reverse=True)
    return re.compile(rf"(?<![\w/.])(?:{'|'.join(map(re.escape, longest_first))})[^\s'\"(),:]*")
