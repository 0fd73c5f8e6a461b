"""What a course's nbgrader_config.py calls."""

import nbgrader.api
from alembic.script import ScriptDirectory
from nbgrader.apps import (
    api,
    autogradeapp,
    exportapp,
    generateassignmentapp,
    generatefeedbackapp,
    generatesolutionapp,
)
from nbgrader.dbutil import ALEMBIC_DIR

from treebook_grader.outside.nbgrader_route.autograding import TreebookAutograde
from treebook_grader.outside.nbgrader_route.feedback import TreebookFeedback
from treebook_grader.outside.nbgrader_route.gradebook import LessonExport
from treebook_grader.outside.nbgrader_route.releasing import TreebookAssignment, TreebookSolution


def install() -> None:
    """Swap nbgrader's converters, in its commands and in formgrader, for subclasses that know our lessons.

    Its own extension point, the list of preprocessors, comes too late: by then a renamed or truncated
    notebook has already been given up on. This way the instructor's own lists and hooks stay theirs, too.
    """
    api.GenerateAssignment = generateassignmentapp.GenerateAssignment = TreebookAssignment
    api.Autograde = autogradeapp.Autograde = TreebookAutograde
    api.GenerateFeedback = generatefeedbackapp.GenerateFeedback = TreebookFeedback
    api.GenerateSolution = generatesolutionapp.GenerateSolution = TreebookSolution
    exportapp.ExportApp.init_plugin = lambda app: setattr(app, "plugin_inst", LessonExport(parent=app))
    # For a new gradebook nbgrader runs `alembic`, which takes seconds and fails unless our environment is active.
    nbgrader.api.get_alembic_version = ScriptDirectory(ALEMBIC_DIR).get_current_head
