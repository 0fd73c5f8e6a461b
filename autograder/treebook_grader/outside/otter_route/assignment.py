"""What a zip is for: one lesson, under the course's settings."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from treebook_grader.intake.recognise import Signature
from treebook_grader.lessons.loading import Course, copied_course
from treebook_grader.settings import Settings

FILE = "assignment.json"
# In the zip: the lesson's folder if it is the instructor's own, and its recorded editions.
COURSE = "staff/course"


class Assignment(BaseModel):
    format: Literal[2] = 2
    lesson: str
    settings: Settings
    # Of every lesson, so that another one is not mistaken for this.
    signatures: list[Signature]

    def course_in(self, source: Path) -> Course:
        return copied_course(source / COURSE, self.settings)

    @classmethod
    def read(cls, source: Path) -> "Assignment":
        return cls.model_validate_json((source / FILE).read_bytes())
