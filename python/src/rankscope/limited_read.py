"""Reads text that has no checksum in a child process, within a cap on time and memory.

On damaged text, HDF5 may loop for ever, ask for gigabytes or crash, and Python cannot interrupt it.
"""

from __future__ import annotations

import faulthandler
import os
import pickle
import resource
import signal
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, cast

from h5py._objects import phil

Result = TypeVar("Result")

LEAST_SECONDS = 2
FILE_BYTES_A_SECOND = 10 << 20
LEAST_MEMORY = 256 << 20
MEMORY_A_FILE_BYTE = 20


def _limit(file_size: int) -> None:
    faulthandler.disable()
    limits = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_CPU: LEAST_SECONDS + file_size // FILE_BYTES_A_SECOND,
    }
    with suppress(OSError):  # only Linux tells
        held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        limits[resource.RLIMIT_AS] = held + LEAST_MEMORY + MEMORY_A_FILE_BYTE * file_size
    for kind, limit in limits.items():
        with suppress(ValueError):  # the user's own is lower
            resource.setrlimit(kind, (limit, limit))


def _answer(read: Callable[[], object], file_size: int) -> bytes:
    _limit(file_size)
    try:
        return pickle.dumps((read(), None))
    except Exception as error:
        return pickle.dumps((None, error))


def read_within_limits(read: Callable[[], Result], file_size: int) -> Result:
    """What `read` returns or raises; OSError if it passes the cap."""
    # With h5py's lock, no other thread is inside HDF5 or moves the file's position.
    with phil:
        reader, writer = os.pipe()
        with open(reader, "rb") as incoming:
            with open(writer, "wb") as outgoing, warnings.catch_warnings():
                warnings.simplefilter("ignore", DeprecationWarning)  # of forking with threads
                child = os.fork()
                if not child:
                    try:
                        outgoing.write(_answer(read, file_size))
                        outgoing.flush()
                    finally:
                        os._exit(0)
            try:
                result, error = pickle.load(incoming)
            except (EOFError, pickle.UnpicklingError):
                raise OSError("HDF5 cannot read its text within the time and memory due") from None
            finally:
                with suppress(ProcessLookupError, ChildProcessError):  # SIGCHLD may be ignored
                    os.kill(child, signal.SIGKILL)
                    os.waitpid(child, 0)
    if error is not None:
        raise error
    return cast(Result, result)
