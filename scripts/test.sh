# shellcheck shell=bash
# ./run test. Each stage is a function; set -e does not hold within them.
: "${root:?}" "${venv:?}" "${cores:?}"

run_ctest() {
    (cd "$1" && ctest --parallel "$cores" --output-on-failure --no-tests=error --timeout 300 "${@:2}")
}

# Most tests wait for a launcher for much of their time, so there are more workers than cores. The
# tests of one file share their runs, and so stay together; test/conftest.py orders the files.
run_pytest() {
    local workers=$((cores < 5 ? cores + 2 : 6))
    (cd "$root" && "$venv/bin/pytest" -q -n "$workers" --dist loadfile --no-loadscope-reorder \
        --build="$1" "${@:2}")
}

# run_both BUILD MARKER: CTest, then the tests with this marker, even if CTest fails.
run_both() {
    local status=0
    run_ctest "$1" || status=1
    run_pytest "$1" -m "$2" && return $status
}

# A stage may have two parts. prepare_STAGE only computes, and may run ahead of its turn, beside the
# tests of earlier stages. stage_STAGE runs once that has succeeded.

prepare_lint() { lint "$root"; }

stage_openmpi() { run_both "$root/build" ""; }

prepare_mpich() {
    have mpicc.mpich || return "$skipped"
    build "$root/build-mpich" "$(mpicc_of mpich)" -DRANKSCOPE_WERROR=ON -DBUILD_TESTING=OFF \
        -DCMAKE_C_FLAGS_RELWITHDEBINFO="-O2 -g1 -DNDEBUG"
}

stage_mpich() { run_pytest "$root/build-mpich" -m every_mpi; }

# With less optimization, the instrumented wrappers compile much sooner.
prepare_asan() {
    build "$root/build-asan" "$(mpicc_of openmpi)" -DRANKSCOPE_SANITIZE=address,undefined \
        -DCMAKE_C_FLAGS_RELWITHDEBINFO="-Og -g1"
}

stage_asan() { run_both "$root/build-asan" sanitized; }

prepare_tsan() {
    build_target=core_tests build "$root/build-tsan" "$(mpicc_of openmpi)" \
        -DRANKSCOPE_SANITIZE=thread
}

stage_tsan() { run_ctest "$root/build-tsan" --label-regex core; }

has_part() { declare -F "$1_${2//-/_}" >/dev/null; }

# run_part prepare|stage STAGE: succeeds if the stage has no such part.
run_part() { ! has_part "$@" || "$1_${2//-/_}"; }

# prepare_in_turn STAGE...: leaves each one's output in $scratch, and prints its status.
prepare_in_turn() {
    local stage status
    renice -n 19 -p "$BASHPID" &>/dev/null || true
    for stage; do
        status=0
        run_part prepare "$stage" &>"$scratch/$stage" || status=$?
        echo "$status"
    done
}

# finish_stage STAGE: waits for its turn's line from prepare_in_turn, on descriptor $prepared.
finish_stage() {
    local status
    read -r -u "$prepared" status || return
    cat "$scratch/$1"
    ((status == 0)) || return "$status"
    run_part stage "$1"
}

# A stage's status when what it needs is not installed.
skipped=77

test_command() {
    local stages=("$@") stage started status outcome outcomes=() failed=0
    case $* in
    "") stages=(openmpi mpich asan tsan lint) ;;
    conda) stages=(openmpi5 mpich5 mpich5-abi papi pythons) ;;
    esac
    for stage in "${stages[@]}"; do
        has_part prepare "$stage" || has_part stage "$stage" || die "no stage $stage; see ./run help"
    done
    install_both build python develop lint apps test
    if [[ " ${stages[*]} " =~ \ (openmpi|lint)\  ]]; then
        build_main
    fi
    outcomes+=("$(printf '%-11s %4d s' "set-up" "$SECONDS")")

    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    exec {prepared}< <(prepare_in_turn "${stages[@]}")
    for stage in "${stages[@]}"; do
        say "Stage $stage"
        started=$SECONDS status=0
        finish_stage "$stage" || status=$?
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
