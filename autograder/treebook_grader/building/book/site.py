"""Writing the book: a page for each lesson, the front page, the glossary and the search. Nothing is fetched."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

import treebook_solutions
from treebook.exercises import HINT_STEPS
from treebook.panels import with_code
from treebook_grader.building.book import prose
from treebook_grader.building.book.chapters import Chapter
from treebook_grader.building.book.outputs import FIGURES, figures_folder, outputs_of
from treebook_grader.building.handout import write_handout
from treebook_grader.errors import UserError
from treebook_grader.files import write, write_all
from treebook_grader.lessons.loading import Course

# Marks a folder as an earlier book, and lists the pages that the next build replaces.
MARKER = ".treebook-book"
_STATIC = Path(__file__).with_name("static")
_SUPPLIED = Path(treebook_solutions.__file__).parent


def write_book(folder: Path, course: Course, announce: Callable[[str], None] = lambda _: None) -> list[str]:
    """Write the book's site, and return warnings. `announce` is told of each lesson that has to be run."""
    if folder.exists() and any(folder.iterdir()) and not (folder / MARKER).exists():
        raise UserError(f"{folder} holds other files. Name a new folder, so that none is overwritten.")
    earlier = (folder / MARKER).read_text(encoding="utf-8").split() if (folder / MARKER).exists() else []
    write(folder / MARKER, "\n".join(earlier))
    # The lessons are read here, since neither importing them nor Python 3.11's `ast.parse` is safe in threads.
    keys = [key for key in course if key.kit_files and key.worked_cells]
    homes = [figures_folder(key, folder) for key in keys]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        shown = list(pool.map(lambda key, home: outputs_of(key, home, announce), keys, homes))
    chapters = [Chapter(key, course.stems, outputs) for key, outputs in zip(keys, shown, strict=True)]
    shutil.rmtree(folder / "notebooks", ignore_errors=True)
    warnings = []
    for stem in course.stems:
        try:
            # Without a root, nothing is recorded as handed out.
            write_handout(folder / "notebooks", replace(course, root=None), [stem], standalone=True)
        except UserError as error:
            warnings.append(f"{stem} has no notebook to download. {error}")
    pages = _pages(course, chapters, {path.stem for path in folder.glob("notebooks/*")})
    # A lesson that has left the course must leave the book too, with its answers.
    for page in folder.glob("*.html"):
        if page.name in earlier and page.name not in pages:
            page.unlink()
    for figures in (folder / FIGURES).iterdir():
        if figures.name not in course.stems:
            shutil.rmtree(figures, ignore_errors=True)
    write_all(folder, {name: text.encode() for name, text in pages.items()})
    write_all(folder / "static", {path.name: path.read_bytes() for path in _STATIC.iterdir()})
    write(folder / MARKER, "\n".join(pages))
    return warnings


def _pages(course: Course, chapters: list[Chapter], downloads: set[str]) -> dict[str, str]:
    terms = prose.glossary_of(course)
    is_supplied = course.stems == treebook_solutions.STEMS
    opening = (_SUPPLIED / "book.md").read_text(encoding="utf-8") if is_supplied else "# Our lessons"
    title, _, blurb = opening.removeprefix("# ").partition("\n")
    templates = Environment(loader=PackageLoader(__name__), autoescape=True, undefined=StrictUndefined)
    templates.filters.update(html=prose.to_html, line=prose.to_line, python=prose.highlighted)
    templates.filters.update(with_code=with_code)
    by_stem = {chapter.stem: chapter for chapter in chapters}
    templates.globals.update(book=title, chapters=chapters, by_stem=by_stem, downloads=downloads)
    templates.globals.update(glossary_page=prose.GLOSSARY_PAGE, hint_steps=HINT_STEPS)

    def render(template: str, **values: Any) -> str:
        return templates.get_template(template).render(values)

    cover = (_SUPPLIED / "book.svg").read_text(encoding="utf-8") if is_supplied else ""
    pages = {
        "index.html": render("index.html", blurb=f"{course.settings.header}\n\n{blurb}", cover=cover),
        prose.GLOSSARY_PAGE: render("glossary.html", terms=terms),
        "search-results.html": render("search.html"),
        "static/search-index.js": f"const PASSAGES = {json.dumps(list(_passages(chapters, terms)))};\n",
    }
    titles = {one.stem: f"Lesson {one.number}: {one.name}" if one.number else one.name for one in chapters}
    for chapter in chapters:
        # Before its own lesson, a term is more likely an ordinary word.
        known = {anchor: term for anchor, term in terms.items() if term.stem <= chapter.stem}
        pages[chapter.page] = render("lesson.html", chapter=chapter, linked=prose.LinkedProse(titles, known))
    return pages


def _passages(chapters: list[Chapter], terms: dict[str, prose.GlossaryTerm]) -> Iterator[list[str]]:
    """Yield what the search looks through, as address, title, place and text. The folded answers are left out."""
    for anchor, term in terms.items():
        words = prose.to_html(term.definition).striptags()
        yield [f"{prose.GLOSSARY_PAGE}#{anchor}", term.name, "Glossary", words]
    for chapter in chapters:
        for section in chapter.sections:
            words = prose.to_html("\n\n".join(block.get("text", "") for block in section.blocks)).striptags()
            code = [block.get("code") or block.get("task", {}).get("name", "") for block in section.blocks]
            title = prose.to_line(section.title).striptags()
            yield [f"{chapter.page}#{section.anchor}", title, chapter.name, " ".join([words, *code])]
