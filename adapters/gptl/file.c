#include "adapters/gptl/file.h"

#include "core/descriptors.h"

static ssize_t write_file(void *file, const char *data, size_t length)
{
    return rs_write_without_signals(fileno(file), data, length) ? (ssize_t)length : 0;
}

static int close_file(void *file)
{
    return fclose(file);
}

FILE *rs_gptl_file_open(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);
    cookie_io_functions_t functions = {.write = write_file, .close = close_file};
    FILE *out = file ? fopencookie(file, "w", functions) : NULL;
    if (file && !out)
        fclose(file);
    return out;
}
