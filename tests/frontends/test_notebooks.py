"""Every jitpad notebook runs, and is saved with the outputs of such a run."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from cells import PATIENCE

FOLDER = Path(__file__).parents[2] / "notebooks"
NOTEBOOKS = [
    path
    for path in sorted(FOLDER.glob("*.ipynb"))
    if nbformat.read(path, as_version=4).metadata.kernelspec.name == "jitpad"
]


def values(notebook: nbformat.NotebookNode) -> list[str]:
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [output.data["text/plain"] for output in outputs if output.output_type == "execute_result"]


def test_the_tour_is_among_them() -> None:
    assert FOLDER / "tour.ipynb" in NOTEBOOKS


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
@pytest.mark.usefixtures("kernelspec")
def test_notebook(path: Path) -> None:
    saved = nbformat.read(path, as_version=4)
    assert all(cell.execution_count for cell in saved.cells if cell.cell_type == "code")
    client = NotebookClient(nbformat.read(path, as_version=4), timeout=PATIENCE)
    fresh = client.execute(cwd=path.parent)
    nbformat.validate(fresh)
    assert values(fresh) == values(saved)
