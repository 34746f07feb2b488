"""Fortran's three bindings. The right values stand beside the calls, in bindings.F90."""

import re
from collections import defaultdict

import pytest
from harness import ROOT, pairs_of, totals

pytestmark = [pytest.mark.every_mpi, pytest.mark.sanitized]

PROGRAMS = ROOT / "test/mpi/programs"
BINDINGS = {"mpif.h": "-DMPIF_H", "mpi": "-DUSE_MPI", "mpi_f08": "-DUSE_MPI_F08"}


def may_be_misplaced(arguments):
    """If no argument of a call is a constant, gfortran may give it an earlier line."""
    return not re.search(r"[( ](\d+(,|_)|MPI_(?!STATUS))", arguments)


def stated_calls():
    """Totals by function and site, which is empty where it cannot be relied on."""
    stated = defaultdict(lambda: [0, 0, 0])
    for name in ("bindings.F90", "mixed.c"):
        for number, line in enumerate((PROGRAMS / name).read_text().splitlines(), 1):
            if call := re.match(r" +(?:call )?(MPI_\w+)(\(.*\))", line):
                function, arguments = call.groups()
                site = "" if may_be_misplaced(arguments) else f"{name}:{number}"
                sums = re.search(r"[!*] = (\d+) (\d+) (\d+)", line)
                for column, value in enumerate(sums.groups() if sums else (1, 0, 0)):
                    stated[function, site][column] += int(value)
    return dict(stated)


def check_profile(result):
    assert result.warnings == []
    stated = stated_calls()
    calls = result.profile.calls.copy()
    assert calls.site.str.fullmatch(r"(bindings\.F90|mixed\.c):\d+").all()
    calls["site"] = [key[1] if key in stated else "" for key in zip(calls.function, calls.site)]
    for rank in (0, 1):
        assert totals(calls[calls["rank"] == rank], ["function", "site"]) == stated
    assert pairs_of(result.profile) == {
        **{(rank, 1 - rank, "p2p"): [23, 3288] for rank in (0, 1)},
        **{(rank, rank, "p2p"): [1, 8] for rank in (0, 1)},
        **{(rank, 1 - rank, "rma"): [1, 36] for rank in (0, 1)},
    }
    assert result.profile.communicators.name.tolist().count("reversed") == 2


def compile_bindings(build, binding, *flags, **options):
    if build.is_intel and binding == "mpi_f08":
        pytest.skip("Intel MPI has no mpi_f08 module for gfortran")
    in_c = build.compile(PROGRAMS / "mixed.c", "-c", "-fPIC")
    lenient = ("-ffree-line-length-none", "-fallow-argument-mismatch", "-w", "-O0")
    source = PROGRAMS / "bindings.F90"
    return build.compile(source, in_c, BINDINGS[binding], *lenient, *flags, **options)


@pytest.mark.parametrize("binding", BINDINGS)
def test_preloaded(build, job, binding):
    check_profile(job.mpirun(compile_bindings(build, binding)))


@pytest.mark.parametrize("binding", ["mpi", "mpi_f08"])
def test_relinked_under_as_needed(build, job, binding):
    program = compile_bindings(build, binding, "-Wl,--as-needed", link=True)
    check_profile(job.mpirun(program, preload=False))


@pytest.mark.parametrize("binding", ["mpi", "mpi_f08"])
def test_loaded_by_dlopen(build, job, binding):
    library = compile_bindings(build, binding, "-DLIBRARY", "-shared", "-fPIC")
    loader = build.compile(PROGRAMS / "solver_main.c", compiler="cc")
    check_profile(job.mpirun(loader, library))


def test_the_rankscope_module(build, job):
    result = job.mpirun(build.compile(PROGRAMS / "timers.f90", link=True), preload=False)
    profile = result.profile
    assert totals(profile.regions, "path", ["count"]) == {"step": [6], "step/exchange": [6]}
    assert set(profile.calls[profile.calls.function == "MPI_Barrier"].region) == {"step/exchange"}
    (warning,) = result.warnings
    assert "exchange" in warning
