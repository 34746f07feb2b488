"""The byte rules. The right values stand beside the calls, in cases/."""

from functools import cache

import pytest
from harness import Job, pairs_of, totals
from statements import (
    RANKS,
    Statements,
    case_names,
    check_case,
    check_sizes,
    compile_cases,
    large_count_header,
)

pytestmark = [pytest.mark.every_mpi, pytest.mark.sanitized]

SUITES = [
    "point_to_point",
    "requests",
    "collectives",
    "intercommunicators",
    "neighbours",
    "one_sided",
    "files",
    "errors",
    "control",
    "huge",
]
CASES = [(suite, case) for suite in SUITES for case in case_names(suite)]


@pytest.fixture(scope="module")
def outcome(build, tmp_path_factory):
    """outcome(suite) runs it once, and gives its profile and statements."""

    @cache
    def run(suite, *flags, seed=0, rounds=1):
        job = Job(build, tmp_path_factory.mktemp(suite))
        program = compile_cases(build, suite, *flags)
        variables = {"SEED": str(seed), "ROUNDS": str(rounds)}
        return job.mpirun(program, ranks=RANKS, check=False, env=variables)

    @cache
    def examine(*arguments, **options):
        result = run(*arguments, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        assert result.warnings == []
        return result.profile, Statements(result.directory)

    return examine


@pytest.mark.parametrize(("suite", "case"), CASES)
def test_calls(outcome, suite, case):
    profile, statements = outcome(suite)
    if case not in statements.cases:
        pytest.skip("the library lacks the calls, which are from MPI 4 or an extension")
    if case in statements.skipped:
        pytest.skip(statements.skipped[case])
    check_case(profile, statements, case)


def test_functions_tell_what_they_mean(outcome):
    profile, _ = outcome("files")
    functions = profile.functions.set_index("function")
    assert set(functions.index) == set(profile.calls.function)
    meanings = functions.loc[["MPI_File_open", "MPI_Finalize"], ["activity", "category", "traits"]]
    assert meanings.values.tolist() == [
        ["io", "file", "mpi,collective,blocking"],
        ["mpi", "lifecycle", "mpi,finalizes"],
    ]
    timed = profile.calls.function.isin(functions.index[functions.category != "lifecycle"])
    assert profile.ranks.mpi_time.sum() == pytest.approx(profile.calls.time[timed].sum())


@pytest.mark.parametrize("suite", SUITES)
def test_pairs(outcome, suite):
    profile, statements = outcome(suite)
    assert pairs_of(profile) == statements.pairs


@pytest.mark.parametrize("suite", sorted(set(SUITES) - {"point_to_point"}))
def test_sizes(outcome, suite):
    check_sizes(*outcome(suite))


@pytest.mark.parametrize("suite", sorted(set(SUITES) - {"errors", "control"}))
def test_only_large_count_calls(build, outcome, suite):
    header = large_count_header(build) or pytest.skip("the library has no large-count calls")
    profile, statements = outcome(suite, "-include", header)
    for case in statements.cases:
        check_case(profile, statements, case)
    assert pairs_of(profile) == statements.pairs


@pytest.mark.parametrize("suite", ["point_to_point", "requests", "collectives", "errors"])
def test_calls_that_repeat_until_they_take_the_short_wrappers(outcome, suite):
    profile, statements = outcome(suite, rounds=7)
    for case in statements.cases - statements.skipped.keys():
        check_case(profile, statements, case)
    assert pairs_of(profile) == statements.pairs


@pytest.mark.parametrize(
    ("suite", "seed"), [("random", 1), ("random", 2), ("repeats", 1), ("repeats", 2)]
)
def test_random_traffic(outcome, suite, seed):
    profile, statements = outcome(suite, seed=seed)
    for case in case_names(suite):
        check_case(profile, statements, case)
    check_sizes(profile, statements)
    assert pairs_of(profile) == statements.pairs
    columns = ["bytes_sent", "bytes_recv"]
    by_rank = totals(profile.calls, "rank", columns)
    assert totals(profile.communicators, "rank", columns) == by_rank
    assert totals(profile.regions, "rank", columns) == by_rank
    assert totals(profile.ranks, "rank", columns) == by_rank
    if suite == "repeats":
        names = "MPI_(Send|Ssend|Recv|Isend|Irecv|Sendrecv|Bcast|Reduce|Allreduce|Barrier)"
        calls = profile.calls[profile.calls.function.str.fullmatch(names)]
        assert totals(profile.communicators, "rank", ["count"]) == totals(calls, "rank", ["count"])
