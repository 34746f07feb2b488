"""Manual pages."""

from __future__ import annotations

import re

from command import Command, Option


def page_name(command: Command) -> str:
    return command.name.replace(" ", "-")


def _escaped(text: str) -> str:
    """Also keeps quotes and hyphens fit to be pasted into a shell."""
    names = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti", "^": r"\(ha"}
    text = "".join(
        names.get(letter, letter) if letter.isascii() else f"\\[u{ord(letter):04X}]"
        for letter in text
    )
    return re.sub(r"^\.", r"\\&.", text, flags=re.M)


def _part(part: str | Option) -> list[str]:
    if isinstance(part, Option):
        return [".TP", rf"\fB{_escaped(part.spelling)}\fR", _escaped(part.meaning) or r"\&"]
    if "  " in part:  # examples, or a table
        return [".PP", ".nf", _escaped(part), ".fi"]
    return [".PP", _escaped(part)]


def page(command: Command, others: list[Command], version: str) -> str:
    name = _escaped(page_name(command))
    lines = [f'.TH {name.upper()} 1 "" "Rankscope {version}"', ".nh", ".ad l"]
    lines += [".SH NAME", rf"{name} \- {_escaped(command.purpose)}"]
    lines += [".SH SYNOPSIS", rf"\fB{_escaped(command.name)}\fR {_escaped(command.usage)}"]
    lines += [".SH DESCRIPTION", *[line for part in command.parts for line in _part(part)][1:]]
    references = [rf"\fB{_escaped(page_name(other))}\fR(1)" for other in others]
    lines += [".SH SEE ALSO", ",\n".join(references)]
    return "\n".join(lines) + "\n"
