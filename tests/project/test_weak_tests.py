"""The build tells an author which wrong versions of an answer still earn full marks."""

import numpy as np

from classroom import command
from course_cases import course_in
from treebook_grader.building.weak_tests import report, try_edits, variations

ABOVE = "def answer(values, limit):\n    return np.sum(values > limit)\n"
HALVINGS = (
    "def answer(n):\n    steps = 0\n    while n > 1:\n        n //= 2\n        steps += 1\n    return steps\n"
)
NEVER_AT_THE_LIMIT = "def inputs(rng, size):\n    return rng.normal(size=size), rng.normal()\n"
ALSO_AT_THE_LIMIT = """def inputs(rng):
    for size in (3, 4, 9, 30):
        values = rng.normal(size=size)
        for limit in (rng.normal(), values[0], -0.5, 0.0):
            yield from ((scale * values, scale * limit) for scale in (1, 1e3, 1e-3, -1))
"""


def lesson(folder, answer, generator):
    files = {
        "treebook.toml": 'lessons = ["counting"]\n',
        "lessons/counting/lesson.md": '# Counting\n\n```python exercise="answer"\n```\n',
        "lessons/counting/answers.py": f"import numpy as np\n\n\n{answer}",
        "lessons/counting/tests.py": "from treebook.authoring import HiddenTests\n\ntests = HiddenTests()\n\n\n"
        f'@tests.inputs("answer")\n{generator}',
    }
    (folder / "lessons/counting").mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return course_in(folder)["counting"]


def test_the_build_shows_a_wrong_version_that_passes_and_still_succeeds(tmp_path, monkeypatch):
    key = lesson(tmp_path, ABOVE, NEVER_AT_THE_LIMIT)
    monkeypatch.chdir(tmp_path)
    # Running the notebooks is slow, and is tested elsewhere.
    monkeypatch.setattr("treebook_grader.building.generated.build", lambda *_: None)
    printed = command("build")
    assert f"{key.stem}/answers.py, line 5: return np.sum(values >= limit)" in printed
    assert "answer(np.array([" in printed
    assert "answers.py" not in command("build", "--no-run")


def test_it_is_quiet_once_the_inputs_tell_them_apart(tmp_path):
    key = lesson(tmp_path, ABOVE, ALSO_AT_THE_LIMIT)
    found = try_edits(key, key.unsealed["answer"])
    assert found.caught and found.same
    assert not list(report(key))


def test_edits_that_never_end_are_caught(tmp_path):
    key = lesson(tmp_path, HALVINGS, "def inputs(rng, size):\n    return int(rng.integers(1, 9 * size))\n")
    found = try_edits(key, key.unsealed["answer"])
    assert found.caught > 30


def test_varied_shares_are_still_shares():
    varied = [shares for (shares,) in variations([(np.array([0.2, 0.3, 0.5]),)])]
    assert any(0 in shares for shares in varied)
    assert all(shares.min() >= 0 and np.isclose(shares.sum(), 1) for shares in varied)
