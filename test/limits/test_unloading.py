"""A library that takes the addresses of one that was closed gets rows of its own."""

import pytest
from harness import totals

pytestmark = pytest.mark.sanitized

ROUNDS = 1500  # a new row for each would fill a record of 1 MB


def load_in_turn(job, *flags, **settings):
    plugins = [
        job.build.compile("test/limits/plugin.c", f"-DWORK={name}", "-shared", "-fPIC", *flags)
        for name in ("early", "later")
    ]
    host = job.build.compile("test/limits/host.c", "-pthread")
    result = job.mpirun(host, *plugins, ROUNDS, ranks=1, MEMORY=1, **settings)
    assert (result.stdout, result.warnings) == ("reused\n", [])
    return result.profile


def on_both_threads(counts):
    return {(thread, name): [ROUNDS * n] for thread in (0, 1) for name, n in counts.items()}


@pytest.mark.parametrize("callers", [0, 2])
def test_call_sites(job, callers):
    calls = load_in_turn(job, CALLERS=callers).calls.query("function == 'MPI_Barrier'")
    expected = on_both_threads({"early": 3, "later": 7})
    assert totals(calls, ["thread", "caller"], ["count"]) == expected
    assert set(calls.quality) == {"exact"}


@pytest.mark.parametrize(
    ("excluded", "entries", "calls"),
    [
        ("", {"run": 2, "run/early": 1, "run/later": 1}, {"run/early": 3, "run/later": 7}),
        ("early", {"run": 2, "run/later": 1}, {"run": 3, "run/later": 7}),
    ],
)
def test_hooked_functions(job, excluded, entries, calls):
    profile = load_in_turn(job, "-finstrument-functions", EXCLUDE=excluded)
    assert totals(profile.regions, ["thread", "path"], ["count"]) == on_both_threads(entries)
    barriers = profile.calls.query("function == 'MPI_Barrier'")
    assert totals(barriers, ["thread", "region"], ["count"]) == on_both_threads(calls)
