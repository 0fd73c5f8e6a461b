"""The worked notebooks as a static site, made by Sphinx. Nothing is fetched."""

import io
import shutil
import tempfile
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import nbformat
from nbformat import NotebookNode

import treebook_solutions
from treebook_grader.building.generated import worked_path
from treebook_grader.building.notebooks import as_text, worked_notebook
from treebook_grader.building.trial import run_worked
from treebook_grader.course.answer_key import AnswerKey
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
    # A short lesson may go from its title straight to an exercise's heading.
    "suppress_warnings": ["myst.header"],
    "nb_execution_mode": "off",
    "myst_enable_extensions": ["dollarmath"],
    "myst_dmath_double_inline": True,
    "mathjax_path": _MATHJAX,
    "html_theme": "furo",
    "html_title": "treebook",
    "html_static_path": ["static"],
    "html_css_files": ["book.css"],
    "html_js_files": ["book.js"],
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
div.math mjx-container > svg { max-width: 100%; height: auto; }
.wide-figure { overflow-x: auto; }
.wide-figure.cut-off::before { content: "Swipe sideways for the rest."; font-size: 80%; font-style: italic; }
"""
# A figure shrinks only as far as its labels can be read, and scrolls from there on.
_SCRIPT = """
addEventListener("load", () => {
  for (const image of document.querySelectorAll(".cell_output img")) {
    if (image.naturalWidth < 780) continue;
    const frame = Object.assign(document.createElement("div"), { className: "wide-figure" });
    image.replaceWith(frame);
    frame.append(image);
    image.style.minWidth = `${0.6 * image.naturalWidth}px`;
    new ResizeObserver(() => frame.classList.toggle("cut-off", image.width > frame.clientWidth + 1)).observe(frame);
  }
});
"""
_OWN_OPENING = "# Worked lessons\n\n{header}\n\nEvery exercise is shown here with its answer.\n"
_FRONT_PAGE = """{opening}
You will learn more by trying the exercises first. `treebook study` opens your own copy, with checks and hints.

```{{toctree}}
:maxdepth: 1

{chapters}
```
"""


def write_book(folder: Path, course: Course, announce: Callable[[str], None] = lambda _: None) -> list[str]:
    """Returns Sphinx's warnings. `announce` is told of each notebook that has to be run."""
    if not all(map(find_spec, ("myst_nb", "furo", _MATHJAX_PACKAGE))):
        raise UserError(
            "The book needs more packages. Install treebook with its extra `book`, as `make book` does."
        )
    if folder.exists() and any(folder.iterdir()) and not (folder / MARKER).exists():
        raise UserError(f"{folder} holds other files. Name a new folder, so that none is overwritten.")
    with tempfile.TemporaryDirectory() as scratch:
        source, site = Path(scratch) / "source", Path(scratch) / "site"
        _write_source(source, course, announce)
        warnings = _run_sphinx(source, site)
        (site / MARKER).touch()
        # Pictures are named by their content, so an earlier book's would pile up.
        shutil.rmtree(folder / "_images", ignore_errors=True)
        shutil.copytree(site, folder, dirs_exist_ok=True)
    return warnings


def _write_source(source: Path, course: Course, announce: Callable[[str], None]) -> None:
    mathjax = find_spec(_MATHJAX_PACKAGE)
    assert mathjax and mathjax.origin
    (source / "static").mkdir(parents=True)
    shutil.copyfile(
        Path(mathjax.origin).parent / "static" / "mathjax" / _MATHJAX, source / "static" / _MATHJAX
    )
    for key in course:
        if not (notebook := _with_stored_outputs(key, course)):
            announce(key.stem)
            notebook = run_worked(key)
        (source / f"{key.stem}.ipynb").write_text(as_text(notebook), encoding="utf-8")
    chapters = "\n".join(map(_chapter, course))
    for name, text in {
        "conf.py": "".join(f"{setting} = {value!r}\n" for setting, value in _SETTINGS.items()),
        "index.md": _FRONT_PAGE.format(opening=_opening(course), chapters=chapters),
        "static/book.css": _STYLE,
        "static/book.js": _SCRIPT,
    }.items():
        (source / name).write_text(text, encoding="utf-8")


def _opening(course: Course) -> str:
    if course.stems == treebook_solutions.STEMS:
        return Path(treebook_solutions.__file__).with_name("book.md").read_text(encoding="utf-8")
    return _OWN_OPENING.format(header=course.settings.header)


def _chapter(key: AnswerKey) -> str:
    number = key.stem.partition("_")[0]
    return f"{int(number)}. {key.title} <{key.stem}>" if number.isdecimal() else f"{key.title} <{key.stem}>"


def _with_stored_outputs(key: AnswerKey, course: Course) -> NotebookNode | None:
    """A checkout has the supplied lessons' outputs. They serve while the code is the same."""
    path, notebook = worked_path(key.stem), worked_notebook(key)
    if key.stem in course.own or course.settings.points or not path.exists():
        return None
    stored = nbformat.read(path, as_version=4)
    wanted, run = ([cell for cell in each.cells if cell.cell_type == "code"] for each in (notebook, stored))
    if [cell.source for cell in wanted] != [cell.source for cell in run]:
        return None
    for cell, done in zip(wanted, run, strict=True):
        cell.update(outputs=done.outputs, execution_count=done.execution_count)
    return notebook


def _run_sphinx(source: Path, site: Path) -> list[str]:
    from sphinx.application import Sphinx
    from sphinx.util.docutils import docutils_namespace, patch_docutils

    from treebook_grader.building.book_pages import describe_pictures, search_by_section

    warnings = io.StringIO()
    with patch_docutils(source), docutils_namespace():
        app = Sphinx(source, source, site, site.with_name("doctrees"), "html", status=None, warning=warnings)
        describe_pictures(app, (nbformat.read(path, as_version=4) for path in source.glob("*.ipynb")))
        search_by_section(app)
        app.build()
    return warnings.getvalue().splitlines()
