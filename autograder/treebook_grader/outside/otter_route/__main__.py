"""Grades one upload from inside an unpacked zip. Arguments: SOURCE SUBMISSION RESULTS_FILE sandbox|user"""

import json
import sys
from pathlib import Path

from treebook_grader import files
from treebook_grader.errors import UserError
from treebook_grader.outside.otter_route import container
from treebook_grader.outside.otter_route.assignment import Assignment
from treebook_grader.running.runner import Confinement, Runner


def main(source: Path, submission: Path, results: Path, confinement: Confinement) -> None:
    assignment = Assignment.read(source)
    limits = assignment.settings.limits
    if confinement == "user":
        limits = container.fitted(limits, container.memory_mb())
    private = [source / "staff", submission, results, submission.parent / "submission_metadata.json"]

    with Runner(limits, confinement, private) as runner:
        container.spare_the_grader()
        # Only now, so that the runner's server loads its libraries while we load ours.
        from treebook_grader.outside.otter_route.grading import reports

        for report in reports(assignment, assignment.course_in(source), submission, runner):
            files.write(results, json.dumps(report, indent=1, allow_nan=False))


if __name__ == "__main__":
    *paths, kind = sys.argv[1:]
    source, submission, results = (Path(path).resolve() for path in paths)
    try:
        main(source, submission, results, "user" if kind == "user" else "sandbox")
    except UserError as refusal:
        sys.exit(str(refusal))
