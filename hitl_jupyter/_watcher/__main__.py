"""A watcher's process, which a run starts. It is given its folder, and its settings as input."""

import json
import os
import signal
import sys
from pathlib import Path


def main() -> None:
    if sys.platform != "win32":  # until it can deal with it, by telling of the runs that it ends
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    os.umask(0o077)
    folder, needs = Path(sys.argv[1]), json.load(sys.stdin)
    from .._runs.folders import WatcherFolder

    # Leave the run's family, so that nothing waits for this process or ends it with the run.
    if sys.platform != "win32" and (child := os.fork()):
        WatcherFolder(folder).note_starting(child)
        os._exit(0)
    from .watcher import serve

    serve(folder, needs)


main()
