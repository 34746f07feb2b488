/* GPTL's errors and warnings. All are counted; the first of each kind is told. */
#ifndef RS_GPTL_ERROR_H
#define RS_GPTL_ERROR_H

#include "base/compiler.h"

enum rs_gptl_trouble {
    RS_GPTL_NOT_INITIALIZED,
    RS_GPTL_INITIALIZED_TWICE,
    RS_GPTL_LATE_OPTION,
    RS_GPTL_BAD_OPTION,
    RS_GPTL_NULL_ARGUMENT,
    RS_GPTL_LONG_NAME,
    RS_GPTL_UNPRINTABLE_NAME,
    RS_GPTL_BAD_HANDLE,
    RS_GPTL_NOT_STARTED,
    RS_GPTL_CROSSED,
    RS_GPTL_TOO_DEEP,
    RS_GPTL_TOO_MANY_THREADS,
    RS_GPTL_BAD_VALUE,
    RS_GPTL_BAD_QUERY,
    RS_GPTL_BAD_EVENT,
    RS_GPTL_BAD_FILE,
    RS_GPTL_MPI_FAILED,
    RS_GPTL_NO_MEMORY,
    RS_GPTL_TROUBLES
};

/* Returns -1, or ends the program under abort_on_error: so do not hold the lock. */
int rs_gptl_fail(enum rs_gptl_trouble trouble, const char *format, ...) RS_PRINTF(2, 3);

void rs_gptl_warn(enum rs_gptl_trouble trouble, const char *format, ...) RS_PRINTF(2, 3);

/* The commonest failures. */
int rs_gptl_fail_early(const char *function);
int rs_gptl_fail_null(const char *function);
int rs_gptl_fail_memory(void);

int rs_gptl_error_count(void);
int rs_gptl_warning_count(void);
void rs_gptl_errors_forget(void);

#endif
