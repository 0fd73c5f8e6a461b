"""Running a student's cell as a notebook does, and asking the kit and the judge about it."""

import linecache
import sys
from dataclasses import is_dataclass, replace
from functools import partial
from itertools import count
from unittest.mock import patch

from course_cases import key
from treebook.catalogue import find
from treebook.judging.judge import examine, judge
from treebook.judging.tests import Tests
from treebook.notebook.commands import visible_verdict
from treebook.notebook.kernel_answers import KernelAnswers
from treebook_grader.grading.full_tests import FullTests

_numbers = count()


def notebook(stem, source):
    """The lesson's right answers, and then the student's cell."""
    text, filename = f"{key(stem).module_text}\nimport math\n{source}\n", f"<cell {next(_numbers)}>"
    linecache.cache[filename] = (len(text), None, text.splitlines(keepends=True), filename)
    namespace = {"__name__": __name__, "__treebook_lesson__": stem}
    exec(compile(text, filename, "exec"), namespace)
    return namespace


def _as_main(names):
    """A notebook is `__main__`, where the kit's generated checks look for the lesson's records."""
    records = {name: value for name, value in names.items() if is_dataclass(value)}
    return patch.dict(vars(sys.modules["__main__"]), records)


def displayed(command, *arguments, names, **options):
    """Call `check` or the like in a notebook with these names, and give the last thing that it shows."""
    # Outside a kernel, IPython prints what it is asked to display.
    with _as_main(names), patch("IPython.core.display_functions.print", create=True) as shown:
        eval("call()", names, {"call": partial(command, *arguments, **options)})
    return shown.call_args.args[0]


def checked(name, names, listed=True):
    """The verdict behind `check(name)`. Unless `listed`, the kit knows none of the author's mistakes."""
    exercise = find(name, names)
    sealed = exercise.sealed if listed else {**exercise.sealed, "mistakes": []}
    with _as_main(names):
        return visible_verdict(replace(exercise, sealed=sealed), names)


def typed(stem, name, source, listed=True):
    """The verdict behind `check(name)`, after a cell with this source."""
    return checked(name, notebook(stem, source), listed)


def _route(staff, names, hidden):
    if hidden:
        tests = FullTests(staff, staff.settings.seed, None, shows_hidden=True)
        return KernelAnswers(staff.lesson, names, vars(staff.reference)), tests
    return KernelAnswers(staff.lesson, names), Tests(staff.lesson, {})


def judged(staff, name, names, hidden=False, **changes):
    """The judge's verdict in any lesson, on the visible checks or with the `hidden` tests too."""
    return judge(replace(staff.lesson.exercises[name], **changes), *_route(staff, names, hidden))


def share(staff, name, answer, hidden=True):
    """The share of its tests that an answer earns, without the search for its fault."""
    names = {**staff.records, name: answer}
    return examine(staff.lesson.exercises[name], *_route(staff, names, hidden)).share
