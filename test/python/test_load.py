import math
import os
import pickle
import random
import shutil

import h5py
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rankscope
from rankscope import paths, ranges

CONTRACT = {
    "ranks": "rank host cpuset wall_time mpi_time wait_time max_rss current_call",
    "calls": "rank thread region function site count time time_min time_max bytes_sent "
    "bytes_recv quality",
    "pairs": "src dst kind messages bytes",
    "communicators": "rank id name size count time bytes_sent bytes_recv",
    "regions": "rank thread path name count time self_time",
    "counters": "rank thread core region event value quality",
    "metrics": "rank thread core region event value quality",
    "progress": "rank name kind count rate mean_latency",
    "findings": "kind ranks seconds text",
}


def test_every_table_has_plain_types(real):
    profile = rankscope.load(real)
    for name, columns in CONTRACT.items():
        assert set(columns.split()) <= set(getattr(profile, name))
    for name in profile.tables:
        table = getattr(profile, name)
        assert not any(isinstance(kind, pd.CategoricalDtype) for kind in table.dtypes)
        assert profile.describe(name)["column"].tolist() == list(table)
    assert {type(value) for value in profile.meta.values()} <= {str, int, float, bool}
    assert profile.meta["complete"] is True
    assert profile.pairs[["src", "dst", "bytes"]].values.tolist() == [[0, 1, 10000], [1, 0, 10000]]
    assert {"not \\xff UTF-8", "in / out", "50%2F"} <= set(profile.regions["name"])
    assert [paths.names_of(path)[-1] for path in profile.regions["path"]] == list(
        profile.regions["name"]
    )


def test_tables_are_read_once_and_on_first_use(real):
    profile = rankscope.load(real)
    assert "calls" not in vars(profile)
    assert profile.calls is profile.calls
    assert "calls" in dir(profile)
    assert not hasattr(profile, "cals")


def test_culprits_are_a_list(make):
    path = make(walls=[1] * 9, findings=[{"ranks": "0-2,8"}, {"ranks": ""}])
    assert rankscope.load(path).findings["ranks"].tolist() == [[0, 1, 2, 8], []]


def test_one_rank_is_found_without_reading_the_rest(make, monkeypatch):
    ranks = sorted(random.Random(1).choices(range(1, 300, 2), k=5000))
    profile = rankscope.load(make(walls=[1] * 300, pairs={"src": ranks, "bytes": range(5000)}))
    whole = profile.pairs
    for rank in (0, 1, 2, 151, 299, 300):
        assert profile.table("pairs", rank=rank).equals(
            whole[whole["src"] == rank].reset_index(drop=True)
        )
    assert len(profile.table("pairs", rank=range(10, 20))) == whole["src"].between(10, 19).sum()

    sizes, read = [], h5py.Dataset.__getitem__

    def counted(dataset, *arguments, **options):
        values = read(dataset, *arguments, **options)
        sizes.append(values.size)
        return values

    monkeypatch.setattr(h5py.Dataset, "__getitem__", counted)
    assert len(profile.table("pairs", rank=151, columns=["bytes"])) < sum(sizes) < 100


def test_batches_cover_a_table(make, monkeypatch):
    monkeypatch.setattr("rankscope.tables.BATCH_ROWS", 4)
    profile = rankscope.load(make(pairs={"bytes": range(10), "kind": ["p2p", "rma"] * 5}))
    assert pd.concat(profile.batches("pairs"), ignore_index=True).equals(profile.pairs)
    chosen = pd.concat(profile.batches("pairs", ["bytes"], where={"kind": "rma"}))
    assert chosen["bytes"].tolist() == [1, 3, 5, 7, 9]


def test_no_lock_is_taken_or_needed(real, tmp_path):
    path = shutil.copy(real, tmp_path)
    profile = rankscope.load(path)
    with h5py.File(path, "r+"):  # which takes an exclusive lock
        assert len(profile.ranks) == 2


def test_a_replaced_file_does_not_mix_two_runs(real, make, tmp_path):
    path = shutil.copy(real, tmp_path)
    with rankscope.load(path) as profile:
        os.replace(make(walls=[1] * 5), path)
        assert len(profile.ranks) == 2
    with pytest.raises(rankscope.ProfileError, match="closed"):
        profile.table("calls")


def test_a_profile_describes_itself_and_can_be_pickled(real):
    profile = pickle.loads(pickle.dumps(rankscope.load(real)))
    assert "hostile: 2 ranks" in repr(profile)
    assert "MPI_Sendrecv" in profile._repr_html_()
    assert "<script" not in profile._repr_html_()


def _hdf5(path, **attributes):
    with h5py.File(path, "w") as file:
        file.attrs.update(attributes)


@pytest.mark.parametrize(
    ("cause", "create"),
    [
        ("no such file", lambda path, whole: None),
        ("is a directory", lambda path, whole: path.mkdir()),
        ("not a regular file", lambda path, whole: os.mkfifo(path)),
        ("is empty", lambda path, whole: path.touch()),
        ("not an HDF5 file", lambda path, whole: path.write_text("rank,time\n")),
        ("rankscope-collect", lambda path, whole: path.write_bytes(b"RSRECORD" + bytes(4096))),
        ("truncated", lambda path, whole: path.write_bytes(whole[:5])),
        ("truncated", lambda path, whole: path.write_bytes(whole[:60])),
        ("truncated", lambda path, whole: path.write_bytes(whole[:-1])),
        ("not a Rankscope profile", lambda path, whole: _hdf5(path)),
        ("not a Rankscope profile", lambda path, whole: _hdf5(path, format_version="1.0")),
        ("not a Rankscope profile", lambda path, whole: _hdf5(path, format_version=1)),
        ("newer", lambda path, whole: _hdf5(path, format_version=2)),
    ],
)
def test_errors_name_the_file_and_the_cause(real, tmp_path, command, cause, create):
    path = tmp_path / "bad.h5"
    create(path, real.read_bytes())
    with pytest.raises(rankscope.ProfileError, match=rf"bad\.h5.*{cause}"):
        rankscope.load(path)
    assert cause in command("report", path, status=2).err


@settings(derandomize=True, max_examples=50, database=None)
@given(st.sets(st.integers(0, 40)))
def test_ranges_survive_writing_and_reading(numbers):
    assert ranges.parse_ranges(ranges.format_ranges(numbers)) == sorted(numbers)
    missing = ranges.format_missing(sorted(numbers), 41)
    assert missing == ranges.format_ranges(set(range(41)) - numbers)


@settings(derandomize=True, max_examples=50, database=None)
@given(
    st.dictionaries(
        st.lists(st.sampled_from("ab"), min_size=1, max_size=4).map("/".join), st.floats(0, 9)
    ),
    st.integers(1, 20),
)
def test_a_tree_keeps_the_costliest_with_parents_first(times, limit):
    order = paths.tree_order(times, limit)
    assert len(set(order)) == len(order) == min(limit, len(times))
    cheapest = min((times[path] for path in order), default=math.inf)
    assert all(times[path] <= cheapest for path in set(times) - set(order))
    for position, path in enumerate(order):
        assert not any(path.startswith(later + "/") for later in order[position:])
