/* PerfStubs's timers, which are PETSc's stages and events and ADIOS2's functions. PerfStubs looks
 * its tool's functions up with dlsym, and prints a line if it finds them. So they are not exported,
 * but offered where no other tool has them and the line can be held back. */
#include "adapters/annotations/asker.h"
#include "adapters/annotations/range.h"
#include "core/imports.h"
#include "core/patch.h"
#include "core/slow.h"
#include "core/symbol.h"
#include "runtime/offers.h"

#include <dlfcn.h>
#include <stdio.h>

#define PREFIX "ps_tool_"
#define GREETING "Found " PREFIX "initialize(), registering tool"

static const char timers; /* the owner of ranges */

static void timer_start(struct rs_label *timer)
{
    if (timer && rs_range_has_room())
        rs_range_push(&timers, rs_range_start_label(timer));
}

static void timer_stop(const struct rs_label *timer)
{
    if (timer)
        rs_range_pop_label(&timers, timer);
}

static void start_string(const char *name)
{
    rs_range_push_text(&timers, name);
}

static void stop_string(const char *name)
{
    rs_range_pop_text(&timers, name);
}

static void stop_current(void)
{
    rs_range_pop(&timers);
}

/* A phase's iterations are one region. */
static void phase_start(const char *name, int iteration)
{
    (void)iteration;
    start_string(name);
}

static void phase_stop(const char *name, int iteration)
{
    (void)iteration;
    stop_string(name);
}

/* For all the others, since PETSc's copy of PerfStubs calls them without looking. */
static void *nothing(void)
{
    return NULL;
}

static const struct {
    const char *name;
    void *function;
} functions[] = {
    {PREFIX "timer_create", (void *)rs_label_of},
    {PREFIX "timer_start", (void *)timer_start},
    {PREFIX "timer_stop", (void *)timer_stop},
    {PREFIX "start_string", (void *)start_string},
    {PREFIX "stop_string", (void *)stop_string},
    {PREFIX "stop_current", (void *)stop_current},
    {PREFIX "dynamic_phase_start", (void *)phase_start},
    {PREFIX "dynamic_phase_stop", (void *)phase_stop},
};

/* Whether this thread's last question for the first function got ours. The others follow at once.
 */
static RS_THREAD_LOCAL bool is_accepted;

/* Our own reference may lead back through the program's slot, if it has taken the address. */
static int (*_Atomic next_puts)(const char *);

static int puts_but_greeting(const char *line)
{
    return is_accepted && strcmp(line, GREETING) == 0 ? 1 : next_puts(line);
}

static bool is_puts(const char *name)
{
    return strcmp(name, "puts") == 0;
}

static void divert(const struct rs_importer *importer, const struct rs_import *import)
{
    (void)importer;
    next_puts = (int (*)(const char *))rs_next_symbol("puts");
    is_accepted = next_puts && rs_patch(import->slot, (void *)puts_but_greeting);
}

static bool is_any(void *library, const char *name, const void *symbol)
{
    (void)library, (void)name, (void)symbol;
    return true;
}

static void decide(const char *question)
{
    RS_SLOW_PATH(NULL);
    is_accepted = false;
    /* Compilers turn that printf into puts, and drop the newline if they do. */
    if (rs_ranges_wanted() && !dlsym(RTLD_DEFAULT, question) && !rs_find_symbol(question, is_any) &&
        !rs_asker_has_text(question, GREETING "\n")) {
        if (rs_asker_has_text(question, GREETING))
            rs_imports_visit_module(question, is_puts, divert);
        else
            is_accepted = rs_asker_has_text(question, PREFIX "timer_start");
    }
    dlerror();
}

void *rs_offered_function(const char *name)
{
    if (strcmp(name, PREFIX "initialize") == 0)
        decide(name);
    if (!is_accepted || strncmp(name, PREFIX, strlen(PREFIX)) != 0)
        return NULL;
    for (size_t each = 0; each < RS_COUNT_OF(functions); each++)
        if (strcmp(name, functions[each].name) == 0)
            return functions[each].function;
    return (void *)nothing;
}
