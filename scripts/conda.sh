# shellcheck shell=bash
# The stages of ./run test conda: newer libraries than Debian's, each in build-conda/NAME.
: "${root:?}"

# conda_environment NAME PACKAGE...
conda_environment() {
    local prefix=$root/build-conda/$1 tool
    [[ -d $prefix/conda-meta ]] && return
    tool=$(command -v micromamba || command -v mamba || command -v conda) ||
        die "this stage needs micromamba, mamba or conda on the path"
    say "Installing from conda-forge in build-conda/$1: ${*:2}"
    quietly "$tool" create -y -p "$prefix" --override-channels -c conda-forge "${@:2}"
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
