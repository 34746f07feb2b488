"""What manual pages and completions are made from."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass
class Option:
    """An operand is an option without flags."""

    flags: list[str]
    spelling: str  # as the help shows it, with its value
    meaning: str
    takes_value: bool = False
    choices: list[str] = field(default_factory=list)


@dataclass
class Command:
    name: str  # as it is typed, such as "rankscope report"
    purpose: str
    usage: str  # what follows the name
    parts: list[str | Option]  # paragraphs and options, in the help's order
    subcommands: list[Command] = field(default_factory=list)

    @property
    def options(self) -> list[Option]:
        return [part for part in self.parts if isinstance(part, Option) and part.flags]

    @property
    def word(self) -> str:
        return self.name.split()[-1]

    @property
    def runs_a_command(self) -> bool:
        return "COMMAND" in self.usage and not self.subcommands
