"""Beyond the limits of the record and the file, figures stay right or are marked."""

import pytest

RANK_PATHS, RANK_BYTES, LAST_PATHS = 65536, 4 << 20, 16


def run(job, *arguments, ranks=1, **settings):
    program = job.build.compile("test/limits/regions.c", link=True)
    return job.mpirun(program, *arguments, ranks=ranks, preload=False, **settings).profile


def row(table, path):
    return table.set_index("path").loc[path]


@pytest.mark.sanitized
def test_a_full_record_keeps_calls_in_their_regions(job):
    profile = run(job, "steps", 10000, ranks=2, MEMORY=1)
    regions = profile.table("regions", rank=0)
    loop, other = row(regions, "loop"), row(regions, "loop/(other)")
    assert (loop.mpi_count, loop.bytes_sent, loop.quality) == (10000, 40000, "exact")
    assert (other.mpi_count, other.quality) == (other["count"], "folded")
    steps = regions[regions.name.str.contains("step")]
    assert (steps.mpi_count == 1).all()

    # Rank 0's "(other)" may hold any region that it has no row for.
    paths = ["loop", "loop/0 step 0", "loop/last"]
    assert row(profile.region_totals, paths).quality.tolist() == ["exact", "exact", "folded"]


def test_regions_that_lack_calls_say_so(job):
    profile = run(job, "revisit", 10000, MEMORY=1)
    loop = row(profile.regions, "loop")
    assert loop.mpi_count < 10000
    assert all("dropped" in quality for quality in profile.regions.quality)
    total = profile.function_totals.set_index("function").loc["MPI_Allreduce"]
    assert (total["count"], total.quality) == (10000, "exact")


@pytest.mark.sanitized
def test_long_paths_are_folded_and_totals_stay(job):
    profile = run(job, "tree", 8000)
    regions = profile.regions
    kept = regions[regions.quality == "exact"]
    assert RANK_BYTES / 2 < kept.path.str.len().sum() <= RANK_BYTES
    assert set(regions.name[regions.quality != "exact"]) == {"(other)"}
    assert regions["count"].sum() == 1 + 3 * 8000
    loop = row(regions, "loop")
    assert loop.mpi_count == 8000
    assert regions.self_time.sum() == pytest.approx(loop.time)
    assert set(profile.calls.region) <= {"", *regions.path}
    assert profile.ranks.quality[0] == "folded" and "(other)" in profile.summary


def test_names_that_differ_by_rank_are_bounded_for_the_job(job):
    profile = run(job, "own", 70000, ranks=3)
    regions = profile.regions
    assert regions.groupby("rank")["count"].sum().tolist() == [70001, 70002, 70002]
    assert regions.groupby("rank").size().max() == RANK_PATHS + 1
    assert len(profile.region_totals) <= 2 * RANK_PATHS + LAST_PATHS + 1
    assert row(profile.region_totals, "loop")[["count", "quality"]].tolist() == [3, "exact"]


@pytest.mark.parametrize(
    ("threads", "megabytes", "sizes"), [(1000, 32, "exact"), (200, 2, "dropped")]
)
def test_histograms_leave_room_for_the_counts_of_many_threads(job, threads, megabytes, sizes):
    program = job.build.compile("test/limits/threads.c", "-pthread")
    profile = job.mpirun(program, threads, ranks=1, MEMORY=megabytes).profile
    totals = profile.function_totals.query("function not in ('MPI_Init_thread', 'MPI_Finalize')")
    assert totals["count"].tolist() == [threads] * 20
    assert set(totals.quality) == {"exact"}
    sent = profile.size_totals.query("function == 'MPI_Send'")
    assert sent[["messages", "quality"]].values.tolist() == [[threads, sizes]]
