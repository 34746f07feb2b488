"""Predictions from simulated traces, against simulating the faster program."""

import random

import programs
import pytest
from simulation import LATENCY, Machine, Window

from rankscope.whatif import analyse

EXACT = 1e-9


def wrong_clocks(seed, size, skew, drift=0.0, hosts=True):
    generator = random.Random(seed)
    return [
        Window(
            skew=generator.uniform(-skew, skew),
            drift=generator.uniform(-drift, drift),
            host=f"node{rank}" if hosts else "node",
        )
        for rank in range(size)
    ]


def assert_predicts(machine, profile, regions, tolerance=EXACT):
    analysis = analyse(profile)
    assert analysis.replay.replayed_time == pytest.approx(analysis.window, rel=EXACT)
    assert analysis.matching.unmatched == 0
    for region in regions:
        for reduction in (0.3, 1):
            expected = machine.true_saving(region, reduction)
            assert analysis.saving(region, reduction) == pytest.approx(expected, abs=tolerance)


def test_answers_worked_out_by_hand(tmp_path):
    profile = Machine(programs.off_path, 4, latency=0).profile(tmp_path)
    assert profile.whatif("big", 1) == pytest.approx(0, abs=EXACT)
    assert profile.whatif("slow", 0) == pytest.approx(0, abs=EXACT)
    assert profile.whatif("slow", 0.1) == pytest.approx(0.1)
    assert profile.whatif("slow", 0.9) == pytest.approx(0.2)  # the path moves to the other ranks


@pytest.mark.parametrize("program", programs.SHAPES)
def test_each_shape_is_exact(tmp_path, program):
    machine = Machine(program, 4)
    profile = machine.profile(tmp_path)
    assert_predicts(machine, profile, programs.SHAPES[program])
    assert analyse(profile).window == pytest.approx(machine.time)
    assert analyse(profile).doubts == []


@pytest.mark.parametrize("skew", [0.002, 3600])
@pytest.mark.parametrize("drift", [0, 1e-4])
@pytest.mark.parametrize("program", [programs.imbalance, programs.off_path, programs.halo])
def test_skewed_and_drifting_clocks(tmp_path, program, skew, drift):
    machine = Machine(program, 4)
    profile = machine.profile(tmp_path, wrong_clocks(1, 4, skew, drift))
    # Messages alone cannot tell an offset from a latency; collectives can.
    tolerance = machine.size * LATENCY / machine.time if program is programs.halo else 1e-7
    assert_predicts(machine, profile, programs.SHAPES[program], tolerance)


def test_a_skew_within_one_host_is_noticed(tmp_path):
    machine = Machine(programs.imbalance, 4)
    profile = machine.profile(tmp_path, wrong_clocks(2, 4, 5, hosts=False))
    assert_predicts(machine, profile, ["common", "extra"], 1e-7)


@pytest.mark.parametrize("drift", [0, 1e-4])
def test_clocks_with_messages_in_one_direction_only(tmp_path, drift):
    def chain(rank):
        for _ in range(30):
            if rank.number:
                yield from rank.recv(rank.number - 1)
            rank.work(0.010 - 0.002 * rank.number, f"stage{rank.number}")
            if rank.number < rank.size - 1:
                yield from rank.send(rank.number + 1)
        yield from rank.send(rank.number)
        yield from rank.recv(rank.number)  # a receive that does not wait shows the latency

    machine = Machine(chain, 3)
    profile = machine.profile(tmp_path, wrong_clocks(3, 3, 1, drift))
    assert_predicts(machine, profile, ["stage0", "stage1", "stage2"], 1e-7)


@pytest.mark.parametrize("skew", [0, 2e-4, 100])
@pytest.mark.parametrize("collectives", [0, 1, 50])
def test_clocks_when_a_wait_has_several_possible_causes(tmp_path, skew, collectives):
    def stencil(rank):
        generator = random.Random(rank.number)
        for step in range(50):
            if step < collectives:
                yield from rank.collective()
            rank.work(generator.uniform(0.002, 0.008), "all")
            rank.work(0.002 * (rank.number == 2), "one")
            requests = []
            for offset in (-1, 1):
                requests.append((yield from rank.irecv((rank.number + offset) % rank.size)))
                yield from rank.send((rank.number + offset) % rank.size)
            yield from rank.wait(*requests)

    machine = Machine(stencil, 6)
    profile = machine.profile(tmp_path, wrong_clocks(4, 6, skew, 1e-4 * bool(skew)))
    assert_predicts(machine, profile, ["all", "one"], 1e-4)


@pytest.mark.parametrize("seed", range(25))
def test_random_programs_are_exact(tmp_path, seed):
    machine = Machine(programs.tangle(seed), 2 + seed % 4)
    assert_predicts(machine, machine.profile(tmp_path), "abc")


@pytest.mark.parametrize("seed", range(10))
def test_random_programs_with_wrong_clocks(tmp_path, seed):
    machine = Machine(programs.tangle(seed, steps=150), 4)
    profile = machine.profile(tmp_path, wrong_clocks(seed, 4, 10, 1e-4))
    assert_predicts(machine, profile, "a", 1e-4)
    assert analyse(profile).replay.clock_error < 50e-6


def test_curves_equal_single_answers_and_rank_by_saving(tmp_path):
    analysis = analyse(Machine(programs.tangle(7), 4).profile(tmp_path))
    ranking = analysis.ranking()
    assert sorted(ranking["name"]) == ["a", "b", "c"]
    assert ranking["saving_50"].is_monotonic_decreasing
    for row in ranking.to_dict("records"):
        assert row["saving_100"] <= row["critical"] + EXACT
        for percent in range(0, 101, 10):
            expected = analysis.saving(row["name"], percent / 100)
            assert row[f"saving_{percent}"] == pytest.approx(expected, abs=3e-4)


def test_the_largest_region_is_not_the_first(tmp_path):
    ranking = analyse(Machine(programs.off_path, 4, latency=0).profile(tmp_path)).ranking()
    assert list(ranking["name"]) == ["slow", "big"]
    assert list(ranking["share"]) == pytest.approx([0.25, 0.6])
    assert list(ranking["critical"]) == pytest.approx([1, 0])


def test_stretches_stand_in_for_regions(tmp_path):
    def program(rank):
        for _ in range(10):
            rank.work(0.006 if rank.number else 0.002)
            yield from rank.collective(site="a.c:1")
            rank.work(0.004)
            yield from rank.collective(site="a.c:2")

    profile = Machine(program, 2, latency=0).profile(tmp_path)
    ranking = analyse(profile).ranking()
    assert list(ranking["name"][:2]) == ["a.c:2 -> a.c:1", "a.c:1 -> a.c:2"]
    assert list(ranking["saving_100"][:2]) == pytest.approx([0.54, 0.4])
    assert profile.whatif("a.c:1->a.c:2", 0.5) == pytest.approx(0.2)


def test_a_name_covers_all_its_paths_once(tmp_path):
    def program(rank):
        rank.work(1, "x/y")
        with rank.region("outer"), rank.region("x/y"):
            rank.work(1)
            with rank.region("inner"):
                rank.work(1, "x/y")
        rank.work(1)
        yield from rank.collective()

    profile = Machine(program, 2, latency=0).profile(tmp_path)
    assert profile.whatif("x/y", 1) == pytest.approx(0.75)
    assert profile.whatif("outer/x%2Fy", 1) == pytest.approx(0.5)


def test_the_critical_path(tmp_path):
    machine = Machine(programs.pipeline, 4)
    path = analyse(machine.profile(tmp_path)).critical_path()
    assert path["time"].sum() == pytest.approx(machine.time)
    work = path.groupby(["rank", "region"])["work"].sum()
    assert work[work > EXACT].to_dict() == pytest.approx(
        {(0, "stage0"): 0.004, (1, "stage1"): 0.006, (2, "stage2"): 0.12, (3, "stage3"): 0.005}
    )
    assert path["site"][0] == "app.c:send"


def test_balance_also_when_the_late_rank_changes(tmp_path):
    def program(rank):
        for step in range(8):
            rank.work(0.010 if rank.number == step % 4 else 0.002, "solve")
            yield from rank.sendrecv((rank.number + 1) % 4, (rank.number - 1) % 4)
            yield from rank.collective()

    analysis = analyse(Machine(program, 4, latency=0).profile(tmp_path))
    assert analysis.balance("solve") == pytest.approx(0.6)


def test_balance_when_ranks_enter_unequally_often(tmp_path):
    def program(rank):
        for step in range(3):
            for _ in range(3 if rank.number == step % 2 else 1):
                rank.work(0.002, "task")
            yield from rank.collective()

    assert analyse(Machine(program, 2, latency=0).profile(tmp_path)).balance(
        "task"
    ) == pytest.approx(1 / 3)


@pytest.mark.parametrize("program", [programs.halo, programs.pipeline, programs.imbalance])
def test_the_ideal_network(tmp_path, program):
    slow, ideal = Machine(program, 4, latency=0.001), Machine(program, 4, latency=0)
    network = analyse(slow.profile(tmp_path)).ideal_network()
    assert network.saving == pytest.approx(1 - ideal.time / slow.time)
    assert network.transfer == pytest.approx(ideal.time / slow.time)
    assert network.communication == pytest.approx(network.serialisation * network.transfer)


def test_waits(tmp_path):
    waits = analyse(Machine(programs.imbalance, 4).profile(tmp_path)).waits()
    assert waits["wait_time"].tolist() == pytest.approx([3 * programs.STEPS * 0.010])
    assert (waits["time"] - waits["wait_time"])[0] == pytest.approx(4 * programs.STEPS * LATENCY)

    waits = analyse(Machine(programs.rendezvous, 2).profile(tmp_path)).waits()
    assert waits["function"][0] == "MPI_Send"
    assert waits["wait_time"][0] > waits["time"][0] / 2
