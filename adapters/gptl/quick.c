/* The entry points that start and stop a timer by name, in C and Fortran. */
#include "adapters/gptl/quick.h"

#include "include/rankscope/gptl_shared.h"

#include <link.h>

static uintptr_t constants_begin, constants_end;

/* Only the program's own: a library's may be unloaded, and its addresses used again. */
static int find_constants(struct dl_phdr_info *program, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    for (int i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD)
            continue;
        if (segment->p_flags & PF_W)
            break;
        if (!constants_begin)
            constants_begin = program->dlpi_addr + segment->p_vaddr;
        constants_end = program->dlpi_addr + segment->p_vaddr + segment->p_filesz;
    }
    return 1;
}

__attribute__((constructor)) static void note_constants(void)
{
    dl_iterate_phdr(find_constants, NULL);
}

RS_INLINE struct rs_gptl_constant *slot_of(struct rs_gptl_thread *thread, const char *chars)
{
    return &thread->constants[(uintptr_t)chars * RS_GOLDEN >> (64 - RS_GPTL_CONSTANT_BITS)];
}

RS_INLINE void remember(struct rs_gptl_thread *thread, struct rs_gptl_constant string)
{
    if ((uintptr_t)string.chars >= constants_begin && (uintptr_t)string.chars < constants_end)
        *slot_of(thread, string.chars) = string;
}

/* The best case: a string that cannot change is known by its address. */
RS_INLINE struct rs_gptl_timer *recall(struct rs_gptl_thread *thread, const char *chars, int length)
{
    const struct rs_gptl_constant *known = slot_of(thread, chars);
    return RS_LIKELY(known->chars == chars && known->length == length) ? known->timer : NULL;
}

/* The second best: the string is read. */
RS_GPTL_SLOW int start_text(const char *chars, int length, uint64_t now)
{
    struct rs_gptl_text text = rs_gptl_text_of(chars, length);
    uint64_t key[2];
    struct rs_gptl_timer *timer = rs_gptl_find_hashed(rs_gptl_self, text, key);
    if (RS_UNLIKELY(!timer || !rs_gptl_quick_start(rs_gptl_self, timer, now)))
        return rs_gptl_start(text, NULL);
    remember(rs_gptl_self, (struct rs_gptl_constant){chars, length, timer});
    return 0;
}

RS_GPTL_SLOW int stop_text(const char *chars, int length, uint64_t now)
{
    struct rs_gptl_text text = rs_gptl_text_of(chars, length);
    struct rs_gptl_timer *timer = rs_gptl_self->top;
    if (RS_UNLIKELY(!rs_gptl_same_text(timer->text, text) ||
                    !rs_gptl_quick_stop(rs_gptl_self, now)))
        return rs_gptl_stop(text, 0);
    remember(rs_gptl_self, (struct rs_gptl_constant){chars, length, timer});
    return 0;
}

RS_GPTL_SLOW int start_slowly(const char *chars, int length)
{
    return rs_gptl_start(rs_gptl_text_of(chars, length), NULL);
}

RS_GPTL_SLOW int stop_slowly(const char *chars, int length)
{
    return rs_gptl_stop(rs_gptl_text_of(chars, length), 0);
}

RS_INLINE int start(const char *chars, int length)
{
    uint64_t now = 0;
    struct rs_gptl_thread *thread = rs_gptl_quick_thread(&now);
    if (RS_UNLIKELY(!thread))
        return start_slowly(chars, length);
    struct rs_gptl_timer *timer = recall(thread, chars, length);
    if (RS_UNLIKELY(!timer))
        return start_text(chars, length, now);
    return RS_LIKELY(rs_gptl_quick_start(thread, timer, now)) ? 0 : start_slowly(chars, length);
}

RS_INLINE int stop(const char *chars, int length)
{
    uint64_t now = 0;
    struct rs_gptl_thread *thread = rs_gptl_quick_thread(&now);
    if (RS_UNLIKELY(!thread))
        return stop_slowly(chars, length);
    const struct rs_gptl_timer *timer = recall(thread, chars, length);
    if (RS_UNLIKELY(!timer || timer != thread->top))
        return stop_text(chars, length, now);
    return RS_LIKELY(rs_gptl_quick_stop(thread, now)) ? 0 : stop_slowly(chars, length);
}

RS_EXPORT int GPTLstart(const char *name)
{
    return start(name, RS_GPTL_TERMINATED);
}

RS_EXPORT int GPTLstop(const char *name)
{
    return stop(name, RS_GPTL_TERMINATED);
}

RS_EXPORT int gptlstart_(const char *name, int length)
{
    return start(name, length);
}

RS_EXPORT int gptlstop_(const char *name, int length)
{
    return stop(name, length);
}
