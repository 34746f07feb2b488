/* A thread within a call from Python is the only one to change its frames, and they keep their code
 * alive. So it can read them directly, with or without the GIL. */
#include "pmpi/mpi4py.h"

#include "core/arena.h"
#include "core/module.h"
#include "core/python/code.h"
#include "core/script.h"
#include "core/slow.h"
#include "pmpi/state.h"

enum { KNOWN_BITS = 10 };

/* What a thread has found out about one instruction. */
struct rs_known_line {
    uint64_t fingerprint;
    uint32_t tag, lines_used;
    uint32_t function, line;
    bool is_plumbing;
};

struct rs_mpi4py_module rs_mpi4py;
static const struct rs_python *python;
static const char *package; /* mpi4py's directory, with a slash, is the start of this */
static size_t package_length;

bool rs_mpi4py_recognise(const void *address)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    /* At exit, mpi4py jumps to MPI_Finalize, which so returns to the interpreter. */
    if (rs_mpi4py.size)
        return rs_is_in_mpi4py(address) ||
               (rs_python_owns(python, (uintptr_t)address) && python->is_finalizing());
    const char *path = rs_module_path(address);
    const char *name = path ? strrchr(path, '/') : NULL;
    const size_t length = strlen("mpi4py");
    if (!name || (size_t)(name - path) < length ||
        strncmp(name - length, "mpi4py/MPI.", strlen("mpi4py/MPI.")) != 0)
        return false;
    const struct rs_python *found = rs_python_find();
    struct rs_extent extent = rs_module_extent(address);
    RS_SLOW_PATH(&lock);
    if (found && !rs_mpi4py.size) { /* Python never unloads a module */
        python = found;
        package = path;
        package_length = (size_t)(name + 1 - path);
        rs_mpi4py.start = extent.start;
        rs_mpi4py.size = extent.end - extent.start;
    }
    return rs_is_in_mpi4py(address);
}

/* The user looks for the line that called it: the import, or the use of mpi4py.util. */
static bool is_plumbing(const char *file)
{
    return strncmp(file, package, package_length) == 0 ||
           strncmp(file, "<frozen ", strlen("<frozen ")) == 0 ||
           strcmp(basename(file), "runpy.py") == 0 || strcmp(basename(file), "threading.py") == 0;
}

static RS_NOINLINE struct rs_known_line learn(struct rs_python_frame frame, uint32_t tag)
{
    struct rs_python_place place;
    struct rs_known_line known = {.tag = tag, .is_plumbing = true};
    if (!rs_python_describe(&python->layout, NULL, &frame, &place))
        place = (struct rs_python_place){.lines_used = UINT32_MAX, .name = "?", .file = "?"};
    if (!place.is_internal) {
        struct rs_code code = rs_script_locate(place.name, place.file, place.line);
        known.function = code.module;
        known.line = (uint32_t)code.address;
        known.is_plumbing = is_plumbing(place.file);
    }
    known.lines_used = place.lines_used;
    known.fingerprint = rs_python_fingerprint(&python->layout, &frame, known.lines_used);
    return known;
}

/* Each instruction may be in one of two entries, so the memory is fixed. */
static const struct rs_known_line *line_of(struct rs_known_line *table,
                                           struct rs_python_frame frame)
{
    uint64_t hash = rs_mix(frame.code + ((uint64_t)frame.offset << 40));
    uint32_t tag = (uint32_t)hash;
    struct rs_known_line *pair = &table[hash >> (64 - KNOWN_BITS) & ~1U];
    struct rs_known_line *known = pair[1].tag == tag ? pair + 1 : pair;
    if (RS_UNLIKELY(known->tag != tag))
        pair[1] = pair[0];
    else if (RS_LIKELY(known->fingerprint ==
                       rs_python_fingerprint(&python->layout, &frame, known->lines_used)))
        return known;
    *known = learn(frame, tag);
    return known;
}

/* The script's lines, innermost first, or else one of the plumbing's. Returns how many. */
static size_t read_lines(struct rs_known_line *table, struct rs_code *lines, size_t wanted)
{
    /* Once Python finalizes, a daemon thread's state is freed under it. Its frames are left. */
    struct rs_python_walk walk = rs_python_walk(
        python, NULL, python->is_finalizing() ? 0 : (uintptr_t)python->thread_state());
    if (RS_UNLIKELY(python->is_finalizing())) {
        *lines = rs_script_locate("", "(exit of Python)", 0);
        return lines->module != 0;
    }
    size_t count = 0;
    lines->module = 0;
    for (struct rs_python_frame frame; count < wanted && rs_python_next(&walk, &frame);) {
        if (!frame.code)
            continue;
        const struct rs_known_line *known = line_of(table, frame);
        if (!known->is_plumbing && !known->function) /* the record is full */
            return count;
        if (!known->is_plumbing || !lines->module)
            lines[count] = (struct rs_code){.address = known->line, .module = known->function};
        count += !known->is_plumbing;
    }
    return count ? count : lines->module != 0;
}

struct rs_site *rs_mpi4py_site(struct rs_thread *thread, struct rs_function *function,
                               const void *address, int callers)
{
    struct rs_known_line **table = &rs_state_of(thread)->known_lines;
    if (RS_UNLIKELY(!*table))
        *table = rs_arena_allocate(sizeof **table << KNOWN_BITS);
    struct rs_code lines[RS_MAX_FRAMES - 1];
    size_t count = *table ? read_lines(*table, lines, 1 + (size_t)callers) : 0;
    /* Even with no lines, the key is not the address: nothing may be found under that. */
    uint64_t key = ~(uintptr_t)address;
    for (size_t index = 0; index < count; index++)
        key = rs_mix(key) ^ (lines[index].address << 32 | lines[index].module);
    struct rs_site *site = rs_site_find(thread, function, key);
    return RS_LIKELY(site) ? site
                           : rs_site_add_script(thread, function, key, address, lines, count);
}
