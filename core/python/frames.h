/* A walk over one thread's Python frames, from the innermost. Frames of generators and coroutines
 * are there while they run. Safe in a signal handler. */
#ifndef RS_CORE_PYTHON_FRAMES_H
#define RS_CORE_PYTHON_FRAMES_H

#include "core/python/python.h"

struct rs_python_walk {
    const struct rs_python *python;
    struct rs_python_memory *memory;
    uintptr_t frame, cframe; /* the next */
    bool failed; /* it met what is no frame: the thread was caught entering or leaving one */
};

struct rs_python_frame {
    uintptr_t code;   /* 0 in a frame that only marks an entry into the interpreter's loop */
    intptr_t offset;  /* of the current instruction, in bytes; negative before the first */
    bool is_entry;    /* it is the outermost that one call of the loop runs */
    uintptr_t anchor; /* for an entry, an address in that call's part of the C stack; 0 in 3.9 */
};

RS_INLINE struct rs_python_walk rs_python_walk(const struct rs_python *python,
                                               struct rs_python_memory *memory, uintptr_t state)
{
    const struct rs_python_layout *layout = &python->layout;
    struct rs_python_walk walk = {.python = python, .memory = memory};
    if (layout->thread.cframe)
        walk.cframe = rs_python_word(memory, state, layout->thread.cframe);
    walk.frame = layout->thread.frame ? rs_python_word(memory, state, layout->thread.frame)
                                      : rs_python_word(memory, walk.cframe, layout->cframe.frame);
    return walk;
}

RS_INLINE intptr_t rs_python_offset(const struct rs_python_walk *walk, uintptr_t frame,
                                    uintptr_t code)
{
    const struct rs_python_layout *layout = &walk->python->layout;
    struct rs_python_memory *memory = walk->memory;
    if (layout->minor < 11)
        return (intptr_t)rs_python_int(memory, frame, layout->frame.instruction) *
               (layout->minor < 10 ? 1 : 2);
    uintptr_t first = code + layout->code.size;
    if (layout->frame.copy) { /* each thread runs a copy of its own; their count comes first */
        size_t copy = (uint32_t)rs_python_int(memory, frame, layout->frame.copy);
        first = rs_python_word(memory, rs_python_word(memory, code, layout->code.copies),
                               (1 + copy) * sizeof first);
    }
    return (intptr_t)(rs_python_word(memory, frame, layout->frame.instruction) - first);
}

/* False at the end, or if the walk has failed. */
RS_INLINE bool rs_python_next(struct rs_python_walk *walk, struct rs_python_frame *found)
{
    enum { OWNED_BY_LOOP = 3, TAG_BITS = 3 };
    const struct rs_python_layout *layout = &walk->python->layout;
    struct rs_python_memory *memory = walk->memory;
    uintptr_t frame = walk->frame;
    if (!frame)
        return false;
    walk->frame = rs_python_word(memory, frame, layout->frame.previous);
    *found = (struct rs_python_frame){0};

    if (layout->frame.owner) {
        uint8_t owner = 0;
        if (rs_python_read(memory, &owner, frame + layout->frame.owner, 1) &&
            owner >= OWNED_BY_LOOP) {
            *found = (struct rs_python_frame){.is_entry = true, .anchor = frame};
            return true;
        }
    } else {
        uintptr_t outer = rs_python_word(memory, walk->cframe, layout->cframe.previous);
        found->is_entry = layout->minor < 11 ||
                          walk->frame == rs_python_word(memory, outer, layout->cframe.frame);
        if (found->is_entry) {
            found->anchor = walk->cframe;
            walk->cframe = outer;
        }
    }
    found->code = rs_python_word(memory, frame, layout->frame.code) & ~(uintptr_t)TAG_BITS;
    /* A sound chain ends with an entry. */
    walk->failed =
        rs_python_word(memory, found->code, layout->object_type) != walk->python->code_type ||
        (memory && !walk->frame && !found->is_entry);
    if (walk->failed)
        return false;
    found->offset = rs_python_offset(walk, frame, found->code);
    return true;
}

#endif
