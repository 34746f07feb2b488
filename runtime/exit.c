#include "runtime/exit.h"

#include "core/slow.h"
#include "core/symbol.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static void (*step)(void);
static pid_t owner;
static void (*next_exit)(int);

/* A handler runs with its signal blocked, unless it has asked not to. */
static bool may_be_in_handler(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    struct sigaction action;
    for (int number = 1; number < NSIG; number++)
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL &&
            action.sa_handler != SIG_IGN &&
            (action.sa_flags & SA_NODEFER || sigismember(&blocked, number)))
            return true;
    return false;
}

static void take_last_step(void)
{
    if (step && getpid() == owner && !rs_slow_depth && !may_be_in_handler())
        step();
}

void rs_on_sudden_exit(void (*last_step)(void))
{
    if (!step)
        at_quick_exit(take_last_step);
    owner = getpid();
    step = last_step;
}

/* Now, since _exit is called after vfork and from signal handlers. */
__attribute__((constructor)) static void find_next_exit(void)
{
    next_exit = rs_next_symbol("_exit");
}

static _Noreturn void exit_at_once(int status)
{
    take_last_step();
    if (next_exit)
        next_exit(status);
    for (;;)
        syscall(SYS_exit_group, status);
}

RS_EXPORT __attribute__((alias("exit_at_once"))) __typeof__(_exit) _exit, _Exit;
