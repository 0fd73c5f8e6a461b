"""A small made-up course, and ways to hand it in."""

import io
import json
import stat
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from course_settings import course_with, limits_table
from treebook_grader.intake.collect import collect, waiting_work
from treebook_grader.intake.recognise import Signature

ENTROPY, ID3, FOREST = "01_entropy", "06_id3", "08_random_forest"
TITLES = {ENTROPY: "Entropy", ID3: "Growing a tree", FOREST: "Random forests"}
HEADERS = {
    ENTROPY: ["information_content(p)", "entropy(probabilities)", "label_entropy(labels)"],
    ID3: [
        "information_gain(table, attribute, target)",
        "id3(table, attributes, target)",
        "predict(tree, row)",
    ],
    FOREST: ["bootstrap_sample(n, rng)", "majority_vote(votes)"],
}
VALUES = {ENTROPY: "coin_entropies", ID3: "root_by_hand", FOREST: "share_distinct"}


def _signature(lesson):
    functions = frozenset(header.partition("(")[0] for header in HEADERS[lesson])
    return Signature(
        lesson, TITLES[lesson], functions | {VALUES[lesson]}, functions, frozenset(HEADERS[lesson])
    )


SIGNATURES = [_signature(lesson) for lesson in TITLES]
KIT = {
    "treebook/__init__.py": "from treebook.checking import check",
    "treebook/lessons/entropy.py": 'def entropy(probabilities):\n    return 1\ncheck("entropy")',
    "treebook_data/__init__.py": "",
    "treebook_data/sonar.csv": "a,b\n1,2\n",
    "README.md": "# treebook",
    "environment.yml": "name: treebook",
    "venv/pyvenv.cfg": "home = /usr",
    "venv/lib/example.ipynb": "{",
    ".venv/lib/example.py": "def entropy(): ...",
    ".ipynb_checkpoints/01_entropy-checkpoint.ipynb": "{",
    "__MACOSX/._01_entropy.ipynb": "\0",
    ".DS_Store": "\0",
}


def cells(lesson=ENTROPY, answered=9, mark="1"):
    """The lesson's cells as (kind, source), with the first `answered` functions written."""
    found = [("markdown", f"# {TITLES[lesson]}\n\nHow naïve?"), ("code", "from treebook import check")]
    for number, header in enumerate(HEADERS[lesson]):
        body = (
            f"x = {mark}\n\n    return x"
            if number < answered
            else "# Your code.\n    raise NotImplementedError"
        )
        found.append(
            ("code", f'def {header} -> float:\n    """One line.\n\n    More: (a, b).\n    """\n    {body}')
        )
        found.append(("code", f'check("{header.partition("(")[0]}")'))
    found.append(("code", f'{VALUES[lesson]} = {{\n    "fair: 1/2": ...,  # in bits\n    "bent": ...,\n}}'))
    return [*found, ("markdown", "**Your written answer**\n\nBecause.")]


def document(contents, stamp=None):
    made = [
        {"cell_type": kind, "metadata": {}, "source": text.splitlines(keepends=True)}
        for kind, text in contents
    ]
    for number, cell in enumerate(made):
        cell.update(
            {"outputs": [], "execution_count": None} if cell["cell_type"] == "code" else {}, id=f"c{number}"
        )
    metadata = {"treebook": {"format": 1, "lesson": stamp}} if stamp else {}
    return {"cells": made, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def saved(contents, stamp=None):
    return json.dumps(document(contents, stamp), indent=1, ensure_ascii=False)


def notebook(lesson=ENTROPY, answered=9, mark="1"):
    return saved(cells(lesson, answered, mark), lesson)


def handout(*done):
    return KIT | {f"{lesson}.ipynb": notebook(lesson, 9 * (lesson in done)) for lesson in TITLES}


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def limits_of(**limits):
    return course_with(limits_table(**limits)).settings.limits


def alone(content, signatures=SIGNATURES, **limits):
    """Each hand-in that one file gives, with its work if it has any."""
    with TemporaryDirectory() as folder:
        path = write(Path(folder), {"ada.ipynb": content}) / "ada.ipynb"
        submissions, _ = collect([path], signatures, limits_of(**limits), Path(folder) / "scratch")
        return [
            (each, None if each.problem else waiting_work(each, Path(folder) / "scratch"))
            for each in submissions
        ]


def answered_in(content, signatures=SIGNATURES):
    return {each.lesson: each.answered for each, work in alone(content, signatures) if work}


def problem_of(content, signatures=SIGNATURES, **limits):
    [(submission, _)] = alone(content, signatures, **limits)
    return submission.problem


def summary(submissions):
    """Student, lesson, and the file graded or else "review"."""
    return [
        (each.receipt.student.id, each.lesson, "review" if each.problem else each.receipt.file)
        for each in submissions
    ]


WORK = {"hw.ipynb": notebook()}
SMALL = {"notebook_mb": 0.1, "archive_mb": 5, "archive_files": 20}


def link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


# Zips, each with the fact that its refusal gives.
UNSAFE = [
    pytest.param(zipped(files), fact, id=fact)
    for files, fact in [
        *((WORK | {name: ""}, name) for name in ("../x", "/x")),
        (WORK | {"a\\..\\..\\x": ""}, "a/../../x"),
        (WORK | {"C:\\x": ""}, "C:/x"),
        (WORK | {link("x.ipynb"): "../x"}, "x.ipynb"),
        ({str(number): "" for number in range(21)}, "archive_files"),
        (WORK | {"x": bytes(6 << 20)}, "archive_mb"),
        ({str(number): bytes(100_000) for number in range(20)}, "2 MB"),
    ]
] + [pytest.param(zipped(WORK)[:100], "truncated", id="cut off")]
