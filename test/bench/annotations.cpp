// Has callgrind dump a loop of each kind of annotation, and of a region by name.
#include <dlfcn.h>
#include <impl/Kokkos_Profiling.hpp>
#include <nvtx3/nvToolsExt.h>
#include <rankscope.h>
#include <string>
#include <valgrind/callgrind.h>

namespace Kokkos
{
void initialize(int &argc, char *argv[]);
}

#define NAME "exchange_halo"

template <typename Pair> static void measure(const char *title, Pair pair)
{
    rankscope_start(title);
    for (int turn = 0; turn < 10; turn++)
        pair();
    CALLGRIND_ZERO_STATS;
    for (int turn = 0; turn < 1000; turn++)
        pair();
    CALLGRIND_DUMP_STATS_AT(title);
    rankscope_stop(title);
}

int main(int argc, char **argv)
{
    Kokkos::initialize(argc, argv);
    const std::string name = NAME;
    nvtxDomainHandle_t domain = nvtxDomainCreateA("domain");
    nvtxEventAttributes_t event = {};
    event.version = NVTX_VERSION;
    event.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    event.message.registered = nvtxDomainRegisterStringA(domain, NAME);
    bool has_tool = dlsym(RTLD_DEFAULT, "ps_tool_initialize");
    auto create = (void *(*)(const char *))dlsym(RTLD_DEFAULT, "ps_tool_timer_create");
    auto start = (void (*)(void *))dlsym(RTLD_DEFAULT, "ps_tool_timer_start");
    auto stop = (void (*)(void *))dlsym(RTLD_DEFAULT, "ps_tool_timer_stop");
    void *timer = has_tool ? create(NAME) : nullptr;
    rankscope_register(NAME);

    CALLGRIND_START_INSTRUMENTATION;
    measure("a region by name", [&] {
        if (has_tool)
            rankscope_start(NAME), rankscope_stop(NAME);
    });
    measure("Kokkos, a region",
            [&] { Kokkos::Tools::pushRegion(name), Kokkos::Tools::popRegion(); });
    measure("Kokkos, a kernel", [&] {
        uint64_t id = 0;
        Kokkos::Tools::beginParallelFor(name, 0, &id), Kokkos::Tools::endParallelFor(id);
    });
    measure("NVTX, push and pop", [] { nvtxRangePushA(NAME), nvtxRangePop(); });
    measure("NVTX, start and end", [] { nvtxRangeEnd(nvtxRangeStartA(NAME)); });
    measure("NVTX, registered in a domain",
            [&] { nvtxDomainRangePushEx(domain, &event), nvtxDomainRangePop(domain); });
    measure("NVTX, a wide string", [] { nvtxRangePushW(L"" NAME), nvtxRangePop(); });
    measure("PerfStubs, a timer", [&] {
        if (has_tool)
            start(timer), stop(timer);
    });
}
