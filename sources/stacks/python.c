#include "sources/stacks/python.h"

#include "core/python/code.h"
#include "core/script.h"
#include "sources/stacks/peek.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

/* In a copy, a frame with code is followed by its name and, unless the last had the same, its file.
 */
struct copied_frame {
    uintptr_t anchor;
    uint32_t line;
    bool is_entry, has_code, has_file;
};

static const struct rs_python *_Atomic python;
static uintptr_t oldest_state; /* the main thread's, from which each leads to a newer one */

enum { STATE_NEWER = 0, STATE_OLDER = 8, MOST_STATES = 4096 };

static bool peek(struct rs_python_memory *memory, void *to, uintptr_t from, size_t size)
{
    (void)memory;
    return rs_peek_some(to, from, size) == size;
}

static struct rs_python_memory through_kernel = {peek};

bool rs_python_stacks_begin(void)
{
    const struct rs_python *found = rs_python_find();
    uintptr_t state = found ? (uintptr_t)found->thread_state() : 0;
    if (!state)
        return false;
    for (int count = 0; state && count < MOST_STATES; count++) {
        oldest_state = state;
        state = rs_python_word(&through_kernel, state, STATE_OLDER);
    }
    python = found;
    return true;
}

/* A thread that is caught entering or leaving a frame can show a stale address. It holds the GIL
 * then, so Python unmaps nothing meanwhile, and it is enough to have the kernel try each page once.
 * That takes a tenth of the time of its copies. */
struct tried_pages {
    struct rs_python_memory memory;
    uintptr_t ends[32];
};

static bool read_tried(struct rs_python_memory *memory, void *to, uintptr_t from, size_t size)
{
    enum { PAGE = 4096, UNLIKELY_VALUE = 0x6b1d5e37 };
    struct tried_pages *pages = (struct tried_pages *)memory;
    if (from + size < from)
        return false;
    for (uintptr_t page = from / PAGE; page <= (from + size - 1) / PAGE; page++) {
        uintptr_t *end = &pages->ends[page % RS_COUNT_OF(pages->ends)];
        if (*end == page + 1)
            continue;
        if (syscall(SYS_futex, page * PAGE, FUTEX_WAIT_PRIVATE, UNLIKELY_VALUE,
                    &(struct timespec){0}) != 0 &&
            errno != EAGAIN && errno != ETIMEDOUT)
            return false;
        *end = page + 1;
    }
    memcpy(to, (const void *)from, size);
    return true;
}

/* As in a traceback, one import leads straight to the next. */
static bool is_shown(const struct rs_python_place *place)
{
    return !place->is_internal &&
           strncmp(place->file, "<frozen importlib.", strlen("<frozen importlib.")) != 0;
}

/* False, with an empty copy, if the state is another thread's or has no sound frames. */
static bool copy_frames(struct rs_python_memory *memory, uintptr_t state, pthread_t handle,
                        struct rs_python_stack *copy)
{
    const struct rs_python_layout *layout = &python->layout;
    if (rs_python_word(&through_kernel, state, layout->thread.id) != handle)
        return false;
    struct rs_python_walk walk = rs_python_walk(python, memory, state);
    struct rs_python_place place;
    char *end = copy->bytes;
    const char *file = NULL;
    copy->is_whole = true;
    for (struct rs_python_frame frame; rs_python_next(&walk, &frame);) {
        struct copied_frame copied = {.anchor = frame.anchor, .is_entry = frame.is_entry};
        if (copy->bytes + sizeof copy->bytes - end < (ptrdiff_t)(sizeof copied + sizeof place)) {
            copy->is_whole = false;
            break;
        }
        if (frame.code && !rs_python_describe(layout, memory, &frame, &place))
            return false;
        char *text = end + sizeof copied;
        if (frame.code && is_shown(&place)) {
            copied.line = place.line;
            copied.has_code = true;
            copied.has_file = !file || strcmp(file, place.file) != 0;
            text = stpcpy(text, place.name) + 1;
        }
        if (copied.has_file) {
            file = text;
            text = stpcpy(text, place.file) + 1;
        }
        memcpy(end, &copied, sizeof copied);
        end = text;
    }
    copy->size = file && !walk.failed ? (size_t)(end - copy->bytes) : 0;
    return copy->size;
}

void rs_python_stack_copy(struct rs_python_thread *thread, struct rs_python_stack *copy)
{
    copy->size = 0;
    pthread_t handle = thread->handle;
    if (!python || !handle || python->is_finalizing())
        return;
    struct tried_pages pages = {.memory = {read_tried}};
    struct rs_python_memory *memory = handle == pthread_self() ? &pages.memory : &through_kernel;
    if (copy_frames(memory, thread->state, handle, copy))
        return;
    /* A thread that runs no Python would search each time, among however many that do. */
    unsigned to_skip = thread->searches_to_skip, count = 0;
    if (to_skip) {
        thread->searches_to_skip = to_skip - 1;
        return;
    }
    for (uintptr_t state = oldest_state; state && count < MOST_STATES; count++) {
        if (copy_frames(memory, state, handle, copy)) {
            thread->state = state;
            return;
        }
        state = rs_python_word(&through_kernel, state, STATE_NEWER);
    }
    thread->searches_to_skip = count / 4;
}

/* The frames of a copy, in runs that one call of the interpreter's loop has made. */
struct runs {
    unsigned count, frame_count;
    struct run {
        uintptr_t anchor;
        unsigned end;
    } runs[RS_MAX_STACK_DEPTH];
    struct rs_frame frames[RS_MAX_STACK_DEPTH];
    bool is_whole;
};

/* False if the record is full. */
static bool read_runs(const struct rs_python_stack *copy, struct runs *runs)
{
    const char *at = copy->bytes, *end = at + copy->size, *file = "";
    unsigned in_runs = runs->count = runs->frame_count = 0;
    while (at < end && runs->frame_count < RS_MAX_STACK_DEPTH) {
        struct copied_frame copied;
        memcpy(&copied, at, sizeof copied);
        const char *name = at += sizeof copied;
        if (copied.has_code)
            at += strlen(at) + 1;
        if (copied.has_file)
            at += strlen(file = at) + 1;
        if (copied.has_code) {
            struct rs_code code = rs_script_locate(name, file, copied.line);
            if (!code.module)
                return false;
            runs->frames[runs->frame_count++] = (struct rs_frame){
                .address = code.address, .owner = code.module, .kind = RS_FRAME_SCRIPT};
        }
        if (copied.is_entry && runs->frame_count > in_runs)
            runs->runs[runs->count++] = (struct run){copied.anchor, in_runs = runs->frame_count};
    }
    if (runs->frame_count > in_runs) /* its entry is not known, so it belongs in the next loop */
        runs->runs[runs->count++] = (struct run){0, runs->frame_count};
    runs->is_whole = copy->is_whole && at == end;
    return true;
}

static bool is_run_by(const struct run *run, const struct rs_unwound_stack *stack, unsigned depth)
{
    const struct rs_stack_frame *frame = &stack->frames[depth];
    if (!run->anchor)
        return frame->function == python->loop;
    return depth + 1 < stack->depth && run->anchor >= frame->stack_pointer &&
           run->anchor < frame[1].stack_pointer;
}

static void add_frame(struct rs_unwound_stack *stack, struct rs_stack_frame frame)
{
    if (stack->depth < RS_MAX_STACK_DEPTH)
        stack->frames[stack->depth++] = frame;
    else
        stack->flags |= RS_STACK_CUT;
}

static void add_run(struct rs_unwound_stack *stack, const struct runs *runs, unsigned run)
{
    for (unsigned index = run ? runs->runs[run - 1].end : 0; index < runs->runs[run].end; index++)
        add_frame(stack, (struct rs_stack_frame){.frame = runs->frames[index]});
}

/* Python 3.11 and 3.12 begin the loop by showing a cframe, and only then give that its frame. */
static bool starts_stale(const struct runs *runs, const struct rs_unwound_stack *stack)
{
    enum { PROLOGUE_BYTES = 224 };
    return (python->layout.minor == 11 || python->layout.minor == 12) && stack->depth &&
           stack->frames->address - python->loop < PROLOGUE_BYTES &&
           is_run_by(runs->runs, stack, 0);
}

void rs_python_stack_merge(const struct rs_python_stack *copy, struct rs_unwound_stack *stack)
{
    static struct runs runs;
    static struct rs_unwound_stack merged;
    if (!copy->size || !read_runs(copy, &runs))
        return;
    unsigned run = starts_stale(&runs, stack), depth = 0, within_python = 0;
    if (run == runs.count)
        return;
    merged.depth = merged.flags = 0;
    for (bool met_python = false; depth < stack->depth && run < runs.count; depth++) {
        const struct rs_stack_frame *frame = &stack->frames[depth];
        bool is_own = frame->function == python->loop || rs_python_owns(python, frame->address);
        if (!is_own)
            add_frame(&merged, *frame);
        if (!met_python)
            within_python = merged.depth;
        met_python |= is_own;
        if (is_run_by(&runs.runs[run], stack, depth)) {
            add_run(&merged, &runs, run++);
            within_python = merged.depth;
        }
    }
    /* Where the native frames do not show a run's place, Python's still tell the callers. */
    bool has_gap = run < runs.count;
    if (has_gap && !(stack->flags & RS_STACK_CUT))
        merged.depth = within_python;
    while (run < runs.count)
        add_run(&merged, &runs, run++);
    merged.flags |= (stack->flags & RS_STACK_GUESSED) | (has_gap ? RS_STACK_GUESSED : 0);

    if (!runs.is_whole || (!python->is_the_program && (has_gap || stack->flags & RS_STACK_CUT)))
        merged.flags |= RS_STACK_CUT;
    for (; runs.is_whole && !python->is_the_program && depth < stack->depth; depth++)
        if (!rs_python_owns(python, stack->frames[depth].address))
            add_frame(&merged, stack->frames[depth]);
    stack->depth = merged.depth;
    stack->flags = merged.flags;
    memcpy(stack->frames, merged.frames, merged.depth * sizeof *merged.frames);
}
