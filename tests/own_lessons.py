"""An instructor's folder with one lesson of their own, and work on it."""

import shutil
from pathlib import Path

from course_cases import completed, course_in

STEM = "orbits"
SQUARED = "def predict(planet):\n    return planet.distance**2"


def own_course(folder, settings=""):
    shutil.copytree(Path(__file__).parent / "own_course", folder, dirs_exist_ok=True)
    return course_in(folder, f'lessons = ["{STEM}"]\n{settings}')


def worked(course, **answers):
    return completed(course[STEM], answers)
