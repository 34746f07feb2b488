#include "core/helper.h"

#include "core/slow.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STACK_BYTES = 256 << 10, ENVIRONMENT_LIMIT = 32 };

struct launch {
    char path[PATH_MAX];
    char *const *arguments;
    char *environment[ENVIRONMENT_LIMIT + 1];
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int error;
};

static char library_directory[PATH_MAX];

/* Before the program can change directory, in case we were loaded by a relative path. */
__attribute__((constructor)) static void note_library_directory(void)
{
    int error = errno;
    Dl_info self;
    if (dladdr(library_directory, &self) && realpath(self.dli_fname, library_directory))
        *strrchr(library_directory, '/') = '\0';
    errno = error;
}

static bool is_under(const char *directories, const char *relative, const char *name, char *path)
{
    while (directories && *directories) {
        int length = (int)strcspn(directories, ":");
        int written =
            snprintf(path, PATH_MAX, "%.*s%s/rankscope/%s", length, directories, relative, name);
        if (*directories == '/' && written < PATH_MAX && access(path, X_OK) == 0)
            return true;
        directories += length + (directories[length] == ':');
    }
    return false;
}

static bool is_on_run_path(const char *name, char *path)
{
    void *program = dlopen(NULL, RTLD_LAZY);
    Dl_serinfo size;
    Dl_serinfo *search = NULL;
    if (program && dlinfo(program, RTLD_DI_SERINFOSIZE, &size) == 0)
        search = malloc(size.dls_size);
    bool found = false;
    if (search) {
        *search = size;
        dlinfo(program, RTLD_DI_SERINFO, search);
        const Dl_serpath *directories = search->dls_serpath;
        for (unsigned index = 0; index < search->dls_cnt && !found; index++)
            found = is_under(directories[index].dls_name, "", name, path);
    }
    free(search);
    return found;
}

/* A program that holds librankscope.a has no library to look beside. */
static bool find_helper(const char *name, char *path)
{
    return is_under(library_directory, "", name, path) || is_on_run_path(name, path) ||
           is_under(RS_INSTALLED_LIBRARY_DIRECTORY, "", name, path) ||
           is_under(secure_getenv("PATH"), "/../lib", name, path);
}

static void choose_environment(char **chosen)
{
    static const char *const kept[] = {"HWLOC_", "TZ=", "LD_LIBRARY_PATH=", "TMPDIR="};
    size_t count = 0;
    for (char **entry = environ; entry && *entry; entry++)
        for (size_t index = 0; index < RS_COUNT_OF(kept); index++)
            if (strncmp(*entry, kept[index], strlen(kept[index])) == 0 && count < ENVIRONMENT_LIMIT)
                chosen[count++] = *entry;
    chosen[count] = NULL;
}

/* Runs in a process that shares our memory and ends at once, which orphans the helper. */
__attribute__((no_sanitize("address", "thread"))) static int spawn_and_end(void *context)
{
    struct launch *launch = context;
    pid_t helper;
    launch->error = posix_spawn(&helper, launch->path, &launch->actions, &launch->attributes,
                                launch->arguments, launch->environment);
    return 0;
}

/* The go-between has no exit signal, so only a wait with __WCLONE sees it. */
static int spawn_orphan(struct launch *launch)
{
    char *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED)
        return errno;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t between = clone(spawn_and_end, stack + STACK_BYTES, CLONE_VM | CLONE_VFORK, launch);
    int error = between < 0 ? errno : launch->error;
    if (between > 0)
        waitpid(between, NULL, __WCLONE);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    munmap(stack, STACK_BYTES);
    return error;
}

static int spawn_on_socket(struct launch *launch, int socket)
{
    sigset_t signals;
    posix_spawnattr_init(&launch->attributes);
    posix_spawnattr_setflags(&launch->attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&launch->attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&launch->attributes, &signals);
    posix_spawn_file_actions_init(&launch->actions);
    int error = posix_spawn_file_actions_adddup2(&launch->actions, socket, STDIN_FILENO);
    if (!error)
        error = spawn_orphan(launch);
    posix_spawn_file_actions_destroy(&launch->actions);
    posix_spawnattr_destroy(&launch->attributes);
    return error;
}

/* Returns an error number. */
static int start(const char *const arguments[], int *ours)
{
    RS_SLOW_PATH(NULL);
    struct launch launch = {.arguments = (char *const *)arguments, .error = ECHILD};
    if (!find_helper(arguments[0], launch.path))
        return ENOENT;
    choose_environment(launch.environment);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    int error = spawn_on_socket(&launch, ends[1]);
    close(ends[1]);
    if (error)
        close(ends[0]);
    else
        *ours = ends[0];
    return error;
}

int rs_helper_start(const char *const arguments[])
{
    int socket = -1;
    int error = start(arguments, &socket);
    if (error)
        errno = error;
    return socket;
}
