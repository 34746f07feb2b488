// A Kokkos program that knows nothing of Rankscope. Its first argument picks a variation.
#include <Kokkos_Core.hpp>
#include <cstdio>
#include <cstdlib>
#include <mpi.h>
#include <string>

static void own_push(const char *name)
{
    std::printf("own tool: %s\n", name);
}

static void solve()
{
    Kokkos::Profiling::pushRegion("solve");
    long sum = 0;
    for (int step = 0; step < 5; step++) {
        Kokkos::parallel_for("fill", 10, [](int) {});
        Kokkos::parallel_reduce(
            "sum", 10, [](int i, long &part) { part += i; }, sum);
    }
    Kokkos::parallel_scan("scan", 10, [](int i, long &part, bool) { part += i; });
    // What Kokkos itself calls for a kernel on CUDA's first device.
    uint64_t id = 0;
    Kokkos::Tools::beginParallelFor("on a GPU", 2 << 24, &id);
    Kokkos::Tools::endParallelFor(id);
    Kokkos::Profiling::popRegion();
    std::printf("sum %ld\n", sum);
}

int main(int argc, char **argv)
{
    const std::string variation = argc > 1 ? argv[1] : "";
    if (variation != "serial")
        MPI_Init(&argc, &argv);
    if (variation == "callback")
        Kokkos::Tools::Experimental::set_push_region_callback(own_push);
    if (variation == "choice") {
        std::string flag = std::string("--kokkos-tools-library=") + argv[2];
        char *words[] = {argv[0], const_cast<char *>(flag.c_str()), nullptr};
        int count = 2;
        Kokkos::initialize(count, words);
    } else {
        Kokkos::initialize(argc, argv);
    }
    if (variation == "fences") {
        static int fences;
        Kokkos::Tools::Experimental::set_begin_fence_callback(
            [](const char *, uint32_t, uint64_t *) { fences++; });
        solve();
        std::printf("%d fences\n", fences);
    } else {
        solve();
    }
    std::printf("variables %d\n", std::getenv("KOKKOS_PROFILE_LIBRARY") != nullptr ||
                                      std::getenv("KOKKOS_TOOLS_LIBS") != nullptr);
    Kokkos::finalize();
    if (variation != "serial")
        MPI_Finalize();
}
