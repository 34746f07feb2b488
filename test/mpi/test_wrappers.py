"""Which functions are wrapped, and what the wrappers keep besides bytes."""

import re
import subprocess

import pytest
from harness import exports, line_of, pairs_of, totals

pytestmark = pytest.mark.every_mpi

PROGRAMS = "test/mpi/programs"
CONVERSIONS = r"\w+_(c2f|f2c|c2f08|f082c|f2f08|f082f|toint|fromint)"
LEFT_OUT = re.compile(rf"MPI_(Wtime|Wtick|T_\w+|{CONVERSIONS})")


def test_every_function_that_the_library_exports_and_declares_is_wrapped(build, job):
    header = job.run([build.own_mpicc, "-E", "-include", "mpi.h", "-x", "c", "/dev/null"]).stdout
    declared = set(re.findall(r"\b(MPI_\w+)\s*\(", header))
    exported = exports(build.mpi_library)
    functions = {name for name in exported & declared if f"P{name}" in exported}
    assert len(functions) > 400
    wanted = {name for name in functions if not LEFT_OUT.fullmatch(name)}
    assert exports(build.library) & functions == wanted


def test_the_library_needs_only_the_c_library(build):
    if build.sanitizers:
        pytest.skip("a sanitized build needs the sanitizers' libraries")
    dynamic = subprocess.check_output(["readelf", "--dynamic", build.library], text=True)
    needed = set(re.findall(r"NEEDED.*\[([a-z]+)", dynamic))
    assert needed <= {"libc", "libm", "libdl", "libpthread", "librt", "ld"}
    assert "[librankscope.so.0]" in dynamic


def test_a_plain_program(job, ring):
    result = job.mpirun(ring, 7, ranks=3, check=False)
    assert (result.returncode, result.stdout, result.warnings) == (7, "sum 3\n", [])
    profile = result.profile
    assert profile.meta["complete"] and profile.meta["command"].endswith("ring 7")
    assert result.files[0].name in result.stderr
    assert job.records == []

    once = ["Init", "Comm_rank", "Comm_size", "Comm_dup", "Comm_free", "Finalize"]
    assert totals(profile.calls, "function") == {
        **{f"MPI_{name}": [3, 0, 0] for name in once},
        "MPI_Sendrecv_replace": [3, 300, 300],
        "MPI_Allreduce": [3, 12, 12],
    }
    calls = profile.calls
    assert set(calls.quality) == {"exact"} and set(calls.thread) == {0}
    assert calls.time_min.tolist() == calls.time.tolist() == calls.time_max.tolist()
    inner = calls[~calls.function.isin(["MPI_Init", "MPI_Finalize"])]
    assert profile.ranks.mpi_time.tolist() == pytest.approx(
        inner.groupby("rank").time.sum().tolist()
    )
    assert (profile.ranks.mpi_time <= profile.ranks.wall_time).all()
    assert set(profile.ranks.current_call) == {""}


@pytest.mark.sanitized
def test_communicators(build, job):
    table = job.mpirun(build.compile(f"{PROGRAMS}/communicators.c"), ranks=4).profile.communicators
    everyone = [0, 1, 2, 3]
    members = {
        **dict.fromkeys(["MPI_COMM_WORLD", "dup", "dup again", "dup of a dup", "idup"], everyone),
        **dict.fromkeys(["grid", "node, never freed", "made through PMPI"], everyone),
        **dict.fromkeys(["create", "create_group", "create_group again"], everyone[:3]),
        **dict.fromkeys(["inter", "merged", "dup of inter"], everyone),
        **dict.fromkeys(["inter again", "merged again", "dup of inter again"], everyone),
        **{"all but 0": [1, 2, 3], "even": [0, 2], "odd": [1, 3], "dup of odd": [1, 3]},
        **{"row 0": [0, 1], "row 1": [2, 3]},
    }
    by_name = table.groupby("name")
    assert by_name["rank"].apply(sorted).to_dict() == members
    assert by_name.id.nunique().to_dict() == dict.fromkeys(members, 1)
    assert table.id.nunique() == len(members)
    for row in table[table.name != "MPI_COMM_WORLD"].itertuples():
        assert (row.bytes_sent, row.bytes_recv) == (1000, 1000), row.name
        sizes = (2, 2) if "inter" in row.name else (len(members[row.name]), 0)
        assert (row.size, row.remote_size) == sizes, row.name
    world = table[table.name == "MPI_COMM_WORLD"]
    assert (world.bytes_sent.tolist(), world.bytes_recv.tolist()) == (
        [30, 0, 0, 0],
        [0, 30, 30, 30],
    )


def test_the_cost_of_a_peer_is_paid_once_and_for_that_peer_alone(build, job):
    source = f"{PROGRAMS}/lookups.c"
    spy = build.compile(source, "-D_GNU_SOURCE", "-DSPY", "-shared", "-fPIC")
    program = ["env", f"LD_PRELOAD={build.preload}:{spy}", build.compile(source, "-D_GNU_SOURCE")]
    result = job.mpirun(*program, ranks=3, preload=False)
    for line in result.stdout.splitlines():
        after_first_message, at_the_end = map(int, line.split())
        assert 0 < after_first_message == at_the_end
    assert pairs_of(result.profile) == {(r, (r + 1) % 3, "p2p"): [200, 800] for r in range(3)}


@pytest.mark.sanitized
def test_sessions_only(build, job):
    result = job.mpirun(build.compile(f"{PROGRAMS}/sessions.c"), ranks=3, check=False)
    if result.returncode == 77:
        pytest.skip("the library has no sessions")
    assert (result.returncode, result.warnings) == (0, []), result.stderr
    profile = result.profile
    assert profile.meta["complete"]
    assert pairs_of(profile) == {(r, (r - 1) % 3, "p2p"): [2, 200] for r in range(3)}
    assert totals(profile.calls, "function")["MPI_Session_init"] == [6, 0, 0]
    used = profile.communicators[profile.communicators.bytes_sent > 0]
    assert used.groupby("id").size().tolist() == [3, 3]


class TestCallSites:
    SOLVER = f"{PROGRAMS}/solver.cpp"
    MAIN = f"{PROGRAMS}/solver_main.c"

    def barriers(self, build, job, *flags, ranks=1, **settings):
        library = build.compile(self.SOLVER, "-shared", "-fPIC", *flags)
        result = job.mpirun(build.compile(self.MAIN), library, ranks=ranks, **settings)
        calls = result.profile.calls
        return calls[calls.function == "MPI_Barrier"], result

    def test_one_line_of_a_library_is_one_site_on_all_ranks(self, build, job):
        rows, result = self.barriers(build, job, ranks=4)
        assert rows["count"].tolist() == [5, 5, 5, 5]
        (site,) = set(rows.site)
        assert site == line_of(self.SOLVER, "site: barrier")
        assert set(rows.caller) == {"solver::Grid::synchronize"}
        assert result.profile.site_totals.site.tolist().count(site) == 1

    def test_without_debug_information(self, build, job):
        rows, result = self.barriers(build, job, "-g0")
        assert re.search(r"solver\+0x[0-9a-f]+", rows.site.item())
        assert "-g" in result.stderr

    def test_callers_tell_the_uses_of_a_wrapper_apart(self, build, job):
        rows, _ = self.barriers(build, job, CALLERS=1)
        by_count = dict(zip(rows["count"], rows.callers))
        assert sorted(by_count) == [2, 3]
        assert line_of(self.SOLVER, "site: first caller") in by_count[2]
        assert line_of(self.SOLVER, "site: second caller") in by_count[3]
        assert set(rows.site) == {line_of(self.SOLVER, "site: barrier")}
