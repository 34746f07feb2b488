"""Whether a file is a profile that this package reads, and if not, why, in a user's terms."""

from __future__ import annotations

from .errors import ProfileError

FORMAT_VERSION = 1
RECORD_MAGIC = b"RSRECORD"
HDF5_MAGIC = b"\x89HDF\r\n\x1a\n"
UPGRADE = "upgrade the rankscope package"


def check_version(path: object, version: object) -> None:
    if not isinstance(version, int):
        raise ProfileError(f"{path} is an HDF5 file, but not a Rankscope profile")
    if version > FORMAT_VERSION:
        raise ProfileError(
            f"{path} has format version {version}, newer than this package's {FORMAT_VERSION}: "
            f"{UPGRADE}"
        )


def explain_by_start(path: object, start: bytes, size: int, error: Exception) -> ProfileError:
    """`start` is as long as the magic numbers, unless the file is shorter."""
    if not start:
        cause = "is empty"
    elif start == RECORD_MAGIC:
        cause = "is one process's record, not a profile: `rankscope-collect` makes one of it"
    elif not HDF5_MAGIC.startswith(start):
        cause = "is not a Rankscope profile: it is not an HDF5 file"
    elif "truncated" in str(error) or size < 512:
        cause = f"is truncated, after {size:,} bytes: was a copy cut short?"
    else:
        cause = f"is damaged: {str(error)[:300]}"
    return ProfileError(f"{path} {cause}")
