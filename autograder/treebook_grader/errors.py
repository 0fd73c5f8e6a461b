"""The exceptions that the command line shows without a traceback."""

from pathlib import Path


class UserError(Exception):
    """Something the user can put right. The message is one line that names the cause."""


class AuthorError(UserError):
    """A fault in a lesson's folder."""

    @classmethod
    def at(cls, path: Path, line: int | None, problem: str) -> "AuthorError":
        shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        return cls(f"{shown}, line {line}: {problem}" if line else f"{shown}: {problem}")
