"""What the book adds to Sphinx's pages: words for each picture, and a search that finds sections."""

import base64
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from docutils import nodes  # type: ignore[import-untyped]
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.search import IndexBuilder, js_index

# Sphinx's index knows only pages. Ours names each section "page#anchor", and this takes the two apart again.
_ANCHORS = """;
{
  const byPage = Search._performSearch;
  Search._performSearch = (...query) =>
    byPage(...query).map(([place, title, , ...rest]) => {
      const [page, anchor] = place.split("#");
      return [page, title, `#${anchor}`, ...rest];
    });
}
"""


def describe_pictures(app: Sphinx, notebooks: Iterable[NotebookNode]) -> None:
    """The kit stores a figure's description as its plain text. Its file in the book is named by its digest."""
    outputs = [output for each in notebooks for cell in each.cells for output in cell.get("outputs", [])]
    words = {
        sha256(base64.b64decode(data["image/png"])).hexdigest(): data["text/plain"]
        for data in (output.get("data", {}) for output in outputs)
        if "image/png" in data and not data.get("text/plain", "<").startswith("<")
    }

    def describe(_app: Sphinx, page: nodes.document) -> None:
        for section in reversed(list(page.findall(nodes.section))):
            for image in section.findall(nodes.image):
                if not image.get("alt"):
                    image["alt"] = (
                        words.get(Path(image["uri"]).stem) or f"A figure for “{section[0].astext()}”."
                    )

    app.connect("doctree-read", describe)


def search_by_section(app: Sphinx) -> None:
    sections: list[tuple[str, str, str, nodes.document]] = []

    def collect(_app: Sphinx, page: nodes.document, name: str) -> None:
        lesson = app.env.titles[name].astext().partition(":")[0]
        for number, section in enumerate(page.findall(nodes.section)):
            alone = page.copy()
            alone.extend(part.deepcopy() for part in section.children if not isinstance(part, nodes.section))
            title = section[0].astext() + f" ({lesson})" * bool(number)
            sections.append((f"{name}#{section['ids'][0]}", name, title, alone))

    def write(_app: Sphinx, error: Exception | None) -> None:
        if not error:
            index = IndexBuilder(app.env, "en", {}, "")
            # It begins with the whole pages that Sphinx has indexed.
            index.prune(())
            for section in sections:
                index.feed(*section)
            # Titles are still searched by their words. Listed whole, each would be found a second time.
            text = js_index.dumps(index.freeze() | {"alltitles": {}})
            Path(app.outdir, "searchindex.js").write_text(text + _ANCHORS, encoding="utf-8")

    app.connect("doctree-resolved", collect)
    app.connect("build-finished", write)
