# shellcheck shell=bash
# ./run test intel and mvapich: the MPICH build, under programs of MPICH's relatives.
: "${root:?}" "${venv:?}"

# test_relative PREFIX
test_relative() {
    have mpicc.mpich || {
        say "This stage needs Debian's mpich and libmpich-dev"
        return 1
    }
    prepare_mpich && run_pytest "$root/build-mpich" -m every_mpi --mpicc="$1/bin/mpicc"
}

stage_intel() {
    local prefix=$root/build-pypi/intel packages=(impi-rt impi-devel)
    if [[ ! -e $prefix/installed ]]; then
        say "Installing from PyPI in build-pypi/intel: ${packages[*]}"
        quietly "$venv/bin/pip" install --ignore-installed --prefix "$prefix" "${packages[@]}" || {
            say "These could not be installed from PyPI: ${packages[*]}"
            return 1
        }
        touch "$prefix/installed"
    fi
    test_relative "$prefix"
}

stage_mvapich() (
    conda_environment mvapich mvapich=4 && test_relative "$root/build-conda/mvapich"
)
