"""JupyterLab, started by scripts/lab, and a real browser to look at it."""

import json
import os
import secrets
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

from cells import TIMEOUT

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")

# These options and settings keep the server and the page from contacting the internet.
SERVER_OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "apputils-extension/themes": {"adaptive-theme": True},
    # Otherwise only the visible cells are in the DOM.
    "notebook-extension/tracker": {"windowingMode": "none"},
}


@dataclass
class Lab:
    url: str
    token: str
    notebooks: Path


@contextmanager
def serve(jitpad: Path, folder: Path) -> Iterator[Lab]:
    """Starts JupyterLab with all its files in `folder`. It serves the notebooks that are put in `Lab.notebooks`."""
    token, notebooks = secrets.token_hex(), folder / "notebooks"
    notebooks.mkdir()
    for plugin, values in SETTINGS.items():
        file = folder / f"config/lab/user-settings/@jupyterlab/{plugin}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))
    environment = os.environ | {"JITPAD": str(jitpad), "JUPYTER_TOKEN": token, "JUPYTER_PATH": ""}
    environment |= {f"JUPYTER_{kind.upper()}_DIR": str(folder / kind) for kind in ("config", "data", "runtime")}
    command = [str(Path(__file__).parents[2] / "scripts" / "lab"), f"--ServerApp.root_dir={notebooks}", *SERVER_OPTIONS]
    with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + TIMEOUT
            # The server writes this page after the JSON file with its address, so that file is then complete.
            while not any(folder.glob("runtime/jpserver-*-open.html")):
                assert server.poll() is None and time.monotonic() < deadline, "JupyterLab did not start"
                time.sleep(0.1)
            [address] = folder.glob("runtime/jpserver-*.json")
            yield Lab(json.loads(address.read_text())["url"], token, notebooks)
        finally:
            server.terminate()


@contextmanager
def browse(lab: Lab, notebook: str, is_dark: bool = False, size: tuple[int, int] = (1280, 800)) -> Iterator[Page]:
    """Opens a notebook, and waits for its kernel."""
    expect.set_options(timeout=TIMEOUT * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])
        page = browser.new_page(
            color_scheme="dark" if is_dark else "light", viewport={"width": size[0], "height": size[1]}
        )
        page.set_default_timeout(TIMEOUT * 1000)
        page.goto(f"{lab.url}lab/tree/{notebook}?reset&token={lab.token}")
        expect(page.get_by_text("jitpad | Idle")).to_be_visible()
        expect(page.locator("#jupyterlab-splash")).to_have_count(0)
        yield page
        browser.close()
