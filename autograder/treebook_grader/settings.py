"""An instructor's choices for their own course, read from treebook.toml."""

import difflib
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError

from treebook.exercises import Exercise, Lesson
from treebook.lessons import STEMS, all_lessons
from treebook_grader.errors import UserError
from treebook_grader.limits import Limits

DEFAULT_FILE = Path("treebook.toml")


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    lessons: Annotated[tuple[str, ...], Field(min_length=1)] = STEMS
    seed: NonNegativeInt = 0
    # False leaves the written questions unmarked, so that every graded score is final.
    written: bool = True
    points: dict[str, Annotated[float, Field(ge=0, allow_inf_nan=False)]] = {}
    limits: Limits = Limits()
    # The title of each lesson's column in the LMS's grade file.
    columns: dict[str, str] = {}

    def points_of(self, exercise: Exercise) -> float:
        return self.points.get(exercise.name, exercise.points)

    def written_points(self, lesson: Lesson) -> float:
        return self.points.get(lesson.written_name, lesson.written_points) if self.written else 0

    def points_by_name(self, lesson: Lesson) -> dict[str, float]:
        points = {name: self.points_of(exercise) for name, exercise in lesson.exercises.items()}
        return {**points, lesson.written_name: self.written_points(lesson)}

    def max_score(self, lesson: Lesson) -> float:
        return round(sum(map(self.points_of, lesson.exercises.values())), 2)


def find_settings(given: Path | None) -> Path | None:
    return given or (DEFAULT_FILE if DEFAULT_FILE.exists() else None)


def read_settings(given: Path | None) -> Settings:
    """Without a path: treebook.toml in the current folder, or else the defaults."""
    if (path := find_settings(given)) is None:
        return Settings()
    try:
        settings = Settings.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8, which TOML requires.") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        raise UserError(f"{path}: {_explain(error.errors()[0])}") from None
    # Loading the lessons takes a moment, in which the workers could be starting.
    lessons = all_lessons() if settings.points else []
    scored = [name for lesson in lessons for name in lesson.exercises]
    scored += [lesson.written_name for lesson in lessons if lesson.written_points]
    for what, names, known in (
        ("lesson", [*settings.lessons, *settings.columns], STEMS),
        ("exercise", settings.points, scored),
    ):
        for name in names:
            if name in Settings.model_fields:
                raise UserError(f"{path}: {name} must stand above the first heading in square brackets.")
            if name not in known:
                raise UserError(f"{path}: {_unknown(what, name, known)}")
    return settings.model_copy(update={"lessons": tuple(sorted(set(settings.lessons)))})


def _explain(error: Any) -> str:
    place = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        return _unknown(
            "key", place, [*Settings.model_fields, *(f"limits.{key}" for key in Limits.model_fields)]
        )
    return f"{place}: {error['msg'].replace('tuple', 'list').lower()}, not {error['input']!r}."


def _unknown(what: str, name: str, known: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(name, list(known), n=1, cutoff=0)[0]
    return f"unknown {what} {name!r}. The nearest known one is {nearest!r}."
