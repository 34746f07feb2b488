/* Assertions for the C tests. A failure names its line and ends the test. */
#ifndef RS_TEST_CHECK_H
#define RS_TEST_CHECK_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : check_failed(#condition, __FILE__, __LINE__))
#define CHECK_EQUAL(actual, expected) \
    check_equal((long long)(actual), (long long)(expected), #actual, __FILE__, __LINE__)
#define CHECK_TEXT(actual, expected) check_text(actual, expected, #actual, __FILE__, __LINE__)

static inline _Noreturn void check_failed(const char *what, const char *file, int line)
{
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    abort();
}

static inline void check_equal(long long actual, long long expected, const char *what,
                               const char *file, int line)
{
    if (actual == expected)
        return;
    fprintf(stderr, "got %lld, expected %lld\n", actual, expected);
    check_failed(what, file, line);
}

static inline void check_text(const char *actual, const char *expected, const char *what,
                              const char *file, int line)
{
    if (actual && strcmp(actual, expected) == 0)
        return;
    fprintf(stderr, "got \"%s\", expected \"%s\"\n", actual ? actual : "(null)", expected);
    check_failed(what, file, line);
}

#endif
