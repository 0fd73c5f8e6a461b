"""What a zip is for: one lesson, under the course's settings."""

from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from treebook_grader.course.loading import Course
from treebook_grader.settings import Settings

FILE = "assignment.json"


class Assignment(BaseModel):
    format: Literal[1] = 1
    lesson: str
    settings: Settings

    @cached_property
    def course(self) -> Course:
        return Course(self.settings)

    @classmethod
    def read(cls, source: Path) -> "Assignment":
        return cls.model_validate_json((source / FILE).read_bytes())
