"""Made-up students who type as people do, in any lesson. None of their habits changes what an answer means.

    student = typed_student(key, seed=7)
    (folder / student.file_name).write_bytes(student.typed)

`student.plain` holds the same answers, filled into the handout with no habit at all.
"""

import ast
import json
import random
import re
import subprocess
import textwrap
from dataclasses import dataclass, replace
from functools import cache, partial

import jupytext
import nbformat
from ruff import find_ruff_bin

from course_cases import ANSWER_HEADING, ANSWER_PLACEHOLDER
from treebook_grader.building.sample import completed, typical_slips
from treebook_grader.work import Cell

PICTURE = (
    "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJ"
    "RU5ErkJggg=="
)
PARAGRAPHS = [
    "I don't agree with that, and a small case shows why. Take 99 rows of one sort and a single odd one out.",
    "It depends on the shares. With $p = 0.99$ we get about 0.08, whereas an even split gives exactly 1.",
    'My flatmate called this "obvious", but it took me two tries before the numbers came out the same way.',
    "Das stimmt so nicht, denn es kommt auf die Anteile an und nicht darauf, wie viele Werte es überhaupt gibt.",
    "这种说法不对。结果取决于每一类所占的比例，而不是类别的数量。举一个例子就能看出来。",
]
# These make sense only in a text cell.
EXTRAS = [
    "No.",
    "- first the shares\n- then the *logarithms*",
    "| case | value |\n|---|---|\n| A | 0.11 |\n| B | 1 |",
    "$$\n0.5 + 0.5 = 1\n$$",
    f"![image.png]({PICTURE})",
    f'<img src="{PICTURE}" width="300">',
    f"![][image1]\n\n[image1]: <{PICTURE}>",
]
COMMENTS = [
    "# step 1",
    "# TODO tidy this up",
    "# print(result)",
    "# this took me a while, the first try was off by one",
    "# Careful here: this has to work for every input and not only for the one shown above it, so no shortcuts.",
]
SCRATCH = [
    "",
    "2 ** 10",
    "# scratch",
    "# quick test to see what this gives\ntry_this = [1, 2, 3]\nsum(try_this) / len(try_this)",
    'tmp = 0.25\nprint("the value that I get for this one is", tmp)',
    'tmp = 3\nprint(f"so far the running total has come to {tmp}")',
    "%matplotlib inline",
    "# !pip install numpy",
    "# import math\n# math.log2(8)",
    "def show_it(value):\n"
    '    """Print a value with its type, so that I can see what sort of thing the function above gave back."""\n'
    "    print(type(value), value)",
]


@dataclass(frozen=True)
class TypedStudent:
    file_name: str
    typed: bytes
    plain: bytes
    # The paragraphs of the written answer, none if it was left blank.
    written: tuple[str, ...]
    # The names of the habits, and last that of the editor.
    habits: tuple[str, ...]


def typed_student(key, seed, editor=None, blank=None, id=None):
    """Draw a student's answers, habits and editor. `editor`, `blank` and `id` fix what would be drawn."""
    rng = random.Random(f"{key.stem} {seed}")
    id = id or random.Random(seed).choice(["s7", "made-up", "20261234", "made.up@example.org"])
    notebook = completed(key, typical_slips(key, rng, rng.choice([0, 0, 1, 2]), id), written="", id=id)
    plain = [Cell(cell.cell_type, cell.source, cell.id) for cell in notebook.cells]
    habits = [habit for habit in HABITS if rng.random() < 0.5]
    cells, written = plain, ()
    if key.edition.cell(f"{key.lesson.topic}_written") and not (
        rng.random() < 0.4 if blank is None else blank
    ):
        cells, written = _with_answer(cells, key, rng)
    for habit in habits:
        cells = habit(cells, key, rng)
    editor = editor or rng.choice(list(EDITORS))
    text = EDITORS[editor](cells, rng)
    return TypedStudent(
        key.stem + (".py" if editor.endswith(".py") else ".ipynb"),
        text.replace("\n", rng.choice(["\n", "\r\n"])).encode(),
        _ipynb(plain).encode(),
        written,
        (*(habit.__name__ for habit in habits), editor),
    )


def _with_answer(cells, key, rng):
    at = next(at for at, cell in enumerate(cells) if cell.id == f"{key.lesson.topic}_written")
    prose = rng.sample(PARAGRAPHS, rng.randint(1, 3))
    rich = [*prose, *rng.sample(EXTRAS, rng.randint(0, 2))]
    rng.shuffle(rich)
    text, comments = "\n\n".join(rich), "\n".join(f"# {paragraph}" for paragraph in prose)
    own = f"{ANSWER_HEADING}\n\n{text}"
    places = [
        *[(at, at + 1, replace(cells[at], source=own))] * 4,
        (at, at + 1, replace(cells[at], source=text)),
        (at, at + 1, replace(cells[at], source=f"{ANSWER_HEADING}\n\n{ANSWER_PLACEHOLDER}\n\n{text}")),
        (at - 1, at, replace(cells[at - 1], source=f"{cells[at - 1].source}\n\n{text}")),
        (at + 1, at + 1, Cell("markdown", text)),
        (at + 1, at + 1, Cell("code", comments)),
        (len(cells), len(cells), Cell("markdown", text)),
        (len(cells), len(cells), Cell("code", f"{comments}\n0.99 * 0.01")),
        (len(cells), len(cells), Cell("code", 'my_answer = """\n' + "\n\n".join(prose) + '\n"""')),
    ]
    start, end, cell = rng.choice(places)
    return [*cells[:start], cell, *cells[end:]], tuple(prose if cell.kind == "code" else rich)


# Habits


def _answers(cells, key, change):
    """Apply `change` to the source of each answer cell."""
    ids = {f"{name}_answer" for name in key.names}
    return [replace(cell, source=change(cell.source)) if cell.id in ids else cell for cell in cells]


def _table(source):
    """Return the name and the entries of a by-hand table, or None for other code."""
    match ast.parse(source).body:
        case [ast.Assign([ast.Name(name)], ast.Dict(keys, values))]:
            return name, [
                (ast.unparse(k), ast.get_source_segment(source, v)) for k, v in zip(keys, values, strict=True)
            ]


def other_numbers(cells, key, rng):
    def respelled(number):
        value = float(number[0])
        whole = [f"{value:.0f}", f"{value:.1f}", f"{value:.0f}."] if value.is_integer() else []
        return rng.choice(whole or [f"{number[0]}0", number[0].removeprefix("0"), f"{value:.12e}"])

    entry = re.compile(r"(?<=: )\d+\.\d+(?=,?$)", re.MULTILINE)
    return _answers(cells, key, lambda source: entry.sub(respelled, source) if _table(source) else source)


def other_tables(cells, key, rng):
    def laid_out(source):
        if not (table := _table(source)):
            return source
        name, entries = table
        rng.shuffle(entries)
        pairs = [f"{label}: {value}" for label, value in entries]
        return rng.choice(
            [
                f"{name} = {{{', '.join(pairs)}}}",
                f"{name}={{\n" + ",\n".join(f"  {label} :\n      {value}" for label, value in entries) + "}",
                f"{name} = {{\n" + "".join(f"\t{pair},  # from my calculator\n" for pair in pairs) + "}",
                "\n".join([f"{name} = {{}}", *(f"{name}[{label}] = {value}" for label, value in entries)]),
            ]
        )

    return _answers(cells, key, laid_out)


def comments(cells, key, rng):
    def commented(source):
        lines = source.split("\n")
        statements = [
            node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Return | ast.Assign)
        ]
        for node in sorted(rng.sample(statements, min(2, len(statements))), key=lambda node: -node.lineno):
            indent = re.match(r"\s*", lines[node.lineno - 1])[0]
            lines.insert(node.lineno - 1, indent + rng.choice(COMMENTS))
        return "\n".join(lines) + rng.choice(["", "  # checked this one twice by hand on paper"])

    return _answers(cells, key, commented)


def run_again(cells, key, rng):
    """Leave the empty stub above an answer, or paste the answer again further down."""
    name = rng.choice(list(key.lesson.automatic))
    at = next(at for at, cell in enumerate(cells) if cell.id == f"{name}_answer")
    copy = Cell("code", cells[at].source)
    if rng.random() < 0.5:
        return [*cells[:at], key.edition.cell(f"{name}_answer"), copy, *cells[at + 1 :]]
    return [*cells, copy, Cell("code", f'check("{name}")')]


def reordered(cells, key, rng):
    """Drag a check above its answer, and a cell of the lesson's prose to anywhere."""
    cells, name = list(cells), rng.choice(list(key.lesson.automatic))
    at = next(at for at, cell in enumerate(cells) if cell.id == name)
    cells[at - 1 : at + 1] = cells[at], cells[at - 1]
    prose = [at for at, cell in enumerate(cells) if cell.kind == "markdown" and cell.id == cell.digest]
    moved = cells.pop(rng.choice(prose[1:]))
    cells.insert(rng.randrange(1, len(cells)), moved)
    return cells


def scratch_cells(cells, key, rng):
    cells = list(cells)
    for source in rng.sample(SCRATCH, 3):
        # What is typed right under the question is meant for the marker.
        places = [at + 1 for at, cell in enumerate(cells) if cell.kind == "code" and cell.id]
        cells.insert(rng.choice(places), Cell("code", source))
    return cells


def formatter(cells, key, rng):
    style = f"format.quote-style = '{rng.choice(['single', 'double'])}'"
    options = ["--isolated", f"--line-length={rng.choice([60, 79, 88])}", "--config", style]
    command = [find_ruff_bin(), "format", *options, "--stdin-filename", "a.ipynb"]
    done = subprocess.run(command, input=_ipynb(cells).encode(), capture_output=True, check=True)
    formatted = json.loads(done.stdout)["cells"]
    return [replace(old, source="".join(new["source"])) for old, new in zip(cells, formatted, strict=True)]


def reflowed(cells, key, rng):
    """Rewrap the lesson's prose and change its lists and emphasis, as a Markdown formatter does."""
    width = rng.choice([40, 72, 10_000])

    def rewrapped(paragraph):
        if re.search(r"(?m)^(?:[#|]|\$\$|```|    )", paragraph):
            return paragraph
        paragraph = re.sub(r"(?<![*\w])\*([^*\s][^*]*)\*(?!\*)", r"_\1_", paragraph)
        items = re.split(r"\n(?=- |\d\. )", re.sub(r"(?m)^\d\. ", "1. ", paragraph))
        fill = partial(textwrap.fill, width=width, break_long_words=False, break_on_hyphens=False)
        return "\n".join(fill(re.sub("^- ", "* ", " ".join(item.split()))) for item in items)

    return [
        replace(cell, source="\n\n".join(map(rewrapped, cell.source.split("\n\n"))))
        if cell.kind == "markdown" and cell.digest in key.edition.cell_digests
        else cell
        for cell in cells
    ]


def split_cells(cells, key, rng):
    made = []
    for cell in cells:
        is_split = cell.kind == "markdown" and "data:" not in cell.source and rng.random() < 0.3
        first, *rest = cell.source.split("\n\n", 1) if is_split else [cell.source]
        made += [replace(cell, source=first), *(Cell(cell.kind, text) for text in rest)]
    return made


def merged_cells(cells, key, rng):
    return _joined(cells, lambda: rng.random() < 0.5)


def _joined(cells, joins):
    made = []
    for cell in cells:
        if made and cell.kind == made[-1].kind == "markdown" and joins():
            made[-1] = replace(made[-1], source=f"{made[-1].source}\n\n{cell.source}")
        else:
            made.append(cell)
    return made


HABITS = [
    other_numbers,
    other_tables,
    comments,
    run_again,
    reordered,
    scratch_cells,
    formatter,
    reflowed,
    merged_cells,
    split_cells,
]

# Editors. Each text has the layout of the editor's own, and Kaggle's is reworded.

COLAB_BADGE = (
    '<a href="https://colab.research.google.com/github/made-up/work/blob/main/a.ipynb" target="_parent">'
    '<img src="https://colab.research.google.com/assets/colab-badge.svg" alt="Open In Colab"/></a>'
)
DEEPNOTE_FOOTER = (
    "<a style='text-decoration:none;display:flex;' href='https://deepnote.com?utm_source=created-in-deepnote-cell' "
    "target=\"_blank\">\n<img alt='Created in deepnote.com' style='display:inline;max-height:16px;' "
    f"src='data:image/svg+xml;base64,{'PHN2Zy8+' * 200}' > </img>\n"
    "Created in <span style='font-weight:600;'>Deepnote</span></a>"
)
KAGGLE_START = """\
# This Python environment has many libraries for analysis already installed
# They come from a container image, whose recipe is public
# For example, these two are often loaded first

import numpy as np # arrays
import pandas as pd # tables, and reading CSV files (e.g. pd.read_csv)

# The input files are in a folder that can only be read
# Running this cell (with the button, or with Shift+Enter) lists all of them

import os
for folder, _, files in os.walk('/kaggle/input'):
    for file in files:
        print(os.path.join(folder, file))

# Files written to the working folder are kept as output whenever you save a version of the notebook
# Files written to the temporary folder are gone when the current session ends"""


def _document(cells):
    made = [
        {"cell_type": cell.kind, "id": cell.id or f"added-{at}", "metadata": {}, "source": cell.source}
        | ({"outputs": [], "execution_count": None} if cell.kind == "code" else {})
        for at, cell in enumerate(cells)
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return {"cells": made, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}


def _ipynb(cells, rng=None):
    return json.dumps(_document(cells), indent=1, ensure_ascii=False)


def _with_new_ids(cells, rng):
    return _ipynb([replace(cell, id=rng.randbytes(6).hex()) for cell in cells])


def _in_colab(cells):
    form = partial(re.sub, r"(?m)^(student_id = \S+).*", r'\1  # @param {"type":"string"}')
    cells = [replace(cell, source=form(cell.source)) for cell in cells]
    return [Cell("markdown", COLAB_BADGE, "view-in-github"), *cells, Cell("markdown", "# New Section")]


def _colab(cells, rng):
    document = _document(_in_colab(cells)) | {"nbformat_minor": 0}
    for cell in document["cells"]:
        cell["metadata"]["id"] = cell.pop("id")
    return json.dumps(document, indent=2)


def _colab_script(cells, rng):
    banner = "a.ipynb\n\nAutomatically generated by Colab.\n\nOriginal file is located at\n    https://example.org/a"
    parts = []
    for cell in _joined([Cell("markdown", banner), *_in_colab(cells)], lambda: True):
        if cell.kind == "markdown":
            parts.append('"""' + cell.source + ('\n"""' if "\n" in cell.source else '"""'))
        elif cell.source.startswith("%"):
            parts.append(f"# Commented out IPython magic to ensure Python compatibility.\n# {cell.source}")
        else:
            parts.append(cell.source)
    return "# -*- coding: utf-8 -*-\n" + "\n\n".join(parts)


def _prefixed(text, prefix):
    return "\n".join(f"{prefix} {line}".rstrip() for line in text.split("\n"))


def _databricks_script(cells, rng):
    def exported(cell):
        if cell.kind == "markdown":
            return _prefixed("%md" + rng.choice(" \n") + cell.source, "# MAGIC")
        title = rng.choice(["", "", "# DBTITLE 1,A title that the editor thought up for this cell\n"])
        return title + (_prefixed(cell.source, "# MAGIC") if cell.source.startswith("%") else cell.source)

    return "# Databricks notebook source\n" + "\n\n# COMMAND ----------\n\n".join(map(exported, cells))


def _vs_code_script(cells, rng):
    return "\n\n".join(
        f"# %%\n{cell.source}" if cell.kind == "code" else f"# %% [markdown]\n{_prefixed(cell.source, '#')}"
        for cell in cells
    )


def _jupytext(style, cells, rng):
    return jupytext.writes(nbformat.from_dict(_document(cells)), style)


def _through_markdown(cells, rng):
    return nbformat.writes(jupytext.reads(_jupytext("md", cells, rng), "md"))


@cache
def _script_exporter():
    from nbconvert import PythonExporter

    return PythonExporter()


def _nbconvert_script(cells, rng):
    return _script_exporter().from_notebook_node(nbformat.from_dict(_document(cells)))[0]


EDITORS = {
    "jupyter": _ipynb,
    "colab": _colab,
    "deepnote": lambda cells, rng: _with_new_ids([*cells, Cell("markdown", DEEPNOTE_FOOTER)], rng),
    "kaggle": lambda cells, rng: _with_new_ids([Cell("code", KAGGLE_START), *cells], rng),
    "jupytext-markdown": _through_markdown,
    "colab.py": _colab_script,
    "databricks.py": _databricks_script,
    "vs-code.py": _vs_code_script,
    "jupytext-percent.py": partial(_jupytext, "py:percent"),
    "jupytext-light.py": partial(_jupytext, "py:light"),
    "nbconvert.py": _nbconvert_script,
}
