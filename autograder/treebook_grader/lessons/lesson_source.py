"""What a lesson's text says, without running it: the parts of its prose, and the definitions in answers.py."""

import ast
from dataclasses import dataclass
from functools import cached_property, partial

from treebook.checking.statements import Statement, bound_by
from treebook.exercises import Reference
from treebook_grader.errors import AuthorError
from treebook_grader.lessons.folders import ANSWERS, PROSE, LessonFolder
from treebook_grader.lessons.prose import LessonPart, read_parts
from treebook_grader.lessons.skeletons import SourceLine, joined, read_lines
from treebook_grader.settings import Settings


@dataclass(frozen=True, eq=False)
class LessonSource:
    folder: LessonFolder
    settings: Settings

    @property
    def stem(self) -> str:
        return self.folder.stem

    @cached_property
    def parts(self) -> list[LessonPart]:
        return read_parts(self.folder, self.settings.lessons)

    @property
    def title(self) -> str:
        return self.parts[0].text.partition("\n")[0].removeprefix("# ").strip()

    @cached_property
    def names(self) -> list[str]:
        """The names of all the exercises that the judge scores, skipped ones too."""
        return [part.text for part in self.parts if part.role == "exercise"]

    @cached_property
    def placed(self) -> dict[str, LessonPart]:
        """The part that places each exercise and each given definition."""
        return {part.text: part for part in self.parts if part.role in ("exercise", "given")}

    @cached_property
    def questions(self) -> dict[str, Reference]:
        """The exercises that a person marks. Each has its words as `value`, and any model code as `source`."""
        rubrics = {part.name: part.text for part in self.parts if part.role == "rubric"}
        code = {name: joined(lines) for name, lines in self.model_code.items()}
        words = {part.name: part.text for part in self.parts if part.role == "question"}
        return {
            name: Reference(text, code.get(name, ""), None, {}, (), {}, rubrics.get(name, ""))
            for name, text in words.items()
        }

    @cached_property
    def model_code(self) -> dict[str, list[SourceLine]]:
        """The model answer to each question that is answered in code."""
        error = partial(self.folder.error, PROSE)
        blocks = [part for part in self.parts if part.role == "answer"]
        return {part.name: [*read_lines(part.text, error, part.line).values()] for part in blocks}

    @cached_property
    def module_text(self) -> str:
        """The text of answers.py, which a lesson of questions alone need not have."""
        return self.folder.text(ANSWERS) if self.placed or ANSWERS in self.folder.files else ""

    @cached_property
    def statements(self) -> list[ast.stmt]:
        """The top-level statements of answers.py."""
        with self.folder.blaming_the_author(ANSWERS):
            return ast.parse(self.module_text, str(self.folder.path / ANSWERS)).body

    @cached_property
    def definitions(self) -> dict[str, ast.stmt]:
        """Each top-level function, class and assignment of answers.py, by name."""
        found: dict[str, ast.stmt] = {}
        for node in self.statements:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                found[node.name] = node
            elif isinstance(node, ast.Assign | ast.AnnAssign):
                found |= dict.fromkeys(sorted(Statement(node).binds), node)
        return found

    @cached_property
    def parameters(self) -> dict[str, list[str]]:
        """The parameters of each exercise that is a function."""
        nodes = map(self.definitions.get, self.names)
        return {one.name: [a.arg for a in one.args.args] for one in nodes if isinstance(one, ast.FunctionDef)}

    @cached_property
    def shared_names(self) -> set[str]:
        """The names that the student's notebook defines too."""
        cells = [part.text for part in self.parts if part.role == "code" and not part.worked_only]
        return bound_by(*cells).union(self.placed)

    @cached_property
    def companions(self) -> dict[str, list[str]]:
        """The other names that are unpacked from one call with an exercise, by the first such exercise."""
        found = {}
        for each in (each for each in self._steps if isinstance(each.node, ast.Assign) and each.has_call):
            stored = (part.id for part in each.parts if isinstance(part, ast.Name) and part.id in each.binds)
            if name := next((name for name in self.names if name in each.binds), None):
                found[name] = [one for one in dict.fromkeys(stored) if one not in {"_", *self.shared_names}]
        return found

    def steps_to(self, variable: str) -> list[Statement]:
        """List the statements that give a variable its value, with those that make names of their own for it."""
        private = {name for each in self._steps for name in each.binds}
        private.difference_update(self.shared_names, *self.companions.values())
        needed, found = {variable}, list[Statement]()
        for each in reversed(self._steps):
            if (each.binds | each.changes) & needed:
                found.insert(0, each)
                needed |= each.reads & private
        return found

    def lines_of(self, name: str, is_computed: bool = False) -> list[SourceLine]:
        """Give a definition's lines. Each step to a computed variable takes along the comments above it."""
        node = self.definitions[name]
        spans = [(min(each.lineno for each in [node, *getattr(node, "decorator_list", [])]), node)]
        if is_computed:
            steps = [each.node for each in self.steps_to(name)]
            starts = [1, *((each.end_lineno or 0) + 1 for each in self.statements)]
            spans = [span for span in zip(starts, self.statements, strict=False) if span[1] in steps]
        numbers = (number for start, each in spans for number in range(start, (each.end_lineno or 0) + 1))
        return [self._lines[number] for number in numbers if number in self._lines]

    def error_at(self, name: str, problem: str) -> AuthorError:
        """Make an error that points at a definition in answers.py."""
        return self.folder.error(ANSWERS, self.definitions[name].lineno, problem)

    @cached_property
    def _lines(self) -> dict[int, SourceLine]:
        return read_lines(self.module_text, partial(self.folder.error, ANSWERS))

    @cached_property
    def _steps(self) -> list[Statement]:
        own = [node for node in self.statements if not isinstance(node, ast.Import | ast.ImportFrom)]
        return [Statement(node) for node in own]
