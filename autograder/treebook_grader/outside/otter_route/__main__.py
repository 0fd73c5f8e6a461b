"""Grades one upload from inside an unpacked zip. Arguments: SOURCE SUBMISSION RESULTS_FILE sandbox|user"""

import sys
from pathlib import Path

from treebook_grader.errors import UserError
from treebook_grader.outside.otter_route.grading import grade_upload

source, submission, results = (Path(path).resolve() for path in sys.argv[1:4])
try:
    grade_upload(source, submission, results, on_gradescope=sys.argv[4] == "user")
except UserError as refusal:
    sys.exit(str(refusal))
