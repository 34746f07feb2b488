"""A made-up job large enough for many chunks and spills, through the real tree and writer."""

import json

import h5py
import numpy as np

RANKS = 700


def test_many_ranks_arrive_whole(job):
    result = job.run([job.build.directory / "test/output/output_scale", RANKS])
    profile = result.profile
    assert json.loads(result.stdout)["root_neighbours"] == 16
    assert list(profile.ranks["rank"]) == list(range(RANKS))
    assert np.array_equal(profile.regions["rank"], np.repeat(np.arange(RANKS), 30))
    assert np.array_equal(profile.pairs.src, np.repeat(np.arange(RANKS), 26))

    by_rank = profile.calls.groupby("rank")
    assert set(by_rank["count"].sum()) == {100 * 10_000}
    assert np.array_equal(by_rank.bytes_sent.sum(), profile.ranks.bytes_sent)
    assert np.allclose(by_rank.time.sum(), profile.ranks.mpi_time)
    assert profile.function_totals.bytes_recv.sum() == profile.calls.bytes_recv.sum()
    assert profile.findings.ranks[0] == [RANKS // 3]

    with h5py.File(result.files[0]) as file:
        column = file["calls/rank"]
        assert (column.compression, column.shuffle) == ("gzip", True)
        assert column.id.get_storage_size() < column.nbytes / 20
