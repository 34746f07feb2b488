/* Another I/O preload. It uses a file before our constructor has run, and prints at the end how
 * many bytes of 3-byte writes it has seen. */
#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static _Atomic long seen;

ssize_t write(int file, const void *data, size_t size)
{
    ssize_t (*next)(int, const void *, size_t) = dlsym(RTLD_NEXT, "write");
    ssize_t written = next(file, data, size);
    seen += size == 3 ? written : 0;
    return written;
}

__attribute__((constructor)) static void begin(void)
{
    struct stat status;
    int file = open("early.txt", O_WRONLY | O_CREAT, 0600);
    if (write(file, "ab", 2) != 2 || fstat(file, &status) != 0 || close(file) != 0)
        _exit(9);
}

__attribute__((destructor)) static void end(void)
{
    if (seen)
        printf("seen %ld\n", (long)seen);
}
