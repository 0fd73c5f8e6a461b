"""Searching what students receive for anything that only staff may have."""

import ast
import html
import inspect
import json
import re
from fractions import Fraction
from functools import cache

from course_cases import LESSONS, key

KINDS = ("answer code", "by-hand value", "worked prose", "hidden test")
TOPICS = {lesson.topic for lesson in LESSONS}


def leaks(paths, kinds=KINDS):
    found, paths = set(), [path for path in paths if path.suffix not in (".csv", ".pyc")]
    assert paths
    for path in paths:
        text = squeezed(readable(path))
        for lesson in LESSONS:
            # Among the thousands of numbers in another lesson's checks, some agree by chance.
            is_others = path.parent.parent.name == "lessons" and path.parent.name in TOPICS - {lesson.topic}
            for kind, pattern in secrets(lesson):
                wanted = kind in kinds and not (kind == "by-hand value" and is_others)
                if wanted and (match := pattern.search(text)):
                    found.add(f"{path.name} holds {kind} of {lesson.stem}: {match[0][:60]}")
    return sorted(found)


@cache
def secrets(lesson):
    """Pairs of a kind and a pattern that matches text without its white space."""
    staff, found = key(lesson.stem), []
    for name, exercise in lesson.automatic.items():
        answer = getattr(staff.reference, name)
        if exercise.is_code:
            found.append(("answer code", longest_statement(staff.sources[name])))
        elif exercise.kind.name == "own_numbers":
            forms = staff.problems.forms[name]
            found += [("answer code", longest_statement(inspect.getsource(form))) for form in forms]
        elif exercise.kind.name != "choice":
            values = answer.values() if exercise.kind.name == "table" else [answer]
            telling = [abs(value) for value in values if is_telling(value)]
            found += [("by-hand value", pattern) for value in telling for pattern in four_decimals(value)]
    found += [("hidden test", longest_statement(source)) for source in hidden_tests(staff)]
    prose = [part.text for part in staff.parts if part.worked_only and part.role != "code"]
    found += [("worked prose", re.escape(squeezed(text)[:80])) for text in prose]
    return [(kind, re.compile(pattern)) for kind, pattern in found]


def hidden_tests(staff):
    """As their author wrote them. A generator of inputs is run through a wrapper, which is no secret."""
    files = [
        ast.parse(staff.folder.text(name)) for name in staff.folder.files if re.match(r"tests.*py$", name)
    ]
    functions = [node for file in files for node in file.body if isinstance(node, ast.FunctionDef)]
    tests = [each for each in functions if any("tests." in ast.unparse(d) for d in each.decorator_list)]
    assert tests, staff.stem
    return map(ast.unparse, tests)


def is_telling(value):
    """Round numbers and simple fractions turn up everywhere."""
    is_simple = abs(value - Fraction(float(value)).limit_denominator(24)) < 1e-6
    return not is_simple and abs(value - round(value, 3)) > 1e-6


def four_decimals(value):
    """Rounded and cut short. A pattern that begins with plain text is searched for far faster."""
    return [
        rf"{digits}(?<![\d.]{digits})" for digits in map(re.escape, {f"{value:.4f}", f"{value:.8f}"[:-4]})
    ]


def longest_statement(source):
    function = ast.parse(inspect.cleandoc("\n" + source)).body[0]
    statements = function.body[bool(ast.get_docstring(function)) :]
    return re.escape(max((squeezed(ast.unparse(each)) for each in statements), key=len))


def squeezed(text):
    return re.sub(r"\s+", "", text).replace("'", '"')


def readable(path):
    text = path.read_text(encoding="utf-8", errors="replace")
    if path.suffix == ".ipynb":
        cells = json.loads(text)["cells"]
        return "".join("".join(cell["source"]) + str(cell.get("outputs", "")) for cell in cells)
    return html.unescape(re.sub(r"<[^>]*>", "", text)) if path.suffix == ".html" else text
