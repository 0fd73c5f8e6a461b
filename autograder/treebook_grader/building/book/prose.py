"""A lesson's Markdown as HTML, with typeset formulas, and the glossary of the terms that it defines."""

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import pygments
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.folders import GLOSSARY
from treebook_grader.lessons.formulas import wrapping_pieces
from treebook_grader.markup import to_inline_html

GLOSSARY_PAGE = "glossary-a-z.html"
_BEFORE_PUNCTUATION = re.compile(r"(<math(?:(?!<math).)*?</math>)</span>([.,;:?)]+)")
# A slash, a full stop, and a sign that follows a relation.
_UNSPACED = re.compile(r"<mo>(?=[/.]<)|(?<=[=≤≥]</mo>)<mo>(?=[−+]<)")
# Up to four words with no full stop or colon. A longer phrase is bold for emphasis.
_TERM = re.compile(r"\*\*(?!You )([^\W\d][\w.–-]*(?:\s[\w–-]+){0,3})(?<=\w)\*\*")


class GlossaryTerm(NamedTuple):
    name: str
    definition: str
    stem: str


def glossary_of(keys: Iterable[AnswerKey]) -> dict[str, GlossaryTerm]:
    """Return by anchor the bold words of each lesson's glossary.md, or of its prose if it has no such file.

    A term's definition is the first paragraph that has it, with any displayed formula that follows.
    """
    terms: dict[str, GlossaryTerm] = {}
    for key in keys:
        prose = (part.text for part in key.parts if part.role == "prose" and not part.worked_only)
        text = key.folder.text(GLOSSARY) if GLOSSARY in key.folder.files else "\n\n".join(prose)
        for paragraph, following in pairwise([*re.split(r"\n\s*\n", text.strip()), ""]):
            definition = f"{paragraph}\n\n{following}" if following.startswith("$$") else paragraph
            for name in () if paragraph.startswith(("|", "- ", "#", "```")) else _TERM.findall(paragraph):
                terms.setdefault(slug(name), GlossaryTerm(" ".join(name.split()), definition, key.stem))
    return terms


def slug(words: str) -> str:
    """Return these words as the last part of an address."""
    return "-".join(re.findall(r"\w+", words.lower()))


def page_of(stem: str) -> str:
    return "index-lesson.html" if stem == "index" else f"{stem}.html"


def highlighted(code: str) -> Markup:
    return Markup(pygments.highlight(code, PythonLexer(), HtmlFormatter(nowrap=True)).rstrip())


def to_html(text: str) -> Markup:
    return _html(PARSER.parse(text))


def to_line(text: str) -> Markup:
    return _html(PARSER.parseInline(text))


class LinkedProse:
    """Renders one page's prose in reading order. Each mention of a lesson, and each term's first use, is a link."""

    def __init__(self, titles: Mapping[str, str], terms: Mapping[str, GlossaryTerm]) -> None:
        self.titles, self.terms = titles, terms
        self.numbered = {f"lesson-{stem.partition('_')[0]}": stem for stem in titles if stem[0].isdigit()}
        self.linked: dict[str, GlossaryTerm] = {}
        # The longest first, so that "conditional entropy" is not taken for "entropy".
        names = sorted([*self.terms, *self.numbered], key=len, reverse=True)
        spellings = "|".join(name.replace("-", r"[\s–-]") for name in names) or "(?!)"
        self._mention = re.compile(rf"(?<![\w&-])({spellings})s?(?![\w-])", re.IGNORECASE)

    def __call__(self, text: str) -> Markup:
        tokens, depth = PARSER.parse(text), 0
        for token in (child for block in tokens for child in block.children or ()):
            depth += token.nesting if token.tag == "a" else 0
            if token.type == "text" and not depth:
                token.type, token.content = (
                    "html_inline",
                    self._mention.sub(self._link, escape(token.content)),
                )
            elif token.type == "code_inline" and not depth and (stem := token.content) in self.titles:
                link = f'<a href="{page_of(stem)}">{escape(self.titles[stem])}</a>'
                token.type, token.content = "html_inline", link
        return _html(tokens)

    def _link(self, mention: re.Match[str]) -> str:
        name = slug(mention[1])
        if name in self.numbered:
            return f'<a href="{page_of(self.numbered[name])}">{mention[0]}</a>'
        if name in self.linked or name not in self.terms:
            return mention[0]
        self.linked[name] = self.terms[name]
        return f'<a class="term" href="{GLOSSARY_PAGE}#{name}">{mention[0]}</a>'


def _html(tokens: list[Token]) -> Markup:
    html = PARSER.renderer.render(tokens, PARSER.options, {})
    # A browser would begin a line with the comma after a formula.
    return Markup(_BEFORE_PUNCTUATION.sub(r'<span class="together">\1\2</span></span>', html))


def _formula(tex: str, options: Mapping[str, Any]) -> str:
    fence = "$$" if options["display_mode"] else "$"
    html = "<wbr>".join(to_inline_html(f"{fence}{piece}{fence}") for piece in wrapping_pieces(tex))
    # Browsers take a row of words with one sign for a sign, and leave out the spaces round it.
    html = html.replace("<mtext>", '<mi mathvariant="normal">').replace("</mtext>", "</mi>")
    # Without the element that is put round each piece, and with TeX's spacing.
    return _UNSPACED.sub('<mo lspace="0" rspace="0">', re.sub(r"</?(div|span)>", "", html))


PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PARSER.options["highlight"] = lambda code, language, _: highlighted(code) if language == "python" else ""
# The author is trusted, and a picture beside lesson.md arrives as a data: address.
PARSER.validateLink = lambda url: True  # type: ignore[method-assign]
PARSER.use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True, renderer=_formula)
PARSER.use(amsmath_plugin, renderer=lambda tex: _formula(tex, {"display_mode": True}))
