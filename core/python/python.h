/* The CPython that runs in this process, if there is one. Rankscope only reads its memory: it takes
 * no lock of Python's, and calls none of its functions that lock or allocate. */
#ifndef RS_CORE_PYTHON_PYTHON_H
#define RS_CORE_PYTHON_PYTHON_H

#include "base/compiler.h"
#include "core/module.h"
#include "core/python/layout.h"

#include <stdbool.h>
#include <string.h>

struct rs_python {
    struct rs_python_layout layout;
    uintptr_t code_type;
    uintptr_t loop;          /* the function that interprets */
    bool is_the_program;     /* not embedded in another */
    struct rs_extent module; /* the interpreter's; zeros if it shares one with other code */
    /* The calling thread's state, or NULL. From 3.15, it is not safe in a signal handler. */
    void *(*thread_state)(void);
    /* From then on, one thread frees the states of all. Safe in a signal handler. */
    int (*is_finalizing)(void);
};

/* NULL if no Python has been initialized, or if its layout is unknown. It is a slow path. Once
 * found, it lasts. */
const struct rs_python *rs_python_find(void);

RS_INLINE bool rs_python_owns(const struct rs_python *python, uintptr_t address)
{
    return address >= python->module.start && address < python->module.end;
}

/* A way to read memory that may not be there. Where a NULL one is passed, memory is read directly,
 * which suits a thread that reads its own frames within a call that Python has made. */
struct rs_python_memory {
    bool (*read)(struct rs_python_memory *memory, void *to, uintptr_t from, size_t size);
};

RS_INLINE bool rs_python_read(struct rs_python_memory *memory, void *to, uintptr_t from,
                              size_t size)
{
    if (memory)
        return memory->read(memory, to, from, size);
    memcpy(to, (const void *)from, size);
    return true;
}

/* Each gives 0 for a member of NULL, or one that cannot be read. */

RS_INLINE uintptr_t rs_python_word(struct rs_python_memory *memory, uintptr_t object, size_t offset)
{
    uintptr_t word;
    return object && rs_python_read(memory, &word, object + offset, sizeof word) ? word : 0;
}

RS_INLINE int32_t rs_python_int(struct rs_python_memory *memory, uintptr_t object, size_t offset)
{
    int32_t value;
    return object && rs_python_read(memory, &value, object + offset, sizeof value) ? value : 0;
}

#endif
