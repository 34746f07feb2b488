"""Unmodified LAMMPS, on its melt example."""

import re
from pathlib import Path

import pytest
from harness import pairs_of, point_to_point_balance

MELT = Path("/usr/share/lammps/examples/melt/in.melt")


@pytest.fixture(scope="module")
def runs(module_job, require):
    """The bare run, Open MPI's count of its messages, and the profiled run."""
    if not MELT.exists():
        pytest.skip("lammps-examples is not installed")
    command = [require("lmp"), "-in", MELT, "-log", "none"]
    bare, messages = module_job.monitor(*command, ranks=4, preload=False)
    return bare, messages, module_job.mpirun(*command, ranks=4)


def thermodynamics(result):
    return re.search(r"^ *Step .*?(?=^Loop time)", result.stdout, re.MULTILINE | re.DOTALL)[0]


def test_results_are_unchanged(runs):
    bare, _, profiled = runs
    assert thermodynamics(profiled) == thermodynamics(bare)
    assert profiled.warnings == []


def test_pairs_equal_open_mpis_monitoring(runs):
    _, messages, profiled = runs
    expected = {(a, b, "p2p"): sums for (kind, a, b), sums in messages.items() if kind == "E"}
    assert pairs_of(profiled.profile) == expected and len(expected) >= 8


def test_the_profile_makes_sense(runs):
    result = runs[2]
    profile = result.profile
    loop_time = float(re.search(r"Loop time of (\S+)", result.stdout)[1])
    assert (profile.ranks.wall_time.max() > loop_time) and profile.meta["complete"]
    assert (profile.ranks.mpi_time < profile.ranks.wall_time).all()
    sent, received, carried = point_to_point_balance(profile)
    assert sent == received == carried
    assert profile.calls.caller.str.startswith("LAMMPS_NS::CommBrick::forward_comm").any()
    summary = profile.summary.splitlines()
    assert max(len(line) for line in summary if ".h5" not in line) <= 100
    assert len(summary) <= 60


def test_a_dump_has_its_exact_size(job, require):
    if not MELT.exists():
        pytest.skip("lammps-examples is not installed")
    dump = "dump 1 all custom 1 dump.melt id type x y z vx vy vz\nrun 5"
    (job.directory / "in.melt").write_text(re.sub(r"^run.*", dump, MELT.read_text(), flags=re.M))
    files = job.mpirun(require("lmp"), "-in", "in.melt").profile.files.set_index("path")
    for file in (job.directory / "dump.melt", job.directory / "log.lammps"):
        assert files.bytes_written[str(file)] == file.stat().st_size > 0
