"""The kernel behind a Jupyter server: through its API, and in JupyterLab in a real browser."""

import json
import uuid
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import nbformat
import pytest
import requests
import websocket
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import Locator, Page, expect

from cells import DOT, ENDLESS, TIMEOUT
from lab import CHROMIUM, Lab, browse, serve


@pytest.fixture(scope="module")
def lab(jitpad: Path, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Lab]:
    with serve(jitpad, tmp_path_factory.mktemp("lab")) as lab:
        yield lab


def test_a_remote_kernel(lab: Lab) -> None:
    authorization = {"Authorization": f"token {lab.token}"}

    def post(path: str, **body: str) -> requests.Response:
        response = requests.post(f"{lab.url}api/{path}", json=body, headers=authorization, timeout=TIMEOUT)
        response.raise_for_status()
        return response

    def execute(code: str) -> None:
        header = {"msg_id": uuid.uuid4().hex, "msg_type": "execute_request", "session": "test", "username": ""}
        header |= {"version": "5.3", "date": "2026-01-01T00:00:00Z"}
        message = {"channel": "shell", "header": header, "parent_header": {}, "metadata": {}, "content": {"code": code}}
        socket.send(json.dumps(message))

    def receive(kind: str) -> dict[str, object]:
        messages = map(json.loads, iter(socket.recv, ""))
        return next(message["content"] for message in messages if message["msg_type"] == kind)

    kernel = "kernels/" + post("kernels", name="jitpad").json()["id"]
    address = f"{lab.url.replace('http', 'ws', 1)}api/{kernel}/channels"
    with closing(websocket.create_connection(address, header=authorization, timeout=TIMEOUT)) as socket:
        execute(f"x = 5\n{ENDLESS}")
        assert receive("stream")["text"] == "42\n"
        post(f"{kernel}/interrupt")
        assert receive("execute_reply")["ename"] == "KeyboardInterrupt"
        execute("x + 1")
        assert receive("execute_result")["data"] == {"text/plain": "6"}
    post(f"{kernel}/restart")
    with closing(websocket.create_connection(address, header=authorization, timeout=TIMEOUT)) as socket:
        execute("x")
        assert receive("execute_reply")["ename"] == "NameError"


def run(page: Page, index: int) -> Locator:
    """Runs a cell, and returns its output area."""
    cell = page.locator(".jp-CodeCell").nth(index)
    cell.locator(".cm-content").click()
    page.keyboard.press("Control+Enter")
    return cell.locator(".jp-OutputArea")


def write_notebook(lab: Lab, name: str, cells: list[str]) -> str:
    kernelspec = {"name": "jitpad", "display_name": "jitpad"}
    notebook = new_notebook(cells=list(map(new_code_cell, cells)), metadata={"kernelspec": kernelspec})
    nbformat.write(notebook, lab.notebooks / name)
    return name


needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH, and CHROMIUM does not name it")


@needs_chromium
def test_in_a_browser(lab: Lab) -> None:
    hostile = "<img src=x onerror=document.title='broken'>"
    cells = [
        f"import numpy as np\n{DOT}\n\nv = np.ones(1000)\ndot(v, v)",
        ":passes dot --diff",
        "import matplotlib.pyplot as plt\nplt.plot(v.cumsum())",
        ENDLESS,
        f'text = "{hostile}"\n:vars',
    ]
    with browse(lab, write_notebook(lab, "test.ipynb", cells)) as page:
        expect(run(page, 0)).to_contain_text("np.float64(1000.0)")

        ssa = run(page, 1).locator("details", has=page.get_by_text("ssa", exact=True)).first
        removed = ssa.get_by_text("set_local").first
        expect(removed).to_be_attached()
        expect(removed).to_be_hidden()
        ssa.locator("summary").click()
        expect(removed).to_be_visible()
        expect(ssa).to_contain_text("s += a[i] * b[i]")

        expect(run(page, 2).locator("img")).to_have_js_property("naturalWidth", 640)

        endless = run(page, 3)
        expect(endless).to_contain_text("42")
        page.get_by_role("button", name="Interrupt the kernel").click()
        expect(endless).to_contain_text("KeyboardInterrupt")

        variables = run(page, 4)
        expect(variables).to_contain_text(hostile)
        expect(variables).to_contain_text("shape (1000,)")
        expect(variables.locator("img")).to_have_count(0)


def is_within_page(output: Locator) -> bool:
    return output.evaluate(
        "area => [...area.querySelectorAll('.jp-OutputArea-output')].every(it => it.scrollWidth <= it.clientWidth)"
    )


@needs_chromium
def test_the_views_of_the_compiler(lab: Lab) -> None:
    cells = [
        f"import numpy as np\n{DOT}\n\nv = np.ones(1000)\ndot(v, v)",
        ":passes dot --llvm --diff",
        ":print-after llvm:licm --diff\ndot(v, v)\n:print-after off",
        ":pipeline --llvm",
        ":ir dot --dominators --loops --liveness --ranges",
        ":ir dot asm",
        ":cfg dot",
        ":cfg dot --loops --ranges",
        ":cfg dot clif",
        ":cfg dot llvm",
    ]
    with browse(lab, write_notebook(lab, "views.ipynb", cells), is_dark=True) as page:
        expect(run(page, 0)).to_contain_text("np.float64(1000.0)")

        passes = run(page, 1)
        vectorizer = passes.locator("details details", has=page.get_by_text("loop-vectorize", exact=True))
        added = vectorizer.get_by_text("vector.body").first
        expect(added).to_be_attached()
        expect(added).to_be_hidden()
        vectorizer.locator("summary").click()
        expect(added).to_be_visible()
        expect(vectorizer).to_contain_text("s += a[i] * b[i]")
        assert is_within_page(passes)

        texts = ["IR after licm (llvm-simplify", "instcombine#2", "immediate dominator", "s += a[i] * b[i]"]
        for index, text in enumerate(texts, 2):
            output = run(page, index)
            expect(output).to_contain_text(text)
            assert is_within_page(output)

        for index, text in enumerate(["guard", "depth 2", "brif", "vector.body"], 6):
            graph = run(page, index).get_by_role("img")
            expect(graph).to_contain_text(text)
            assert graph.evaluate("svg => parseFloat(svg.style.fontSize) * svg.getScreenCTM().a") >= 10
            assert graph.locator("..").evaluate("box => box.scrollWidth <= box.clientWidth")


@needs_chromium
def test_the_views_of_measurements(lab: Lab) -> None:
    views = {
        ":profile [dot(v, v) for _ in range(100)][0]": "s += a[i] * b[i]",
        ":compare cranelift vs llvm dot(v, v)": "the answers agree exactly",
        ":edit dot": "typed function dot",
        ":check\nprint('<b>', np.ma)": "print('<b>', np.ma)",
    }
    cells = [f"import numpy as np\n{DOT}\n\nv = np.ones(1_000_000)\ndot(v, v)", *views]
    with browse(lab, write_notebook(lab, "measurements.ipynb", cells)) as page:
        expect(run(page, 0)).to_contain_text("np.float64(1000000.0)")
        for index, text in enumerate(views.values(), 1):
            output = run(page, index)
            expect(output).to_contain_text(text)
            assert is_within_page(output)
