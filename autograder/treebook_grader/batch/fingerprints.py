"""Telling whether a stored result still holds."""

from functools import cache
from hashlib import sha256
from pathlib import Path

import treebook
import treebook_grader
import treebook_solutions
from treebook_grader.course.answer_key import AnswerKey

_KIT, _GRADER = Path(treebook.__file__).parent, Path(treebook_grader.__file__).parent


def code_fingerprint(key: AnswerKey) -> str:
    """Changes with the lesson's folder and with the grading code, but not with other lessons."""
    return f"{key.fingerprint}/{_engine_fingerprint()}"


def result_fingerprint(key: AnswerKey, work_digest: str, confinement: str) -> str:
    facts = (code_fingerprint(key), work_digest, key.settings.seed, key.settings.limits, confinement)
    return sha256(repr(facts).encode()).hexdigest()[:32]


@cache
def _engine_fingerprint() -> str:
    folders = (_KIT / "checking", _GRADER / "course", _GRADER / "judging", _GRADER / "running")
    files = [
        *(path for folder in folders for path in folder.rglob("*.py")),
        *_KIT.glob("*.py"),
        *Path(treebook_solutions.__file__).parent.glob("*.py"),
    ]
    texts = sorted(path.read_text(encoding="utf-8") for path in files)
    return sha256("\0".join(texts).encode()).hexdigest()
