"""The students' folder. Only what is named here goes into it."""

import shutil
from importlib.metadata import distribution, version
from pathlib import Path

import nbformat

import treebook
import treebook_data
from treebook_grader.building.notebooks import student_notebook
from treebook_grader.course.loading import Course
from treebook_grader.errors import UserError

PACKAGES = ("jupyterlab", "ipywidgets", "matplotlib", "numpy", "pandas", "scikit-learn", "scipy")
_KIT, _DATA = Path(treebook.__file__).parent, treebook_data.FOLDER
_KIT_FILES = ("*.py", "checking/*.py", "explorers/*.py", "plots/*.py", "lessons/__init__.py")
_DATA_FILES = ("__init__.py", "SOURCES.md", "*.csv", "*.txt")


def write_handout(folder: Path, course: Course) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise UserError(f"{folder} is not empty. Name a new folder, so that nobody's work is overwritten.")
    write_kit(folder, course)
    for stem in course.stems:
        notebook = student_notebook(course[stem])
        _write(folder / f"{stem}.ipynb", nbformat.writes(notebook) + "\n")
    listing = "\n".join(f"- `{stem}.ipynb`: {course[stem].title}" for stem in course.stems)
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


def write_kit(folder: Path, course: Course) -> None:
    """The two packages that a student notebook imports, with checks for the chosen lessons alone."""
    for package, patterns in ((_KIT, _KIT_FILES), (_DATA, _DATA_FILES)):
        for path in (path for pattern in patterns for path in package.glob(pattern)):
            copy = folder / path.relative_to(package.parent)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
    for stem in course.stems:
        for name, content in course[stem].kit_files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


def _write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="\n")
