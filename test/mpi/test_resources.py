"""Descriptors, address space, children and signals are the program's."""

import shutil
import subprocess
from pathlib import Path

import pytest
from survival import stuck

import rankscope

PROGRAMS = "test/mpi/programs"


@pytest.fixture
def program(build):
    return build.compile(f"{PROGRAMS}/resources.c", "-D_GNU_SOURCE", "-pthread")


@pytest.mark.every_mpi
@pytest.mark.parametrize("descriptors", ["2", "012", "1+", "2+", "012+"])
@pytest.mark.parametrize("summary", ["stdout", "stderr"])
def test_only_the_jobs_output_is_written_to(job, program, descriptors, summary):
    result = job.mpirun(program, "replace", descriptors, ranks=1, SUMMARY=summary)
    assert result.profile.meta["complete"] and job.records == []
    written = [file.read_text() for file in job.directory.glob("d?")]
    assert written == ["data\n"] * (len(descriptors) - 1) * ("+" in descriptors)
    is_open = {"stdout": "1", "stderr": "2"}[summary] not in descriptors
    assert ("Profile:" in getattr(result, summary)) == is_open


def test_no_descriptor_number_is_taken_behind_the_programs_back(job, program):
    assert job.mpirun(program, "redirect", ranks=1).profile.meta["complete"]


def test_little_address_space_is_used_whatever_the_stack_limit(job, program):
    """Without a limit on addresses, the sampler's signal stack may reserve 8 MB more."""
    command = ["sh", "-c", f"ulimit -s 1048576; ulimit -v 16777216; exec {program} size"]
    bare = int(job.mpirun(*command, ranks=1, preload=False).stdout)
    assert int(job.mpirun(*command, ranks=1, MEMORY=1).stdout) - bare < 16


@pytest.mark.parametrize("first_process", [False, True])
def test_a_program_that_adopts_orphans_gets_none_of_ours(build, job, program, first_process):
    container = ["unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    if first_process and subprocess.run([*container, "true"], capture_output=True).returncode:
        pytest.skip("this user cannot make namespaces")
    command = [*container * first_process, "env", f"LD_PRELOAD={build.preload}", program, "adopt"]
    assert job.mpirun(*command, ranks=1, preload=False).profile.meta["complete"]


@pytest.mark.every_mpi
class TestSignalHandlers:
    def test_regions_within_one(self, job, program):
        regions = job.mpirun(program, "regions", ranks=1).profile.regions
        assert regions[regions.name.str.startswith("h")]["count"].sum() >= 300

    def test_a_jump_out_of_one(self, job, program):
        assert job.mpirun(program, "jump", ranks=1, timeout=60).profile.meta["complete"]

    @pytest.mark.parametrize("attempt", range(3))
    def test_abort_from_one(self, job, program, attempt):
        assert job.mpirun(program, "abort", ranks=1, check=False, timeout=60).returncode == 7


def test_a_warning_cannot_steer_the_terminal(job, program):
    (warning,) = job.mpirun(program, "warn", "é\x9b31m\u202ex", ranks=1).warnings
    assert '"é??31m???x"' in warning


@pytest.mark.every_mpi
def test_mpi_started_by_a_librarys_constructor(build, job):
    source = f"{PROGRAMS}/early_library.c"
    library = build.compile(source, "-DLIBRARY", "-shared", "-fPIC")
    result = job.mpirun(build.compile(source, "-Wl,--no-as-needed", library))
    assert result.warnings == [] and len(result.profile.topologies) == 1
    assert "Profile:" in result.stderr


def test_the_start_is_noted_before_any_librarys_constructor(build, job):
    source = f"{PROGRAMS}/early_library.c"
    library = build.compile(source, "-DLIBRARY", "-shared", "-fPIC")
    (job.directory / "scratch").mkdir()
    job.mpirun(build.compile(source, "-Wl,--no-as-needed", library), ranks=1, OUTPUT="p.h5")
    assert (job.directory / "p.h5").exists()
    assert (job.directory / "scratch/data").read_text() == ""


@pytest.mark.every_mpi
def test_under_valgrind(job, ring, require):
    result = job.mpirun(require("valgrind"), "-q", ring, ranks=1)
    assert result.stdout == "sum 0\n"
    assert result.warnings == [] and result.profile.meta["complete"]


@pytest.mark.every_mpi
def test_a_stopped_writer_is_killed_and_the_records_stay(build, job, ring, tmp_path):
    lib = shutil.copytree(
        build.directory / "lib", tmp_path / "lib", ignore=shutil.ignore_patterns("*.a")
    )
    (lib / "rankscope/rankscope-writer").write_text("#!/bin/sh\necho $$ >pid; kill -STOP $$\n")
    library = f"LD_PRELOAD={lib}/librankscope.so"
    (warning,) = job.mpirun("env", library, ring, preload=False, timeout=60).warnings
    assert "killed" in warning and "rankscope-collect" in warning
    status = Path("/proc", (job.directory / "pid").read_text().strip(), "status")
    stuck.wait_for(lambda: not status.exists() or "zombie" in status.read_text(), lambda: "its end")
    job.run([build.bin / "rankscope-collect", "-o", "late.h5"])
    assert rankscope.load(job.directory / "late.h5").meta["complete"]
