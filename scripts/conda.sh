# shellcheck shell=bash
# The stages of ./run test conda: newer libraries than Debian's, each in build-conda/NAME.
: "${root:?}"

# conda_environment NAME PACKAGE...
conda_environment() {
    local prefix=$root/build-conda/$1 tool
    [[ -d $prefix/conda-meta ]] && return
    tool=$(command -v micromamba || command -v mamba || command -v conda) ||
        die "this stage needs micromamba, mamba or conda on the path, to install: ${*:2}"
    say "Installing from conda-forge in build-conda/$1: ${*:2}"
    quietly "$tool" create -y -p "$prefix" --override-channels -c conda-forge "${@:2}" && return
    rm -rf "$prefix" # or the next run would take it for whole
    say "These could not be installed from conda-forge: ${*:2}"
    return 1
}

# test_conda_mpi STAGE ENVIRONMENT MPICC PACKAGE
# MPI's Fortran modules can be read only by a compiler as new as the one that wrote them.
test_conda_mpi() (
    bin=$root/build-conda/$2/bin
    conda_environment "$2" "$4" "gfortran_linux-$(conda_architecture)" || exit
    fortran=$bin/$(uname -m)-conda-linux-gnu-gfortran
    OMPI_CC=cc MPICH_CC=cc OMPI_FC=$fortran MPICH_FC=$fortran \
        build "$root/build-$1" "$bin/$3" -DRANKSCOPE_WERROR=ON -DCMAKE_Fortran_COMPILER="$fortran" &&
        run_pytest "$root/build-$1" -m every_mpi
)

conda_architecture() { uname -m | sed 's/^x86_64$/64/'; }

stage_openmpi5() { test_conda_mpi openmpi5 openmpi5 mpicc openmpi=5; }
stage_mpich5() { test_conda_mpi mpich5 mpich5 mpicc mpich=5; }
stage_mpich5_abi() { test_conda_mpi mpich5-abi mpich5 mpicc_abi mpich=5; }

stage_papi() {
    conda_environment papi papi &&
        build "$root/build-papi" "$(mpicc_of openmpi)" -DRANKSCOPE_WERROR=ON \
            -DPAPI_ROOT="$root/build-conda/papi" &&
        run_pytest "$root/build-papi" test/counters
}

# Debian's PETSc lacks PerfStubs.
stage_petsc() {
    have mpicc.mpich || {
        say "This stage needs Debian's mpich and libmpich-dev"
        return 1
    }
    (conda_environment petsc 'petsc=*=real*' mpich) && prepare_mpich &&
        run_pytest "$root/build-mpich" test/annotations/test_perfstubs.py \
            --petsc="$root/build-conda/petsc"
}

# Each CPython whose frames Rankscope reads, with mpi4py's wheel. A t marks a free-threaded one.
stage_pythons() {
    local version abi python options=()
    for version in 3.9 3.10 3.11 3.12 3.13 3.13t 3.14 3.14t 3.15; do
        abi=cp${version/./} python=$root/build-conda/python$version/bin/python
        conda_environment "python$version" "python=${version%t}" "python_abi=*=*_$abi" pip &&
            quietly "$python" -m pip install --only-binary :all: mpi4py || return
        options+=("--python=$python")
    done
    build_main && run_pytest "$root/build" test/cpython "${options[@]}"
}

# An older cluster: RHEL 8's glibc and compiler, an hwloc before 2.5, only a parallel HDF5, and a
# Fortran compiler for MPI that does not work. It also runs the main build under that glibc's loader.
stage_rhel8() (
    old=$root/build-conda/rhel8 parallel=$root/build-conda/parallel-hdf5
    conda_environment rhel8 "gcc_linux-$(conda_architecture)=8" \
        "sysroot_linux-$(conda_architecture)=2.28" libhwloc=2.4 &&
        conda_environment parallel-hdf5 'hdf5=*=mpi_mpich_*' zlib &&
        conda_environment papi papi || exit
    compiler=$old/bin/$(uname -m)-conda-linux-gnu-gcc
    MPICH_CC=$compiler PKG_CONFIG_PATH=$old/lib/pkgconfig \
        build "$root/build-rhel8" "$parallel/bin/mpicc" -DRANKSCOPE_WERROR=ON -DBUILD_TESTING=OFF \
        -DCMAKE_C_COMPILER="$compiler" -DMPI_Fortran_COMPILER=false -DRANKSCOPE_WITH_LIBDW=OFF \
        -DHDF5_ROOT="$parallel" -DZLIB_ROOT="$parallel" -DSLURM_INCLUDE_DIR=OFF \
        -DPAPI_ROOT="$root/build-conda/papi" &&
        run_pytest "$root/build-rhel8" test/install/test_glibc.py test/mpi/test_regions.py \
            test/placement/test_placement.py &&
        build_main && run_pytest "$root/build" test/install/test_glibc.py
)
