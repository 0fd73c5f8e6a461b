"""Hands `otter run` over to the grader in this zip. It runs in Otter's process, and needs only Otter.

Otter's plugins have to be installed, and treebook need not be. So the zip holds an .OTTER_LOG of its own, which
Otter copies over any of the student's and then loads, and loading it runs this file. The zip sets grade_from_log,
under which Otter stops if that does not happen, rather than going on to run the notebook itself.

Otter also takes this file for the submission when it sees no notebook, as in a zipped folder.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from otter.run.run_autograder.runners import python_runner
from otter.run.run_autograder.utils import OtterRuntimeError, print_output
from otter.test_files import ExceptionTestFile, GradingResults, TestCase, TestCaseResult


def take_over() -> None:
    """Replace Otter's grading by ours, once, since the same process may go on to another assignment."""
    otters_own = python_runner.grade_notebook

    def once(*_: Any, **__: Any) -> Any:
        python_runner.grade_notebook = otters_own
        return _as_otters(_grade(Path.cwd()))

    python_runner.grade_notebook = once


def _grade(submission: Path) -> dict[str, Any]:
    source, results = submission.parent / "source", submission.parent / "results" / "treebook.json"
    # What Otter added to the student's files.
    shutil.rmtree(submission / "tests")
    for name in ["__init__.py", *(path.name for path in (source / "files").iterdir())]:
        (submission / name).unlink()
    paths = [str(source / "staff"), str(source / "kit"), *filter(None, [os.getenv("PYTHONPATH")])]
    env = dict(os.environ, PYTHONPATH=os.pathsep.join(paths), OPENBLAS_NUM_THREADS="1", MPLBACKEND="Agg")
    command = [sys.executable, "-P", "-m", "treebook_grader.outside.otter_route"]
    command += map(str, (source, submission, results, "sandbox"))
    done = subprocess.run(command, cwd=source, env=env, capture_output=True, text=True, errors="replace")
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2] or "Its process was killed."
        needs = "It needs Linux 5.13 or later with Landlock, Python 3.11 or later, and the zip's requirements.txt."
        raise OtterRuntimeError(f"treebook did not grade this. {cause} {needs}")
    return json.loads(results.read_bytes())


def _as_otters(report: dict[str, Any]) -> Any:
    class Results(GradingResults):
        def to_gradescope_dict(self, _: Any) -> dict[str, Any]:
            return report

        def __reduce__(self) -> tuple:
            """Otter pickles its results, and whoever loads them has only Otter's own class."""
            return GradingResults, ([],), vars(self)

    if (about := report["extra_data"]["treebook"])["status"] != "graded":
        reason = f"NOT GRADED: this needs review. {about['reason']}"
        print_output("".join(filter(str.isprintable, reason)))
        return Results.without_results(OtterRuntimeError(reason))
    results = Results([_test_file(test) for test in report["tests"] if "score" in test])
    print_output(f"Total Score: {results.total:g} / {results.possible:g}")
    return results


def _test_file(test: dict[str, Any]) -> Any:
    case = TestCase(test["name"], "", True, test["max_score"], None, None)
    file = ExceptionTestFile(test["name"], test["name"], [case], all_or_nothing=False)
    file.test_case_results = [TestCaseResult(case, test["output"], test["status"] == "passed")]
    file.update_score(test["score"])
    return file


if __name__ == "__main__":
    take_over()
