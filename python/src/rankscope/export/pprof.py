"""The sampled stacks for pprof: a gzipped message Profile of its profile.proto."""

from __future__ import annotations

import gzip
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from .. import overview, paths, samples, text, writers
from ..tables import Tables

# Field numbers of the message Profile.
SAMPLE_TYPE, SAMPLE, MAPPING, LOCATION, FUNCTION, STRINGS = range(1, 7)
DURATION, COMMENT = 10, 13


def _varint(value: int) -> bytes:
    encoded = bytearray()
    while value >= 0x80:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes(encoded + bytes([value]))


def _field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    return _varint(number << 3 | 2) + _varint(len(value)) + value


def _message(*values: int | bytes) -> bytes:
    """With fields 1, 2 and so on. Zeroes are left out, as they are the default."""
    return b"".join(_field(number, value) for number, value in enumerate(values, 1) if value)


def _packed(values: Iterable[int]) -> bytes:
    return b"".join(map(_varint, values))


def _numbering(start: int) -> defaultdict[str, int]:
    return defaultdict(count(start).__next__)


def encode(profile: Tables, rank: int | None) -> bytes:
    strings, functions, mappings = _numbering(0), _numbering(1), _numbering(1)
    program, modules = overview.program(profile), samples.modules(profile)
    _ = strings[""], mappings[program]  # pprof wants these first
    fields = [
        (SAMPLE_TYPE, _message(strings[kind], strings[unit]))
        for kind, unit in (("samples", "count"), ("cpu", "nanoseconds"))
    ]
    keys = ["region", "activity"]
    for row in samples.stack_times(profile, None if rank is None else [rank], keys).to_dict(
        "records"
    ):
        frames = _packed(functions[name] for name in reversed(row["stack"].split(";")))
        values = _packed(max(round(value), 0) for value in (row["samples"], row["time"] * 1e9))
        labels = {"region": paths.shown(row["region"]), "activity": row["activity"]}
        tags = (_field(3, _message(strings[k], strings[v])) for k, v in labels.items() if v)
        fields.append((SAMPLE, _message(frames, values) + b"".join(tags)))
    for name, number in functions.items():
        mapping = mappings[modules.get(name, program)]
        fields.append((FUNCTION, _message(number, strings[name])))
        fields.append((LOCATION, _message(number, mapping, 0, _message(number))))
    for name, number in mappings.items():
        has_functions = 1  # so that pprof looks for no binary
        fields.append((MAPPING, _message(number, 0, 0, 0, strings[name], 0, has_functions)))
    comment = _field(COMMENT, strings[overview.one_line(profile)])
    fields += [(STRINGS, text.printable(string).encode()) for string in strings]
    duration = _field(DURATION, round(profile.meta["wall_time"] * 1e9))
    return b"".join(_field(*each) for each in fields) + comment + duration


def write(profile: Tables, rank: int | None, path: Path) -> None:
    samples.require(profile, enough=False)
    packed = gzip.compress(encode(profile, rank), 3)
    writers.create(path)
    path.write_bytes(packed)
