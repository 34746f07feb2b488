#include "sources/io/entries.h"

#include "core/descriptors.h"
#include "core/patch.h"
#include "core/slow.h"
#include "core/symbol.h"
#include "sources/io/calls.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* On 64-bit Linux, struct stat is the kernel's. It follows the path or descriptor. */
static intptr_t stat_call(RS_IO_PARAMETERS)
{
    intptr_t descriptor = function->descriptor ? RS_IO_ARGUMENT(function->descriptor) : AT_FDCWD;
    if (!function->path)
        return syscall(SYS_fstat, descriptor, RS_IO_ARGUMENT(function->descriptor + 1));
    return syscall(SYS_newfstatat, descriptor, RS_IO_ARGUMENT(function->path),
                   RS_IO_ARGUMENT(function->path + 1),
                   function->descriptor ? RS_IO_ARGUMENT(function->path + 2) : 0);
}

static intptr_t lstat_call(RS_IO_PARAMETERS)
{
    return syscall(SYS_newfstatat, AT_FDCWD, RS_IO_ARGUMENT(function->path),
                   RS_IO_ARGUMENT(function->path + 1), AT_SYMLINK_NOFOLLOW);
}

static intptr_t close_range_call(RS_IO_PARAMETERS)
{
    return syscall(SYS_close_range, a, b, c, d, e, function);
}

static intptr_t closefrom_call(RS_IO_PARAMETERS)
{
    (void)function;
    rs_descriptors_close_from((int)RS_IO_ARGUMENT(1));
    return 0;
}

static rs_io_code first_call;

#define DESCRIBE(variable, title, how, ...) \
    static struct rs_io_function variable = {first_call, first_call,           rs_io_##how, \
                                             title,      .is_optional = false, __VA_ARGS__};
#pragma GCC diagnostic ignored "-Woverride-init"

/* Weak, so that a program that links us statically may have its own. */
#define EXPORTED(name, ...) \
    RS_EXPORT __attribute__((weak)) intptr_t rs_io_entry_##name(__VA_ARGS__) __asm__(#name); \
    intptr_t rs_io_entry_##name(__VA_ARGS__)
#define WORDS intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e

#define ENTER(function, how, ...) \
    (__atomic_load_n(&(function).entry, __ATOMIC_RELAXED) == rs_io_##how \
         ? rs_io_##how(a, b, c, d, e, &(function)) \
         : RS_IO_CALL((function).entry, &(function)))

#define RS_IO(name, ...) \
    DESCRIBE(function_##name, #name, __VA_ARGS__, ) \
    EXPORTED(name, WORDS) \
    { \
        return ENTER(function_##name, __VA_ARGS__, ); \
    }

/* The sixth word is the program's here, so there is none left to name the function. */
#define RS_COPY(name) \
    static struct rs_io_function function_##name = {first_call, first_call, first_call, #name, \
                                                    .is_optional = false}; \
    EXPORTED(name, WORDS, intptr_t flags) \
    { \
        return copy(a, b, c, d, e, &function_##name, flags); \
    }

#define RS_STDIO(name, ...) \
    DESCRIBE(method_##name, #name, __VA_ARGS__, ) \
    static intptr_t hook_##name(WORDS) \
    { \
        return RS_IO_CALL(method_##name.entry, &method_##name); \
    }

static bool is_measuring;

static void set_next(struct rs_io_function *function, rs_io_code *next)
{
    rs_io_code *unset = first_call;
    __atomic_store_n(&function->next, next, __ATOMIC_RELAXED);
    __atomic_compare_exchange_n(&function->entry, &unset, next, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
}

/* `soon` allows for a search of every library. */
static bool find_next(struct rs_io_function *function, bool soon)
{
    if (__atomic_load_n(&function->next, __ATOMIC_RELAXED) != first_call)
        return true;
    RS_SLOW_PATH(NULL);
    rs_io_code *next = (rs_io_code *)dlsym(RTLD_NEXT, function->name);
    if (!next) {
        dlerror();
        next = function->stand_in;
    }
    if (!next && soon)
        next = (rs_io_code *)rs_next_symbol(function->name);
    if (next)
        set_next(function, next);
    return next;
}

static intptr_t absent(void)
{
    errno = ENOSYS;
    return -1;
}

static intptr_t first_call(RS_IO_PARAMETERS)
{
    return find_next(function, true) ? RS_IO_FORWARD() : absent();
}

static intptr_t copy(RS_IO_PARAMETERS, intptr_t flags)
{
    if (!find_next(function, true))
        return absent();
    return __atomic_load_n(&is_measuring, __ATOMIC_RELAXED)
               ? rs_io_copy(a, b, c, d, e, function, flags)
               : RS_IO_CALL(function->next, flags);
}

#include "sources/io/functions.def"
#undef RS_IO
#undef RS_COPY
#undef RS_STDIO

static struct rs_io_function *const functions[] = {
#define RS_IO(name, ...) &function_##name,
#define RS_COPY(name) &function_##name,
#define RS_STDIO(name, ...)
#include "sources/io/functions.def"
#undef RS_IO
#undef RS_COPY
#undef RS_STDIO
};

static const struct method {
    const char *symbol;
    struct rs_io_function *function;
    intptr_t (*hook)(WORDS);
} methods[] = {
#define RS_IO(name, ...)
#define RS_COPY(name)
#define RS_STDIO(name, ...) {"_IO_file_" #name, &method_##name, hook_##name},
#include "sources/io/functions.def"
};

/* Now, since a first call may come from a signal handler or after vfork. */
__attribute__((constructor)) static void find_all(void)
{
    RS_SLOW_PATH(NULL);
    for (size_t index = 0; index < RS_COUNT_OF(functions); index++)
        find_next(functions[index], !functions[index]->is_optional);
}

static void divert(struct rs_io_function *function, bool measuring)
{
    __atomic_store_n(&function->entry, measuring ? function->measure : function->next,
                     __ATOMIC_RELAXED);
}

void rs_io_divert(bool measuring)
{
    __atomic_store_n(&is_measuring, measuring, __ATOMIC_RELAXED);
    for (size_t index = 0; index < RS_COUNT_OF(functions); index++)
        divert(functions[index], measuring);
    for (size_t index = 0; index < RS_COUNT_OF(methods); index++)
        divert(methods[index].function, measuring);
}

/* glibc's stdio reaches the kernel past any preloaded `write`, but through two exported tables of
 * methods. Standing there costs a buffered call nothing, and covers every form of every function.
 * A slot is known by what it holds, so only the tables' length is assumed. */
bool rs_io_follow_stdio(bool following)
{
    enum { SLOTS = 21 };
    static const char *const tables[] = {"_IO_file_jumps", "_IO_wfile_jumps"};
    unsigned changed = 0;
    for (const struct method *method = methods; method < methods + RS_COUNT_OF(methods); method++) {
        void *original = rs_next_symbol(method->symbol), *hook = (void *)method->hook;
        if (!original)
            continue;
        set_next(method->function, (rs_io_code *)original);
        for (size_t table = 0; table < RS_COUNT_OF(tables); table++) {
            void **slots = rs_next_symbol(tables[table]);
            for (size_t slot = 0; slots && slot < SLOTS; slot++)
                if (slots[slot] == (following ? original : hook))
                    changed += rs_patch(&slots[slot], following ? hook : original);
        }
    }
    return changed == RS_COUNT_OF(methods) * RS_COUNT_OF(tables);
}
