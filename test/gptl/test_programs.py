"""GPTL with threads, counters, MPI, Fortran and the other adapters, in both dialects."""

import re
import statistics
import sys
from pathlib import Path

import pytest
from harness import ROOT, line_of, totals


def summary_of(path):
    """The words after each name of a summary, without brackets."""
    lines = path.read_text().partition("\nname")[2].splitlines()[1:]
    rows = [re.sub(r"[()]", " ", line).split() for line in lines if line]
    return {row[0]: row[1:] for row in rows}


def regions_of(profile, **where):
    table = profile.regions.query(" and ".join(f"{k} == {v}" for k, v in where.items()))
    return dict(zip(table.path, table["count"]))


@pytest.fixture(scope="module")
def fortran(build):
    if not (build.directory / "lib/librankscope-gptlf.a").exists():
        pytest.skip("the build has no Fortran")
    flags = ["-fopenmp", ROOT / "test/gptl/legacy.f", *build.package("rankscope-gptl")]
    return build.compile("test/gptl/module.f90", *flags)


def test_a_large_launcher_is_not_counted_in_the_peak_memory(build, job):
    program = build.compile("test/gptl/threads.c", "-fopenmp", *build.package("rankscope-gptl"))
    launcher = "import os, sys; ballast = b'x' * (300 << 20); os.execv(sys.argv[1], sys.argv[1:])"
    result = job.run([sys.executable, "-c", launcher, program])
    first, *_, last = map(float, re.findall(r"RSS grew to +(\S+) MB", result.stderr))
    printed = float(re.search(r"here rss=(\S+) MB", result.stdout)[1])
    assert first < 64 < last < 200 and 64 < printed < 200
    assert 0 < result.profile.ranks.max_rss[0] < 200 << 20


@pytest.mark.sanitized
def test_threads_cpu_and_memory(build, job, report):
    program = build.compile("test/gptl/threads.c", "-fopenmp", *build.package("rankscope-gptl"))
    result = job.run([program])
    timing = report(job.directory / "timing.000000")
    assert list(timing.calls(0)) == ["all", "all/team", "all/team/work", "all/grow", "all/alone"]
    assert timing.calls(1) == timing.calls(2) == {"team": 1, "team/work": 1}
    assert timing.calls(3)["visit"] == 20 and len(timing.rows) == 4
    lines = re.findall(r"^(\d{3}|SUM) work +(\d+) +- +(?:\S+ +){3}(\S+)", timing.text, re.M)
    assert lines == [
        ("000", "1", "1.000"),
        ("001", "1", "2.000"),
        ("002", "1", "3.000"),
        ("SUM", "3", "6.000"),
    ]
    summary = summary_of(job.directory / "timing.summary")
    assert summary["work"] == ["3", "1", "3.000", "0.000", "3.000", "0", "2", "1.000", "0", "0"]
    assert re.search(r"^End grow RSS grew to +\d+\.\d\d MB$", result.stderr, re.M)
    assert re.fullmatch(
        r"GPTLprint_memusage: here rss=.*\nGPTLprint_rusage: there .*\n", result.stdout
    )
    assert report(job.directory / "child").calls()["all/child"] == 1
    assert ["maxthreads is 1" in line for line in result.warnings] == [True]
    counts = totals(result.profile.regions, "name", ["count"])
    assert (counts["team"], counts["visit"], "child" in counts) == ([3], [20], False)


def test_events(build, job, report):
    program = build.compile("test/gptl/events.c", *build.package("rankscope-gptl"))
    result = job.run([program, "perf::PAGE-FAULTS"], check=False)
    if result.returncode == 77:
        pytest.skip(f"PAPI cannot count page faults here: {result.warnings}")
    assert result.returncode == 0, result.stderr
    faults = int(result.stdout)
    assert 1000 <= faults < 1100
    column = report(job.directory / "timing.000000").column("PAGE-FAU")
    assert int(column["touch"]) == faults and 500 <= int(column["outer"]) < 600
    assert float(summary_of(job.directory / "timing.summary")["touch"][8]) == pytest.approx(
        faults, 0.01
    )
    counters = result.profile.counters.set_index("region").value
    assert 1500 <= counters["touch"] + counters["outer/touch"] < 1650
    job.run([program, "perf::PAGE-FAULTS"], ENABLE="off")


@pytest.mark.every_mpi
@pytest.mark.sanitized
def test_mpi_calls_and_the_summary(build, job, report):
    program = build.compile("test/gptl/ranks.c", *build.package("rankscope-gptl"))
    result = job.mpirun(program, ranks=3, preload=False)
    sender, receiver = (report(job.directory / f"timing.00000{rank}") for rank in (0, 1))
    assert sender.calls() == {
        "exchange": 2,
        "exchange/MPI_Send": 4,
        "exchange/sync_Bcast": 2,
        "exchange/MPI_Bcast": 2,
        "meet": 1,
        "meet/MPI_Barrier": 1,
        "uneven": 1,
    }
    average = receiver.column("AVG_MPI_BYTES")
    assert [average[f"exchange/MPI_{name}"] for name in ("Recv", "Bcast")] == [
        "2.000e+02",
        "4.000e+01",
    ]
    assert average["exchange"] == "-" and receiver.calls()["exchange/sync_Recv"] == 4

    summary = summary_of(job.directory / "timing.summary")
    mean, deviation = statistics.mean([1, 2, 5]), statistics.stdev([1, 2, 5])
    assert summary["uneven"] == f"3 3 {mean:.3f} {deviation:.3f} 5.000 2 1.000 0".split()
    assert summary["MPI_Recv"][:2] == ["4", "1"] and summary["open"][:2] == ["NOT", "PRINTED:"]
    assert [summary[f"last{i}"][4:6] for i in range(40)] == [[f"{i}.000", "2"] for i in range(40)]
    assert summary_of(job.directory / "without")["uneven"][:2] == ["2", "2"]

    calls = totals(result.profile.calls.query("rank == 0"), ["region", "function"])
    assert calls["", "MPI_Bcast"] == [3, 3000, 0] and calls["exchange", "MPI_Send"] == [4, 800, 0]
    assert [key for key in calls if key[1] == "MPI_Barrier"] == [("meet", "MPI_Barrier")]


@pytest.mark.every_mpi
def test_fortran(fortran, job, report):
    result = job.mpirun(fortran, ranks=1, preload=False)
    timing = report(job.directory / "timing.000000")
    calls = timing.calls()
    assert (calls["padded"], calls["padded/handled"], calls["legacy"]) == (1, 3, 1)
    assert {"loop_OUT/loop_INN/loop_FNL", "loop_imbal", "loop_thdovr"} < set(calls)
    assert "unseen" not in calls and "usr+sys" in timing.headings
    assert summary_of(job.directory / "named") == summary_of(job.directory / "timing.summary")
    assert regions_of(result.profile, thread=1) == {"loop_INN": 1, "loop_INN/loop_FNL": 1}


@pytest.mark.parametrize(
    "text",
    [
        "&gptlnl\n cpu = .true.\n overhead = .false.\n depthlimit=1 print_method='full_tree'\n/\n",
        "! mine\r\n&GPTLNL CPU=T, Overhead=F, DEPTHLIMIT=1, print_method=' GPTLFull_Tree' /\r\n",
        "&x y=1 /\n&gptlnl cpu=t overhead=f depthlimit=1 print_method='full_tree' utr='nanotime' /",
    ],
    ids=["clean", "typed", "unterminated"],
)
def test_namelist(fortran, job, report, text):
    (job.directory / "options").write_bytes(text.encode())
    assert job.run([fortran, "namelist", "options"], ENABLE="off").stdout == "0\n"
    timing = report(job.directory / "t")
    assert timing.headings[2:-1] == ["usr", "sys", "usr+sys", "Wall", "max", "min"]
    assert list(timing.calls()) == ["a"] and "Print method was full_tree" in timing.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "No such file"),
        ("&other /\n", "no whole group &gptlnl"),
        ("&gptlnl cpus = T /\n", "cpus"),
        ("&gptlnl utr = 'sundial' /\n", "not one of gettimeofday nanotime"),
    ],
)
def test_bad_namelist(fortran, job, text, cause):
    if text:
        (job.directory / "options").write_text(text)
    result = job.run([fortran, "namelist", "options"], ENABLE="off")
    assert result.stdout == "-1\n" and [cause in line for line in result.warnings] == [True]


@pytest.mark.sanitized
def test_cime_from_c(build, job, report):
    flags = ["-fopenmp", *build.package("rankscope-gptl-cime")]
    result = job.run([build.compile("test/gptl/cime/calls.c", *flags, compiler="cc")])
    timing = report(job.directory / "timing.0")
    assert timing.headings[:7] == ["On", "Called", "Recurse", "Wallclock", "max", "min", "Overhead"]
    names = ["p:h", "a:zero:t", "a:t", "n" * 127, "say 'x'", "meet"]
    assert timing.calls() == {'"h"': 4, '"given"': 3, '"open"': 0, **{f'"{n}"': 1 for n in names}}
    assert timing.calls(1) == {'"a:one:t"': 1}
    given = [timing.column(heading)['"given"'] for heading in ("Wallclock", "max", "min")]
    assert given == ["7.000000", "3.000000", "2.000000"] and timing.column("On")['"open"'] == "y"
    assert timing.text.count("Overhead estimate =") == 1
    assert (job.directory / "timing.summary").read_text().count('"given"') == 2
    assert result.stdout.startswith("label sysmem size=")
    assert regions_of(result.profile, thread=1) == {"a:one:t": 1}


@pytest.mark.every_mpi
@pytest.mark.usefixtures("fortran")
def test_cime_from_fortran(build, job):
    program = build.compile("test/gptl/cime/model.F90", *build.package("rankscope-gptl-cime"))
    result = job.mpirun(program, preload=False)
    row = summary_of(job.directory / "model_timing_stats")['"a:physics"']
    assert row == [
        "-",
        "2",
        "2",
        "9.600000e+01",
        "3.000000e+01",
        "20.000",
        "1",
        "0",
        "10.000",
        "0",
        "0",
    ]
    assert regions_of(result.profile, rank=1) == {"CPL:RUN_LOOP": 1, "CPL:RUN_LOOP/a:physics": 48}


def test_gptl_coz_hooks_and_mpi_make_one_tree(build, job, report):
    if not Path("/usr/include/coz.h").exists():
        pytest.skip("coz-profiler is not installed")
    source = "test/gptl/together.c"
    hooks = ["-finstrument-functions", "-finstrument-functions-exclude-file-list=coz.h"]
    program = build.compile(source, *hooks, "-rdynamic", *build.package("rankscope-gptl"))
    result = job.mpirun(program, preload=False)
    profile, names = result.profile, ["main", "total", "step", "dynamics", "reduce", "global sum"]
    tree = {"/".join(names[:depth]): 1 if depth < 3 else 5 for depth in range(1, len(names) + 1)}
    tree |= {"main/total/step/wrapper": 5, "main/total/step/dynamics/wrapper": 5}
    assert regions_of(profile, rank=0) == regions_of(profile, rank=1) == tree
    calls = totals(profile.calls.query("function == 'MPI_Allreduce'"), ["region", "site"])
    assert calls == {("/".join(names), line_of(source, "MPI_Allreduce")): [10, 640, 640]}
    assert totals(profile.progress, "name", ["count"]) == {"request": [10], "steps": [10]}
    assert not result.warnings

    path = r"main/total/step/dynamics/together\+0x\w+/global sum/MPI_Allreduce"
    timers = report(job.directory / "timing.000001").calls()
    assert [count for name, count in timers.items() if re.fullmatch(path, name)] == [5]
