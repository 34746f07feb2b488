#include "core/wrappers.h"

#include <stdint.h>

/* Each file's list, by the linker's names for the ends of all. Offsets are from the entry. */
#define LIST_END(name) __asm__(name) __attribute__((visibility("hidden"), weak))
extern const struct code_range {
    int32_t start, end;
} wrappers_start[] LIST_END("__start_rankscope_wrappers");
extern const struct code_range wrappers_end[] LIST_END("__stop_rankscope_wrappers");

bool rs_is_in_wrapper(const void *return_address)
{
    for (const struct code_range *range = wrappers_start; range < wrappers_end; range++) {
        intptr_t offset = (intptr_t)return_address - (intptr_t)range;
        if (offset > range->start && offset <= range->end)
            return true;
    }
    return false;
}
