"""Real ranks on several fake nodes, in a network namespace of their own."""

import subprocess

import pytest
from harness import ROOT, pairs_of, totals

NODES = 8
ISOLATED = ["unshare", "--user", "--map-root-user", "--net", "sh", "-c"]
ISOLATED += ['PATH=$PATH:/usr/sbin && ip link set lo up && exec "$@"', "isolated"]


def test_totals_over_a_tree_of_ranks(build, job, ring, request):
    ranks = request.config.getoption("--ranks")
    if "OpenRTE" not in job.run([build.mpirun, "--version"]).stdout:
        pytest.skip("only Open MPI 4 starts its daemons over the loopback interface")
    if subprocess.run([*ISOLATED, "true"], capture_output=True).returncode:
        pytest.skip("this user cannot make namespaces")
    launcher, *rest = job.mpi_command(ring, ranks=ranks)
    hosts = ",".join(f"node{i}:{ranks // NODES}" for i in range(NODES))
    agent = ROOT / "test/mpi/programs/node_agent.sh"
    options = ["--host", hosts, "--mca", "plm_rsh_agent", agent, "--mca", "routed", "direct"]
    result = job.run([*ISOLATED, launcher, *options, *rest], timeout=300)

    assert (result.stdout, result.warnings) == (f"sum {sum(range(ranks))}\n", [])
    profile = result.profile
    assert profile.meta["complete"] and job.records == []
    assert profile.ranks.host.tolist() == [f"node{r * NODES // ranks}" for r in range(ranks)]
    assert pairs_of(profile) == {(r, (r + 1) % ranks, "p2p"): [1, 100] for r in range(ranks)}
    for table in (profile.calls, profile.function_totals):
        sums = totals(table, "function")
        assert sums["MPI_Sendrecv_replace"] == [ranks, 100 * ranks, 100 * ranks]
        assert sums["MPI_Allreduce"] == [ranks, 4 * ranks, 4 * ranks]
