"""A made-up job large enough for many chunks, merged by several processes."""

import json

import h5py
import numpy as np

RANKS = 700


def test_many_ranks_arrive_whole(job):
    result = job.run([job.build.directory / "test/output/output_scale", RANKS, 3])
    profile = result.profile
    assert list(profile.ranks["rank"]) == list(range(RANKS))
    assert np.array_equal(profile.regions["rank"], np.repeat(np.arange(RANKS), 30))
    assert np.array_equal(profile.pairs.src, np.repeat(np.arange(RANKS), 26))

    by_rank = profile.calls.groupby("rank")
    assert set(by_rank["count"].sum()) == {100 * 10_000}
    assert np.array_equal(by_rank.bytes_sent.sum(), profile.ranks.bytes_sent)
    assert np.allclose(by_rank.time.sum(), profile.ranks.mpi_time)
    assert profile.function_totals.bytes_recv.sum() == profile.calls.bytes_recv.sum()
    assert profile.findings.ranks[0] == [RANKS // 3 % 128]

    with h5py.File(result.files[0]) as file:
        column = file["calls/rank"]
        assert (column.compression, column.shuffle) == ("gzip", True)
        assert column.id.get_storage_size() < column.nbytes / 20


def test_the_model_of_a_large_job_drives_real_writers(job):
    result = job.run([job.build.directory / "test/output/output_scale_model", 5000])
    figures = json.loads(result.stdout)
    assert [level["nodes"] for level in figures["levels"]] == [40, 3, 1]
    with h5py.File(result.files[0]) as file:
        assert (file.attrs["complete"], file.attrs["host_count"]) == (1, 40)
        assert len(file["ranks/rank"]) == figures["ranks"] == 40 * 128
