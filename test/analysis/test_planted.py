"""Real runs feed the analysis. The delays are gross, so that a busy machine changes nothing."""

import pytest


def run(job, name, steps):
    program = job.build.compile("test/analysis/planted.c", link=True)
    return job.mpirun(program, name, "faulty", steps, ranks=2)


def longest_wait(profile):
    return profile.waits.sort_values("wait_time").iloc[-1]


@pytest.mark.every_mpi
@pytest.mark.sanitized
def test_a_late_rank_is_named_with_its_region(job):
    result = run(job, "spike", 150)
    wait = longest_wait(result.profile)
    assert (wait["rank"], wait["function"], wait["kind"]) == (0, "MPI_Allreduce", "collective")
    assert (wait["late_rank"], wait["late_region"], wait["quality"]) == (1, "solve", "sampled")
    assert 0 < result.profile.ranks["wait_time"][0] <= result.profile.ranks["mpi_time"][0]

    findings = result.profile.findings
    if "straggler" in set(findings["kind"]):
        finding = findings.query("kind == 'straggler'").iloc[0]
        assert (finding["ranks"], finding["region"]) == ([1], "solve")
        assert "planted.c:" in finding["site"]
        assert result.stderr.index("Parallel efficiency") < result.stderr.index("A straggler")
    else:  # other load kept the late rank from its CPU for long enough to explain the delay
        assert findings["kind"][0] == "cpu_shortage" and 1 in findings["ranks"][0]

    bins = result.profile.timeline.groupby("rank")
    ranks = result.profile.ranks.set_index("rank")
    assert bins["mpi_time"].sum().tolist() == pytest.approx(ranks["mpi_time"].tolist())
    assert bins["end"].max().tolist() == pytest.approx(ranks["wall_time"].tolist())


@pytest.mark.every_mpi
def test_a_late_sender_is_named(job):
    wait = longest_wait(run(job, "small_late", 40).profile)
    assert (wait["rank"], wait["function"], wait["kind"]) == (1, "MPI_Recv", "late_sender")
    assert (wait["late_rank"], wait["late_region"]) == (0, "produce")
