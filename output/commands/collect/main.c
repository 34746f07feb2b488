/* rankscope-collect: profiles from the records that runs have left, or still write. */
#include "base/command/print.h"
#include "output/commands/collect/profile.h"
#include "output/commands/collect/watch.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static long variable_number(const char *name)
{
    const char *value = getenv(name);
    return value ? strtol(value, NULL, 10) : 0;
}

/* Each of a launcher's tasks would write a profile of its own node alone. Under srun, the first
 * gathers from all instead. Returns an exit status, or -1 to go on. */
static int settle_launcher(struct rs_request *request)
{
    if (request->action != RS_ACTION_WRITE && request->action != RS_ACTION_WATCH)
        return -1;
    if (variable_number("SLURM_STEP_NUM_TASKS") > 1 && !getenv("OMPI_COMM_WORLD_SIZE") &&
        !getenv("MPI_LOCALNRANKS") && getenv("SLURM_JOB_ID")) {
        if (!request->via && !request->job)
            request->allocation = getenv("SLURM_JOB_ID");
        return variable_number("SLURM_PROCID") == 0 ? -1 : RS_STATUS_DONE;
    }
    if (variable_number("OMPI_COMM_WORLD_SIZE") <= 1 && variable_number("PMI_SIZE") <= 1)
        return -1;
    if (variable_number("OMPI_COMM_WORLD_RANK") || variable_number("PMI_RANK"))
        return RS_STATUS_DONE;
    rs_complain("run rankscope-collect once, and give it the launcher: "
                "rankscope-collect --via 'mpirun -H NODE,NODE'");
    return RS_STATUS_USAGE;
}

static void say_nothing_found(const struct rs_search *search)
{
    const char *job = search->request->job;
    rs_complain("no records%s%s in %s%s%s%s", job ? " of job " : "", job ? job : "",
                search->spools.items[0], search->spools.count > 1 ? " or the other spools" : "",
                search->staging ? " or " : "", search->staging ? search->staging : "");
    if (!search->gather.launcher && !search->incomplete && !search->inventory.skipped)
        rs_complain("a run that ends well leaves none; for those of other nodes, give --via");
}

/* Leaves the runs that the request chooses. False, having said why, if there is none. */
static bool choose(struct rs_search *search)
{
    struct rs_runs all = search->runs;
    if (!all.count) {
        say_nothing_found(search);
        return false;
    }
    if (search->request->run)
        rs_runs_select(&search->runs, search->request->run);
    if (!search->runs.count) {
        rs_complain("no run is named \"%s\"; there are these:", search->request->run);
        rs_runs_list(&all, stderr);
    }
    return search->runs.count;
}

static bool names_a_file(const char *output)
{
    struct stat status;
    return output && *output && output[strlen(output) - 1] != '/' &&
           !(stat(output, &status) == 0 && S_ISDIR(status.st_mode));
}

static bool can_write_several(const struct rs_search *search)
{
    const struct rs_request *request = search->request;
    if (!request->all && !(request->job && !request->run)) {
        rs_complain("there are records of %zu runs; choose one with --run NAME, or give --all",
                    search->runs.count);
    } else if (names_a_file(request->merge.output)) {
        rs_complain("%zu runs cannot go into one file; choose one with --run NAME, or give -o a "
                    "directory",
                    search->runs.count);
    } else {
        return true;
    }
    rs_runs_list(&search->runs, stderr);
    return false;
}

static int write_profiles(struct rs_search *search)
{
    struct rs_runs *runs = &search->runs;
    if (runs->count > 1 && !can_write_several(search))
        return RS_STATUS_FAILED;
    struct rs_runs safe = {.items = runs->items};
    bool any_written = false;
    for (struct rs_run *run = runs->items; run < runs->items + runs->count; run++) {
        bool written = rs_run_write(run, search->request->merge);
        any_written |= written;
        if (run->alive || search->request->keep)
            continue;
        if (!written)
            rs_complain("the records are kept; give another place with -o");
        else if (rs_run_is_whole(run))
            safe.items[safe.count++] = *run;
        else
            rs_complain("ranks are missing, so the records are kept: --via gathers from other "
                        "nodes, and --clean --run %s deletes them",
                        rs_string(run->name));
    }
    rs_search_remove(search, &safe);
    return any_written ? RS_STATUS_DONE : RS_STATUS_FAILED;
}

static int clean(struct rs_search *search)
{
    if (search->request->run && !choose(search))
        return RS_STATUS_FAILED;
    size_t alive = 0;
    for (size_t i = 0; i < search->runs.count; i++)
        alive += search->runs.items[i].alive;
    bool removed = rs_search_remove(search, &search->runs);
    size_t ended = search->runs.count - alive;
    if (removed)
        printf("Removed the records of %zu ended run%s.\n", ended, ended == 1 ? "" : "s");
    if (alive)
        printf("Kept those of %zu that %s still running.\n", alive, alive == 1 ? "is" : "are");
    return removed && !search->incomplete ? RS_STATUS_DONE : RS_STATUS_FAILED;
}

int main(int argc, char **argv)
{
    static struct rs_request request;
    static struct rs_search search;
    signal(SIGXFSZ, SIG_IGN);
    rs_request_parse(&request, argc, argv);
    int status = settle_launcher(&request);
    if (status >= 0)
        return status;
    rs_search_begin(&search, &request);
    if (request.action == RS_ACTION_WATCH)
        return rs_watch(&search);

    rs_search_look(&search);
    if (request.action == RS_ACTION_CLEAN)
        return clean(&search);
    if (!choose(&search)) {
        bool is_answer = request.action == RS_ACTION_LIST && !request.run && !search.incomplete;
        return is_answer ? RS_STATUS_DONE : RS_STATUS_FAILED;
    }
    if (request.action == RS_ACTION_WRITE)
        return write_profiles(&search);
    if (request.action == RS_ACTION_LIST)
        rs_runs_list(&search.runs, stdout);
    for (size_t i = 0; request.action == RS_ACTION_WHERE && i < search.runs.count; i++)
        rs_run_print_positions(&search.runs.items[i], stdout);
    return RS_STATUS_DONE;
}
