"""An instructor's choices for their own course, read from treebook.toml."""

import difflib
import tomllib
from collections.abc import Iterable
from datetime import date, datetime, time
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from dateutil import tz
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, NonNegativeInt, ValidationError

from treebook_grader.errors import UserError
from treebook_grader.limits import Limits

DEFAULT_FILE = Path("treebook.toml")
_LARGEST_MB = 1


def _moment(value: Any) -> datetime:
    """Read a date and time. A day alone means the end of that day."""
    try:
        if isinstance(value, str):
            value = (date if len(value) <= len("2030-03-04") else datetime).fromisoformat(value)
        return value if isinstance(value, datetime) else datetime.combine(value, time(23, 59, 59))
    except (TypeError, ValueError):
        raise ValueError("should be a date and time such as 2030-03-04T23:59:00") from None


def _zone_name(name: str) -> str:
    try:
        return name and ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        raise ValueError("should be a zone's name such as Europe/Berlin or UTC") from None


def _dotted(table: Any) -> Any:
    """Put dotted keys together again. TOML reads `orbits.predict = 3` as a table within a table."""
    if not isinstance(table, dict):
        return table
    inner = {key: _dotted(value) for key, value in table.items() if isinstance(value, dict)}
    joined = {f"{outer}.{key}": value for outer in inner for key, value in inner[outer].items()}
    return {key: value for key, value in table.items() if key not in inner} | joined


def _by_student(table: Any) -> Any:
    """Do the same for the id in [extensions.a.quill], but not for the lessons under it."""
    if not isinstance(table, dict) or not all(isinstance(lessons, dict) for lessons in table.values()):
        return table
    students: dict[str, Any] = {}
    for key, moment in _dotted(table).items():
        student, _, stem = key.rpartition(".")
        students.setdefault(student, {})[stem] = moment
    return students


Moment = Annotated[datetime, BeforeValidator(_moment)]
# By student, then by lesson.
Times = Annotated[dict[str, dict[str, Moment]], BeforeValidator(_by_student)]
Teams = tuple[tuple[str, ...], ...]
Points = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Late(BaseModel, frozen=True, extra="forbid"):
    # Of the points earned, for each day begun.
    per_day: Annotated[float, Field(ge=0, le=1)] = 0
    # Free days for each student, over the term.
    slip_days: NonNegativeInt = 0
    grace_minutes: Annotated[int, Field(ge=0, le=24 * 60)] = 0
    # When work came in. Here and in `partners`, a file's name stands until policy.keeping has read the file.
    times: Times | str = {}


class Policy(BaseModel, frozen=True, extra="forbid", coerce_numbers_to_str=True):
    """The keys that decide what a score counts for, and never what it is."""

    # Of every time that gives no offset. "" is this computer's.
    timezone: Annotated[str, AfterValidator(_zone_name)] = ""
    due: dict[str, Moment] = {}
    late: Late = Late()
    extensions: Times = {}
    # These two are by lesson.
    partners: dict[str, Teams | str] = {}
    excused: dict[str, tuple[str, ...]] = {}
    dropped: tuple[str, ...] = ()

    def local(self, moment: datetime) -> datetime:
        """Return the moment in the course's zone."""
        zone = ZoneInfo(self.timezone) if self.timezone else tz.tzlocal()
        return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


class Settings(Policy, frozen=True):
    # None is all of them.
    lessons: Annotated[tuple[str, ...], Field(min_length=1)] | None = None
    seed: NonNegativeInt = 0
    # False leaves the written questions unmarked, so that every graded score is final.
    written: bool = True
    # Here and in `points`, an exercise is "name", or "stem.name" where several lessons have one of that name.
    skip: tuple[str, ...] = ()
    # Markdown for the top of every notebook.
    header: str = ""
    points: Annotated[dict[str, Points], BeforeValidator(_dotted)] = Field(default_factory=dict)
    # The least share of its points that an answer earns if it is one small edit from right, or only rounded.
    near_miss_share: Annotated[float, Field(ge=0, lt=1)] = 0.5
    limits: Limits = Limits()
    # The title of each lesson's column in the LMS's grade file.
    columns: dict[str, str] = Field(default_factory=dict)

    @property
    def named_lessons(self) -> list[str]:
        """Every stem that these settings mention."""
        extended = [stem for lessons in self.extensions.values() for stem in lessons]
        return [*(self.lessons or ()), *self.columns, *self.due, *extended, *self.partners, *self.excused]

    @property
    def scoring(self) -> dict[str, Any]:
        """All but the policy, as JSON."""
        return self.model_dump(mode="json", exclude=set(Policy.model_fields))

    def points_of(self, stem: str, name: str, usual: float) -> float:
        return self.points.get(f"{stem}.{name}", self.points.get(name, usual))

    def skips(self, stem: str, name: str) -> bool:
        return name in self.skip or f"{stem}.{name}" in self.skip


def find_settings(given: Path | None) -> Path | None:
    return given or (DEFAULT_FILE if DEFAULT_FILE.exists() else None)


def read_settings(given: Path | None) -> Settings:
    """Read this file. Without one, read treebook.toml in the current folder, or else the defaults."""
    if (path := find_settings(given)) is None:
        return Settings()
    if path.stat().st_size > _LARGEST_MB << 20:
        raise UserError(
            f"{path} is over {_LARGEST_MB} MB, so it is no settings file. Name your treebook.toml."
        )
    try:
        return Settings.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8, which TOML requires.") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        raise UserError(f"{path}: {_explain(error.errors()[0])}") from None


def _explain(error: Any) -> str:
    # Pydantic also names which of a key's types it was trying, with brackets in that name.
    path = [str(part) for part in error["loc"] if "[" not in str(part)]
    place = ".".join(path)
    if misplaced := [part for part in path[1:] if part in Settings.model_fields]:
        return f"{misplaced[0]} must stand above the first heading in square brackets."
    if error["type"] == "extra_forbidden":
        tables = {"limits": Limits.model_fields, "late": Late.model_fields}
        inner = [f"{table}.{key}" for table, keys in tables.items() for key in keys]
        return unknown("key", place, [*Settings.model_fields, *inner])
    if error["type"] == "value_error":
        return f"{place} {error['ctx']['error']}, not {error['input']!r}."
    return f"{place}: {error['msg'].replace('tuple', 'list').lower()}, not {error['input']!r}."


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(name, list(known), n=1, cutoff=0)[0]
    return f"unknown {what} {name!r}. The nearest known one is {nearest!r}."
