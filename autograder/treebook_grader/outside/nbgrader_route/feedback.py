"""nbgrader generate_feedback: its own page, without what only the marker may see."""

import shutil
from pathlib import Path

import nbformat
from nbgrader.api import Gradebook
from nbgrader.converters import GenerateFeedback

from treebook_grader.outside.nbgrader_route.assignments import our_assignment
from treebook_grader.outside.nbgrader_route.recording import why_not_final
from treebook_grader.outside.nbgrader_route.sheet import for_student


class TreebookFeedback(GenerateFeedback):
    def convert_single_notebook(self, notebook_filename: str) -> None:
        resources = self.init_single_notebook_resources(notebook_filename)
        notebook, name, student = (
            resources["nbgrader"][part] for part in ("notebook", "assignment", "student")
        )
        if not our_assignment(self.coursedir, name):
            super().convert_single_notebook(notebook_filename)
            return
        self.log.info("Converting notebook %s", notebook_filename)
        with Gradebook(self.coursedir.db_url, self.coursedir.course_id) as gradebook:
            why = why_not_final(gradebook, gradebook.find_submission_notebook(notebook, name, student))
        if why:
            self.log.warning("The feedback for %s says that its score is not final: %s.", student, why)
        sheet = for_student(nbformat.read(notebook_filename, as_version=4), why)
        self.write_single_notebook(*self.exporter.from_notebook_node(sheet, resources=resources))

        # fetch_feedback asks for pages by the names of the notebooks that the student sent.
        submitted = Path(self.coursedir.format_path(self.coursedir.submitted_directory, student, name))
        page = Path(self._format_dest(name, student), f"{notebook}.html")
        if not (submitted / f"{notebook}.ipynb").exists():
            for renamed in submitted.glob("*.ipynb"):
                shutil.copyfile(page, page.with_name(f"{renamed.stem}.html"))
