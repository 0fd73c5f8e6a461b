import site
import subprocess
import sys
import venv
from pathlib import Path

from classroom import hand_in, rows
from course_cases import completed
from treebook_grader.building.generated import ROOT


def test_the_wheel_hands_out_and_grades_outside_the_checkout(tmp_path):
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

    run(command, "handout", "handout")
    assert "MIT License" in (tmp_path / "handout/LICENSE").read_text()
    hand_in(tmp_path / "class/right.ipynb")
    hand_in(
        tmp_path / "class/peeks.ipynb",
        completed("01_entropy", {"entropy": "from treebook_solutions.entropy import entropy"}),
    )
    (tmp_path / "handout/06_id3.ipynb").rename(tmp_path / "class/untouched.ipynb")
    run(command, "grade", "class", "--out", "out", "--workers", "1")
    scores = {row["student"]: row["score"] for row in rows(tmp_path / "out/grades.csv")}
    assert scores == {"right": "18", "peeks": "14", "untouched": "0"}
