"""A student's first minutes, in real JupyterLab on the handout."""

import os
import secrets
import subprocess
import sys
import time

import psutil
import pytest
from playwright.sync_api import expect

from treebook_grader.building.handout import write_handout
from treebook_grader.course.loading import Course
from treebook_grader.settings import Settings

pytestmark = pytest.mark.xdist_group("browser")
PATIENCE_MS = 90_000
ANSWER = "def entropy(ps): return sum(-p * np.{}(p) for p in ps if p > 0)"


@pytest.fixture
def lesson_url(tmp_path):
    write_handout(tmp_path / "handout", Course(Settings(lessons=["01_entropy"])))
    settings = tmp_path / "config/lab/user-settings/@jupyterlab"
    for plugin, text in {
        "notebook-extension/tracker": '{"windowingMode": "none"}',
        "apputils-extension/notification": '{"fetchNews": "false", "checkForUpdates": false}',
    }.items():
        (settings / plugin).parent.mkdir(parents=True)
        (settings / f"{plugin}.jupyterlab-settings").write_text(text)
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    environment |= {
        "JUPYTER_CONFIG_DIR": str(tmp_path / "config"),
        "JUPYTER_RUNTIME_DIR": str(tmp_path / "run"),
    }
    token = secrets.token_hex()
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--IdentityProvider.token={token}"]
    options += ["--port=0", "--LabApp.extension_manager=readonly"]
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=tmp_path / "handout", env=environment) as server:
        try:
            info = tmp_path / "run" / f"jpserver-{server.pid}.json"
            while not (info.exists() and info.stat().st_size):
                assert server.poll() is None
                time.sleep(0.1)
            port = next(
                each.laddr.port
                for each in psutil.Process(server.pid).net_connections()
                if each.status == "LISTEN"
            )
            yield f"http://127.0.0.1:{port}/lab/tree/01_entropy.ipynb?token={token}"
        finally:
            server.terminate()


def test_a_wrong_answer_gets_advice_a_right_one_passes_and_the_slider_redraws(browser, lesson_url, tmp_path):
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.set_default_timeout(PATIENCE_MS)
    expect.set_options(timeout=PATIENCE_MS)
    page.goto(lesson_url)
    cells = page.locator(".jp-CodeCell")
    page.get_by_text("| Idle").wait_for()

    def run(text, typed=None):
        cell = cells.filter(has=page.locator(".cm-content", has_text=text)).first
        cell.scroll_into_view_if_needed()
        cell.locator(".cm-content").click()
        if typed:
            page.keyboard.press("ControlOrMeta+a")
            page.keyboard.insert_text(typed)
        page.keyboard.press("Shift+Enter")
        return cell

    run("import numpy")
    expect(run('check("entropy")')).to_contain_text("not attempted")
    run("def entropy(", ANSWER.format("log"))
    expect(run('check("entropy")')).to_contain_text("This is in nats")
    page.screenshot(path=tmp_path / "advice.png")
    run("def entropy(", ANSWER.format("log2"))
    expect(run('check("entropy")')).to_contain_text("4 of 4 visible checks pass")

    explorer = run("explore_coin(entropy)")
    picture = explorer.locator("img.widget-image")
    before = picture.screenshot()
    source = picture.get_attribute("src")
    explorer.locator(".noUi-base").click(position={"x": 20, "y": 2})
    expect(picture).not_to_have_attribute("src", source)
    assert picture.screenshot() != before
    page.screenshot(path=tmp_path / "explorer.png")
