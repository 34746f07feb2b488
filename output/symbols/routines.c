#include "output/symbols/routines.h"

#include "base/command/index.h"
#include "base/command/memory.h"
#include "output/symbols/symbols.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 240, DEEPEST_TEMPLATE = 4 };

static struct rs_index routines = {.value_size = sizeof(struct rs_routine)};
static struct rs_index instructions = {.value_size = sizeof(struct rs_instruction)};
static struct rs_index chains; /* keeps the instructions' routines, as its keys */

const struct rs_routine *rs_routine(uint32_t number)
{
    return (const struct rs_routine *)routines.values + number;
}

uint32_t rs_routine_count(void)
{
    return routines.count;
}

/* Leaves out what is within more than `kept` angle brackets. The result is to be freed. */
static char *without_arguments(const char *name, unsigned kept)
{
    char *result = rs_allocate(strlen(name) + 1, 1), *end = result;
    unsigned depth = 0;
    for (const char *at = name; *at;) {
        size_t length = 1;
        if (strncmp(at, "operator", strlen("operator")) == 0)
            length = strlen("operator") + strspn(at + strlen("operator"), "<>=-");
        depth -= *at == '>' && depth > 0;
        if (depth <= kept)
            end = mempcpy(end, at, length);
        depth += *at == '<' && at > name && at[-1] != '.'; /* Python has <module> and f.<lambda> */
        at += length;
    }
    return result;
}

/* C++'s templates can make names of many kilobytes. Their innermost arguments say least. */
static rs_text bounded(rs_text name)
{
    const char *whole = rs_string(name);
    if (strlen(whole) <= LONGEST_NAME && !strchr(whole, ';'))
        return name;
    char *text = rs_format("%s", whole);
    for (unsigned kept = DEEPEST_TEMPLATE; strlen(text) > LONGEST_NAME && kept--;) {
        free(text);
        text = without_arguments(whole, kept);
    }
    for (char *semicolon = text; (semicolon = strchr(semicolon, ';'));)
        *semicolon = ',';
    name = rs_intern_format("%.*s%s", LONGEST_NAME, text, strlen(text) > LONGEST_NAME ? "..." : "");
    free(text);
    return name;
}

static uint64_t hash_of(const char *text)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    while (*text)
        hash = (hash ^ (unsigned char)*text++) * UINT64_C(0x100000001b3);
    return hash;
}

static bool is_c_library(const char *module)
{
    static const char *const starts[] = {"libc.so", "libc-2", "libpthread", "ld-linux",
                                         "linux-vdso"};
    for (size_t i = 0; i < RS_COUNT_OF(starts); i++)
        if (strncmp(module, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

uint32_t rs_routine_named(rs_text name, rs_text module)
{
    bool is_named = name != 0;
    if (!module)
        module = rs_intern("no file");
    name = bounded(is_named ? name : rs_intern_format("[%s]", rs_string(module)));
    const rs_text key[] = {name, module};
    uint32_t number = rs_index_add(&routines, key, sizeof key);
    struct rs_routine *routine = (struct rs_routine *)routines.values + number;
    if (!routine->name)
        *routine = (struct rs_routine){name,
                                       module,
                                       hash_of(rs_string(name)),
                                       (uint32_t)strlen(rs_string(name)),
                                       is_named,
                                       is_c_library(rs_string(module)),
                                       false};
    return number;
}

uint32_t rs_routine_interpreted(rs_text name, rs_text file)
{
    uint32_t number = rs_routine_named(name, file);
    ((struct rs_routine *)routines.values)[number].is_interpreted = true;
    return number;
}

static struct rs_instruction look_up(uint32_t module, uint64_t address, bool lines)
{
    struct rs_location found[RS_INLINE_LIMIT] = {0};
    uint32_t numbers[RS_INLINE_LIMIT];
    size_t count = module ? rs_symbols_instruction(module, address, lines, found) : 1;
    for (size_t i = 0; i < count; i++)
        numbers[i] =
            rs_routine_named(found[i].function, module ? rs_symbols_module_name(module) : 0);
    bool has_line = found->file && found->line > 0;
    return (struct rs_instruction){
        rs_index_key(&chains, rs_index_add(&chains, numbers, count * sizeof *numbers)),
        (uint32_t)count,
        has_line ? rs_line_text(rs_string(found->file), (uint32_t)found->line) : 0};
}

struct rs_instruction rs_routines_at(uint32_t module, uint64_t address, double seconds)
{
    bool lines = module && rs_symbols_affords_lines(module, seconds);
    const uint64_t key[] = {module ? address : 0, (uint64_t)module << 1 | lines};
    struct rs_instruction *instruction = rs_index_at(&instructions, key, sizeof key);
    if (!instruction->count)
        *instruction = look_up(module, address, lines);
    return *instruction;
}

rs_text rs_short_name(rs_text name)
{
    static const char locals[] = "<locals>."; /* Python's */
    char *text = without_arguments(rs_string(name), 0);
    const char *start = text, *last = text;
    for (const char *at = text;
         (at = strstr(at, "::")) && !memchr(text, '{', (size_t)(at - text));) {
        start = last;
        last = at += strlen("::");
    }
    for (char *at = text; (at = strstr(at, locals));)
        memmove(at, at + strlen(locals), strlen(at + strlen(locals)) + 1);
    name = rs_intern(start);
    free(text);
    return name;
}

void rs_routines_forget_all(void)
{
    rs_index_free(&routines);
    rs_index_free(&instructions);
    rs_index_free(&chains);
}
