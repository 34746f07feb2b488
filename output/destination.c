#include "output/destination.h"

#include "output/memory.h"
#include "output/print.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { WORD_LIMIT = 64 };

struct word {
    char text[WORD_LIMIT + 1];
};

/* Text from the run as a part of a file's name, which no shell would need quotes for. */
static struct word word_of(const char *text)
{
    struct word word = {""};
    for (size_t i = 0; i < WORD_LIMIT && text[i]; i++) {
        bool plain = isalnum((unsigned char)text[i]) || (i > 0 && strchr("+-.", text[i]));
        word.text[i] = plain ? text[i] : '_';
    }
    return word;
}

static struct word fact_or(const struct rs_view *view, const char *key, const char *fallback)
{
    const char *value = rs_view_fact(view, key);
    return word_of(value && *value ? value : fallback);
}

struct naming {
    struct word job, step, program, pid, date;
    bool in_slurm;
};

static time_t start_time(const struct rs_view *first)
{
    return first->header->start_unix_ns / 1000000000;
}

/* Where there is no job or step, rank 0's process id keeps launches apart. */
static struct naming naming_of(const struct rs_view *first)
{
    struct naming naming = {.in_slurm = rs_view_fact(first, "slurm_job") != NULL};
    snprintf(naming.pid.text, sizeof naming.pid.text, "%u", (unsigned)first->header->pid);
    naming.job = fact_or(first, "slurm_job", naming.pid.text);
    naming.step = fact_or(first, "slurm_step", naming.in_slurm ? naming.pid.text : "0");
    naming.program = fact_or(first, "program", "program");
    time_t start = start_time(first);
    struct tm local;
    if (localtime_r(&start, &local))
        strftime(naming.date.text, sizeof naming.date.text, "%Y%m%d-%H%M%S", &local);
    return naming;
}

static void put_start(FILE *out, const char **pattern, const char *base)
{
    const struct passwd *user = strncmp(*pattern, "~/", 2) == 0 ? getpwuid(getuid()) : NULL;
    if (user) {
        fputs(user->pw_dir, out);
        ++*pattern;
    } else if (**pattern != '/') {
        fprintf(out, "%s/", strcmp(base, "/") == 0 ? "" : base);
    }
    while (strncmp(*pattern, "./", 2) == 0)
        *pattern += 2;
}

/* An absolute path, unless `base` is not one. */
static char *expand(const char *pattern, const char *base, const struct naming *naming)
{
    static const char letters[] = "jsp%";
    const char *const values[] = {naming->job.text, naming->step.text, naming->program.text, "%"};
    char *path = NULL;
    size_t length = 0;
    FILE *out = rs_checked(open_memstream(&path, &length));
    for (put_start(out, &pattern, base); *pattern; pattern++) {
        const char *letter = *pattern == '%' && pattern[1] ? strchr(letters, pattern[1]) : NULL;
        if (letter) {
            fputs(values[letter - letters], out);
            pattern++;
        } else {
            fputc(*pattern, out);
        }
    }
    fclose(out);
    return rs_checked(path);
}

static char *new_stem(const struct naming *naming)
{
    if (naming->in_slurm)
        return rs_format("rankscope-%s-%s.%s", naming->program.text, naming->job.text,
                         naming->step.text);
    return rs_format("rankscope-%s-%s", naming->program.text, naming->date.text);
}

static void add_suffix(struct rs_destination *destination, const char *suffix, const char *number)
{
    char *stem = rs_format("%s-%s%s", destination->stem, suffix, number);
    free(destination->stem);
    destination->stem = stem;
    destination->replaces = false;
}

static void split_path(struct rs_destination *destination, char *path, const struct naming *naming,
                       const char *extension)
{
    struct stat status;
    const char *name = basename(path), *dot = strrchr(name, '.');
    if (!*name || (stat(path, &status) == 0 && S_ISDIR(status.st_mode))) {
        destination->directory = rs_format("%s%s", path, *name ? "/" : "");
        destination->stem = new_stem(naming);
        destination->extension = rs_format("%s", extension);
        /* One level only: a longer missing path is more likely a mistake. */
        mkdir(path, ACCESSPERMS);
        return;
    }
    dot = dot && dot > name ? dot : name + strlen(name);
    destination->directory = rs_format("%.*s", (int)(name - path), path);
    destination->stem = rs_format("%.*s", (int)(dot - name), name);
    destination->extension = rs_format("%s", dot);
    destination->replaces = true;
}

/* Records may be collected long after other runs have used the same name. */
static bool holds_later_run(const struct rs_destination *destination, const struct rs_view *first)
{
    struct stat status;
    char *path = rs_destination_path(destination);
    bool later = stat(path, &status) == 0 && status.st_mtime >= start_time(first);
    free(path);
    return later;
}

void rs_destination_choose(struct rs_destination *destination, const struct rs_view *first,
                           const char *chosen, const char *setting, const char *extension,
                           const struct rs_merge_options *options)
{
    struct naming naming = naming_of(first);
    const char *pattern = chosen ? chosen : rs_view_fact(first, setting);
    const char *started_in = chosen ? NULL : rs_view_fact(first, "directory");
    char *here = getcwd(NULL, 0);
    const char *base = started_in && *started_in ? started_in : here;
    char *path = expand(pattern ? pattern : "", base ? base : ".", &naming);

    *destination = (struct rs_destination){.descriptor = -1};
    split_path(destination, path, &naming, extension);
    free(path);
    free(here);
    destination->leftovers =
        rs_format(".rankscope-%s-%s-", word_of(first->header->run).text, naming.pid.text);
    if (chosen && destination->replaces)
        return;
    if (rs_view_fact(first, "spawned"))
        add_suffix(destination, "spawn", naming.pid.text);
    if (options->snapshot)
        add_suffix(destination, "snapshot", "");
    if (!options->at_finalize && holds_later_run(destination, first))
        destination->replaces = false;
}

char *rs_destination_path(const struct rs_destination *destination)
{
    return rs_format("%s%s%s", destination->directory, destination->stem, destination->extension);
}

void rs_destination_complain(const struct rs_destination *destination, const char *what,
                             const char *problem, const char *sequel)
{
    char *path = rs_destination_path(destination);
    rs_complain("cannot write the %s %s: %s%s", what, path, problem, sequel);
    free(path);
}

const char *rs_destination_open(struct rs_destination *destination)
{
    /* Renaming would replace a device such as /dev/null, rather than write to it. */
    struct stat status;
    char *path = rs_destination_path(destination);
    bool special = destination->replaces && stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    free(path);
    if (special)
        return "it is not a regular file";

    path = rs_format("%s%sXXXXXX", destination->directory, destination->leftovers);
    destination->descriptor = mkostemp(path, O_CLOEXEC);
    if (destination->descriptor < 0) {
        const char *problem = strerror(errno);
        free(path);
        return problem;
    }
    destination->temporary = path;
    return NULL;
}

/* Takes the first free name with an empty file: unlike links, that works on every file system. */
static char *claim_name(const struct rs_destination *destination)
{
    char *path = rs_destination_path(destination);
    for (unsigned number = 2;; number++) {
        int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
        if (descriptor >= 0) {
            close(descriptor);
            return path;
        }
        int error = errno;
        free(path);
        if (error != EEXIST) {
            errno = error;
            return NULL;
        }
        path = rs_format("%s%s-%u%s", destination->directory, destination->stem, number,
                         destination->extension);
    }
}

/* The records are deleted next, so the new name must survive a crash of the node too. */
static void sync_directory(const struct rs_destination *destination)
{
    int directory = open(destination->directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory >= 0) {
        fsync(directory);
        close(directory);
    }
}

void rs_destination_remove_leftovers(const struct rs_destination *destination)
{
    DIR *directory = opendir(destination->directory);
    if (!directory)
        return;
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (strncmp(entry->d_name, destination->leftovers, strlen(destination->leftovers)) == 0)
            unlinkat(dirfd(directory), entry->d_name, 0);
    closedir(directory);
}

char *rs_destination_commit(struct rs_destination *destination)
{
    mode_t mask = umask(0);
    umask(mask);
    fchmod(destination->descriptor, DEFFILEMODE & ~mask);
    if (fsync(destination->descriptor) != 0 && errno != EINVAL)
        return NULL;
    char *path = destination->replaces ? rs_destination_path(destination) : claim_name(destination);
    if (!path)
        return NULL;
    if (rename(destination->temporary, path) != 0) {
        int error = errno;
        if (!destination->replaces)
            unlink(path);
        free(path);
        errno = error;
        return NULL;
    }
    free(destination->temporary);
    destination->temporary = NULL;
    sync_directory(destination);
    return path;
}

void rs_destination_free(struct rs_destination *destination)
{
    if (destination->temporary)
        unlink(destination->temporary);
    if (destination->descriptor >= 0)
        close(destination->descriptor);
    free(destination->directory);
    free(destination->stem);
    free(destination->extension);
    free(destination->temporary);
    free(destination->leftovers);
}
