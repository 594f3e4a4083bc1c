"""The notebooks, and what the lab shows in one."""

import pytest

from tests.commands import ROOT

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("file", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda file: file.stem)
def test_a_notebook_runs_and_is_committed_with_its_outputs(file, tmp_path, monkeypatch):
    import nbclient
    import nbformat

    monkeypatch.delenv("MPLBACKEND")
    committed, notebook = (nbformat.read(file, 4) for _ in range(2))
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    kinds = [
        [
            {kind for output in cell.get("outputs", []) for kind in output.get("data", [output.get("name")])}
            - {"stderr"}
            for cell in one.cells
        ]
        for one in (committed, notebook)
    ]
    assert kinds[0] == kinds[1] and any(
        "image/svg+xml" in shown or "image/png" in shown for shown in kinds[0]
    )


def test_training_shows_its_progress_in_one_place_in_a_notebook(tmp_path):
    import nbclient
    from nbformat.v4 import new_code_cell, new_notebook

    from tests.commands import TINY

    notebook = new_notebook(
        cells=[new_code_cell(f"from training.train import train\nresult = train({TINY!r})")]
    )
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    (shown,) = [output for output in notebook.cells[0].outputs if output.get("name") != "stderr"]
    assert "100%" in shown.data["text/plain"] and "against heuristic" in shown.data["text/plain"]


def test_the_human_render_mode_keeps_one_picture_in_a_notebook():
    import nbclient
    from nbformat.v4 import new_code_cell, new_notebook

    code = "import uno_env\nenv = uno_env.env('your_call', render_mode='human')\nenv.reset()\nenv.step(0)"
    notebook = new_notebook(cells=[new_code_cell(code)])
    nbclient.NotebookClient(notebook).execute()
    (shown,) = [output for output in notebook.cells[0].outputs if output.get("name") != "stderr"]
    assert ">hand<" in shown.data["image/svg+xml"]
