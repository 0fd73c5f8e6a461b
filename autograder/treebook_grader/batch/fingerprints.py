"""Telling whether something that was stored still holds."""

import os
import sys
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

import treebook
import treebook_data
import treebook_grader
import treebook_solutions
from treebook_grader.digests import repr_digest
from treebook_grader.settings import Settings

if TYPE_CHECKING:
    from treebook_grader.lessons.answer_key import AnswerKey
    from treebook_grader.lessons.imported import ImportedLesson

_KIT, _GRADER = Path(treebook.__file__).parent, Path(treebook_grader.__file__).parent
# These parts only use results. The order of imports keeps the code that grades from calling them.
_AFTER_GRADING = {"building", "cli", "gradebooks", "marking", "outside", "policy", "reports", "study"}
# These limits decide only what is read of a download, which is in the work's own digest.
_INTAKE_LIMITS = {"notebook_mb", "own_files_mb", "own_files", "archive_mb", "archive_files"}


def code_fingerprint(key: "AnswerKey | ImportedLesson") -> str:
    """Return a digest of the lesson's folder and the grading code. Other lessons do not change it."""
    return f"{key.fingerprint}/{_grading_code()}"


def result_fingerprint(version: str, work_digest: str, settings: Settings, confinement: str) -> str:
    """Return the name of a work's result under that version of its lesson."""
    limits = [float(value) for name, value in vars(settings.limits).items() if name not in _INTAKE_LIMITS]
    facts = (version, work_digest, settings.seed, limits, confinement, _grading_code(), _libraries())
    return repr_digest(facts, 32)


@cache
def installation() -> str:
    """Return a digest of Python, every library and all of treebook, with the code that shows results."""
    files = [path for part in _AFTER_GRADING for path in (_GRADER / part).rglob("*.py")]
    return repr_digest((_grading_code(), _libraries(), _digest(*files, *_GRADER.glob("reports/templates/*"))))


@cache
def _libraries() -> str:
    """Return a digest of Python and every library, since a notebook can reach any of them.

    The folder in which an installer describes a library has the version in its name.
    """
    given = os.getenv("PYTHONPATH", "").split(os.pathsep)
    names = {path.name for place in sys.path if place.endswith("-packages") for path in Path(place).glob("*")}
    names |= {path.name for place in filter(None, given) for path in Path(place).glob("*.*-info")}
    return repr_digest((sys.version_info[:3], sorted(names - {"__pycache__"})))


@cache
def _grading_code() -> str:
    parts = [each for each in _GRADER.glob("*/") if each.name not in _AFTER_GRADING]
    parts += [each for each in _KIT.glob("*/") if each.name != "lessons"]
    tops = (_GRADER, _KIT, Path(treebook_solutions.__file__).parent)
    return _digest(
        *(path for folder in tops for path in folder.glob("*.py")),
        *(path for folder in parts for path in folder.rglob("*.py")),
        *(path for pattern in ("*.csv", "*.txt") for path in treebook_data.FOLDER.glob(pattern)),
    )


def _digest(*files: Path) -> str:
    contents = sorted(path.read_bytes().replace(b"\r\n", b"\n") for path in files)
    return sha256(b"\0".join(contents)).hexdigest()
