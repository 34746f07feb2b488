"""The call sites of an mpi4py script."""

import pytest
from harness import ROOT, Job, line_of, totals

SCRIPT = "test/cpython/sites.py"


def at(mark):
    return line_of(SCRIPT, f"# @{mark}")


def run(python, job, **settings):
    environment = python.with_mpi4py(job.build)
    result = job.mpirun(python.path, ROOT / SCRIPT, ranks=1, env=environment, **settings)
    assert result.warnings == []
    return result


@pytest.fixture(scope="module")
def result(python, build, tmp_path_factory):
    return run(python, Job(build, tmp_path_factory.mktemp("job")))


@pytest.fixture(scope="module")
def calls(result):
    return result.profile.calls


def counts(calls, function):
    return {
        site: count
        for site, (count,) in totals(calls[calls.function == function], "site", ["count"]).items()
    }


def test_each_line_has_its_own_calls(calls):
    assert counts(calls, "MPI_Barrier") == {
        **dict.fromkeys(map(at, ["first", "second", "generator"]), 50),
        **dict.fromkeys([at("unicode"), at("coroutine"), "(exit of Python)"], 1),
    }
    sums = totals(calls, ["function", "site"])
    assert sums["MPI_Send", at("send")] == [50, 1200, 0]
    assert sums["MPI_Send", at("nowhere")] == [50, 0, 0]
    assert sums["MPI_Irecv", at("receive")] == [50, 0, 1200]
    assert sums["MPI_Wait", at("wait")][0] == 50
    assert sums["MPI_Comm_get_name", at("thread")][0] == 150


def test_the_caller_is_pythons_function(python, calls):
    callers = dict(zip(calls.site, calls.caller))
    assert callers[at("send")] == ("Solver.step" if python.minor >= 11 else "step")
    assert callers[at("unicode")] == "größe"
    assert callers[at("coroutine")] == "coroutine"
    assert callers[at("first")] == "<module>"


def test_mpi4pys_own_python_is_passed_over(calls):
    assert counts(calls, "MPI_Init_thread") == {at("import"): 1}
    assert list(counts(calls, "MPI_Bcast")) == [at("helper")]


def test_calls_without_a_frame_do_not_hide_later_lines(calls):
    assert counts(calls, "MPI_Finalize") == {"(exit of Python)": 1}
    named = counts(calls, "MPI_Comm_set_name")
    assert named.pop(at("later")) == 1
    assert [site.startswith("MPI.") for site in named] == [True]


def test_code_at_a_reused_address_keeps_its_own_line(calls):
    made = {
        site: count for site, count in counts(calls, "MPI_Comm_rank").items() if site[0].isdigit()
    }
    assert made == {f"{file}.py:{line}": 100 for file in range(3) for line in range(1, 8)}


def test_generated_code_is_told_apart_only_so_far(calls):
    sizes = counts(calls, "MPI_Comm_size")
    generated = [site for site in sizes if site.startswith("<generated-")]
    assert len(generated) == 512
    assert sizes["(other Python code)"] == 2100 - 512
    assert counts(calls, "MPI_Group_free")[at("after")] == 1


def test_callers_are_pythons_too(python, job):
    calls = run(python, job, CALLERS=8).profile.calls
    (callers,) = calls[calls.site == at("unicode")].callers
    assert callers == f"middle at {at('middle')} < <module> at {at('outer')}"
