"""Completion scripts for bash and zsh."""

from __future__ import annotations

import re
from pathlib import Path
from shlex import quote

from command import Command, Option


def _function(command: Command) -> str:
    return "_" + re.sub(r"\W", "_", command.name)


def _bash_facts(command: Command) -> str:
    flags = [flag for option in command.options for flag in option.flags]
    values = [
        f"[{flag}]={quote(' '.join(option.choices))}"
        for option in command.options
        if option.takes_value
        for flag in option.flags
    ]
    subcommands = [each.word for each in command.subcommands]
    return (
        f"    {quote(command.name)})\n"
        f"        flags={quote(' '.join(flags))}\n"
        f"        values=({' '.join(values)})\n"
        f"        subcommands={quote(' '.join(subcommands))}"
        f" runs={'yes' if command.runs_a_command else ''}\n"
        "        ;;\n"
    )


def bash(command: Command) -> str:
    script = Path(__file__).with_name("completion.bash.in").read_text()
    script = script.replace("@FUNCTION@", _function(command)).replace("@NAME@", command.name)
    return script.replace("@FACTS@\n", "".join(map(_bash_facts, [command, *command.subcommands])))


def _zsh_option(option: Option, flag: str) -> str:
    meaning = re.sub(r"[][\\:]", r"\\\g<0>", option.meaning)
    if not option.takes_value:
        return f"*{flag}[{meaning}]"
    action = f"({' '.join(option.choices)})" if option.choices else "_files"
    return f"*{flag}{'=' if flag.startswith('--') else '+'}[{meaning}]:value:{action}"


def _zsh_function(command: Command) -> str:
    specs = [_zsh_option(option, flag) for option in command.options for flag in option.flags]
    if command.subcommands:
        words = [f"{each.word}\\:{quote(each.purpose)}" for each in command.subcommands]
        specs += [f"1:command:(({' '.join(words)}))", "*::argument:->subcommand"]
    elif command.runs_a_command:
        specs += ["(-)1:command:_command_names -e", "*::argument:_normal"]
    else:
        specs += ["*:file:_files"]
    body = " \\\n        ".join(["_arguments -S", *map(quote, specs)])
    if command.subcommands:
        chosen = f"{_function(command)}_$words[1]"
        body = f"local context state state_descr line\n    local -A opt_args\n    {body} && return"
        body += f"\n    [[ $state == subcommand ]] && (( $+functions[{chosen}] )) && {chosen}"
    return f"{_function(command)}() {{\n    {body}\n}}\n"


def zsh(command: Command) -> str:
    functions = map(_zsh_function, [*command.subcommands, command])
    return "\n".join([f"#compdef {command.name}\n", *functions, f'{_function(command)} "$@"\n'])
