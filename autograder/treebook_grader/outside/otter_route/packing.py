"""Writing autograder zips, in the layout of Otter's generator. Each holds the grader and one lesson, and no other."""

import json
import pickle
import re
import sysconfig
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib.metadata import PackageNotFoundError, distribution, packages_distributions
from pathlib import Path
from types import SimpleNamespace

import yaml
from jinja2 import Template
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import treebook_solutions
from treebook.exercises import topic_of
from treebook_grader.building.kit import data_files, imports_in, kit_files
from treebook_grader.building.sample import completed
from treebook_grader.files import write, zipped
from treebook_grader.intake.recognise import signatures
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.folders import LessonFolder
from treebook_grader.lessons.loading import Course, own_files, supplied_folders
from treebook_grader.limits import Limits
from treebook_grader.outside.otter_route.grading import ASSIGNMENT, COURSE, Assignment
from treebook_grader.outside.otter_route.report import UNFINISHED, Report

_HERE, _SOLUTIONS = Path(__file__).parent, Path(treebook_solutions.__file__).parent
_HOOK, _SCRIPTS = "files/treebook_otter_hook.py", ("setup.sh", "run_autograder")
_PACKAGES_NOT_FOR_GRADING = ("building", "cli", "study")
# All else that treebook depends on is for grading, or is promised to students by the handout.
_LIBRARIES_NOT_FOR_GRADING = ("treebook", "jupyterlab", "nbclient", "nbgrader", "otter-grader")
_GRADESCOPE = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix", "extra": ""}
_DEFAULT_TIMEOUT_SECONDS, _SPARE_SECONDS, _SHARE_OF_A_CPU = 600, 60, 0.5
_KIT_IMPORT = re.compile(rb"(?m)^ *(from treebook[ .][\w. ]*import (?:\([^)]*\)|.*))")

Files = dict[str, bytes]


def write_zips(folder: Path, course: Course, keys: Sequence[AnswerKey]) -> Iterator[Path]:
    """Write and yield each lesson's zip. Students' code can read its kit/, and nothing of its staff/."""
    compressed = zipped(sorted((common := _common_files()).items()))
    lessons = [each for each in signatures(course) if each.lesson not in course.imported]
    for key in keys:
        assignment = Assignment(lesson=key.stem, settings=course.settings, signatures=lessons)
        files = _lesson_files(course, key) | {ASSIGNMENT: assignment.model_dump_json(indent=1).encode()}
        path = folder / f"{key.stem}-autograder.zip"
        write(path, zipped(sorted(files.items() - common.items()), _SCRIPTS, onto=compressed))
        yield path


def timeout_seconds(limits: Limits) -> int:
    """Return the timeout that the assignment needs on Gradescope."""
    return max(_DEFAULT_TIMEOUT_SECONDS, round(limits.submission_cpu_seconds / _SHARE_OF_A_CPU))


class _RunsTheHook:
    """See hook.py. Only builtins are named, so that no file of the student's can stand in for a module."""

    def __reduce__(self) -> tuple:
        code = f"with open('../source/{_HOOK}', 'rb') as hook: exec(hook.read())"
        return exec, (code, {"__name__": "__main__"})


def _common_files() -> Files:
    """Return what every zip holds: the grader, the part of the kit that it needs, and what Otter looks for."""
    root = _HERE.parents[1]
    paths = {path.relative_to(root).as_posix(): path for path in root.rglob("[!.]*.py")}
    left_out = (".", *(f"{name}/" for name in _PACKAGES_NOT_FOR_GRADING))
    grader = {name: path.read_bytes() for name, path in paths.items() if not name.startswith(left_out)}
    # To parse only these lines saves a second.
    imports = imports_in(b"\n".join(line for text in grader.values() for line in _KIT_IMPORT.findall(text)))
    config = {"grade_from_log": True, "print_summary": False, "print_score": False}
    return {
        **_under("staff/treebook_grader", grader),
        **_under("kit", kit_files([], imports) | data_files()),
        "otter_config.json": json.dumps(config, indent=2).encode(),
        _HOOK: (_HERE / "hook.py").read_bytes(),
        "files/.OTTER_LOG": pickle.dumps(SimpleNamespace(timestamp=0, hook=_RunsTheHook()), protocol=4),
        # Otter insists on the folder.
        "tests/README": b"The tests are treebook's, under kit/ and staff/. Otter runs none.\n",
    }


def _lesson_files(course: Course, key: AnswerKey) -> Files:
    """Return what a zip holds for its lesson: its answers and tests, their libraries, and Gradescope's scripts."""
    supplied, is_own = supplied_folders().get(key.stem), key.stem in course.own
    solutions = {"__init__.py": f"STEMS = {(key.stem,) if supplied else ()!r}\n".encode()}
    for path in supplied.glob("editions/*.json") if supplied else ():
        solutions[path.relative_to(_SOLUTIONS).as_posix()] = path.read_bytes()
    code = {f"{cell.id}.py": cell.source.encode() for cell in key.edition.cells if cell.kind == "code"}
    imports = _imported_by(key.folder.files | code)
    _add_solutions(solutions, imports if is_own else {*imports, f"{_SOLUTIONS.name}.{topic_of(key.stem)}"})
    # The supplied lessons need no library that treebook does not.
    pins = pinned_requirements(imports if is_own else ())
    packages = [f"python={sysconfig.get_python_version()}", "pip", {"pip": pins}]
    environment = {"name": "otter-env", "channels": ["conda-forge"], "dependencies": packages}
    unfinished = json.dumps(Report(key.lesson).held(UNFINISHED), indent=1)
    # We give up before Gradescope does, whose own timeout would discard the results.
    deadline = timeout_seconds(key.settings.limits) - _SPARE_SECONDS
    run = Template((_HERE / "templates/run_autograder").read_text("utf-8"), keep_trailing_newline=True)
    kit = kit_files([], imports | _imported_by(solutions | key.checking_files))
    return {
        **_under("kit", kit | key.checking_files),
        **_under("staff/treebook_solutions", solutions),
        **_under(COURSE, own_files(course, [key.stem])),
        f"staff/all-right/{key.stem}.ipynb": json.dumps(completed(key)).encode(),
        "requirements.txt": "".join(f"{line}\n" for line in pins).encode(),
        "environment.yml": yaml.safe_dump(environment, sort_keys=False).encode(),
        "setup.sh": (_HERE / "templates/setup.sh").read_text("utf-8").encode(),
        "run_autograder": run.render(unfinished=unfinished, deadline=deadline).encode(),
    }


def _add_solutions(files: Files, modules: Iterable[str]) -> None:
    """Add the supplied lessons and shared files that are among these modules, and then those that they import."""
    for name in {module.split(".")[1] for module in modules if module.startswith(f"{_SOLUTIONS.name}.")}:
        paths = [*_SOLUTIONS.glob(f"{name}.py"), *_SOLUTIONS.glob(f"{name}/__init__.py")]
        found = {path.relative_to(_SOLUTIONS).as_posix(): path.read_bytes() for path in paths}
        if not found.keys() <= files.keys():
            found |= _under(name, LessonFolder("", _SOLUTIONS / name).files)
            files |= found
            _add_solutions(files, _imported_by(found))


def _imported_by(files: Files) -> set[str]:
    return {module for name, text in files.items() if name.endswith(".py") for module in imports_in(text)}


def _under(folder: str, files: Mapping[str, bytes]) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}


def pinned_requirements(imported: Iterable[str] = ()) -> list[str]:
    """List the grader's requirements and the libraries of the `imported` modules, at the versions installed here.

    One that is not installed, as the Linux-only ones are not on a Mac, keeps the range that is asked for.
    """
    providers = packages_distributions() if imported else {}
    libraries = [name for module in imported for name in providers.get(module.partition(".")[0], ())]
    wishes = [*_installed("treebook")[1], *map(Requirement, libraries)]
    waiting = [each for each in wishes if canonicalize_name(each.name) not in _LIBRARIES_NOT_FOR_GRADING]
    pins: dict[str, str] = {}
    for wanted in waiting:
        if (name := canonicalize_name(wanted.name)) not in pins:
            version, needs = _installed(name)
            pins[name] = f"{name}=={version}" if version else f"{name}{wanted.specifier}"
            waiting += needs
    return sorted(pins.values())


@cache
def _installed(name: str) -> tuple[str, list[Requirement]]:
    """Return a library's public version, or "" if it is not installed, and what it requires on Gradescope."""
    try:
        metadata = distribution(name).metadata
    except PackageNotFoundError:
        return "", []
    listed = map(Requirement, metadata.get_all("Requires-Dist") or ())
    needs = [each for each in listed if each.marker is None or each.marker.evaluate(_GRADESCOPE)]
    return metadata["Version"].partition("+")[0], needs
