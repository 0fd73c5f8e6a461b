"""Tell from a notebook's content which lessons it holds, and how much of each was answered."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from textwrap import dedent

from treebook_grader.course.loading import Course
from treebook_grader.intake.entries import Unreadable
from treebook_grader.intake.notebooks import Notebook
from treebook_grader.intake.source import skeleton

CHECK_CALL = re.compile(r"""^[ \t]*+(?:treebook\.)?check\(\s*+["'](\w+)["']""", re.MULTILINE)
STATEMENT_START = re.compile(r"\n(?=[^\s)\]}])")
FUNCTION = re.compile(r"def\s+(\w+)\s*\(")
END_OF_HEADER = re.compile(r"\)\s*+(?:->[^:)]*+)?:")
ASSIGNMENT = re.compile(r"(\w++(?:\s*+,\s*+\w++)*+)\s*+(?::[^=\n]*+)?=(?!=)")
STUB_BODY = re.compile(r'(?:\s|r?""|\.\.\.|pass|raise NotImplementedError(?:\((?:"")?\))?)*+')
STUB_VALUE = re.compile(r'(?:[\s,()\[\]{}]|\.\.\.|(?:""|\d++)\s*+:)*+')


@dataclass(frozen=True)
class Signature:
    """What marks a lesson: its stem, its title, its exercises' names, and those that are functions."""

    lesson: str
    title: str
    names: frozenset[str]
    functions: frozenset[str]
    # Such as "entropy(probabilities)". With them, one function alone in a file can be recognised.
    headers: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Finding:
    lesson: str
    # How many exercises are more than their stubs.
    answered: int
    # False for a lesson whose answers lie in another lesson's notebook.
    is_main: bool = True


@dataclass(frozen=True)
class Statement:
    defines: tuple[str, ...] = ()
    header: str = ""
    is_stub: bool = False
    lines: int = 0
    imports_kit: bool = False


@dataclass
class Outline:
    """All that recognition knows of a notebook."""

    stamp: str
    statements: list[Statement] = field(default_factory=list)
    checked: set[str] = field(default_factory=set)
    titles: set[str] = field(default_factory=set)
    defined: set[str] = field(default_factory=set)
    answered: set[str] = field(default_factory=set)


class Foreign(Unreadable):
    """A sound file that holds no lesson. `lesson` is the one that it claims to be, if any."""

    def __init__(self, cause: str, lesson: str = "") -> None:
        super().__init__(cause)
        self.lesson = lesson


def signatures(course: Course) -> list[Signature]:
    return [
        Signature(
            key.stem,
            key.title,
            frozenset(key.names),
            frozenset(key.parameters),
            frozenset(f"{name}({', '.join(parameters)})" for name, parameters in key.parameters.items()),
        )
        for key in (course[stem] for stem in course.folders)
    ]


def recognise(notebook: Notebook, signatures: Sequence[Signature]) -> list[Finding]:
    """The lessons in a notebook, the main one first. Raises Foreign when there is none."""
    outline = _outline(notebook)
    found = [each for each in signatures if each.names & outline.defined and _is_lesson(each, outline)]
    if not found:
        raise _foreign(outline, signatures)
    main, *others = sorted(found, key=lambda each: _weight(each, outline), reverse=True)
    return [
        Finding(main.lesson, len(main.names & outline.answered)),
        *(
            Finding(each.lesson, len(each.names & outline.answered), is_main=False)
            for each in others
            if _is_more_than_helpers(each, outline)
        ),
    ]


def guess_lesson(name: str, text: str, signatures: Sequence[Signature]) -> str:
    """The lesson that an unreadable file was meant to be, from what is left of it, or else its name."""
    checked = set(re.findall(r"""check\(\\?["'](\w+)""", text))
    clues = (
        [each for each in signatures if each.names & checked],
        [each for each in signatures if f'"# {each.title}' in text],
        [each for each in signatures if each.lesson in name.lower()],
    )
    return next((lessons[0].lesson for lessons in clues if len(lessons) == 1), "")


def _is_lesson(signature: Signature, outline: Outline) -> bool:
    names = signature.names & outline.defined
    if signature.names & outline.checked or outline.stamp == signature.lesson:
        return True
    if any(statement.imports_kit for statement in outline.statements):
        return True
    # From here on nothing says "treebook", and any course may have an `entropy` or the title "Entropy".
    own = [statement for statement in outline.statements if names.intersection(statement.defines)]
    has_little_else = 2 * sum(each.lines for each in own) >= sum(each.lines for each in outline.statements)
    has_title = _plain(signature.title) in outline.titles
    our_headers = {statement.header for statement in own} & signature.headers
    if len(names) > 1:
        has_all_functions = len(signature.functions) > 1 and signature.functions <= names
        return (
            has_title
            or has_all_functions
            or has_little_else
            or len(our_headers) >= 3
            or 2 * len(names - signature.functions) > len(names)
        )
    has_telling_name = "_" in min(names) and (has_title or not outline.titles)
    return has_little_else and (bool(our_headers) or has_telling_name)


def _weight(signature: Signature, outline: Outline) -> tuple[bool, int, int]:
    """Answers beside their checks weigh most, so that helpers from an earlier lesson do not take over."""
    answered = len(signature.names & outline.answered)
    checked = bool(signature.names & outline.checked)
    is_whole = checked or signature.functions <= outline.answered
    labels = checked + (outline.stamp == signature.lesson) + (_plain(signature.title) in outline.titles)
    return (is_whole and answered > 0), answered + checked * len(signature.names), labels


def _is_more_than_helpers(signature: Signature, outline: Outline) -> bool:
    """Students often write an `entropy` of their own in a later lesson. That is not lesson 1 handed in."""
    answered = signature.names & outline.answered
    return bool(answered) and (
        bool(signature.names & outline.checked)
        or (
            len(answered) > 1
            and (_plain(signature.title) in outline.titles or signature.functions <= answered)
        )
        or 3 * len(answered) > 2 * len(signature.names)
    )


def _foreign(outline: Outline, signatures: Sequence[Signature]) -> Foreign:
    for each in signatures:
        if outline.stamp == each.lesson or each.names & outline.checked:
            return Foreign(
                f"The file began as {each.lesson}, but defines none of its exercises.", each.lesson
            )
    if not outline.statements:
        return Foreign("The file holds no code.")
    shared = sorted(name for each in signatures for name in each.names & outline.defined)
    hint = f" It defines {', '.join(shared)}, which is too little to tell." if shared else ""
    return Foreign(f"No lesson of this course was recognised in the file.{hint}")


def _outline(notebook: Notebook) -> Outline:
    outline = Outline(notebook.stamp)
    for cell in notebook.cells:
        if cell.kind == "markdown":
            outline.titles.update(map(_plain, re.findall(r"(?m)^# (.+)", cell.source)))
        if cell.kind != "code" and not (
            cell.id.endswith("_answer") or re.match(r"\s*(def \w+\(|\w+ = )", cell.source)
        ):
            continue
        outline.checked.update(CHECK_CALL.findall(cell.source))
        outline.statements += (_cached_statements if len(cell.source) < 2000 else _statements)(cell.source)
    for statement in outline.statements:
        outline.defined.update(statement.defines)
        if not statement.is_stub:
            outline.answered.update(statement.defines)
    return outline


def _statements(source: str) -> tuple[Statement, ...]:
    # nbconvert wraps a cell that starts with %%time in a call, with its code as a string.
    if wrapped := re.fullmatch(
        r"""get_ipython\(\)\.run_cell_magic\('\w+', '[^']*', ['"](.*)['"]\)""", source
    ):
        source = wrapped[1].replace("\\n", "\n").replace("\\'", "'")
    return tuple(_statement(text) for text in STATEMENT_START.split(dedent(skeleton(source))) if text.strip())


# Most cells are the same in every notebook of a class.
_cached_statements = lru_cache(maxsize=4096)(_statements)


def _statement(text: str) -> Statement:
    text = text.strip()
    if text.startswith(("import ", "from ", "%", "!")):
        return Statement(imports_kit=bool(re.match(r"(?:import|from) treebook\b", text)))
    lines = sum(bool(line.strip()) for line in text.split("\n"))
    if function := FUNCTION.match(text):
        end = END_OF_HEADER.search(text)
        if end is None:
            return Statement((function[1],), lines=lines)
        parameters = re.findall(r"(?:^|,)\s*+(\w++)\s*+(?=[:=,]|$)", text[function.end() : end.start()])
        header = f"{function[1]}({', '.join(parameters)})"
        return Statement((function[1],), header, bool(STUB_BODY.fullmatch(text, end.end())), lines)
    if assignment := ASSIGNMENT.match(text):
        is_stub = "..." in text and bool(STUB_VALUE.fullmatch(text, assignment.end()))
        return Statement(tuple(re.findall(r"\w+", assignment[1])), is_stub=is_stub, lines=lines)
    return Statement(lines=lines)


def _plain(title: str) -> str:
    return " ".join(re.findall(r"\w+", title.casefold()))
