"""nbgrader export: the same columns, but a lesson's score is empty until it is final."""

import csv
from collections import defaultdict
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook, MissingEntry
from nbgrader.plugins import CsvExportPlugin, ExportPlugin

from treebook_grader.outside.nbgrader_route.assignments import LessonAssignment, our_assignment
from treebook_grader.outside.nbgrader_route.gradebook import has_automatic_part, why_not_final
from treebook_grader.reports.tables import as_text


class LessonExport(ExportPlugin):
    """Wraps the exporter of nbgrader's app. An instructor's own exporter writes the lessons too, with a warning."""

    def export(self, gradebook: Gradebook) -> None:
        plugin, self.coursedir = self.parent.plugin_class(parent=self.parent), self.parent.coursedir
        is_default = type(plugin) is CsvExportPlugin
        names, ids = set(map(str, plugin.assignment)), set(map(str, plugin.student))
        rows, others, held = [], [], defaultdict(list)
        for assignment in (each for each in gradebook.assignments if not names or each.name in names):
            if not (ours := our_assignment(self.coursedir, assignment.name)):
                others.append(assignment.name)
                continue
            for student in (each for each in gradebook.students if not ids or each.id in ids):
                submission, why = self._standing(gradebook, ours, student.id)
                who = (
                    as_text(text or "")
                    for text in (student.id, student.last_name, student.first_name, student.email)
                )
                when = assignment.duedate, submission and submission.timestamp
                rows.append([ours.name, *when, *who, *_scores(submission, why), assignment.max_score])
                if why:
                    held[ours.name, why].append(student.id)
        fate = "No score is exported" if is_default else "Your exporter is given scores that are not final"
        for (name, why), students in held.items():
            self.log.warning("%s in %s where %s: %s", fate, name, why, ", ".join(students))
        if is_default:
            # An empty list would mean all of them.
            plugin.assignment = others or ["(treebook's lessons)"]
        plugin.export(gradebook)
        if is_default:
            with Path(plugin.to or "grades.csv").open("a", newline="") as file:
                csv.writer(file, lineterminator="\n").writerows(rows)

    def _standing(self, gradebook: Gradebook, assignment: LessonAssignment, student: str) -> tuple[Any, str]:
        """Return the student's submission, if any, and why its score is not final."""
        folder = self.coursedir.format_path(self.coursedir.submitted_directory, student, assignment.name)
        try:
            submitted = gradebook.find_submission_notebook(assignment.notebook, assignment.name, student)
        except MissingEntry:
            return None, "it has not been autograded" if Path(folder).exists() else "nothing was handed in"
        graded, latest = submitted.assignment.timestamp, self.coursedir.get_existing_timestamp(folder)
        if graded and latest and latest > graded:
            return submitted.assignment, "a newer submission has not been autograded"
        return submitted.assignment, why_not_final(gradebook, submitted)


def _scores(submission: Any, why: str) -> tuple[float | None, ...]:
    """Return raw_score, which holds the points so far, late_submission_penalty and score."""
    if submission is None or not all(map(has_automatic_part, submission.notebooks)):
        return None, None, None
    raw, penalty = round(submission.score, 2), submission.late_submission_penalty
    return raw, penalty, None if why else round(max(0.0, raw - penalty), 2)
