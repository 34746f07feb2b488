#include "output/files/summary.h"

#include "base/command/memory.h"
#include "base/command/print.h"
#include "output/files/permissions.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define HEADING "=\nRankscope: "
#define ADVICE "\nFor plots and every row: rankscope report PROFILE --html PAGE\n"
#define PROFILE "Profile: "
#define CLOSING ADVICE PROFILE

enum { SUMMARY_LIMIT = 256 << 10 };

static bool is_either(const char *text, const char *word, const char *device)
{
    return strcmp(text, word) == 0 || strcmp(text, device) == 0;
}

void rs_summary_target_choose(struct rs_summary_target *target, const struct rs_view *first,
                              const struct rs_merge_options *options)
{
    const char *where = options->summary;
    if (!where)
        where = rs_view_fact(first, "RANKSCOPE_SUMMARY");
    if (!where || !*where || is_either(where, "stderr", "/dev/stderr")) {
        target->stream = stderr;
    } else if (is_either(where, "stdout", "/dev/stdout")) {
        target->stream = stdout;
    } else if (!is_either(where, "off", "/dev/null")) {
        target->to_file = true;
        rs_destination_choose(&target->file, first, options->summary, RS_PRODUCT_SUMMARY, options);
    }
}

/* Whether the text is one summary, and nothing before or after it. */
static bool is_summary(const char *text)
{
    const char *heading = strstr(text, HEADING), *closing = strstr(text, CLOSING);
    if (heading != text + RS_SUMMARY_WIDTH - 1 || strspn(text, "=") != RS_SUMMARY_WIDTH ||
        !closing || strstr(heading + 1, HEADING))
        return false;
    /* The profile's path may go on in indented lines. */
    const char *end = strchr(closing + strlen(CLOSING), '\n');
    while (end && strncmp(end + 1, "     ", strlen("     ")) == 0)
        end = strchr(end + 1, '\n');
    return end && !end[1];
}

/* Writes into the text file that was asked for, which stays the same file since others may have it
 * open: in place of an earlier summary, and else at its end. False if there is no such file. */
static bool save_in_place(const struct rs_destination *file, const char *text, int *error)
{
    struct stat status;
    if (!file->asked || lstat(file->asked, &status) != 0 || !S_ISREG(status.st_mode) ||
        !(status.st_mode & S_IWUSR) || rs_may_be_planted(file->asked, &status))
        return false;
    int descriptor = open(file->asked, O_RDWR | O_APPEND | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool is_busy = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    char *old = rs_allocate(SUMMARY_LIMIT + 1, 1);
    ssize_t length = fstat(descriptor, &status) == 0 ? read(descriptor, old, SUMMARY_LIMIT) : -1;
    bool is_text = length == (ssize_t)strlen(old);
    if (is_text) {
        bool replaced = !is_busy && length == status.st_size && is_summary(old) &&
                        rs_destination_predates(file, &status) && ftruncate(descriptor, 0) == 0;
        *error = dprintf(descriptor, "%s%s", replaced || !length ? "" : "\n", text) < 0 ? errno : 0;
        rs_destination_stamp(descriptor);
    }
    free(old);
    if (close(descriptor) != 0 && is_text)
        *error = errno;
    return is_text;
}

/* Returns NULL, or why it cannot. */
static const char *save(struct rs_destination *file, const char *text)
{
    int error = 0;
    if (save_in_place(file, text, &error))
        return error ? strerror(error) : NULL;
    const char *problem = rs_destination_open(file);
    char *path = NULL;
    if (!problem &&
        (dprintf(file->descriptor, "%s", text) < 0 || !(path = rs_destination_commit(file))))
        problem = strerror(errno);
    free(path);
    return problem;
}

void rs_summary_target_print(struct rs_summary_target *target, const char *summary,
                             const char *profile)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = rs_checked(open_memstream(&text, &length));
    fprintf(out, "\n%s", summary);
    if (profile) {
        fputs(ADVICE, out);
        rs_print_path(out, PROFILE, profile);
    }
    fclose(out);
    struct stat status;
    if (target->to_file && target->file.asked && stat(target->file.asked, &status) == 0)
        target->stream = rs_standard_stream_of(&status);
    const char *problem =
        target->to_file && !target->stream ? save(&target->file, text + strlen("\n")) : NULL;
    if (problem) {
        rs_destination_complain(&target->file, "summary", problem, "; it follows here");
        target->stream = stderr;
    }
    /* All at once, so that the ranks' own output does not land inside it. */
    if (target->stream) {
        fwrite(text, length, 1, target->stream);
        fflush(target->stream);
    }
    free(text);
}

void rs_summary_target_free(struct rs_summary_target *target)
{
    if (target->to_file)
        rs_destination_free(&target->file);
}
