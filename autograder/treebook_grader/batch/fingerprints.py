"""Telling whether a stored result still holds."""

import re
from functools import cache
from hashlib import sha256
from pathlib import Path

import treebook
import treebook_grader
import treebook_solutions
from treebook.lessons import lesson
from treebook_grader.settings import Settings

_KIT, _GRADER = Path(treebook.__file__).parent, Path(treebook_grader.__file__).parent
_PER_LESSON = (
    _KIT / "lessons",
    _GRADER / "hidden",
    _GRADER / "mistakes",
    Path(treebook_solutions.__file__).parent,
)
_SHARED = (_KIT / "checking", _GRADER / "judging", _GRADER / "running")


@cache
def code_fingerprint(stem: str) -> str:
    """Changes with the lesson's tests and answers and with the grading code, but not with other lessons."""
    topic = lesson(stem).topic
    files = {
        *(path for folder in _SHARED for path in folder.rglob("*.py")),
        *_KIT.glob("*.py"),
        *(_GRADER / name for name in ("keys.py", "building/sealing.py", f"outlines/{stem}.json")),
        _KIT / "lessons" / f"{topic}.json",
        *_lesson_modules(topic),
    }
    texts = sorted(path.read_text(encoding="utf-8") for path in files)
    return sha256("\0".join(texts).encode()).hexdigest()


def result_fingerprint(stem: str, work_digest: str, settings: Settings, confinement: str) -> str:
    points = settings.points_by_name(lesson(stem))
    facts = (code_fingerprint(stem), work_digest, settings.seed, points, settings.limits, confinement)
    return sha256(repr(facts).encode()).hexdigest()[:32]


def _lesson_modules(topic: str) -> set[Path]:
    """The modules named after the lesson, and their neighbours that they import."""
    names = {path.stem for folder in _PER_LESSON for path in folder.glob(f"{topic}*.py")}
    while True:
        paths = {path for folder in _PER_LESSON for path in folder.glob("*.py") if path.stem in names}
        text = "".join(path.read_text(encoding="utf-8") for path in paths)
        imported = set(re.findall(r"(?:hidden|mistakes|lessons|_solutions)(?:\.| import )(\w+)", text))
        if imported <= names:
            return paths
        names |= imported
