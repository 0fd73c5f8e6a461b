"""The supplied course under settings that are written as in treebook.toml."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from treebook_grader.lessons.loading import load_course

_FOLDER = TemporaryDirectory()


@cache
def course_with(settings=""):
    (file := Path(_FOLDER.name) / "treebook.toml").write_text(settings)
    return load_course(file)


def limits_table(**limits):
    return "[limits]\n" + "".join(f"{name} = {value}\n" for name, value in limits.items())
