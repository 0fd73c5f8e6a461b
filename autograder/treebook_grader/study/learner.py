"""What the tools share: the learner's course, of which `treebook study` keeps a copy, and showing text."""

from functools import lru_cache
from pathlib import Path

from IPython.display import Markdown

from treebook_grader.lessons.loading import Course, copied_course
from treebook_grader.settings import Settings

COPY = ".treebook"
SETTINGS = f"{COPY}/settings.json"
# The notebook that introduces the tools.
GUIDE = "self_study"


class Page(Markdown):
    """Markdown where that can be shown, and the same characters where it cannot."""

    def __repr__(self) -> str:
        return self.data


def learners_course(folder: Path = Path()) -> Course:
    """Return the course of the notebooks in `folder`, or the supplied course if the folder has no copy."""
    folder = folder.resolve()
    home = next((place for place in (folder, *folder.parents) if (place / SETTINGS).is_file()), None)
    files = (home / COPY).rglob("*") if home else ()
    return _loaded(home, frozenset((path, path.stat().st_mtime_ns) for path in files))


@lru_cache(maxsize=1)
def _loaded(home: Path | None, _files_and_times: object) -> Course:
    """Load a course again only when its copy has changed, since reading all its lessons takes a second."""
    if home is None:
        return Course()
    return copied_course(home / COPY, Settings.model_validate_json((home / SETTINGS).read_bytes()))
