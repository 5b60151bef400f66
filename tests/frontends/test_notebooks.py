"""Checks that every example notebook runs, and that its saved outputs are current."""

from pathlib import Path

import nbformat
import papermill
import pytest
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from nbformat.v4 import new_code_cell, new_notebook

from cells import TIMEOUT

FOLDER = Path(__file__).parents[2] / "notebooks"
NEED_PACKAGE = ("start", "dask", "python_pass")
NOTEBOOKS = [
    path
    for path in sorted(FOLDER.glob("*.ipynb"))
    if nbformat.read(path, as_version=4).metadata.kernelspec.name == "jitpad" and path.stem not in NEED_PACKAGE
]


def values(notebook: nbformat.NotebookNode) -> list[str]:
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    results = [output.data["text/plain"] for output in outputs if output.output_type == "execute_result"]
    return results + [output.ename for output in outputs if output.output_type == "error"]


def test_none_is_missed() -> None:
    assert {path.stem for path in NOTEBOOKS} >= {"tour", "passes", "llvm", "targets", "matmul", "races", "tuning"}


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
@pytest.mark.usefixtures("kernelspec")
def test_notebook(path: Path) -> None:
    saved = nbformat.read(path, as_version=4)
    assert all(cell.execution_count for cell in saved.cells if cell.cell_type == "code")
    client = NotebookClient(nbformat.read(path, as_version=4), timeout=TIMEOUT)
    fresh = client.execute(cwd=path.parent)
    nbformat.validate(fresh)
    assert values(fresh) == values(saved)
    for cell in fresh.cells:
        shown = "".join(output.get("data", {}).get("text/plain", "") for output in cell.get("outputs", []))
        # What the prose says of a cell's output is listed in its metadata.
        assert all(text in shown for text in cell.metadata.get("shows", [])), cell.source


def test_the_outputs_survive_nbconvert() -> None:
    page, _ = HTMLExporter().from_filename(str(FOLDER / "tour.ipynb"))
    for part in ["changed nothing", "<details>", "<b>ssa   ", "<svg", "data:image/png"]:
        assert part in page[page.index("<body") :]


@pytest.mark.usefixtures("kernelspec")
def test_papermill_sets_parameters(tmp_path: Path) -> None:
    cells = [new_code_cell("n = 1", metadata={"tags": ["parameters"]}), new_code_cell("[name] * n, sum(weights)")]
    kernelspec = {"name": "jitpad", "display_name": "jitpad", "language": "python"}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernelspec}), tmp_path / "in.ipynb")
    parameters = {"n": 2, "name": "é", "weights": [0.5, 2.0]}
    done = papermill.execute_notebook(tmp_path / "in.ipynb", tmp_path / "out.ipynb", parameters, progress_bar=False)
    assert values(done) == ["(['é', 'é'], 2.5)"]
