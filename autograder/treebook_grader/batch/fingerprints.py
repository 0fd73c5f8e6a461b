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


def code_fingerprint(key: "AnswerKey | ImportedLesson") -> str:
    """Return a digest of the lesson's folder and the grading code. Other lessons do not change it."""
    return f"{key.fingerprint}/{_engine_fingerprint()}"


def result_fingerprint(version: str, work_digest: str, settings: Settings, confinement: str) -> str:
    """Return the name of a work's result under that version of its lesson."""
    facts = (version, work_digest, settings.seed, settings.limits, confinement, installation())
    return repr_digest(facts, 32)


@cache
def installation() -> str:
    """Return a digest of Python, treebook and every library, since a notebook can reach any of them.

    The folder in which an installer describes a library has the version in its name.
    """
    given = os.getenv("PYTHONPATH", "").split(os.pathsep)
    names = {path.name for place in sys.path if place.endswith("-packages") for path in Path(place).glob("*")}
    names |= {path.name for place in filter(None, given) for path in Path(place).glob("*.*-info")}
    facts = (sys.version_info[:3], _engine_fingerprint(), sorted(names - {"__pycache__"}))
    return repr_digest(facts)


@cache
def _engine_fingerprint() -> str:
    files = [
        *_GRADER.rglob("*.py"),
        *_GRADER.glob("reports/templates/*"),
        *_KIT.glob("*.py"),
        *(path for folder in _KIT.iterdir() if folder.name != "lessons" for path in folder.rglob("*.py")),
        *(path for pattern in ("*.csv", "*.txt") for path in treebook_data.FOLDER.glob(pattern)),
        *Path(treebook_solutions.__file__).parent.glob("*.py"),
    ]
    contents = sorted(path.read_bytes().replace(b"\r\n", b"\n") for path in files)
    return sha256(b"\0".join(contents)).hexdigest()
