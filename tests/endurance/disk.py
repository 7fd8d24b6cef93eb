"""A bad disk, put under the product from outside by wrapping the calls that it makes."""

import errno
import io
import os
import random
import signal
import threading
from pathlib import Path


class BadDisk:
    """A folder is full while a file of its name exists in `flags`, for every process at once.

    Links fail, or are made and reported as failed, at random. Once `doom` is called, the process
    is killed within its next few disk operations, which is where a kill can do most harm.
    """

    def __init__(self, seed, folders, flags, note):
        self._rng, self._note = random.Random(seed), note
        self._folders = {str(folder): flags / name for name, folder in folders.items()}
        self._link, self._open, self._replace = os.link, Path.open, os.replace
        self._lock, self._fuse = threading.Lock(), None
        self.link_faults = 0.06

    def install(self):
        disk = self

        def open_(path, mode="r", *args, **kwargs):
            file = disk._open(path, mode, *args, **kwargs)
            return file if "r" in mode or not disk._flag(path) else _File(file, path, disk)

        def replace(path, target):
            disk.step()
            disk._replace(path, target)
            return target

        os.link, Path.open, Path.replace = self.link, open_, replace

    def doom(self):
        self._fuse = self._rng.randint(1, 12)

    def step(self):
        with self._lock:
            if self._fuse is not None:
                self._fuse -= 1
                if self._fuse <= 0:
                    os.kill(os.getpid(), signal.SIGKILL)

    def is_full(self, path):
        if full := self._flag(path).exists():
            self._note("fault", kind="write to a full disk")
        return full

    def link(self, source, target):
        self.step()
        luck = self._rng.random() / self.link_faults
        if luck < 0.5:
            self._note("fault", kind="failed link")
            raise OSError(self._rng.choice([errno.EIO, errno.EPERM]), "injected")
        self._link(source, target)
        self.step()
        if luck < 1:
            self._note("fault", kind="falsely failed link")
            raise OSError(errno.EEXIST, "injected")  # as after NFS has sent the request twice

    def _flag(self, path):
        name = str(path)
        return next((flag for top, flag in self._folders.items() if name.startswith(top)), None)


class _File(io.IOBase):
    """On a full disk, or at a kill, half of a write gets through."""

    def __init__(self, file, path, disk):
        self._file, self._path, self._disk = file, path, disk
        self.fileno, self.tell, self.truncate = file.fileno, file.tell, file.truncate

    def write(self, data):
        half = self._file.write(data[: len(data) // 2])
        self._disk.step()
        if self._disk.is_full(self._path):
            raise OSError(errno.ENOSPC, "No space left on device")
        return half + self._file.write(data[half:])

    def close(self):
        self._file.close()
