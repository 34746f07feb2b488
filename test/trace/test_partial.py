"""Traces that cover only part of a run, or hold what the replay does not model."""

import random

import numpy as np
import pandas as pd
import programs
import pytest
from simulation import Machine, Window, write_profile

from rankscope import ProfileError
from rankscope.whatif import DoubtWarning, analyse, has_trace


def long_imbalance(rank):
    for _ in range(5):
        yield from programs.imbalance(rank)


@pytest.mark.parametrize("closed_by", ["full", "killed"])
def test_windows_that_end_apart(tmp_path, closed_by):
    machine = Machine(long_imbalance, 4)
    windows = [Window(end=end, closed_by=closed_by) for end in (0.9, 0.615, 1.1, np.inf)]
    analysis = analyse(machine.profile(tmp_path, windows))
    assert analysis.window == pytest.approx(0.61, abs=0.011)
    assert analysis.saving("extra", 1) == pytest.approx(0.5, abs=0.01)
    assert analysis.matching.unmatched == 0
    assert f"{analysis.window / machine.time:.1%} of the run" in analysis.notes[0]
    assert closed_by in analysis.notes[0]


def test_a_trace_beyond_the_limit_is_read_in_part(tmp_path):
    profile = Machine(long_imbalance, 4).profile(tmp_path)
    part = analyse(profile, max_events=400)
    assert part.window == pytest.approx(0.4, abs=0.021)  # rank 0 has five events a step
    assert part.saving("extra", 1) == pytest.approx(0.5, abs=0.01)
    assert "--max-events" in part.notes[0]
    assert analyse(profile).window == pytest.approx(1.2, abs=0.001)


@pytest.mark.parametrize("overlaps", [False, True])
def test_a_transfer_that_work_may_hide_is_admitted(tmp_path, overlaps):
    def program(rank):
        for _ in range(20):
            if rank.number:
                request = yield from rank.irecv(0)
                rank.work(0.010 if overlaps else 0, "work")
                yield from rank.wait(request)
                rank.work(0 if overlaps else 0.010, "work")
            else:
                rank.work(0.001, "pack")
                yield from rank.send(1, size=20_000_000)
            yield from rank.collective()

    analysis = analyse(Machine(program, 2).profile(tmp_path))
    assert any("overlap with work" in doubt for doubt in analysis.doubts) == overlaps
    assert "2 ranks share a node" in analysis.notes[-1]


@pytest.mark.parametrize("slowdown", [1, 5])
def test_a_congested_network_is_admitted(tmp_path, slowdown):
    def program(rank):
        for step in range(20):
            rank.work(0.001, "work")
            if rank.number:
                yield from rank.recv(0)
                rank.now += 0.001 * (slowdown if step else 1)
                rank.events[-1]["end"] = rank.now
            else:
                yield from rank.send(1, size=1_000_000)
            yield from rank.collective()

    windows = [Window(host="a"), Window(host="b")]
    analysis = analyse(Machine(program, 2).profile(tmp_path, windows))
    assert any("cross the network" in doubt for doubt in analysis.doubts) == (slowdown > 1)
    assert not any("share a node" in note for note in analysis.notes)


def test_a_hang_is_not_replayed(tmp_path):
    tables = Machine(programs.imbalance, 2).tables()
    tables["trace_windows"] = tables["trace_windows"].assign(end=3600.0, closed_by="killed")
    profile = write_profile(tmp_path / "hang.h5", tables)
    assert profile.whatif("extra", 1) == pytest.approx(0.5, abs=1e-3)


def test_a_producer_that_ran_ahead_does_not_hide_the_consumer(tmp_path):
    machine = Machine(lambda rank: programs.pipeline(rank, 400), 4)
    profile = machine.profile(tmp_path, [Window(end=1.5)] * 4)
    assert profile.whatif("stage2", 0.3) == pytest.approx(0.3, abs=0.01)
    assert profile.whatif("stage2", 1) == pytest.approx(0.4, abs=0.01)
    assert profile.whatif("stage0", 1) == pytest.approx(0, abs=0.01)


def test_messages_that_are_always_in_flight(tmp_path):
    def program(rank):
        other = 1 - rank.number
        for step in range(200):
            yield from rank.send(other)
            rank.work(0.005 if rank.number else 0.004, f"work{rank.number}")
            if step >= 3:
                yield from rank.recv(other)

    analysis = analyse(Machine(program, 2).profile(tmp_path, [Window(end=0.8)] * 2))
    assert analysis.window == pytest.approx(0.8, abs=0.01)
    assert analysis.saving("work1", 0.1) == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize("seed", range(15))
def test_any_windows_match_as_the_whole_run_does(tmp_path, seed):
    def pairs(profile):
        replay = analyse(profile).replay
        transfers, messages = replay.trace.transfers, replay.messages
        ends = [(transfers.rank[e], transfers.order[e]) for e in (messages.send, messages.receive)]
        return {(a, b): (c, d) for a, b, c, d in zip(*ends[0], *ends[1])}

    def program(rank):
        for step in range(60):
            yield from rank.send((rank.number + 1) % 3, step % 2)
            rank.work(random.Random(f"{seed} {rank.number} {step}").uniform(0, 0.01), "a")
            if step >= 4:
                yield from rank.recv((rank.number - 1) % 3, step % 2)
        for step in range(4):
            yield from rank.recv((rank.number - 1) % 3, step % 2)

    machine, generator = Machine(program, 3), random.Random(seed)
    whole = pairs(machine.profile(tmp_path))
    windows = [Window(generator.uniform(0, 0.1), generator.uniform(0.2, 0.28)) for _ in range(3)]
    profile = machine.profile(tmp_path, windows)
    part = pairs(profile)
    assert len(part) > 30
    assert part.items() <= whole.items()
    assert analyse(profile).matching.unmatched == 0
    assert analyse(profile).replay.replayed_time == pytest.approx(analyse(profile).window)


@pytest.mark.parametrize("seed", range(15))
def test_any_cut_of_any_program_replays_soundly(tmp_path, seed):
    machine, generator = Machine(programs.tangle(seed, 80), 4), random.Random(seed)
    windows = [
        Window(
            generator.uniform(0, 0.3) * machine.time,
            generator.uniform(0.7, 1.1) * machine.time,
            generator.choice(["full", "killed"]),
        )
        for _ in range(4)
    ]
    analysis = analyse(machine.profile(tmp_path, windows))
    assert analysis.replay.replayed_time == pytest.approx(analysis.window)
    assert 0.25 * machine.time < analysis.window < machine.time
    curve = analysis.curve("a")
    assert curve.iloc[0] == 0
    assert curve.round(9).is_monotonic_increasing
    assert curve.iloc[-1] < 1


def test_uncounted_channels_are_matched_only_if_their_counts_agree(tmp_path):
    windows = [Window(start=0.02, quality="channels_lost")] * 4
    analysis = analyse(Machine(programs.pipeline, 4).profile(tmp_path, windows))
    assert analysis.matching.unmatched > 0
    assert any("too many tags" in doubt for doubt in analysis.doubts)


def doubted(tmp_path, tables, region, expected):
    with pytest.warns(DoubtWarning, match=expected):
        return write_profile(tmp_path / "doubt.h5", tables).whatif(region, 1)


def test_a_rank_without_a_trace(tmp_path):
    tables = Machine(programs.imbalance, 3).tables([Window(), Window(), None])
    assert doubted(tmp_path, tables, "extra", "Ranks 2 have no") == pytest.approx(0.5, abs=1e-3)


def test_ranks_that_lacked_a_core(tmp_path):
    tables = Machine(programs.imbalance, 2).tables()
    tables["notes"] = pd.DataFrame([{"topic": "cpu_shortage", "text": "waited for a CPU 40.0%"}])
    doubted(tmp_path, tables, "extra", "waited for a CPU 40.0%")


def test_an_unmatched_message(tmp_path):
    def program(rank):
        yield from rank.send(1 - rank.number, tag=9)
        yield from programs.imbalance(rank)

    tables = Machine(program, 2).tables()
    assert doubted(tmp_path, tables, "extra", "2 sends or") == pytest.approx(0.5, abs=1e-3)


def test_messages_that_would_form_a_cycle(tmp_path):
    def program(rank):
        rank.work(1, "work")
        yield from rank.send(1 - rank.number)
        yield from rank.recv(1 - rank.number)

    tables = Machine(program, 2, latency=0.01).tables()
    transfers = tables["trace_transfers"]
    transfers["kind"] = transfers["kind"].map({"send": "receive", "receive": "send"})
    analysis = analyse(write_profile(tmp_path / "cycle.h5", tables))
    assert analysis.replay.replayed_time == pytest.approx(analysis.window)


def test_one_sided_calls(tmp_path):
    def program(rank):
        yield from rank.call("MPI_Put", [rank.transfer("one_sided", peer=0)])
        yield from programs.imbalance(rank)

    doubted(tmp_path, Machine(program, 2).tables(), "extra", "one-sided")


def test_wildcards_that_wait(tmp_path):
    def program(rank):
        rank.work(rank.number, "task")
        yield from (rank.send(0) if rank.number else rank.recv(1, wildcard=True))

    saving = doubted(tmp_path, Machine(program, 2).tables(), "task", "MPI_ANY_SOURCE")
    assert saving == pytest.approx(1, abs=1e-3)


def test_slow_polls_count_as_work(tmp_path):
    def program(rank):
        if rank.number:
            rank.work(1, "task")
            yield from rank.send(0)
        else:
            yield from rank.poll((yield from rank.irecv(1)), interval=0.01)

    saving = doubted(tmp_path, Machine(program, 2).tables(), "task", "between slow polls")
    assert saving == pytest.approx(0, abs=1e-3)


def test_regions_of_other_threads(tmp_path):
    tables = Machine(programs.imbalance, 2).tables()
    events = tables["trace_events"]
    worker = events[events["rank"] == 1].head(2).assign(thread=1, region="kernel")
    tables["trace_events"] = pd.concat([events, worker])
    doubted(tmp_path, tables, "extra", r"Other threads .*\(kernel\)")
    with pytest.raises(ProfileError, match="only on threads"):
        write_profile(tmp_path / "threads.h5", tables).whatif("kernel", 0.5)


def test_each_refusal_names_its_cure(tmp_path):
    machine = Machine(programs.imbalance, 2)
    profile = machine.profile(tmp_path, region_totals=pd.DataFrame({"name": ["setup"]}))
    for region, reduction, expected in [
        ("EXTRA", 0.5, "did you mean 'extra'"),
        ("", 0.5, "`rankscope whatif FILE` lists its regions"),
        ("setup", 0.5, "RANKSCOPE_TRACE_START=region:setup"),
        ("extra", 30, "a fraction from 0 to 1"),
        ("extra", float("nan"), "a fraction from 0 to 1"),
    ]:
        with pytest.raises(ProfileError, match=expected):
            profile.whatif(region, reduction)

    with pytest.raises(ProfileError, match=r"no events in common.*RANKSCOPE_TRACE_EVENTS"):
        machine.profile(tmp_path, [Window(end=0.05), Window(start=0.1)]).whatif("extra", 1)

    plain = write_profile(tmp_path / "plain.h5", {"ranks": machine.tables()["ranks"]})
    assert not has_trace(plain)
    with pytest.raises(ProfileError, match="RANKSCOPE_TRACE=on"):
        plain.whatif("extra", 1)

    tables = machine.tables()
    tables["trace_transfers"]["event"] += 10**6
    with pytest.raises(ProfileError, match="damaged"):
        write_profile(tmp_path / "damaged.h5", tables).whatif("extra", 1)


def test_ranks_with_no_events_at_all(tmp_path):
    def program(rank):
        rank.work(1)
        yield from ()

    analysis = analyse(Machine(program, 2).profile(tmp_path))
    assert analysis.ranking()[["name", "saving_100"]].values.tolist() == [["(start) -> (end)", 1]]
    assert analysis.waits().empty
