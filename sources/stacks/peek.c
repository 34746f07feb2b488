#include "sources/stacks/peek.h"

#include "base/compiler.h"

#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum { LINE_BYTES = 1024, LINES = 16 };

static uintptr_t numbers[LINES]; /* address / LINE_BYTES; 0 while empty */
static uint8_t lines[LINES][LINE_BYTES];

size_t rs_peek_some(void *to, uintptr_t from, size_t size)
{
    /* Not the process's number: that thread may have ended. */
    static RS_THREAD_LOCAL pid_t self;
    if (!self)
        self = gettid();
    const struct iovec local = {to, size}, remote = {(void *)from, size};
    ssize_t copied = process_vm_readv(self, &local, 1, &remote, 1, 0);
    return copied > 0 ? (size_t)copied : 0;
}

static const uint8_t *line_of(uintptr_t address)
{
    uintptr_t number = address / LINE_BYTES;
    size_t place = number % LINES;
    if (!number)
        return NULL;
    if (numbers[place] != number) {
        if (rs_peek_some(lines[place], number * LINE_BYTES, LINE_BYTES) != LINE_BYTES)
            return NULL;
        numbers[place] = number;
    }
    return lines[place];
}

bool rs_peek(void *to, uintptr_t from, size_t size)
{
    while (size) {
        const uint8_t *line = line_of(from);
        if (!line)
            return false;
        size_t offset = from % LINE_BYTES;
        size_t part = size < LINE_BYTES - offset ? size : LINE_BYTES - offset;
        to = mempcpy(to, line + offset, part);
        from += part;
        size -= part;
    }
    return true;
}

void rs_peek_forget(void)
{
    memset(numbers, 0, sizeof numbers);
}
