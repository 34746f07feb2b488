"""What a site needs of a profile: its root attributes, as "meta", and a few small tables.

The writer leaves them as JSON after the HDF5 data (docs/file-format.md). A table is a list of rows,
the first of which names the columns. None of it is to be trusted: runs.py checks it.
"""

from __future__ import annotations

import json
import os
import struct
from typing import TYPE_CHECKING, Any

from ..checksums import CheckedFile
from ..errors import ProfileError
from ..recognition import HDF5_MAGIC, explain_by_start

if TYPE_CHECKING:
    from ..limited_read import LimitedReader

Digest = dict[str, Any]

MARK = b"\x89RSDIG\0\n"
END = struct.Struct("<Q8s")  # the JSON's length, and the mark
LONGEST = 4 << 20  # enough for 50,000 nodes
LARGEST_FILE = 1 << 38  # its checksums take 64 MB
CHECKED_START = 1 << 20  # all of most profiles
SIZE_ALLOWED_FOR = 10 << 20  # HDF5 gets no more time or memory for a larger file


def _read(file: CheckedFile, start: int, length: int) -> bytearray:
    data = bytearray(length)
    file.seek(start)
    file.readinto(data)
    return data


def _stored(file: CheckedFile) -> Digest | None:
    end = file.covered - END.size
    length, mark = END.unpack(_read(file, end, END.size)) if end > 0 else (0, b"")
    if mark != MARK:
        return None
    if length > min(end, LONGEST):
        raise ValueError(f"it claims a digest of {length:,} bytes")
    _read(file, 0, min(end, CHECKED_START))
    digest: Digest = json.loads(_read(file, end - length, length))
    return digest


class Digests:
    """Reads one file after another. It is to be closed."""

    def __init__(self) -> None:
        self._hdf5: LimitedReader[Digest] | None = None

    def _undigested(self, descriptor: int, size: int) -> Digest:
        from ..limited_read import LimitedReader
        from .undigested import read_with_hdf5

        self._hdf5 = self._hdf5 or LimitedReader(read_with_hdf5)
        return self._hdf5(min(size, SIZE_ALLOWED_FOR), descriptor)

    def read(self, path: str, descriptor: int, size: int) -> Digest:
        """Of an open file. Raises ProfileError, with the cause."""
        if size > LARGEST_FILE:
            raise ProfileError(f"{path} is too large for a profile, with {size:,} bytes")
        start = os.pread(descriptor, len(HDF5_MAGIC), 0)
        try:
            if start != HDF5_MAGIC:
                raise ValueError("it is no HDF5 file")
            with CheckedFile(os.dup(descriptor)) as file:
                digest = _stored(file)
            return self._undigested(descriptor, size) if digest is None else digest
        except Exception as error:  # a hostile file can make HDF5 and JSON raise nearly anything
            if isinstance(error, OSError) and error.errno:
                raise
            raise explain_by_start(path, start, size, error) from error

    def close(self) -> None:
        if self._hdf5:
            self._hdf5.close()
