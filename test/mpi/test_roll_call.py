"""Finalize waits for late ranks, and for none that will not come."""

import re
import subprocess

import pytest
from harness import ROOT, pairs_of

pytestmark = pytest.mark.every_mpi

PROGRAMS = "test/mpi/programs"
ISOLATED = ["unshare", "--user", "--map-root-user", "--net", "sh", "-c"]
ISOLATED += ['PATH=$PATH:/usr/sbin && ip link set lo up && exec "$@"', "isolated"]


def launch(job, kinds, *program, nodes=1):
    """A rank for each letter: + has the library, - lacks it, o has it off, z sends nothing."""
    library = f"LD_PRELOAD={job.build.preload}"
    settings = {
        "+": [library],
        "-": [],
        "o": [library, "RANKSCOPE_ENABLE=off"],
        "z": [library, "RANKSCOPE_TIMEOUT=0"],
    }
    launcher = job.mpi_command(program, preload=False)[:-3]
    hosts = [f"node{node}:{len(kinds) // nodes}" for node in range(nodes)]
    if nodes > 1 and job.build.family == "mpich":
        launcher[launcher.index("-hosts") + 1] = "127.0.0.1:2,localhost:2"
        launcher += ["-genv", "I_MPI_FABRICS", "shm:ofi"] if job.build.is_intel else []
    elif nodes > 1:
        if "OpenRTE" not in job.run([job.build.mpirun, "--version"]).stdout:
            pytest.skip("only Open MPI 4 starts its daemons over the loopback interface")
        if subprocess.run([*ISOLATED, "true"], capture_output=True).returncode:
            pytest.skip("this user cannot make namespaces")
        launcher = [
            *ISOLATED,
            *launcher,
            "--mca",
            "plm_rsh_agent",
            ROOT / PROGRAMS / "node_agent.sh",
        ]
    ranks = []
    for rank, kind in enumerate(kinds):
        place = ["--host", hosts[rank * nodes // len(kinds)]]
        place = place if nodes > 1 and job.build.family == "openmpi" else []
        ranks += [":", "-n", 1, *place, "env", *settings[kind], *program]
    return [*launcher, *ranks[1:]]


def assert_has_only(result, kinds):
    present = [rank for rank, kind in enumerate(kinds) if kind == "+"]
    assert result.profile.ranks["rank"].tolist() == present
    assert not result.profile.meta["complete"] and "Incomplete" in result.stderr


@pytest.mark.parametrize(
    ("kinds", "nodes"),
    [("+-", 1), ("-++", 1), ("o+-+", 1), ("+z+", 1), ("++--", 2), ("--++", 2), ("-+-+", 2)],
)
def test_the_ranks_that_have_the_library_give_a_profile(job, ring, kinds, nodes):
    status = job.build.error_status(nodes)
    result = job.run(launch(job, kinds, ring, status, nodes=nodes), check=False, timeout=60)
    assert (result.returncode, result.stdout) == (status, f"sum {sum(range(len(kinds)))}\n")
    assert_has_only(result, kinds)
    sent = {(r, (r + 1) % len(kinds), "p2p"): [1, 100] for r, k in enumerate(kinds) if k == "+"}
    assert pairs_of(result.profile) == sent
    assert len(job.records) == kinds.count("z")


def test_ranks_that_exit_with_an_error_leave_a_profile_and_no_record(job, ring):
    result = job.run(launch(job, "++++", ring, 6), check=False, timeout=60)
    assert result.returncode == 6 and result.profile.meta["complete"] and job.records == []


@pytest.mark.sanitized
@pytest.mark.parametrize("kinds", ["++", "-++"])
def test_a_late_rank_is_waited_for_and_receives_nothing_of_ours(build, job, kinds):
    result = job.run(launch(job, kinds, build.compile(f"{PROGRAMS}/late_wildcard.c")))
    assert len(result.profile.ranks) == 2 and result.warnings == []
    assert result.profile.meta["complete"] == (kinds == "++")


@pytest.mark.parametrize(("kinds", "nodes"), [("-++", 1), ("-+-+", 2)])
def test_no_core_spins_for_a_late_rank(build, job, kinds, nodes):
    """A rank that naps gives up its core at each turn; one that spins never does."""
    if build.family == "mpich" and nodes > 1:
        pytest.skip("MPICH has no hook in its progress loop at finalize")
    result = job.run(launch(job, kinds, build.compile(f"{PROGRAMS}/late_wildcard.c"), nodes=nodes))
    assert int(re.search(r"rank 1 slept (\d+) times", result.stdout)[1]) > 100


def test_a_rank_within_the_limit_gives_a_whole_profile(job, ring):
    result = job.mpirun(ring, 0, 1, TIMEOUT=60)
    assert result.warnings == [] and result.profile.meta["complete"]


@pytest.mark.parametrize(("kinds", "version"), [("++++", "1"), ("-+o+", "1"), ("-+o+", "2")])
def test_hydra_may_give_a_port_in_place_of_a_socket(job, ring, kinds, version):
    """MPICH 4.0 speaks PMI 1 whatever the version."""
    if job.build.family != "mpich" or job.build.is_intel:
        pytest.skip("this launcher has no -pmi-port")

    def run(kinds):
        command = launch(job, kinds, ring, 6, nodes=2)
        command[1:1] = ["-pmi-port"]
        return job.run(command, {"MPIR_CVAR_PMI_VERSION": version}, check=False, timeout=60)

    if version == "2" and run("----").returncode != 6:
        pytest.skip("even without Rankscope, this MPI cannot start with PMI 2 over a port")
    result = run(kinds)
    assert result.returncode == 6 and job.records == []
    assert list(result.profile.ranks["rank"]) == [r for r in range(4) if kinds[r] == "+"]


def run_without_exchange(job, ring, kinds, nodes, **settings):
    """Where data is fetched on demand, no rank hears of the others."""
    if job.build.family != "openmpi":
        pytest.skip("Hydra always carries the roll call")
    on_demand = {"OMPI_MCA_pmix_base_collect_data": "0"}
    command = launch(job, kinds, ring, 6, nodes=nodes)
    result = job.run(command, on_demand, check=False, timeout=60, **settings)
    assert result.returncode == 6, result.stderr
    return result


def test_on_one_node_the_spool_stands_in_for_the_launcher(job, ring):
    assert_has_only(run_without_exchange(job, ring, "-++", 1), "-++")
    assert list(job.spool.iterdir()) == []


def test_without_a_roll_call_the_wait_is_bounded_and_the_records_stay(job, ring):
    result = run_without_exchange(job, ring, "++--", 2, TIMEOUT=1)
    (warning,) = result.warnings
    assert "rankscope-collect" in warning and result.files == [] and len(job.records) == 2


class TestSessions:
    @pytest.fixture
    def program(self, build, job):
        program = build.compile(f"{PROGRAMS}/sessions.c", "-pthread")
        if job.mpirun(program, ranks=1, preload=False, check=False).returncode == 77:
            pytest.skip("this MPI library has no sessions")
        return program

    @pytest.mark.parametrize(("kinds", "nodes"), [("-++", 1), ("-+-+", 2)])
    def test_a_rank_lacks_the_library(self, job, program, kinds, nodes):
        assert_has_only(job.run(launch(job, kinds, program, nodes=nodes), timeout=60), kinds)

    @pytest.mark.parametrize("ending", ["pthread_exit", "_exit", "quick_exit"])
    def test_every_orderly_ending_gives_the_profile(self, job, program, ending):
        if job.mpirun(program, ending, preload=False, check=False, timeout=60).returncode:
            pytest.skip(f"this MPI library does not allow {ending}")
        assert job.mpirun(program, ending, timeout=60).profile.meta["complete"]
        assert job.records == []
