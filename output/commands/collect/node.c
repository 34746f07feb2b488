/* rankscope-node: does rankscope-collect's work on another node. See gather.h. */
#include "base/command/print.h"
#include "output/commands/collect/bundle.h"
#include "output/commands/collect/frames.h"
#include "output/commands/collect/gather.h"
#include "output/commands/collect/profile.h"

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

static bool send_records(const struct rs_inventory *inventory, uint64_t sender, bool brief)
{
    bool sent = true;
    for (size_t i = 0; sent && i < inventory->count; i++) {
        struct rs_loaded loaded;
        if (!rs_found_load(&inventory->items[i], &loaded))
            continue;
        size_t length;
        void *packed = rs_pack(&loaded.view, brief, &length);
        char kind = inventory->items[i].alive ? RS_SENT_LIVE : RS_SENT_ENDED;
        sent = rs_frames_send(STDERR_FILENO, sender, kind, packed, length);
        free(packed);
        rs_loaded_free(&loaded);
    }
    return sent;
}

static bool is_named(const struct rs_found *record, char *const names[])
{
    const char *identity = rs_string(record->run);
    size_t length = strlen(identity);
    for (; *names; names++) {
        if (strncmp(*names, identity, length) != 0 || (*names)[length] != '/')
            continue;
        char *rest;
        long long first = strtoll(*names + length + 1, &rest, 10);
        if (*rest && first <= record->start_ns && record->start_ns <= strtoll(rest + 1, NULL, 10))
            return true;
    }
    return false;
}

static void remove_named(struct rs_inventory *inventory, char *const names[])
{
    struct rs_runs runs = rs_runs_group(inventory);
    for (struct rs_run *run = runs.items; run < runs.items + runs.count; run++) {
        for (size_t i = 0; i < run->count; i++)
            run->records[i].refused = !is_named(&run->records[i], names);
        rs_run_remove(run);
    }
    free(runs.items);
}

int main(int argc, char **argv)
{
    uint64_t sender;
    if (argc < 3 || getrandom(&sender, sizeof sender, 0) != sizeof sender) {
        rs_complain("rankscope-node is for rankscope-collect --via to run");
        return 2;
    }
    const char *task = argv[1];
    bool removes = strcmp(task, "remove") == 0;
    struct rs_inventory inventory = {.job = strcmp(argv[2], "any") == 0 ? NULL : argv[2],
                                     .quiet = removes,
                                     .remove_unreadable = strcmp(task, "clean") == 0};
    char **word = argv + 3;
    for (; *word && **word == '/'; word++) {
        rs_inventory_scan(&inventory, *word); /* a node that ran no rank has no spool */
        if (inventory.remove_unreadable)
            rs_spool_remove_markers(*word);
    }

    bool sent = true;
    if (!removes)
        sent = send_records(&inventory, sender, strcmp(task, "send") != 0);
    else if (*word)
        remove_named(&inventory, word + 1);
    rs_inventory_clear(&inventory);
    return !(sent && rs_frames_send(STDERR_FILENO, sender, RS_SENT_ALL, "", 0));
}
