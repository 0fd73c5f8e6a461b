import json
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import nbformat

from classroom import hand_in, rows
from course_cases import ROOT, completed
from otter_route import scores_in
from own_lessons import SQUARED

NEAREST = """
def planet_with_year(planets, years):
    return sorted(planets, key=lambda planet: abs(predict(planet) - years))[0]
"""


def test_the_wheel_builds_hands_out_and_grades_an_instructors_lesson_outside_the_checkout(tmp_path):
    def run(*command):
        return subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True).stdout

    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    venv.create(tmp_path / "env")
    python, command = tmp_path / "env/bin/python", tmp_path / "env/bin/treebook"
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        "--no-index",
        *tmp_path.glob("*.whl"),
    )
    # The libraries are borrowed. A folder named in a .pth file is not searched for more .pth files.
    packages = Path(run(python, "-c", "import site; print(site.getsitepackages()[0])").strip())
    (packages / "libraries.pth").write_text("\n".join(site.getsitepackages()))
    assert run(python, "-c", "import treebook_grader; print(treebook_grader.__file__)").startswith(
        str(packages)
    )

    shutil.copytree(ROOT / "tests/own_course", tmp_path, dirs_exist_ok=True)
    run(command, "build")
    run(command, "handout", "handout", "--lesson", "orbits", "--lesson", "01_entropy")
    assert "MIT License" in (tmp_path / "handout/LICENSE").read_text()
    assert not [path for path in (tmp_path / "handout").rglob("*.*") if b"**1.5" in path.read_bytes()]
    answers = tmp_path / "lessons/orbits/answers.py"
    right = {
        "predict": "def predict(planet):\n    return (planet.distance**3) ** 0.5",
        "planet_with_year": NEAREST,
    }
    for student, changes in {
        "right": {},
        "squares": {"predict": SQUARED},
        "peeks": {"predict": f"exec(open({str(answers)!r}).read().partition('def planet_')[0])"},
    }.items():
        notebook = nbformat.read(tmp_path / "handout/orbits.ipynb", 4)
        for cell in notebook.cells:
            if cell.id.endswith("_answer"):
                cell.source = (right | changes)[cell.id.removesuffix("_answer")]
        hand_in(tmp_path / f"class/{student}.ipynb", notebook)
    hand_in(tmp_path / "class/supplied.ipynb")
    peeking = completed("01_entropy", {"entropy": "from treebook_solutions.entropy import entropy"})
    hand_in(tmp_path / "class/imports.ipynb", peeking)
    (tmp_path / "handout/orbits.ipynb").rename(tmp_path / "class/untouched.ipynb")
    run(command, "grade", "class", "--out", "out", "--workers", "1")
    short = {row["student"]: set() for row in rows(tmp_path / "out/exercises.csv")}
    for row in rows(tmp_path / "out/exercises.csv"):
        if row["score"] != row["max_score"]:
            short[row["student"]].add(row["exercise"])
    assert short == {
        **{"right": set(), "squares": {"predict"}, "peeks": {"predict"}},
        **{"untouched": set(right), "supplied": set(), "imports": {"entropy"}},
    }

    # The zip brings its own copy of treebook, and of the lesson.
    (tmp_path / "treebook.toml").write_text('lessons = ["orbits"]')
    run(command, "gradescope", "zips")
    shutil.unpack_archive(tmp_path / "zips/orbits-autograder.zip", source := tmp_path / "source")
    shutil.rmtree(tmp_path / "lessons")
    assert [path.name for path in source.glob("staff/treebook_solutions/*")] == ["__init__.py"]
    route = [
        "treebook_grader.outside.otter_route",
        source,
        source / "staff/all-right",
        "results.json",
        "sandbox",
    ]
    run("env", f"PYTHONPATH={source}/staff:{source}/kit", python, "-P", "-m", *route)
    report = json.loads((tmp_path / "results.json").read_bytes())
    assert scores_in(report).keys() == right.keys()
    assert {test["status"] for test in report["tests"]} == {"passed"}
