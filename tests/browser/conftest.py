import sys

import pytest
from support.lab import Notebook, Server


@pytest.fixture
def pages(browser):
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    yield context
    context.close()


@pytest.fixture
def open_notebook(pages, run, project, tmp_path_factory):
    """Writes a notebook of these cells, and opens it in a server started for this test."""
    servers, notebooks = [], []

    def open_(*cells, app="lab/tree", python=sys.executable):
        servers.append(server := Server(run, project, tmp_path_factory.mktemp("j"), python))
        name = server.write("work.ipynb", *cells)
        notebooks.append(Notebook(pages.new_page(), server.url(name, app)))
        return notebooks[-1]

    yield open_
    for server in servers:
        server.close()
    assert [error for notebook in notebooks for error in notebook.errors] == []
