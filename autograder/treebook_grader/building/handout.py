"""What students get: a folder with the kit, or notebooks that carry their own. Only what is named here goes in."""

import base64
import secrets
import shutil
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from importlib.metadata import distribution, requires, version
from pathlib import Path

from packaging.requirements import Requirement

import treebook
from treebook.evidence import LIBRARIES
from treebook.exercises import topic_of
from treebook_grader.building.kit import code_of, data_files, kit_files
from treebook_grader.building.notebooks import as_text, student_notebook
from treebook_grader.building.parallel import map_on_cores
from treebook_grader.errors import UserError
from treebook_grader.files import write, write_all, zipped
from treebook_grader.intake.entries import Unreadable
from treebook_grader.intake.notebooks import parse
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.cache import cached
from treebook_grader.lessons.editions import Edition
from treebook_grader.lessons.loading import HANDED_OUT, SEED_FILE, Course
from treebook_grader.lessons.opening import OPENING_ID, imports_of, opening
from treebook_grader.work import Cell

# Kaggle refuses a notebook whose source is larger.
LARGEST = 1_000_000
_EDITOR = ("jupyterlab", "ipywidgets")
# These are written first, in this order, so that an interrupted handout can be finished.
_MARKS_OF_A_HANDOUT = ("treebook/__init__.py", "treebook_data/__init__.py", "requirements.txt")


def write_handout(
    folder: Path, course: Course, stems: Sequence[str] = (), standalone: bool = False
) -> list[str]:
    """Write these lessons, or all, to a new folder or an earlier handout. Returns those whose notebook was new."""
    if seed := _new_seed(course, folder):
        course = course.with_settings(seed=seed)
    keys = chosen_lessons(course, stems)
    new = [key for key in keys if not (folder / f"{key.stem}.ipynb").exists()]
    files, served = dict[str, bytes](), {key.stem: key for key in new}
    if not standalone:
        if not _is_handout(folder) and _has_other_files(folder, course):
            raise UserError(f"{folder} is not a handout, and not empty. Name a new or an earlier one.")
        # The kit is replaced, so it must go on serving the notebooks that are there.
        served = {key.stem: key for key in [*keys, *_lessons_in(folder, course), *new]}
    editions, titles = [], {}
    for key, (title, edition, own) in map_on_cores(partial(_files_of, standalone), served.values()):
        files |= {name: content for name, content in own.items() if key in new or name != f"{key.stem}.ipynb"}
        editions += [edition] if key in new else []
        titles[key.stem] = title
    if not standalone:
        files |= data_files() | _instructions(titles)
        _remove_kit(folder / "treebook" / "lessons", served)
    if seed and course.root:
        write(course.root / SEED_FILE, f"{seed}\n")
    for edition in editions:
        record(course, edition)
    write_all(folder, {name: files[name] for name in [*_MARKS_OF_A_HANDOUT, *files] if name in files})
    return [key.stem for key in new]


def chosen_lessons(course: Course, stems: Sequence[str]) -> list[AnswerKey]:
    """Give the keys to these lessons, or to all. An instructor's own are proven first."""
    keys = [course[stem] for stem in stems or course.stems]
    for key in keys:
        if key.stem not in course.stems:
            raise UserError(f"{key.stem} is not among the lessons in the settings. Add it there first.")
        if key.stem in course.own:
            require_fit_for_students(course, key)
    return keys


def require_fit_for_students(course: Course, key: AnswerKey) -> None:
    """Raise AuthorError unless the lesson is proven and gives no answer away. A pass is kept until a change."""

    def examine() -> None:
        # Only now, since these load pyplot and the judge, and the supplied lessons are handed out without them.
        from treebook_grader.building.leaks import require_no_leaks
        from treebook_grader.building.proof import prove

        prove(key)
        require_no_leaks(course, key)

    cached(key.folder, "proof", examine, course.settings, [each.folder.digest for each in course])


def record(course: Course, edition: Edition) -> None:
    """Keep what is handed out, so that it is still graded fairly after the lesson or the settings change."""
    if course.root:
        write(course.root / HANDED_OUT / edition.stem / f"{edition.digest}.json", edition.as_json())


def _files_of(standalone: bool, key: AnswerKey) -> tuple[str, Edition, dict[str, bytes]]:
    """Give a lesson's title, its edition, and its notebook with all of the kit that it needs."""
    notebook = _standalone(key) if standalone else as_text(student_notebook(key)).encode()
    return key.title, key.edition, ({} if standalone else kit_files([key])) | {f"{key.stem}.ipynb": notebook}


def _new_seed(course: Course, folder: Path) -> int | None:
    """Draw a private seed, unless the course sets one or has handed out under 0, to `folder` or elsewhere."""
    is_used = _is_handout(folder) or any((folder / f"{stem}.ipynb").exists() for stem in course.folders)
    if not course.root or "seed" in course.settings.model_fields_set or is_used:
        return None
    return None if any((course.root / HANDED_OUT).glob("*/*.json")) else secrets.randbelow(10**15) + 1


def _is_handout(folder: Path) -> bool:
    is_our_own_kit = (folder / "treebook").resolve() == Path(treebook.__file__).resolve().parent
    return not is_our_own_kit and all((folder / name).exists() for name in _MARKS_OF_A_HANDOUT)


def _has_other_files(folder: Path, course: Course) -> bool:
    """Say whether it holds more than imported assignments and a handout's first two files."""
    held = (path.relative_to(folder) for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    ours = {*map(Path, _MARKS_OF_A_HANDOUT[:2])}
    return any(path not in ours and path.parts[0] not in course.imported for path in held)


def _lessons_in(folder: Path, course: Course) -> list[AnswerKey]:
    """Give the key to each lesson of an earlier handout, in the edition that its notebook is."""
    topics = {path.stem for path in folder.glob("treebook/lessons/*")}
    keys = [course[stem] for stem in course.folders if topic_of(stem) in topics]
    for at, key in enumerate(keys):
        with suppress(OSError, Unreadable):
            keys[at] = key.for_notebook(parse((folder / f"{key.stem}.ipynb").read_bytes()).cells)
    return keys


def _remove_kit(lessons: Path, stems: Iterable[str]) -> None:
    """Remove what is about to be replaced. The folder of a lesson that this course does not know stays."""
    for path in [*lessons.glob("*.py"), *lessons.glob("*.json")]:
        path.unlink()
    for stem in stems:
        shutil.rmtree(lessons / topic_of(stem), ignore_errors=True)


def _instructions(titles: dict[str, str]) -> dict[str, bytes]:
    # Code can behave otherwise under any other version, so what it computes with is pinned to the grader's.
    python = "{}.{}".format(*sys.version_info)
    lowest = {each.name: each.specifier for each in map(Requirement, requires("treebook") or [])}
    wanted = [f"{name}{lowest[name]}" for name in _EDITOR]
    wanted += [f"{name}=={version(name)}" for name in sorted(LIBRARIES)]
    conda = "".join(f"  - {line}\n" for line in [f"python={python}", *wanted])
    listing = "\n".join(sorted(f"- `{stem}.ipynb`: {title}" for stem, title in titles.items()))
    readme = (Path(__file__).parent / "templates" / "handout_readme.md").read_text(encoding="utf-8")
    texts = {
        "README.md": readme.format(lessons=listing, python=python),
        "requirements.txt": "".join(f"{line}\n" for line in wanted),
        "environment.yml": f"name: treebook-course\nchannels:\n  - conda-forge\ndependencies:\n{conda}",
    }
    return {name: text.encode() for name, text in texts.items()} | _licence()


def _licence() -> dict[str, bytes]:
    return {"LICENSE": (distribution("treebook").read_text("licenses/LICENSE") or "").encode()}


def _standalone(key: AnswerKey) -> bytes:
    """Write a notebook whose first cell holds the kit, and those of the shared data that the lesson's code names."""
    files = kit_files([key]) | _licence()
    code = b"".join(code_of(key)).decode().replace("'", '"')
    for name, content in data_files().items():
        path = Path(name)
        if path.suffix in (".py", ".md") or f'"{path.stem}"' in code or f'"{path.name}"' in code:
            files[name] = content
    notebook = student_notebook(key)
    cell = next(cell for cell in notebook.cells if cell.id == OPENING_ID)
    imports = imports_of(Cell("code", cell.source))
    cell.source = opening(key.stem, base64.b64encode(zipped(sorted(files.items()))).decode(), imports).source
    if len(text := as_text(notebook).encode()) > LARGEST:
        raise UserError(
            f"With its data, {key.stem} would take {len(text) / 1e6:.1f} MB, and a standalone notebook may take 1. "
            "Make its data smaller, or hand it out without --standalone."
        )
    return text
