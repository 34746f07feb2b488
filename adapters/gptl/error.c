#include "adapters/gptl/error.h"

#include "adapters/gptl/options.h"
#include "core/warn.h"
#include "runtime/runtime.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static atomic_bool told[RS_GPTL_TROUBLES];
static atomic_llong errors, warnings;

static void tell(enum rs_gptl_trouble trouble, bool fatal, const char *format, va_list arguments)
{
    if (atomic_exchange(&told[trouble], true) && !fatal)
        return;
    int saved = errno;
    char message[512];
    vsnprintf(message, sizeof message, format, arguments);
    if (fatal) {
        fprintf(stderr, "rankscope: GPTL: %s; exiting, as abort_on_error asks\n", message);
        exit(255);
    }
    char topic[16];
    snprintf(topic, sizeof topic, "gptl-%u", trouble);
    if (rs_runtime_thread())
        rs_warn(topic, "GPTL: %s", message);
    errno = saved;
}

int rs_gptl_fail(enum rs_gptl_trouble trouble, const char *format, ...)
{
    errors++;
    va_list arguments;
    va_start(arguments, format);
    tell(trouble, rs_gptl_options[RS_GPTL_ABORT_ON_ERROR], format, arguments);
    va_end(arguments);
    return -1;
}

void rs_gptl_warn(enum rs_gptl_trouble trouble, const char *format, ...)
{
    warnings++;
    va_list arguments;
    va_start(arguments, format);
    tell(trouble, false, format, arguments);
    va_end(arguments);
}

int rs_gptl_fail_early(const char *function)
{
    return rs_gptl_fail(
        RS_GPTL_NOT_INITIALIZED,
        "%s was called before GPTLinitialize or after GPTLfinalize, and did nothing", function);
}

int rs_gptl_fail_null(const char *function)
{
    return rs_gptl_fail(RS_GPTL_NULL_ARGUMENT, "%s was given a NULL pointer, and did nothing",
                        function);
}

int rs_gptl_fail_memory(void)
{
    return rs_gptl_fail(RS_GPTL_NO_MEMORY, "out of memory: some timers are missing");
}

static int as_int(long long count)
{
    return count < INT_MAX ? (int)count : INT_MAX;
}

int rs_gptl_error_count(void)
{
    return as_int(errors);
}

int rs_gptl_warning_count(void)
{
    return as_int(warnings);
}

void rs_gptl_errors_forget(void)
{
    errors = 0;
}
