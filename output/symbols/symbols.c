#include "output/symbols/symbols.h"

#include "base/command/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INLINE_LIMIT = 32 };

struct module {
    struct rs_debuginfo *info;
    rs_text name;
    const char *problem;
    bool lacked_lines;
};

static struct rs_index known_modules = {.value_size = sizeof(struct module)};
static struct rs_index known_places = {.value_size = sizeof(struct rs_place)};
static struct rs_index known_functions = {.value_size = sizeof(struct rs_frame)};

uint32_t rs_symbols_module(const struct rs_module_block *module)
{
    const char *identity = (const char *)&module->build_id_length;
    size_t length = (size_t)(module->path + strlen(module->path) - identity);
    uint32_t number = rs_index_add(&known_modules, identity, length);
    struct module *entry = (struct module *)known_modules.values + number;
    if (!entry->problem) {
        entry->info = rs_debuginfo_open(module, &entry->problem);
        entry->name = rs_intern(basename(module->path));
    }
    return number + 1;
}

static struct module *module_of(struct rs_code code)
{
    return code.module ? (struct module *)known_modules.values + code.module - 1 : NULL;
}

static struct rs_code job_wide(struct rs_code code, const uint32_t *modules)
{
    return (struct rs_code){.address = code.address, .module = modules[code.module]};
}

/* In the form that addr2line takes. */
static rs_text offset_text(struct rs_code code)
{
    struct module *module = module_of(code);
    if (!module)
        return rs_intern_format("0x%" PRIx64, code.address);
    module->lacked_lines = true;
    return rs_intern_format("%s+0x%" PRIx64, rs_string(module->name), code.address);
}

static rs_text line_text(const char *file, uint32_t line)
{
    return line ? rs_intern_format("%s:%" PRIu32, basename(file), line) : rs_intern(basename(file));
}

/* Code that was inlined from these is not the user's: MPI's C++ bindings, Boost, the STL. */
static bool is_library_header(rs_text file)
{
    static const char *const marks[] = {"/usr/include/", "/include/c++/", "/include/boost/",
                                        "/ompi/mpi/cxx/", "/mpicxx.h"};
    for (size_t i = 0; i < RS_COUNT_OF(marks); i++)
        if (strstr(rs_string(file), marks[i]))
            return true;
    return false;
}

/* Appends the frames at a return address to `places`, up to `room`, and returns the new count. */
static size_t expand(struct rs_code code, struct rs_place places[], size_t count, size_t room)
{
    struct rs_frame frames[INLINE_LIMIT] = {0};
    const struct module *module = module_of(code);
    code.address--; /* a return address may already be on the next line, or in the next function */
    size_t depth =
        module ? rs_debuginfo_frames(module->info, code.address, frames, INLINE_LIMIT) : 1;
    for (size_t i = 0; i < depth && count < room; i++) {
        if (i + 1 < depth && is_library_header(frames[i].file))
            continue;
        bool has_line = frames[i].file && frames[i].line > 0;
        places[count++] = (struct rs_place){
            .site = has_line ? line_text(rs_string(frames[i].file), (uint32_t)frames[i].line)
                             : offset_text(code),
            .caller = frames[i].function,
        };
    }
    return count;
}

static struct rs_place look_up(const struct rs_code codes[], size_t code_count)
{
    struct rs_place places[RS_MAX_FRAMES] = {0};
    size_t count = 0;
    for (size_t i = 0; i < code_count; i++)
        count = expand(codes[i], places, count, code_count);

    char *callers = NULL;
    size_t length = 0;
    FILE *out = rs_checked(open_memstream(&callers, &length));
    for (size_t i = 1; i < count; i++) {
        fputs(i > 1 ? " < " : "", out);
        if (places[i].caller)
            fprintf(out, "%s at ", rs_string(places[i].caller));
        fputs(rs_string(places[i].site), out);
    }
    fclose(out);
    places[0].callers = rs_intern(callers);
    free(callers);
    return places[0];
}

struct rs_place rs_symbols_place(const struct rs_site_block *site, const uint32_t *modules)
{
    if (site->frame_count == 0)
        return (struct rs_place){.site = line_text((const char *)site->frames, site->line)};
    struct rs_code codes[RS_MAX_FRAMES];
    for (uint32_t i = 0; i < site->frame_count; i++)
        codes[i] = job_wide(site->frames[i], modules);
    struct rs_place *place = rs_index_at(&known_places, codes, site->frame_count * sizeof *codes);
    if (!place->site)
        *place = look_up(codes, site->frame_count);
    return *place;
}

struct rs_frame rs_symbols_name(const struct rs_name_block *name, const uint32_t *modules)
{
    if (name->text[0])
        return (struct rs_frame){rs_intern(name->text),
                                 rs_intern(rs_block_second_text(&name->block, name->text)),
                                 (int32_t)name->line};
    struct rs_code code = job_wide(name->code, modules);
    struct rs_frame *frame = rs_index_at(&known_functions, &code, sizeof code);
    if (!frame->function && code.module)
        *frame = rs_debuginfo_function(module_of(code)->info, code.address);
    if (!frame->function)
        frame->function = offset_text(code);
    return *frame;
}

bool rs_symbols_hint(uint32_t number, struct rs_symbols_hint *hint)
{
    if (number >= known_modules.count)
        return false;
    const struct module *module = (struct module *)known_modules.values + number;
    *hint = (struct rs_symbols_hint){module->lacked_lines ? rs_intern(module->problem) : 0,
                                     module->name};
    return true;
}

void rs_symbols_forget_all(void)
{
    for (uint32_t i = 0; i < known_modules.count; i++)
        rs_debuginfo_close(((struct module *)known_modules.values)[i].info);
    rs_index_free(&known_modules);
    rs_index_free(&known_places);
    rs_index_free(&known_functions);
}
