#include "output/read/strings.h"

#include "base/command/index.h"
#include "base/command/memory.h"
#include "base/secrets.h"
#include "base/utf8.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct rs_index texts = {.value_size = sizeof(rs_text)};
static size_t text_bytes;

static char *as_utf8(const char *string)
{
    char *valid = rs_allocate(strlen(string) + 1, sizeof "\\xNN"), *end = valid;
    while (*string) {
        uint32_t code;
        size_t length = rs_utf8_decode(string, &code);
        if (length)
            end = mempcpy(end, string, length);
        else
            end += snprintf(end, sizeof "\\xNN", "\\x%02x", (unsigned char)*string);
        string += length ? length : 1;
    }
    return valid;
}

rs_text rs_text_find(const char *string)
{
    const rs_text *known = rs_index_find(&texts, string, strlen(string));
    return known ? *known : 0;
}

rs_text rs_intern(const char *string)
{
    if (!string || !*string)
        return 0;
    rs_text known = rs_text_find(string);
    if (known)
        return known;
    char *safe = strstr(string, "://") ? rs_checked(rs_without_credentials(string)) : NULL;
    char *valid = as_utf8(safe ? safe : string);
    free(safe);
    uint32_t number = rs_index_add(&texts, valid, strlen(valid));
    text_bytes += strlen(valid);
    free(valid);
    return ((rs_text *)texts.values)[number] = number + 1;
}

rs_text rs_intern_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string = rs_format_list(format, arguments);
    va_end(arguments);
    rs_text text = rs_intern(string);
    free(string);
    return text;
}

const char *rs_string(rs_text text)
{
    return text ? rs_index_key(&texts, text - 1) : "";
}

struct rs_text_usage rs_text_usage(void)
{
    return (struct rs_text_usage){texts.count, text_bytes};
}

void rs_text_forget_all(void)
{
    text_bytes = 0;
    rs_index_free(&texts);
}
