"""Choose the file to grade for each lesson in one attempt. docs/submissions.md states the rule."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from pathlib import PurePosixPath

from treebook_grader.intake.layout import CONFLICT_COPY
from treebook_grader.intake.recognise import Signature
from treebook_grader.intake.student_files import FileKind, StudentFile, as_written, is_named, own_files
from treebook_grader.limits import Limits
from treebook_grader.wording import some
from treebook_grader.work import Work, typed_ids

MOST_NOTES = 12
OTTER_TIME = re.compile(r"_(\d{4}_\d\d_\d\dT[\d_]{15})(?:-\d+)?\.zip")
UNTOUCHED = "It is untouched."
NO_ANSWERS = "Every notebook in the folder is as it was handed out, with no answers."


@dataclass
class FileChoice:
    """The `work` in the chosen file, or else the `problem` that a person must look at."""

    chosen: StudentFile
    problem: str = ""
    # The files that were not graded, each with the reason.
    passed_over: list[tuple[StudentFile, str]] = field(default_factory=list)
    # The best of each of an imported assignment's notebooks.
    parts: list[StudentFile] = field(default_factory=list)
    work: Work | None = None

    @property
    def file(self) -> str:
        return self.chosen.entry.where

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [f"Passed over {file.entry.where}. {why}" for file, why in self.passed_over]
        if len(notes) > MOST_NOTES:
            notes[MOST_NOTES:] = [f"Passed over {len(notes) - MOST_NOTES} more."]
        if not self.chosen.is_main:
            notes.insert(0, "These answers were found in another lesson's notebook.")
        return tuple(notes)


def attempts(files: Sequence[StudentFile]) -> Iterator[list[StudentFile]]:
    """Group one student's files by their times. Canvas gives none, so there a repeated name starts the next."""
    groups = defaultdict(list)
    repeats, uploads = 0, dict[str, object]()
    for file in sorted(files, key=lambda each: each.upload.serial):
        name = as_written(file.upload.own_name or "")
        is_numbered_work = file.upload.serial and file.kind in (FileKind.LESSON, FileKind.BROKEN)
        if is_numbered_work and uploads.setdefault(name, file.upload) is not file.upload:
            repeats, uploads = repeats + 1, {name: file.upload}
        groups[file.upload.when, repeats].append(file)
    text = "\n".join(file.text for file in files if file.kind is FileKind.LESSON)
    for attempt in groups.values():
        sent = [file for file in attempt if file.may_be_work]
        # A module that was sent on afterwards goes with the notebook, and is not a new attempt.
        if not sent or not all(file.is_script and is_named(file.place, text) for file in sent):
            yield attempt


def choose(
    attempt: Sequence[StudentFile],
    files: Sequence[StudentFile],
    signatures: Sequence[Signature],
    limits: Limits,
) -> dict[str, FileChoice]:
    """Return at least one choice, by lesson, with "" for an unknown one. Modules may come from any `files`."""
    choices = _by_lesson(attempt)
    for lesson, choice in choices.items():
        choice.problem = choice.chosen.upload.doubt or choice.problem
        if choice.chosen.part and not choice.problem:
            _join_parts(choice, next(each for each in signatures if each.lesson == lesson), attempt, files)
        if not choice.problem:
            own = own_files(choice.chosen, [each for each in files if not each.part], limits)
            used = {file.entry for file, _ in own.values() if file.kind is not FileKind.LESSON}
            choice.passed_over = [(file, why) for file, why in choice.passed_over if file.entry not in used]
            contents = {str(path): content for path, (_, content) in own.items()}
            choice.work = Work(lesson, choice.chosen.notebook.cells, contents, choice.chosen.notebook.python)
    return choices


def _by_lesson(attempt: Sequence[StudentFile]) -> dict[str, FileChoice]:
    usable = [each for each in attempt if each.kind is FileKind.LESSON]
    unusable = [each for each in attempt if each.kind is not FileKind.LESSON]
    lessons = sorted({each.lesson for each in usable})
    choices = {stem: _best([each for each in usable if each.lesson == stem]) for stem in lessons}
    _leave_out_untouched(choices, {each.kind for each in unusable})
    of_no_lesson: list[tuple[StudentFile, str]] = []
    for file in sorted(unusable, key=lambda each: (each.kind.value, not each.lesson, each.entry.where)):
        if (lesson := _lesson_held_up(file, choices)) is not None:
            blank = choices.get(lesson)
            passed_over = [(blank.chosen, UNTOUCHED), *blank.passed_over] if blank else []
            choices[lesson] = FileChoice(file, file.cause, passed_over)
        elif file.may_be_work:
            passed_over = choices[file.lesson].passed_over if file.lesson in choices else of_no_lesson
            passed_over.append((file, file.cause))
    for choice in choices.values():
        choice.passed_over += of_no_lesson
    return choices


def _best(files: list[StudentFile]) -> FileChoice:
    ranked = sorted(files, key=lambda each: list(_merits(each).values()), reverse=True)
    best = {each.part: each for each in reversed(ranked)}
    losers = [(each, _why_not(each, best[each.part])) for each in ranked if each is not best[each.part]]
    choice = FileChoice(ranked[0], "", losers, list(best.values()))
    # A plain folder whose notebooks have different students' ids may be a small section.
    plain = [each.notebook for each in files if each.answered and not each.upload.student.lms]
    if plain[1:] and len(ids := {id for each in plain for id in typed_ids(each.cells)[:1]}) > 1:
        choice.problem = (
            f"Its notebooks have different ids: {some(sorted(ids))}. If they are several students', give this "
            "folder as a PATH of its own. If they are one student's, give the file that counts, with --student."
        )
    return choice


def _merits(file: StudentFile) -> dict[str, object]:
    """Return what ranks a file, weightiest first, each under the reason that is given if it loses on that."""
    where, tied = file.entry.where, "It answers as many exercises, and"
    # So that hw-10 follows hw-9, which follows hw.
    name = re.sub(r"\d+", lambda number: number[0].zfill(12), where.rpartition(".")[0])
    return {
        UNTOUCHED: file.answered > 0,
        "It is mainly another lesson's notebook.": file.is_main,
        "It is an earlier export.": max(OTTER_TIME.findall(where), default=""),
        "It answers fewer exercises.": file.answered,
        "A notebook goes before a script.": file.notebook.is_json,
        "It was uploaded earlier.": file.upload.serial,
        f"{tied} is a sync tool's conflict copy.": not CONFLICT_COPY.search(where),
        f"{tied} the other file has the name that was handed out.": PurePosixPath(where).stem == file.lesson,
        f"{tied} lies in a deeper folder.": -where.count("/"),
        f"{tied} its name sorts earlier.": (name, where, file.text),
    }


def _why_not(other: StudentFile, best: StudentFile) -> str:
    if other.text == best.text:
        return "It has the same cells."
    theirs = _merits(best)
    return next(reason for reason, merit in _merits(other).items() if merit != theirs[reason])


def _leave_out_untouched(choices: dict[str, FileChoice], beside: set[FileKind]) -> None:
    """Drop notebooks that only came along with the rest of the handout. They are not work that earned 0."""
    untouched = [lesson for lesson, choice in choices.items() if not choice.chosen.answered]
    has_work = len(untouched) < len(choices) or FileKind.BROKEN in beside
    signs_of_a_handout = (FileKind.KIT in beside) + (len(untouched) > 1)
    if untouched and signs_of_a_handout >= (1 if has_work else 2):
        first, *_ = [choices.pop(lesson).chosen for lesson in untouched]
        if not has_work:
            choices[""] = FileChoice(first, NO_ANSWERS)


def _lesson_held_up(unusable: StudentFile, choices: dict[str, FileChoice]) -> str | None:
    """Return the lesson that needs review because of a file that cannot be graded, or None if a note will do."""
    lesson = unusable.lesson
    if not choices or not unusable.may_be_work:
        return None if choices else lesson
    if not lesson and len(choices) == 1:
        [(only, choice)] = choices.items()
        lesson = only if choice.problem or not choice.chosen.answered else ""
    if lesson in choices:
        return None if choices[lesson].problem or choices[lesson].chosen.answered else lesson
    may_hide_work = unusable.kind is FileKind.BROKEN or (unusable.kind is FileKind.OTHER and lesson)
    return lesson if may_hide_work else None


def _join_parts(
    choice: FileChoice, lesson: Signature, attempt: Sequence[StudentFile], files: Sequence[StudentFile]
) -> None:
    """Make one of an imported assignment's notebooks. One that was not sent again comes from an earlier attempt."""
    first = choice.chosen
    own = sorted((each for each in files if each.lesson == first.lesson), key=attrgetter("upload.order"))
    earlier = [each for each in own if each.part and each.upload.order < first.upload.order]
    parts = {each.part: each for each in earlier + choice.parts}
    missing = [each.name for each in lesson.templates if each.name not in parts]
    unread = (each for each in attempt if each.kind in (FileKind.BROKEN, FileKind.FOREIGN))
    if missing and (file := next((each for each in unread if not each.is_script), None)):
        choice.chosen = file
        choice.problem = f"{missing[0]} was not found, and this file may be meant for it. {file.cause}"
    else:
        cells = [
            replace(cell, notebook=name) for name in sorted(parts) for cell in parts[name].notebook.cells
        ]
        joined = replace(first.notebook, cells=tuple(cells))
        choice.chosen = replace(
            first, notebook=joined, answered=sum(each.answered for each in parts.values())
        )
