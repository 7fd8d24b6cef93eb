"""`attach`."""

import uuid
from typing import Any

from .. import _app
from .._asking.cluster import dask
from .._core.errors import UsageError


def attach(client: Any) -> None:
    """Bring the questions of a Dask cluster's workers to this process, those that join later too.

        hitl.attach(Client("tcp://scheduler:8786"))

    Args:
        client: a synchronous `distributed.Client`. Its workers need hitl-jupyter installed, and no
            log folder or credentials.

    Returns:
        None, once the workers that are there have been told.

    Raises:
        UsageError: Dask is not installed, or `client` is no such client.
    """
    try:
        import distributed
    except ImportError:
        raise UsageError('attach() needs Dask: pip install "dask[distributed]"') from None
    if not isinstance(client, distributed.Client) or client.asynchronous:
        raise UsageError(f"attach() takes a synchronous distributed.Client, not {client!r}.")
    app, topic = _app.current(), f"hitl-{uuid.uuid4().hex}"

    class Plugin(distributed.WorkerPlugin):  # type: ignore[misc]
        def setup(self, worker: Any) -> None:
            _in_worker(worker, topic)

    app.dask_topics.add(topic)
    dask.serve(client, topic, app.asker.submit)
    client.register_plugin(Plugin(), name="hitl")


def _in_worker(worker: Any, topic: str) -> None:
    app = _app.current()
    # A worker inside the notebook's own process asks as any thread of it does.
    if topic not in app.dask_topics:
        app.asker.dask_connection = lambda: dask.DaskConnection(worker, topic)
