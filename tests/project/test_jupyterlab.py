"""A typed answer, and every lesson's explorers, in real JupyterLab."""

import os
import re
import secrets
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import nbformat
import psutil
import pytest
from playwright.sync_api import expect

from course_cases import COURSE, committed
from treebook.checking.statements import statements_in

pytestmark = pytest.mark.xdist_group("browser")
PATIENCE_MS = 150_000
EXPLORES = re.compile(r"(?<!def )\bexplore(?:_\w+)?\(")
# Each lesson keeps its own names, which its explorer goes on using and its checks find in __main__.
OWN_MAIN = "import sys, types; sys.modules['__main__'] = types.ModuleType('__main__')"


@dataclass
class Lab:
    folder: Path
    address: str
    token: str


@pytest.fixture
def lab(tmp_path):
    (tmp_path / "lessons").mkdir()
    settings = tmp_path / "config/lab/user-settings/@jupyterlab"
    for plugin, text in {
        "notebook-extension/tracker": '{"windowingMode": "none"}',
        "apputils-extension/notification": '{"fetchNews": "false", "checkForUpdates": false}',
    }.items():
        (settings / plugin).parent.mkdir(parents=True)
        (settings / f"{plugin}.jupyterlab-settings").write_text(text)
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    environment |= {
        f"JUPYTER_{what}_DIR": str(tmp_path / what.lower()) for what in ("CONFIG", "RUNTIME", "DATA")
    }
    token = secrets.token_hex()
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--IdentityProvider.token={token}"]
    options += ["--port=0", "--LabApp.extension_manager=readonly", "--expose-app-in-browser"]
    # The import makes it start two seconds sooner.
    start = "import treebook_grader.cli; from jupyterlab.labapp import main; main()"
    command = [sys.executable, "-c", start, *options]
    with subprocess.Popen(command, cwd=tmp_path / "lessons", env=environment) as server:
        try:
            info = tmp_path / "runtime" / f"jpserver-{server.pid}.json"
            while not (info.exists() and info.stat().st_size):
                assert server.poll() is None
                time.sleep(0.1)
            listening = psutil.Process(server.pid).net_connections
            while not (ports := [each.laddr.port for each in listening() if each.status == "LISTEN"]):
                time.sleep(0.1)
            yield Lab(tmp_path / "lessons", f"http://127.0.0.1:{ports[0]}", token)
        finally:
            server.terminate()


def what_explorers_need(key):
    """Of the worked notebook, the cells that define what an explorer uses, and each explorer's own cell."""
    cells = [cell.source for cell in key.worked_cells if cell.kind == "code"]
    kept, wanted = [], set()
    for source in reversed(cells):
        statements = statements_in(source)
        if EXPLORES.search(source) or any((each.binds | each.changes) & wanted for each in statements):
            kept.insert(0, source)
            wanted |= {name for each in statements for name in each.reads}
            wanted |= set(re.findall(r'"(\w+)"', source)) & set(key.names)
    return kept


def first_exercise():
    """As handed out: the set-up cell, a given one, a function to write, and its check."""
    edition = COURSE["00_start"].edition
    code = [cell.source for cell in edition.cells if cell.kind == "code"]
    return [*code[:2], edition.cell("share_of_answer").source, edition.cell("share_of").source]


def tour():
    """One notebook with every lesson's explorers, since a kernel and a page for each would take minutes."""
    notebook, cells = committed("course", "01_entropy"), []
    for key in COURSE:
        if sources := what_explorers_need(key):
            code = "\n".join(sources)
            cells.append(f"{OWN_MAIN}\nexec({code!r}, vars(sys.modules['__main__']))")
    notebook.cells = [*map(nbformat.v4.new_code_cell, [*cells, 'print("The tour", "is ready")'])]
    for cell in notebook.cells:
        cell.metadata.jupyter = {"source_hidden": True}
    notebook.cells[:0] = map(nbformat.v4.new_code_cell, first_exercise())
    return notebook, sum(len(EXPLORES.findall(source.replace(r"\n", " "))) for source in cells)


def command(page, name, **arguments):
    page.evaluate("([name, args]) => { jupyterapp.commands.execute(name, args) }", [name, arguments])


def opened(browser, lab, name):
    """A new page that holds this notebook alone, with its kernel started."""
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.set_default_timeout(PATIENCE_MS)
    page.goto(f"{lab.address}/lab/workspaces/{name}/tree/{name}.ipynb?token={lab.token}")
    page.get_by_text("| Idle").wait_for()
    return page


def type_an_answer(page):
    answer, check = (page.locator(".jp-CodeCell").nth(at) for at in (2, 3))
    expect(check).to_contain_text("○")
    answer.locator(".cm-content").click()
    for keys in ("ControlOrMeta+End", "Shift+Home"):
        page.keyboard.press(keys)
    page.keyboard.type("return np.mean(labels == label)")
    page.keyboard.press("Shift+Enter")
    expect(check).to_have_class(re.compile("jp-mod-active"))
    page.keyboard.press("Shift+Enter")
    expect(check).to_contain_text(re.compile(r"✓ .*(\d+) of \1"))


def test_an_answer_passes_and_every_explorer_redraws_and_is_a_still_picture_when_reopened(browser, lab):
    notebook, count = tour()
    assert count >= 7
    nbformat.write(notebook, lab.folder / "tour.ipynb")
    expect.set_options(timeout=PATIENCE_MS)
    page = opened(browser, lab, "tour")
    for _ in first_exercise():
        command(page, "notebook:run-cell-and-select-next")
    type_an_answer(page)

    command(page, "notebook:run-all-below")
    expect(
        page.locator(".jp-OutputArea").filter(has_text=re.compile("The tour is ready|Traceback"))
    ).to_have_count(1)
    assert (
        not page.locator(".jp-OutputArea")
        .filter(has_text=re.compile("Traceback|This cell (waits|needs)"))
        .count()
    )

    explorers, stills = page.locator(".treebook-live"), page.locator(".treebook-still img:visible")
    expect(explorers).to_have_count(count)
    expect(stills).to_have_count(0)
    for explorer in explorers.all():
        picture = explorer.locator("img.widget-image")
        expect(explorer.locator(".noUi-handle").first).to_be_visible()
        for handle in explorer.locator(".noUi-handle").all():
            before = picture.get_attribute("src")
            handle.hover()
            place = handle.bounding_box()
            now, low, high = (
                float(handle.get_attribute(f"aria-value{each}")) for each in ("now", "min", "max")
            )
            page.mouse.down()
            page.mouse.move(place["x"] + (-70 if now > (low + high) / 2 else 90), place["y"])
            # Still held. The picture's address changes only if its bytes do.
            expect(picture).not_to_have_attribute("src", before)
            page.mouse.up()

    with page.expect_response(lambda each: each.request.method == "PUT" and "contents/tour" in each.url):
        command(page, "docmanager:save")
    saved = (lab.folder / "tour.ipynb").read_text(encoding="utf-8")
    page.close()
    # A copy has no kernel that knows its widgets. Jupyter trusts it only while it is unchanged.
    for name, text in {"trusted": saved, "untrusted": saved.replace("The tour", "A tour")}.items():
        (lab.folder / f"{name}.ipynb").write_text(text, encoding="utf-8")
        page = opened(browser, lab, name)
        shown = page.locator(".jp-NotebookPanel")
        errors = shown.get_by_text("model not found")
        expect(errors).to_have_count(count if name == "trusted" else 0)
        expect(shown.locator(".jp-OutputArea img:visible")).to_have_count(count)
        expect(shown.get_by_text("Run this cell to get its sliders")).to_have_count(count)
        assert not any(each.is_visible() for each in errors.all())
        page.close()
