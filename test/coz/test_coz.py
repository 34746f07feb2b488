"""Programs built with Coz's own header report their progress points."""

import math
from pathlib import Path

import pytest

if not Path("/usr/include/coz.h").exists():
    pytest.skip("coz.h (Debian's coz-profiler) is not installed", allow_module_level=True)


@pytest.fixture(scope="module")
def result(module_job):
    return module_job.mpirun(module_job.build.compile("test/coz/points.c", "-pthread"))


@pytest.mark.sanitized
def test_counts_are_exact(result):
    points = result.profile.progress.set_index(["name", "rank"])
    assert points.loc["step", "count"].tolist() == [100, 200]
    assert points.loc["request", "count"].tolist() == [41, 41]
    assert points.loc["request", "in_flight"].tolist() == [0, 0]
    assert set(points.loc["step", "kind"]) == {"throughput"}
    assert set(points.loc["request", "kind"]) == {"latency"}
    assert not result.warnings


def test_an_unnamed_point_has_its_source_line_and_a_child_has_none(result):
    source = Path(__file__).with_name("points.c")
    line = source.read_text().splitlines().index("    COZ_PROGRESS;") + 1
    assert set(result.profile.progress["name"]) == {"step", "request", f"{source}:{line}"}


def test_latency_is_sampled_and_the_job_has_totals(result):
    points = result.profile.progress
    totals = result.profile.progress_totals.set_index("name")
    assert (points[points["kind"] == "latency"]["mean_latency"] > 0).all()
    assert totals.loc["step", "count"] == 300
    assert totals.loc["step", "rate"] == pytest.approx(points[points["name"] == "step"].rate.sum())
    assert "Progress points" in result.stderr


def test_a_relinked_program_needs_no_preload(build, job):
    program = build.compile("test/coz/points.c", "-pthread", "-Wl,--no-as-needed", link=True)
    points = job.mpirun(program, 1, ranks=1, preload=False).profile.progress.set_index("name")
    assert points.loc["step", "count"] == 100


def test_misuse_without_mpi(build, job):
    program = build.compile("test/coz/misuse.c", compiler="cc")
    result = job.run([program], env={"LD_PRELOAD": build.preload}, timeout=30)
    assert len(result.warnings) == 2
    assert "\033" not in result.stderr
    points = result.profile.progress.set_index(["name", "kind"])
    assert points["count"].tolist() == [1, 0, 1]
    assert points["in_flight"].tolist() == [0, 1, -1]
    assert points.index[2] == ("(unnamed)", "latency")
    assert all(math.isnan(latency) for latency in points["mean_latency"])


def test_switched_off_it_hands_out_no_counter(build, job):
    program = build.compile("test/coz/misuse.c", compiler="cc")
    result = job.run([program], env={"LD_PRELOAD": build.preload}, ENABLE="off")
    assert (result.stderr, result.files) == ("", [])
