/* refuse CALL[:kill] COMMAND...: runs a command with one system call refused, as a container does.
 */
#include "test/check.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    CHECK(argc > 2);
    bool is_perf = strncmp(argv[1], "perf_event_open", strlen("perf_event_open")) == 0;
    CHECK(is_perf || strncmp(argv[1], "process_vm_readv", strlen("process_vm_readv")) == 0);
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, is_perf ? SYS_perf_event_open : SYS_process_vm_readv, 0,
                 1),
        BPF_STMT(BPF_RET | BPF_K,
                 strstr(argv[1], ":kill") ? SECCOMP_RET_KILL_PROCESS : SECCOMP_RET_ERRNO | EACCES),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
    execvp(argv[2], argv + 2);
    perror(argv[2]);
    return 127;
}
