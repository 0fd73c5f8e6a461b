"""The part of the kit that some lessons need. No other lesson's checks or hints are in it."""

import ast
import re
from collections.abc import Iterable
from functools import cache
from importlib.util import decode_source
from pathlib import Path

import treebook
import treebook_data
from treebook.checking.parsing import parse_cell
from treebook_grader.lessons.answer_key import AnswerKey

_KIT = Path(treebook.__file__).parent
# The package imports these by name on first use.
_ALWAYS = (
    "treebook.lessons",
    *(f"treebook.{home}" for home in treebook.HOMES.values()),
    *(f"treebook.kinds.{path.stem}" for path in (_KIT / "kinds").glob("[!_]*.py")),
)


def kit_files(keys: Iterable[AnswerKey], also: Iterable[str] = ()) -> dict[str, bytes]:
    """Give the kit's files by path from the notebooks' folder, without the shared data. `also` names more modules."""
    files: dict[str, bytes] = {}
    modules = [*_ALWAYS, *also]
    for key in keys:
        files |= key.kit_files
        modules += [module for source in code_of(key) for module in imports_in(source)]
    seen: set[str] = set()
    for module in modules:
        package, *parts = module.split(".")
        if module not in seen and package == "treebook" and not module.startswith("treebook.lessons."):
            seen.add(module)
            modules.append(module.rpartition(".")[0])
            place = _KIT.joinpath(*parts)
            if (path := place / "__init__.py" if place.is_dir() else place.with_suffix(".py")).is_file():
                source = files[path.relative_to(_KIT.parent).as_posix()] = path.read_bytes()
                modules += imports_in(source)
    return files


def code_of(key: AnswerKey) -> list[bytes]:
    """List the lesson's own code that students run: its cells and its modules."""
    cells = [cell.source.encode() for cell in key.edition.cells if cell.kind == "code"]
    return cells + [content for name, content in key.kit_files.items() if name.endswith(".py")]


def data_files() -> dict[str, bytes]:
    patterns = ("__init__.py", "SOURCES.md", "*.csv", "*.txt")
    paths = [path for pattern in patterns for path in treebook_data.FOLDER.glob(pattern)]
    return {f"treebook_data/{path.name}": path.read_bytes() for path in paths}


@cache
def imports_in(source: bytes) -> tuple[str, ...]:
    """List every module that the code may import. A name that is no module does no harm."""
    # The magic of a whole cell would hide its code.
    tree = parse_cell(re.sub(r"(?m)^%%.*", "", decode_source(source)))[1]
    statements = tree.body if isinstance(tree, ast.Module) else []
    found: list[str] = []
    for node in statements:
        if isinstance(node, ast.Import | ast.ImportFrom):
            found += [f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".") for alias in node.names]
        # Expressions hold no imports, and are most of a tree.
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            statements.extend(getattr(node, block, []))
    return tuple(found)
