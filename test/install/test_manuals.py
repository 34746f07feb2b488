"""The generated manual pages and completions, against what the commands themselves say."""

import re
import shlex
import sys

import pytest
from harness import declared_settings

from rankscope import commands

C_COMMANDS = ["rankscope-run", "rankscope-collect"]


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][\w-]+", text))


def help_of(job, capsys, name):
    if name in C_COMMANDS:
        return job.run([job.build.bin / name, "--help"]).stdout
    with pytest.raises(SystemExit):
        commands.run([*name.split()[1:], "--help"])
    return capsys.readouterr().out


def complete(job, line):
    """What bash would offer at the end of a line."""
    words = re.findall(r"[^\s=:]+|[=:]", line) + [""] * line.endswith(" ")
    current = "" if words[-1] == "=" else words[-1]
    script = f"""
        . {job.build.directory}/share/bash-completion/completions/{words[0]}
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        $(complete -p {words[0]} | grep -o '_rankscope\\w*') {words[0]} {shlex.quote(current)}
        echo "${{COMPREPLY[@]}}"
    """
    result = job.run(["bash", "-c", script])
    assert result.stderr == ""
    return set(result.stdout.split())


@pytest.mark.parametrize(
    "name", [*C_COMMANDS, "rankscope", *[f"rankscope {word}" for word in commands.COMMANDS]]
)
def test_a_page_and_bash_have_every_option(job, capsys, monkeypatch, require, name):
    monkeypatch.setenv("COLUMNS", "1000")
    text = help_of(job, capsys, name)
    page = job.build.directory / f"share/man/man1/{name.replace(' ', '-')}.1"
    shown = job.run([require("man"), "--warnings", "-l", page], {"MANWIDTH": "200"})
    assert shown.stderr == ""
    assert flags_in(shown.stdout) == flags_in(text)
    declared = re.findall(r"^ {2,6}(-\S+(?: \S+)*)", text, re.M)
    assert complete(job, f"{name} --") == flags_in(" ".join(declared))


def test_every_setting_completes(job):
    flags = {f"--{name.lower().replace('_', '-')}" for name in declared_settings()}
    assert flags <= complete(job, "rankscope-run --")


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("rankscope ", set(commands.COMMANDS)),
        ("rankscope export a.h5 --format p", {"pprof", "perfetto"}),
        (
            "rankscope export --format=",
            {"csv", "json", "folded", "pprof", "tau", "perfetto", "coz"},
        ),
        ("rankscope export --format=csv --ra", {"--rank"}),
        ("rankscope report ", set()),  # so bash offers files
        ("rankscope-run --polls=a", {"all"}),
        ("rankscope-run --polls ", {"sample", "all"}),
        ("rankscope-run -o a.h5 --trace-start=region:solve --no-tr", {"--no-trace"}),
        ("rankscope-run --trace mkfif", {"mkfifo"}),
        ("rankscope-run ./app --", set()),
        ("rankscope-collect --job 12 --ke", {"--keep"}),
    ],
)
def test_bash(job, line, offered):
    assert complete(job, line) == offered


def test_zsh(job, require):
    """Types into a real shell, which completes each line and then echoes it."""
    lines = {
        "rankscope exp\t--form\tpp\t": "export --format=pprof",
        "rankscope-run --pol\ta\tmkfif\t": "--polls=all mkfifo",
        "rankscope-collect --ke\t": "--keep",
    }
    setup = [
        f"fpath=({job.build.directory}/share/zsh/site-functions $fpath)",
        "autoload compinit; compinit -D -u",
        "rankscope rankscope-run rankscope-collect() { echo $* >>typed }",
    ]
    typist = "import pty, sys; pty.spawn(sys.argv[1:])"
    (job.directory / "keys").write_text("\n".join([*lines, "exit", ""]))
    (job.directory / ".zshrc").write_text("\n".join(setup))
    script = f"{sys.executable} -c '{typist}' {require('zsh')} -di <keys"
    job.run(["sh", "-c", script], {"ZDOTDIR": str(job.directory), "TERM": "xterm"}, timeout=30)
    assert (job.directory / "typed").read_text().splitlines() == list(lines.values())
