/* A plugin that runs another as Slurm does from 24.05 under SlurmdParameters=contain_spank: two of
 * the hooks get a process that shares the daemon's memory, has a copy of its descriptors, and is
 * in the root directory. The first argument is the other plugin, which gets the rest. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>
#include <signal.h>
#include <slurm/spank.h>
#include <sys/wait.h>
#include <unistd.h>

SPANK_PLUGIN(contain, 1)

struct call {
    const char *hook;
    spank_t spank;
    int count;
    char **arguments;
};

static int pass_on(struct call *call)
{
    static void *plugin;
    plugin = plugin ? plugin : dlopen(call->arguments[0], RTLD_LAZY);
    spank_f *hook = (spank_f *)dlsym(plugin, call->hook);
    return hook(call->spank, call->count - 1, call->arguments + 1);
}

static int in_container(void *call)
{
    _exit(chdir("/") != 0 || pass_on(call) != 0);
}

static int contain(struct call *call)
{
    static _Alignas(16) char stack[1 << 20];
    int status = -1;
    waitpid(clone(in_container, stack + sizeof stack, CLONE_VM | SIGCHLD, call), &status, 0);
    return status ? -1 : 0;
}

#define HOOK(name, how) \
    int name(spank_t spank, int count, char **arguments) \
    { \
        return how(&(struct call){#name, spank, count, arguments}); \
    }

HOOK(slurm_spank_init, pass_on)
HOOK(slurm_spank_local_user_init, pass_on)
HOOK(slurm_spank_user_init, contain)
HOOK(slurm_spank_task_init_privileged, pass_on)
HOOK(slurm_spank_task_exit, contain)
HOOK(slurm_spank_exit, pass_on)
