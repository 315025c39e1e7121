from pathlib import Path

import nbclient
import nbformat


def test_the_notebook_plots_its_sweep_and_shows_a_report(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[2] / "examples/sweep.ipynb", as_version=4)
    nbformat.validate(notebook)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", [])]
    assert any("image/png" in data for data in shown)
    assert any(data.get("text/html", "").startswith("<iframe sandbox") for data in shown)
