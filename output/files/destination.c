#include "output/files/destination.h"

#include "base/command/memory.h"
#include "base/command/print.h"
#include "output/files/permissions.h"
#include "output/hdf5/origin.h"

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
#include <zlib.h>

enum { WORD_LIMIT = 64, LOCK_SECONDS = 60 };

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
    struct word job, step, program, pid, date, day;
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
    struct tm utc;
    if (gmtime_r(&start, &utc))
        strftime(naming.day.text, sizeof naming.day.text, "%Y-%m-%d", &utc);
    return naming;
}

static struct word own_name(void)
{
    const struct passwd *user = getpwuid(geteuid());
    struct word number;
    snprintf(number.text, sizeof number.text, "%u", (unsigned)geteuid());
    return user ? word_of(user->pw_name) : number;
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

/* An absolute path, unless `base` is not one. If it has a user or a day, *divided is where the
 * first of them begins. */
static char *expand(const char *pattern, const char *base, const struct naming *naming,
                    long *divided)
{
    static const char letters[] = "jspdu%";
    struct word user = strstr(pattern, "%u") ? own_name() : (struct word){""};
    const char *const values[] = {naming->job.text, naming->step.text, naming->program.text,
                                  naming->day.text, user.text,         "%"};
    char *path = NULL;
    size_t length = 0;
    FILE *out = rs_checked(open_memstream(&path, &length));
    for (put_start(out, &pattern, base); *pattern; pattern++) {
        const char *letter = *pattern == '%' && pattern[1] ? strchr(letters, pattern[1]) : NULL;
        if (letter) {
            if (*divided < 0 && strchr("du", *letter))
                *divided = ftell(out);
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
    free(destination->asked);
    destination->asked = NULL;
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
        rs_make_directory(path);
        return;
    }
    dot = dot && dot > name ? dot : name + strlen(name);
    destination->directory = rs_format("%.*s", (int)(name - path), path);
    destination->stem = rs_format("%.*s", (int)(dot - name), name);
    destination->extension = rs_format("%s", dot);
    destination->asked = rs_format("%s", path);
}

static void free_name(struct rs_destination *destination)
{
    free(destination->directory);
    free(destination->stem);
    free(destination->extension);
    free(destination->asked);
}

static bool is_special(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static int64_t started_ns(const struct rs_view *first, bool by_command)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const char *started = rs_view_fact(first, "started");
    if (by_command)
        return nanoseconds(now);
    return started ? strtoll(started, NULL, 10) : first->header->start_unix_ns;
}

static bool is_own_and_writable(const struct stat *file)
{
    return S_ISREG(file->st_mode) && file->st_uid == geteuid() && file->st_mode & S_IWUSR;
}

bool rs_destination_predates(const struct rs_destination *destination, const struct stat *file)
{
    return is_own_and_writable(file) && nanoseconds(file->st_mtim) < destination->started_ns;
}

void rs_destination_stamp(int descriptor)
{
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    clock_gettime(CLOCK_REALTIME, &times[1]);
    futimens(descriptor, times);
}

/* NULL if the profile may take this file's place; else what the file is. */
static const char *reason_to_keep(const struct rs_destination *destination, const char *path,
                                  const struct stat *file)
{
    if (S_ISLNK(file->st_mode))
        return "is a link that leads to no file which may be replaced";
    if (!is_own_and_writable(file))
        return "is read-only, or another user's";
    if (rs_standard_stream_of(file))
        return "is the job's output";
    if (!file->st_size)
        return NULL;
    if (destination->product == RS_PRODUCT_SUMMARY)
        return "holds other data";
    struct rs_file_origin origin;
    if (!rs_file_read_origin(path, &origin))
        return "is not a profile";
    if (origin.is_snapshot && origin.run == destination->run)
        return NULL;
    if ((destination->launch && origin.run == destination->launch) ||
        !rs_destination_predates(destination, file))
        return "is the profile of a run that is no earlier than this one";
    return NULL;
}

/* A file that has to stay keeps its directory to itself: the other name is beside the link. */
static void follow_links(struct rs_destination *destination, const struct naming *naming)
{
    struct stat status;
    char *target = rs_link_target(destination->asked);
    if (lstat(target, &status) != 0 ? errno == ENOENT && *basename(target)
        : destination->product == RS_PRODUCT_SUMMARY
            ? S_ISREG(status.st_mode)
            : !reason_to_keep(destination, target, &status)) {
        free_name(destination);
        destination->asked = NULL;
        split_path(destination, target, naming, "");
    }
    free(target);
}

void rs_destination_choose(struct rs_destination *destination, const struct rs_view *first,
                           const char *chosen, enum rs_product product,
                           const struct rs_merge_options *options)
{
    static const struct {
        const char *setting, *inherited, *extension;
    } products[] = {
        [RS_PRODUCT_PROFILE] = {"RANKSCOPE_OUTPUT", "inherited_output", ".h5"},
        [RS_PRODUCT_SUMMARY] = {"RANKSCOPE_SUMMARY", "inherited_summary", ".txt"},
    };
    struct naming naming = naming_of(first);
    const char *pattern = chosen ? chosen : rs_view_fact(first, products[product].setting);
    const char *started_in = chosen ? NULL : rs_view_fact(first, "directory");
    char *here = getcwd(NULL, 0);
    const char *base = started_in && *started_in ? started_in : here;
    long divided = -1;
    char *path = expand(pattern ? pattern : "", base ? base : ".", &naming, &divided);
    bool is_in_site = divided >= 0 && rs_make_divisions(path, (size_t)divided);

    *destination = (struct rs_destination){
        .descriptor = -1,
        .is_for_staff = is_in_site && product == RS_PRODUCT_PROFILE,
        .product = product,
        .started_ns = started_ns(first, chosen),
        .run = rs_intern_format("%.*s", RS_RUN_LENGTH, first->header->run),
    };
    if (!chosen && first->header->world_size == 1)
        destination->launch = rs_intern(rs_view_fact(first, "launch"));
    split_path(destination, path, &naming, products[product].extension);
    free(path);
    free(here);
    destination->leftovers =
        rs_format(".rankscope-%s-%s-", word_of(first->header->run).text, naming.pid.text);
    if (!chosen || !destination->asked) {
        if (rs_view_fact(first, "spawned")) {
            add_suffix(destination, "spawn", naming.pid.text);
        } else if (destination->asked && rs_view_fact(first, products[product].inherited) &&
                   pattern && !strstr(pattern, "%p") && !is_special(destination->asked)) {
            rs_complain("%s is for the process that started %s, so this one adds -child%s",
                        destination->asked, naming.program.text, naming.pid.text);
            add_suffix(destination, "child", naming.pid.text);
        } else if (destination->asked && rs_view_fact(first, "supervisor") &&
                   !is_special(destination->asked)) {
            rs_complain("%s is for the process that %s forked, so this one adds -parent%s",
                        destination->asked, naming.program.text, naming.pid.text);
            add_suffix(destination, "parent", naming.pid.text);
        }
        if (options->snapshot)
            add_suffix(destination, "snapshot", "");
    }
    if (destination->asked)
        follow_links(destination, &naming);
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
    if (destination->asked && is_special(destination->asked))
        return "it is not a regular file";

    char *path = rs_format("%s%sXXXXXX", destination->directory, destination->leftovers);
    destination->descriptor = mkostemp(path, O_CLOEXEC);
    if (destination->descriptor < 0) {
        const char *problem = strerror(errno);
        free(path);
        return problem;
    }
    destination->temporary = path;
    return NULL;
}

static int create_empty(const char *path)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor < 0)
        return errno;
    close(descriptor);
    return 0;
}

/* Gives the temporary file this name. Returns an error number; with EEXIST, *kept may say why. */
static int take_name(const struct rs_destination *destination, const char *path, bool replace,
                     const char **kept)
{
    struct stat earlier;
    /* An empty file claims the name: unlike links, that works on every file system. */
    int error = create_empty(path);
    bool claimed = !error;
    if (claimed) {
        mode_t mode = rs_new_mode(destination->directory, DEFFILEMODE);
        fchmod(destination->descriptor, mode | (destination->is_for_staff ? S_IRGRP : 0));
    } else if (error != EEXIST || !replace || lstat(path, &earlier) != 0 ||
               (*kept = reason_to_keep(destination, path, &earlier))) {
        return error;
    } else {
        rs_copy_permissions(destination->descriptor, path, &earlier, destination->directory);
    }
    rs_destination_stamp(destination->descriptor);
    error = rename(destination->temporary, path) == 0 ? 0 : errno;
    if (error && claimed)
        unlink(path);
    return error;
}

/* Two writers must not both find that they may replace a file. Some file systems have no locks,
 * so a hidden file stands for one; a killed writer's expires. */
static int take_asked_name(const struct rs_destination *destination, const char **kept)
{
    const char *name = basename(destination->asked);
    char *lock = rs_format("%s.rankscope-%08lx.lock", destination->directory,
                           crc32_z(0, (const Bytef *)name, strlen(name)));
    struct stat status;
    if (lstat(lock, &status) == 0 && time(NULL) - status.st_mtime > LOCK_SECONDS)
        unlink(lock);
    int error = create_empty(lock);
    if (error == EEXIST)
        *kept = "is being written by another run";
    if (!error) {
        error = take_name(destination, destination->asked, true, kept);
        unlink(lock);
    }
    free(lock);
    return error;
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
    if (fsync(destination->descriptor) != 0 && errno != EINVAL)
        return NULL;
    const char *kept = NULL;
    char *path = rs_destination_path(destination);
    int error = destination->asked ? take_asked_name(destination, &kept)
                                   : take_name(destination, path, false, &kept);
    for (unsigned number = 2; error == EEXIST; number++) {
        free(path);
        path = rs_format("%s%s-%u%s", destination->directory, destination->stem, number,
                         destination->extension);
        error = take_name(destination, path, false, &kept);
    }
    if (error) {
        free(path);
        errno = error;
        return NULL;
    }
    if (kept)
        rs_complain("%s %s, so it stays, and ours is %s", destination->asked, kept, path);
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
    free_name(destination);
    free(destination->temporary);
    free(destination->leftovers);
}
