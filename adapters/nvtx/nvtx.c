#include "adapters/nvtx/nvtx.h"

#include "adapters/annotations/asker.h"
#include "adapters/annotations/range.h"
#include "base/settings.h"
#include "core/arena.h"
#include "core/module.h"
#include "core/slow.h"
#include "core/symbol.h"
#include "core/workers.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

#define ENTRY "InitializeInjectionNvtx2"

typedef void callback(void);
typedef const void *get_table(uint32_t table);

struct callback_tables {
    size_t size;
    int (*of_module)(int module, callback ****slots, unsigned *count);
};

struct attributes {
    uint16_t version, size;
    uint32_t unused[5];
    uint64_t payload;
    enum { ASCII = 1, WIDE, REGISTERED } message_type;
    void *message;
};

/* What a push or a pop returns without a tool, so the program goes on as it would have. */
enum { DEPTH_UNKNOWN = -2 };

/* A domain is the label of its name, and NULL is the default one. */
static const void *owner_of(const struct rs_label *domain)
{
    return (const void *)((uintptr_t)domain + 1);
}

/* To UTF-8 whatever the locale is. `text` has room for the character that passes the limit. */
enum { NARROW_SIZE = RS_NAME_LIMIT + 4 };
static const char *narrow(const wchar_t *wide, char text[NARROW_SIZE])
{
    char *end = text;
    for (; wide && *wide && end < text + RS_NAME_LIMIT; wide++) {
        uint32_t code = *wide;
        code = code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0xfffd : code;
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        *end++ = (char)(more ? 0xff80 >> more | code >> 6 * more : code);
        while (more--)
            *end++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    }
    *end = '\0';
    return text;
}

/* A region's state is its name as the program spelled it in wide characters. */
static struct rs_source spellings = {.name = "nvtx", .has_region_state = true};

static RS_NOINLINE const struct rs_name_block *open_wide(const wchar_t *message)
{
    char text[NARROW_SIZE];
    const struct rs_name_block *name = rs_range_open_text(narrow(message, text));
    if (!name || !message || name->flags & RS_NAME_OTHER || strcmp(text, name->text) != 0)
        return name;
    if (!__atomic_load_n(&spellings.region_slot, __ATOMIC_RELAXED))
        rs_source_add(&spellings);
    void **spelling = &rs_self->region->state[spellings.region_slot];
    size_t size = (wcslen(message) + 1) * sizeof *message;
    if (!*spelling && (*spelling = rs_arena_allocate(size)))
        memcpy(*spelling, message, size);
    return name;
}

RS_INLINE const struct rs_name_block *start_wide(const wchar_t *message)
{
    struct rs_region *child = rs_guessed_child();
    const wchar_t *spelling = child ? child->state[spellings.region_slot] : NULL;
    if (RS_UNLIKELY(!spelling || !message || wcscmp(message, spelling) != 0))
        return open_wide(message);
    rs_open_guessed(child);
    return child->name;
}

RS_INLINE const struct rs_name_block *start_event(const struct attributes *event)
{
    if (RS_UNLIKELY(!event || event->size < sizeof *event))
        return rs_range_open_text(NULL);
    if (event->message_type == ASCII)
        return rs_range_start(event->message);
    if (event->message_type == REGISTERED)
        return rs_range_start_label(event->message);
    return event->message_type == WIDE ? start_wide(event->message) : rs_range_open_text(NULL);
}

/* A range's id is its name. */
static uint64_t range_start_ascii(const char *message)
{
    return (uintptr_t)rs_range_start(message);
}

static uint64_t range_start_wide(const wchar_t *message)
{
    return (uintptr_t)start_wide(message);
}

static uint64_t range_start(const struct attributes *event)
{
    return (uintptr_t)start_event(event);
}

static uint64_t domain_start(const struct rs_label *domain, const struct attributes *event)
{
    (void)domain;
    return range_start(event);
}

static void range_end(uint64_t id)
{
    if (RS_LIKELY(id && id == (uintptr_t)rs_name_to_close()))
        rs_region_close(rs_self, rs_counter_ticks());
    else
        rs_range_stop((const struct rs_name_block *)(uintptr_t)id);
}

static void domain_end(const struct rs_label *domain, uint64_t id)
{
    (void)domain;
    range_end(id);
}

static int push_ascii(const char *message)
{
    rs_range_push_text(owner_of(NULL), message);
    return DEPTH_UNKNOWN;
}

static int push_wide(const wchar_t *message)
{
    if (rs_range_has_room())
        rs_range_push(owner_of(NULL), start_wide(message));
    return DEPTH_UNKNOWN;
}

static int domain_push(const struct rs_label *domain, const struct attributes *event)
{
    if (rs_range_has_room())
        rs_range_push(owner_of(domain), start_event(event));
    return DEPTH_UNKNOWN;
}

static int push(const struct attributes *event)
{
    return domain_push(NULL, event);
}

static int domain_pop(const struct rs_label *domain)
{
    rs_range_pop(owner_of(domain));
    return DEPTH_UNKNOWN;
}

static int pop(void)
{
    rs_range_pop(owner_of(NULL));
    return DEPTH_UNKNOWN;
}

static struct rs_label *label_of_wide(const wchar_t *name)
{
    char text[NARROW_SIZE];
    return rs_label_of(narrow(name, text));
}

static struct rs_label *register_ascii(const struct rs_label *domain, const char *string)
{
    (void)domain;
    return rs_label_of(string);
}

static struct rs_label *register_wide(const struct rs_label *domain, const wchar_t *string)
{
    (void)domain;
    return label_of_wide(string);
}

enum { TABLE_OF_CALLBACKS = 1, PLAIN = 1, DOMAINS = 5 };

static const struct {
    int module;
    unsigned slot;
    callback *function;
} callbacks[] = {
    {PLAIN, 4, (callback *)range_start},
    {PLAIN, 5, (callback *)range_start_ascii},
    {PLAIN, 6, (callback *)range_start_wide},
    {PLAIN, 7, (callback *)range_end},
    {PLAIN, 8, (callback *)push},
    {PLAIN, 9, (callback *)push_ascii},
    {PLAIN, 10, (callback *)push_wide},
    {PLAIN, 11, (callback *)pop},
    {DOMAINS, 2, (callback *)domain_start},
    {DOMAINS, 3, (callback *)domain_end},
    {DOMAINS, 4, (callback *)domain_push},
    {DOMAINS, 5, (callback *)domain_pop},
    {DOMAINS, 10, (callback *)register_ascii},
    {DOMAINS, 11, (callback *)register_wide},
    {DOMAINS, 12, (callback *)rs_label_of},
    {DOMAINS, 13, (callback *)label_of_wide},
};

/* Weak, so that a program that links us statically may have another tool's. */
RS_EXPORT __attribute__((weak)) int InitializeInjectionNvtx2(get_table *table_of);

int InitializeInjectionNvtx2(get_table *table_of)
{
    /* The loader binds another tool's references to its own function of this name to ours. */
    int (*other)(get_table *) = (int (*)(get_table *))rs_next_symbol(ENTRY);
    if (other)
        return other(table_of);
    RS_SLOW_PATH(NULL);
    const struct callback_tables *tables = table_of(TABLE_OF_CALLBACKS);
    if (!tables || tables->size < sizeof *tables || !rs_ranges_wanted())
        return 0;
    for (size_t each = 0; each < RS_COUNT_OF(callbacks); each++) {
        callback ***slots;
        unsigned count;
        if (tables->of_module(callbacks[each].module, &slots, &count) &&
            callbacks[each].slot < count && slots[callbacks[each].slot])
            *slots[callbacks[each].slot] = callbacks[each].function;
    }
    return 1;
}

static bool is_set(void *const *pointer)
{
    return pointer && *pointer;
}

/* How the variable starts in which NVTX 3 keeps a module's state. */
struct globals {
    enum { FRESH, LOOKING_FOR_TOOL, DONE } state;
    struct callback_tables tables;
    size_t size_of_version_table;
    uint32_t version;
};

__attribute__((no_sanitize_address, no_sanitize_thread)) static bool is_looking(const void *place)
{
    const struct globals *globals = place;
    return globals->state == LOOKING_FOR_TOOL && globals->tables.size == sizeof globals->tables &&
           globals->size_of_version_table == 3 * sizeof(void *) && globals->version == 3;
}

/* Python's nvtx asks once more, to learn whether anybody listens. If so, it raises exceptions that
 * it otherwise would not, and keeps every message for ever. So that takes the user's word. */
static bool may_wake_python(const char *question)
{
    const char *path = rs_module_path(question);
    return path && strstr(path, "/nvtx/_lib/") &&
           rs_setting_asks_for(RS_SETTING_ANNOTATIONS, "always");
}

/* NVTX takes a tool from the CUDA driver if one of these files is there. */
static bool has_driver_tool(void)
{
    const char *runtime = getenv("XDG_RUNTIME_DIR");
    char users[PATH_MAX] = "/run/nvidia/nvtx/user.0/nvtx-cuda.yaml";
    if (geteuid() != 0)
        snprintf(users, sizeof users, "%s/nvidia/nvtx/nvtx-cuda.yaml", runtime ? runtime : "");
    return access("/run/nvidia/nvtx/nvtx-cuda.yaml", F_OK) == 0 || access(users, F_OK) == 0;
}

static void *use_loader(void *unused)
{
    (void)unused;
    return dlsym(RTLD_DEFAULT, ENTRY);
}

/* NVTX will open our library. That would never end if a plugin's constructor, which holds the
 * loader, is waiting for this thread. */
static bool loader_is_free(void)
{
    if (gettid() == getpid())
        return true;
    pthread_t probe;
    if (rs_start_own_thread(&probe, use_loader, NULL) != 0)
        return false;
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec++;
    if (pthread_timedjoin_np(probe, NULL, &limit) == 0)
        return true;
    pthread_detach(probe);
    return false;
}

const char *rs_nvtx_offer(const char *question)
{
    /* A tool that is linked in sets a pointer, which NVTX would try only after our offer. */
    enum { LINKED_TOOL, GLOBALS, OF_NVTX_2, SYMBOLS };
    static const char *const names[SYMBOLS] = {ENTRY "_fnptr", "nvtxGlobals_v3",
                                               "nvtxGetExportTable"};
    if (!rs_asker_has_text(question, ENTRY))
        return NULL;
    void *found[SYMBOLS];
    rs_asker_symbols(question, names, found, SYMBOLS);
    /* Programs ask too: to learn whether they are profiled, or before they choose a tool. */
    bool is_nvtx = found[GLOBALS]
                       ? is_looking(found[GLOBALS])
                       : found[OF_NVTX_2] ||
                             rs_asker_has_variable(question, is_looking, sizeof(struct globals));
    if ((!is_nvtx && !may_wake_python(question)) || !loader_is_free())
        return NULL;
    const char *ours = rs_module_path((const void *)rs_nvtx_offer);
    bool is_free = !is_set(found[LINKED_TOOL]) &&
                   !is_set(dlsym(RTLD_DEFAULT, names[LINKED_TOOL])) &&
                   rs_module_path(dlsym(RTLD_DEFAULT, ENTRY)) == ours && !rs_next_symbol(ENTRY) &&
                   !has_driver_tool();
    dlerror();
    return is_free ? ours : NULL;
}
