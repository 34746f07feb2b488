"""Real ranks on several fake nodes, in a network namespace of their own."""

import shutil
import subprocess

import pytest
from harness import ROOT, pairs_of, totals

NODES = 8
ISOLATED = ["unshare", "--user", "--map-root-user", "--net", "sh", "-c"]
ISOLATED += ['PATH=$PATH:/usr/sbin && ip link set lo up && exec "$@"', "isolated"]


def run_on_nodes(job, ranks, *program):
    if "OpenRTE" not in job.run([job.build.mpirun, "--version"]).stdout:
        pytest.skip("only Open MPI 4 starts its daemons over the loopback interface")
    if subprocess.run([*ISOLATED, "true"], capture_output=True).returncode:
        pytest.skip("this user cannot make namespaces")
    launcher, *rest = job.mpi_command(*program, ranks=ranks)
    hosts = ",".join(f"node{i}:{ranks // NODES}" for i in range(NODES))
    agent = ROOT / "test/mpi/programs/node_agent.sh"
    options = ["--host", hosts, "--mca", "plm_rsh_agent", agent, "--mca", "routed", "direct"]
    return job.run([*ISOLATED, launcher, *options, *rest], timeout=300)


def test_totals_over_a_tree_of_ranks(job, ring, request):
    ranks = request.config.getoption("--ranks")
    result = run_on_nodes(job, ranks, ring)
    assert (result.stdout, result.warnings) == (f"sum {sum(range(ranks))}\n", [])
    profile = result.profile
    assert profile.meta["complete"] and job.records == []
    assert profile.ranks.host.tolist() == [f"node{r * NODES // ranks}" for r in range(ranks)]
    assert pairs_of(profile) == {(r, (r + 1) % ranks, "p2p"): [1, 100] for r in range(ranks)}
    for table in (profile.calls, profile.function_totals):
        sums = totals(table, "function")
        assert sums["MPI_Sendrecv_replace"] == [ranks, 100 * ranks, 100 * ranks]
        assert sums["MPI_Allreduce"] == [ranks, 4 * ranks, 4 * ranks]


def test_a_node_whose_writer_fails_costs_only_its_own_ranks(build, job, ring, tmp_path):
    lib = shutil.copytree(
        build.directory / "lib", tmp_path / "lib", ignore=shutil.ignore_patterns("*.a")
    )
    writer = lib / "rankscope/rankscope-writer"
    real = writer.rename(writer.with_name("real"))
    writer.write_text(f"#!/bin/sh\ncase $(uname -n) in node[03]) kill -9 $$;; esac\nexec {real}\n")
    writer.chmod(0o755)
    result = run_on_nodes(job, 2 * NODES, "env", f"LD_PRELOAD={lib}/librankscope.so", ring)

    (warning,) = result.warnings
    assert "failed on 2 nodes" in warning
    profile = result.profile
    assert profile.ranks["rank"].tolist() == [2, 3, 4, 5, *range(8, 16)]
    assert totals(profile.function_totals, "function")["MPI_Allreduce"][0] == 12
    assert len(job.records) == 4
