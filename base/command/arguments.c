#include "base/command/arguments.h"

#include "base/command/memory.h"

#include <stdlib.h>
#include <string.h>

void rs_arguments_add(struct rs_arguments *arguments, const char *format, ...)
{
    arguments->items =
        rs_reserve(arguments->items, &arguments->capacity, arguments->count + 2, sizeof(char *));
    va_list values;
    va_start(values, format);
    arguments->items[arguments->count++] = rs_format_list(format, values);
    va_end(values);
}

void rs_arguments_extend(struct rs_arguments *arguments, const char *const more[])
{
    for (; more && *more; more++)
        rs_arguments_add(arguments, "%s", *more);
}

void rs_arguments_split(struct rs_arguments *arguments, const char *text, const char *separators)
{
    while (*(text += strspn(text, separators))) {
        char *piece = rs_checked(strndup(text, strcspn(text, separators)));
        rs_arguments_add(arguments, "%s", piece);
        text += strlen(piece);
        free(piece);
    }
}

void rs_arguments_free(struct rs_arguments *arguments)
{
    for (size_t i = 0; i < arguments->count; i++)
        free((char *)arguments->items[i]);
    free(arguments->items);
    *arguments = (struct rs_arguments){0};
}
