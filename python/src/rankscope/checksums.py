"""Checks a profile's bytes before HDF5 sees them. docs/file-format.md describes the checksums."""

from __future__ import annotations

import io
import os
import struct
import zlib
from pathlib import Path
from typing import Any

MARK = b"\x89RSCRC\0\n"
BLOCK = 16384
SUM = struct.Struct("<I")
END = struct.Struct("<Q8s")  # how many bytes the checksums cover, and the mark


class CheckedFile(io.FileIO):
    """A file for h5py, in which reading a damaged block raises OSError.

    An old profile has no checksums, nor has one that HDF5 has changed: it cuts them off.
    """

    def __init__(self, file: Path | int) -> None:
        super().__init__(file)
        self._sound: set[int] = set()
        try:
            self._load_sums()
        except OSError:
            self.close()
            raise

    @property
    def has_checksums(self) -> bool:
        return self.covered > 0

    def _load_sums(self) -> None:
        self.size = os.fstat(self.fileno()).st_size
        most = min(self.size, len(MARK) + SUM.size * (self.size // BLOCK + 1) + END.size)
        tail = os.pread(self.fileno(), most, self.size - most)
        self.covered, self._sums = 0, b""
        if MARK not in tail:
            return
        covered, mark = END.unpack(tail[-END.size :].rjust(END.size))
        sums = tail[tail.index(MARK) + len(MARK) : -END.size]
        whole = mark == MARK and covered + len(MARK) + len(sums) + END.size == self.size
        if not whole or len(sums) != SUM.size * -(-covered // BLOCK):
            raise OSError("its checksums are not whole" if mark == MARK else "truncated")
        self.covered, self._sums = covered, sums

    def _is_sound(self, block: int) -> bool:
        start = block * BLOCK
        if start >= self.covered:
            return True
        data = os.pread(self.fileno(), min(BLOCK, self.covered - start), start)
        return (zlib.crc32(data),) == SUM.unpack_from(self._sums, block * SUM.size)

    def readinto(self, buffer: Any) -> int:
        start = self.tell()
        count = super().readinto(buffer) or 0
        for block in range(start // BLOCK, -(-(start + count) // BLOCK)):
            if block not in self._sound and not self._is_sound(block):
                self._load_sums()  # it may have been edited since it was opened
                if not self._is_sound(block):
                    raise OSError(f"the block at byte {block * BLOCK:,} fails its checksum")
            self._sound.add(block)
        return count
