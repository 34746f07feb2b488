#include "output/printable.h"

#include "output/memory.h"
#include "output/text.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* Control characters, line separators, and the marks that reorder text on the screen. */
bool steers_terminal(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

char *rs_printable(const char *string)
{
    char *safe = rs_allocate(strlen(string) + 1, sizeof "\\xNN"), *end = safe;
    while (*string) {
        uint32_t code;
        size_t length = rs_utf8_decode(string, &code);
        if (length && !steers_terminal(code)) {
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
