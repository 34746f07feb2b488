"""The timers of rankscope.h, with and without MPI."""

import pytest
from harness import totals

pytestmark = pytest.mark.sanitized

BEFORE_INIT = {"setup": [1], "setup/read a%2Fb 100%25": [1], "setup/recursive": [4]}


@pytest.fixture
def regions(build):
    return build.compile("test/mpi/programs/regions.c", link=True)


def counts(profile, rank=0):
    return totals(profile.regions[profile.regions["rank"] == rank], "path", ["count"])


def test_without_mpi_the_program_is_written_at_exit_as_rank_0_of_1(job, regions):
    result = job.run([regions], check=False)
    assert (result.returncode, result.warnings, job.records) == (3, [], [])
    profile = result.profile
    assert profile.meta["complete"] and profile.ranks["rank"].tolist() == [0]
    assert counts(profile) == BEFORE_INIT
    rows = profile.regions.set_index("name")
    inner = rows.time["read a/b 100%"] + rows.time["recursive"]
    assert rows.self_time["setup"] == pytest.approx(rows.time["setup"] - inner)


def test_a_forgotten_stop_and_ranks_with_different_timers(job, regions):
    result = job.mpirun(regions, "with MPI", preload=False)
    (warning,) = result.warnings
    assert "forgotten" in warning
    common = {**BEFORE_INIT, "step": [50], "step/forgotten": [50], "left open": [1]}
    assert counts(result.profile, 0) == common
    assert counts(result.profile, 1) == {**common, "only on 1": [1]}
    left_open = result.profile.regions.query("name == 'left open'")
    assert (left_open.time >= left_open.mpi_time).all() and (left_open.mpi_time > 0).all()
    assert left_open.bytes_sent.tolist() == [4, 4]


def test_switched_off(job, regions):
    result = job.mpirun(regions, "with MPI", preload=False, ENABLE="off")
    assert (result.stderr, result.files, job.records) == ("", [], [])


def test_the_scope_guard_survives_exceptions(build, job):
    result = job.run([build.compile("test/mpi/programs/guard.cpp", link=True, compiler="c++")])
    assert result.warnings == []
    expected = {"outer": [1], "outer/built at run time": [3], "outer/handler": [3]}
    assert counts(result.profile) == expected
