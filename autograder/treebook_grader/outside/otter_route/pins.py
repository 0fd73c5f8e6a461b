"""The libraries that a zip's grader needs, at the versions that are installed here."""

from importlib.metadata import PackageNotFoundError, requires, version

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

# What the handout promises to students, but for JupyterLab itself, and then what grading needs.
NEEDED = (
    *("ipywidgets", "matplotlib", "numpy", "pandas", "scikit-learn", "scipy"),
    *("charset-normalizer", "ipython", "psutil", "py-landlock", "pydantic", "pyseccomp", "tqdm"),
)
_GRADESCOPE = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix", "extra": ""}


def pinned_requirements() -> list[str]:
    """One that is not installed, as the Linux-only ones are not on a Mac, keeps the range that is asked for."""
    waiting = [each for each in _requirements_of("treebook") if canonicalize_name(each.name) in NEEDED]
    lines: dict[str, str] = {}
    while waiting:
        wanted = waiting.pop()
        if (name := canonicalize_name(wanted.name)) in lines:
            continue
        try:
            lines[name] = f"{name}=={Version(version(name)).public}"
            waiting += _requirements_of(name)
        except PackageNotFoundError:
            lines[name] = f"{name}{wanted.specifier}"
    return sorted(lines.values())


def _requirements_of(name: str) -> list[Requirement]:
    listed = map(Requirement, requires(name) or ())
    return [each for each in listed if each.marker is None or each.marker.evaluate(_GRADESCOPE)]
