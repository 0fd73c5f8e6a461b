"""Choose, among one student's files, the one to grade for each lesson. docs/submissions.md states the rule."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePosixPath

from treebook_grader.intake.inspection import Candidate, Kind

MOST_NOTES = 12
HELPER_SUFFIXES = (".py", ".csv")
OTTER_TIME = re.compile(r"_(\d{4}_\d\d_\d\dT[\d_]{15})(?:-\d+)?\.zip")
# Why the first difference between two ranks went against a file.
REASONS = (
    "It is untouched.",
    "It is mainly another lesson's notebook.",
    "It is from an earlier attempt.",
    "It is an earlier export.",
    "It answers fewer exercises.",
    "A notebook goes before a script.",
    "It was uploaded earlier.",
    "It answers as many exercises, and the other file has the name that was handed out.",
    "It answers as many exercises, and its name sorts earlier.",
)


@dataclass
class Choice:
    """With a `problem`, the candidate is the file to look at, and nothing is graded."""

    candidate: Candidate
    problem: str = ""
    passed_over: list[tuple[Candidate, str]] = field(default_factory=list)

    def notes(self, used: Sequence[Candidate]) -> tuple[str, ...]:
        """`used` are the files that go with the work as its modules and data."""
        helpers = {each.entry for each in used if each.kind is not Kind.LESSON}
        notes = [
            f"Passed over {each.entry.where}. {why}"
            for each, why in self.passed_over
            if each.entry not in helpers
        ]
        if len(notes) > MOST_NOTES:
            notes[MOST_NOTES:] = [f"Passed over {len(notes) - MOST_NOTES} more."]
        elsewhere = (
            [] if self.candidate.is_main else ["These answers were found in another lesson's notebook."]
        )
        return (*elsewhere, *notes)


def choose(candidates: Sequence[Candidate]) -> dict[str, Choice]:
    """By lesson, with "" for a file whose lesson is unknown. Never empty."""
    lessons: dict[str, list[Candidate]] = {}
    for candidate in candidates:
        if candidate.kind is Kind.LESSON:
            lessons.setdefault(candidate.lesson, []).append(candidate)
    choices = {lesson: _best(files) for lesson, files in lessons.items()}
    unusable = sorted((each for each in candidates if each.kind is not Kind.LESSON), key=_most_telling_first)
    has_kit = any(each.kind is Kind.KIT for each in unusable)
    _leave_out_untouched(choices, unusable, has_kit)
    shared: list[tuple[Candidate, str]] = []
    last_readable = max(
        (each.handin.attempt for files in lessons.values() for each in files), default=datetime.max
    )
    for candidate in unusable:
        lesson = _lesson_held_up(candidate, choices, last_readable)
        if lesson is not None:
            choices[lesson] = _held_up(candidate, choices.get(lesson))
        elif candidate.kind not in (Kind.PAPERWORK, Kind.KIT):
            passed_over = choices[candidate.lesson].passed_over if candidate.lesson in choices else shared
            passed_over.append((candidate, candidate.cause))
    for choice in choices.values():
        choice.passed_over += shared
    return choices


def _best(files: list[Candidate]) -> Choice:
    best, *others = sorted(files, key=_rank, reverse=True)
    choice = Choice(best, passed_over=[(other, _why_not(other, best)) for other in others])
    for other in others:
        times = {other.handin.submitted_at, best.handin.submitted_at}
        is_unordered = (
            all(times) and len(times) > 1 and datetime.min in (other.handin.attempt, best.handin.attempt)
        )
        if is_unordered and other.answered and not _is_same(other, best):
            choice.problem = (
                "There are several attempts, and their dates could not be read. Keep only the latest."
            )
    return choice


def _rank(candidate: Candidate) -> tuple:
    where = candidate.entry.where
    return (
        candidate.answered > 0,
        candidate.is_main,
        candidate.handin.attempt,
        max(OTTER_TIME.findall(where), default=""),
        candidate.answered,
        not (candidate.notebook and candidate.notebook.is_script),
        candidate.handin.serial,
        (PurePosixPath(where).stem == candidate.lesson, -where.count("/")),
        # So that hw-10 follows hw-9, which follows hw.
        (
            re.sub(r"\d+", lambda number: number[0].zfill(12), where.rpartition(".")[0]),
            where,
            [cell.source for cell in candidate.notebook.cells] if candidate.notebook else [],
        ),
    )


def _why_not(other: Candidate, best: Candidate) -> str:
    if _is_same(other, best):
        return "It has the same cells."
    return next(why for why, a, b in zip(REASONS, _rank(other), _rank(best), strict=True) if a != b)


def _leave_out_untouched(choices: dict[str, Choice], unusable: Sequence[Candidate], has_kit: bool) -> None:
    """Notebooks that only came along with the rest of the handout are not work that earned 0."""
    untouched = sorted(lesson for lesson, choice in choices.items() if not choice.candidate.answered)
    has_work = len(untouched) < len(choices) or any(each.kind is Kind.BROKEN for each in unusable)
    several = len(untouched) > 1
    if not (untouched and ((has_kit or several) if has_work else (has_kit and several))):
        return
    first = choices[untouched[0]].candidate
    for lesson in untouched:
        del choices[lesson]
    if not has_work:
        choices[""] = Choice(first, "Every notebook in the folder is as it was handed out, with no answers.")


def _lesson_held_up(candidate: Candidate, choices: dict[str, Choice], last_readable: datetime) -> str | None:
    """The lesson that needs review because of a file that cannot be graded, or None if a note will do."""
    attempt, lesson = candidate.handin.attempt, candidate.lesson
    if not choices:
        return lesson
    # A module or data that was sent on afterwards is not a new attempt.
    is_helper = candidate.entry.suffix in HELPER_SUFFIXES and candidate.kind is not Kind.BROKEN and not lesson
    is_failed_attempt = attempt > last_readable and not (is_helper and _is_imported(candidate, choices))
    may_hide_work = candidate.kind is Kind.BROKEN or (candidate.kind is Kind.OTHER and bool(lesson))
    if not lesson and len(choices) == 1:
        [(only, choice)] = choices.items()
        is_blank = not choice.candidate.answered and candidate.kind not in (Kind.PAPERWORK, Kind.KIT)
        if is_failed_attempt or is_blank or choice.problem:
            lesson = only
    if lesson not in choices:
        is_superseded = not lesson and attempt < last_readable
        return lesson if is_failed_attempt or (may_hide_work and not is_superseded) else None
    choice = choices[lesson]
    is_replaced = is_failed_attempt or (may_hide_work and attempt > choice.candidate.handin.attempt)
    return lesson if not choice.problem and (is_replaced or not choice.candidate.answered) else None


def _is_imported(helper: Candidate, choices: dict[str, Choice]) -> bool:
    notebooks = filter(None, (choice.candidate.notebook for choice in choices.values()))
    name = re.compile(rf"(?:import |from |%run |['\"/]){re.escape(helper.place.stem)}\b")
    return any(cell.kind == "code" and name.search(cell.source) for each in notebooks for cell in each.cells)


def _held_up(candidate: Candidate, instead_of: Choice | None) -> Choice:
    if candidate.kind in (Kind.PAPERWORK, Kind.KIT):
        choice = Choice(candidate, "No notebook was handed in.")
    else:
        choice = Choice(candidate, candidate.cause)
    if instead_of:
        readable = instead_of.candidate
        why = "It can be read, but a later attempt replaces it." if readable.answered else REASONS[0]
        choice.passed_over = [(readable, why), *instead_of.passed_over]
    return choice


def _most_telling_first(candidate: Candidate) -> tuple:
    return (
        candidate.kind.value,
        not candidate.lesson,
        datetime.max - candidate.handin.attempt,
        candidate.entry.where,
    )


def _is_same(one: Candidate, other: Candidate) -> bool:
    return bool(one.notebook and other.notebook and one.notebook.cells == other.notebook.cells)
