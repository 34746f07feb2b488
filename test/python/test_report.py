"""rankscope report, as text."""

import itertools
import re
import subprocess
import sys

import pytest
from harness import ROOT

import rankscope
from rankscope import text
from rankscope.progress_bar import progress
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


def test_calls_that_took_no_time_take_no_room_and_files_are_not_sent_to(make, command):
    calls = {"rank": 0, "function": ["MPI_File_write", "MPI_Send", "MPI_Comm_rank"]}
    path = make(
        walls=[10],
        calls={**calls, "time": [2, 1, 1e-6], "bytes_sent": [5000, 70, 0]},
        functions={"function": calls["function"], "activity": ["io", "mpi", "mpi"]},
        activity_totals=[{"activity": "mpi"}],
    )
    heading, write, send, rest = cells(command("report", path, "--show", "functions").out)[-4:]
    assert [row[-4:-1] for row in (heading, write, send)] == [
        ["sent", "received", "written"],
        ["0 B", "0 B", "5.00 kB"],
        ["70 B", "0 B", "0 B"],
    ]
    assert rest == ["(1 more row)"]
    assert "MPI_Comm_rank" in command("report", path, "--show", "functions", "--top", "3").out


def test_communicators_and_threads(make, command):
    path = make(
        walls=[10, 10],
        communicators={"rank": [0, 0, 1], "id": [0, 7, 0], "size": [2, 1, 2], "time": [1, 1, 3]},
        threads={"rank": [0, 1, 1], "thread": [0, 0, 1], "cpu_wait_time": [1, 2, 4]},
    )
    rows = cells(command("report", path, "--show", "communicators").out)[-2:]
    assert [row[:6] for row in rows] == [
        ["(unnamed, id 0)", "2", "0", "0", "2.00 s", "20.0%"],
        ["(unnamed, id 7)", "1", "0", "0", "500 ms", "5.0%"],
    ]
    rows = cells(command("report", path, "--show", "threads", "--rank", "1").out)[-2:]
    assert [(row[1], row[-4]) for row in rows] == [("1", "40.0%"), ("0", "20.0%")]


def test_a_log_gets_no_progress_bar(capsys, monkeypatch):
    clock = itertools.count(step=60)
    monkeypatch.setattr("tqdm.std.time", lambda: next(clock))
    assert list(progress(range(3), "reading")) == [0, 1, 2]
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    list(progress(range(3), "reading"))
    assert "reading" in capsys.readouterr().err


def test_roles(make, command):
    roles = {"name": ["ice", "sea"], "ranks": ["0", "1-2"], "work_time": [2, 9]}
    path = make(walls=[10] * 3, roles=roles)
    assert [row[:4] for row in cells(command("report", path, "--show", "roles").out)[-2:]] == [
        ["sea", "2 ranks (1-2)", "9.00 s", "90.0%"],
        ["ice", "rank 0", "2.00 s", "20.0%"],
    ]
    assert "sea" not in command("report", path, "--show", "roles", "--rank", "0").out
    assert "not seen to" in command("report", make(), "--show", "roles", "--rank", "0").out
