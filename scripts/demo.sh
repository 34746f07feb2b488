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

    cd "$demo" || exit
    "$mpicc" -O2 -g "$root/examples/halo.c" -o halo \
        -Iinclude -Llib -Wl,-rpath,"$demo/lib" -lrankscope -lm
    say "Profiling examples/halo.c on 4 ranks"
    # Open MPI has to be told to run as root, and on fewer cores than ranks.
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
        OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe \
        RANKSCOPE_OUTPUT=halo.h5 RANKSCOPE_SUMMARY=stdout mpiexec -n 4 ./halo

    say "What next"
    cat <<END
Profile a program of your own, unchanged:
  mpiexec -n 4 $demo/bin/rankscope-run ./app
See this profile as a web page:
  python3 -m venv .venv && .venv/bin/pip install ./python
  .venv/bin/rankscope report rankscope-demo/halo.h5 --html halo.html
END
}
