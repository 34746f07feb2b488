#include "base/command/printable.h"

#include "base/command/memory.h"
#include "base/utf8.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

char *rs_printable(const char *string)
{
    char *safe = rs_allocate(strlen(string) + 1, sizeof "\\xNN"), *end = safe;
    while (*string) {
        size_t length = rs_utf8_printable(string);
        if (length) {
            end = mempcpy(end, string, length);
            string += length;
        } else {
            end += snprintf(end, sizeof "\\xNN", "\\x%02x", (unsigned char)*string++);
        }
    }
    return safe;
}

/* wcwidth would need a locale that the node may lack. */
size_t rs_take_character(const char **string)
{
    uint32_t code;
    *string += rs_utf8_decode(*string, &code);
    bool wide = (code >= 0x1100 && code <= 0x115f) || (code >= 0x2e80 && code <= 0xd7a3) ||
                (code >= 0xf900 && code <= 0xff60) || code >= 0x1f300;
    return wide ? 2 : 1;
}

size_t rs_width_of(const char *string)
{
    size_t width = 0;
    while (*string)
        width += rs_take_character(&string);
    return width;
}

const char *rs_fitting_end(const char *string, size_t width)
{
    for (const char *next = string; *next; string = next) {
        size_t taken = rs_take_character(&next);
        if (taken > width)
            break;
        width -= taken;
    }
    return string;
}
