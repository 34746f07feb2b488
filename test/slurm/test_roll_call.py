"""Under Slurm's launchers too, finalize waits for no rank that lacks the library."""

import shutil

import pytest
from harness import pairs_of
from slurm.cluster import Cluster, installed, require_mpi_across_nodes

pytestmark = pytest.mark.every_mpi

# Runs a rank as its letter in $1 says: + has the library, - lacks it, o has it off.
RANK = """#!/bin/bash
case ${1:${PMIX_RANK:-$PMI_RANK}:1} in
+) exec rankscope-run ring "$2" ;;
o) RANKSCOPE_ENABLE=off exec rankscope-run ring "$2" ;;
-) exec ring "$2" ;;
esac
"""


@pytest.fixture(scope="module")
def cluster(build):
    with (
        installed(build, across_nodes=False) as base,
        Cluster(build, base, "a").running() as running,
    ):
        shutil.copy(build.compile("test/mpi/programs/ring.c"), running.prefix / "bin")
        (running.prefix / "bin/rank").write_text(RANK)
        (running.prefix / "bin/rank").chmod(0o755)
        yield running


@pytest.mark.parametrize("launcher", ["srun", "mpirun"])
@pytest.mark.parametrize(("kinds", "nodes"), [("-+", 1), ("+o+", 1), ("++--", 2), ("-+o+", 2)])
def test_the_ranks_that_have_the_library_give_a_profile(build, cluster, launcher, kinds, nodes):
    if nodes > 1:
        require_mpi_across_nodes(build)
    status = build.error_status(nodes)
    launch = f"{cluster.mpirun if launcher == 'mpirun' else launcher} rank {kinds} {status}"
    shape = [f"-N{nodes}", f"--ntasks-per-node={len(kinds) // nodes}"]
    job = cluster.submit(launch, options=shape).wait()
    assert f"ExitCode={status}:0" in job.run("scontrol", "show", "job", job.id).stdout, job.output
    assert f"sum {sum(range(len(kinds)))}\n" in job.output

    (profile,) = job.profiles
    present = [rank for rank, kind in enumerate(kinds) if kind == "+"]
    assert list(profile.ranks["rank"]) == present and profile.summary in job.output
    assert list(profile.ranks.host) == [f"n{1 + rank * nodes // len(kinds)}" for rank in present]
    assert profile.meta["complete"] == (len(present) == len(kinds))
    assert pairs_of(profile) == {(r, (r + 1) % len(kinds), "p2p"): [1, 100] for r in present}
