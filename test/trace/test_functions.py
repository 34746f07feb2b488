"""What-if for sampled functions, against simulating the faster program."""

import pandas as pd
import pytest
from simulation import Machine

from rankscope import ProfileError
from rankscope.whatif import analyse, report

PAIR, SETUP, OTHER = "md::Pair::compute", "md::setup", "md::Bond::compute"


def simulate(directory, faster=None, asleep=0.0):
    """Rank 0 sets up alone, and then has more pairs in every step."""
    rows = []

    def program(rank):
        def run(function, seconds):
            rank.work(seconds * (1 - (faster or {}).get(function, 0)))
            rows.append({"rank": rank.number, "function": function, "time": seconds})

        run(SETUP, 0 if rank.number else 1)
        yield from rank.collective("Barrier")
        for _ in range(10):
            run(PAIR, 0.1 if rank.number else 0.15)
            run(OTHER, 0.05)
            rank.work(asleep)
            yield from rank.collective()

    machine = Machine(program, 3, latency=0)
    if faster:
        return machine
    code = pd.DataFrame(rows).groupby(["rank", "function"], as_index=False).sum()
    code = code.assign(thread=0, region="", self_time=code["time"], quality="sampled")
    cpu = code.groupby(["rank", "thread"], as_index=False)["time"].sum()
    waits = machine.time - cpu["time"] - 10 * asleep
    return machine, machine.profile(
        directory,
        code=code,
        code_totals=pd.DataFrame({"samples": [1000]}),
        sampling=cpu.assign(cpu_time=cpu["time"]),
        threads=cpu.assign(cpu_wait_time=0.0),
        ranks=machine.tables()["ranks"].assign(thread_mpi_time=waits, paused_time=0.0),
    )


@pytest.mark.parametrize("asleep", [0, 0.1])
@pytest.mark.parametrize("function", [PAIR, SETUP, OTHER])
def test_a_function_saves_what_the_faster_program_does(tmp_path, function, asleep):
    machine, profile = simulate(tmp_path, asleep=asleep)
    for reduction in (0.5, 1):
        truth = 1 - simulate(tmp_path, {function: reduction}, asleep).time / machine.time
        assert profile.whatif(function, reduction) == pytest.approx(truth, abs=0.03)


def test_names_as_people_type_them(tmp_path):
    analysis = analyse(simulate(tmp_path)[1])
    for typed in (PAIR, " Pair::compute() ", "pair::COMPUTE"):
        assert analysis.function_named(typed) == PAIR
    with pytest.raises(ProfileError, match=r"could be .*Pair.* or .*Bond"):
        analysis.saving("compute", 1)
    with pytest.raises(ProfileError, match="did you mean 'Pair::compute'"):
        analysis.saving("Pair::compte", 1)
    assert "is an estimate" in " ".join(report.one_region(analysis, "setup", 0.5))
    assert list(analysis.ranking("function")["name"]) == [PAIR, SETUP, OTHER]
