#include "batch/slurm/as_user.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { STATUS_NOT_RUN = 127, POLL_MILLISECONDS = 10 };

static bool become(const struct rs_user *user)
{
    /* slurmstepd calls some hooks with only its effective ids changed. */
    if (seteuid(0) != 0)
        return false;
    char directory[PATH_MAX] = "";
    if (readlink(user->directory_link, directory, sizeof directory - 1) < 0)
        directory[0] = '.';
    if (user->namespace >= 0)
        setns(user->namespace, CLONE_NEWNS);
    if (setgroups((size_t)user->group_count, user->groups) != 0 ||
        setresgid(user->gid, user->gid, user->gid) != 0 ||
        setresuid(user->uid, user->uid, user->uid) != 0)
        return false;
    return chdir(directory) == 0 || chdir("/") == 0;
}

/* The daemon's files and sockets are not the user's. */
static void close_inherited(long limit)
{
#ifdef SYS_close_range
    if (syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0) == 0)
        return;
#endif
    for (int file = STDERR_FILENO + 1; file < limit; file++)
        close(file);
}

/* After fork, so it calls only what is async-signal-safe. */
static _Noreturn void start(const struct rs_errand *errand, int output, long file_limit)
{
    /* A step's last SIGTERM may still be on its way. */
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTERM);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    if (dup2(errand->output ? output : STDERR_FILENO, STDOUT_FILENO) >= 0 &&
        dup2(open("/dev/null", O_RDONLY), STDIN_FILENO) >= 0 &&
        (!errand->user || become(errand->user))) {
        close_inherited(file_limit);
        execve(errand->arguments[0], (char *const *)errand->arguments, errand->environment);
    }
    _exit(STATUS_NOT_RUN);
}

/* False once there is no room for more. */
static bool take_output(struct rs_errand *errand, int input)
{
    if (!errand->output)
        return true;
    ssize_t got;
    while ((got = read(input, errand->output + errand->length, errand->capacity - errand->length)) >
           0)
        errand->length += (size_t)got;
    return errand->length < errand->capacity;
}

static time_t seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

static int await(struct rs_errand *errand, pid_t child, int input)
{
    time_t deadline = seconds_now() + errand->seconds;
    for (;;) {
        int status;
        pid_t ended = waitpid(child, &status, WNOHANG);
        if (ended < 0 && errno != EINTR)
            return RS_ERRAND_FAILED;
        bool fits = take_output(errand, input);
        if (ended == child)
            return fits && WIFEXITED(status) ? WEXITSTATUS(status) : RS_ERRAND_FAILED;
        if (!fits || (errand->seconds && seconds_now() > deadline)) {
            kill(child, SIGKILL);
            poll(NULL, 0, POLL_MILLISECONDS);
            waitpid(child, NULL, WNOHANG);
            return fits ? RS_ERRAND_LATE : RS_ERRAND_FAILED;
        }
        poll(NULL, 0, POLL_MILLISECONDS);
    }
}

int rs_errand_run(struct rs_errand *errand)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return RS_ERRAND_FAILED;
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    long file_limit = sysconf(_SC_OPEN_MAX);
    pid_t child = fork();
    if (child == 0)
        start(errand, ends[1], file_limit);
    close(ends[1]);
    int status = child < 0 ? RS_ERRAND_FAILED : await(errand, child, ends[0]);
    close(ends[0]);
    return status;
}
