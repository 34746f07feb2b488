#include "adapters/hooks/mute.h"

#include "core/slow.h"

#include <stdlib.h>

RS_THREAD_LOCAL struct rs_hook_frame rs_muted;

RS_READS_STACK size_t rs_find_slot(const struct rs_hook_event *event, size_t hint, size_t limit)
{
    enum { LARGEST_ALIGNMENT = 128 }; /* of a frame, which moves it */
    size_t offset = hint > LARGEST_ALIGNMENT ? hint - LARGEST_ALIGNMENT : 0;
    for (; event->return_address && offset < limit; offset += sizeof(uintptr_t))
        if (rs_same_code(*(const uintptr_t *)(event->stack_pointer + offset),
                         event->return_address))
            return offset;
    return RS_NO_SLOT;
}

/* Whether the code at the address is the call of rt_sigreturn. */
static bool returns_from_signal(uintptr_t address)
{
    enum { FIRST_PAGE_END = 4096 };
#if defined(__aarch64__)
    static const unsigned char code[] = {0x68, 0x11, 0x80, 0xd2, 0x01, 0, 0, 0xd4};
#else
    static const unsigned char code[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};
#endif
    if (address < FIRST_PAGE_END)
        return false;
    size_t same = 0;
    while (same < sizeof code && ((const unsigned char *)address)[same] == code[same])
        same++;
    return same == sizeof code;
}

bool rs_must_stay_out(const struct rs_hook_event *event)
{
    const uintptr_t allocator[] = {(uintptr_t)malloc,        (uintptr_t)free,
                                   (uintptr_t)calloc,        (uintptr_t)realloc,
                                   (uintptr_t)aligned_alloc, (uintptr_t)posix_memalign};
    for (size_t i = 0; i < RS_COUNT_OF(allocator); i++)
        if (event->function == allocator[i])
            return true;
    return returns_from_signal(event->return_address);
}

void rs_mute(const struct rs_hook_event *event, size_t slot_offset)
{
    if (slot_offset == RS_NO_SLOT)
        return;
    rs_slow_depth++; /* so that a signal handler leaves it alone until it is whole */
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    rs_muted.stack_pointer = event->stack_pointer;
    rs_muted.slot = (const uintptr_t *)(event->stack_pointer + slot_offset);
    rs_muted.return_address = event->return_address;
    rs_muted.key = event->function;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    rs_slow_depth--;
}

RS_READS_STACK bool rs_is_still_muted(const struct rs_hook_event *event)
{
    enum { DEEPEST_BYTES = 256 << 20 };
    if (rs_muted.key && (rs_muted.stack_pointer - event->stack_pointer > DEEPEST_BYTES ||
                         !rs_same_code(*rs_muted.slot, rs_muted.return_address)))
        rs_muted.key = 0;
    return rs_muted.key;
}
