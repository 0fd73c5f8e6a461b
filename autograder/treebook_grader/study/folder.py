"""What `treebook study` does: writing the learner's own copy of the course, and opening JupyterLab on it."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jupytext
from nbformat import NotebookNode
from nbformat.v4 import new_notebook

import treebook_solutions
from treebook.exercises import topic_of
from treebook_grader.building.handout import chosen_lessons, record
from treebook_grader.building.notebooks import as_text, student_notebook
from treebook_grader.errors import UserError
from treebook_grader.files import write, write_all
from treebook_grader.lessons.loading import OWN_LESSONS, Course, own_files
from treebook_grader.lessons.prose import ALONE
from treebook_grader.study.learner import COPY, GUIDE, SETTINGS, learners_course
from treebook_grader.work import KERNEL

# nbgrader is installed with treebook. Its Validate button passes a blank lesson, and its menus are for a class.
_NBGRADER = "@jupyter/nbgrader"


def prepare(folder: Path, given: Course | None) -> list[str]:
    """Write the notebooks that `folder` lacks, and give their names. A notebook that exists is left alone.

    Without a `given` course, the folder keeps the one that it has.
    """
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder for your notebooks.")
    if given or not (folder / SETTINGS).exists():
        _keep_copy(given or Course(), folder)
    # No instructor will mark the written questions, so they carry no points here.
    course = learners_course(folder)
    course = course.with_settings(written=False, lessons=(*course.stems, ALONE))
    missing = [stem for stem in (*course.stems, GUIDE) if not os.path.lexists(folder / f"{stem}.ipynb")]
    for key in course:
        if key.stem in missing:
            record(course, key.edition)
        _place_checks(course, key.stem, folder)
    for stem in missing:
        write(folder / f"{stem}.ipynb", as_text(guide() if stem == GUIDE else student_notebook(course[stem])))
    return [f"{stem}.ipynb" for stem in missing]


def open_lab(folder: Path, options: Sequence[str]) -> None:
    """Start JupyterLab on the lesson that was last saved with a cell run, or else on the first."""
    from jupyterlab.labapp import LabApp

    paths = [folder / f"{stem}.ipynb" for stem in learners_course(folder).stems]
    begun = [path for path in paths if re.search(rb'"execution_count": *\d', path.read_bytes())]
    in_hand = max(begun, key=lambda path: path.stat().st_mtime, default=paths[0])
    ours = [f"--ServerApp.root_dir={folder.resolve()}", f"--LabApp.default_url=/lab/tree/{in_hand.name}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        ours.append("--allow-root")
    # JupyterLab refuses a setting that is given twice, so ours give way to the user's.
    theirs = {option.partition("=")[0] for option in options}
    ours = [option for option in ours if option.partition("=")[0] not in theirs]
    os.environ.setdefault("PYTHONSTARTUP", str(Path(__file__).with_name("startup.py")))
    # No configuration on the disk is changed, so other Jupyter servers keep nbgrader.
    LabApp.serverapp_config |= {"tornado_settings": {"page_config_hook": _hide_nbgrader}}
    LabApp.launch_instance(argv=[*ours, *options])


def _hide_nbgrader(_handler: Any, page: dict[str, Any]) -> dict[str, Any]:
    return page | {
        "federated_extensions": [each for each in page["federated_extensions"] if each["name"] != _NBGRADER],
        # Its menus are declared in its settings, which the page fetches whether or not it is loaded.
        "disabledExtensions": [*page["disabledExtensions"], _NBGRADER],
    }


def guide() -> NotebookNode:
    """Return the notebook that introduces the self-study tools."""
    text = Path(treebook_solutions.__file__).with_name(f"{GUIDE}.md").read_text(encoding="utf-8")
    return new_notebook(cells=jupytext.reads(text, fmt="md").cells, metadata={"kernelspec": KERNEL})


def _keep_copy(course: Course, folder: Path) -> None:
    """Copy the course into the folder. The records of editions that were written earlier stay."""
    chosen_lessons(course, ())
    files = own_files(course, course.folders)
    shutil.rmtree(folder / COPY / OWN_LESSONS, ignore_errors=True)
    write_all(folder / COPY, files)
    # progress() reminds the learner of a written question only if the grader reads its answer.
    write(folder / SETTINGS, course.with_settings(written=True).settings.model_dump_json(indent=1))


def _place_checks(course: Course, stem: str, folder: Path) -> None:
    """Write a lesson's checks only where the installed kit's will not do, since those are upgraded with treebook."""
    place = folder / "treebook" / "lessons" / topic_of(stem)
    if (folder / "treebook" / "__init__.py").exists():
        # A handout's kit, or the checkout's, has its own.
        if not place.exists():
            write_all(folder, course[stem].kit_files)
        return
    shutil.rmtree(place, ignore_errors=True)
    usual = Course().settings.model_dump(include={"seed", "skip", "points"})
    if stem in course.own or course.settings.model_dump(include=set(usual)) != usual:
        write_all(folder, course[stem].kit_files)
