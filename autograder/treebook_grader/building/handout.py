"""The students' folder. Only what is named here goes into it."""

import shutil
from importlib.metadata import distribution, version
from pathlib import Path

import nbformat

import treebook
import treebook_data
from treebook.lessons import generated, lesson
from treebook_grader.building.checkout import as_json
from treebook_grader.building.notebooks import student_notebook
from treebook_grader.errors import UserError
from treebook_grader.keys import key
from treebook_grader.settings import Settings

PACKAGES = ("jupyterlab", "ipywidgets", "matplotlib", "numpy", "pandas", "scikit-learn", "scipy")
_KIT, _DATA = Path(treebook.__file__).parent, treebook_data.FOLDER
_KIT_FILES = ("*.py", "checking/*.py", "explorers/*.py", "plots/*.py", "lessons/*.py")
_DATA_FILES = ("__init__.py", "SOURCES.md", "*.csv", "*.txt")


def write_handout(folder: Path, settings: Settings) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise UserError(f"{folder} is not empty. Name a new folder, so that nobody's work is overwritten.")
    write_kit(folder, settings)
    for stem in settings.lessons:
        notebook = student_notebook(key(stem), settings.points_by_name(lesson(stem)))
        _write(folder / f"{stem}.ipynb", nbformat.writes(notebook) + "\n")
    listing = "\n".join(f"- `{stem}.ipynb`: {lesson(stem).title}" for stem in settings.lessons)
    readme = (Path(__file__).parent / "handout_readme.md").read_text(encoding="utf-8")
    _write(folder / "README.md", readme.format(lessons=listing))
    _write(folder / "LICENSE", distribution("treebook").read_text("licenses/LICENSE") or "")
    # The grader's own versions are the upper limit, so that students do not rely on what it lacks.
    wanted = [f"{name}>={version(name).split('.')[0]},<={version(name)}" for name in PACKAGES]
    _write(folder / "requirements.txt", "".join(f"{line}\n" for line in wanted))
    conda = "".join(f"  - {line}\n" for line in ["python>=3.11", *wanted])
    _write(
        folder / "environment.yml",
        f"name: treebook-course\nchannels:\n  - conda-forge\ndependencies:\n{conda}",
    )


def write_kit(folder: Path, settings: Settings) -> None:
    """The two packages that a student notebook imports, with checks for the chosen lessons alone."""
    for package, patterns in ((_KIT, _KIT_FILES), (_DATA, _DATA_FILES)):
        for path in (path for pattern in patterns for path in package.glob(pattern)):
            copy = folder / path.relative_to(package.parent)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
    for stem in settings.lessons:
        points = settings.points_by_name(lesson(stem))
        data = {name: {**known, "points": points[name]} for name, known in generated(stem).items()}
        _write(folder / "treebook" / "lessons" / f"{lesson(stem).topic}.json", as_json(data))


def _write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="\n")
