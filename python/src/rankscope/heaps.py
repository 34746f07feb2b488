"""Keeps HDF5 from reading damaged text.

HDF5 stores strings in global heaps, the one part of a profile that has no checksum. Zeros there,
as a failed disk or copy leaves them, make the library loop for ever or cut a name short.
"""

from __future__ import annotations

import io
import os
import struct
from pathlib import Path
from typing import Any

SIGNATURE = b"GCOL\x01"
SMALLEST_HEAP = 4096
HEAP = struct.Struct("<8xQ")  # its size
OBJECT = struct.Struct("<H6xQ")  # its number, 0 for the free space at the end; its size


def _is_sound(descriptor: int, address: int) -> bool:
    (size,) = HEAP.unpack(os.pread(descriptor, HEAP.size, address).ljust(HEAP.size, b"\xff"))
    if address + size > os.fstat(descriptor).st_size:
        return False
    heap, position = os.pread(descriptor, size, address), HEAP.size
    while position + OBJECT.size <= size:
        number, length = OBJECT.unpack_from(heap, position)
        if number == 0:
            return bool(position + length == size)
        position += OBJECT.size
        if position + length > size or heap.find(0, position, position + length) >= 0:
            return False
        position += -(-length // 8) * 8
    return True


class CheckedFile(io.FileIO):
    """A file for h5py. A damaged heap is read without its signature, so that HDF5 refuses it."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._sound: set[int] = set()

    def readinto(self, buffer: Any) -> int:
        count = super().readinto(buffer) or 0
        if count >= SMALLEST_HEAP and bytes(memoryview(buffer)[: len(SIGNATURE)]) == SIGNATURE:
            address = self.tell() - count
            if address in self._sound or _is_sound(self.fileno(), address):
                self._sound.add(address)
            else:
                memoryview(buffer).cast("B")[0] = 0
        return count
