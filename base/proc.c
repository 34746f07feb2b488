#include "base/proc.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

size_t rs_proc_read(const char *path, char *text, size_t size)
{
    ssize_t length = 0;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        length = read(file, text, size - 1);
        close(file);
    }
    if (length < 0)
        length = 0;
    text[length] = '\0';
    return (size_t)length;
}

static uint64_t bytes_after(const char *status, const char *label)
{
    const char *line = strstr(status, label);
    return line ? strtoull(line + strlen(label), NULL, 10) * 1024 : 0;
}

struct rs_memory rs_proc_memory(void)
{
    char status[4096];
    rs_proc_read("/proc/self/status", status, sizeof status);
    return (struct rs_memory){bytes_after(status, "\nVmRSS:"), bytes_after(status, "\nVmHWM:")};
}
