"""The profiles in and below a directory that anyone may be changing meanwhile.

Everything is opened relative to a directory that is open already, so no link can lead out.
"""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ..errors import ProfileError

DEEPEST = 32
NO_LINKS = "is a symbolic link, and those are not followed here"


class Directory(NamedTuple):
    path: str
    descriptor: int  # open until the next directory is asked for
    is_shared: bool  # anyone may write to it, or to one that was walked above it
    profiles: list[os.DirEntry[str]]


Refusal = Callable[[str, str], None]  # takes a directory that cannot be read, and the reason


def directories(top: str, refuse: Refusal) -> Iterator[Directory]:
    descriptor = os.open(top, os.O_RDONLY | os.O_DIRECTORY)
    yield from _walk(top, descriptor, False, 0, refuse)


def _walk(
    path: str, descriptor: int, is_shared: bool, depth: int, refuse: Refusal
) -> Iterator[Directory]:
    try:
        is_shared = is_shared or bool(os.fstat(descriptor).st_mode & stat.S_IWOTH)
        inner, profiles = [], []
        try:
            with os.scandir(descriptor) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        inner.append(entry.name)
                    elif entry.name.endswith((".h5", ".H5")):
                        profiles.append(entry)
        except OSError as error:
            refuse(path, str(error.strerror))
            return
        yield Directory(path, descriptor, is_shared, profiles)
        for name in sorted(name for name in inner if not name.startswith(".")):
            below = os.path.join(path, name)
            if depth == DEEPEST:
                refuse(below, f"it is more than {DEEPEST} directories deep")
                continue
            try:
                flags = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
                opened = os.open(name, flags, dir_fd=descriptor)
            except OSError as error:
                refuse(below, str(error.strerror))
                continue
            yield from _walk(below, opened, is_shared, depth + 1, refuse)
    finally:
        os.close(descriptor)


@contextmanager
def opened(
    path: str, directory: int | None, *, follow: bool
) -> Iterator[tuple[int, os.stat_result]]:
    """A regular file, by its last name if its directory is given. It never waits for a pipe."""
    name = path if directory is None else os.path.basename(path)
    kind = stat.S_IFMT(os.stat(name, dir_fd=directory, follow_symlinks=follow).st_mode)
    if kind != stat.S_IFREG:
        raise ProfileError(
            f"{path} {NO_LINKS if kind == stat.S_IFLNK else 'is not a regular file'}"
        )
    flags = os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY | (0 if follow else os.O_NOFOLLOW)
    descriptor = os.open(name, flags, dir_fd=directory)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EAGAIN, "it was replaced meanwhile")
        yield descriptor, status
    finally:
        os.close(descriptor)
