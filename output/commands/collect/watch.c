#include "output/commands/collect/watch.h"

#include "base/command/memory.h"
#include "output/commands/collect/profile.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define CLEAR_SCREEN "\033[H\033[J"

/* A launcher costs the cluster's controller a step each time. */
enum { LOCAL_MILLISECONDS = 2000, LAUNCHER_MILLISECONDS = 10000 };

/* Returns how many runs are alive. */
static size_t draw(const struct rs_runs *runs, double interval, bool was_alive, FILE *out)
{
    char clock[16];
    struct tm local;
    strftime(clock, sizeof clock, "%T", localtime_r(&(time_t){time(NULL)}, &local));
    fprintf(out, "%s%s, every %g s\n", isatty(STDOUT_FILENO) ? CLEAR_SCREEN : "", clock, interval);
    size_t alive = 0;
    for (size_t i = 0; i < runs->count; i++) {
        if (runs->items[i].alive)
            rs_run_print_positions(&runs->items[i], out);
        alive += runs->items[i].alive;
    }
    if (!alive)
        fputs(was_alive ? "The run has ended.\n" : "No run is alive; waiting for one.\n", out);
    return alive;
}

int rs_watch(struct rs_search *search)
{
    int64_t interval = search->request->watch_milliseconds;
    if (!interval)
        interval = search->gather.launcher ? LAUNCHER_MILLISECONDS : LOCAL_MILLISECONDS;
    for (bool was_alive = false;;) {
        rs_search_look(search);
        search->inventory.quiet = true;
        if (search->request->run)
            rs_runs_select(&search->runs, search->request->run);
        if (search->incomplete && !was_alive)
            return RS_STATUS_FAILED;

        /* The screen is drawn at once, so that it is not blank while symbols are read. */
        char *screen;
        size_t length;
        FILE *out = rs_checked(open_memstream(&screen, &length));
        bool alive = draw(&search->runs, (double)interval / 1000, was_alive, out);
        fclose(out);
        fwrite(screen, 1, length, stdout);
        free(screen);
        if (fflush(stdout) != 0 || (was_alive && !alive))
            return RS_STATUS_DONE;
        was_alive = alive;
        nanosleep(&(struct timespec){interval / 1000, interval % 1000 * 1000000}, NULL);
    }
}
