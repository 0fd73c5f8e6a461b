"""Reading a lesson's Markdown source into parts. docs/authoring.md describes the format."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

from markdown_it import MarkdownIt

from treebook.exercises import topic_of
from treebook_grader.lessons.folders import PROSE, LessonFolder
from treebook_grader.lessons.pictures import with_pictures

# [[stem: words if the course has that lesson || words if it has not]]
_POINTER = re.compile(r"\[\[(\d*_?[A-Za-z]\w*): ?(.*?)(?: ?\|\| ?(.*?))?\]\]", re.DOTALL)
# These stand in a pointer as lessons that only one reader has: [[in_the_book: its words || the notebook's]]
BOOK, ALONE, CLASS = "in_the_book", "on_your_own", "in_a_class"
_GONE = "\0"

_REGION = re.compile(r"<!--\s*#(?:region\s+(.*?)|endregion)\s*-->")
_MARKER = re.compile(r"""(exercise|given|question|answer)=["'](\w+)["']|tags=\[["'](\w+)["']\]""")
# Anything that is nearly a marker is refused, because a mistyped one would hand out what it was meant to hide.
_SUSPECT = re.compile(r"<!--|tags?=\[|\b(exercise|given)=[\"']")
_UNKNOWN = (
    'This marker is not known. A python block may have exercise="name" or given="name", and is then empty, or '
    'tags=["solution"]. A region may have tags=["solution"], ["question"] or ["rubric"], or question="name". '
    'Below a question that is answered in code, a python block with answer="name" holds the model answer.'
)
_QUESTION_NAME = "Name a question with up to 50 of a-z, 0-9 and _, not ending in _answer or _question."
# Kept by text, since a notebook's `practice` and `solution` load the course at each call.
_blocks_in = lru_cache(maxsize=64)(MarkdownIt("commonmark").disable("inline").parse)


@dataclass(frozen=True)
class LessonPart:
    """One piece of lesson.md. For an exercise or a given definition, `text` is its name in answers.py."""

    # "prose", "code", "exercise", "given", "question", "answer" or "rubric".
    role: str
    text: str
    worked_only: bool = False
    # Of lesson.md, where its text begins.
    line: int = field(default=0, compare=False)
    # The question to which a question, answer or rubric belongs.
    name: str = ""


def read_parts(folder: LessonFolder, chosen: Collection[str] | None = None) -> list[LessonPart]:
    """Read lesson.md, with its pictures. `chosen` are the lessons that it may point at, or None for all."""
    source, parts, question = folder.text(PROSE), dict[str | int, LessonPart](), ""
    for at, part in enumerate(_parts(folder)):
        if part.role not in ("code", "answer"):
            part = replace(part, text=with_pictures(resolve(part.text, chosen), source, folder.files))
        if not part.text:
            continue
        # What may stand only once is kept under the words that name it.
        what: str | int = part.text if part.role in ("exercise", "given") else at
        if part.role == "question":
            what = question = part.name or f"{topic_of(folder.stem)}_written"
            if not re.fullmatch(r"\w{1,50}(?<!_answer)(?<!_question)", question, re.ASCII):
                raise folder.error(PROSE, part.line, _QUESTION_NAME)
        elif part.role in ("answer", "rubric"):
            what = f"The {part.role} of {question}"
            if not question or part.name not in ("", question):
                problem = f'Put its question above it: <!-- #region question="{part.name or "name"}" -->.'
                raise folder.error(PROSE, part.line, problem)
        if what in parts:
            remedy = 'Remove one, or give each question a name of its own: <!-- #region question="why" -->.'
            raise folder.error(PROSE, part.line, f"{what} is placed twice. {remedy}")
        parts[what] = replace(part, name=question) if part.role in ("question", "answer", "rubric") else part
    if not any(part.text.startswith("# ") for part in [*parts.values()][:1]):
        raise folder.error(PROSE, 1, "Begin with the lesson's title, as in `# Nearest neighbours`.")
    return list(parts.values())


def resolve(text: str, chosen: Collection[str] | None) -> str:
    """Replace each pointer by the words that suit the `chosen` lessons. None stands for all lessons."""
    present = {found[1] for found in _POINTER.finditer(text)} - {BOOK, ALONE} if chosen is None else {*chosen}
    if not present & {BOOK, ALONE}:
        present.add(CLASS)
    text = _POINTER.sub(lambda found: (found[2] if found[1] in present else found[3]) or _GONE, text)
    # A line that is left empty would end its table or its list.
    return re.sub(rf"^{_GONE}+\n|^{_GONE} ?| ?{_GONE}", "", text, flags=re.MULTILINE).strip()


def _parts(folder: LessonFolder) -> Iterator[LessonPart]:
    lines = folder.text(PROSE).split("\n")
    start, region, name = 0, "", ""

    def prose(end: int) -> LessonPart:
        written = [number for number in range(start, end) if lines[number].strip()]
        if suspects := [number for number in written if _SUSPECT.search(lines[number])]:
            raise folder.error(PROSE, suspects[0] + 1, _UNKNOWN)
        role = region if region in ("question", "rubric") else "prose"
        text, first = "\n".join(lines[start:end]).strip(), min(written, default=0) + 1
        return LessonPart(role, text, region in ("solution", "rubric"), first, name)

    for token in _blocks_in(folder.text(PROSE)):
        if token.level or not token.map:
            continue
        (first, end), (language, _, marker) = token.map, token.info.strip().partition(" ")
        edge = _REGION.fullmatch(token.content.strip()) if token.type == "html_block" else None
        if token.type == "fence" and language == "python" and not region:
            yield prose(first)
            yield _block(folder, first + 1, marker.strip(), token.content)
        elif edge and bool(edge[1]) != bool(region):
            yield prose(first)
            region, name = _role_and_name(edge[1])
            if region not in ("", "solution", "question", "rubric"):
                raise folder.error(PROSE, first + 1, _UNKNOWN)
        else:
            continue
        start = end
    if region:
        raise folder.error(PROSE, start, "This region never ends. Close it with `<!-- #endregion -->`.")
    yield prose(len(lines))


def _role_and_name(marker: str | None) -> tuple[str, str]:
    if found := _MARKER.fullmatch(marker or ""):
        return found[1] or found[3], found[2] or ""
    return "unknown" if marker else "", ""


def _block(folder: LessonFolder, line: int, marker: str, content: str) -> LessonPart:
    (role, name), code = _role_and_name(marker), content.strip()
    if "\n```python" in f"\n{code}":
        raise folder.error(PROSE, line, "This block never ends. Close it with a line of three backticks.")
    first = line + 1 + content[: content.find(code)].count("\n")
    if role in ("", "solution"):
        return LessonPart("code", code, bool(role), first)
    if role in ("exercise", "given") and name and not code:
        return LessonPart(role, name, line=line)
    if role == "answer" and name and code:
        return LessonPart(role, code, True, first, name)
    raise folder.error(PROSE, line, _UNKNOWN)
