# shellcheck shell=bash
# ./run demo
: "${root:?}"

demo_command() {
    local mpicc demo=$root/rankscope-demo
    (($# == 0)) || die "demo takes no arguments"
    install_packages build
    mpicc=$(command -v mpicc) || die "no MPI compiler (mpicc) is on the path"
    build "$root/build-demo" "$mpicc" -DBUILD_TESTING=OFF
    quietly cmake --install "$root/build-demo" --prefix "$demo"

    # Ranks that share a core would show only that. So one core gets a fault that needs one rank.
    local example=particles ranks=2
    if (($(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc) < 2)); then
        example=wave ranks=1
    fi
    cd "$demo" || exit
    "$mpicc" -O2 -g "$root/examples/$example.c" -o "$example" -lm
    say "Profiling examples/$example.c, unchanged: mpiexec -n $ranks rankscope-run ./$example"
    # Open MPI has to be told to run as root, on two threads of one core, and within our own CPUs.
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
        OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe \
        OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none \
        mpiexec -n "$ranks" bin/rankscope-run --output demo.h5 --summary stdout "./$example"
    rm -f wave-0.txt

    say "What next"
    cat <<END
Profile a program of your own, unchanged:
  mpiexec -n 4 $demo/bin/rankscope-run ./app
See this profile as a web page:
  python3 -m venv .venv && .venv/bin/pip install ./python
  .venv/bin/rankscope report rankscope-demo/demo.h5 --html demo.html
END
}
