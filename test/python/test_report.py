"""rankscope report, as text."""

import re
import subprocess
import sys

import pytest
from harness import ROOT

import rankscope
from rankscope import text
from rankscope.sections import SECTIONS, tables_of

COMMAND = [sys.executable, "-m", "rankscope"]
PACKAGE = {"PYTHONPATH": str(ROOT / "python/src")}


def cells(output):
    return [re.split(r"  +", line.strip()) for line in output.splitlines()]


def test_the_default_is_the_jobs_summary_without_pandas(real):
    timed = [sys.executable, "-X", "importtime", *COMMAND[1:], "report", real]
    result = subprocess.run(timed, env=PACKAGE, capture_output=True, text=True, check=True)
    assert result.stdout == rankscope.load(real).summary
    assert "pandas" not in result.stderr


def test_a_closed_pipe_ends_it_quietly(real):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "report", real], env=PACKAGE, **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize("options", [["--all"], ["--all", "--rank", "1"]])
def test_names_cannot_steer_the_terminal(real, command, options):
    shown = command("report", real, *options).out
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", shown)
    assert "\n  two\\x0alines\\x0d\\x1b[31m\\x9b  " in shown
    assert "\n\nCounters" in shown


def test_tables_give_the_mean_rank_and_mark_estimates(make, command):
    calls = {
        "rank": [0, 0, 1],
        "function": ["MPI_Send", "MPI_Test", "MPI_Send"],
        "time": [1, 0.5, 3],
        "count": 1000,
        "quality": ["exact", "sampled", "exact"],
    }
    path = make(walls=[10, 10], calls=calls)
    job = command("report", path, "--show", "Functions").out
    assert "1 of 2 MPI functions are not exact (sampled)" in job
    assert cells(job)[-2][:4] == ["MPI_Send", "2,000", "2.00 s", "20.0%"]
    assert cells(job)[-1][-1] == "sampled"
    one = command("report", path, "--show", "functions", "--rank", "0", "--top", "1").out
    assert cells(one)[-2:] == [
        ["MPI_Send", "1,000", "1.00 s", "10.0%", "0 B", "0 B"],
        ["(1 more row)"],
    ]


def test_waiting_names_the_rank_that_caused_most(make, command):
    waits = {
        "rank": [0, 1, 2],
        "wait_time": [3, 3, 3],
        "late_rank": [2, 2, 0],
        "late_region": "a/b",
    }
    path = make(walls=[9] * 3, waits={**waits, "function": "MPI_Barrier", "site": "a.c:1"})
    assert cells(command("report", path, "--show", "waits").out)[-1] == [
        *("MPI_Barrier", "a.c:1", "3.00 s", "rank 2 (67%)", "a > b")
    ]


def test_bad_options_name_the_choices(real, command):
    refusal = command("report", real, "--show", "region", status=2).err
    manual = " ".join(command("report", "--help").out.split())
    names = ", ".join(tables_of(SECTIONS))
    assert names.startswith("activities, ranks, positions, code, functions, sites, regions, waits")
    assert names in refusal
    assert names in manual
    assert "the last is 1" in command("report", real, "--rank", "2", status=2).err
    assert "COMMAND" in command().out


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (text.seconds(0.99951), "1.00 s"),
        (text.seconds(-0.0123), "-12.3 ms"),
        (text.seconds(86400), "86,400 s"),
        (text.seconds(float("nan")), "n/a"),
        (text.size(999), "999 B"),
        (text.size(999_600), "1.00 MB"),
        (text.size(-1), "n/a"),
        (text.printable("a\udcff\u202eb"), "a\\xff\\u202eb"),
        (
            text.table(["a", "b"], [["\u65e5", 1], ["abc", 22]], "lr"),
            "a     b\n\u65e5    1\nabc  22",
        ),
    ],
)
def test_figures_and_text(shown, expected):
    assert shown == expected
