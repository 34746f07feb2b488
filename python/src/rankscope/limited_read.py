"""Reads text that has no checksum in a child process, within a cap on time and memory.

On damaged text, HDF5 may loop for ever, ask for gigabytes or crash, and Python cannot interrupt it.
"""

from __future__ import annotations

import faulthandler
import os
import pickle
import resource
import signal
import socket
import time
import warnings
from array import array
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Generic, TypeVar, cast

from h5py._objects import phil

Result = TypeVar("Result")

LEAST_SECONDS = 2
FILE_BYTES_A_SECOND = 10 << 20
LEAST_MEMORY = 256 << 20
MEMORY_A_FILE_BYTE = 20


def _limit(file_size: int) -> None:
    seconds = round(time.process_time()) + LEAST_SECONDS + file_size // FILE_BYTES_A_SECOND
    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: seconds}
    with suppress(OSError):  # only Linux tells
        held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        limits[resource.RLIMIT_AS] = held + LEAST_MEMORY + MEMORY_A_FILE_BYTE * file_size
    for kind, limit in limits.items():
        with suppress(ValueError):  # the user's own is lower
            resource.setrlimit(kind, (limit, resource.getrlimit(kind)[1]))


def _serve(read: Callable[..., object], parent: socket.socket) -> None:
    faulthandler.disable()
    signal.signal(signal.SIGXCPU, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGXCPU])
    while True:
        file_size, descriptors, *_ = socket.recv_fds(parent, 32, 1)
        if not file_size:
            return
        _limit(int(file_size))
        try:
            answer = pickle.dumps((read(*descriptors), None))
        except Exception as error:
            answer = pickle.dumps((None, error))
        for descriptor in descriptors:
            os.close(descriptor)
        parent.sendall(answer)


class LimitedReader(Generic[Result]):
    """A fork takes longer than reading a profile, so one child serves until a read fails."""

    def __init__(self, read: Callable[..., Result]) -> None:
        self._read = read
        self._child: tuple[int, socket.socket] | None = None

    def _start(self) -> tuple[int, socket.socket]:
        ours, theirs = socket.socketpair()
        with theirs, warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # of forking with threads
            child = os.fork()
            if not child:
                try:
                    ours.close()
                    _serve(self._read, theirs)
                finally:
                    os._exit(0)
        return child, ours

    def _ask(self, file_size: int, descriptors: tuple[int, ...]) -> Result:
        self._child = _, link = self._child or self._start()
        try:
            rights = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array("i", [d])) for d in descriptors]
            link.sendmsg([b"%d" % file_size], rights)
            with link.makefile("rb") as incoming:
                result, error = pickle.load(incoming)
        except (EOFError, ConnectionError, pickle.UnpicklingError):
            error = OSError("HDF5 cannot read its text within the time and memory due")
        if error is not None:
            self.close()
            raise error
        return cast(Result, result)

    def __call__(self, file_size: int, *descriptors: int) -> Result:
        """What `read` returns or raises, given the descriptor if there is one; OSError if it passes
        the cap."""
        # With h5py's lock, no other thread is inside HDF5 or moves the file's position.
        with phil:
            if self._child:
                with suppress(Exception):  # an earlier file may have harmed that child
                    return self._ask(file_size, descriptors)
            return self._ask(file_size, descriptors)

    def close(self) -> None:
        if self._child:
            (child, link), self._child = self._child, None
            with link, suppress(ProcessLookupError, ChildProcessError):  # SIGCHLD may be ignored
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def read_within_limits(read: Callable[[], Result], file_size: int) -> Result:
    with closing(LimitedReader(read)) as reader:
        return reader(file_size)
