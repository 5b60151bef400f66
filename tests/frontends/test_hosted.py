"""The kernel of the Python package, which has to be installed in the Python that runs the tests."""

import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from cells import DOT, TIMEOUT
from lab import CHROMIUM, browse, serve
from test_lab import run
from test_notebooks import FOLDER, NEED_PACKAGE, values

PACKAGE = Path(sys.executable).with_name("jitpad")
ENDLESS = "print(6 * 7)\nn = 0\nwhile True:\n    n += 1"


@pytest.fixture
def kernelspec(tmp_path, monkeypatch):
    subprocess.run([PACKAGE, "kernel", "install", "--prefix", tmp_path], check=True)
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "share" / "jupyter"))


def test_commands_and_magics_share_a_cell(kernel):
    kernel.run(f"import numpy as np\n{DOT}\nv = np.ones(3)\ndot(v, v)")
    answer = kernel.run('%precision 2\ntext = """\n:not a command"""\n:ir dot\n:target cuda\nfloat(dot(v, v))')
    assert answer.value() == "3.00" and "typed function dot" in answer.displayed("text/plain")
    assert "s += a[i] * b[i]" in re.sub("<.*?>", "", answer.displayed("text/html"))
    assert kernel.run(":targte").reply["ename"] == "UsageError"


@pytest.mark.parametrize("magic", ["", "%%time\n"])
def test_a_cells_loop_goes_native(kernel, magic):
    # CPython would take minutes.
    kernel.run(f"{magic}total = 0\nfor i in range(4_000_000_000):\n    total += i & 1")
    assert kernel.run("total, i").value() == "(2000000000, 3999999999)"


def test_a_timed_loop_goes_native(kernel):
    cell = "%%timeit -n 1 -r 1\ntotal = 0\nfor i in range(4_000_000_000):\n    total += i & 1\nprint(total)"
    assert kernel.run(cell).printed().startswith("2000000000\n")


def test_timed_code_keeps_its_line_numbers(kernel):
    cell = "%%timeit -n 1 -r 1\nimport sys\nfor i in range(1):\n    print(sys._getframe().f_lineno)"
    assert kernel.run(cell).printed().startswith("3\n")


def test_the_kernels_own_threads_are_no_company(kernel):
    # A large message makes pyzmq start another thread.
    kernel.run("display('x' * 1_000_000)")
    assert kernel.run("from jitpad._auto.company import company\ncompany()").value() == "Company.Alone"


def test_a_commands_words_are_completed(kernel):
    reply = kernel.answer(kernel.client.complete(":print-af")).reply
    assert [":print-af"[: reply["cursor_start"]] + it for it in reply["matches"]] == [":print-after"]


def test_the_extension_can_be_unloaded(kernel):
    kernel.run("%unload_ext jitpad")
    assert kernel.run(":vars").reply["ename"] == "SyntaxError"
    assert "cpu" in kernel.run("%load_ext jitpad\n%jitpad target").printed()


@pytest.mark.parametrize("name", [*NEED_PACKAGE, "tour", "passes", "targets", "matmul", "races"])
@pytest.mark.usefixtures("kernelspec")
def test_notebook(name):
    saved = nbformat.read(FOLDER / f"{name}.ipynb", as_version=4)
    fresh = NotebookClient(nbformat.read(FOLDER / f"{name}.ipynb", as_version=4), timeout=TIMEOUT).execute(cwd=FOLDER)
    # The other notebooks were saved by the standalone kernel, which displays some values differently.
    assert name not in NEED_PACKAGE or values(fresh) == values(saved)


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH, and CHROMIUM does not name it")
def test_in_a_browser(tmp_path):
    cells = [
        f"import numpy as np\n{DOT}\n\nv = np.ones(1000)\ndot(v, v)",
        ":passes dot --diff",
        "import matplotlib.pyplot as plt\nplt.figure(figsize=(4, 3))\nplt.hexbin(v.cumsum(), v.cumsum() % 7);",
        "import ipywidgets\nipywidgets.interact(lambda twice: dot(v, v) * (1 + twice), twice=False);",
        ENDLESS,
        "n > 0",
    ]
    kernelspec = {"name": "jitpad", "display_name": "jitpad"}
    notebook = new_notebook(cells=list(map(new_code_cell, cells)), metadata={"kernelspec": kernelspec})
    with serve(PACKAGE, tmp_path) as lab:
        nbformat.write(notebook, lab.notebooks / "test.ipynb")
        with browse(lab, "test.ipynb") as page:
            expect(run(page, 0)).to_contain_text("np.float64(1000.0)")
            expect(run(page, 1).locator("details").first).to_be_visible()

            figure = run(page, 2).locator("img")
            expect(figure).to_have_js_property("complete", True)
            assert figure.evaluate("it => it.naturalWidth") > 300

            widget = run(page, 3).first
            expect(widget).to_contain_text("1000.0")
            widget.get_by_role("checkbox").check()
            expect(widget).to_contain_text("2000.0")

            endless = run(page, 4)
            expect(endless).to_contain_text("42")
            page.wait_for_timeout(1000)
            page.get_by_role("button", name="Interrupt the kernel").click()
            expect(endless).to_contain_text("KeyboardInterrupt")
            expect(run(page, 5)).to_contain_text("True")


def test_llvms_passes_and_the_analyses(kernel):
    kernel.run(f"import numpy as np\n{DOT}\nv = np.ones(3)\ndot(v, v)")
    for cell, wanted in [
        (":passes dot --llvm", "loop-vectorize"),
        (":print-after loop-vectorize --diff\ndot(v, v)\n:print-after off", "+vector.body"),
        (":pipeline remove loop-vectorize\n:loops dot", "not vectorised"),
        (":cfg dot --loops", "depth 2"),
    ]:
        assert wanted in kernel.run(cell).displayed("text/plain")
