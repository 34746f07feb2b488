"""rankscope diff and rankscope scale."""

import json
import math

import pytest

import rankscope


def run(make, ranks, solve, reduce, line=10, **more):
    """Every rank computes in "step/solve", then spends `reduce` seconds in MPI within "step"."""
    call = {"function": "MPI_Allreduce", "site": f"a.c:{line}", "caller": "main", "region": "step"}
    regions = [("step", solve + reduce, reduce), ("step/solve", solve, solve)]
    return make(
        walls=[solve + reduce] * ranks,
        calls=[{"rank": rank, "count": 5, "time": reduce, **call, **more} for rank in range(ranks)],
        regions=[
            {"rank": rank, "path": path, "count": 5, "time": time, "self_time": own}
            for rank in range(ranks)
            for path, time, own in regions
        ],
    )


@pytest.fixture(scope="module")
def two(make):
    return run(make, 2, 8, 2)


@pytest.fixture(scope="module")
def four(make):
    return run(make, 4, 4, 7, line=14, quality="time_sampled")


def test_diff_compares_the_mean_rank_and_follows_a_moved_line(two, four):
    rows = rankscope.diff(two, rankscope.load(four))
    assert rows[["kind", "name", "before", "after", "change"]].values.tolist() == [
        ["job", "wall time", 10, 11, 1],
        ["region", "step/solve", 8, 4, -4],
        ["region", "step", 10, 11, 1],
        ["function", "MPI_Allreduce", 2, 7, 5],
        ["function", "(outside MPI)", 8, 4, -4],
        ["site", "MPI_Allreduce at a.c:14", 2, 7, 5],
    ]


def test_diff_shows_what_is_new_gone_and_estimated(make, two, four, command):
    shown = command("diff", two, four).out
    assert "B is slower: wall time +1.00 s (+10.0%)" in shown
    assert "time_sampled" in shown
    bare = make()
    assert "gone" in command("diff", two, bare).out
    assert "Regions: none" in command("diff", bare, bare).out
    new = json.loads(command("diff", bare, two, "--format", "JSON").out)[1]
    assert (new["name"], new["before"], new["change"]) == ("step", None, 10)


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ([], 0),
        (["--threshold", "10"], 0),
        (["--threshold", " 9.9 %"], 1),
        (["--threshold", "9,9"], 1),
        (["--threshold", "20", "--strict"], 1),
        (["--threshold", "50", "--strict"], 0),
        (["--threshold", "nan"], 2),
        (["--threshold", "1,000"], 2),
        (["--strict"], 2),
    ],
)
def test_threshold_sets_the_exit_status(two, four, command, options, status):
    assert bool(command("diff", two, four, *options, status=status).err) == bool(status)


def test_a_killed_run_is_never_taken_for_a_fast_one(make, two, command):
    why = [{"topic": "ending", "text": "Incomplete: the job was killed."}]
    killed = make(meta={"complete": 0, "ending": "killed"}, notes=why)
    assert "was killed" in command("diff", two, killed).out
    assert "incomplete" in command("diff", two, killed, "--threshold", "5", status=2).err
    assert "incomplete" in command("scale", two, killed, status=2).err


def test_strong_scaling_names_the_region_that_stops(make, two, command):
    files = [run(make, 8, 2, 3), two, run(make, 4, 4, 1), two, run(make, 2, 80, 20)]
    scaling = rankscope.scale(files)
    assert scaling.runs[["ranks", "runs", "speedup", "efficiency"]].values.tolist() == [
        [2, 3, 1, 1],
        [4, 1, 2, 1],
        [8, 1, 2, 0.5],
    ]
    limits = scaling.limits.set_index("name")
    assert limits.loc["step", ["lost", "stops_at"]].tolist() == [2.5, 8]
    assert limits.loc["step/solve", ["efficiency", "stops_at"]].tolist() == [1, -1]
    assert "Region step stops scaling at 8 ranks" in command("scale", *files).out
    assert list(scaling.plot().data[0].y) == [1, 1, 0.5]


def test_weak_scaling_wants_the_time_to_stay(two, four, command):
    rows = json.loads(command("scale", "--weak", two, four, "--format", "json").out)
    at_four = {row["name"]: row for row in rows if row["ranks"] == 4}
    assert math.isclose(at_four["wall time"]["efficiency"], 10 / 11)
    assert (at_four["step"]["ideal"], at_four["step"]["lost"]) == (2, 5)
    assert at_four["MPI_Allreduce"]["quality"] == "time_sampled"


def test_scaling_needs_two_sizes_but_no_regions(make, two, command):
    assert "two different" in command("scale", two, two, status=2).err
    assert "(outside MPI) stops scaling at 2" in command("scale", make(), make([1, 1])).out


def test_a_run_that_lacked_cpus_gets_no_verdict(make, two, command):
    short = make([12], notes={"topic": ["cpu_shortage"], "text": ["They waited."]})
    shown = command("diff", two, short).out
    assert "They waited." in shown
    assert "No verdict on the code: wall time +2.00 s (+20.0%), but B lacked CPUs" in shown
    assert "slower" not in shown
    assert rankscope.diff(two, short)["quality"][0] == "cpu_shortage"
    assert "They waited." in " ".join(command("scale", two, short).out.split())
    for name in ("diff", "scale"):
        assert "They waited." in command(name, two, short, "--format", "csv").err


def test_runs_of_other_programs_or_commands_are_pointed_out(make, two, command):
    other, script = (make(meta={name: "other"}) for name in ("program", "command"))
    for name in ("diff", "scale"):
        assert 'different names: "hostile", "other"' in command(name, two, other).out
        assert "different commands" in command(name, two, script).out
        assert "different" not in command(name, two, make()).out


def test_threads_are_part_of_a_runs_size(sampled, command):
    def run(ranks, threads, wall):
        meta = {"busy_threads": ranks * threads, "wall_time": wall}
        return sampled(*[{"main;solve": 8 / ranks}] * ranks, meta=meta)

    files = run(2, 2, 2.0), run(2, 1, 4.0), run(4, 1, 4.0)
    scaling = rankscope.scale(files)
    assert scaling.runs[["ranks", "threads", "runs", "efficiency"]].values.tolist() == [
        [2, 2, 1, 1],
        [2, 4, 1, 1],
        [4, 4, 1, 0.5],
    ]
    assert list(scaling.parts.query("name == 'solve'")["efficiency"]) == [1, 1, 1]
    assert "ranks  threads  runs" in command("scale", *files[:2]).out


def test_diff_names_the_function_around_an_address(make):
    calls = [{"rank": 0, "function": "MPI_Send", "caller": "f", "time": 1}]
    before, after = (make(calls=[{**calls[0], "site": f"a.so+0x{at}"}]) for at in (10, 20))
    sites = rankscope.diff(before, after).query("kind == 'site'")
    assert sites[["name", "change"]].values.tolist() == [["MPI_Send in f at 0x20", 0]]
