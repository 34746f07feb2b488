"""Sampled code in the reports, comparisons and exports, from profiles with chosen stacks."""

import gzip
import re
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from harness import ROOT

import rankscope
from rankscope.samples import short_name

PROTO = Path("/usr/share/gocode/src/github.com/google/pprof/proto/profile.proto")
PAIR, BUILD = "md::Pair::compute", "md::Neighbour<int>::build"


@pytest.fixture(scope="module")
def uneven(sampled):
    return sampled(
        {f"main;{PAIR}": 8, f"main;{BUILD}": 1.9, "(cut);[libm.so]": 0.1},
        {f"main;{PAIR}": 2, f"main;{BUILD}": 2, "main;MPI_Barrier": 6},
    )


def test_tables_of_the_job_and_of_a_rank(uneven, command):
    rows = [row.split() for row in command("report", uneven, "--show", "code").out.splitlines()]
    assert [PAIR, "50.0%", "5.00", "s"] in [row[:4] for row in rows]
    assert rows[-1][0] == "[libm.so]" and "(few)" in rows[-1]
    shown = command("report", uneven, "--show", "code,libraries,stacks", "--rank", "1").out
    assert re.search(rf"of rank 1, estimated.*\n.*\n(.*\n)?{PAIR} +20.0% +2.00 s", shown)
    assert re.search(r"60.0% +6.00 s +600 +MPI_Barrier < main\n", shown)


def test_the_flame_graph_adds_up(uneven):
    profile = rankscope.load(uneven)
    whole, most, least = (each for each in profile.plot.flame().data if each.type == "icicle")
    assert dict(zip(whole.labels, whole.values)) == pytest.approx(
        {
            **dict.fromkeys(["all ranks", "main", "(cut)"], 0),
            **{"Pair::compute": 10, "Neighbour::build": 3.9, "MPI_Barrier": 6, "[libm.so]": 0.1},
        }
    )
    assert (most.labels[0], least.labels[0]) == ("rank 0 (most work)", "rank 1 (least work)")
    assert sum(profile.plot.flame([1]).data[0].values) == pytest.approx(10)


def test_too_few_samples_or_none_say_so(make, command, tmp_path):
    path = make(notes={"topic": ["stacks"], "text": ["Too few."]})
    assert command("report", path, "--show", "code").out.endswith("samples: Too few.\n")
    assert "Too few." in command("export", path, "-o", tmp_path / "a.pprof", status=2).err
    released = ROOT / "test/fixtures/format-1.h5"
    refusal = command("export", released, "--format", "folded", "--table", "stacks", status=2)
    assert "sampled no stacks" in refusal.err


def test_diff_tells_change_from_chance(sampled, make, command):
    before = sampled({"main;a": 5, "main;b": 4, "main;c": 4}, {"main;a": 5, "main;b": 4})
    after = sampled(*[{"main;a": 2, "main;b": 4.1, "main;c": 2}] * 2)
    rows = rankscope.diff(before, after).query("kind == 'code'").set_index("name")
    assert rows["change"].to_dict() == pytest.approx({"a": -3, "b": 0.1, "c": 0})
    assert [name for name, mark in rows["quality"].items() if "within_noise" in mark] == ["b"]
    table = command("diff", before, after).out.split("by sample")[1].split("\n\n")[0]
    assert [line.split()[0] for line in table.splitlines()[2:]] == ["a", "c"]
    assert "no change beyond chance" in command("diff", before, before).out
    assert "code" not in set(rankscope.diff(before, make())["kind"])


def test_scale_names_the_function_that_stops_scaling(sampled, command):
    runs = [sampled(*[{"main;shared": 8 / size, "main;serial": 2}] * size) for size in (1, 2, 4)]
    assert "\nserial stops scaling at 2 ranks" in command("scale", *runs).out


def test_folded_stacks(uneven, sampled, command):
    assert command("export", uneven, "--format", "folded", "--rank", "1").out.splitlines() == [
        "main;MPI_Barrier 6000000",
        f"main;{BUILD} 2000000",
        f"main;{PAIR} 2000000",
    ]
    timed = sampled({"#a\n;b 1": 1}, regions=[{"rank": 0, "path": "r", "time": 1}])
    assert command("export", timed, "--format", "folded").out == "hostile;r 1000000\n"
    stacks = command("export", timed, "--format", "folded", "--table", "stacks").out
    assert stacks == "\\x23a\\x0a;b_1 1000000\n"


def test_pprofs_own_schema_reads_the_export(uneven, command, require, tmp_path):
    if not PROTO.exists():
        pytest.skip("golang-github-google-pprof-dev is not installed")
    command("export", uneven, "-o", tmp_path / "a.pb.gz")
    decode = [require("protoc"), "--decode=perftools.profiles.Profile", "-I", PROTO.parent, PROTO]
    message = gzip.decompress((tmp_path / "a.pb.gz").read_bytes())
    text = subprocess.check_output(decode, input=message).decode()
    assert not re.search(r"^ *\d+[: ]", text, re.M), "a field that the schema does not know"

    def numbers(kind, field):
        bodies = re.findall(rf"^{kind} {{(.*?)^}}", text, re.M | re.S)
        return [list(map(int, re.findall(rf"\b{field}: (\d+)", body))) for body in bodies]

    strings = re.findall(r'^string_table: "(.*)"', text, re.M)
    names = {a: strings[b] for a, b in numbers("function", "(?:id|name)")}
    at = {a: names[b] for a, b in numbers("location", "(?:id|function_id)")}
    stacks = [tuple(at[each] for each in ids) for ids in numbers("sample", "location_id")]
    values = dict(zip(stacks, numbers("sample", "value")))
    assert values[PAIR, "main"] == [1000, 10**10] and len(values) == 4
    assert [strings[each] for each in numbers("sample_type", "(?:type|unit)")[1]] == [
        "cpu",
        "nanoseconds",
    ]


def test_short_names():
    names = pd.Series([BUILD, "(anonymous namespace)::A::operator<<", "<module> in a.py"])
    assert list(names.map(short_name)) == ["Neighbour::build", "A::operator<<", "<module> in a.py"]
    assert short_name("task.<locals>.<genexpr>") == "task.<genexpr>"
