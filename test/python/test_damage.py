"""A damaged or inconsistent file gives one line and status 2, never a wrong figure."""

import random
import shutil

import h5py
import numpy as np
import pytest
from harness import ROOT

import rankscope

WITHOUT_CHECKSUMS = ROOT / "test/fixtures/format-1.h5"


def everything(path):
    with rankscope.load(path) as profile:
        tables = [profile.table(name).to_csv() for name in profile.tables]
        return repr(profile.meta), profile.summary, profile.describe("calls").to_csv(), tables


def refused(command, *words):
    (line,) = command(*words, status=2).err.splitlines()
    return line


def test_a_flipped_bit_in_a_name_is_noticed(real, tmp_path, command):
    path = tmp_path / "bad.h5"
    path.write_bytes(real.read_bytes().replace(b"MPI_Sendrecv", b"MPI_Rendrecv"))
    for words in (["report"], ["report", "--show", "functions"], ["export", "--format", "csv"]):
        assert "bad.h5 is damaged" in refused(command, *words, path)


def test_damage_anywhere_is_noticed_or_harmless(real, tmp_path):
    whole, right = real.read_bytes(), everything(real)
    draw, path, noticed = random.Random(1), tmp_path / "bad.h5", 0
    for start in [*draw.sample(range(len(whole)), 20), *range(len(whole) - 120, len(whole), 7)]:
        bad = bytearray(whole)
        if draw.random() < 0.5:
            bad[start] ^= 1 << draw.randrange(8)
        else:
            bad[start : start + 16] = bytes(len(bad[start : start + 16]))
        path.write_bytes(bad)
        try:
            assert everything(path) == right
        except rankscope.ProfileError:
            noticed += 1
    assert noticed >= 20


@pytest.mark.parametrize("old", [False, True])
def test_zeros_on_which_hdf5_would_loop(real, tmp_path, command, monkeypatch, old):
    monkeypatch.setattr("rankscope.limited_read.LEAST_SECONDS", 1)
    source = WITHOUT_CHECKSUMS if old else real
    whole = bytearray(source.read_bytes())
    start = whole.index(rankscope.load(source).meta["date"].encode()) - 16
    whole[start : start + 512] = bytes(512)
    (tmp_path / "bad.h5").write_bytes(whole)
    shutil.copy(source, tmp_path / "good.h5")
    with pytest.raises(rankscope.ProfileError, match="is damaged"):
        rankscope.load(tmp_path / "bad.h5")
    listing = command("jobs", tmp_path)
    assert "is damaged" in listing.err and "1 profile," in listing.out


def test_a_file_may_be_edited_with_hdf5(real, tmp_path):
    path = shutil.copy(real, tmp_path)
    opened_before = rankscope.load(path)
    with h5py.File(path, "r+") as file:
        file.attrs["command"] = "withheld"
    assert rankscope.load(path).meta["command"] == "withheld"
    assert opened_before.calls.equals(rankscope.load(real).calls)


def replace(file, path, **dataset):
    attributes = dict(file[path].attrs)
    dataset.setdefault("dtype", file[path].dtype)
    del file[path]
    file.create_dataset(path, **dataset).attrs.update(attributes)


def declare_huge(file, table):
    for column in list(file[table]):
        replace(file, f"{table}/{column}", shape=(1 << 33,), chunks=(16384,))


def fill(file, path, value):
    file[path][:] = value


FAULTS = {
    "huge world": lambda file: file.attrs.modify("world_size", 1 << 40),
    "complete with ranks missing": lambda file: file.attrs.modify("world_size", 1 << 20),
    "no wall time": lambda file: file.attrs.pop("wall_time"),
    "text for a number": lambda file: file.attrs.create("wall_time", "long"),
    "huge ranks": lambda file: declare_huge(file, "ranks"),
    "huge calls": lambda file: declare_huge(file, "calls"),
    "huge strings": lambda file: replace(file, "strings/calls.function", shape=(1 << 33,)),
    "short column": lambda file: replace(file, "calls/time", data=[1.0]),
    "square column": lambda file: replace(file, "calls/time", data=np.ones((2, 2))),
    "no column": lambda file: file.pop("calls/time"),
    "code without text": lambda file: fill(file, "calls/function", 99),
    "rank beyond the world": lambda file: fill(file, "calls/rank", 1 << 30),
    "huge thread": lambda file: fill(file, "calls/thread", 1 << 30),
    "ranks out of order": lambda file: fill(file, "calls/rank", file["calls/rank"][:][::-1]),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_an_inconsistent_file_is_refused(real, tmp_path, command, fault):
    path = shutil.copy(real, tmp_path / "bad.h5")
    with h5py.File(path, "r+") as file:
        FAULTS[fault](file)
    for words in (["export", "--format", "json"], ["export", "--format", "tau", "-o", tmp_path]):
        assert "bad.h5 is damaged" in refused(command, *words, path)


def test_every_command_refuses(real, tmp_path, command):
    path = shutil.copy(real, tmp_path / "bad.h5")
    with h5py.File(path, "r+") as file:
        del file.attrs["wall_time"]
    for words in (["report"], ["diff", real], ["scale", real], ["whatif"], ["jobs"], ["job", 1]):
        assert "bad.h5 is damaged" in refused(command, *words, path)


def test_what_no_check_foresees_is_one_line_too(real, tmp_path, command):
    path = shutil.copy(real, tmp_path)
    with h5py.File(path, "r+") as file:
        del file["function_totals/function"].attrs["strings"]
        file["function_totals"].attrs["columns"] = "function,count"
    assert refused(command, "report", path, "--show", "functions")
