# Spack itself could not be run where this was written, so this recipe has never been built. A test
# only holds its options against CMake's. It is for Spack 1.0, and builds its own checkout:
#
#     spack repo add packaging/spack/spack_repo/rankscope
#     spack install rankscope ^openmpi

from pathlib import Path

from spack.package import depends_on, license, requires, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Rankscope(CMakePackage):
    """An MPI profiler to leave on. It tells where a job's time went, who waited for whom, and what
    to change. Its reports are in py-rankscope."""

    git = Path(__file__).resolve().parents[6].as_uri()

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("fortran", default=True, description="Build the Fortran modules")
    variant("libdw", default=True, description="Name source lines")
    variant("papi", default=True, description="Read hardware counters")
    variant("slurm", default=False, description="Build the SPANK plugin")

    requires("platform=linux")

    depends_on("c", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.20:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("python@3.9:", type="build")

    depends_on("mpi")
    depends_on("hdf5@1.10.3:")
    depends_on("hwloc@2.1:")
    depends_on("zlib-api")
    depends_on("elfutils@0.171:", when="+libdw")
    depends_on("papi", when="+papi")
    depends_on("slurm", when="+slurm")

    def cmake_args(self):
        spec = self.spec
        slurm = spec["slurm"].prefix.include if spec.satisfies("+slurm") else False
        arguments = [
            self.define("BUILD_TESTING", False),
            self.define("MPI_C_COMPILER", spec["mpi"].mpicc),
            self.define("HDF5_ROOT", spec["hdf5"].prefix),
            self.define("SLURM_INCLUDE_DIR", slurm),
            self.define_from_variant("RANKSCOPE_WITH_LIBDW", "libdw"),
        ]
        if spec.satisfies("+papi"):
            arguments.append(self.define("PAPI_ROOT", spec["papi"].prefix))
        else:
            arguments.append(self.define("CMAKE_DISABLE_FIND_PACKAGE_PAPI", True))
        if spec.satisfies("~fortran"):
            arguments.append(self.define("CMAKE_Fortran_COMPILER", "NOTFOUND"))
        return arguments
