"""Activities and OpenMP's constructs reach every report."""

import pandas as pd
import pytest
from harness import ROOT

import rankscope

LABELS = {"compute": "computing", "io": "file I/O", "blocked": "blocked", "mpi": "MPI"}


@pytest.fixture
def split(make):
    """split(2, compute=1, ...) gives a profile whose ranks each spend those seconds."""

    def write(ranks, tables=None, **times):
        wall = sum(times.values())
        rows = pd.DataFrame({"activity": list(times), "time": list(times.values())})
        shares = rows["time"] / wall
        totals = rows.assign(label=rows["activity"].map(LABELS), time=rows["time"] * ranks)
        return make(
            walls=[wall] * ranks,
            ranks={"thread_mpi_time": [times.get("mpi", 0)] * ranks},
            activities=pd.concat([rows.assign(rank=n) for n in range(ranks)], ignore_index=True),
            activity_totals=totals.assign(share=shares, rank_share_max=shares),
            **tables or {},
        )

    return write


def construct(site, time):
    row = {"site": site, "caller": "solve", "count": 5, "threads": 2, "time": time}
    row |= {"work_time": 1.5 * time, "barrier_time": 0.5 * time, "lock_time": 0}
    factors = {f"openmp_{name}": 0.5 for name in ("serialisation", "load_balance", "scheduling")}
    return {"parallel_region_totals": [row], "meta": {"openmp_efficiency": 0.125, **factors}}


def page_of(command, path, tmp_path):
    command("report", path, "--html", tmp_path / "page.html")
    return (tmp_path / "page.html").read_text(encoding="utf-8").partition("<script>")[0]


def test_the_page_opens_with_the_split(split, command, tmp_path):
    page = page_of(command, split(2, compute=1, io=3), tmp_path)
    assert page.index('id="figure-activities"') < page.index('id="findings"')
    assert "OpenMP</h2>" not in page


def test_a_ranks_time_outside_mpi_is_split_too(split):
    figure = rankscope.load(split(1, compute=1, io=2, blocked=3, mpi=4)).plot.ranks()
    layers = {bar.name: bar.y[0] for bar in figure.data}
    expected = {"computing": 1, "file I/O": 2, "blocked": 3, "other time in MPI": 4}
    assert layers == pytest.approx(expected)


def test_a_job_that_sleeps_gets_no_efficiency(split, command, tmp_path):
    note = {"notes": {"topic": ["efficiency"], "text": ["It slept."]}}
    page = page_of(command, split(2, note, blocked=4), tmp_path)
    assert "It slept." in page
    assert "Parallel efficiency" not in page


def test_constructs_are_shown_with_their_waiting(split, command, tmp_path):
    path = split(1, construct("a.c:7", 2), compute=4)
    row = command("report", path, "--show", "parallel_regions").out.splitlines()[-1].split()
    assert row[:9] == ["a.c:7", "solve", "5", "2", "2.00", "s", "50.0%", "75.0%", "25.0%"]
    assert "OpenMP efficiency" in page_of(command, path, tmp_path)


def test_diff_compares_activities_and_constructs_that_moved(split, command):
    before = split(2, construct("a.c:7", 4), compute=2, io=3)
    after = split(2, construct("a.c:9", 2), compute=2, io=1)
    changes = rankscope.diff(before, after).set_index(["kind", "name"])["change"]
    assert changes["activity"].to_dict() == pytest.approx({"io": -2, "compute": 0})
    assert changes["construct"].to_dict() == {"solve at a.c:9": -1}
    assert "Activities (time of the mean core)" in command("diff", before, after).out


def test_scale_names_the_activity_that_stops_scaling(split, command):
    shown = command("scale", split(1, compute=8, io=2), split(4, compute=2, io=3)).out
    assert "Activity io stops scaling at 4 ranks" in shown


def test_exports_have_them(split, command, tmp_path):
    path = split(2, compute=1, io=3)
    folded = command("export", path, "--format", "folded", "--table", "activities").out
    assert [line.partition(";")[2] for line in folded.splitlines()] == [
        "thread_0;compute 2000000",
        "thread_0;io 6000000",
    ]
    command("export", path, "--format", "tau", "-o", tmp_path / "tau")
    assert "io seconds</name><value>3.0" in (tmp_path / "tau/profile.1.0.0").read_text()


def test_the_released_file_has_none_and_calls_nothing_computing(split, command, tmp_path):
    released = ROOT / "test/fixtures/format-1.h5"
    assert "Activities" not in command("diff", released, split(2, compute=1)).out
    assert "Core time" not in command("report", released, "--all").out
    assert "Where the time went" not in page_of(command, released, tmp_path)
    assert rankscope.load(released).plot.ranks().data[0].name == "outside MPI"
