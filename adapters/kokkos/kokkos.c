/* We hand Kokkos callbacks as a program may, and are no library that it loads. It then replaces
 * ours with those of any tool that the user names, in whichever way. */
#include "adapters/kokkos/kokkos.h"

#include "adapters/annotations/asker.h"
#include "adapters/annotations/range.h"

#include <stdlib.h>

struct kernel_callbacks {
    void (*begin)(const char *name, uint32_t device, uint64_t *id);
    void (*end)(uint64_t id);
};

/* Kokkos keeps this layout and size from release to release. */
struct callbacks {
    void *life[4];
    struct kernel_callbacks parallel_for, parallel_reduce, parallel_scan;
    void (*push_region)(const char *name);
    void (*pop_region)(void);
    void *other_events[15];
    void (*request_settings)(uint32_t count, bool *wants_fences);
    void *rest[247];
};
_Static_assert(sizeof(struct callbacks) == 275 * sizeof(void *), "as Kokkos asserts");

/* A device's number starts with a byte for its back end. */
enum { CUDA = 2, HIP = 3, OPENMP_TARGET = 4, SYCL = 7, OPENACC = 8, BACK_END_SHIFT = 24 };

static const char regions, kernels; /* the owners of ranges */

static RS_NOINLINE void begin_on_back_end(const char *text, uint32_t back_end)
{
    const struct rs_pushed *before = rs_range_stack.top;
    rs_range_push_text(&kernels, text);
    struct rs_name_block *name = (struct rs_name_block *)rs_range_stack.top->name;
    bool is_gpu = back_end == CUDA || back_end == HIP || back_end == OPENMP_TARGET ||
                  back_end == SYCL || back_end == OPENACC;
    if (name && !(name->flags & (RS_NAME_LAUNCH | RS_NAME_OTHER)) && is_gpu &&
        rs_range_stack.top != before)
        __atomic_fetch_or(&name->flags, RS_NAME_LAUNCH, __ATOMIC_RELAXED);
}

/* The id is left alone, since the program may replace only one callback of a pair. */
static void begin_kernel(const char *name, uint32_t device, uint64_t *id)
{
    (void)id;
    if (device < (uint32_t)CUDA << BACK_END_SHIFT)
        rs_range_push_text(&kernels, name);
    else
        begin_on_back_end(name, device >> BACK_END_SHIFT);
}

static void end_kernel(uint64_t id)
{
    (void)id;
    rs_range_pop(&kernels);
}

static void push_region(const char *name)
{
    rs_range_push_text(&regions, name);
}

static void pop_region(void)
{
    rs_range_pop(&regions);
}

/* Otherwise Kokkos waits for all devices before each callback. Release 3.4 does not ask us, and
 * waits only for a tool that it has loaded. */
static void request_settings(uint32_t count, bool *wants_fences)
{
    (void)count;
    *wants_fences = false;
}

void rs_kokkos_attach(const char *question)
{
    enum { HAS_TOOL, SET_CALLBACKS, NEW_IN_3_4, SYMBOLS };
    static const char *const names[SYMBOLS] = {
        "_ZN6Kokkos5Tools20profileLibraryLoadedEv",
        "_ZN6Kokkos5Tools12Experimental13set_callbacksE25Kokkos_Profiling_EventSet",
        "_ZN6Kokkos5Tools12Experimental29set_declare_metadata_callbackEPFvPKcS3_E",
    };
    void *found[SYMBOLS];
    if (getenv("KOKKOS_TOOLS_LIBS"))
        return;
    rs_asker_symbols(question, names, found, SYMBOLS);
    if (!found[HAS_TOOL] || !found[SET_CALLBACKS] || !found[NEW_IN_3_4] ||
        ((bool (*)(void))found[HAS_TOOL])())
        return;
    const struct kernel_callbacks kernel = {begin_kernel, end_kernel};
    ((void (*)(struct callbacks))found[SET_CALLBACKS])((struct callbacks){
        .parallel_for = kernel,
        .parallel_reduce = kernel,
        .parallel_scan = kernel,
        .push_region = push_region,
        .pop_region = pop_region,
        .request_settings = request_settings,
    });
}
