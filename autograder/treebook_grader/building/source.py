"""Reading a lesson's Markdown source into parts. docs/authoring.md describes the format."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import jupytext

import treebook_solutions
from treebook.exercises import Lesson

FOLDER = Path(treebook_solutions.__file__).parent / "lessons"

Role = Literal["prose", "code", "exercise", "given", "question", "rubric"]


@dataclass(frozen=True)
class Part:
    """For an exercise or a given definition, `text` is its name in the reference module."""

    role: Role
    text: str
    worked_only: bool = False


def read_parts(lesson: Lesson) -> list[Part]:
    notebook = jupytext.reads((FOLDER / f"{lesson.stem}.md").read_text(encoding="utf-8"), fmt="md")
    parts = [
        _part(lesson, cell.cell_type, cell.source.strip(), dict(cell.metadata)) for cell in notebook.cells
    ]
    parts = [part for part in parts if part.text]
    if [part.text for part in parts if part.role == "exercise"] != list(lesson.exercises):
        raise ValueError(f"{lesson.stem}.md must place each of the lesson's exercises once, in their order.")
    written = [part.role for part in parts if part.role in ("question", "rubric")]
    if written != (["question", "rubric"] if lesson.written_points else []):
        raise ValueError(f"{lesson.stem}.md must have one written question, followed by its rubric.")
    if parts[0].text.splitlines()[0] != f"# {lesson.title}":
        raise ValueError(f"{lesson.stem}.md must start with the heading '# {lesson.title}'.")
    return parts


def _part(lesson: Lesson, cell_type: str, text: str, metadata: dict[str, object]) -> Part:
    metadata.pop("lines_to_next_cell", None)
    # Anything unexpected is refused, because a mistyped marker would hand out what it was meant to hide.
    if not any(sign in text for sign in ("<!--", "tags=", "exercise=", "given=")):
        match cell_type, list(metadata.items()):
            case "markdown", []:
                return Part("prose", text)
            case "markdown", [("tags", ["solution"])]:
                return Part("prose", text, worked_only=True)
            case "markdown", [("tags", ["question"])]:
                return Part("question", text)
            case "markdown", [("tags", ["rubric"])]:
                return Part("rubric", text, worked_only=True)
            case "code", []:
                return Part("code", text)
            case "code", [("tags", ["solution"])]:
                return Part("code", text, worked_only=True)
            case "code", [("exercise", str(name))] if not text:
                return Part("exercise", name)
            case "code", [("given", str(name))] if not text and name not in lesson.exercises:
                return Part("given", name)
    raise ValueError(f"{lesson.stem}.md has a cell with a marker that is not known: {metadata} {text[:60]!r}")
