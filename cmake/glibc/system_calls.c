/* System calls that the headers declare, but for which glibc 2.28 has no function. */
#include "cmake/glibc/system_calls.h"

#include <dirent.h>
#include <signal.h>

#if __GLIBC_PREREQ(2, 30)
pid_t gettid(void)
{
    return (pid_t)syscall(SYS_gettid);
}

int tgkill(pid_t process, pid_t thread, int signal_number)
{
    return (int)syscall(SYS_tgkill, process, thread, signal_number);
}

ssize_t getdents64(int directory, void *buffer, size_t size)
{
    return syscall(SYS_getdents64, directory, buffer, size);
}
#endif
