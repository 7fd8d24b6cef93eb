import sys

import pytest
from support.lab import Notebook


@pytest.fixture
def open_notebook(lab, pages):
    """Writes a notebook of these cells, and opens it."""
    notebooks = []

    def open_(*cells, app="lab/tree", python=sys.executable):
        server = lab(python)
        name = server.write("work.ipynb", *cells)
        notebooks.append(Notebook(pages.new_page(), server.url(name, app)))
        return notebooks[-1]

    yield open_
    assert [error for notebook in notebooks for error in notebook.errors] == []
