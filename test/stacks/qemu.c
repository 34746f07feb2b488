/* What qemu-user lacks, for the linker's --wrap. */
#include <fcntl.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier)
int __real_open(const char *path, int flags, ...);

/* It shows the guest's mappings under one name only. */
int __wrap_open(const char *path, int flags, int mode)
{
    return __real_open(strcmp(path, "/proc/thread-self/maps") ? path : "/proc/self/maps", flags,
                       mode);
}

/* A pipe, too, refuses a bad address without a fault. */
ssize_t __wrap_process_vm_readv(pid_t process, const struct iovec *local, unsigned long local_count,
                                const struct iovec *remote, unsigned long remote_count,
                                unsigned long flags)
{
    (void)process, (void)local_count, (void)remote_count, (void)flags;
    int ends[2];
    size_t done = 0;
    if (pipe(ends) != 0)
        return -1;
    while (done < remote->iov_len) {
        const char *from = (const char *)remote->iov_base + done;
        size_t part = 4096 - (size_t)from % 4096;
        part = part < remote->iov_len - done ? part : remote->iov_len - done;
        if (write(ends[1], from, part) < 0 ||
            read(ends[0], (char *)local->iov_base + done, part) < 0)
            break;
        done += part;
    }
    close(ends[0]);
    close(ends[1]);
    return (ssize_t)done;
}
// NOLINTEND(bugprone-reserved-identifier)
