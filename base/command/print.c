#include "base/command/print.h"

#include "base/command/memory.h"
#include "base/command/printable.h"

#include <stdlib.h>
#include <string.h>

static char *format_printable(const char *format, va_list arguments)
{
    char *raw = rs_format_list(format, arguments), *safe = rs_printable(raw);
    free(raw);
    return safe;
}

void rs_print_wrapped(FILE *out, const char *lead, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_printable(format, arguments);
    va_end(arguments);

    int indent = (int)strnlen(lead, RS_SUMMARY_WIDTH / 2);
    const char *line = text;
    do {
        const char *end = rs_fitting_end(line, (size_t)(RS_SUMMARY_WIDTH - indent));
        const char *space = *end ? memrchr(line, ' ', (size_t)(end - line) + 1) : NULL;
        end = space && space > line ? space : end;
        fprintf(out, "%*.*s%.*s\n", indent, indent, line == text ? lead : "", (int)(end - line),
                line);
        line = end + strspn(end, " ");
    } while (*line);
    free(text);
}

void rs_print_line(FILE *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_printable(format, arguments);
    va_end(arguments);
    const char *end = rs_fitting_end(text, RS_SUMMARY_WIDTH);
    if (*end)
        end = rs_fitting_end(text, RS_SUMMARY_WIDTH - strlen(RS_ELLIPSIS));
    fprintf(out, "%.*s%s\n", (int)(end - text), text, *end ? RS_ELLIPSIS : "");
    free(text);
}

void rs_print_path(FILE *out, const char *lead, const char *path)
{
    char *safe = rs_printable(path);
    const char *name = basename(safe);
    if (strlen(lead) + rs_width_of(safe) <= RS_SUMMARY_WIDTH) {
        fprintf(out, "%s%s\n", lead, safe);
    } else {
        rs_print_wrapped(out, lead, "%s", name);
        rs_print_wrapped(out, "     in: ", "%.*s", (int)(name - safe), safe);
    }
    free(safe);
}

void rs_complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_printable(format, arguments);
    va_end(arguments);
    fprintf(stderr, "rankscope: %s\n", text);
    free(text);
}
