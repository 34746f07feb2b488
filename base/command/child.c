#include "base/command/child.h"

#include "base/command/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int spawn(pid_t *pid, const char *const arguments[], int output, unsigned flags)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    if (flags & RS_CHILD_WITH_ERRORS)
        posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    else if (flags & RS_CHILD_QUIET)
        posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

    sigset_t all, none;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK |
                                 (flags & RS_CHILD_OWN_SESSION ? POSIX_SPAWN_SETSID : 0));

    int error = posix_spawnp(pid, arguments[0], &files, &attributes, (char **)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

bool rs_child_start(struct rs_child *child, const char *const arguments[], unsigned flags)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    int error = spawn(&child->pid, arguments, ends[1], flags);
    close(ends[1]);
    if (error) {
        close(ends[0]);
        errno = error;
        return false;
    }
    child->output = rs_checked(fdopen(ends[0], "r"));
    return true;
}

bool rs_child_finish(struct rs_child *child)
{
    fclose(child->output);
    int status = 0; /* stays so if SIGCHLD is ignored, which hides the status */
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0;
}

char *rs_child_output(const char *const arguments[])
{
    struct rs_child child;
    if (!rs_child_start(&child, arguments, RS_CHILD_QUIET))
        return NULL;
    char *text = NULL;
    size_t capacity = 0;
    if (getdelim(&text, &capacity, '\0', child.output) < 0) {
        free(text);
        text = rs_allocate(1, 1);
    }
    if (rs_child_finish(&child))
        return text;
    free(text);
    return NULL;
}

const char *rs_own_prefix(void)
{
    static char *prefix;
    if (!prefix) {
        char *directory = dirname(rs_checked(realpath("/proc/self/exe", NULL)));
        bool is_helper = strcmp(strrchr(directory, '/'), "/rankscope") == 0;
        prefix = dirname(is_helper ? dirname(directory) : directory);
    }
    return prefix;
}

char *rs_shell_quote(const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+.,/:@";
    if (*word && !word[strspn(word, plain)])
        return rs_format("%s", word);
    char *quoted = rs_allocate(4 * strlen(word) + 3, 1);
    char *end = quoted;
    *end++ = '\'';
    for (; *word; word++) {
        if (*word == '\'')
            end = stpcpy(end, "'\\'");
        *end++ = *word;
    }
    *end = '\'';
    return quoted;
}
