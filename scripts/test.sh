# shellcheck shell=bash
# ./run test. Each stage is a function; set -e does not hold within them.
: "${root:?}" "${venv:?}" "${cores:?}"

run_ctest() {
    (cd "$1" && ctest --parallel "$cores" --output-on-failure --no-tests=error --timeout 300 "${@:2}")
}

# Most tests wait for a launcher for much of their time, so there are more workers than cores. The
# tests of one file share their runs, and so stay together.
run_pytest() {
    local workers=$((cores < 6 ? cores + 1 : 6))
    (cd "$root" && "$venv/bin/pytest" -q -n "$workers" --dist loadfile --build="$1" "${@:2}")
}

# run_both BUILD MARKER: CTest, then the tests with this marker, even if CTest fails.
run_both() {
    local status=0
    run_ctest "$1" || status=1
    run_pytest "$1" -m "$2" && return $status
}

stage_lint() { build_main && lint "$root"; }

stage_openmpi() { build_main && run_both "$root/build" ""; }

stage_mpich() {
    have mpicc.mpich || return "$skipped"
    build "$root/build-mpich" "$(mpicc_of mpich)" -DRANKSCOPE_WERROR=ON &&
        run_pytest "$root/build-mpich" -m every_mpi
}

# With less optimization, the instrumented wrappers compile much sooner.
stage_asan() {
    build "$root/build-asan" "$(mpicc_of openmpi)" -DRANKSCOPE_SANITIZE=address,undefined \
        -DCMAKE_C_FLAGS_RELWITHDEBINFO="-Og -g" &&
        run_both "$root/build-asan" sanitized
}

stage_tsan() {
    build_target=core_tests build "$root/build-tsan" "$(mpicc_of openmpi)" \
        -DRANKSCOPE_SANITIZE=thread &&
        run_ctest "$root/build-tsan" --label-regex core
}

# A stage's status when what it needs is not installed.
skipped=77

test_command() {
    local stages=("$@") stage started status outcome outcomes=() failed=0
    case $* in
    "") stages=(lint openmpi mpich asan tsan) ;;
    conda) stages=(openmpi5 mpich5 mpich5-abi papi) ;;
    esac
    for stage in "${stages[@]}"; do
        declare -F "stage_${stage//-/_}" >/dev/null || die "no stage $stage; see ./run help"
    done
    install_packages build python develop lint apps test
    install_python
    for stage in "${stages[@]}"; do
        say "Stage $stage"
        started=$SECONDS status=0
        "stage_${stage//-/_}" || status=$?
        case $status in
        0) outcome=passed ;;
        "$skipped") outcome="skipped: not installed" ;;
        *) outcome=FAILED failed=1 ;;
        esac
        outcomes+=("$(printf '%-11s %4d s  %s' "$stage" $((SECONDS - started)) "$outcome")")
    done
    say "Finished in $SECONDS s"
    printf '%s\n' "${outcomes[@]}"
    return $failed
}
