/* Every source gets this file where glibc's headers lack one of these system calls. */
#ifndef RS_CMAKE_GLIBC_SYSTEM_CALLS_H
#define RS_CMAKE_GLIBC_SYSTEM_CALLS_H

#include <sys/syscall.h>
#include <unistd.h>

#ifndef SYS_close_range
#define SYS_close_range 436 /* on every architecture */
#endif
#if !__GLIBC_PREREQ(2, 34) && !defined CLOSE_RANGE_UNSHARE
#define CLOSE_RANGE_UNSHARE (1U << 1)
#endif

#if !__GLIBC_PREREQ(2, 30)
static inline pid_t gettid(void)
{
    return (pid_t)syscall(SYS_gettid);
}

static inline int tgkill(pid_t process, pid_t thread, int signal_number)
{
    return (int)syscall(SYS_tgkill, process, thread, signal_number);
}

static inline ssize_t getdents64(int directory, void *buffer, size_t size)
{
    return syscall(SYS_getdents64, directory, buffer, size);
}
#endif

#if !__GLIBC_PREREQ(2, 34)
static inline int close_range(unsigned first, unsigned last, int flags)
{
    return (int)syscall(SYS_close_range, first, last, flags);
}
#endif

#endif
