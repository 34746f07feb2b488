#include "pmpi/references.h"

#include "core/imports.h"
#include "core/module.h"
#include "core/patch.h"
#include "core/record.h"
#include "core/slow.h"
#include "core/start.h"
#include "core/symbol.h"
#include "core/warn.h"
#include "pmpi/symbol.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

#define BOUND_DIRECTLY "was bound to MPI directly, as by RTLD_DEEPBIND"

static atomic_bool has_unseen_calls, is_checked;

void rs_references_note_unseen(const char *path, const char *reason)
{
    has_unseen_calls = true;
    if (is_checked && rs_record)
        rs_record_flag(RS_RECORD_UNSEEN);
    rs_warn("unseen", "the MPI calls of %s may not all be counted, since it %s",
            path && *path ? path : "the program", reason);
}

/* With RTLD_DEFAULT, the loader would never again unload the library that it finds. */
static void *first_definition(const char *name)
{
    static void *_Atomic global_scope;
    if (!global_scope)
        global_scope = dlopen(NULL, RTLD_LAZY);
    return dlsym(global_scope, name);
}

/* Our entry point for a name. */
struct entry {
    char name[RS_ENTRY_NAME_LENGTH];
    void *code;
    /* For mpi_send and MPI_SEND, it is mpi_send_. We do not define those two, since programs use
     * such names for functions of their own. */
    bool is_respelled;
};

static bool find_entry(const char *name, struct entry *entry)
{
    size_t length = strlen(name);
    if (length + 2 > sizeof entry->name)
        return false;
    memcpy(entry->name, name, length + 1);
    entry->is_respelled =
        *name == 'm' ? name[length - 1] != '_' : !strpbrk(name, "abcdefghijklmnopqrstuvwxyz");
    if (entry->is_respelled) {
        for (char *letter = entry->name; *letter; letter++)
            *letter = (char)(*letter >= 'A' && *letter <= 'Z' ? *letter - 'A' + 'a' : *letter);
        memcpy(entry->name + length, "_", sizeof "_");
    }
    entry->code = first_definition(entry->name);
    return rs_is_our_code(entry->code);
}

static void *definition_in(void *plugin, const char *name)
{
    void *definition = plugin ? dlsym(plugin, name) : NULL;
    return rs_is_our_code(definition) ? NULL : definition;
}

/* Our entry point if that goes on to the target, for the program's MPI. Otherwise the target. */
static void *destination(const struct entry *entry, void *target, void *plugin, const char *user)
{
    bool is_in_plugin = plugin && rs_mpi_is_in(plugin);
    if (!is_in_plugin && !rs_mpi_is_in(RTLD_NEXT))
        return target;
    void *later = rs_mpi_later_definition(entry->name);
    if (!later                ? rs_mpi_owns(target)
        : entry->is_respelled ? rs_module_path(target) == rs_module_path(later)
                              : target == later)
        return entry->code;
    /* A later tool may look up the function that it wraps. */
    bool is_programs_call = *entry->name != 'P' && user != rs_module_path(later);
    if (is_in_plugin && is_programs_call && (!entry->is_respelled || rs_mpi_owns(target)))
        rs_references_note_unseen(user, "reaches MPI past the libraries that are preloaded");
    return target;
}

static RS_THREAD_LOCAL bool is_before_constructors;

static void review_function(const struct rs_importer *importer, const struct rs_import *import)
{
    struct entry entry;
    if (!find_entry(import->name, &entry))
        return;
    void *target = *import->slot;
    bool is_direct = !import->is_unfilled && target != entry.code;
    if (!is_direct) {
        void *global =
            entry.is_respelled ? first_definition(import->name) : dlsym(RTLD_NEXT, import->name);
        void *local = definition_in(importer->plugin, import->name);
        if (import->is_unfilled && global && local && global != local)
            return; /* only the loader knows whether the plugin is deep-bound */
        target = global ? global : local;
        if (importer->plugin && target != local)
            rs_keep_loaded(target); /* as the loader would have */
    }
    if (!target) {
        if (import->is_weak && !import->is_call && !is_direct)
            rs_patch(import->slot, NULL);
        return;
    }
    const char *path = importer->module.dlpi_name;
    void *wanted = destination(&entry, target, importer->plugin, path);
    bool loader_agrees = import->is_unfilled && !importer->plugin &&
                         wanted == (entry.is_respelled ? target : entry.code);
    if (wanted == *import->slot || loader_agrees)
        return;
    bool is_set = rs_patch(import->slot, wanted);
    if (is_direct && (!is_set || (!is_before_constructors && rs_mpi_live)))
        rs_references_note_unseen(path, BOUND_DIRECTLY);
}

/* A deep-bound plugin would ask the C library, which takes our entry points for an MPI. */
static void review_dlsym(const struct rs_importer *importer, const struct rs_import *import)
{
    void *ours = importer->plugin ? first_definition("dlsym") : NULL;
    if (rs_is_our_code(ours) && *import->slot != ours &&
        dlsym(importer->plugin, "dlsym") == dlsym(RTLD_NEXT, "dlsym"))
        rs_patch(import->slot, ours);
}

static bool is_reviewed(const char *name)
{
    return rs_is_mpi_name(name) || (*name == 'd' && strcmp(name, "dlsym") == 0);
}

static void review(const struct rs_importer *importer, const struct rs_import *import)
{
    if (rs_is_mpi_name(import->name))
        review_function(importer, import);
    else if (importer->plugin)
        review_dlsym(importer, import);
}

void rs_references_review(void)
{
    rs_imports_visit_new(is_reviewed, review);
}

/* The C library's start-up code in every module calls this before the module's constructors, and
 * after the loader has filled its slots. It is meant for gprof, whose own definition wins. */
void start_module(void) __asm__("__gmon_start__") RS_EXPORT __attribute__((weak));
void start_module(void)
{
#ifdef __SANITIZE_ADDRESS__
    /* In a program that was built without it, our checks would run before its start. */
    extern void __asan_init(void);
    __asan_init();
#endif
    if (rs_slow_depth)
        return;
    rs_process_start();
    is_before_constructors = true;
    rs_references_review();
    is_before_constructors = false;
}

bool rs_references_look_up(void *handle, const char *name, const void *caller, void **answer)
{
    RS_SLOW_PATH(NULL);
    const char *user = rs_module_path(caller);
    struct entry entry;
    /* Only the program itself is sure to come before us. */
    if ((handle == RTLD_NEXT && (!user || *user)) || !find_entry(name, &entry))
        return false;
    bool is_handle = handle != RTLD_DEFAULT && handle != RTLD_NEXT;
    void *plugin = is_handle ? handle : rs_plugin_open(caller);
    void *target = is_handle ? dlsym(handle, name) : first_definition(name);
    if (rs_is_our_code(target))
        target = dlsym(RTLD_NEXT, name);
    void *local = is_handle ? NULL : definition_in(plugin, name);
    /* Only the loader knows whether the caller is deep-bound. */
    bool is_sure = !target || !local || target == local;
    target = target ? target : local;
    *answer = target && is_sure ? destination(&entry, target, plugin, user) : NULL;
    if (plugin && !is_handle)
        dlclose(plugin);
    if (!is_sure || (entry.is_respelled && *answer != entry.code))
        return false;
    dlerror();
    if (!*answer) /* fails, for dlerror's sake */
        *answer = dlsym(is_handle && !dlsym(handle, name) ? handle : RTLD_NEXT, name);
    return true;
}

/* A program that is not position-independent has a stand-in for a function whose address it takes.
 */
static bool is_definition(const void *code)
{
    Dl_info place;
    const ElfW(Sym) *symbol = NULL;
    return dladdr1(code, &place, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
           symbol->st_shndx != SHN_UNDEF;
}

void rs_references_check(void)
{
    RS_SLOW_PATH(NULL);
    for (size_t index = 0; *rs_entry_names[index] && !has_unseen_calls; index++) {
        const void *first = first_definition(rs_entry_names[index]);
        if (first && !rs_is_our_code(first) && is_definition(first)) {
            has_unseen_calls = true;
            const char *path = rs_module_path(first);
            rs_warn("unseen",
                    "%s defines %s ahead of Rankscope, so the calls that it takes are not "
                    "counted%s",
                    *path ? path : "the program", rs_entry_names[index],
                    *path ? ". With librankscope.so first in LD_PRELOAD or on the link line, both "
                            "work"
                          : "");
        }
    }
    dlerror();
    is_checked = true;
    if (has_unseen_calls && rs_record)
        rs_record_flag(RS_RECORD_UNSEEN);
}

static bool is_programs_name(const char *name)
{
    return *name != 'P' && rs_is_mpi_name(name);
}

static void audit(const struct rs_importer *importer, const struct rs_import *import)
{
    struct entry entry;
    if (importer->plugin && rs_mpi_owns(*import->slot) && !rs_mpi_owns(import->slot) &&
        find_entry(import->name, &entry))
        rs_references_note_unseen(importer->module.dlpi_name, BOUND_DIRECTLY);
}

void rs_references_audit(void)
{
    rs_imports_visit_plugins(is_programs_name, audit);
}
