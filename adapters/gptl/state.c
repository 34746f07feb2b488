#include "adapters/gptl/state.h"

#include "core/slow.h"

struct rs_gptl_process rs_gptl;
RS_THREAD_LOCAL struct rs_gptl_thread *rs_gptl_self;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct rs_slow_path held;

void rs_gptl_lock(void)
{
    struct rs_slow_path path = rs_slow_begin(&mutex, true);
    held = path;
}

void rs_gptl_unlock(void)
{
    struct rs_slow_path path = held;
    rs_slow_end(&path);
}

void rs_gptl_choose_path(void)
{
    rs_gptl.plain = rs_clock_uses_counter && rs_gptl.initialized && !rs_gptl.disabled &&
                    !rs_gptl.prefixed && !rs_gptl_usage_wanted() &&
                    !rs_gptl_options[RS_GPTL_MEMORY_USAGE];
}
