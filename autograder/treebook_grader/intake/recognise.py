"""Tell from a notebook's content which lessons it holds, and how much of each was answered."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from textwrap import dedent

from treebook.checking.parsing import HEADING_MARK, defined_in, parse, without_magics
from treebook.checking.statements import Statement
from treebook_grader.imported.matching import NotebookTemplate
from treebook_grader.intake.entries import Unreadable
from treebook_grader.intake.notebooks import Notebook
from treebook_grader.lessons.cache import cached
from treebook_grader.lessons.loading import Course

LONGEST_PARSED = 100_000
# An imported notebook's name and its cells' ids together are not enough.
LEAST_LIKENESS = 0.7
KIT_CALL = re.compile(r"""\n[ \t]*+(?:treebook\.)?(check|begin)\(\s*+["']([\w-]+)["']""")
# nbconvert wraps a cell that starts with %%time in a call, with its code as a string.
WRAPPED = re.compile(r"""get_ipython\(\)\.run_cell_magic\('\w+', '[^']*', ['"](.*)['"]\)""")


@dataclass(frozen=True)
class Signature:
    """What marks a lesson: its stem, its title, its exercises' names, and those that are functions."""

    lesson: str
    title: str = ""
    names: frozenset[str] = frozenset()
    functions: frozenset[str] = frozenset()
    # Such as "entropy(probabilities)". With them, one function alone in a file can be recognised.
    headers: frozenset[str] = frozenset()
    # An imported assignment is known by its notebooks instead.
    templates: tuple[NotebookTemplate, ...] = ()
    # The names of the other files that it hands out.
    files: frozenset[str] = frozenset()
    is_chosen: bool = True


@dataclass(frozen=True)
class Finding:
    """A lesson that a file holds, or was perhaps meant to hold."""

    lesson: str = ""
    # How many exercises are more than their stubs.
    answered: int = 0
    # False for a lesson whose answers lie in another lesson's notebook.
    is_main: bool = True
    # Which of an imported assignment's notebooks it is.
    part: str = ""


class NoLessonFound(Unreadable):
    """A sound file that holds no lesson. `lesson` is the one that it claims to be, if any."""

    def __init__(self, cause: str, lesson: str = "") -> None:
        super().__init__(cause)
        self.lesson = lesson


def signatures(course: Course) -> list[Signature]:
    def marks(stem: str) -> tuple[object, ...]:
        return course[stem].title, list(course[stem].names), course[stem].parameters

    found = []
    for stem in (each for each in course.folders if each not in course.imported):
        # Loading the lessons takes longer than all the rest of a run that has nothing new to grade.
        folder = course.folder(stem)
        title, names, parameters = cached(folder, "signature", partial(marks, stem))
        headers = frozenset(f"{name}({', '.join(each)})" for name, each in parameters.items())
        found.append(Signature(stem, title, frozenset(names), frozenset(parameters), headers))
    for stem, each in course.imported.items():
        files = frozenset(name.rpartition("/")[2] for name in each.student_files.keys() - each.templates)
        templates, is_chosen = tuple(each.templates.values()), stem in course.chosen
        found.append(Signature(stem, stem, templates=templates, files=files, is_chosen=is_chosen))
    return found


def recognise(notebook: Notebook, signatures: Sequence[Signature], path: str) -> list[Finding]:
    """Return the lessons in a notebook, the main one first. Raises NoLessonFound when there is none."""
    if not notebook.stamp and (imported := _imported(notebook, signatures, path)):
        return imported
    outline = Outline(notebook)
    found = [each for each in signatures if outline.holds(each)]
    if not found:
        raise _why_none(notebook, outline, signatures)
    # Between equals the later lesson wins, since students paste earlier answers in as helpers.
    main, *others = sorted(found, key=outline.weight)[::-1]
    for other in others:
        is_alike = other.names & outline.defined == main.names & outline.defined
        if is_alike and outline.weight(other) == outline.weight(main):
            raise NoLessonFound(f"The file could be {other.lesson} or {main.lesson}, and does not say which.")
    own, also = Finding(main.lesson, len(main.names & outline.answered)), []
    # A name that two lessons share belongs to the main one.
    outline.answered -= main.names
    outline.checked -= main.names
    for other in others:
        came_whole = outline.has_title(other) and other.names & outline.checked
        is_later_and_done = found.index(other) > found.index(main) and outline.completes(other)
        if (answered := len(other.names & outline.answered)) and (came_whole or is_later_and_done):
            also.append(Finding(other.lesson, answered, is_main=False))
    return [own, *also] if own.answered or not also else also


def guess_lesson(name: str, text: str, signatures: Sequence[Signature]) -> str:
    """Return the lesson that an unreadable file was meant to be, from what is left of it, or else its name."""
    checked = set(re.findall(r"""check\(\\?["'](\w+)""", text))
    clues = (
        [each for each in signatures if each.names & checked],
        [each for each in signatures if f'"# {each.title}' in text],
        [each for each in signatures if each.lesson in name.lower()],
        [each for each in signatures if any(one.name.rpartition(".")[0] in name for one in each.templates)],
    )
    return next((lessons[0].lesson for lessons in clues if len(lessons) == 1), "")


def _imported(notebook: Notebook, signatures: Sequence[Signature], path: str) -> list[Finding]:
    """Find the imported notebook that this began as. Every week may have a problem1.ipynb with a question q1."""
    *folders, name = path.split("/")
    likeness = {
        (each.lesson, one): (one.likeness(notebook.cells, name), each.lesson in folders, each.is_chosen)
        for each in signatures
        for one in each.templates
    }
    most = max(likeness.values(), default=None)
    best = [pair for pair, value in likeness.items() if value == most and value[0] >= LEAST_LIKENESS]
    if len(best) > 1:
        names = " or ".join(f"{template.name} of {lesson}" for lesson, template in best)
        advice = "Leave all but one out of `lessons` in treebook.toml."
        raise NoLessonFound(f"The file could be {names}. {advice}")
    return [Finding(lesson, each.answered(notebook.cells), part=each.name) for lesson, each in best]


class Outline:
    """What a notebook defines, checks and is called: all that recognising its lesson goes by."""

    def __init__(self, notebook: Notebook) -> None:
        code = "".join(f"\n{cell.source}" for cell in notebook.cells if cell.kind == "code")
        prose = "".join(f"\n{cell.source}" for cell in notebook.cells if cell.kind == "markdown")
        calls = KIT_CALL.findall(code)
        self.stamp = notebook.stamp
        self.titles = set(map(_title_key, re.findall(r"\n# (.+)", prose)))
        self.imports_kit = bool(re.search(r"\n(?:import|from) treebook\b", code))
        self.begun = {name for function, name in calls if function == "begin"}
        self.checked = {name for function, name in calls if function == "check"}
        self.statements: list[Statement] = []
        for cell in notebook.cells:
            source = cell.source[:LONGEST_PARSED]
            self.statements += _statements(source, cell.kind == "code", cell.id.endswith("_answer"))
        self.defined = {name for each in self.statements for name in each.defines}
        self.answered = {name for each in self.statements if not each.is_stub for name in each.defines}

    def has_title(self, lesson: Signature) -> bool:
        return _title_key(lesson.title) in self.titles

    def claims(self, lesson: Signature) -> bool:
        return self.stamp == lesson.lesson or bool(lesson.names & self.checked)

    def completes(self, lesson: Signature) -> bool:
        answered = lesson.names & self.answered
        return (lesson.functions or lesson.names) <= answered or 3 * len(answered) > 2 * len(lesson.names)

    def holds(self, lesson: Signature) -> bool:
        """Whether this is work on the lesson: it defines some of its names, and shows another sign of it."""
        if not lesson.names:  # A lesson of questions alone has none to go by.
            return lesson.lesson in (self.stamp, *self.begun)
        names = lesson.names & self.defined
        if not names or self.claims(lesson) or self.imports_kit:
            return bool(names)
        # From here on nothing says "treebook", and any course may have an `entropy` or the title "Entropy".
        own = [each for each in self.statements if names.intersection(each.defines)]
        has_little_else = 2 * _length(own) >= _length(self.statements)
        has_title, headers = self.has_title(lesson), lesson.headers & _headers(own)
        if len(names) > 1:
            has_all_functions = len(lesson.functions) > 1 and lesson.functions <= names
            is_mostly_values = 2 * len(names - lesson.functions) > len(names)
            return has_title or has_little_else or has_all_functions or len(headers) >= 3 or is_mostly_values
        is_telling = bool(headers) or ("_" in min(names) and (has_title or not self.titles))
        return (has_title and names == lesson.names) or (has_little_else and is_telling)

    def weight(self, lesson: Signature) -> tuple[int, ...]:
        """Rank a lesson. What was handed out weighs most, so that pasted helpers do not win."""
        checks, is_stamped = len(lesson.names & self.checked), self.stamp == lesson.lesson
        labels = self.has_title(lesson) + (lesson.lesson in self.begun) + bool(checks)
        has_header = bool(lesson.headers & _headers(self.statements))
        is_done = has_header and self.completes(lesson)
        answered = 0 if is_done else len(lesson.names & self.answered)
        # Metadata alone may be left over from another notebook.
        labels += bool(labels and is_stamped)
        return labels, checks, has_header, has_header and is_stamped, is_done, answered


def _why_none(notebook: Notebook, outline: Outline, signatures: Sequence[Signature]) -> NoLessonFound:
    if stem := next((each.lesson for each in signatures if outline.claims(each)), ""):
        return NoLessonFound(f"The file began as {stem}, but defines none of its exercises.", stem)
    is_otters = any("otter.Notebook(" in cell.source for cell in notebook.cells)
    if not notebook.stamp and (is_otters or any(cell.label for cell in notebook.cells)):
        tool, source = ("Otter", "master") if is_otters else ("nbgrader", "source notebook")
        return NoLessonFound(
            f"The file is an {tool} assignment that this course does not have. Bring in its {source} with "
            "`treebook new NAME --from FILE`, and grade again."
        )
    if not outline.statements:
        return NoLessonFound("The file holds no code.")
    shared = sorted(name for each in signatures for name in each.names & outline.defined)
    hint = f" It defines {', '.join(shared)}, which is too little to tell." if shared else ""
    return NoLessonFound(f"No lesson of this course was recognised in the file.{hint}")


def _title_key(title: str) -> str:
    return " ".join(re.findall(r"\w+", title.casefold()))


# Most cells are the same in every notebook of a class.
@lru_cache(maxsize=512)
def _statements(source: str, is_code: bool, is_answer: bool) -> tuple[Statement, ...]:
    """Return a cell's statements, also where a stray key made it Markdown, a heading or raw text."""
    source = source if is_code else HEADING_MARK.sub("", source)
    if wrapped := WRAPPED.fullmatch(source):
        source = wrapped[1].replace("\\n", "\n").replace("\\'", "'")
    if not (is_code or defined_in(source)):
        return ()
    if isinstance(tree := parse(text := dedent(without_magics(source))), ast.Module):
        found = Statement.all_in(text, tree)
        return tuple(one for one in found if not isinstance(one.node, ast.Import | ast.ImportFrom | ast.Pass))
    broken = Statement(text=source)
    broken.binds.update(defined_in(source))
    return (broken,) if is_code or is_answer or source.startswith("def ") else ()


def _length(statements: Sequence[Statement]) -> int:
    return sum(each.text.count("\n") + 1 for each in statements)


def _headers(statements: Sequence[Statement]) -> set[str]:
    functions = [each.node for each in statements if isinstance(each.node, ast.FunctionDef)]
    return {f"{one.name}({', '.join(each.arg for each in one.args.args)})" for one in functions}
