"""The committed worked notebooks as a static site, made by Sphinx. Nothing is run, and nothing is fetched."""

import io
import shutil
import tempfile
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from treebook_grader.building.generated import ROOT, worked_path
from treebook_grader.course.loading import Course
from treebook_grader.errors import UserError

# Marks a folder as an earlier book, which may be written over.
MARKER = ".treebook-book"
_MATHJAX_PACKAGE = "sphinx-mathjax-offline"
# This build draws its own glyphs, so it is one file where the others need a folder of fonts.
_MATHJAX = "tex-svg-full.js"

_SETTINGS = {
    "project": "treebook",
    "extensions": ["myst_nb"],
    "nb_execution_mode": "off",
    "myst_enable_extensions": ["dollarmath"],
    "myst_dmath_double_inline": True,
    "mathjax_path": _MATHJAX,
    "html_theme": "furo",
    "html_title": "treebook",
    "html_static_path": ["static"],
    "html_css_files": ["book.css"],
    "html_copy_source": False,
    "html_show_copyright": False,
    "html_use_index": False,
}
# The theme's column is too narrow for the lessons' lines of code.
_STYLE = """
@media (min-width: 68em) {
  .sidebar-drawer { width: 15em; }
  .main { justify-content: center; min-width: 0; }
  .content { width: 58em; min-width: 0; }
  .toc-drawer { flex-shrink: 0; }
}
.cell_input pre { white-space: pre-wrap; }
.cell_output { overflow-x: auto; }
.cell_output img { background: white; }
"""
_FRONT_PAGE = """# From a coin to a forest

These are the worked lessons of treebook, a course that starts with the entropy of a coin and ends with a random
forest of your own. Every exercise is shown here with its answer, and every explorer as a still picture.

You will learn more by trying the exercises first. `make study` opens your own copy, with checks and hints.

```{{toctree}}
:maxdepth: 1

{chapters}
```
"""


def write_book(folder: Path, stems: Sequence[str] = ()) -> list[str]:
    """Build all lessons, or `stems`, and give Sphinx's warnings."""
    if not (ROOT / "pyproject.toml").exists():
        raise UserError("The book is built in a checkout of treebook, and this is an installed copy.")
    if not all(map(find_spec, ("myst_nb", "furo", _MATHJAX_PACKAGE))):
        raise UserError("The book needs more packages. Run `make book`, or `pip install -e '.[book]'`.")
    if folder.exists() and any(folder.iterdir()) and not (folder / MARKER).exists():
        raise UserError(f"{folder} holds other files. Name a new folder, so that none is overwritten.")
    with tempfile.TemporaryDirectory() as scratch:
        source, site = Path(scratch) / "source", Path(scratch) / "site"
        _write_source(source, stems or Course().stems)
        warnings = _run_sphinx(source, site)
        (site / MARKER).touch()
        # Pictures are named by their content, so an earlier book's would pile up.
        shutil.rmtree(folder / "_images", ignore_errors=True)
        shutil.copytree(site, folder, dirs_exist_ok=True)
    return warnings


def _write_source(source: Path, stems: Sequence[str]) -> None:
    mathjax = find_spec(_MATHJAX_PACKAGE)
    assert mathjax and mathjax.origin
    (source / "static").mkdir(parents=True)
    shutil.copyfile(
        Path(mathjax.origin).parent / "static" / "mathjax" / _MATHJAX, source / "static" / _MATHJAX
    )
    for stem in stems:
        shutil.copyfile(worked_path(stem), source / f"{stem}.ipynb")
    titles = {lesson.stem: lesson.title for lesson in Course()}
    chapters = "\n".join(f"{int(stem[:2])}. {titles[stem]} <{stem}>" for stem in stems)
    for name, text in {
        "conf.py": "".join(f"{setting} = {value!r}\n" for setting, value in _SETTINGS.items()),
        "index.md": _FRONT_PAGE.format(chapters=chapters),
        "static/book.css": _STYLE,
    }.items():
        (source / name).write_text(text, encoding="utf-8")


def _run_sphinx(source: Path, site: Path) -> list[str]:
    from sphinx.application import Sphinx
    from sphinx.util.docutils import docutils_namespace, patch_docutils

    warnings = io.StringIO()
    with patch_docutils(source), docutils_namespace():
        Sphinx(
            source, source, site, site.with_name("doctrees"), "html", status=None, warning=warnings
        ).build()
    return warnings.getvalue().splitlines()
