"""What is kept of a lesson between runs is used again only while all that it came from is unchanged."""

import os
import subprocess
import sys
from pathlib import Path

from folders import put

PROBLEMS = """
from treebook.problems import Problems
from shared import FACTOR

problems = Problems()

@problems.form("own")
def product(dice, sheet):
    print("drawn")
    sheet.part("The product.", FACTOR * dice.integer(1, 99))
"""
EDITION = (
    "from treebook_grader.lessons.loading import load_course; print(load_course()['mine'].edition.digest)"
)


def test_problems_are_drawn_again_only_after_an_edit(tmp_path, monkeypatch):
    def edition():
        printed = subprocess.check_output([sys.executable, "-B", "-c", EDITION], text=True).split()
        return printed[-1], printed.count("drawn")

    def share(factor):
        # A file that is as new as the process is never trusted.
        os.utime(put("shared.py", f"FACTOR = {factor}"), (factor, factor))

    monkeypatch.chdir(tmp_path)
    put("lessons/mine/lesson.md", '# Mine\n\n```python exercise="own"\n```\n')
    put("lessons/mine/answers.py", "")
    put("lessons/mine/problems.py", PROBLEMS)
    share(2)
    first, drawn = edition()
    assert drawn == 500 and edition() == (first, 1)
    share(3)
    assert edition()[0] != first
    for path in Path("lessons/mine/__pycache__").glob("*.json"):
        path.write_text("[")
    share(2)
    assert edition() == (first, 500)
