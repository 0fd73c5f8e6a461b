"""A lesson as a course sets it: with the instructor's points, and in each edition that was handed out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from treebook.catalogue import CELLS
from treebook.exercises import Lesson, topic_of
from treebook.own_numbers import QUESTIONS
from treebook_grader.digests import repr_digest
from treebook_grader.lessons import sealing
from treebook_grader.lessons.authored import AuthoredLesson
from treebook_grader.lessons.cells import cells_file, notebook_cells
from treebook_grader.lessons.editions import Edition, nearest, read_editions
from treebook_grader.results import LessonSheet
from treebook_grader.work import Cell


@dataclass(frozen=True, eq=False)
class AnswerKey(AuthoredLesson):
    # Where earlier editions of the lesson's notebook are recorded.
    archives: tuple[Path, ...] = ()
    # Set on a key that grades notebooks of one of those.
    earlier: Edition | None = None
    # Set by the build, which must not copy the seals that it is about to replace.
    is_rebuilt: bool = False

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle what is needed to load the folder again, since modules cannot be sent."""
        return AnswerKey, (self.folder, self.settings, self.archives, self.earlier)

    @cached_property
    def lesson(self) -> Lesson:
        """The lesson as this course sets it: with the instructor's points, and without what is skipped."""
        usual, earlier, settings = self.own_points, self.earlier, self.settings
        # The author's points hold, unless the edition had other exercises or keeps its own.
        if earlier and (earlier.keeps_points or earlier.points.keys() != usual.keys()):
            usual = earlier.points
        seals = (not self.is_rebuilt and sealing.seals_in_kit(self)) or sealing.seals(self)
        unmarked = () if settings.written else self.questions
        exercises = {
            name: replace(
                exercise,
                points=0 if name in unmarked else settings.points_of(self.stem, name, usual[name]),
                sealed=seals[name],
            )
            for name, exercise in self.unsealed.items()
            if name in usual and not settings.skips(self.stem, name)
        }
        return Lesson(self.stem, self.title, exercises)

    @cached_property
    def edition(self) -> Edition:
        """The notebook that was handed out."""
        if self.earlier:
            return self.earlier
        points = {name: self.own_points[name] for name in self.lesson.exercises}
        defined = [name for name in self.names if name in self.definitions]
        answers = {name: Cell("code", self.sources[name]).digest for name in defined}
        return Edition(self.stem, tuple(notebook_cells(self, self.lesson)), points, answers)

    @property
    def worked_cells(self) -> list[Cell]:
        return notebook_cells(self, self.lesson, worked=True)

    @cached_property
    def editions(self) -> dict[str, "AnswerKey"]:
        """A key for today's edition and for each earlier one, by the edition's digest."""
        known = list(self.recorded)
        if self.settings.skip or self.settings.lessons:
            # It may have been handed out before these were set.
            settings = self.settings.model_copy(update={"skip": (), "lessons": None})
            known.append(replace(self, settings=settings).edition)
        earlier = [each for each in known if each.digest != self.edition.digest]
        return {self.edition.digest: self} | {each.digest: replace(self, earlier=each) for each in earlier}

    @cached_property
    def recorded(self) -> list[Edition]:
        """The editions that any release or this course has handed out."""
        return read_editions(self.archives)

    @cached_property
    def handed_out(self) -> list[Edition]:
        """The editions that this course has handed out."""
        return read_editions(folder for folder in self.archives if folder.name != "editions")

    @cached_property
    def today(self) -> "AnswerKey":
        return replace(self, earlier=None) if self.earlier else self

    def for_notebook(self, cells: Sequence[Cell]) -> "AnswerKey":
        """The key to the edition that these cells began as."""
        return self.editions[nearest([key.edition for key in self.editions.values()], cells).digest]

    def doubt_about(self, name: str, cells: Sequence[Cell]) -> str:
        """Why a notebook with these cells may have been set another exercise than is tested today, or ""."""
        given, today = self.edition, self.today.edition
        is_changed = name in given.answers and today.answers.get(name) not in (None, given.answers[name])
        if is_changed and given.statement(name) != today.statement(name):
            return f"`{name}` has been restated since it was handed out, and was tested as it is now."
        if not self.handed_out and given.is_left_out(name, cells):
            return f"The notebook has no trace of `{name}`, and handed-out/ does not say whether it was set."
        return ""

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the folder, the points and the editions. No other lesson changes it."""
        scoring = (self.lesson.points, self.settings.near_miss_share)
        facts = (self.folder.digest, *scoring, sorted(self.editions), len(self.recorded))
        return repr_digest(facts)

    @property
    def sheet(self) -> LessonSheet:
        """What reports and the marking page need: each exercise's points, statement and rubric."""
        automatic, manual = self.lesson.automatic, self.lesson.manual
        points = {name: exercise.points for name, exercise in (automatic | manual).items()}
        statements = {name: self.edition.prose_above(name) for name in automatic}
        statements |= {name: self.questions[name].value for name in manual}
        rubrics = {name: "\n\n".join(manual[name].kind.solution(self.questions[name])[1:]) for name in manual}
        return LessonSheet(self.stem, self.title, points, statements, rubrics)

    @cached_property
    def kit_files(self) -> dict[str, bytes]:
        """What its notebook needs beside the kit, by path from the notebook's folder."""
        files = self.checking_files | {f"{self._kit_folder}/{CELLS}": cells_file(self.edition.cells)}
        if drawn := [name for name in self.drawn_names if name in self.lesson.exercises]:
            files[f"{self._kit_folder}/{QUESTIONS}"] = self.batch.questions_file(drawn)
        return files

    @cached_property
    def checking_files(self) -> dict[str, bytes]:
        """`kit_files` without the drawn questions, which are slow to draw and which grading never shows."""
        files = {**self.folder.student_files, "lesson.json": sealing.facts(self, self.lesson)}
        return {f"{self._kit_folder}/{name}": content for name, content in files.items()}

    @property
    def _kit_folder(self) -> str:
        return f"treebook/lessons/{topic_of(self.stem)}"
