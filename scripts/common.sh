# shellcheck shell=bash
# What ./run's commands share. $root is the checkout.
: "${root:?}"
venv=$root/.venv
cores=$(nproc)
unset PYTHONDONTWRITEBYTECODE # .venv's modules are compiled when they are first imported

say() { printf '\n== %s\n' "$*"; }

die() {
    printf 'run: %s\n' "$*" >&2
    exit 1
}

have() { command -v "$1" >/dev/null; }

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) && return
    printf '%s\n' "$output" >&2
    return 1
}

# The C compiler of Open MPI or MPICH under Debian's name, or else the one on the path.
mpicc_of() { command -v "mpicc.$1" || command -v mpicc; }

# configure DIRECTORY MPICC [CMAKE OPTION...]
configure() {
    local generator=()
    if [[ ! -e $1/CMakeCache.txt ]] && have ninja; then
        generator=(-G Ninja)
    fi
    quietly cmake -S "$root" -B "$1" "${generator[@]}" -DMPI_C_COMPILER="$2" "${@:3}"
}

# [build_target=NAME] build DIRECTORY MPICC [CMAKE OPTION...]
build() {
    say "Building in ${1#"$root"/} with $2"
    configure "$@" && quietly cmake --build "$1" --parallel "$cores" --target "${build_target:-all}"
}

# The build that the linters, most tests and the benchmarks use.
build_main() {
    local mpicc
    mpicc=$(mpicc_of openmpi) || die "no MPI compiler (mpicc) is on the path"
    build "$root/build" "$mpicc" -DRANKSCOPE_WERROR=ON
}

# shellcheck source=scripts/install.sh
. "$root/scripts/install.sh"
# shellcheck source=scripts/lint.sh
. "$root/scripts/lint.sh"
# shellcheck source=scripts/test.sh
. "$root/scripts/test.sh"
# shellcheck source=scripts/conda.sh
. "$root/scripts/conda.sh"
# shellcheck source=scripts/vendors.sh
. "$root/scripts/vendors.sh"
# shellcheck source=scripts/package.sh
. "$root/scripts/package.sh"
# shellcheck source=scripts/arm.sh
. "$root/scripts/arm.sh"
# shellcheck source=scripts/demo.sh
. "$root/scripts/demo.sh"
# shellcheck source=scripts/bench.sh
. "$root/scripts/bench.sh"
