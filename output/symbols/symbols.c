#include "output/symbols/symbols.h"

#include "base/command/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* For each second of a run: at 200 MB a second, decompressing takes a thousandth of its time. */
static const double affordable_bytes = 200e3;

struct module {
    struct rs_debuginfo *info;
    rs_text name;
    const char *problem;
    bool lacked_lines;
};

static struct rs_index known_modules = {.value_size = sizeof(struct module)};
static struct rs_index known_places = {.value_size = sizeof(struct rs_place)};
static struct rs_index known_functions = {.value_size = sizeof(struct rs_location)};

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

rs_text rs_line_text(const char *file, uint32_t line)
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

rs_text rs_symbols_module_name(uint32_t module)
{
    return module_of((struct rs_code){.module = module})->name;
}

bool rs_symbols_affords_lines(uint32_t module, double seconds)
{
    const struct rs_debuginfo *info = module_of((struct rs_code){.module = module})->info;
    return (double)rs_debuginfo_packed_size(info) <= affordable_bytes * seconds;
}

size_t rs_symbols_instruction(uint32_t module, uint64_t address, bool lines,
                              struct rs_location found[RS_INLINE_LIMIT])
{
    struct rs_debuginfo *info = module_of((struct rs_code){.module = module})->info;
    if (!lines) {
        found[0] = (struct rs_location){.function = rs_debuginfo_symbol(info, address)};
        return 1;
    }
    size_t depth = rs_debuginfo_frames(info, address, found, RS_INLINE_LIMIT), count = 0;
    for (size_t i = 0; i < depth; i++)
        if (i + 1 == depth || !is_library_header(found[i].file))
            found[count++] = found[i];
    return count;
}

/* Appends the frames at a return address to `places`, up to `room`, and returns the new count. */
static size_t expand(struct rs_code code, struct rs_place places[], size_t count, size_t room)
{
    struct rs_location frames[RS_INLINE_LIMIT] = {0};
    code.address--; /* a return address may already be on the next line, or in the next function */
    size_t depth =
        code.module ? rs_symbols_instruction(code.module, code.address, true, frames) : 1;
    for (size_t i = 0; i < depth && count < room; i++) {
        bool has_line = frames[i].file && frames[i].line > 0;
        places[count++] = (struct rs_place){
            .site = has_line ? rs_line_text(rs_string(frames[i].file), (uint32_t)frames[i].line)
                             : offset_text(code),
            .caller = frames[i].function,
        };
    }
    return count;
}

/* A function that ends by jumping to its callee leaves no return address. Puts its frames first. */
static size_t expand_tail_call(struct rs_code code, rs_text callee, struct rs_place places[],
                               size_t room)
{
    struct rs_tail_call call;
    if (!callee || !code.module ||
        !rs_debuginfo_tail_call(module_of(code)->info, code.address, rs_string(callee), &call))
        return 0;
    size_t count = 1;
    code.address = call.address + 1;
    if (call.import)
        places[0] =
            (struct rs_place){.site = rs_intern_format("%s (tail call)", rs_string(call.import)),
                              .caller = call.import};
    else
        count = expand(code, places, 0, room);
    places[0].is_tail_call = true;
    return count;
}

static struct rs_place with_callers(struct rs_place places[], size_t count)
{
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

static struct rs_place look_up(const struct rs_code codes[], size_t code_count, rs_text callee)
{
    struct rs_place places[RS_MAX_FRAMES] = {0};
    size_t count = expand_tail_call(codes[0], callee, places, code_count);
    for (size_t i = 0; i < code_count && count < code_count; i++)
        count = expand(codes[i], places, count, code_count);
    return with_callers(places, count);
}

struct rs_place rs_symbols_script_place(const struct rs_view *view,
                                        const struct rs_site_block *site)
{
    struct rs_place places[RS_MAX_FRAMES] = {0};
    for (uint32_t i = 1; i < site->frame_count; i++) {
        const struct rs_script_function_block *function =
            rs_view_block(view, site->frames[i].module, RS_BLOCK_SCRIPT_FUNCTION, 0);
        places[i - 1] = (struct rs_place){
            .site = rs_line_text(rs_block_second_text(&function->block, function->text),
                                 (uint32_t)site->frames[i].address),
            .caller = rs_intern(function->text)};
    }
    return with_callers(places, site->frame_count - 1);
}

struct rs_place rs_symbols_place(const struct rs_site_block *site, const uint32_t *modules,
                                 rs_text callee)
{
    if (site->frame_count == 0)
        return (struct rs_place){.site = rs_line_text((const char *)site->frames, site->line)};
    struct rs_code codes[RS_MAX_FRAMES];
    for (uint32_t i = 0; i < site->frame_count; i++)
        codes[i] = job_wide(site->frames[i], modules);
    codes[0].unused = callee; /* a part of the key: one call may lead to several tail calls */
    struct rs_place *place = rs_index_at(&known_places, codes, site->frame_count * sizeof *codes);
    if (!place->site)
        *place = look_up(codes, site->frame_count, callee);
    return *place;
}

struct rs_location rs_symbols_name(const struct rs_name_block *name, const uint32_t *modules)
{
    if (name->text[0])
        return (struct rs_location){rs_intern(name->text),
                                    rs_intern(rs_block_second_text(&name->block, name->text)),
                                    (int32_t)name->line};
    struct rs_code code = job_wide(name->code, modules);
    struct rs_location *frame = rs_index_at(&known_functions, &code, sizeof code);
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
