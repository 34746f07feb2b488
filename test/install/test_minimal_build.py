"""Plain CMake, as cluster staff use it, on a machine without PAPI and libdw."""

import re

from harness import ROOT, Build, Job, totals


def test_it_works_and_says_what_it_lacks(build, module_job, tmp_path):
    directory = module_job.directory
    options = [f"-DMPI_C_COMPILER={build.mpicc}", "-DCMAKE_BUILD_TYPE=None", "-DBUILD_TESTING=OFF"]
    options += ["-DCMAKE_DISABLE_FIND_PACKAGE_PAPI=ON", "-DRANKSCOPE_WITH_LIBDW=OFF"]
    messages = module_job.run(["cmake", "-S", ROOT, "-B", directory, *options]).stdout
    assert "Without PAPI" in messages and "Without libdw" in messages
    module_job.run(["cmake", "--build", directory, "--parallel", 2], timeout=600)

    job = Job(Build(directory, tmp_path), tmp_path)
    result = job.mpirun(build.compile("test/mpi/programs/ring.c"), EVENTS="default")
    assert any("without PAPI" in warning for warning in result.warnings)
    assert "libdw" in result.stderr
    calls = result.profile.calls
    assert totals(calls, "function")["MPI_Sendrecv_replace"] == [2, 200, 200]
    assert all(re.fullmatch(r"ring\+0x[0-9a-f]+", site) for site in calls.site)
