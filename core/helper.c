#include "core/helper.h"

#include "base/proc.h"
#include "base/steps_variable.h"
#include "core/clock.h"
#include "core/descriptors.h"
#include "core/slow.h"
#include "core/start.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STACK_BYTES = 256 << 10, ENVIRONMENT_LIMIT = 32 };

enum { LOOK_MS = 250, STOPPED_MS = 3000, IDLE_MS = 30000, NS_PER_MS = 1000000 };

/* In a shared mapping, above the go-between's stack: under valgrind, that process is a fork. */
struct launch {
    char path[PATH_MAX];
    char *const *arguments;
    char *environment[ENVIRONMENT_LIMIT + 1];
    int socket;
    bool keeps[STDERR_FILENO + 1];
    pid_t pid; /* 0 unless it has started */
};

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
    return is_under(rs_process_start()->library_directory, "", name, path) ||
           is_on_run_path(name, path) || is_under(RS_INSTALLED_LIBRARY_DIRECTORY, "", name, path) ||
           is_under(secure_getenv("PATH"), "/../lib", name, path);
}

static void choose_environment(char **chosen)
{
    static const char *const kept[] = {"HWLOC_",
                                       "TZ=", "LD_LIBRARY_PATH=", "TMPDIR=", RS_STEPS_VARIABLE};
    size_t count = 0;
    for (char **entry = environ; entry && *entry; entry++)
        for (size_t index = 0; index < RS_COUNT_OF(kept); index++)
            if (strncmp(*entry, kept[index], strlen(kept[index])) == 0 && count < ENVIRONMENT_LIMIT)
                chosen[count++] = *entry;
    chosen[count] = NULL;
}

/* Runs in a process that shares our memory but not our descriptors. It ends at once, which orphans
 * the helper. */
__attribute__((no_sanitize("address", "thread"))) static int spawn_and_end(void *context)
{
    struct launch *launch = context;
    dup2(launch->socket, STDIN_FILENO);
    rs_descriptors_close_from(STDERR_FILENO + 1);
    for (int output = STDOUT_FILENO; output <= STDERR_FILENO; output++)
        if (!launch->keeps[output]) {
            close(output);
            if (open("/dev/null", O_WRONLY) != output)
                return 0;
        }
    sigset_t signals;
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawn(&launch->pid, launch->path, NULL, &attributes, launch->arguments,
                launch->environment);
    return 0;
}

/* The go-between has no exit signal, so only a wait with __WCLONE sees it. A program that adopts
 * orphans must not get this one. */
static void spawn_orphan(struct launch *launch)
{
    int adopts = false;
    prctl(PR_GET_CHILD_SUBREAPER, &adopts);
    if (adopts)
        prctl(PR_SET_CHILD_SUBREAPER, false);
    pid_t between = clone(spawn_and_end, launch, CLONE_VM | CLONE_VFORK, launch);
    if (between > 0)
        waitpid(between, NULL, __WCLONE);
    if (adopts)
        prctl(PR_SET_CHILD_SUBREAPER, true);
}

/* Returns the helper's process, or 0. */
static pid_t spawn_on_socket(const char *const arguments[], int socket)
{
    size_t size = STACK_BYTES + sizeof(struct launch);
    char *stack = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (stack == MAP_FAILED)
        return 0;
    struct launch *launch = (struct launch *)(stack + STACK_BYTES);
    launch->arguments = (char *const *)arguments;
    launch->socket = socket;
    for (int output = STDOUT_FILENO; output <= STDERR_FILENO; output++)
        launch->keeps[output] = rs_is_jobs_output(output);
    choose_environment(launch->environment);
    if (find_helper(arguments[0], launch->path))
        spawn_orphan(launch);
    pid_t pid = launch->pid;
    munmap(stack, size);
    return pid;
}

static ino_t inode_of(int socket)
{
    struct stat status;
    return fstat(socket, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

/* The program may have closed the socket, and opened a file of its own under the same number. */
static bool has_socket(const struct rs_helper *helper)
{
    return helper->socket >= 0 && inode_of(helper->socket) == helper->inode;
}

static bool fail(struct rs_helper *helper, const char *trouble)
{
    if (!helper->trouble)
        helper->trouble = trouble;
    return false;
}

bool rs_helper_start(struct rs_helper *helper, const char *const arguments[], unsigned patience)
{
    RS_SLOW_PATH(NULL);
    *helper = (struct rs_helper){.socket = -1, .patience = patience};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) {
        helper->socket = rs_descriptor_above_stdio(ends[0]);
        helper->inode = inode_of(helper->socket);
        int theirs = rs_descriptor_above_stdio(ends[1]);
        if (helper->socket >= 0 && theirs >= 0)
            helper->pid = spawn_on_socket(arguments, theirs);
        close(theirs);
    }
    return helper->pid || fail(helper, "cannot be started");
}

static bool is_stopped(pid_t pid)
{
    char path[32], status[256];
    snprintf(path, sizeof path, "/proc/%d/status", (int)pid);
    rs_proc_read(path, status, sizeof status);
    return strstr(status, "\nState:\tT");
}

static long cpu_nanoseconds(pid_t pid)
{
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(pid, &clock) == 0)
        clock_gettime(clock, &used);
    return used.tv_sec * 1000 * NS_PER_MS + used.tv_nsec;
}

/* Time is counted in looks, so that a job that was suspended as a whole is not given up. The
 * program's signals may interrupt the wait any number of times. */
static bool await(struct rs_helper *helper, short events)
{
    long used = -1;
    for (uint64_t waited = 0, idle = 0; waited < helper->patience * UINT64_C(1000);) {
        uint64_t due = rs_nanoseconds() + (uint64_t)LOOK_MS * NS_PER_MS;
        struct pollfd ready = {.fd = helper->socket, .events = events};
        do
            if (poll(&ready, 1, LOOK_MS) > 0)
                return true;
        while (rs_nanoseconds() < due);
        long before = used;
        used = cpu_nanoseconds(helper->pid);
        waited += LOOK_MS;
        idle = used == before ? idle + LOOK_MS : 0;
        if (idle >= IDLE_MS || (idle >= STOPPED_MS && is_stopped(helper->pid)))
            break;
    }
    kill(helper->pid, SIGKILL);
    helper->pid = 0; /* even now it may be stuck in the kernel, so nobody may wait for it */
    return fail(helper, "stopped answering, and was killed");
}

static bool transfer(struct rs_helper *helper, char *data, size_t length, short direction)
{
    if (helper->trouble || !has_socket(helper))
        return fail(helper, "was cut off");
    while (length) {
        ssize_t moved = direction == POLLOUT
                            ? send(helper->socket, data, length, MSG_NOSIGNAL | MSG_DONTWAIT)
                            : recv(helper->socket, data, length, MSG_DONTWAIT);
        if (moved > 0) {
            data += moved;
            length -= (size_t)moved;
        } else if (moved == 0 || (errno != EAGAIN && errno != EINTR)) {
            return fail(helper, "ended early");
        } else if (!await(helper, direction)) {
            return false;
        }
    }
    return true;
}

bool rs_helper_send(struct rs_helper *helper, const void *data, size_t length)
{
    return transfer(helper, (char *)data, length, POLLOUT);
}

bool rs_helper_receive(struct rs_helper *helper, void *data, size_t length)
{
    return transfer(helper, data, length, POLLIN);
}

void rs_helper_end(struct rs_helper *helper)
{
    RS_SLOW_PATH(NULL);
    if (has_socket(helper))
        close(helper->socket);
    /* The first process of a container gets every orphan. */
    if (helper->pid && getpid() == 1 && waitpid(helper->pid, NULL, WNOHANG) == 0) {
        kill(helper->pid, SIGKILL);
        waitpid(helper->pid, NULL, 0);
    }
    helper->socket = -1;
    helper->pid = 0;
}
