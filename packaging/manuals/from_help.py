"""Reads a C command's options from its --help, which it prints from their definitions."""

from __future__ import annotations

import re
import subprocess
from pathlib import Path

from command import Command, Option

# An option's line, and the lines that go on from it.
OPTION = re.compile(r"^ +(-\S+(?: \S+)*)(.*\n(?: {8,}\S.*\n)*)", re.M)


def _option(spelling: str, meaning: str) -> Option:
    meaning = re.sub(r"^\s*(\(default [^)]*\))\n(.*)", r"\2 \1", meaning, flags=re.S)
    value = re.search(r"(?<!\[)=(\S+)", spelling)
    words = value[1].split("|") if value and "|" in value[1] else []
    return Option(
        flags=re.findall(r"(?:^|, )(-[\w-]+)", spelling),
        spelling=spelling,
        meaning=" ".join(meaning.split()),
        takes_value=bool(value),
        choices=[word for word in words if word.islower()],
    )


def _paragraphs(text: str) -> list[str]:
    return [paragraph.strip("\n") for paragraph in text.split("\n\n") if paragraph.strip()]


def read(program: Path) -> Command:
    first, _, text = subprocess.check_output([program, "--help"], text=True).partition("\n")
    pieces = OPTION.split(text)
    parts: list[str | Option] = [*_paragraphs(pieces[0])]
    for spelling, meaning, after in zip(pieces[1::3], pieces[2::3], pieces[3::3]):
        parts += [_option(spelling, meaning), *_paragraphs(after)]
    purpose = text[0].lower() + re.split(r"\.\s", text[1:])[0]
    return Command(program.name, purpose, first.split(maxsplit=2)[2], parts)
