"""Searching what students receive for anything that only staff may have."""

import ast
import html
import inspect
import json
import re
from functools import cache

from course_cases import LESSONS
from treebook_grader.building.source import read_parts
from treebook_grader.keys import key


def squeezed(text):
    return re.sub(r"\s+", "", text).replace("'", '"')


def body(source):
    """A function's statements without its signature and docstring."""
    statements = ast.parse(inspect.cleandoc("\n" + source)).body[0].body
    return [squeezed(ast.unparse(each)) for each in statements[1:]]


@cache
def secrets():
    """Pairs of a kind and a pattern that matches text without its white space."""
    found = []
    for lesson in LESSONS:
        staff = key(lesson.stem)
        for name, exercise in lesson.exercises.items():
            answer = getattr(staff.reference, name)
            if exercise.is_code:
                found.append((f"answer code: {name}", re.escape(max(body(staff.sources[name]), key=len))))
                for test in staff.tests[name]:
                    longest = max(body(inspect.getsource(test)), key=len)
                    found.append((f"hidden test: {test.__name__}", re.escape(longest)))
            elif exercise.kind != "choice":
                # Round numbers occur by chance, so only those with four telling decimals are looked for.
                for value in answer.values() if exercise.kind == "table" else [answer]:
                    if abs(value * 1000 - round(value * 1000)) > 0.06 and abs(value) < 100:
                        near = "|".join({f"{abs(value):.4f}", f"{abs(value):.8f}"[:-4]})
                        found.append(
                            (f"by-hand value: {name}", rf"(?<![\d.])(?:{near.replace('.', r'[.]')})")
                        )
        for part in read_parts(lesson):
            if part.worked_only and part.role != "code":
                found.append((f"worked prose: {lesson.stem}", re.escape(squeezed(part.text)[:80])))
    return found


def readable(path):
    text = path.read_text(encoding="utf-8", errors="replace")
    if path.suffix == ".ipynb":
        cells = json.loads(text)["cells"]
        return "".join("".join(cell["source"]) + str(cell.get("outputs", "")) for cell in cells)
    return html.unescape(re.sub(r"<[^>]*>", "", text)) if path.suffix == ".html" else text


def leaks(paths, kinds=("answer code", "by-hand value", "worked prose", "hidden test")):
    texts = {path: squeezed(readable(path)) for path in paths if path.suffix not in (".csv", ".pyc")}
    assert texts
    wanted = [(kind, re.compile(pattern)) for kind, pattern in secrets() if kind.startswith(kinds)]
    return sorted(
        {
            f"{path.name} holds {kind} ({match[0][:60]})"
            for path, text in texts.items()
            for kind, pattern in wanted
            if (match := pattern.search(text))
        }
    )
