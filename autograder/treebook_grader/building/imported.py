"""Bringing in an nbgrader or Otter assignment, proving it, and handing it out."""

import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from treebook_grader.batch.jobs import Grader
from treebook_grader.errors import AuthorError, UserError
from treebook_grader.files import write_all
from treebook_grader.grading.imported.run import NotebookRun, run_notebooks
from treebook_grader.grading.imported.scoring import tested
from treebook_grader.imported.assignment import cell_texts, is_master, tool_of
from treebook_grader.intake.notebooks import parse
from treebook_grader.lessons.folders import LessonFolder, files_below
from treebook_grader.lessons.imported import ImportedLesson
from treebook_grader.lessons.loading import Course
from treebook_grader.running.cell_records import OverBudget
from treebook_grader.work import Work

_TEXTS = (".ipynb", ".py", ".yml", ".yaml")


def assignment_files(source: Path, stem: str, course: Course) -> dict[str, bytes]:
    """Give a lesson's files, from a notebook or an assignment's folder, once they are known to load."""
    folder = (source if source.is_dir() else source.parent).resolve()
    paths = sorted(source.glob("[!.]*.ipynb")) if source.is_dir() else [source]
    files = {path.name: path.read_bytes() for path in paths if path.is_file()}
    files = {name: content for name, content in files.items() if is_master(name, content)}
    if not files:
        raise UserError(
            f"There is no nbgrader source notebook or Otter master at {source}. Name one, or the folder that it is in."
        )
    is_nbgraders = "nbgrader" in map(tool_of, files.values())
    is_in_course = folder.parent.name == "source" or (folder.parent.parent / "nbgrader_config.py").exists()
    # nbgrader releases the whole folder.
    is_whole = is_nbgraders and (source.is_dir() or is_in_course)
    others = files_below(folder) if is_whole else _named_files(files, folder)
    files |= {name: content for name, content in others.items() if not is_master(name, content)}
    if is_nbgraders:
        from treebook_grader.imported.from_nbgrader import with_settings

        try:
            files = with_settings(files, folder)
        except Exception as error:
            raise UserError(f"The nbgrader_config.py above {source} cannot be followed: {error}.") from None
    with tempfile.TemporaryDirectory() as scratch:
        write_all(Path(scratch), files)
        try:
            _ = ImportedLesson(LessonFolder(stem, Path(scratch)), course.settings).student_files
        except AuthorError as error:
            raise UserError(str(error).replace(scratch, str(folder))) from None
    return files


def _named_files(notebooks: dict[str, bytes], folder: Path) -> dict[str, bytes]:
    """Give what the notebooks mention of their folder, and what that mentions. Otter's config may also name `../x`."""
    files, texts = dict[str, bytes](), ["\n".join(cell_texts(content)) for content in notebooks.values()]
    for text in texts:
        outside = re.findall(r"(?m)^\s*(?:config_file:|-) *[\"']?(\.\./[\w./-]*\w)", text)
        inside = [path for path in folder.glob("[!.]*") if _is_named(path, text)]
        for path in [*inside, *map(folder.joinpath, outside)]:
            below = {f"{path.name}/{name}": content for name, content in files_below(path).items()}
            for name, content in ({path.name: path.read_bytes()} if path.is_file() else below).items():
                if name not in files and not is_master(name, content):
                    files[name] = content
                    texts += ["\n".join(cell_texts(content))] if name.endswith(_TEXTS) else []
    return files


def _is_named(path: Path, text: str) -> bool:
    """Say whether the text imports it, or has its name as a path. In prose, `data` is only a word."""
    name, module = re.escape(path.name), re.escape(path.name.removesuffix(".py"))
    as_folder = rf"""(?<![\w.-]){name}/|["']{name}["']|[-\[,] *{name} *(?:$|[\],])"""
    as_path = rf"(?<![\w.-]){name}\b" if path.is_file() else as_folder
    return bool(re.search(rf"(?m){as_path}|^\s*(?:from|import|%run) +(?:[\w.]+, *)*{module}\b", text))


def prove(course: Course, lesson: ImportedLesson) -> list[str]:
    """Raise AuthorError unless the solution earns all its points. Returns what the author should know."""
    with Grader(course, trusted=True) as grader:

        def run(files: dict[str, bytes], own: dict[str, bytes]) -> Iterator[NotebookRun]:
            names = [each.name for each in lesson.masters]
            cells = tuple(replace(cell, notebook=name) for name in names for cell in parse(files[name]).cells)
            return run_notebooks(Work(lesson.stem, cells, own), grader.proven_runner(), lesson)

        try:
            solved = run(lesson.solution_files, lesson.student_made_files)
            notes = [note for each in list(solved) for note in _check_solution(lesson, each)]
            blank = [result for each in run(lesson.student_files, {}) for result in tested(each).values()]
        except OverBudget as error:
            problem = f"It cannot be graded: {error}. Raise that under [limits]."
            raise lesson.folder.error("", None, problem) from None
    sheet, free = lesson.sheet, {each.name: each.score for each in blank if each.score}
    summary = f"the solution earns all {sheet.max_score:g} automatic points, and a blank earns {sum(free.values()):g}"
    summary += f" ({', '.join(free)})." if free else "."
    if sheet.rubrics:
        summary += f" Points to mark by hand: {sum(sheet.points[name] for name in sheet.rubrics):g}."
    idle = [
        name
        for name, (_, each) in lesson.all_questions.items()
        if each.rubric is not None and not each.points
    ]
    if names := ", ".join(name for name in idle if name not in sheet.points):
        notes.append(
            f"Not marked, for want of points: {names}. Give them some under [points] in treebook.toml."
        )
    return [summary, *notes]


def _check_solution(lesson: ImportedLesson, run: NotebookRun) -> list[str]:
    """Raise AuthorError if the solution loses points or lacks a library. Returns a note on each cell with trouble."""

    def refusal(*sentences: str) -> AuthorError:
        return lesson.folder.error(run.master.name, None, " ".join(" ".join(sentences).split()))

    troubles: list[tuple[int, str]] = []
    for at, ran in enumerate(run.done):
        first_line = run.steps[at].source.partition("\n")[0][:50]
        cell = f"In the solution, {run.where(at)} (`{first_line}`)"
        if ran.command:
            troubles.append((at, f"{cell} has the shell command `{ran.command}`, which is not run."))
        if ran.error:
            remedy = " If it needs longer, set cell_cpu_seconds under [limits]." if ran.timed_out else ""
            troubles.append((at, f"{cell} ends in {ran.error}: {ran.message.rstrip('.')}.{remedy}"))
        if ran.lack == "library":
            raise refusal(troubles[-1][1], "Install it beside treebook, or bring the module.")
    for name, result in tested(run).items():
        if result.score < result.max_score:
            question = run.questions[name]
            at = run.position(question)
            stale = "Otter expects the master's saved output. If that is stale, run the master and save it."
            causes = [f"{text} {stale}" for text in run.result(question).check(question).failures if text][:1]
            raise refusal(
                f"The solution earns {result.score:g} of {result.max_score:g} for {name}, in {run.where(at)}.",
                *(causes or ([] if run.done[at].error else [result.observation])),
                *[text for step, text in troubles if step <= at][-3:],
                f'To do without the question, add "{name}" to `skip` in treebook.toml.',
            )
    return [f"{run.master.name}: {text}" for _, text in troubles]


def build_imported(course: Course, lesson: ImportedLesson, root: Path, run: bool) -> list[str]:
    """Write the built files, after proving the solution if `run`. Returns what the author should know."""
    said = prove(course, lesson) if run else ["its notebooks can be handed out. Nothing was run."]
    for place, files in (("course", lesson.student_files), ("solutions", lesson.solution_files)):
        shutil.rmtree(root / place / lesson.stem, ignore_errors=True)
        write_all(root / place / lesson.stem, files)
    return said


def write_imported(folder: Path, course: Course, stems: Sequence[str], standalone: bool) -> Iterator[str]:
    """Prove each lesson, and write it to a folder of its name in `folder`. Yields what was done."""
    for stem in stems:
        lesson = course.imported[stem]
        if stem not in course.chosen:
            raise UserError(f"{stem} is not among the lessons in the settings. Add it there first.")
        if standalone:
            raise UserError(
                f"{stem} is handed out as nbgrader or Otter would. Leave out --standalone for it."
            )
        if any((folder / stem).glob("*")):
            yield f"Left as it was: {folder / stem}. To write it again, move it away."
        else:
            prove(course, lesson)
            write_all(folder / stem, lesson.student_files)
            yield f"Wrote {folder / stem}. Give students that whole folder."
