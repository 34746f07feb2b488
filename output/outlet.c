#include "output/outlet.h"

#include "output/memory.h"
#include "output/print.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool is_either(const char *text, const char *word, const char *device)
{
    return strcmp(text, word) == 0 || strcmp(text, device) == 0;
}

void rs_outlet_choose(struct rs_outlet *outlet, const struct rs_view *first,
                      const struct rs_merge_options *options)
{
    const char *where = options->summary;
    if (!where)
        where = rs_view_fact(first, "RANKSCOPE_SUMMARY");
    if (!where || !*where || is_either(where, "stderr", "/dev/stderr")) {
        outlet->stream = stderr;
    } else if (is_either(where, "stdout", "/dev/stdout")) {
        outlet->stream = stdout;
    } else if (!is_either(where, "off", "/dev/null")) {
        outlet->to_file = true;
        rs_destination_choose(&outlet->file, first, options->summary, "RANKSCOPE_SUMMARY", ".txt",
                              options);
    }
}

static bool save(struct rs_destination *file, const char *text)
{
    const char *problem = rs_destination_open(file);
    char *path = NULL;
    if (!problem &&
        (dprintf(file->descriptor, "%s", text) < 0 || !(path = rs_destination_commit(file))))
        problem = strerror(errno);
    free(path);
    if (problem)
        rs_destination_complain(file, "summary", problem, "; it follows here");
    return !problem;
}

void rs_outlet_print(struct rs_outlet *outlet, const char *summary, const char *profile)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = rs_checked(open_memstream(&text, &length));
    fprintf(out, "\n%s", summary);
    if (profile) {
        fputs("\nFor plots and every row: rankscope report PROFILE --html PAGE\n", out);
        rs_print_path(out, "Profile: ", profile);
    }
    fclose(out);
    if (outlet->to_file && !save(&outlet->file, text + strlen("\n")))
        outlet->stream = stderr;
    /* All at once, so that the ranks' own output does not land inside it. */
    if (outlet->stream) {
        fwrite(text, length, 1, outlet->stream);
        fflush(outlet->stream);
    }
    free(text);
}

void rs_outlet_free(struct rs_outlet *outlet)
{
    if (outlet->to_file)
        rs_destination_free(&outlet->file);
}
