"""Brings the index up to date with a directory.

Files are read outside any transaction, and stored in batches. Storing a file twice changes nothing,
so an update may be killed at any time, or run beside another.
"""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing
from itertools import chain

from ..errors import ProfileError
from ..recognition import UPGRADE
from ..text import printable
from . import walk
from .digest import Digests
from .runs import read_run
from .store import File, store

BATCH = 1000  # files
BATCH_HOSTS = 200_000
SUMMED_BITS = (1 << 36) - 1  # so that SQLite's sum does not overflow


def _stored_name(name: str) -> str:
    return name if name.isprintable() else printable(name)


def _signature(entry: os.DirEntry[str]) -> int | None:
    """Nobody can set the time of the last change, which a new owner or mode also moves."""
    try:
        status = entry.stat(follow_symlinks=False)
    except OSError:
        return None
    return hash((status.st_ino, status.st_size, status.st_ctime_ns))


def _fingerprints(database: sqlite3.Connection) -> dict[str, int]:
    """Of each directory's files. A query for each would take longer than the walk."""
    query = """SELECT directory, group_concat(name, '/'), count(signature), sum(signature & ?)
        FROM files GROUP BY 1"""
    return {row[0]: hash(row[1:]) for row in database.execute(query, [SUMMED_BITS])}


def _fingerprint(signatures: dict[str, int | None]) -> int | None:
    bits = [each & SUMMED_BITS for each in signatures.values() if each is not None]
    whole = "/".join(sorted(signatures)), len(bits), sum(bits)
    return hash(whole) if len(bits) == len(signatures) else None


def _is_gone(path: str) -> bool:
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, (FileNotFoundError, NotADirectoryError))
    return False


def _read(digests: Digests, directory: walk.Directory, name: str, signature: int | None) -> File:
    path = os.path.join(directory.path, name)
    file = File(_stored_name(directory.path), _stored_name(name), signature)
    try:
        with walk.opened(path, directory.descriptor, follow=False) as (descriptor, status):
            run = read_run(digests, path, descriptor, status)
            return file._replace(uid=status.st_uid, run=run)
    except ProfileError as error:
        # A later release may read what this one cannot.
        is_lasting = UPGRADE not in str(error)
        return file._replace(signature=signature if is_lasting else None, problem=printable(error))
    except FileNotFoundError:
        return file._replace(is_gone=True)
    except OSError as error:
        return file._replace(signature=None, problem=printable(f"{path}: {error.strerror}"))


def _changes(
    database: sqlite3.Connection, digests: Digests, top: str, skip: Callable[[str], None]
) -> Iterator[File]:
    def known_in(directory: str) -> dict[str, int | None]:
        query = "SELECT name, signature FROM files WHERE directory = ?"
        return dict(database.execute(query, [directory]).fetchall())

    def refuse(path: str, reason: str) -> None:
        skip(f"{path}: {reason} (skipped)")
        unread.append(_stored_name(path) + "/")

    start = os.path.join(_stored_name(top), "")
    listed = _fingerprints(database)
    # Those outside are of another directory with the same index, or of this one before it moved.
    unseen = {path for path in listed if f"{path}/".startswith(start) or _is_gone(path)}
    unread: list[str] = []
    empty = _fingerprint({})
    for directory in walk.directories(top, refuse):
        place = _stored_name(directory.path)
        unseen.discard(place)
        signatures = {entry.name: _signature(entry) for entry in directory.profiles}
        if _fingerprint(signatures) == listed.get(place, empty):
            continue
        known = known_in(place)
        for name, signature in signatures.items():
            if known.pop(_stored_name(name), None) != signature or signature is None:
                yield _read(digests, directory, name, signature)
        # Another update may have added one that came after our listing.
        for name in known:
            if not os.path.lexists(os.path.join(directory.path, name)):
                yield File(place, name, is_gone=True)
    for place in unseen:
        if not f"{place}/".startswith(tuple(unread)):
            yield from (File(place, name, is_gone=True) for name in known_in(place))


def _store_all(
    database: sqlite3.Connection,
    transaction: Callable[[], AbstractContextManager[object]],
    changes: Iterator[File],
    skip: Callable[[str], None],
) -> int:
    first = next(changes, None)
    if first is None:
        return 0
    from ..progress_bar import progress

    batch: list[File] = []
    read = hosts = 0
    for file in chain(progress(chain([first], changes), "indexing"), [None]):
        if file is not None:
            batch.append(file)
            if file.problem:
                skip(f"{file.problem} (skipped)")
            if file.run:
                read += 1
                hosts += len(file.run.hosts) + len(file.run.late_hosts)
        if file is None or len(batch) >= BATCH or hosts >= BATCH_HOSTS:
            with transaction():
                store(database, batch)
            batch, hosts = [], 0
    return read


def update(
    database: sqlite3.Connection,
    transaction: Callable[[], AbstractContextManager[object]],
    directory: str,
    skip: Callable[[str], None],
) -> int:
    top = os.path.realpath(os.path.expanduser(directory))
    with closing(Digests()) as digests:
        return _store_all(database, transaction, _changes(database, digests, top, skip), skip)
