import csv
import gzip
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rankscope
from rankscope.export.stacks import call_tree

pytestmark = pytest.mark.filterwarnings("ignore:::hatchet.*")


@pytest.fixture(scope="module")
def known(make):
    call = {"rank": 0, "thread": 0, "count": 2}
    return make(
        walls=[10, 9],
        regions=[
            {"rank": 0, "thread": 0, "path": "a", "count": 1, "time": 8},
            {"rank": 0, "thread": 0, "path": "a/b", "count": 3, "time": 5},
            {"rank": 0, "thread": 0, "path": "a/b/a", "count": 3, "time": 1},
            {"rank": 0, "thread": 1, "path": "work", "count": 1, "time": 4},
            {"rank": 1, "thread": 0, "path": "a", "count": 1, "time": 6},
        ],
        calls=[
            {**call, "region": "a/b", "function": "MPI_Send", "site": "a.c:1", "time": 1.5},
            {**call, "region": "a/b", "function": "MPI_Send", "site": "a.c:2", "time": 0.5},
            {**call, "region": "", "function": "MPI_Test", "time": 0.25, "quality": "sampled"},
            {**call, "region": "", "function": "MPI_Init", "time": 3},
        ],
    )


def test_folded_stacks_hold_each_frames_own_time(known, command):
    assert set(command("export", known, "--format", "folded").out.splitlines()) == {
        "hostile 4750000",
        "hostile;MPI_Init 3000000",
        "hostile;MPI_Test (sampled) 250000",
        "hostile;a 9000000",
        "hostile;a;b 2000000",
        "hostile;a;b;a 1000000",
        "hostile;a;b;MPI_Send 2000000",
        "hostile;(other threads);work 4000000",
    }
    one = command("export", known, "--format", "folded", "--rank", "1").out
    assert one == "hostile 3000000\nhostile;a 6000000\n"


def test_folded_names_stay_one_frame(real, command):
    for line in command("export", real, "--format", "folded").out.split("\n")[:-1]:
        assert re.fullmatch(r"hostile(;[^;\x00-\x1f]+){0,3} \d+", line)


@settings(derandomize=True, max_examples=50, database=None)
@given(
    st.dictionaries(st.sampled_from(["a", "b", "a/a", "a/b", "b/a", "a/b/c"]), st.integers(0, 9))
)
def test_own_times_add_up_to_the_root(times):
    tree = call_tree([(path, 1, time, "exact") for path, time in times.items()], [], 20)
    assert sum(node.self_time for node in tree.values()) == tree[()].time >= 20


def hatchet_times(directory):
    hatchet = pytest.importorskip("hatchet")
    rows = hatchet.GraphFrame.from_tau(str(directory)).dataframe.reset_index()
    return {
        (row["rank"], row.get("thread", 0), *(n.frame["name"] for n in row["node"].path()[1:])): (
            row["time"] / 1e6,
            row["time (inc)"] / 1e6,
        )
        for row in rows.to_dict("records")
        if row["time (inc)"] > 0
    }


def test_hatchet_reads_the_right_times(known, command, tmp_path):
    command("export", known, "--format", "tau", "-o", tmp_path / "tau")
    assert hatchet_times(tmp_path / "tau") == {
        (0, 0): (1.75, 13),
        (0, 0, "MPI_Init"): (3, 3),
        (0, 0, "MPI_Test"): (0.25, 0.25),
        (0, 0, "a"): (3, 8),
        (0, 0, "a", "b"): (2, 5),
        (0, 0, "a", "b", "a"): (1, 1),
        (0, 0, "a", "b", "MPI_Send"): (2, 2),
        (0, 1): (0, 4),
        (0, 1, "work"): (4, 4),
        (1, 0): (3, 9),
        (1, 0, "a"): (6, 6),
    }
    assert '"a" 4 3 4000000.000 8000000.000 0' in (tmp_path / "tau/profile.0.0.0").read_text()
    assert (
        "mix" in command("export", known, "--format", "tau", "-o", tmp_path / "tau", status=2).err
    )


def test_hatchet_reads_a_real_run_with_hostile_names(real, command, tmp_path):
    command("export", real, "--format", "tau", "-o", tmp_path)
    times = hatchet_times(tmp_path)
    inner = sorted(
        time for key, (_, time) in times.items() if key[2:3] == ("outer",) and len(key) == 4
    )
    regions = rankscope.load(real).regions
    assert inner == pytest.approx(sorted(regions["time"][regions["path"] != "outer"]), abs=1e-9)


def test_json_is_strict_and_exact(real, command):
    exported = command("export", real, "--format", "json").out
    data = json.loads(exported, parse_constant=pytest.fail)
    profile = rankscope.load(real)
    assert exported.isascii()
    assert data["meta"]["command"] == profile.meta["command"]
    assert data["calls"] == profile.calls.to_dict("records")
    assert data["ranks"][0]["current_time"] is None


def test_csv_holds_no_formula_or_escape(real, command, tmp_path):
    command("export", real, "--format", "csv", "-o", tmp_path / "all")
    with (tmp_path / "all/regions.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [float(row["time"]) for row in rows] == rankscope.load(real).regions["time"].tolist()
    assert {"'=1+1", "' @SUM(1);-1", "two\\x0alines\\x0d\\x1b[31m\\x9b"} <= {
        r["name"] for r in rows
    }
    assert "\x1b" not in (tmp_path / "all/meta.csv").read_text()


def test_one_table_of_one_rank(real, command, tmp_path):
    command("export", real, "-o", tmp_path / "p.CSV", "--table", "Pairs", "--rank", "1")
    assert (tmp_path / "p.CSV").read_text().splitlines()[1:] == ['1,0,"p2p",10,10000,"exact"']


def test_the_outputs_name_is_taken_at_its_word(real, command, tmp_path):
    command("export", real, "--table", "pairs", "-o", tmp_path / "p.csv.gz")
    command("export", real, "--table", "pairs", "-o", f"{tmp_path}/new/", "--format", "csv")
    packed, plain = (tmp_path / name for name in ("p.csv.gz", "new/pairs.csv"))
    assert gzip.decompress(packed.read_bytes()) == plain.read_bytes()
    assert "a directory" in command("report", real, "--html", f"{tmp_path}/a/", status=2).err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "choose a --format"),
        (["--format", "tau"], "needs -o"),
        (["--format", "csv", "--table", "cals"], "only .*calls"),
        (["--format", "csv", "--table", "calls; ranks"], "one table"),
        (["--format", "json", "--rank", "2"], "the last is 1"),
        (["--format", "json", "-o", "/none/a"], "no directory"),
        (["--format", "json", "-o", "/dev/full"], "No space"),
    ],
)
def test_bad_options_name_the_cause(real, command, options, cause):
    assert re.search(cause, command("export", real, *options, status=2).err)


def test_a_profile_is_never_overwritten(real, command):
    assert "would be lost" in command("export", real, "--format", "json", "-o", real, status=2).err
    assert "would be lost" in command("report", real, "--html", real, status=2).err
