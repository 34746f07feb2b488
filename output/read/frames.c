#include "output/read/frames.h"

#include "base/command/memory.h"
#include "output/symbols/symbols.h"

#include <stdlib.h>
#include <string.h>

struct entry {
    const struct rs_frame *frame;
    struct rs_instruction named;
    uint32_t script; /* the one routine of an interpreter's frame */
    bool is_users;   /* it is such a frame, and of the user's own script */
};

struct rs_frames {
    const struct rs_rank *rank;
    struct entry *entries; /* by frame number */
    size_t count;
    bool has_scripts;
};

struct rs_frames *rs_frames_open(const struct rs_rank *rank)
{
    struct rs_frames *frames = rs_allocate(1, sizeof *frames);
    size_t count = 1;
    RS_VIEW_EACH (rank->view, RS_BLOCK_FRAMES, struct rs_frames_block, block)
        count += RS_BLOCK_ITEMS(block, frames);
    *frames =
        (struct rs_frames){rank, rs_allocate(count, sizeof *frames->entries), 1,
                           rs_view_next(rank->view, NULL, RS_BLOCK_SCRIPT_FUNCTION, 0) != NULL};
    RS_VIEW_EACH (rank->view, RS_BLOCK_FRAMES, struct rs_frames_block, block) {
        size_t items = RS_BLOCK_ITEMS(block, frames);
        for (size_t i = 0; i < items; i++)
            frames->entries[frames->count++].frame = &block->frames[i];
    }
    return frames;
}

void rs_frames_close(struct rs_frames *frames)
{
    free(frames->entries);
    free(frames);
}

static bool is_installed(const char *file)
{
    return *file == '<' || strstr(file, "/lib/python") || strstr(file, "/lib64/python") ||
           strstr(file, "/site-packages/");
}

static void name_script(const struct rs_rank *rank, struct entry *entry)
{
    const struct rs_script_function_block *function = RS_VIEW_GET(
        rank->view, entry->frame->owner, RS_BLOCK_SCRIPT_FUNCTION, struct rs_script_function_block);
    const char *name = function ? rs_block_text(&function->block, function->text) : NULL;
    const char *file = name ? rs_block_second_text(&function->block, name) : "";
    /* Every file has a <module>, and many a <lambda>. */
    rs_text text = name && *name == '<' && *file
                       ? rs_intern_format("%s in %s", name, basename(file))
                       : rs_intern(name);
    uint32_t line = (uint32_t)entry->frame->address;
    entry->script = rs_routine_interpreted(text, rs_intern(basename(file)));
    entry->is_users = !is_installed(file);
    entry->named =
        (struct rs_instruction){&entry->script, 1, *file && line ? rs_line_text(file, line) : 0};
}

static void name_entry(const struct rs_rank *rank, struct entry *entry)
{
    const struct rs_frame *frame = entry->frame;
    if (frame->kind == RS_FRAME_SCRIPT) {
        name_script(rank, entry);
        return;
    }
    bool has_module = rs_view_block(rank->view, frame->owner, RS_BLOCK_MODULE, 0);
    entry->named =
        rs_routines_at(has_module ? rank->resolved[frame->owner] : 0,
                       frame->address - (frame->kind == RS_FRAME_RETURN), rank->wall_time);
    /* What is inlined at a function's first address is no likelier than the rest of it. */
    if (frame->kind == RS_FRAME_FUNCTION)
        entry->named =
            (struct rs_instruction){entry->named.routines + entry->named.count - 1, 1, 0};
}

void rs_path_push(struct rs_path *path, uint32_t routine)
{
    if (path->depth == RS_PATH_LIMIT)
        path->is_cut = true;
    else if (!path->depth || path->routines[path->depth - 1] != routine)
        path->routines[path->depth++] = routine;
}

static void push_entry(const struct rs_rank *rank, struct entry *entry, struct rs_path *path)
{
    if (!entry->named.count)
        name_entry(rank, entry);
    if (!path->depth)
        path->line = entry->named.line;
    if (entry->is_users && !path->script.line)
        path->script = (struct rs_script_place){entry->script, entry->named.line};
    for (uint32_t i = 0; i < entry->named.count; i++)
        rs_path_push(path, entry->named.routines[i]);
}

/* A process begins with the program's _start and then the C library, and a thread with the latter.
 */
static void drop_start(struct rs_path *path)
{
    if (path->is_cut || path->depth < 2)
        return;
    const struct rs_routine *first = rs_routine(path->routines[path->depth - 1]);
    if (rs_routine(path->routines[path->depth - 2])->in_c_library &&
        (!first->is_named || strcmp(rs_string(first->name), "_start") == 0))
        path->depth--;
    while (path->depth > 1 && rs_routine(path->routines[path->depth - 1])->in_c_library)
        path->depth--;
}

/* The innermost of a stack's frames that is a script's, or 0. */
static uint32_t first_script(const struct rs_frames *frames, uint32_t number)
{
    for (int step = 0; number && number < frames->count && step < RS_PATH_LIMIT; step++) {
        if (frames->entries[number].frame->kind == RS_FRAME_SCRIPT)
            return number;
        number = frames->entries[number].frame->caller;
    }
    return 0;
}

static bool is_scripts_call(const struct rs_view *view, uint32_t row)
{
    const struct rs_call_row *call = rs_view_block(view, row, RS_BLOCK_CALL, 0);
    const struct rs_site_block *site =
        call ? rs_view_block(view, call->site, RS_BLOCK_SITE, 0) : NULL;
    return site && rs_site_is_scripts(view, site);
}

static bool is_systems(const struct rs_routine *routine)
{
    return routine->in_c_library ||
           strncmp(rs_string(routine->module), "libm.so", strlen("libm.so")) == 0;
}

void rs_frames_follow(struct rs_frames *frames, const struct rs_stack_count *count,
                      struct rs_path *path)
{
    uint32_t number = count->frame, script = frames->has_scripts ? first_script(frames, number) : 0;
    /* The site is the script's line, and mpi4py's frames beneath that say nothing. */
    if (script && is_scripts_call(frames->rank->view, count->call))
        number = script;
    for (int step = 0; number && number < frames->count && step < RS_PATH_LIMIT; step++) {
        push_entry(frames->rank, &frames->entries[number], path);
        number = frames->entries[number].frame->caller;
    }
    /* Of NumPy's loop or memcpy, the user wants to know which line called it. */
    if (script && !count->activity && (!path->line || is_systems(rs_routine(*path->routines))))
        path->line = frames->entries[script].named.line;
    path->is_cut |= number || !count->frame || count->flags & RS_STACK_CUT;
    drop_start(path);
}

rs_text rs_path_text(const uint32_t *routines, uint32_t depth, bool is_cut)
{
    static const char gap[] = "(frames left out);";
    char text[RS_LONGEST_STACK_TEXT + sizeof gap + sizeof "(cut);"];
    char *end = stpcpy(text, is_cut ? "(cut);" : "");
    size_t inner_length = 0;
    uint32_t inner = 0;
    while (inner < depth &&
           inner_length + rs_routine(routines[inner])->length < RS_LONGEST_STACK_TEXT / 2)
        inner_length += rs_routine(routines[inner++])->length + 1;
    for (size_t room = RS_LONGEST_STACK_TEXT - inner_length; depth > inner; depth--) {
        const struct rs_routine *routine = rs_routine(routines[depth - 1]);
        if (routine->length >= room) {
            end = stpcpy(end, gap);
            break;
        }
        room -= routine->length + 1;
        end = stpcpy(stpcpy(end, rs_string(routine->name)), ";");
    }
    while (inner)
        end = stpcpy(stpcpy(end, rs_string(rs_routine(routines[--inner])->name)), ";");
    end[end > text ? -1 : 0] = '\0';
    return rs_intern(text);
}

static bool is_site(const struct rs_site_block *site, const struct rs_frame *frame)
{
    return site && site->frame_count && frame->kind == RS_FRAME_RETURN &&
           frame->address == site->frames->address && frame->owner == site->frames->module;
}

/* How many of the innermost frames lie beneath a call row's site; `depth` if it is not there. */
static size_t frames_beneath(const struct rs_view *view, const struct rs_call_row *call,
                             const struct rs_frame *frames, size_t depth)
{
    const struct rs_site_block *site = rs_view_block(view, call->site, RS_BLOCK_SITE, 0);
    size_t beneath = 0;
    while (beneath < depth && !is_site(site, &frames[beneath]))
        beneath++;
    return beneath;
}

static bool is_within_a_call(const struct rs_view *view, const struct rs_frame *frames,
                             size_t depth)
{
    RS_VIEW_EACH (view, RS_BLOCK_CALL, struct rs_call_row, call)
        if (frames_beneath(view, call, frames, depth) < depth)
            return true;
    return false;
}

static void locate(const struct rs_rank *rank, const struct rs_thread_row *thread,
                   const struct rs_sampled_thread_row *row, struct rs_position *position)
{
    const struct rs_call_row *call =
        rs_view_block(rank->view, thread->in_flight.call, RS_BLOCK_CALL, 0);
    size_t depth = row->latest.depth;
    bool is_old = row->latest.tick < thread->call_start || row->latest.tick < thread->call_end;
    if (row->latest.changes % 2 || depth > RS_BLOCK_ITEMS(row, frames) || (call && is_old) ||
        (!call && is_within_a_call(rank->view, row->frames, depth)))
        return;
    struct rs_path path = {.is_cut = row->latest.flags & RS_STACK_CUT};
    for (size_t i = call ? frames_beneath(rank->view, call, row->frames, depth) : 0; i < depth;
         i++) {
        struct entry entry = {.frame = &row->frames[i]};
        push_entry(rank, &entry, &path);
        if (!call && !position->line && !rs_routine(*entry.named.routines)->in_c_library)
            position->line = entry.named.line;
    }
    drop_start(&path);
    position->stack = path.depth ? rs_path_text(path.routines, path.depth, path.is_cut) : 0;
    position->stack_is_old = is_old;
}

void rs_frames_locate(struct rs_rank *rank)
{
    const struct rs_thread_row *thread = rank->position_thread;
    struct rs_position *position = &rank->position;
    if (!thread)
        return;
    RS_VIEW_EACH (rank->view, RS_BLOCK_SAMPLED_THREAD, struct rs_sampled_thread_row, row)
        if (row->block.thread == thread->block.thread && !position->stack)
            locate(rank, thread, row, position);
}
