/* A function that we stand in front of, and how its calls are forwarded. */
#ifndef RS_SOURCES_IO_FUNCTION_H
#define RS_SOURCES_IO_FUNCTION_H

#include <stdbool.h>
#include <stdint.h>

/* Arguments and results are forwarded as machine words. Of an int, the upper half means nothing. */
struct rs_io_function;
#define RS_IO_PARAMETERS \
    intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, struct rs_io_function *function
typedef intptr_t rs_io_code(RS_IO_PARAMETERS);

struct rs_io_function {
    rs_io_code *entry, *next, *measure;
    char name[20];
    /* Which argument is what, from 1. With a path, the descriptor is its directory's. */
    uint8_t descriptor, stream, directory, path;
    bool has_vectors;     /* its buffers are an array of struct iovec */
    bool gives_int;       /* as its number of bytes */
    bool is_optional;     /* glibc 2.28 has it in a library that few programs load */
    rs_io_code *stand_in; /* for a glibc that lacks it, or offers it to old programs only */
};

#define RS_IO_ARGUMENT(number) ((const intptr_t[]){0, a, b, c, d, e}[number])

/* As a variadic function, which open and fcntl are. */
#define RS_IO_CALL(code, last) \
    ((intptr_t(*)(intptr_t, ...))__atomic_load_n(&(code), __ATOMIC_RELAXED))(a, b, c, d, e, last)
#define RS_IO_FORWARD() RS_IO_CALL(function->next, function)

#endif
