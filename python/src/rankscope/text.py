"""Numbers and users' text as they are shown to people."""

from __future__ import annotations

import math
import re
import sys
import textwrap
from collections.abc import Iterable, Sequence

from wcwidth import wcswidth

# Control characters, line separators, and the marks that reorder text or that UTF-8 cannot hold.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
UNKNOWN = "n/a"
WIDTH = 100


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    if 0xDC80 <= code <= 0xDCFF:  # how Python holds a file name's bytes that are not UTF-8
        code -= 0xDC00
    return f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}"


def printable(text: object) -> str:
    """One line that cannot steer a terminal."""
    return _UNSAFE.sub(_escape, str(text))


def warn(message: object) -> None:
    print(f"rankscope: {printable(message)}", file=sys.stderr)


def printable_lines(text: str) -> str:
    return "\n".join(printable(line) for line in text.split("\n"))


def shorten(text: str, width: int) -> str:
    """Cuts the middle: both the root and the leaf of a path say something."""
    if len(text) <= width:
        return text
    head = (width - 3) // 3
    return f"{text[:head]}...{text[head + 3 - width :]}"


def _three_digits(value: float) -> str:
    size = abs(value)
    return f"{value:,.{0 if size >= 99.95 else 1 if size >= 9.995 else 2}f}"


def seconds(value: float) -> str:
    if not math.isfinite(value):
        return UNKNOWN
    for unit, scale in (("s", 1), ("ms", 1e-3), ("us", 1e-6), ("ns", 1e-9)):
        if abs(value) >= 0.9995 * scale:
            return f"{_three_digits(value / scale)} {unit}"
    return "0 s"


def signed_seconds(change: float) -> str:
    return ("+" if change > 0 else "") + seconds(change)


def size(value: float) -> str:
    """Bytes, in powers of 1000 as in the job's summary. -1 is the file's mark for unknown."""
    if not value >= 0:
        return UNKNOWN
    for power, unit in enumerate(("B", "kB", "MB", "GB", "TB", "PB")):
        if value < 999.5 * 1000**power:
            return f"{_three_digits(value / 1000**power) if power else round(value)} {unit}"
    return f"{_three_digits(value / 1e18)} EB"


def size_range(least: int, most: int) -> str:
    """A class of message sizes, whose limits are powers of two."""
    power = max(least.bit_length() - 1, 0) // 10
    unit, first = ("B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB")[power], least >> 10 * power
    if most > 2 * least:
        return f"{first} {unit} or more"
    last = 2 * first if power else most
    return f"{first}-{last} {unit}" if last > first else f"{first} {unit}"


def number(value: float) -> str:
    if not math.isfinite(value):
        return UNKNOWN
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def count(value: float) -> str:
    return f"{value:,.0f}" if value >= 0 else UNKNOWN


def percent(fraction: float) -> str:
    return f"{fraction:.1%}" if math.isfinite(fraction) else UNKNOWN


def plural(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def wrapped(text: str, lead: str = "") -> str:
    wrapper = textwrap.TextWrapper(WIDTH, lead, " " * len(lead), break_on_hyphens=False)
    return wrapper.fill(printable(text))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], align: str) -> str:
    """A table for a terminal. `align` has an "l" or "r" for each column. Cells are made safe."""
    lines = [[printable(cell) for cell in row] for row in [headings, *rows]]
    columns = [_padded(cells, side) for cells, side in zip(zip(*lines), align)]
    return "\n".join("  ".join(cells).rstrip() for cells in zip(*columns))


def _padded(cells: Sequence[str], side: str) -> list[str]:
    widths = [len(cell) if cell.isascii() else wcswidth(cell) for cell in cells]
    widest = max(widths)
    gaps = [" " * (widest - width) for width in widths]
    return [cell + gap if side == "l" else gap + cell for cell, gap in zip(cells, gaps)]
