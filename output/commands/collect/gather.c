#include "output/commands/collect/gather.h"

#include "base/command/child.h"
#include "base/command/memory.h"
#include "base/command/print.h"
#include "output/commands/collect/frames.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct reception {
    struct rs_inventory *inventory; /* NULL if no records are expected */
    FILE *copies;
    const char *path;
    size_t nodes_done, lost;
};

static void take_record(struct reception *reception, const struct rs_message *message)
{
    struct rs_found place = {.path = reception->path,
                             .offset = ftello(reception->copies),
                             .length = message->length,
                             .origin = RS_ORIGIN_GATHERED,
                             .alive = message->kind == RS_SENT_LIVE};
    const char *problem = "it was damaged in the launcher's output";
    if (message->data && fwrite(message->data, 1, place.length, reception->copies) != place.length)
        problem = strerror(errno);
    else if (message->data)
        problem = rs_inventory_add(reception->inventory, &place, message->data);
    if (problem && !reception->lost++)
        rs_complain("a record from another node was lost: %s", problem);
}

static void receive(FILE *output, struct reception *reception)
{
    struct rs_frame_receiver frames = {0};
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, output) >= 0) {
        struct rs_message message;
        enum rs_frames_result result = rs_frames_receive(&frames, line, &message);
        if (result == RS_FRAMES_OTHER_TEXT)
            fputs(line, stderr);
        if (result != RS_FRAMES_MESSAGE)
            continue;
        if (message.kind == RS_SENT_ALL)
            reception->nodes_done++;
        else if (reception->inventory)
            take_record(reception, &message);
        free(message.data);
    }
    free(line);
    rs_frames_free(&frames);
}

static void begin_command(struct rs_arguments *command, const struct rs_gather *gather,
                          const char *task, const char *job)
{
    rs_arguments_extend(command, (const char *[]){"/bin/sh", "-c", NULL});
    rs_arguments_add(command, "%s \"$@\"", gather->launcher);
    rs_arguments_add(command, "rankscope-collect");
    rs_arguments_add(command, "%s/lib/rankscope/rankscope-node", rs_own_prefix());
    rs_arguments_extend(command, (const char *[]){task, job ? job : "any", NULL});
    rs_arguments_extend(command, gather->spools);
}

/* Frees the command. */
static bool launch(struct rs_arguments *command, struct reception *reception)
{
    struct rs_child launcher;
    bool started = rs_child_start(&launcher, command->items, RS_CHILD_WITH_ERRORS);
    if (!started)
        rs_complain("cannot start the launcher: %s", strerror(errno));
    rs_arguments_free(command);
    if (!started)
        return false;
    receive(launcher.output, reception);
    if (rs_child_finish(&launcher) && reception->nodes_done)
        return !reception->lost;
    rs_complain("the launcher %s",
                reception->nodes_done ? "failed on some nodes" : "reached no node");
    return false;
}

bool rs_gather(struct rs_gather *gather, bool brief, struct rs_inventory *inventory)
{
    if (gather->copies)
        fclose(gather->copies);
    gather->copies = tmpfile();
    if (!gather->copies) {
        rs_complain("cannot make a temporary file: %s", strerror(errno));
        return false;
    }
    setvbuf(gather->copies, NULL, _IONBF, 0);
    rs_arguments_add(&inventory->paths, "/proc/self/fd/%d", fileno(gather->copies));
    struct reception reception = {.inventory = inventory,
                                  .copies = gather->copies,
                                  .path = inventory->paths.items[inventory->paths.count - 1]};
    const char *task = brief ? "glance" : "send";
    struct rs_arguments command = {0};
    begin_command(&command, gather, inventory->remove_unreadable ? "clean" : task, inventory->job);
    return launch(&command, &reception);
}

struct starts {
    int64_t first, last;
};

/* Identities repeat, so the times at which the run's processes started go with them. */
static void name_records(struct rs_arguments *command, const struct rs_run *run)
{
    struct rs_index identities = {.value_size = sizeof(struct starts)};
    for (const struct rs_found *record = run->records; record < run->records + run->count;
         record++) {
        if (record->refused) {
            rs_index_clear(&identities);
            break;
        }
        if (record->origin != RS_ORIGIN_GATHERED)
            continue;
        const char *identity = rs_string(record->run);
        bool is_new = !rs_index_find(&identities, identity, strlen(identity));
        struct starts *starts = rs_index_at(&identities, identity, strlen(identity));
        if (is_new || record->start_ns < starts->first)
            starts->first = record->start_ns;
        if (is_new || record->start_ns > starts->last)
            starts->last = record->start_ns;
    }
    const struct starts *starts = identities.values;
    for (uint32_t i = 0; i < identities.count; i++)
        rs_arguments_add(command, "%s/%" PRId64 "/%" PRId64,
                         (const char *)rs_index_key(&identities, i), starts[i].first,
                         starts[i].last);
    rs_index_free(&identities);
}

bool rs_gather_remove(const struct rs_gather *gather, const struct rs_runs *runs)
{
    struct rs_arguments command = {0};
    begin_command(&command, gather, "remove", NULL);
    rs_arguments_add(&command, "runs");
    size_t head = command.count;
    for (size_t i = 0; i < runs->count; i++)
        if (!runs->items[i].alive)
            name_records(&command, &runs->items[i]);
    if (command.count > head)
        return launch(&command, &(struct reception){0});
    rs_arguments_free(&command);
    return true;
}
