"""rankscope-run picks the build for the program's MPI."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from survival import stuck

pytestmark = pytest.mark.every_mpi


def describe(prefix, build, **changes):
    """Makes a prefix that describes itself as the build does, but for the changes."""
    lines = (build.directory / "lib/rankscope/build.txt").read_text().splitlines()
    facts = {**dict(line.split(" ", 1) for line in lines), **changes}
    (prefix / "lib/rankscope").mkdir(parents=True)
    text = "".join(f"{name} {value}\n" for name, value in facts.items())
    (prefix / "lib/rankscope/build.txt").write_text(text)
    (prefix / "lib/librankscope.so").symlink_to(build.library)
    return prefix


@pytest.fixture
def site(build, tmp_path):
    """A directory of builds, with the rankscope-run of one for a foreign MPI."""
    foreign = describe(
        tmp_path / "site/foreign", build, mpi_soname="libmpi.so.1", mpi_library="/nowhere"
    )
    (foreign / "bin").mkdir()
    shutil.copy(build.bin / "rankscope-run", foreign / "bin")
    return foreign.parent


def which(job, site, *command, **options):
    result = job.run([site / "foreign/bin/rankscope-run", "--which", *command], **options)
    return Path(result.stdout.strip()).parents[1].name


def script(path, text):
    path.write_text(text)
    path.chmod(0o755)
    return path


def test_the_program_is_found_however_the_command_reaches_it(job, site):
    describe(site / "matching", job.build)
    program = stuck.program(job.build)
    library = job.build.compile(stuck.SOURCE, "-shared", "-fPIC", "-Dmain=library_main")
    indirect = job.build.compile("test/run/hidden.c", library, compiler="cc")
    wrapper = script(job.directory / "wrapper", f'#!/bin/sh\nulimit -c 0\nexec "{program}" "$@"\n')
    for command in (
        [program],
        [indirect],
        ["env", "A=1", "nice", program],
        ["sh", "-c", f"cd /; {program} input"],
        [wrapper],
    ):
        assert which(job, site, *command) == "matching", command
    assert which(job, site, "ls") == "foreign"


def test_the_launcher_tells_where_the_command_does_not(job, site):
    if "libmpi_abi" in (job.build.directory / "lib/rankscope/build.txt").read_text():
        pytest.skip("the standard ABI belongs to no launcher")
    describe(site / "matching", job.build)
    unknown = script(job.directory / "unknown", '#!/bin/sh\nexec "$PROGRAM"\n')
    assert which(job, site, unknown) == "foreign"
    assert which(job, site, job.build.mpirun, "-n", "2", unknown) == "matching"

    ours = site / "foreign/bin/rankscope-run"
    result = job.mpirun(
        ours, unknown, preload=False, env={"PROGRAM": str(stuck.program(job.build))}
    )
    stuck.assert_solved(result.profile, range(2))


def test_python_gets_the_build_for_its_mpi4py(job, site):
    probe = "import mpi4py; mpi4py.rc.initialize = False; from mpi4py import MPI; "
    probe += "print(MPI.Get_library_version())"
    answer = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True)
    if answer.returncode:
        pytest.skip("mpi4py is not installed")
    describe(site / "matching", job.build)
    is_ours = ("Open MPI" in answer.stdout) == (job.build.family == "openmpi")
    expected = "matching" if is_ours else "foreign"
    assert which(job, site, sys.executable, "app.py") == expected
    assert which(job, site, script(job.directory / "app", f"#!{sys.executable}\n")) == expected


def test_the_very_library_beats_one_of_the_same_name(job, site):
    describe(site / "a-same-name", job.build, mpi_library="/elsewhere")
    assert which(job, site, stuck.program(job.build)) == "a-same-name"
    describe(site / "b-same-file", job.build, mpi_library=job.build.mpi_library)
    assert which(job, site, stuck.program(job.build)) == "b-same-file"


def test_a_build_that_is_no_neighbour_of_our_version_must_be_named(job, site, tmp_path):
    describe(site / "older", job.build, version="0.0.1")
    far = describe(tmp_path / "far away/named", job.build)
    program = stuck.program(job.build)
    assert which(job, site, program) == "foreign"
    assert which(job, site, program, BUILDS=f"/nowhere, {far} ") == "named"
    assert which(job, site, program, BUILDS=far.parent) == "named"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_a_neighbour_that_another_user_planted_is_ignored(job, site):
    os.chown(describe(site / "planted", job.build), 65534, 65534)
    assert which(job, site, stuck.program(job.build)) == "foreign"


@pytest.mark.parametrize(
    ("soname", "function", "expected"),
    [
        ("libmpi.so.12", "f", "mpich"),  # Intel MPI
        *[(f"libmpi_{x}.so.12", "f", "mpich") for x in ("cray", "gnu_123", "intel", "nvidia")],
        ("libmpi.so.0", "MPIR_Dup_fn", "mpich"),  # MVAPICH 4
        ("libmpi_abi.so.0", "MPIR_Dup_fn", "foreign"),
        ("libmpi.so", "f", "foreign"),  # HPE MPT
        ("libmpiseq.so", "f", "foreign"),
    ],
)
def test_a_relative_of_mpich_is_known(job, site, soname, function, expected):
    describe(site / "mpich", job.build, mpi_soname="libmpich.so.12", mpi_library="/nowhere")
    (job.directory / "empty.c").write_text("int main(void) { return 0; }\n")
    job.run(["cc", "-shared", f"-Dmain={function}", "empty.c", "-o", soname])
    job.run(["cc", "empty.c", "-L.", "-Wl,--no-as-needed,-rpath,$ORIGIN", f"-l:{soname}"])
    job.environment.pop("LD_LIBRARY_PATH", None)  # Intel MPI has a libmpi.so of its own
    assert which(job, site, "./a.out") == expected
