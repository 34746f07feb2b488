#include "output/commands/collect/search.h"

#include "base/command/child.h"
#include "base/command/memory.h"
#include "base/command/print.h"
#include "base/command/slurm.h"
#include "base/settings.h"
#include "base/spool.h"
#include "output/commands/collect/profile.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void add_spool(struct rs_search *search, const char *path)
{
    char *real = realpath(path, NULL);
    char *directory = get_current_dir_name();
    if (real || *path == '/' || !directory)
        rs_arguments_add(&search->spools, "%s", real ? real : path);
    else
        rs_arguments_add(&search->spools, "%s/%s", directory, path);
    free(directory);
    free(real);
}

static char *job_launcher(const char *job)
{
    struct rs_arguments words = {0};
    if (!rs_slurm_launcher(job, "rankscope-collect", &words))
        return NULL;
    char *launcher = NULL;
    size_t length;
    FILE *out = rs_checked(open_memstream(&launcher, &length));
    for (size_t i = 0; i < words.count; i++) {
        char *word = rs_shell_quote(words.items[i]);
        fprintf(out, "%s%s", i ? " " : "", word);
        free(word);
    }
    fclose(out);
    rs_arguments_free(&words);
    return launcher;
}

void rs_search_begin(struct rs_search *search, const struct rs_request *request)
{
    *search = (struct rs_search){.request = request};
    for (size_t i = 0; i < request->spools.count; i++)
        add_spool(search, request->spools.items[i]);
    if (!request->spools.count) {
        rs_settings_load(NULL);
        char *spool = rs_checked(rs_spool_path(rs_setting_text(RS_SETTING_SPOOL), geteuid()));
        add_spool(search, spool);
        free(spool);
    }
    search->inventory.job = request->job;
    search->inventory.remove_unreadable =
        request->action == RS_ACTION_CLEAN && !request->run && !request->job;
    search->gather.spools = search->spools.items;
    search->gather.launcher = request->via;
    if (request->job)
        search->staging = rs_slurm_staging(request->job);
    const char *allocation = request->job ? request->job : request->allocation;
    if (allocation && !request->via)
        search->gather.launcher = job_launcher(allocation);
}

void rs_search_look(struct rs_search *search)
{
    const struct rs_request *request = search->request;
    rs_inventory_clear(&search->inventory);
    search->incomplete = false;
    for (size_t i = 0; i < search->spools.count; i++) {
        if (search->inventory.remove_unreadable)
            rs_spool_remove_markers(search->spools.items[i]);
        bool may_be_absent = !request->spools.count || search->gather.launcher;
        if (rs_inventory_scan(&search->inventory, search->spools.items[i]) ||
            (errno == ENOENT && may_be_absent))
            continue;
        rs_complain("cannot read %s: %s", search->spools.items[i], strerror(errno));
        search->incomplete = true;
    }
    if (search->staging)
        rs_inventory_scan(&search->inventory, search->staging);
    if (search->gather.launcher &&
        !rs_gather(&search->gather, request->action != RS_ACTION_WRITE, &search->inventory))
        search->incomplete = true;
    free(search->runs.items);
    search->runs = rs_runs_group(&search->inventory);
}

bool rs_search_remove(struct rs_search *search, const struct rs_runs *runs)
{
    for (size_t i = 0; i < runs->count; i++)
        rs_run_remove(&runs->items[i]);
    /* A staging directory goes once it is empty. */
    if (search->staging)
        rmdir(search->staging);
    for (size_t i = 0; i < search->spools.count; i++)
        if (fnmatch("*/rankscope-*.records", search->spools.items[i], 0) == 0)
            rmdir(search->spools.items[i]);
    return !search->gather.launcher || rs_gather_remove(&search->gather, runs);
}
