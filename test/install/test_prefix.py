"""An installation outside the checkout, moved afterwards, used in each documented way."""

import shutil

import pytest
from harness import ROOT, totals

pytestmark = pytest.mark.every_mpi

HALO = ROOT / "examples/halo.c"
PROGRAMS = ROOT / "test/mpi/programs"


@pytest.fixture(scope="module")
def prefix(build, module_job):
    first = module_job.directory / "first"
    module_job.run(["cmake", "--install", build.directory, "--prefix", first])
    return shutil.move(first, module_job.directory / "moved")


@pytest.fixture(scope="module")
def consumer(build, module_job, prefix):
    directory = module_job.directory / "consumer"
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCHECKOUT={ROOT}"]
    options += [f"-DMPI_C_COMPILER={build.mpicc}"]
    module_job.run(["cmake", "-S", ROOT / "test/install/consumer", "-B", directory, *options])
    module_job.run(["cmake", "--build", directory])
    return directory


def check_halo(job, program):
    result = job.mpirun(program, 10, preload=False)
    assert result.profile.meta["complete"] and result.warnings == []
    assert len(result.profile.regions) and result.profile.pairs.bytes.sum() > 0


def check_solver(job, program):
    profile = job.mpirun(program, preload=False).profile
    assert totals(profile.calls, "function")["MPI_Barrier"] == [10, 0, 0]


def test_the_tree_has_its_public_files_and_names_no_build_path(build, prefix):
    public = ["lib/librankscope.so", "lib/librankscope.so.0", "lib/librankscope.a"]
    public += ["include/rankscope.h", "bin/rankscope-run", "bin/rankscope-collect"]
    public += ["lib/cmake/rankscope/rankscope-config.cmake"]
    packages = ["rankscope", "rankscope-gptl", "rankscope-gptl-cime", "rankscope-gasp"]
    public += [f"lib/pkgconfig/{package}.pc" for package in packages]
    assert [name for name in public if not (prefix / name).exists()] == []
    for file in [*prefix.rglob("*.pc"), *prefix.rglob("*.cmake")]:
        assert str(ROOT) not in file.read_text() and "/first" not in file.read_text(), file


def test_preloading(build, job, prefix):
    program = build.compile(PROGRAMS / "ring.c")
    result = job.mpirun("env", f"LD_PRELOAD={prefix}/lib/librankscope.so", program, preload=False)
    assert totals(result.profile.calls, "function")["MPI_Sendrecv_replace"] == [2, 200, 200]


@pytest.mark.parametrize("target", ["rankscope", "static"])
class TestCMake:
    def test_the_example(self, job, consumer, target):
        check_halo(job, consumer / f"halo_{target}")

    def test_all_mpi_calls_in_a_library(self, job, consumer, target):
        check_solver(job, consumer / f"solver_{target}")


@pytest.mark.parametrize("package", ["rankscope", "rankscope-static"])
class TestPkgConfig:
    def test_the_example(self, build, job, prefix, package):
        check_halo(
            job, build.compile(HALO, "-Wl,--as-needed", *build.package(package, prefix), "-lm")
        )

    def test_all_mpi_calls_in_a_library(self, build, job, prefix, package):
        library = build.compile(PROGRAMS / "solver.cpp", "-shared", "-fPIC")
        linking = ["-DLINKED", "-Wl,--as-needed", library, *build.package(package, prefix)]
        check_solver(job, build.compile(PROGRAMS / "solver_main.c", *linking))

    def test_fortran(self, build, job, prefix, package):
        linking = ["-Wl,--as-needed", *build.package(package, prefix)]
        result = job.mpirun(build.compile(PROGRAMS / "timers.f90", *linking), preload=False)
        assert totals(result.profile.calls, "function")["MPI_Barrier"] == [6, 0, 0]


def test_the_build_tree_serves_as_a_prefix(build, job):
    check_halo(job, build.compile(HALO, *build.package("rankscope"), "-lm"))
